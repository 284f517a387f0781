"""Answer one question for each row, here or on joblib's workers, and keep what is done."""

import math
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from numbers import Integral
from typing import Generic, TypeVar

import numpy as np

from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError

Answer = TypeVar("Answer")
Solver = Callable[[np.ndarray, Budget], Answer]

_MOST_ROWS = 256  # in a batch
_BATCH_SECONDS = 2.0  # after this a worker returns what it has, so that a crash loses little
_SETUPS = 10  # a batch lasts at least this many times as long as it took to set up

COLLECTING = "collecting the answers"  # the last phase: no further row is begun


class Run(Generic[Answer]):
    """`answers` has an entry for each row that is finished. `time_limit` is per row.

    `interrupted` holds what was found so far for the row that a cancel cut short.
    """

    def __init__(
        self,
        n_jobs: int | None,
        time_limit: float | None,
        progress: Callable[[Progress], object] | None,
        cancel: Cancel | None,
    ) -> None:
        if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise BornAgainError(
                f"The number of jobs must be 1 or more, or -1 for every core, not {n_jobs!r}."
            )
        Budget(time_limit)  # refuses a bad limit before any work
        self.answers: dict[int, Answer] = {}
        self.interrupted: dict[int, Answer] = {}
        self.budget = Budget(progress=progress, cancel=cancel)
        self._n_jobs, self._time_limit = n_jobs, time_limit

    def over(self, rows: np.ndarray, make: Callable[[], Solver[Answer]]) -> bool:
        """Whether the run came to its end. `make` sets a solver up, and is sent with each batch."""
        self._report(len(rows))
        try:
            if self._n_jobs == 1 or len(rows) <= 1:
                self._here(rows, make)
            else:
                self._on_workers(rows, make)
        except (KeyboardInterrupt, BrokenExecutor, MemoryError) as error:
            category: type[Interruption] = RunFailure
            if isinstance(error, KeyboardInterrupt):
                cause, category = "Interrupted", Interruption
            elif isinstance(error, MemoryError):
                cause = "The memory ran out"
            else:
                cause = "A worker process was killed or crashed"
            kept = f"after {len(self.answers):,} of {len(rows):,} rows, which are kept"
            warnings.warn(f"{cause} {kept}.", category, stacklevel=3)
        with suppress(KeyboardInterrupt):
            self.budget.report(phase=COLLECTING, done=len(self.answers))
        return len(self.answers) == len(rows)

    def _here(self, rows: np.ndarray, make: Callable[[], Solver[Answer]]) -> None:
        solve, whole = make(), self.budget
        for place, row in enumerate(rows):
            if whole.cancelled:
                return
            budget = Budget(self._time_limit, cancel=whole.spent)
            answer = solve(row, budget)
            if budget.was_cancelled:
                self.interrupted[place] = answer
                return
            self.answers[place] = answer
            self._report(len(rows))

    def _on_workers(self, rows: np.ndarray, make: Callable[[], Solver[Answer]]) -> None:
        import joblib  # imported here because that is slow

        # Kernels need arrays that they could write to, which memory maps are not.
        parallel = joblib.Parallel(
            self._n_jobs,
            return_as="generator_unordered",
            batch_size=1,
            pre_dispatch="n_jobs",
            max_nbytes=None,
        )
        n_workers, ending = joblib.effective_n_jobs(self._n_jobs), [self.budget.cancelled]

        def batches(left: np.ndarray) -> Iterator[object]:
            count = max(min(n_workers, len(left)), math.ceil(len(left) / _MOST_ROWS))
            for places in np.array_split(left, count):
                if not ending[0]:
                    yield joblib.delayed(_batch)(make, places, rows[places], self._time_limit)

        while len(self.answers) < len(rows) and not ending[0]:
            results = parallel(batches(np.delete(range(len(rows)), list(self.answers))))
            try:
                for finished in results:
                    self.answers.update(finished)
                    self._report(len(rows))
                    ending[0] = self.budget.cancelled
            finally:
                with warnings.catch_warnings(action="ignore"):  # joblib warns of dropped batches
                    results.close()

    def _report(self, total: int) -> None:
        done = len(self.answers)
        self.budget.report(phase=f"{done:,} of {total:,} rows", done=done, total=total)


class Interruption(UserWarning):
    """A run ended early, as at Ctrl-C, and returned its finished rows."""


class RunFailure(Interruption):
    """A lost worker or a lack of memory ended the run."""


def _batch(
    make: Callable[[], Solver[Answer]],
    places: np.ndarray,
    rows: np.ndarray,
    time_limit: float | None,
) -> dict[int, Answer]:
    """The answers for as many of the rows as fit in a batch's time, and at least for one."""
    began, solve = time.monotonic(), make()
    deadline = began + max(_BATCH_SECONDS, _SETUPS * (time.monotonic() - began))
    answers = {}
    for place, row in zip(places.tolist(), rows, strict=True):
        answers[place] = solve(row, Budget(time_limit))
        if time.monotonic() > deadline:
            break
    return answers
