"""The tests on a feature that together do the work of one test on a column."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bornagain.model.features import Feature
from bornagain.model.splits import stored
from bornagain.readers.columns import Column
from bornagain.readers.thresholds import last_passing


class Tests(NamedTuple):
    """Tests as in `Nodes`, each with the old child that it sends a passing row to.

    In a chain, a row that fails goes on to the next test, and after the last to the other child.
    """

    threshold: np.ndarray
    missing_left: np.ndarray
    exits_left: np.ndarray
    codes: np.ndarray


def moved(column: Column, threshold: np.ndarray, missing_left: np.ndarray) -> Tests:
    """One test for each, where the column never decreases as its numeric feature grows."""
    (piece,) = column.pieces
    return Tests(
        _last_left(column, *piece, threshold, missing_left),
        _missing_goes_left(column, threshold, missing_left),
        np.ones(len(threshold), bool),
        np.full(len(threshold), None),
    )


def chains(
    column: Column, feature: Feature, threshold: np.ndarray, missing_left: np.ndarray
) -> Iterator[Tests]:
    """The chain for each of some tests on a column."""
    missing = _missing_goes_left(column, threshold, missing_left)
    if feature.categories:
        values = column.values(np.array(feature.values, object))
        for *test, missing_goes_left in zip(threshold, missing_left, missing, strict=True):
            yield _among_categories(feature, _goes_left(values, *test), missing_goes_left)
        return
    # Each piece of the line has a part that goes left, then a part that goes right.
    ends, left = [], np.tile([True, False], len(column.pieces))
    for low, high in column.pieces:
        last = _last_left(column, low, high, threshold, missing_left)
        ends += [last, np.full(len(last), high)]
    for row, missing_goes_left in zip(np.array(ends).T, missing, strict=True):
        thresholds, exits_left, rest_left = _along_line(row, left)
        if not len(thresholds):  # no value passes this test, so it asks "is missing" at most
            thresholds, exits_left = np.array([-np.inf]), np.array([not rest_left])
        no_sets = np.full(len(thresholds), None)
        yield Tests(thresholds, exits_left == missing_goes_left, exits_left, no_sets)


def on_a_set(
    column: Column, feature: Feature, values: np.ndarray, held: frozenset[int], missing_left: bool
) -> Tests:
    """The test for whether a column is in a set. It has `values` for the feature's codes."""
    blank = math.nan if column.missing_value is None else column.missing_value
    values = np.append(values, blank)
    left = np.where(np.isnan(values), missing_left, np.isin(values, list(held)))
    return _among_categories(feature, left[:-1], left[-1])


def _goes_left(values: np.ndarray, threshold: np.ndarray, missing_left: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), missing_left, values <= threshold)


def _missing_goes_left(
    column: Column, threshold: np.ndarray, missing_left: np.ndarray
) -> np.ndarray:
    value = math.nan if column.missing_value is None else column.missing_value
    return _goes_left(np.array(value), threshold, missing_left)


def _last_left(
    column: Column, low: float, high: float, threshold: np.ndarray, missing_left: np.ndarray
) -> np.ndarray:
    def passes(raw: np.ndarray) -> np.ndarray:
        return _goes_left(column.values(raw), threshold, missing_left)

    first, last = (passes(np.array([end])) for end in (low, high))
    if (first == last).all():  # as within one bin, which spares the bisection
        return np.where(last, high, math.nextafter(low, -math.inf))
    return last_passing(passes, low, high, len(threshold))


def _along_line(ends: np.ndarray, left: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
    """From stretches by their upper ends: thresholds, the side below each, and the last side."""
    filled = ends > np.append(-np.inf, ends[:-1])
    ends, left = ends[filled], left[filled]
    changes = np.flatnonzero(left[:-1] != left[1:])
    return ends[changes], left[changes], bool(left[-1])


def _among_categories(feature: Feature, left: np.ndarray, missing_left: bool) -> Tests:
    """One test. It names the smaller side, or of ordered categories that without the last."""
    exits_left = not (left[-1] if feature.ordered else 2 * left.sum() >= len(left))
    threshold, codes = stored(feature, frozenset(np.flatnonzero(left == exits_left).tolist()))
    parts = (threshold, exits_left == missing_left, exits_left, codes)
    return Tests(*(np.array([part]) for part in parts))
