"""Each feature's usual range and digits, from the data or, without any, from the forest's tests."""

import math
from dataclasses import dataclass

import numpy as np

from bornagain.model.features import Feature
from bornagain.model.forest import Forest

_STEPS_PER_RANGE = 1000  # digits are shown until a range has at least this many values
_NO_REAL_THRESHOLD = 1e30  # from here on, a threshold only separates missing values from numbers
_MOST_ROWS = 20_000  # enough to tell a feature's digits and its typical value


@dataclass(frozen=True)
class Scale:
    """A feature runs from `low` to `high`, has `digits` decimals, and is often `typical`.

    All are encoded values, so for a categorical feature they are category codes.
    """

    low: float
    high: float
    digits: int
    typical: float

    @property
    def width(self) -> float:
        return self.high - self.low or 1.0

    @property
    def step(self) -> float:
        return round(10.0**-self.digits, self.digits)


def measure(forest: Forest, rows: np.ndarray | None = None) -> tuple[Scale, ...]:
    """One scale per feature. `rows` are encoded."""
    rows = np.empty((0, len(forest.domain))) if rows is None else rows
    columns = zip(forest.domain.features, rows.T, forest.hyperplanes(), strict=True)
    return tuple(
        _scale(feature, values[~np.isnan(values)], cuts[np.abs(cuts) < _NO_REAL_THRESHOLD])
        for feature, values, cuts in columns
    )


def typical_case(scales: tuple[Scale, ...]) -> np.ndarray:
    """An encoded row of medians and commonest categories."""
    return np.array([scale.typical for scale in scales])


def _scale(feature: Feature, values: np.ndarray, cuts: np.ndarray) -> Scale:
    some = values[:: len(values) // _MOST_ROWS + 1]
    if feature.categories:
        commonest = np.bincount(some.astype(int), minlength=1).argmax()
        return Scale(0.0, len(feature.categories) - 1.0, 0, float(commonest))
    low, high = (float(values.min()), float(values.max())) if len(values) else _around(cuts)
    finest = max(0, math.ceil(math.log10(_STEPS_PER_RANGE / (high - low or 1.0))))
    digits = 0 if feature.kind == "integer" else _digits_in(some, finest)
    middle = np.median(some) if len(some) else (low + high) / 2
    return Scale(low, high, digits, round(float(middle), digits))


def _around(cuts: np.ndarray) -> tuple[float, float]:
    """A range that shows the cells on both sides of every threshold."""
    if not len(cuts):
        return 0.0, 1.0
    low, high = float(cuts[0]), float(cuts[-1])
    margin = (high - low) / 10 if high - low > 1e-20 else abs(high) if abs(high) > 1e-20 else 1.0
    return low - margin, high + margin


def _digits_in(values: np.ndarray, finest: int) -> int:
    """The fewest decimals that write these values, allowing for their having been float32."""
    for digits in range(finest if len(values) else 0):
        if np.allclose(values, np.round(values, digits), rtol=2e-7, atol=0):
            return digits
    return finest
