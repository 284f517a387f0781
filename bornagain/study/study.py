"""The forest that a visitor is looking at, with its rows."""

import uuid
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.rows import class_indices, decode
from bornagain.training.forests import Trained
from bornagain.wording.conditions import Wording


@dataclass(frozen=True, eq=False)
class Rows:
    """Encoded rows `X`, with their `numbers` in their table.

    `y` is the true class index of each, if known, and `answers` the forest's.
    """

    X: np.ndarray
    y: np.ndarray | None
    answers: np.ndarray
    numbers: np.ndarray

    @classmethod
    def of(cls, forest: Forest, X: pd.DataFrame, y: np.ndarray | None) -> "Rows | None":
        if not len(X):
            return None
        rows = forest.encode(X)
        return cls(rows, y, forest.decide(rows), X.index.to_numpy() + 1)

    def __len__(self) -> int:
        return len(self.X)

    @property
    def accuracy(self) -> float | None:
        return None if self.y is None else float(np.mean(self.answers == self.y))

    def only(self, keep: np.ndarray) -> "Rows":
        y = None if self.y is None else self.y[keep]
        return Rows(self.X[keep], y, self.answers[keep], self.numbers[keep])


@dataclass(frozen=True, eq=False)
class Study:
    """`train` and `test` are None where there are no such rows. No two studies share a `key`."""

    name: str
    forest: Forest
    train: Rows | None = None
    test: Rows | None = None
    notes: tuple[str, ...] = ()
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, name: str, trained: Trained) -> "Study":
        forest = trained.forest
        train = Rows.of(forest, trained.X_train, class_indices(trained.y_train, forest.classes))
        test = Rows.of(forest, trained.X_test, class_indices(trained.y_test, forest.classes))
        return cls(name, forest, train, test, trained.notes)

    def __getstate__(self) -> dict[str, Any]:
        # Leaves what is cached out of what is sent to a worker.
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def wording(self) -> Wording:
        """Conditions in words that none of the rows contradicts."""
        known = [rows.X for rows in (self.train, self.test) if rows is not None]
        return Wording(self.forest.domain, np.vstack(known) if known else None)

    def training_frame(self) -> pd.DataFrame | None:
        """The training rows as the library's `data` argument takes them."""
        return None if self.train is None else decode(self.forest.domain, self.train.X)
