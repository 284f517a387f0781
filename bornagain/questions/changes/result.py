"""A change as users get it, in their own names and values."""

import math
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Feature, Label
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.region import Region
from bornagain.model.verdict import StopReason
from bornagain.questions.answers import Answers
from bornagain.questions.audit.values import as_table
from bornagain.questions.changes import text
from bornagain.questions.changes.cheapest import BestChange
from bornagain.questions.changes.terms import Terms, changed
from bornagain.questions.examples import confirmed_as, set_together
from bornagain.runtime.pickling import Pickled


@dataclass(frozen=True, repr=False)
class Change(Pickled):
    """A case of the class `was`, changed into `row`, to which the forest gives `prediction`.

    If `proven`, no allowed change is cheaper or, without a row, none is possible. Otherwise this is
    the best so far, and `stopped` names the limit. `rounded` says that new numbers keep to the
    data's precision, and `confirmed` that the fitted model's own `predict` agreed on `row`.
    `changed` has the old and the new value of each feature that changes, the dearest first.

    What was allowed: the row had to lie `within` a region, with some features `locked`, and some
    going `only_up` or `only_down` or in `steps`. The decision had to pass its boundary by `margin`.
    `set_together` names undeclared dummies of one category that the changed row has both set.

    `alternatives` are further changes, each without the features of those before it. The last has
    no row if there are no more. `about` says which forest is meant.
    """

    row: dict[str, Label] | None
    cost: float | None
    proven: bool
    was: Label
    prediction: Label | None = None
    changed: dict[str, tuple[Label, Label]] = field(default_factory=dict)
    stopped: StopReason | None = None
    rounded: bool = False
    confirmed: bool = False
    within: Region | None = field(default=None, compare=False)
    locked: tuple[str, ...] = field(default=(), compare=False)
    only_up: tuple[str, ...] = field(default=(), compare=False)
    only_down: tuple[str, ...] = field(default=(), compare=False)
    set_together: tuple[str, ...] = field(default=(), compare=False)
    steps: dict[str, float] = field(default_factory=dict, compare=False)
    margin: float = field(default=0.0, compare=False)
    alternatives: tuple["Change", ...] = field(default=(), compare=False)
    about: Claim | None = field(default=None, compare=False)

    def __repr__(self) -> str:
        return text.change_repr(self)

    def __str__(self) -> str:
        return text.change_str(self)

    def _repr_html_(self) -> str:
        return text.change_html(self)


class Changes(Answers[Change]):
    """A `Change` for each row. One that a stopped run did not reach has no row, and is unproven."""

    def to_frame(self) -> pd.DataFrame:
        return text.changes_table(self)

    def __repr__(self) -> str:
        return text.changes_repr(self)

    def __str__(self) -> str:
        return text.changes_str(self)

    def _repr_html_(self) -> str:
        return text.changes_html(self)


def as_changes(
    forest: Forest,
    terms: Terms,
    cases: np.ndarray,
    found: list[BestChange],
    given: pd.DataFrame | None = None,
) -> list[Change]:
    """What was found for some encoded cases. A fitted model is asked about every new row.

    `given` are the cases' columns as the user wrote them, for the names of unseen categories.
    """
    features, rows = forest.domain.features, cases.copy()
    for place, each in enumerate(found):
        rows[place] = cases[place] if each.row is None else each.row
    made = rows[np.array([each.row is not None for each in found], bool)]
    table = _as_stored(forest, made, terms, given)
    confirmed = len(made) > 0 and confirmed_as(forest, table, forest.decide(made))
    groups = tuple(group for scale in terms.scales for group in scale.dummy_groups)
    blank = _unanswered(forest, terms)
    labels, new_labels, changes = forest.decide(cases), forest.decide(rows), []
    for place, (case, row, each) in enumerate(zip(cases, rows, found, strict=True)):
        was, now = labels[place], new_labels[place]
        proven, label = each.stopped is None, forest.classes[was]
        change = replace(blank, proven=proven, was=label, stopped=each.stopped)
        if each.row is not None:
            if not terms.wanted(was, len(forest.classes))[now]:
                raise AssertionError("A change does not reach its class. Please report this.")
            prices = terms.prices(case, row)
            order = sorted(np.flatnonzero(changed(case, row)), key=lambda index: -prices[index])
            old = _spelled(features, case, None if given is None else given.iloc[[place]])
            new = [_plain(features[at], row[at]) if at in order else v for at, v in enumerate(old)]
            change = replace(
                change,
                row=dict(zip(forest.feature_names, new, strict=True)),
                cost=float(prices.sum()),
                prediction=forest.classes[now],
                changed={features[index].name: (old[index], new[index]) for index in order},
                confirmed=confirmed,
                set_together=set_together(forest.feature_names, groups, row, case),
            )
        changes.append(change)
    return changes


def _as_stored(
    forest: Forest, rows: np.ndarray, terms: Terms, given: pd.DataFrame | None
) -> pd.DataFrame:
    """Encoded rows as they are once written into the user's table, which may round to float32."""
    rows, bounded = rows.copy(), terms.within.narrowed
    for index, dtype in enumerate(() if given is None else given.dtypes):
        if dtype == np.float32 and index not in bounded:
            rows[:, index] = rows[:, index].astype(np.float32)
    return as_table(forest.domain, rows, given)


def _unanswered(forest: Forest, terms: Terms) -> Change:
    """A change that has only what was allowed."""

    def names(chosen: Any) -> tuple[str, ...]:
        return tuple(compress(forest.feature_names, chosen))

    features = zip(forest.domain.features, terms.scales, terms.step, strict=True)
    free = [scale for feature, scale, step in features if not (feature.categories or step)]
    return Change(
        None,
        None,
        False,
        forest.classes[0],
        rounded=any(scale.decimals is not None for scale in free),
        within=terms.within,
        locked=names(~terms.may_rise & ~terms.may_fall),
        only_up=names(terms.may_rise & ~terms.may_fall),
        only_down=names(~terms.may_rise & terms.may_fall),
        steps=dict(zip(names(terms.step), terms.step[terms.step > 0].tolist(), strict=True)),
        margin=terms.margin,
    )


def _spelled(
    features: tuple[Feature, ...], case: np.ndarray, given: pd.DataFrame | None
) -> list[Label]:
    values = list(map(_plain, features, case))
    for index, feature in enumerate(features):
        is_known = feature.spaces_lost and not math.isnan(case[index])
        if given is not None and (is_known or case[index] == feature.other_code):
            values[index] = given.iloc[:, index].tolist()[0]
    return values


def _plain(feature: Feature, value: float) -> Any:
    """An empty cell is NaN, unless the model tells None from that and this one is None."""
    decoded = feature.decode(value)
    if decoded is None and feature.missing_as is None:
        return math.nan
    return bool(decoded) if feature.boolean and decoded in (0, 1) else decoded
