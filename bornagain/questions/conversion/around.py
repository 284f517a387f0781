"""A region round one case that has a small identical tree, although the whole forest has none.

The region starts as the case alone. The features are then widened one at a time, those that move
the forest's scores most first, for as long as an identical tree of the region stays small.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.model.region import LARGEST, Region, Span
from bornagain.questions.cases import as_rows
from bornagain.questions.conversion.identical import quick_search
from bornagain.questions.conversion.task import Task
from bornagain.questions.importance import features_by_importance
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError, CancelledError

_REACHES = (0.05, 0.2)  # shares of the rows on each side of the case, before the whole range
_MOST_FEATURES = 60
_FIRST_LEAVES = 12  # the first feature may not use up the leaves that the others need
_WIDENING_SHARE = 0.7  # of the time limit
_FINISHING_SECONDS = 3


def task_around(task: Task, case: Any, method: str, budget: Budget) -> tuple[Task, Budget]:
    """The task for a wide region that holds the case, and the budget for its exact search.

    The region lies inside the task's own. Its bounds are values of the task's rows, and it has an
    identical tree of at most `task.max_leaves` leaves. Less time gives a narrower region.
    """
    if method not in ("auto", "exact") or task.max_depth is not None:
        raise BornAgainError(
            "`around` gives the identical tree with the fewest leaves, so leave out `method` and "
            "`max_depth`."
        )
    if task.rows is None:
        raise BornAgainError("`around` chooses a region among the training rows, so it needs data.")
    rows = task.forest.encode(as_rows(case))
    if len(rows) != 1:
        raise BornAgainError(f"`around` takes one row, and this has {len(rows):,}.")
    forest = task.forest.with_missing(np.flatnonzero(np.isnan(rows[0])).tolist())
    forest, outer = forest.within({at: task.region.spans[at] for at in task.region.narrowed})
    if not outer.contains(rows)[0]:
        raise BornAgainError("The row in `around` lies outside `within`.")
    task = replace(task, forest=forest, region=outer, objective="leaves")
    region = _widest_region(task, rows[0], task.max_leaves, budget.part(_WIDENING_SHARE))
    if budget.cancelled:
        raise CancelledError()
    searching = budget.part(most=_FINISHING_SECONDS) if budget.time_limit < math.inf else budget
    return replace(task, region=region), searching


def limits_of(region: Region) -> dict[str, Any]:
    """A region that `task_around` chose, as a user would write it for `within`."""
    limits: dict[str, Any] = {}
    for index in region.narrowed:
        feature, span = region.domain.features[index], region.spans[index]
        if not span.has_values:
            limits[feature.name] = float("nan")
        elif span.codes is not None:
            limits[feature.name] = [feature.decode(code) for code in sorted(span.codes)]
        else:
            ends = (span.low, span.high)
            limits[feature.name] = tuple(None if abs(end) == LARGEST else end for end in ends)
    return limits


def _widest_region(task: Task, row: np.ndarray, max_leaves: int, budget: Budget) -> Region:
    assert task.rows is not None
    forest, outer = task.forest, task.region
    tested = set(forest.flat.feature.tolist())
    spans = (
        _only(value, span) if index in tested else span
        for index, (value, span) in enumerate(zip(row, outer.spans, strict=True))
    )
    region = replace(outer, spans=tuple(spans))
    ranked = [index for index in features_by_importance(forest, task.rows) if index in tested]
    for place, index in enumerate(ranked[:_MOST_FEATURES], 1):
        allowed = min(max_leaves, _FIRST_LEAVES * place)
        for span in _wider_spans(row[index], task.rows[:, index], outer.spans[index]):
            wider = region.with_span(index, span)
            if budget.spent() or not _has_small_tree(task, wider, allowed, budget):
                break
            region = wider
    return region


def _only(value: float, outer: Span) -> Span:
    """The span of this one value."""
    if outer.codes is not None:
        missing = bool(np.isnan(value))
        return Span(missing=missing, codes=frozenset([] if missing else [int(value)]))
    return Span(LARGEST, -LARGEST, True) if np.isnan(value) else Span(float(value), float(value))


def _wider_spans(value: float, column: np.ndarray, outer: Span) -> Iterator[Span]:
    """Ever wider spans that hold the value. The last is `outer`."""
    known = np.sort(column[outer.contains(column) & ~np.isnan(column)])
    if outer.codes is None and not np.isnan(value) and len(known):
        middle = (np.searchsorted(known, value) + np.searchsorted(known, value, "right")) // 2
        last = _only(value, outer)
        for reach in _REACHES:
            steps = max(1, int(reach * len(known)))
            low, high = known[np.clip([middle - steps, middle + steps], 0, len(known) - 1)]
            span = Span(float(min(low, value)), float(max(high, value)))
            if span != last:
                yield (last := span)
    yield outer


def _has_small_tree(task: Task, region: Region, most_leaves: int, budget: Budget) -> bool:
    """Whether a quick search finds one. Only the final tree is verified."""
    search = quick_search(Task(task.forest, region, objective="leaves"), budget)
    return search is not None and search.fewest_leaves <= most_leaves
