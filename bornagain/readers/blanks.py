"""None and NaN, which scikit-learn's imputers and encoders take for different values.

One of the two is a feature's missing value: None if an encoder met that in training or an imputer
fills it, and otherwise NaN. The opposite one is replayed through the same steps, to see whether it
acts as the missing value, as one of the categories, or as neither.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bornagain.model.features import EMPTY_CATEGORIES, Domain, Feature
from bornagain.readers.columns import Column, NoRuleError, Step


def with_blanks(
    columns: Sequence[Column | int], domain: Domain, routes_missing: tuple[bool, ...]
) -> tuple[list[Column | int], Domain, tuple[bool, ...]]:
    """Return the arguments, updated with how each feature treats None and NaN."""
    changed, features, routes = list(columns), list(domain.features), list(routes_missing)
    places: dict[int, dict[int, Column]] = {}
    for at, column in enumerate(columns):
        if isinstance(column, Column):
            places.setdefault(column.feature, {})[at] = column
    for index, own in places.items():
        if routes[index] and any(map(_may_differ, own.values())):
            features[index], read = _read(features[index], list(own.values()))
            routes[index] &= all(column.takes_missing() for column in read)
            for at, column in zip(own, read, strict=True):
                changed[at] = column
    pairs = zip(features, routes, strict=True)
    kept = tuple(each if routed else replace(each, missing=False) for each, routed in pairs)
    return changed, replace(domain, features=kept), tuple(routes)


def _may_differ(column: Column) -> bool:
    """A model's own categories take None for NaN, unless they met it in training."""
    return column.by_encoder or bool(column.stand_ins) or column.blank is None


def _read(feature: Feature, columns: list[Column]) -> tuple[Feature, list[Column]]:
    is_none = any(column.blank is None for column in columns)
    blank, opposite = (None, math.nan) if is_none else (math.nan, None)
    columns = [replace(column, blank=blank) for column in columns]
    missing, other = _outputs(columns, blank), _outputs(columns, opposite)
    if missing is None or (other is not None and np.array_equal(missing, other, equal_nan=True)):
        return feature, columns
    feature = replace(feature, missing_as="none" if is_none else "nan")
    if other is None or not feature.categories:
        return feature, columns
    values, fits = np.array(feature.values, object), np.ones(feature.n_codes, bool)
    for column, value in zip(columns, other, strict=True):
        fits &= np.isclose(column.values(values), value, rtol=0, atol=0, equal_nan=True)
    if fits.any():  # the last is "any other", where there is that
        return replace(feature, other_blank=int(np.flatnonzero(fits)[-1])), columns
    if feature.holds_numbers:
        return feature, columns
    name = EMPTY_CATEGORIES["none" if is_none else "nan"]
    step = Step(partial(_emptied, name, opposite))
    feature = replace(
        feature, categories=(*feature.categories, name), other_blank=len(feature.categories)
    )
    return feature, [replace(column, steps=(step, *column.steps)) for column in columns]


def _outputs(columns: list[Column], value: float | None) -> np.ndarray | None:
    """What each column becomes, or None if a step refuses the value."""
    try:
        return np.array([column.values(np.array([value], object))[0] for column in columns])
    except (NoRuleError, TypeError):  # a step that needs a number fails on None
        return None


def _emptied(name: str, blank: Any, values: np.ndarray) -> np.ndarray:
    return np.where(values == name, np.array(blank, object), values)
