"""Time, memory, progress and cancellation for one call."""

import copy
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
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
_PREPARING = "preparing the engine"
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
    """The state that a budget shares with its parts, and with its tasks on other threads."""

    started: float
    latest: Progress
    reported: float = -math.inf
    cancelled_at: float = math.inf
    paused_at: float | None = None
    n_pauses: int = 0
    phase_before_pause: str = ""
    running: "set[Budget]" = field(default_factory=set)  # the tasks' budgets with a kernel at work
    lock: threading.RLock = field(default_factory=threading.RLock)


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
        self._dropped: tuple[Event, ...] = ()  # one for this task, and for each task around it

    @property
    def time_limit(self) -> float:
        """The seconds that the whole call may take, of which this budget may be a part."""
        return self._clock.latest.time_limit or math.inf

    @property
    def elapsed(self) -> float:
        with self._clock.lock:
            paused_at = self._clock.paused_at
            return (time.monotonic() if paused_at is None else paused_at) - self._clock.started

    @property
    def is_for_task(self) -> bool:
        return bool(self._dropped)

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline + self._grace - self.elapsed)

    @property
    def cancelled(self) -> bool:
        if self._clock.cancelled_at == math.inf and callable(self._cancel) and self._cancel():
            self._clock.cancelled_at = self.elapsed
        return self._is_dropped or self._clock.cancelled_at + self._cancel_grace <= self.elapsed

    @property
    def _is_dropped(self) -> bool:
        return any(each.is_set() for each in self._dropped)

    @property
    def was_cancelled(self) -> bool:
        """Whether the work so far has met a request to stop. This does not ask again."""
        return self._is_dropped or self._clock.cancelled_at < math.inf

    @property
    def stopped_by(self) -> StopReason | None:
        """Why this budget has ended, or None if it has not. A cancel comes before the time limit.

        Work that can also end for another cause writes `budget.stopped_by or "memory"`.
        """
        return "cancelled" if self.cancelled else "time" if self.remaining == 0 else None

    def spent(self) -> bool:
        """Whether work must stop now. Python loops call this, which also keeps progress alive."""
        if self.is_for_task:
            return self.stopped_by is not None
        if self.elapsed - self._clock.reported >= _REPORT_SECONDS:
            self.report()
        has_ended = self.stopped_by is not None
        self.stop_kernels()
        return has_ended

    def stop_kernels(self) -> None:
        """Ask each kernel that a task runs to stop, if its budget has ended."""
        with self._clock.lock:
            for budget in self._clock.running:
                budget.stop[0] = budget.stopped_by is not None

    def for_task(self, dropped: Event, memory: int) -> "Budget":
        """A copy for a task on a thread with a deep stack. It counts as cancelled once `dropped`.

        It never calls the user's functions. The thread that waits for the task does that.
        """
        own = copy.copy(self)
        own.stop, own.memory = np.zeros(1, np.int64), min(memory, self.memory)
        own._dropped, own._progress, own._cancel = (*self._dropped, dropped), None, None
        return own

    def part(self, share: float = 1.0, *, keep: float = 0.0, most: float = math.inf) -> "Budget":
        """A budget for `share` of the time left after keeping `keep` seconds, up to `most`."""
        part, now = copy.copy(self), self.elapsed
        seconds = min(most, share * max(0.0, self._deadline - now - keep))
        part._deadline = min(now + seconds, self._deadline)
        return part

    @property
    def grace(self) -> float:
        """The seconds allowed for finishing up: about a twentieth of the call's time limit."""
        return min(_CANCEL_GRACE, max(_LEAST_GRACE, self.time_limit / 20))

    def with_grace(self) -> "Budget":
        """A budget for finishing up, which lasts `grace` seconds longer."""
        extended = copy.copy(self)
        extended._grace, extended._cancel_grace = self.grace, _CANCEL_GRACE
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
        with self._clock.lock:
            latest = replace(self._clock.latest, elapsed=self.elapsed, **changes)
            self._clock.latest = latest
            # What a task reports is passed on when the waiting thread next looks at the clock.
            self._clock.reported = -math.inf if self.is_for_task else latest.elapsed
        if self._progress is not None:
            self._progress(latest)

    def prepare(self, kernel: Any, *arguments: Any) -> None:
        """Compile a kernel, or load it from the cache. The clock is paused meanwhile."""
        if getattr(kernel, "overloads", True):
            return
        with self._preparing():
            kernel.compile(tuple(numba.typeof(argument) for argument in arguments))

    @contextmanager
    def _preparing(self) -> Iterator[None]:
        """Pause the clock for as long as any thread is inside."""
        clock = self._clock
        with clock.lock:
            if clock.paused_at is None:
                clock.paused_at, clock.phase_before_pause = time.monotonic(), clock.latest.phase
            clock.n_pauses += 1
        try:
            self.report(phase=_PREPARING)
            yield
        finally:
            with clock.lock:
                clock.n_pauses -= 1
                if not clock.n_pauses and clock.paused_at is not None:
                    clock.started += time.monotonic() - clock.paused_at
                    clock.paused_at = None
                    if clock.latest.phase == _PREPARING:
                        clock.latest = replace(clock.latest, phase=clock.phase_before_pause)
        self.report()

    def run(
        self,
        kernel: Callable[..., Value],
        *arguments: Any,
        watch: Callable[[], object] | None = None,
        brief: bool = False,
    ) -> Value:
        """Call a kernel on a thread with a deep stack, and ask it to stop at the limits.

        `watch` is called now and then while it runs. A `brief` call, which takes some milliseconds
        and little stack, runs on the calling thread instead. So does every call from a task, whose
        thread has a deep stack already; `watch` is then not called.
        """
        if plain := stand_in(kernel, arguments):
            with self._preparing():
                return start_thread(partial(plain, *arguments)).result()
        self.prepare(kernel, *arguments)
        self.stop[0] = self.spent()
        try:
            if self.is_for_task:
                with self._watched():
                    return kernel(*arguments)
            if brief:
                return kernel(*arguments)

            def poll() -> None:
                if watch is not None and self.elapsed - self._clock.reported >= _REPORT_SECONDS:
                    watch()
                self.stop[0] = self.spent()

            future = start_thread(partial(kernel, *arguments))
            return self.wait_for(future, partial(self.stop.fill, 1), poll)
        finally:
            self.stop[0] = 0

    @contextmanager
    def _watched(self) -> Iterator[None]:
        with self._clock.lock:
            self._clock.running.add(self)
            self.stop_kernels()
        try:
            yield
        finally:
            with self._clock.lock:
                self._clock.running.remove(self)

    def wait_for(
        self,
        future: "Future[Value]",
        end: Callable[[], object],
        poll: Callable[[], object] | None = None,
    ) -> Value:
        """Wait for another thread. At Ctrl-C or an error in a callback, `end` must make it stop."""
        try:
            while not future.cancelled() and not wait([future], _POLL_SECONDS).done:
                (poll or self.spent)()
            if poll is None:
                self.spent()
        except BaseException:
            end()
            if not future.cancelled():
                wait([future])
            raise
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


def start_thread(call: Callable[[], Value]) -> "Future[Value]":
    """Make a call on a new thread with a deep stack."""
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    with deep_stacks():
        threading.Thread(target=run, daemon=True).start()
    return future


@contextmanager
def deep_stacks() -> Iterator[None]:
    """Threads that are started inside have room for the kernels' recursion."""
    with _STACK_LOCK:
        previous = threading.stack_size(STACK_BYTES)
        try:
            yield
        except RuntimeError as error:
            raise MemoryError("There is no room for the stack of another thread.") from error
        finally:
            threading.stack_size(previous)
