"""The refusals that pass. Each names the uses that may get it, and why it is right for them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tests.uses.strategies import Use


@dataclass(frozen=True)
class Refusal:
    reason: str
    message: str  # a regular expression
    applies: Callable[[Use], object]


def _has_gaps(use):
    return any(column.gaps for column in use.columns)


REFUSALS = [
    Refusal(
        "Without data, a tree is made for rows that have no missing values.",
        r"missing",
        lambda use: not use.data and _has_gaps(use),
    ),
    Refusal(
        "Without data, a tree behind a scaler or a curve is made for float64, not for float32.",
        r"is float32",
        lambda use: not use.data and use.scaler,
    ),
]


def reason_for(use: Use, message: str) -> str | None:
    for refusal in REFUSALS:
        if refusal.applies(use) and re.search(refusal.message, message):
            return refusal.reason
    return None
