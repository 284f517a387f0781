"""Plain values for the rows that an audit makes up, and those rows as a model takes them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.model.features import Domain
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.rows import decode, feature_columns
from bornagain.proof.levels import Levels
from bornagain.questions.examples import data_ranges
from bornagain.readers.live import with_types

_NO_REAL_VALUE = 1e30  # beyond it, a threshold only parts numbers from missing values
_MOST_DECIMALS = 15


class Stops(NamedTuple):
    """A feature's levels inside a region, in order and with any missing value last.

    Each has a plain value, which is `usual` unless the data could not hold it, such as a fraction
    among whole numbers, or an unseen category.
    """

    levels: np.ndarray
    values: np.ndarray
    usual: np.ndarray

    @classmethod
    def of(cls, levels: Levels, region: Region, index: int, column: np.ndarray) -> "Stops":
        """Values are taken from the data's `column` where it has one."""
        span, cuts, feature = region.spans[index], levels.cuts[index], region.domain.features[index]
        if span.codes is not None:
            places = np.array(sorted(span.codes), int)
            values = places.astype(float)
        else:
            lows = np.append(-LARGEST, np.nextafter(cuts, np.inf))
            highs = np.append(cuts, LARGEST)
            places = np.flatnonzero((highs >= span.low) & (lows <= span.high) & span.has_values)
            values = plain_values(lows[places], highs[places], column)
        is_real = (values != feature.other_code) | (feature.left_out is not None)
        usual = (np.abs(values) < _NO_REAL_VALUE) & is_real
        usual &= (values % 1 == 0) | (feature.kind != "integer")
        usual |= np.isin(values, column)
        stops = (levels.start[index] + places, values, usual)
        gap = (levels.start[index + 1] - 1, np.nan, True)
        return cls(*map(np.append, stops, gap)) if span.missing else cls(*stops)

    def only(self, keep: np.ndarray) -> "Stops":
        return Stops(*(field[keep] for field in self))


def plain_values(lows: np.ndarray, highs: np.ndarray, column: np.ndarray) -> np.ndarray:
    """A value in each closed interval: one of the column's, or else one with few decimals.

    It is near the interval's low end, unless that is open.
    """
    downward = lows == -LARGEST
    edge = np.where(downward, np.where(highs == LARGEST, 0.0, highs), lows)
    known = np.append(np.unique(column[~np.isnan(column)]), np.nan)
    values = known[
        np.where(downward, known.searchsorted(highs, "right") - 1, known.searchsorted(lows))
    ]
    with np.errstate(over="ignore"):
        for scale in 10.0 ** np.arange(_MOST_DECIMALS):
            if (inside := (lows <= values) & (values <= highs)).all():
                break
            rounded = np.where(downward, np.floor(edge * scale), np.ceil(edge * scale)) / scale
            values = np.where(inside, values, rounded + 0.0)
    return np.where((lows <= values) & (values <= highs), values, edge)


def row_in(cell: Region, rows: np.ndarray) -> np.ndarray:
    """An encoded row of a cell that keeps as many values of one of `rows` as it can.

    Its other values lie within the ranges of `rows` wherever the cell does.
    """
    cell = data_ranges(cell, rows)
    fits = np.column_stack([span.contains(rows[:, i]) for i, span in enumerate(cell.spans)])
    row = np.array([_value_in(span, rows[:, index]) for index, span in enumerate(cell.spans)])
    if not len(rows):
        return row
    nearest = fits.sum(axis=1).argmax()
    return np.where(fits[nearest], rows[nearest], row)


def _value_in(span: Span, column: np.ndarray) -> float:
    if span.codes is not None or not span.has_values:
        return span.example()
    return float(plain_values(np.array([span.low]), np.array([span.high]), column)[0])


def as_table(domain: Domain, rows: np.ndarray, data: Any = None) -> pd.DataFrame:
    """Encoded rows for a model's `predict`, in the number types of `data` where they fit."""
    table = with_types(domain, decode(domain, rows))
    types = [None] * len(domain) if data is None else feature_columns(domain, data).dtypes
    for feature, dtype, values in zip(domain.features, types, rows.T, strict=True):
        if dtype is None and feature.kind == "integer":
            dtype = np.dtype(np.int64)
        if isinstance(dtype, np.dtype) and dtype.kind in "biuf" and not feature.categories:
            with np.errstate(all="ignore"):
                cast = values.astype(dtype)
            if np.array_equal(cast, values, equal_nan=True):
                table[feature.name] = cast
    return table if domain.named else table.set_axis(range(len(domain)), axis=1)
