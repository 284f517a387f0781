"""Values near a case's own that have few digits."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from bornagain.model.features import Domain
from bornagain.model.region import Region, Span
from bornagain.questions.scales import Scale

# Where any number may occur, a value may pass a threshold by this share of its move, to be short.
OVERSHOOT = 1e-6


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
