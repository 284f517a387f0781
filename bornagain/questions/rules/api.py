"""The public calls `find_rules` and `check_rule`."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.model.features import Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.record import Provenance
from bornagain.model.refusals import taken_rows
from bornagain.model.region import Within
from bornagain.model.rows import class_indices, decode
from bornagain.model.rules import Rules
from bornagain.questions.answers import example_notes
from bornagain.questions.arguments import count_or_none, seed_of
from bornagain.questions.audit.values import as_table
from bornagain.questions.examples import confirmed_as
from bornagain.questions.rules.finding import SearchLimits, prove_rules
from bornagain.questions.rules.own_rule import RuleVerdict, check_own_rule
from bornagain.readers.checks import checked_result, final_check
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.text.conditions import region_text
from bornagain.text.guarantee import reading_text

_READING_SECONDS = 1.0  # always allowed, so that a small model gets an answer under any limit


def find_rules(
    forest: Any,
    data: Any,
    max_rules: int | None = 10,
    max_features: int | None = 6,
    within: Within | None = None,
    time_limit: float | None = 60,
    *,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
    random_state: int | None = 0,
) -> Rules:
    """A few short rules under which a forest provably decides one way, covering much of `data`.

    This needs no tree, so it works for a forest of any size. Each class that the forest gives on
    `data` gets a rule, if one is found. A limit gives fewer or smaller rules, never unproven ones.

    max_rules, max_features: the most rules, and the most features in one rule besides those of
        `within`. None is no limit.
    within: `{feature: value | (low, high) | [categories]}`, for rules inside that region only.
    time_limit: seconds for the whole call, apart from the one-off compiling of the kernels. The
        search ends sooner once it stops finding better lists, or if it covers almost no rows. If
        the forest cannot answer all rows in a fifth of the time, a sample of them is used.
    progress: called with a `Progress`, whose `interim` is the best list so far.
    cancel: an event, or a function that returns true to stop. The best list so far is returned.
    """
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    limits = SearchLimits(
        count_or_none("max_rules", max_rules, 1), count_or_none("max_features", max_features, 1)
    )
    seed = seed_of(random_state)
    if data is None:
        raise BornAgainError("Rules are chosen for the rows that they cover, so they need data.")
    forest, data, rows = _read(forest, data, budget)
    assert rows is not None
    forest, region = forest.within(within)
    settings: dict[str, Any] = {"max_rules": max_rules, "max_features": max_features}
    settings |= {"within": region_text(region) or None, "time_limit": time_limit}
    record = Provenance.of(forest, rows, None, settings | {"random_state": seed})
    # The final check takes about half as long as the reading did.
    searching = budget.part(keep=min(budget.elapsed, budget.remaining) / 2)
    rules = prove_rules(forest, rows, region, limits, searching, seed)
    rules = replace(rules, claim=replace(rules.claim, record=record))
    return checked_result(rules, forest, data, budget=budget)


def check_rule(
    forest: Any,
    ranges: Within,
    prediction: Label,
    data: Any = None,
    time_limit: float | None = 60,
    *,
    memory_limit: float | None = DEFAULT_MEMORY,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> RuleVerdict:
    """Prove that a forest gives `prediction` on all of `ranges`, or find a row where it does not.

    `ranges` has the form of `within`. The verdict's `equivalent` is None if time ran out. `data`
    adds names and missing values, and its rows are the first to be tried as counterexamples. The
    verdict's `row` is the counterexample in the user's own names and categories.
    """
    budget = Budget(time_limit, memory_limit, progress, cancel)
    forest, data, rows = _read(forest, data, budget)
    forest, region = forest.within(ranges)
    label = class_indices([prediction], forest.classes)[0] if np.isscalar(prediction) else -1
    if label < 0:
        raise BornAgainError(
            f"The model has no class {prediction!r}. Give one of {list_some(forest.classes)}."
        )
    check = check_own_rule(forest, region, int(label), rows, budget)
    verdict = RuleVerdict(check.holds, vote=None if forest.own_vote else forest.vote)
    if check.row is not None and check.answer is not None:
        row = as_table(forest.domain, check.row[None], data)
        verdict = replace(
            verdict,
            counterexample=decode(forest.domain, check.row[None]).to_numpy()[0],
            forest_class=forest.classes[check.answer],
            tree_class=forest.classes[label],
            row=row,
            confirmed=confirmed_as(forest, row, [check.answer]),
            position=check.position,
            notes=tuple(example_notes(check.outside, check.set_together)),
        )
    for note in example_notes(False, check.set_together):
        warnings.warn(note, stacklevel=2)
    about = Claim.about(final_check(forest, data, budget=budget))
    return replace(verdict, reading=reading_text(about))


def _read(model: Any, data: Any, budget: Budget) -> tuple[Forest, Any, np.ndarray | None]:
    """The forest, and the rows that it takes, both as they were given and encoded.

    Only the first rows are compared with the model now. The final check compares more.
    """
    budget.report(phase="reading the model")
    with budget.reading(_READING_SECONDS):
        forest = load_forest(read_model(model, data))
    if data is None:
        return forest, None, None
    budget.report(phase="reading the rows")
    with budget.reading(_READING_SECONDS):
        data = taken_rows(forest, data)
        forest, rows = forest.with_data(data, budget.part(0))
    return forest, data, rows
