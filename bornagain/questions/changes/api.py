"""The public call `find_changes`."""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from bornagain.model.region import Within
from bornagain.questions.cases import _CHECK_SECONDS, _read
from bornagain.questions.changes.cheapest import BestChange, ChangeFinder
from bornagain.questions.changes.result import Changes, as_changes
from bornagain.questions.changes.terms import Terms
from bornagain.questions.changes.text import dummies_text
from bornagain.questions.reasons.api import _checked
from bornagain.runtime.batches import Run
from bornagain.runtime.budget import Cancel, Progress


def find_changes(
    forest: Any,
    X: Any,
    to: Any = None,
    locked: Any = (),
    only_up: Any = (),
    only_down: Any = (),
    within: Within | None = None,
    costs: Mapping[Any, float] | None = None,
    data: Any = None,
    n_jobs: int | None = 1,
    time_limit: float | None = 10,
    *,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> Changes:
    """The cheapest `Change` that gives each row of `X` another class, for a forest of any size.

    to: the class to reach, or a list of them; by default any other. A row that has it stays.
    locked, only_up, only_down: features that must not change, fall or rise.
    within: `{feature: value | (low, high) | [categories]}`, where the changed row must lie.
    costs: `{feature: cost}` of one unit, or of another category. By default a number costs 1 for
        its median distance from the median in `data`, and another category costs 1.
    data: rows that show each feature's spread and precision. New values keep to that precision.
    n_jobs: joblib's number of workers; -1 is every core.
    time_limit: seconds for each row, after which its best change so far is given, unproven.
    progress: called with a `Progress`, whose `done` and `total` count rows.
    cancel: an event, or a function that returns true to stop. That and Ctrl-C keep the finished
        rows. The others have no `row`, and are not `proven`.
    """
    run = Run[BestChange](n_jobs, time_limit, progress, cancel)
    forest, rows, scales, table, given = _read(
        forest, X, data, run.budget.part(most=_CHECK_SECONDS)
    )
    terms = Terms.parse(forest, scales, to, locked, only_up, only_down, within, costs)
    complete = run.over(rows, partial(ChangeFinder, forest, terms))
    unreached = BestChange(None, "cancelled")
    found = [run.answers.get(place, unreached) for place in range(len(rows))]
    results = tuple(as_changes(forest, terms, rows, found, table))
    changes = Changes(results, tuple(table.index), _checked(forest, given), complete)
    if note := dummies_text(changes):
        warnings.warn(note, stacklevel=2)
    return changes
