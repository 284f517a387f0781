"""The public calls about single cases: `explain`, `find_reasons` and `find_changes`."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.model.features import Domain
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.refusals import taken_rows
from bornagain.model.region import Within
from bornagain.model.rows import feature_columns
from bornagain.model.unnamed import UNNAMED
from bornagain.questions.changes.change import Changes, as_changes
from bornagain.questions.changes.cheapest import Attainment, ChangeFinder
from bornagain.questions.changes.terms import Terms
from bornagain.questions.reasons import Grounds, Reason, Reasoner, Reasons
from bornagain.questions.scales import Scale, measure
from bornagain.readers.checks import final_check
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.batches import Run
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.wording.changes import dummies_text

_CHECK_SECONDS = 0.5  # for comparing the reading with the model on `data`


def explain(forest: Any, row: Any, data: Any = None, time_limit: float | None = 2) -> Reason:
    """Ranges round one row inside which the forest's decision provably cannot change.

    This needs no tree, so it works for a forest of any size. The time limit can only make the
    reason longer: what is returned is always proven. `data` adds names and missing values, and the
    precision to which bounds are printed.
    """
    budget = Budget(time_limit)
    forest, rows, scales, _, given = _read(forest, row, data, budget.part(0.1), take_names=False)
    if len(rows) != 1:
        raise BornAgainError(f"explain takes one row, not {len(rows)}. Use find_reasons for more.")
    grounds = Reasoner(forest)(rows[0], budget.part(0.9))
    about = Claim.about(final_check(forest, *given, budget=budget))
    return grounds.reason(forest, rows[0], scales, about)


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
    run = Run[Grounds](n_jobs, time_limit, progress, cancel)
    forest, rows, scales, table, given = _read(
        forest, X, data, run.budget.part(most=_CHECK_SECONDS)
    )
    complete = run.over(rows, partial(Reasoner, forest))
    about = _checked(forest, given)
    reasons = (
        run.answers[place].reason(forest, row, scales, about) if place in run.answers else None
        for place, row in enumerate(rows)
    )
    return Reasons(tuple(reasons), tuple(table.index), about, complete)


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
    run = Run[Attainment](n_jobs, time_limit, progress, cancel)
    forest, rows, scales, table, given = _read(
        forest, X, data, run.budget.part(most=_CHECK_SECONDS)
    )
    terms = Terms.parse(forest, scales, to, locked, only_up, only_down, within, costs)
    complete = run.over(rows, partial(ChangeFinder, forest, terms))
    unreached = Attainment(None, "cancelled")
    found = [run.answers.get(place, unreached) for place in range(len(rows))]
    results = tuple(as_changes(forest, terms, rows, found, table))
    changes = Changes(results, tuple(table.index), _checked(forest, given), complete)
    if note := dummies_text(changes):
        warnings.warn(note, stacklevel=2)
    return changes


def _checked(forest: Forest, given: tuple[Any, Any]) -> Claim:
    """The final check of a run, on all its cases and on as much of the data as is quick."""
    cases, data = given
    forest = final_check(forest, cases)
    if data is not None:
        forest = final_check(forest, data, budget=Budget(_CHECK_SECONDS))
    return Claim.about(forest)


class _Cases(NamedTuple):
    forest: Forest
    rows: np.ndarray
    scales: tuple[Scale, ...]
    table: pd.DataFrame  # the features' columns as they were given
    given: tuple[Any, Any]  # the cases and the data, for the final check


def _with_category_names(domain: Domain, seen: Domain) -> Domain:
    """Names in place of CatBoost's hashes, and no further categories."""
    for index, feature in enumerate(domain.features):
        if feature.has_unnamed and feature.categories != (UNNAMED,):
            names = seen.features[index].categories[: len(feature.categories)]
            domain = domain.changed([index], categories=names)
    return domain


def _read(model: Any, X: Any, data: Any, budget: Budget, take_names: bool = True) -> _Cases:
    """The cases give names and types only, so that no row's answer depends on the other rows."""
    is_flat = isinstance(X, list | tuple | np.ndarray) and all(map(pd.api.types.is_scalar, X))
    given = [list(X)] if is_flat and len(X) else X
    forest, known = load_forest(read_model(model, given if data is None else data)), None
    if data is not None:
        data = taken_rows(forest, data)
        forest, known = forest.with_data(data, budget)
    rows, table = forest.encode(given), feature_columns(forest.domain, given)
    if len(rows):
        seen, before = forest.with_data(given)[0], forest.domain
        domain = before.renamed(seen.feature_names) if take_names and seen.domain.named else before
        domain = _with_category_names(domain, seen.domain)
        if known is None and (isinstance(X, pd.DataFrame | np.ndarray) or hasattr(X, "to_pandas")):
            kinds = [dtype.kind for dtype in table.dtypes]
            numbers = [at for at, each in enumerate(domain.features) if not each.categories]
            domain = domain.changed([at for at in numbers if kinds[at] in "biu"], kind="integer")
            domain = domain.changed([at for at in numbers if kinds[at] == "b"], boolean=True)
        forest = seen.restated(domain=replace(domain, intake=seen.domain.intake))
    tables = [table] if data is None else [table, feature_columns(forest.domain, data)]
    narrow = np.any([[dtype == np.float32 for dtype in each.dtypes] for each in tables], axis=0)
    pairs = zip(measure(forest, known), narrow.tolist(), strict=True)
    scales = tuple(replace(scale, float32=is_narrow) for scale, is_narrow in pairs)
    return _Cases(forest, rows, scales, table, (given if len(rows) else None, data))
