"""The public calls `find_rules` and `check_rule`."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from numpy import isscalar

from bornagain.model.features import Label, list_some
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
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.text.conditions import region_text
from bornagain.text.guarantee import reading_text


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
        search ends sooner once it has long found no better list.
    progress: called with a `Progress`, whose `interim` is the best list so far.
    cancel: an event, or a function that returns true to stop. The best list so far is returned.
    """
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    brevity = SearchLimits(
        count_or_none("max_rules", max_rules, 1), count_or_none("max_features", max_features, 1)
    )
    seed = seed_of(random_state)
    if data is None:
        raise BornAgainError("Rules are chosen for the rows that they cover, so they need data.")
    forest = load_forest(read_model(forest, data))
    data = taken_rows(forest, data)
    forest, rows = forest.with_data(data, budget.part(0.2))
    forest, region = forest.within(within)
    settings: dict[str, Any] = {"max_rules": max_rules, "max_features": max_features}
    settings |= {"within": region_text(region) or None, "time_limit": time_limit}
    record = Provenance.of(forest, rows, None, settings | {"random_state": seed})
    rules = prove_rules(forest, rows, region, brevity, budget, seed)
    rules = replace(rules, claim=replace(rules.claim, record=record))
    return checked_result(rules, forest, data, budget=budget)


def check_rule(
    forest: Any,
    ranges: Within,
    prediction: Label,
    data: Any = None,
    time_limit: float | None = 60,
    *,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> RuleVerdict:
    """Prove that a forest gives `prediction` on all of `ranges`, or find a row where it does not.

    `ranges` has the form of `within`. The verdict's `equivalent` is None if time ran out. `data`
    adds names and missing values, and its rows are the first to be tried as counterexamples. The
    verdict's `row` is the counterexample in the user's own names and categories.
    """
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    forest, rows = load_forest(read_model(forest, data)), None
    if data is not None:
        data = taken_rows(forest, data)
        forest, rows = forest.with_data(data, budget.part(0.2))
    forest, region = forest.within(ranges)
    label = class_indices([prediction], forest.classes)[0] if isscalar(prediction) else -1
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
        )
    for note in example_notes(False, check.set_together):
        warnings.warn(note, stacklevel=2)
    about = Claim.about(final_check(forest, data, budget=budget))
    return replace(verdict, reading=reading_text(about))
