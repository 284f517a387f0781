"""What the host of a server allows, set by environment variables."""

import math
import os
from dataclasses import dataclass
from functools import cache

import psutil

from bornagain.runtime.budget import DEFAULT_MEMORY
from bornagain.runtime.errors import BornAgainError

_SHARE_OF_MEMORY = 0.6  # for all workers' searches
_SHARE_FOR_A_VISITOR = 0.2


@dataclass(frozen=True)
class Host:
    """Limits for each job, in seconds and bytes. Jobs outlive their visitor by `abandon_after`.

    The work of at most `keep_most` absent visitors is kept, each for `keep_for` seconds.
    Every visitor starts from the file at `study`, if there is one. One visitor's uploads and
    results may take `visitor_memory` bytes in the server.
    """

    workers: int
    time_limit: float
    memory_limit: float
    abandon_after: float
    keep_for: float = 3600
    keep_most: int = 30
    study: str = ""
    visitor_memory: float = math.inf


@cache
def host() -> Host:
    # With four, a visitor's two conversions and rules leave a worker for what they click next.
    workers = math.ceil(_setting("BORNAGAIN_WORKERS", min(max(4, os.cpu_count() or 1), 8)))
    installed = psutil.virtual_memory().total
    memory = min(DEFAULT_MEMORY, _SHARE_OF_MEMORY * installed / workers)
    for_a_visitor = _setting("BORNAGAIN_VISITOR_MB", _SHARE_FOR_A_VISITOR * installed // 10**6)
    return Host(
        workers,
        time_limit=_setting("BORNAGAIN_TIME_LIMIT", 600),
        memory_limit=_setting("BORNAGAIN_MEMORY_MB", memory / 10**6) * 10**6,
        abandon_after=_setting("BORNAGAIN_ABANDON_AFTER", 20),
        keep_for=_setting("BORNAGAIN_KEEP_FOR", Host.keep_for),
        keep_most=int(_setting("BORNAGAIN_KEEP_MOST", Host.keep_most)),
        study=os.environ.get("BORNAGAIN_STUDY", ""),
        visitor_memory=for_a_visitor * 10**6,
    )


def over_visitor_memory(limit: float) -> str:
    return (
        f"With this, your files and results would take more than the {limit / 10**6:,.0f} MB that "
        "the server allows for one visitor. Remove an upload, or use fewer rows or columns. "
        "The server's setting for this is BORNAGAIN_VISITOR_MB."
    )


def _setting(name: str, default: float) -> float:
    text = os.environ.get(name) or default
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 1 <= value < math.inf:
        raise BornAgainError(
            f"The server's setting {name} must be a number of at least 1, not {text!r}."
        )
    return value
