"""The public calls `find_rules` and `check_rule`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from numpy import isscalar

from bornagain.api.checks import count_or_none, seed_of
from bornagain.model.features import Label, list_some
from bornagain.model.record import Provenance
from bornagain.model.refusals import taken_rows
from bornagain.model.region import Within
from bornagain.model.rows import class_indices, decode
from bornagain.model.rules import Rules
from bornagain.proof.verifier import Verdict
from bornagain.questions.own_rule import check_own_rule
from bornagain.questions.rules.finding import Brevity, prove_rules
from bornagain.readers.models import load_forest
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.wording.conditions import region_text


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
    brevity = Brevity(
        count_or_none("max_rules", max_rules, 1), count_or_none("max_features", max_features, 1)
    )
    seed = seed_of(random_state)
    if data is None:
        raise BornAgainError("Rules are chosen for the rows that they cover, so they need data.")
    forest = load_forest(forest)
    forest, rows = forest.with_data(taken_rows(forest, data), budget.part(0.2))
    forest, region = forest.within(within)
    settings: dict[str, Any] = {"max_rules": max_rules, "max_features": max_features}
    settings |= {"within": region_text(region) or None, "time_limit": time_limit}
    record = Provenance.of(forest, rows, None, settings | {"random_state": seed})
    rules = prove_rules(forest, rows, region, brevity, budget, seed)
    return replace(rules, claim=replace(rules.claim, record=record))


def check_rule(
    forest: Any,
    ranges: Within,
    prediction: Label,
    data: Any = None,
    time_limit: float | None = 60,
    *,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> Verdict:
    """Prove that a forest gives `prediction` on all of `ranges`, or find a row where it does not.

    `ranges` has the form of `within`. The verdict's `equivalent` is None if time ran out. `data`
    adds names and missing values, and its rows are the first to be tried as counterexamples.
    """
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    forest, rows = load_forest(forest), None
    if data is not None:
        forest, rows = forest.with_data(taken_rows(forest, data), budget.part(0.2))
    forest, region = forest.within(ranges)
    label = class_indices([prediction], forest.classes)[0] if isscalar(prediction) else -1
    if label < 0:
        raise BornAgainError(
            f"The model has no class {prediction!r}. Give one of {list_some(forest.classes)}."
        )
    check = check_own_rule(forest, region, int(label), rows, budget)
    vote = None if forest.own_vote else forest.vote
    if check.row is None or check.answer is None:
        return Verdict(check.holds, vote=vote)
    row = decode(forest.domain, check.row[None]).to_numpy()[0]
    return Verdict(False, row, forest.classes[check.answer], forest.classes[label], vote)
