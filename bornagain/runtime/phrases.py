"""Counts and shares as every message and page writes them."""

import math
from collections.abc import Sequence

_MOST_DECIMALS = 4


def counted(count: int, one: str, many: str | None = None) -> str:
    """Such as "1 leaf" or "2,000 leaves"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(share: float, decimals: int = 0) -> str:
    """A share that reads as 0% or 100% only if it is exactly that. It may take more decimals."""
    return _written(share, _decimals_for(share, decimals))


def percents(shares: Sequence[float], decimals: int = 0) -> list[str]:
    """The parts of one whole, all with the decimals that they need to add up to it."""
    least = max(_decimals_for(share, decimals) for share in shares)
    whole = math.fsum(shares) * 100
    for more in (least, least + 1):
        if abs(sum(round(share * 100, more) for share in shares) - round(whole, more)) < 1e-9:
            return [_written(share, more) for share in shares]
    return [_written(share, max(least, 1)) for share in shares]  # such as three thirds


def _decimals_for(share: float, decimals: int) -> int:
    while decimals < _MOST_DECIMALS and 0 < share < 1 and round(share * 100, decimals) in (0, 100):
        decimals += 1
    return decimals


def _written(share: float, decimals: int) -> str:
    step = 10.0**-decimals
    shown = share * 100 if share in (0, 1) else min(max(share * 100, step), 100 - step)
    return f"{shown:.{decimals}f}%"
