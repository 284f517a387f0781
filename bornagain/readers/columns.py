"""A column that trees test, as a function of one of the user's features."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.model.region import LARGEST
from bornagain.readers.limits import within_limit
from bornagain.readers.thresholds import last_passing
from bornagain.runtime.errors import BornAgainError

_FLOAT64 = np.dtype(np.float64)


class NoRuleError(BornAgainError):
    """The user's model would refuse one of the values."""


class Step(NamedTuple):
    """One piece of preprocessing, replayed on an array of numbers or of categories.

    On numbers it never decreases, except that it may jump just after each of `edges`.
    A curve may also step back in its last bits: see rounding.py. Then `suspects` is an array of the
    type that it works in, with the numbers at which it changes its formula.
    """

    apply: Callable[[np.ndarray], np.ndarray]
    edges: tuple[float, ...] = ()
    suspects: np.ndarray | None = None


@dataclass(frozen=True)
class Column:
    """The steps from a feature to a column. `blank` is how its missing value is spelled.

    The flags say what has happened on the way, where later steps depend on it.
    """

    feature: int
    steps: tuple[Step, ...] = ()
    blank: float | None = math.nan
    sparse: bool = False
    csc: bool = False  # if sparse, then stored by column
    scaled: bool = False
    encoded: bool = False
    by_encoder: bool = False  # encoded by a step of a Pipeline, and not by the model itself
    narrow: bool = False  # encoded as floats of fewer than 64 bits
    floats: bool = False  # held in floats, even if the feature is given as integers
    dtype: np.dtype = _FLOAT64  # for the rows that the model is being read for
    gain: float = 1.0  # the product of all that it was multiplied by
    offset: float = 0.0  # the size of all that was added to it, in the feature's units
    stand_ins: tuple[Any, ...] = ()  # values that an imputer takes for missing
    binned: bool = False
    skips_absent: bool = False  # a step would leave alone what a sparse matrix leaves out
    floor: float | None = None  # behind a curve: it has no finite value up to this one
    unused: bool = False  # a selector drops it, but earlier steps may still refuse its value

    def then(self, step: Step, **changes: Any) -> "Column":
        within_limit(len(self.steps) + 1, "preprocessing steps on one column")
        return replace(self, steps=(*self.steps, step), **changes)

    def missing_between(self, low: float, high: float) -> "Column":
        """This column with the values from `low` to `high` treated as missing."""

        def apply(values: np.ndarray) -> np.ndarray:
            values = values.astype(np.float64)
            return np.where((low <= values) & (values <= high), np.nan, values)

        return self.then(Step(apply, (math.nextafter(low, -math.inf), high)))

    def takes_missing(self) -> bool:
        try:
            self._replayed(np.array([self.blank], object))
        except NoRuleError:
            return False
        return True

    def refusing_missing(self) -> "Column":
        """This column as it enters a step that refuses NaN."""
        if self.takes_missing() and pd.isna(self._replayed(np.array([self.blank], object))[0]):
            return replace(self, steps=(Step(_present), *self.steps))
        return self

    def last_at_most(self, value: float) -> float:
        """A number of the feature, just after which the column rises above `value`."""
        last = last_passing(lambda raw: ~(self.values(raw) > value), -LARGEST, LARGEST)
        return max(-LARGEST, last.item())

    def values(self, raw: np.ndarray) -> np.ndarray:
        return self._replayed(raw).astype(np.float64, copy=False)

    def _replayed(self, raw: np.ndarray) -> np.ndarray:
        for step in self.steps:
            raw = step.apply(raw)
        return raw

    @cached_property
    def missing_value(self) -> float | None:
        """What a missing value becomes, or None if some step refuses it."""
        try:
            return float(self.values(np.array([self.blank], object))[0])
        except NoRuleError:
            return None

    @cached_property
    def pieces(self) -> list[tuple[float, float]]:
        """Intervals that cover a numeric feature, on each of which the column never decreases."""
        pieces = [(-LARGEST, LARGEST)]
        for index, step in enumerate(self.steps):
            before = replace(self, steps=self.steps[:index])
            if step.edges:
                pieces = [part for piece in pieces for part in before._cut(*piece, step.edges)]
        return pieces

    def _cut(self, low: float, high: float, edges: tuple[float, ...]) -> list[tuple[float, float]]:
        first, final = self.values(np.array([low, high]))
        crossed = np.array([edge for edge in edges if first <= edge < final])
        lasts = last_passing(lambda raw: self.values(raw) <= crossed, low, high, len(crossed))
        ends = np.unique(np.append(lasts, high)).tolist()
        return list(zip([low, *np.nextafter(ends[:-1], math.inf).tolist()], ends, strict=True))


def _present(values: np.ndarray) -> np.ndarray:
    if pd.isna(values).any():
        raise NoRuleError("A step of the Pipeline refuses missing values.")
    return values
