"""How much memory a job's result will take in the server."""

import pickle
from typing import Any

import numpy as np

_BYTES_PER_OBJECT = 64  # what Python adds to the content of a string or a number, with its pointer


class _Counter(pickle.Pickler):
    """Pickles to nowhere. Arrays are counted without being copied."""

    def __init__(self) -> None:
        self.n_bytes = 0
        super().__init__(self, protocol=5, buffer_callback=self._count)

    def write(self, content: Any) -> None:
        self._count(content)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype == object:
            self.n_bytes += _BYTES_PER_OBJECT * value.size
        return NotImplemented

    def _count(self, buffer: Any) -> None:
        self.n_bytes += memoryview(buffer).nbytes


def size_of(value: Any) -> int:
    """The bytes of a value that can be pickled, with everything that it refers to."""
    counter = _Counter()
    counter.dump(value)
    return counter.n_bytes
