"""The public calls `find_rules` and `check_rule`."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress, checkpoint
from bornagain.runtime.errors import BornAgainError, LimitError
from bornagain.text.conditions import region_text
from bornagain.text.guarantee import reading_text

_READING_SECONDS = 1.0  # always allowed, so that a small model gets an answer under any limit
_LARGE_INPUT = 10**6  # cells and nodes; for more, even an empty list takes a while to describe
# The time that is kept for the final check, and for what remains to be done once its time is up,
# as shares of the time that the reading took. All three grow with the size of the forest.
_CHECKING, _AFTER_CHECKING = 0.45, 0.3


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
    give_up: bool = True,
) -> Rules:
    """A few short rules under which a forest provably decides one way, covering much of `data`.

    This needs no tree, so it works for a forest of any size. Each class that the forest gives on
    `data` gets a rule, if one is found. A limit gives fewer or smaller rules, never unproven ones.

    max_rules, max_features: the most rules, and the most features in one rule besides those of
        `within`. None is no limit.
    within: `{feature: value | (low, high) | [categories]}`, for rules inside that region only.
    time_limit: seconds for the whole call, apart from the one-off compiling of the kernels. The
        search ends sooner once it stops finding better lists. If the forest cannot answer all rows
        in a fifth of the time, a sample of them is used.
    progress: called with a `Progress`, whose `interim` is the best list so far.
    cancel: an event, or a function that returns true to stop. The best list so far is returned.
    give_up: whether to end early, within a third of the time limit, if the rules cover almost no
        rows. The result's `gave_up` then says so.

    The search uses several cores. Their number changes the rules only if a limit ends the search.
    """
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    limits = SearchLimits(
        count_or_none("max_rules", max_rules, 1),
        count_or_none("max_features", max_features, 1),
        bool(give_up),
    )
    seed = seed_of(random_state)
    if data is None:
        raise BornAgainError("Rules are chosen for the rows that they cover, so they need data.")
    settings: dict[str, Any] = {"max_rules": max_rules, "max_features": max_features}
    with _within_memory():
        forest, data, rows = _read(forest, data, budget)
        assert rows is not None
        forest, region = forest.within(within)
        settings |= {"within": region_text(region) or None, "time_limit": time_limit}
        settings |= {"random_state": seed, "give_up": None if give_up else False}
        record = Provenance.of(forest, rows, None, settings)
        reading = budget.elapsed
        searching = budget.part(keep=_CHECKING * reading)
        # The check adds the grace to its budget, and may have just begun a batch when that ends.
        checking = budget.part(keep=_AFTER_CHECKING * reading + 1.5 * budget.grace)
        rules = prove_rules(forest, rows, region, limits, searching, seed)
        rules = replace(rules, claim=replace(rules.claim, record=record))
        if not rules and budget.remaining < _CHECKING * reading:
            return rules  # an empty list claims nothing that the model could contradict
        return checked_result(rules, forest, data, budget=checking)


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


@contextmanager
def _within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise LimitError(
            "The memory ran out while rules were sought. Give fewer rows, or allow more memory."
        ) from None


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
        if rows.size + len(forest.flat.feature) > _LARGE_INPUT:
            checkpoint()
    return forest, data, rows
