"""Time, memory, progress and cancellation for one call."""

import copy
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, Protocol, TypeVar

import numba
import numpy as np
from numba.core import event

from bornagain.runtime.errors import BornAgainError, CancelledError, LimitError
from bornagain.runtime.memory import STACK_BYTES, most_memory
from bornagain.runtime.pickling import Pickled
from bornagain.runtime.stand_in import stand_in

DEFAULT_MEMORY = 2_000_000_000
LEAST_MEMORY = 1_000_000
_POLL_SECONDS = 0.02
_REPORT_SECONDS = 0.1
_CANCEL_GRACE = 0.5  # seconds to finish up after a cancel, and the most after a time limit
_LEAST_GRACE = 0.1
_STACK_LOCK = threading.Lock()

Value = TypeVar("Value")
StopReason = Literal["time", "memory", "cancelled"]


class Event(Protocol):
    def is_set(self) -> bool: ...


Cancel = Event | Callable[[], bool]


@dataclass(frozen=True)
class Progress(Pickled):
    """What a conversion is doing. The bounds are on its first objective, once known.

    `interim` is a result to show meanwhile: the approximate tree, or the best rules so far.
    A run over a table's rows has `done` of `total`.
    """

    phase: str = "starting"
    elapsed: float = 0.0
    time_limit: float | None = None
    lower_bound: int | None = None
    upper_bound: int | None = None
    interim: Any = None
    done: int | None = None
    total: int | None = None

    @property
    def fraction(self) -> float:
        """The share of the rows done or of the time limit used, or 0 without either."""
        if self.total:
            return (self.done or 0) / self.total
        return min(1.0, self.elapsed / self.time_limit) if self.time_limit else 0.0


@dataclass
class _Clock:
    """The state that a budget shares with its parts."""

    started: float
    latest: Progress
    reported: float = -math.inf
    cancelled_at: float = math.inf


class Budget:
    """The limits of a call. Kernels poll `stop[0]`, which `run` raises when they must end."""

    def __init__(
        self,
        time_limit: float | None = None,
        memory_limit: float | None = DEFAULT_MEMORY,
        progress: Callable[[Progress], object] | None = None,
        cancel: Cancel | None = None,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
            raise BornAgainError(
                f"The time limit must be a positive number of seconds, not {time_limit!r}."
            )
        if memory_limit is not None and not (
            isinstance(memory_limit, Real) and memory_limit >= LEAST_MEMORY
        ):
            raise BornAgainError(
                f"The memory limit is in bytes and must be at least {LEAST_MEMORY:,}, "
                f"not {memory_limit!r}."
            )
        self.memory = int(min(memory_limit or math.inf, most_memory()))
        if self.memory < LEAST_MEMORY:
            raise LimitError(
                "This process has too little address space left. "
                "Raise its limit (ulimit -v or -d) by 1 GB or more."
            )
        self.stop = np.zeros(1, np.int64)
        self._deadline = time_limit or math.inf
        self._grace = self._cancel_grace = 0.0
        self._clock = _Clock(time.monotonic(), Progress(time_limit=time_limit))
        self._progress = progress
        self._cancel = getattr(cancel, "is_set", cancel)

    @property
    def time_limit(self) -> float:
        """The seconds that the whole call may take, of which this budget may be a part."""
        return self._clock.latest.time_limit or math.inf

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._clock.started

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline + self._grace - self.elapsed)

    @property
    def cancelled(self) -> bool:
        if self._clock.cancelled_at == math.inf and callable(self._cancel) and self._cancel():
            self._clock.cancelled_at = self.elapsed
        return self._clock.cancelled_at + self._cancel_grace <= self.elapsed

    @property
    def was_cancelled(self) -> bool:
        """Whether the work so far has met a request to stop. This does not ask again."""
        return self._clock.cancelled_at < math.inf

    @property
    def stopped_by(self) -> StopReason | None:
        """Why this budget has ended, or None if it has not. A cancel comes before the time limit.

        Work that can also end for another cause writes `budget.stopped_by or "memory"`.
        """
        return "cancelled" if self.cancelled else "time" if self.remaining == 0 else None

    def spent(self) -> bool:
        """Whether work must stop now. Python loops call this, which also keeps progress alive."""
        if self.elapsed - self._clock.reported >= _REPORT_SECONDS:
            self.report()
        return self.stopped_by is not None

    def part(self, share: float = 1.0, *, keep: float = 0.0, most: float = math.inf) -> "Budget":
        """A budget for `share` of the time left after keeping `keep` seconds, up to `most`."""
        part, now = copy.copy(self), self.elapsed
        seconds = min(most, share * max(0.0, self._deadline - now - keep))
        part._deadline = min(now + seconds, self._deadline)
        return part

    def with_grace(self) -> "Budget":
        """A budget for finishing up, which lasts a twentieth of the call's time limit longer."""
        extended = copy.copy(self)
        extended._grace = min(_CANCEL_GRACE, max(_LEAST_GRACE, self.time_limit / 20))
        extended._cancel_grace = _CANCEL_GRACE
        return extended

    @contextmanager
    def reading(self, not_before: float = 0.0) -> Iterator[None]:
        """Have `checkpoint` end the code inside at the limits. Compiling is not counted.

        It is not ended in the first `not_before` seconds of the call.
        """

        def pause_clock(seconds: float) -> None:
            self._clock.started += seconds

        token = _READING.set((self, not_before))
        try:
            with event.install_timer("numba:compile", pause_clock):
                yield
        except _Interrupted:
            if self.cancelled:
                raise CancelledError() from None
            raise LimitError(
                "The time limit was reached while the input was being read. Allow more time."
            ) from None
        finally:
            _READING.reset(token)

    def report(self, **changes: Any) -> None:
        """Change fields of the current `Progress` and pass it to the caller."""
        self._clock.reported = self.elapsed
        self._clock.latest = replace(self._clock.latest, elapsed=self.elapsed, **changes)
        if self._progress is not None:
            self._progress(self._clock.latest)

    def prepare(self, kernel: Any, *arguments: Any) -> None:
        """Compile a kernel, or load it from the cache. The clock is paused meanwhile."""
        if getattr(kernel, "overloads", True):
            return
        with self._preparing():
            kernel.compile(tuple(numba.typeof(argument) for argument in arguments))

    @contextmanager
    def _preparing(self) -> Iterator[None]:
        phase, began = self._clock.latest.phase, time.monotonic()
        self.report(phase="preparing the engine")
        yield
        self._clock.started += time.monotonic() - began
        self.report(phase=phase)

    def run(
        self,
        kernel: Callable[..., Value],
        *arguments: Any,
        watch: Callable[[], object] | None = None,
        brief: bool = False,
    ) -> Value:
        """Call a kernel on a thread with a deep stack, and ask it to stop at the limits.

        `watch` is called now and then while it runs. A `brief` call, which takes some milliseconds
        and little stack, runs on the calling thread instead.
        """
        if plain := stand_in(kernel, arguments):
            with self._preparing():
                return _start(plain, arguments).result()
        self.prepare(kernel, *arguments)
        self.stop[0] = self.spent()
        if brief:
            try:
                return kernel(*arguments)
            finally:
                self.stop[0] = 0
        future = _start(kernel, arguments)
        try:
            while not wait([future], _POLL_SECONDS).done:
                if watch is not None and self.elapsed - self._clock.reported >= _REPORT_SECONDS:
                    watch()
                self.stop[0] = self.spent()
        finally:
            # Also reached by Ctrl-C, or by an error in the caller's callback.
            self.stop[0] = 1
            wait([future])
            self.stop[0] = 0
        return future.result()


_READING: ContextVar[tuple[Budget, float] | None] = ContextVar("reading", default=None)


class _Interrupted(BaseException):
    """Passes the readers' guards, which report any `Exception` as a damaged file."""


def checkpoint() -> None:
    """Readers take no budget. They call this now and then, and `Budget.reading` stops them."""
    if (reading := _READING.get()) is None:
        return
    budget, not_before = reading
    is_late = budget.spent() and (budget.cancelled or budget.with_grace().spent())
    if is_late and budget.elapsed >= not_before:
        raise _Interrupted


def _start(kernel: Callable[..., Value], arguments: tuple[Any, ...]) -> "Future[Value]":
    future: Future[Value] = Future()

    def call() -> None:
        try:
            future.set_result(kernel(*arguments))
        except BaseException as error:
            future.set_exception(error)

    with _STACK_LOCK:
        previous = threading.stack_size(STACK_BYTES)
        try:
            threading.Thread(target=call, daemon=True).start()
        finally:
            threading.stack_size(previous)
    return future
