"""Draw a few visitors' pages at a time.

Python runs one thread at a time. Thirty pages that share it all end late, and switching between
them costs a quarter of the time. One after another, the average visitor waits far less.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class RenderLimit:
    """Lets `at_once` threads run. One that has run for `seconds` no longer counts."""

    def __init__(self, at_once: int, seconds: float) -> None:
        self._at_once, self._seconds = at_once, seconds
        self._ends: dict[int, float] = {}  # by thread
        self._queue, self._finished = threading.Lock(), threading.Condition()

    @contextmanager
    def take(self) -> Iterator[None]:
        with self._queue, self._finished:
            while (wait := self._until_free()) > 0:
                self._finished.wait(wait)
            self._ends[threading.get_ident()] = time.monotonic() + self._seconds
        try:
            yield
        finally:
            with self._finished:
                del self._ends[threading.get_ident()]
                self._finished.notify()

    def _until_free(self) -> float:
        ends = sorted(self._ends.values())
        return ends[-self._at_once] - time.monotonic() if len(ends) >= self._at_once else 0.0
