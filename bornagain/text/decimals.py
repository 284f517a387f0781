"""Short decimals that stand for exact thresholds."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import NamedTuple

# A threshold read from a float32 model is this close to the decimal that it was meant to be.
_FLOAT32_NOISE = 3e-7
_AS_GOOD_AS_ZERO = 1e-30
_TINY = 1e-9  # below this, zeros are harder to count than an exponent is to read
_WIDE = Context(prec=800)


class PrintedCut(NamedTuple):
    """The printed test `x ≤ number`, or `x < number` unless `inclusive`. Cuts sort as they lie."""

    number: float
    inclusive: bool

    def passes(self, value: float) -> bool:
        return value <= self.number if self.inclusive else value < self.number


def number_text(value: float) -> str:
    """The shortest text that reads back as this float."""
    text = repr(float(value) + 0.0)
    return f"{Decimal(text):f}" if _TINY <= abs(value) < 1e-4 else text.removesuffix(".0")


def figure_text(value: float, digits: int = 3) -> str:
    """A measured figure to some significant digits, or more if it is whole: 0.000055, 1,484,705."""
    if 10**digits <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return number_text(float(f"{value:.{digits}g}"))


def typed_cut(threshold: float) -> PrintedCut:
    """The cut that agrees with `x <= threshold` on every x of up to six significant digits."""
    if abs(threshold) < _AS_GOOD_AS_ZERO:
        return _cut(0.0, threshold)
    roundings = (float(f"{threshold:.{digits}g}") for digits in range(1, 18))
    noise = _FLOAT32_NOISE * abs(threshold)
    return _cut(next(near for near in roundings if abs(near - threshold) <= noise), threshold)


def short_cuts(threshold: float, spread: float) -> Iterator[PrintedCut]:
    """Ever closer cuts, ending in the exact one. None is off by over 1% of the data's `spread`."""
    typed = typed_cut(threshold)
    least = max(0, 2 - math.floor(math.log10(spread))) if 0 < spread < math.inf else 6
    if round(typed.number, least + 1) == float(f"{typed.number:.6g}") == typed.number:
        yield typed  # halfway between two values as they were written, such as 42.35
    written = Decimal(repr(threshold))
    for decimals in range(least, -int(written.as_tuple().exponent)):
        step = Decimal(1).scaleb(-decimals)
        for rounding in (ROUND_FLOOR, ROUND_CEILING):
            yield _cut(float(written.quantize(step, rounding, _WIDE)), threshold)
    yield PrintedCut(threshold, True)


def _cut(number: float, threshold: float) -> PrintedCut:
    # The printed number itself must fall on the side where the tree sends it.
    return PrintedCut(number, number <= threshold)
