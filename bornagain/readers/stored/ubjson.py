"""Universal Binary JSON, as far as XGBoost writes it: in its own files, and inside its pickles."""

import io
from typing import Any

import numpy as np

from bornagain.readers.limits import within_limit

_NUMBERS = {
    marker.encode(): np.dtype(code)
    for marker, code in zip("iUIlLdD", ("i1", "u1", ">i2", ">i4", ">i8", ">f4", ">f8"), strict=True)
}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}


def is_ubjson(content: bytes) -> bool:
    return content[:1] == b"{" and content[1:2] in _NUMBERS


def read_ubjson(content: bytes) -> Any:
    """The document, with NumPy arrays for its typed arrays."""
    parser = _Decoder(content)
    return parser.value(parser.read(1))


class _Decoder:
    def __init__(self, content: bytes) -> None:
        self.file = io.BytesIO(content)
        self.n_values = 0

    def read(self, size: int) -> bytes:
        data = self.file.read(size)
        if len(data) != size:
            raise ValueError("the UBJSON ends too soon")
        return data

    def value(self, marker: bytes) -> Any:
        self.n_values = within_limit(self.n_values + 1, "stored values outside arrays")
        if marker in _NUMBERS:
            return self._numbers(marker, 1).item()
        if marker == b"S":
            return self._text(self.read(1))
        if marker == b"[":
            return self._array()
        if marker == b"{":
            keys = iter(lambda: self.read(1), b"}")
            return {self._text(key): self.value(self.read(1)) for key in keys}
        if marker not in _CONSTANTS:
            raise ValueError(f"byte {self.file.tell()} is not UBJSON")
        return _CONSTANTS[marker]

    def _numbers(self, marker: bytes, count: int) -> np.ndarray:
        dtype = _NUMBERS[marker]
        return np.frombuffer(self.read(count * dtype.itemsize), dtype)

    def _length(self, marker: bytes) -> int:
        return int.from_bytes(self.read(_NUMBERS[marker].itemsize))

    def _text(self, marker: bytes) -> str:
        return self.read(self._length(marker)).decode()

    def _array(self) -> Any:
        marker = self.read(1)
        if marker == b"$":
            element, _, length = self.read(1), self.read(1), self._length(self.read(1))
            return self._numbers(element, length)
        if marker == b"#":
            return [self.value(self.read(1)) for _ in range(self._length(self.read(1)))]
        items = []
        while marker != b"]":
            items.append(self.value(marker))
            marker = self.read(1)
        return items
