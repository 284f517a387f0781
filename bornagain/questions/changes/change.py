"""A change as users get it, in their own names and values."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bornagain.model.features import Feature, Label
from bornagain.model.forest import Forest
from bornagain.model.origin import Origin
from bornagain.model.rows import decode
from bornagain.questions.answers import Answers
from bornagain.questions.changes.cheapest import Attainment, Limit
from bornagain.questions.changes.terms import Terms, changed
from bornagain.runtime.attached import Attached, Pickled


@dataclass(frozen=True, repr=False)
class Change(Pickled):
    """A case of the class `was`, changed into `row`, to which the forest gives `prediction`.

    If `proven`, no allowed change is cheaper or, without a row, none is possible. Otherwise this is
    the best so far, and `stopped` names the limit. `rounded` says that new numbers keep to the
    data's precision, and `confirmed` that the fitted model's own `predict` agreed on `row`.
    `changed` has the old and the new value of each feature that changes, the dearest first.
    """

    row: dict[str, Label] | None
    cost: float | None
    proven: bool
    was: Label
    prediction: Label | None = None
    changed: dict[str, tuple[Label, Label]] = field(default_factory=dict)
    stopped: Limit | None = None
    rounded: bool = False
    confirmed: bool = False

    __repr__ = Attached[Callable[[], str]]()
    __str__ = Attached[Callable[[], str]]()
    _repr_html_ = Attached[Callable[[], str]]()


class Changes(Answers[Change]):
    """A `Change` for each row. One that a stopped run did not reach has no row, and is unproven."""

    to_frame = Attached[Callable[[], pd.DataFrame]]()
    __repr__ = Attached[Callable[[], str]]()
    __str__ = Attached[Callable[[], str]]()
    _repr_html_ = Attached[Callable[[], str]]()


def as_changes(
    forest: Forest,
    terms: Terms,
    cases: np.ndarray,
    found: list[Attainment],
    given: pd.DataFrame | None = None,
) -> list[Change]:
    """What was found for some encoded cases. A fitted model is asked about every new row.

    `given` are the cases' columns as the user wrote them, for the names of unseen categories.
    """
    features, rows = forest.domain.features, cases.copy()
    for place, each in enumerate(found):
        rows[place] = cases[place] if each.row is None else each.row
    confirmed = _confirmed(forest, rows[np.array([each.row is not None for each in found], bool)])
    pairs = zip(features, terms.scales, strict=True)
    rounded = any(scale.decimals is not None and not each.categories for each, scale in pairs)
    labels, new_labels, changes = forest.decide(cases), forest.decide(rows), []
    for place, (case, row, each) in enumerate(zip(cases, rows, found, strict=True)):
        was, now = labels[place], new_labels[place]
        proven, label = each.stopped is None, forest.classes[was]
        change = Change(None, None, proven, label, stopped=each.stopped, rounded=rounded)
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
            )
        changes.append(change)
    return changes


def _confirmed(forest: Forest, rows: np.ndarray) -> bool:
    """Whether the model itself gave these rows' classes. If it gives others, that is an error."""
    if forest.origin is Origin.FILE or not len(rows):
        return False
    asked = forest.check_rows(decode(forest.domain, rows)) == len(rows)
    return asked and forest.own_vote and forest.all_trees is None


def _spelled(
    features: tuple[Feature, ...], case: np.ndarray, given: pd.DataFrame | None
) -> list[Label]:
    values = list(map(_plain, features, case))
    for index, feature in enumerate(features):
        if given is not None and case[index] == feature.other_code:
            values[index] = given.iloc[:, index].tolist()[0]
    return values


def _plain(feature: Feature, value: float) -> Label:
    """A missing category is NaN too, since an encoder takes None for another category."""
    decoded = feature.decode(value)
    if decoded is None:
        return math.nan
    return bool(decoded) if feature.boolean and decoded in (0, 1) else decoded
