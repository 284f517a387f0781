"""Figures that know which rows they were counted on."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np


class RowKind(StrEnum):
    """Where some rows came from. Only test rows are new to the forest."""

    TRAINING = "training"
    HELD_BACK = "held back"  # training rows of the forest that the tree was not grown on
    MOVED = "moved"  # the same, moved into a region that held too few of them
    TEST = "test"
    GIVEN = "given"  # nobody said whether the forest was trained on them


@dataclass(frozen=True)
class Share:
    """An agreement or an accuracy: a `value` from 0 to 1, counted on `n_rows` rows of one kind."""

    value: float
    n_rows: int
    rows: RowKind

    @classmethod
    def of(cls, hits: np.ndarray, rows: RowKind) -> "Share | None":
        """The share of true values, with one value per row. None if there are no rows."""
        return cls(float(np.mean(hits)), len(hits), rows) if len(hits) else None


@dataclass(frozen=True)
class Counting:
    """What a tree's `counts` count: which rows, and by their true class or by the tree's own."""

    rows: RowKind
    true_labels: bool
