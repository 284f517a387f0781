"""The public call `find_changes`."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.region import Within
from bornagain.questions.arguments import check_count
from bornagain.questions.cases import CHECK_SECONDS, checked_claim, read_cases
from bornagain.questions.changes.cheapest import BestChange
from bornagain.questions.changes.margins import check_margin, finder_for
from bornagain.questions.changes.result import Changes, as_changes
from bornagain.questions.changes.terms import Terms
from bornagain.questions.changes.text import dummies_text
from bornagain.runtime.batches import Run, Solver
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
    steps: Mapping[Any, float] | None = None,
    margin: float = 0.0,
    alternatives: int = 0,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> Changes:
    """The cheapest `Change` that gives each row of `X` another class, for a forest of any size.

    to: the class to reach, or a list of them; by default any other. A row that has it stays,
        unless it lacks the margin.
    locked, only_up, only_down: features that must not change, fall or rise.
    within: `{feature: value | (low, high) | [categories]}`, where the changed row must lie.
    costs: `{feature: cost}` of one unit, or of another category. By default a number costs 1 for
        its median distance from the median in `data`, and another category costs 1.
    data: rows that show each feature's spread and precision. New values keep to that precision.
    n_jobs: joblib's number of workers; -1 is every core.
    time_limit: seconds for each row, after which its best change so far is given, unproven.
    steps: `{feature: size}`. The feature moves only by whole steps from the row's own value.
    margin: how far the probability, or a regressor's prediction, must pass the cut-off. Among more
        than two classes, it is how far the new class's probability must lead every other.
    alternatives: how many more changes to find for each row, each without the features of those
        before it.
    progress: called with a `Progress`, whose `done` and `total` count rows.
    cancel: an event, or a function that returns true to stop. That and Ctrl-C keep the finished
        rows. With one worker, `cancel` also keeps the best change so far of the row that it cuts
        short. The others have no `row`, and are not `proven`.
    """
    check_count("alternatives", alternatives, 0)
    run = Run[list[BestChange]](n_jobs, time_limit, progress, cancel)
    forest, rows, scales, table, given = read_cases(
        forest, X, data, run.budget.part(most=CHECK_SECONDS)
    )
    terms = Terms.parse(
        forest, scales, to, locked, only_up, only_down, within, costs, steps, margin
    )
    check_margin(forest, terms)
    complete = run.over(rows, partial(_solver, forest, terms, 1 + alternatives))
    unreached = [BestChange(None, "cancelled")]
    answers = run.interrupted | run.answers
    found = [answers.get(place, unreached) for place in range(len(rows))]
    places = np.repeat(np.arange(len(rows)), [len(each) for each in found])
    flat = [change for each in found for change in each]
    described = iter(as_changes(forest, terms, rows[places], flat, table.iloc[places]))
    about, results = checked_claim(forest, given), []
    for each in found:
        first, *others = (replace(change, about=about) for change in islice(described, len(each)))
        results.append(replace(first, alternatives=tuple(others)))
    changes = Changes(tuple(results), tuple(table.index), about, complete)
    if note := dummies_text(changes):
        warnings.warn(note, stacklevel=2)
    return changes


def _solver(forest: Forest, terms: Terms, most: int) -> Solver[list[BestChange]]:
    finder = finder_for(forest, terms)
    return lambda case, budget: finder.alternatives(case, most, budget)
