"""Run the tasks of one call on several threads. Kernels release the GIL, so they use several cores.

A result must not depend on the number of threads. So each task has its own seed and scratch arrays,
and the caller takes the results in an order that it has fixed beforehand.
"""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any, Generic, TypeVar

from bornagain.runtime.budget import Budget, deep_stacks
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.memory import most_memory

Value = TypeVar("Value")
Task = Callable[[Budget], Value]


def thread_count() -> int:
    """The number in `BORNAGAIN_THREADS`, or else that of the cores which this process may use."""
    if not (setting := os.environ.get("BORNAGAIN_THREADS", "").strip()):
        import joblib  # imported here because that is slow

        return int(joblib.cpu_count())
    if not setting.isdecimal() or int(setting) < 1:
        raise BornAgainError(
            f"BORNAGAIN_THREADS must be a whole number of 1 or more, not {setting!r}."
        )
    return int(setting)


def run_tasks(tasks: Sequence[Task[Value]], budget: Budget, most: int | None = None) -> list[Value]:
    """The results of the tasks, in their order. `Threads` says what each task is given."""
    with Threads(budget, min(len(tasks), most or len(tasks)) or 1) as threads:
        return [job.result() for job in [threads.submit(task) for task in tasks]]


class Threads:
    """Up to `most` threads with deep stacks. Leaving the context cancels what still runs.

    A task is called with a budget of its own, which ends when the caller's does and has an equal
    share of its memory. It is called even after that, so it should look at `budget.spent()`. The
    user's callbacks are called only on the thread that waits for the results.

    With one thread, as inside another task, a task runs only once its result is asked for.
    """

    def __init__(self, budget: Budget, most: int | None = None) -> None:
        count = 1 if budget.is_for_task else min(thread_count(), most or 2**31)
        # Under `ulimit -v`, the stacks may take up to half of the room that one thread leaves.
        while count > 1 and most_memory(count + 1) < min(budget.memory, most_memory() / 2):
            count -= 1
        self.count, self._budget = count, budget
        self._memory = budget.memory
        if count > 1:
            self._memory = int(min(budget.memory, most_memory(count + 1))) // count
        self._pool = ThreadPoolExecutor(count)  # it starts its threads only as they are needed
        self._jobs: set[Job[Any]] = set()

    def __enter__(self) -> "Threads":
        return self

    def __exit__(self, *_error: object) -> None:
        for job in list(self._jobs):
            job.cancel()
        self._pool.shutdown()
        # Free the threads now. In a later garbage collection, their callbacks can swallow a Ctrl-C.
        del self._pool

    def submit(self, task: Task[Value], budget: Budget | None = None) -> "Job[Value]":
        """Queue a task, under a part of the budget if one is given. Tasks begin in this order."""
        dropped = threading.Event()
        own = (budget or self._budget).for_task(dropped, self._memory)
        job = Job(partial(copy_context().run, task, own), self, dropped)
        if self.count > 1:
            self._start(job)
        return job

    def _start(self, job: "Job[Value]") -> "Future[Value]":
        self._jobs.add(job)
        with deep_stacks():
            job.future = future = self._pool.submit(job.call)
        future.add_done_callback(lambda _: self._jobs.discard(job))
        return future


class Job(Generic[Value]):
    """A task that has been submitted."""

    def __init__(
        self, call: Callable[[], Value], threads: Threads, dropped: threading.Event
    ) -> None:
        self.call, self._dropped = call, dropped
        self._threads, self._caller = threads, threads._budget
        self.future: Future[Value] | None = None

    @property
    def is_done(self) -> bool:
        return self.future is not None and self.future.done()

    def result(self) -> Value:
        """Wait for the task, while reporting progress and watching the limits."""
        if self.future is None and self._caller.is_for_task:
            value, self.future = self.call(), Future()
            self.future.set_result(value)
        return self._caller.wait_for(self.future or self._threads._start(self), self.cancel)

    def cancel(self) -> None:
        """Drop the task if it has not begun, or else cancel its budget."""
        self._dropped.set()
        if self.future is not None:
            self.future.cancel()
        self._caller.stop_kernels()
