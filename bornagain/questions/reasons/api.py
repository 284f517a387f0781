"""The public calls `explain` and `find_reasons`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bornagain.model.guarantee import Claim
from bornagain.model.rules import Reason
from bornagain.questions.cases import CHECK_SECONDS, checked_claim, read_cases
from bornagain.questions.reasons.result import Reasons
from bornagain.questions.reasons.search import RawReason, ReasonFinder
from bornagain.readers.checks import final_check
from bornagain.runtime.batches import Run
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError

# The default limit is meant for the search, and must not refuse a model that is merely large.
_READING_SECONDS = 10.0


def explain(
    forest: Any,
    row: Any,
    data: Any = None,
    time_limit: float | None = 2,
    *,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> Reason:
    """Ranges round one row inside which the forest's decision provably cannot change.

    This needs no tree, so it works for a forest of any size. What is returned is always proven.

    data: adds names and missing values, and the precision to which bounds are printed.
    time_limit: seconds for the whole call, apart from the one-off compiling of the kernels. Less
        time gives a longer reason. Reading the model and the data may take 10 seconds under any
        limit. If it takes longer than both, the call ends with an error.
    progress: called with a `Progress` several times a second.
    cancel: an event, or a function that returns true to stop. The reason so far is returned.
    """
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    budget.report(phase="reading the model and the rows")
    with budget.reading(_READING_SECONDS):
        forest, rows, scales, _, given = read_cases(
            forest, row, data, budget.part(0), take_names=False
        )
        if len(rows) != 1:
            raise BornAgainError(
                f"explain takes one row, not {len(rows)}. Use find_reasons for more."
            )
        # The final check takes about a quarter as long as the reading did.
        for_check = budget.elapsed / 4
        finder = ReasonFinder(forest)
    budget.report(phase="proving")
    raw = finder(rows[0], budget.part(0.9, keep=for_check))
    about = Claim.about(final_check(forest, *given, budget=budget))
    return raw.reason(forest, rows[0], scales, about)


def find_reasons(
    forest: Any,
    X: Any,
    data: Any = None,
    n_jobs: int | None = 1,
    time_limit: float | None = 2,
    *,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> Reasons:
    """A proven `Reason` for the decision on each row of `X`, as `explain` gives for one.

    n_jobs: joblib's number of workers; -1 is every core.
    time_limit: seconds for each row.
    progress: called with a `Progress`, whose `done` and `total` count rows.
    cancel: an event, or a function that returns true to stop. That and Ctrl-C keep the finished
        rows. The others are None.
    """
    run = Run[RawReason](n_jobs, time_limit, progress, cancel)
    forest, rows, scales, table, given = read_cases(
        forest, X, data, run.budget.part(most=CHECK_SECONDS)
    )
    complete = run.over(rows, partial(ReasonFinder, forest))
    about = checked_claim(forest, given)
    reasons = (
        run.answers[place].reason(forest, row, scales, about) if place in run.answers else None
        for place, row in enumerate(rows)
    )
    return Reasons(tuple(reasons), tuple(table.index), about, complete)
