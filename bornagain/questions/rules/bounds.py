"""Move a rule's bounds inwards to short decimals, so that what is printed is what is proven."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from itertools import count

import numpy as np

from bornagain.model.region import Region
from bornagain.questions.scales import Scale

_WIDE = Context(prec=800)


def with_short_bounds(
    region: Region, given: Region, rows: np.ndarray, scales: tuple[Scale, ...]
) -> Region:
    """A part of a region with the same values of the encoded rows. Bounds of `given` stay."""
    for index in region.narrowed:
        span, outer, values = region.spans[index], given.spans[index], rows[:, index]
        values = values[(span.low <= values) & (values <= span.high)]
        if span.codes is not None or not len(values):
            continue
        scale = scales[index]
        digits = scale.digits + 1 if scale.decimals is None else scale.decimals
        if span.low != outer.low:
            lows = _roundings(span.low, digits, ROUND_CEILING)
            span = replace(span, low=next(low for low in lows if low <= values.min()))
        if span.high != outer.high:
            highs = _roundings(span.high, digits, ROUND_FLOOR)
            span = replace(span, high=next(high for high in highs if high >= values.max()))
        region = region.with_span(index, span)
    return region


def _roundings(bound: float, digits: int, rounding: str) -> Iterator[float]:
    """A bound with ever more decimals, which ends at the bound itself."""
    for decimals in count(digits):
        step = Decimal(1).scaleb(-decimals)
        yield float(Decimal(repr(bound)).quantize(step, rounding, _WIDE)) + 0.0
