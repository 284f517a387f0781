"""From a column of values to a group for each row."""

from collections.abc import Iterable
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.model.features import Label
from bornagain.model.outputs import band_names
from bornagain.runtime.errors import BornAgainError

EMPTY = "(empty)"

_MOST_VALUES = 10  # a numeric column with more distinct values is cut into ranges
_QUANTILES = (0.25, 0.5, 0.75)
_ROUNDING_SHARE = 0.02  # of the rows, at most, change their range when an edge is rounded
_MOST_GROUPS = 1000
_FEW_GROUPS = 30  # up to so many are never taken for identifiers
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


class Grouping(NamedTuple):
    """Row i is in the group `labels[codes[i]]`. Every group has a row."""

    codes: np.ndarray
    labels: tuple[Label, ...]


def group_rows(column: pd.Series, name: str, edges: Iterable[float] | None = None) -> Grouping:
    """A group for each value or range, in order, and a last one for the empty cells."""
    try:
        codes, distinct = pd.factorize(column)
    except TypeError:
        raise BornAgainError(f"{name!r} must hold one plain value in each row.") from None
    is_numeric = pd.api.types.infer_dtype(distinct) in _NUMBERS
    if edges is not None and not is_numeric:
        raise BornAgainError(f"{name!r} does not hold numbers, so it cannot be cut at edges.")
    is_many = len(distinct) > _MOST_VALUES
    if is_numeric and (is_many or edges is not None):
        numbers = np.asarray(distinct, float)
        cuts = _quartiles(numbers[codes[codes >= 0]]) if edges is None else _checked(edges)
        places, labels = np.digitize(numbers, cuts), list[Label](band_names(cuts))
    elif is_many and isinstance(distinct, pd.DatetimeIndex):
        places, labels = _periods(distinct, column)
    else:
        places, labels = _values(distinct)
    empty = EMPTY
    while empty in labels:
        empty = f"({empty})"
    codes = np.append(places, len(labels))[codes]
    has_rows = np.bincount(codes, minlength=len(labels) + 1) > 0
    kept = tuple(label for label, keep in zip([*labels, empty], has_rows, strict=True) if keep)
    _check_count(kept, len(column), name)
    return Grouping((np.cumsum(has_rows) - 1)[codes], kept)


def _values(distinct: pd.Index) -> tuple[np.ndarray, list[Label]]:
    """Each distinct value's place among the sorted labels. Blank text counts as an empty cell."""
    values = [_label(value) for value in distinct.tolist()]
    filled = [at for at, value in enumerate(values) if str(value).strip()]
    if isinstance(distinct, pd.CategoricalIndex):
        filled.sort(key=distinct.codes.__getitem__)
    else:
        filled.sort(key=lambda at: (isinstance(values[at], str), values[at]))
    places = {label: at for at, label in enumerate(dict.fromkeys(values[at] for at in filled))}
    return np.array([places.get(value, len(places)) for value in values], int), list(places)


def _label(value: Any) -> Label:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if np.isfinite(value) else str(value)
    return value if isinstance(value, str | int) else str(value)


def _quartiles(values: np.ndarray) -> tuple[float, ...]:
    """Short numbers near the quartiles. A value that fills a whole quarter gets its own range."""
    values = np.sort(values[np.isfinite(values)])
    edges = set()
    for share in _QUANTILES:
        edge = values[int(share * len(values))]
        first, after = values.searchsorted(edge), values.searchsorted(edge, "right")
        if first:
            edges.add(_rounded(float(edge), values))
        if after < len(values) and (not first or after - first > len(values) / 4):
            edges.add(_rounded(float(values[after]), values))
    return tuple(sorted(edges))


def _rounded(edge: float, values: np.ndarray) -> float:
    """The edge with as few digits as leave nearly the same of the sorted `values` below it."""
    below = values.searchsorted(edge)
    for digits in range(2, 17):
        short = float(f"{edge:.{digits}g}")
        moved = values.searchsorted(short)
        if abs(moved - below) <= _ROUNDING_SHARE * len(values) and 0 < moved < len(values):
            return short
    return edge


def _periods(distinct: pd.DatetimeIndex, column: pd.Series) -> tuple[np.ndarray, list[Label]]:
    starts = pd.DatetimeIndex(column.quantile(_QUANTILES)).normalize().unique()
    days = [str(start.date()) for start in starts]
    between = [f"{first} to before {last}" for first, last in pairwise(days)]
    labels: list[Label] = [f"before {days[0]}", *between, f"{days[-1]} or later"]
    return starts.searchsorted(distinct, side="right"), labels


def _checked(edges: Any) -> tuple[float, ...]:
    given = list(edges) if isinstance(edges, Iterable) else [edges]
    if not given or not all(isinstance(edge, Real) and np.isfinite(float(edge)) for edge in given):
        raise BornAgainError(f"`edges` must be one or more finite numbers, not {edges!r}.")
    return tuple(sorted({float(edge) for edge in given}))


def _check_count(labels: tuple[Label, ...], n_rows: int, name: str) -> None:
    if len(labels) < 2:
        raise BornAgainError(
            f"There is only one group: {name!r} is {labels[0]!r} in every row. "
            "A comparison needs at least two."
        )
    if len(labels) > min(_MOST_GROUPS, max(_FEW_GROUPS, n_rows / 2)):
        raise BornAgainError(
            f"{name!r} has {len(labels):,} different values in {n_rows:,} rows, which is too many "
            "groups to compare. If it is not an identifier, merge its values into fewer groups."
        )
