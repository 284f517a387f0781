"""The changes that may be made to a case, and what they cost."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from bornagain.model.features import Domain
from bornagain.model.region import LARGEST, Region, Span
from bornagain.questions.scales import Scale

# Where any number may occur, a value may pass a threshold by this share of its move, to be short.
OVERSHOOT = 1e-4


@dataclass(frozen=True, eq=False)
class Moves:
    """A new value has the data's decimals, and is never missing. `locked` features do not change.

    Changing a number costs the distance over the feature's range. Changing a category, or filling
    in a missing value, costs 1.
    """

    domain: Domain
    scales: tuple[Scale, ...]
    case: np.ndarray
    locked: frozenset[int] = frozenset()

    @property
    def free(self) -> list[int]:
        return [index for index in range(len(self.domain)) if index not in self.locked]

    def nearest(self, index: int, span: Span) -> float | None:
        """The cheapest value of a feature inside a span, if it may take any."""
        value, scale = float(self.case[index]), self.scales[index]
        if span.contains(np.array([value]))[0]:
            return value
        if index in self.locked or not span.has_values:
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
        """The cheapest row of a region or, where the rules allow none, any value that fits."""
        nearest = [self.nearest(index, span) for index, span in enumerate(region.spans)]
        pairs = zip(nearest, region.spans, strict=True)
        return np.array([span.example() if value is None else value for value, span in pairs])

    def cost(self, index: int, value: float) -> float:
        old = float(self.case[index])
        if value == old or math.isnan(value):
            return 0.0
        if math.isnan(old) or self.domain.features[index].categories:
            return 1.0
        return abs(value - old) / self.scales[index].width

    def changed(self, rows: np.ndarray) -> np.ndarray:
        """Which values of some encoded rows are not the case's."""
        return (rows != self.case) & ~np.isnan(rows)

    def costs(self, rows: np.ndarray) -> np.ndarray:
        """The cost of changing the case into each of some encoded rows."""
        flat = np.isnan(self.case) | [bool(f.categories) for f in self.domain.features]
        distances = np.abs(rows - self.case) / [scale.width for scale in self.scales]
        return np.where(self.changed(rows), np.where(flat, 1.0, distances), 0.0).sum(axis=1)

    def allowed(self, rows: np.ndarray) -> np.ndarray:
        """Rows like these that the case may be changed into."""
        changed = self.changed(rows)
        changed[:, list(self.locked)] = False
        rounded = [
            column if scale.decimals is None else column.round(scale.decimals)
            for column, scale in zip(rows.T, self.scales, strict=True)
        ]
        return np.where(changed, np.column_stack(rounded), self.case)


def rounded_into(span: Span, value: float, digits: int) -> float | None:
    """The number with so many decimals in a span that is nearest to `value`, if there is one."""
    steps = round(Fraction(min(max(value, span.low), span.high)) * 10**digits)
    near = [(steps + offset) / 10**digits for offset in (0, 1, -1)]
    return next((number for number in near if span.low <= number <= span.high), None)


def rounded_inwards(region: Region, case: np.ndarray, scales: tuple[Scale, ...]) -> Region:
    """A part of a region that still holds an encoded case, and whose ends have few digits."""
    for index in region.narrowed:
        span, value = region.spans[index], float(case[index])
        if span.codes is None and not math.isnan(value):
            low = _short_end(Span(span.low, value), span.low, scales[index].digits)
            high = _short_end(Span(value, span.high), span.high, scales[index].digits)
            region = region.with_span(index, replace(span, low=low, high=high))
    return region


def shortest_in(span: Span, value: float, digits: int) -> float:
    """As `rounded_into`, with more decimals if it takes more."""
    numbers = (rounded_into(span, value, count) for count in range(digits, digits + 17))
    return next((number for number in numbers if number is not None), span.high)


def _short_end(room: Span, end: float, digits: int) -> float:
    return end if abs(end) == LARGEST else shortest_in(room, end, digits)
