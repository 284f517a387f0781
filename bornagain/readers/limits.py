"""How large a model may be, and the guard that every reader runs under."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from bornagain.model.documents import brief
from bornagain.runtime.errors import BornAgainError

MOST = {
    "nodes": 5_000_000,
    "trees": 100_000,
    "features": 100_000,
    "classes": 1_000,
    "scores (nodes times classes)": 100_000_000,
    "categories in one feature": 10_000,
    "preprocessing steps on one column": 32,
    "preprocessing steps over all columns": 1_000_000,
    "stored values outside arrays": 10_000_000,
}


def within_limit(count: int, what: str) -> int:
    if count > MOST[what]:
        raise BornAgainError(
            f"The model has more than {MOST[what]:,} {what}, which is the limit. "
            "Train a smaller one."
        )
    return count


def parse_json(text: str) -> Any:
    """JSON, unless it has so many lists that they would take many times the file's size."""
    within_limit(text.count("[") + text.count("{"), "stored values outside arrays")
    return json.loads(text)


class SizeCounter:
    """Counts a model's trees and nodes, so that it is refused before too many are built."""

    def __init__(self, n_classes: int) -> None:
        self.n_classes = within_limit(n_classes, "classes")
        self.n_trees = self.n_nodes = 0

    def add(self, n_nodes: int, n_trees: int = 1) -> None:
        self.n_trees = within_limit(self.n_trees + n_trees, "trees")
        self.n_nodes = within_limit(self.n_nodes + n_nodes, "nodes")
        within_limit(self.n_nodes * self.n_classes, "scores (nodes times classes)")


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name before the errors of a reader that is not told it."""
    try:
        yield
    except BornAgainError as error:
        raise BornAgainError(f"{name}: {error}") from None


@contextmanager
def untrusted(name: str, what: str = "model") -> Iterator[None]:
    """Report whatever a malformed model makes a parser raise as a `BornAgainError`.

    Readers check whatever could give a wrong forest, or cost time or memory. A part that is absent
    or of the wrong type fails on first use, and ends here.
    """
    try:
        with np.errstate(all="ignore"):
            yield
    except BornAgainError as error:
        if len(error.args) == 1:
            error.args = (brief(str(error)),)
        raise
    except Exception as error:
        cause = brief(f"{error} is missing" if isinstance(error, KeyError) else str(error))
        raise BornAgainError(
            f"{name} is damaged or cut short ({cause[:200].rstrip('.') or type(error).__name__}). "
            f"Save the {what} again."
        ) from error
