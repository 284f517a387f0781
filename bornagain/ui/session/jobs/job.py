"""One piece of background work, as a page sees it."""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from bornagain.model.verdict import StopReason
from bornagain.questions.conversion.attempts import Remedy
from bornagain.runtime.budget import Progress

Value = TypeVar("Value")
State = Literal["queued", "running", "done", "stopped", "too large", "failed"]


@dataclass(eq=False)
class Job(Generic[Value]):
    """A call, and how far it has come.

    A "done" job has a `value`. A "failed" one, or one "too large" for its limits, has an `error` in
    plain words, and perhaps `remedies`. A job that was "stopped" by a cancel or by the host's
    ceiling on time has the best value so far, if any. `interim` is a value to show while it runs.
    `compile_seconds` went into preparing kernels, and `ahead` counts the jobs before it in the
    queue. If its input was `refused`, the same call would fail again. Its value takes `n_bytes`,
    and is refused if that is more than `room` gives.
    """

    call: Callable[..., Value] | None
    key: Any = None
    name: str = ""
    state: State = "queued"
    value: Value | None = None
    error: str | None = None
    remedies: tuple[Remedy, ...] = ()
    refused: bool = False
    stopped_by: StopReason | None = None
    progress: Progress = field(default_factory=Progress)
    interim: Value | None = None
    compile_seconds: float = 0.0
    ahead: int = 0
    started_at: float = math.inf
    cancelled_at: float | None = None
    forgotten: bool = False
    n_bytes: int = 0
    room: Callable[[], float] = lambda: math.inf
    _ended: threading.Event = field(default_factory=threading.Event)

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended, after waiting at most so long."""
        return self._ended.wait(seconds)

    def cancel(self) -> None:
        if self.active and self.cancelled_at is None:
            self.cancelled_at = time.monotonic()

    def forget(self) -> None:
        """Cancel it, and have the next request for the same work start afresh."""
        self.cancel()
        self.forgotten = True

    def stop(self, by: StopReason, best: Value | None) -> None:
        if self.active:
            self.stopped_by = by
            self.end("stopped", best)

    def end(self, state: State, value: Value | None = None, error: str | None = None) -> None:
        if self.active:
            self.call, self.value, self.error, self.interim = None, value, error, None
            self.room = lambda: 0  # it referred to all of the visitor's work
            self.state = state
            self._ended.set()
