"""Each feature's usual range and digits, and values near a given one that have few digits."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest
from bornagain.model.region import LARGEST, Region, Span
from bornagain.questions.examples import dummy_groups

_STEPS_PER_RANGE = 1000  # digits are shown until a range has at least this many values
_NO_REAL_THRESHOLD = 1e30  # from here on, a threshold only separates missing values from numbers
_MOST_ROWS = 20_000  # enough to tell a feature's spread and its typical value
_MOST_DIGITS = 12  # significant ones; numbers with more were computed, not written down

_TAILS = (0.1, 0.05, 0.01)  # left off each end to find the core, which must not be one value
_FAR = 3  # an outlier lies so many widths of the core beyond it
_FEW = 0.05  # the largest share of the values that may be left out, if that is over three
_WORTH = 0.5  # the bulk must take no more of the whole range than this

# Where any number may occur, a value may pass a threshold by this share of its move, to be short.
OVERSHOOT = 1e-6


@dataclass(frozen=True)
class Scale:
    """A feature runs from `low` to `high`, is shown with `digits` decimals, and is often `typical`.

    `decimals` is the data's precision: the fewest that write every value. It is None where any
    number may occur, because there is no data or its numbers use up a float's digits.
    `spread` is a usual distance from the median, which outliers do not move.
    The values are encoded, so for a categorical feature they are category codes.

    `dummy_groups` are the groups of undeclared dummies that this feature is the first of.
    If `float32`, the user's table holds the feature in that type.
    """

    low: float
    high: float
    digits: int
    typical: float
    decimals: int | None
    spread: float = 1.0
    dummy_groups: tuple[tuple[int, ...], ...] = ()
    float32: bool = False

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
    scales = [
        _scale(feature, values[~np.isnan(values)], cuts[np.abs(cuts) < _NO_REAL_THRESHOLD])
        for feature, values, cuts in columns
    ]
    for columns_of_one in dummy_groups(forest, rows):
        first = scales[columns_of_one[0]]
        scales[columns_of_one[0]] = replace(
            first, dummy_groups=(*first.dummy_groups, columns_of_one)
        )
    return tuple(scales)


def typical_case(scales: tuple[Scale, ...]) -> np.ndarray:
    """An encoded row of medians and commonest categories."""
    return np.array([scale.typical for scale in scales])


def _scale(feature: Feature, values: np.ndarray, cuts: np.ndarray) -> Scale:
    some = values[:: len(values) // _MOST_ROWS + 1]
    if feature.categories:
        commonest = np.bincount(some.astype(int), minlength=1).argmax()
        return Scale(0.0, feature.n_codes - 1.0, 0, float(commonest), 0)
    low, high = (float(values.min()), float(values.max())) if len(values) else _around(cuts)
    decimals = 0 if feature.kind == "integer" else _decimals_in(values)
    lower, middle, upper = np.quantile(some if len(some) else [low, high], [0.25, 0.5, 0.75])
    spread = min(4 * (upper - lower) or math.inf, high - low)  # outliers must not hide digits
    finest = max(0, math.ceil(math.log10(_STEPS_PER_RANGE / (spread or 1.0))))
    digits = finest if decimals is None else min(decimals, finest)
    usual = _deviation(values) or _deviation(cuts) or high - low or 1.0
    return Scale(low, high, digits, round(float(middle), digits), decimals, usual)


def _deviation(values: np.ndarray) -> float:
    """The median distance from the median. Where most values are the same, that of the others."""
    distances = np.abs(values - np.median(values)) if len(values) else values
    if not distances.any():
        return 0.0
    return float(np.median(distances) or np.median(distances[distances > 0]))


def _around(cuts: np.ndarray) -> tuple[float, float]:
    """A range that shows the cells on both sides of every threshold."""
    if not len(cuts):
        return 0.0, 1.0
    low, high = float(cuts[0]), float(cuts[-1])
    margin = (high - low) / 10 if high - low > 1e-20 else abs(high) if abs(high) > 1e-20 else 1.0
    return low - margin, high + margin


def _decimals_in(values: np.ndarray) -> int | None:
    if not len(values):
        return None
    largest = float(np.abs(values).max()) or 1.0
    for decimals in range(min(max(1, _MOST_DIGITS - math.floor(math.log10(largest))), 300)):
        if _written_with(values[:100], decimals) and _written_with(values, decimals):
            return decimals
    return None


def _written_with(values: np.ndarray, decimals: int) -> bool:
    """Allows for the noise of arithmetic, as in 0.1 + 0.2, and for having been float32."""
    rounded = np.round(values, decimals)
    with np.errstate(over="ignore"):
        narrowed = rounded.astype(np.float32) == values
    return bool((narrowed | np.isclose(values, rounded, rtol=1e-15, atol=0)).all())


def bulk_scales(
    forest: Forest, scales: tuple[Scale, ...], rows: np.ndarray | None
) -> tuple[Scale, ...]:
    """Scales without the far outliers of the encoded rows or, with no rows, of the thresholds."""
    columns = forest.hyperplanes() if rows is None else rows.T
    return tuple(
        scale if feature.categories else _bulk(scale, values[np.abs(values) < LARGEST])
        for feature, scale, values in zip(forest.domain.features, scales, columns, strict=True)
    )


def _bulk(scale: Scale, values: np.ndarray) -> Scale:
    for tail in _TAILS if len(values) else ():
        low = np.quantile(values, tail, method="higher")
        high = np.quantile(values, 1 - tail, method="lower")
        reach = _FAR * (high - low)
        kept = values[(low - reach <= values) & (values <= high + reach)]
        if reach > 0 and len(values) - len(kept) <= max(3, _FEW * len(values)):
            bulk = replace(scale, low=float(kept.min()), high=float(kept.max()))
            return bulk if bulk.width <= _WORTH * scale.width else scale
    return scale


@dataclass(frozen=True, eq=False)
class Moves:
    """Moves a case into a region. A new value has the data's decimals, and is never missing."""

    domain: Domain
    scales: tuple[Scale, ...]
    case: np.ndarray

    def nearest(self, index: int, span: Span) -> float | None:
        """The nearest value of a feature inside a span, if it may take any."""
        value, scale = float(self.case[index]), self.scales[index]
        if span.contains(np.array([value]))[0]:
            return value
        if not span.has_values:
            return None
        if span.codes is not None:
            return scale.typical if scale.typical in span.codes else float(min(span.codes))
        start = scale.typical if math.isnan(value) else value
        if scale.decimals is not None:
            return rounded_into(span, start, scale.decimals)
        edge = min(max(start, span.low), span.high)
        slack = OVERSHOOT * abs(edge - start)
        near = Span(max(span.low, edge - slack), min(span.high, edge + slack))
        return shortest_in(near, edge, 0)

    def into(self, region: Region) -> np.ndarray:
        """The nearest row of a region, with more decimals where it takes more."""
        nearest = [self.nearest(index, span) for index, span in enumerate(region.spans)]
        pairs = zip(nearest, region.spans, strict=True)
        return np.array([span.example() if value is None else value for value, span in pairs])


def rounded_into(span: Span, value: float, digits: int) -> float | None:
    """The number with so many decimals in a span that is nearest to `value`, if there is one."""
    steps = round(Fraction(min(max(value, span.low), span.high)) * 10**digits)
    near = [(steps + offset) / 10**digits for offset in (0, 1, -1)]
    return next((number for number in near if span.low <= number <= span.high), None)


def shortest_in(span: Span, value: float, digits: int) -> float:
    """As `rounded_into`, with more decimals if it takes more."""
    numbers = (rounded_into(span, value, count) for count in range(digits, digits + 17))
    return next((number for number in numbers if number is not None), span.high)
