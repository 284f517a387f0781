"""Counts and shares as every message and page writes them."""


def counted(count: int, one: str, many: str | None = None) -> str:
    """Such as "1 leaf" or "2,000 leaves"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(share: float, decimals: int = 0) -> str:
    """A share that reads as 0% or 100% only if it is exactly that."""
    step = 10.0**-decimals
    shown = share * 100 if share in (0, 1) else min(max(share * 100, step), 100 - step)
    return f"{shown:.{decimals}f}%"
