"""How one feature pushes along its range: its mean SHAP value by category or by stretch."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bornagain.questions.shap.text import signed, unit_text
from bornagain.text.conditions import Wording
from bornagain.text.decimals import figure_text

if TYPE_CHECKING:
    from bornagain.questions.shap.result import ShapValues

_STRETCHES = 10
_LEAST_SHARE = 0.02  # of the rows, for a category or a stretch to be named in the sentence


class Effect(NamedTuple):
    label: str  # such as "30 to 45", "Dream" or "missing"
    where: str  # such as "age is 30 to 45"
    middle: float  # the median encoded value, or NaN for the missing one
    mean: float
    n_rows: int


def effects_along(shap: ShapValues, feature: int) -> list[Effect]:
    """In the feature's order, with the missing value last. A stretch has a tenth of the rows."""
    finished, wording = ~np.isnan(shap.values[:, feature]), Wording(shap.domain)
    given, values = shap.rows[finished, feature], shap.values[finished, feature]
    is_category, missing = bool(shap.domain.features[feature].categories), np.isnan(given)
    known = given[~missing]
    edges = np.unique(known)
    if not is_category and len(edges) > _STRETCHES:
        # A value that many rows share, such as 0, is a stretch of its own.
        tenths = np.quantile(known, np.linspace(0, 1, _STRETCHES + 1)[1:], method="lower")
        common = tenths[:-1][np.diff(tenths) == 0]
        edges = np.union1d(tenths, np.nextafter(common, -np.inf))
    groups, effects = np.where(missing, len(edges), np.searchsorted(edges, given)), []
    for group in np.unique(groups):
        own = given[groups == group]
        if is_category or np.isnan(own[0]) or own.min() == own.max():
            label = wording.value(feature, own[0])
        else:
            label = " to ".join(figure_text(float(end), 4) for end in (own.min(), own.max()))
        where, mean = f"{wording.names[feature]} is {label}", float(values[groups == group].mean())
        effects.append(Effect(label, where, float(np.median(own)), mean, len(own)))
    return effects


def effect_sentence(shap: ShapValues, feature: int) -> str:
    """Where a feature pushes highest and lowest, on average."""
    effects, name = effects_along(shap, feature), Wording(shap.domain).names[feature]
    common = [each for each in effects if each.n_rows >= _LEAST_SHARE * shap.n_finished]
    ordered = sorted(common if len(common) > 1 else effects, key=lambda each: each.mean)
    low, high, unit = ordered[0], ordered[-1], unit_text(shap)
    if low.mean == high.mean:
        return f"On these rows, {name} pushes the {unit} by {signed(low.mean)} on average."
    return (
        f"On average, the {unit} is pushed by {signed(high.mean)} where {high.where}, and by "
        f"{signed(low.mean)} where it is {low.label}."
    )
