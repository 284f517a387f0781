"""A study's rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.region import Region
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.comparison import Scores


@dataclass(frozen=True, eq=False)
class Rows:
    """Encoded rows `X` of one `kind`, with their `numbers` in their table.

    `answers` holds the forest's class index for each row, and `y` the true one, or -1 where that
    is unknown. Without any true class, `y` is None.
    """

    kind: RowKind
    X: np.ndarray
    y: np.ndarray | None
    answers: np.ndarray
    numbers: np.ndarray

    @classmethod
    def of(
        cls,
        kind: RowKind,
        forest: Forest,
        X: np.ndarray,
        y: np.ndarray | None = None,
        index: pd.Index | None = None,
    ) -> "Rows | None":
        """None if there are no rows. `index` counts from 0 in their table, if they are a part."""
        if not len(X):
            return None
        numbers = (np.arange(len(X)) if index is None else index.to_numpy()) + 1
        return cls(kind, X, None if y is None or (y < 0).all() else y, forest.decide(X), numbers)

    def __len__(self) -> int:
        return len(self.X)

    def only(self, keep: np.ndarray) -> "Rows":
        y = None if self.y is None else self.y[keep]
        return replace(
            self, X=self.X[keep], y=y, answers=self.answers[keep], numbers=self.numbers[keep]
        )

    def inside(self, region: Region) -> "Rows":
        # A tree from the first release lacks "any other", even if its forest has it now.
        sizes = [feature.n_codes or np.inf for feature in region.domain.features]
        return self.only(region.contains(self.X) & ~(np.array(sizes) <= self.X).any(axis=1))

    def scores(self, tree: Tree | None = None) -> Scores:
        """Of a tree that decides all these rows, or else of the forest."""
        ours = self.answers if tree is None else tree.decide(self.X)
        return Scores.of(ours, self.answers, self.y, self.kind)

    def differing(self, tree: Tree, other: Tree) -> "Rows":
        """The rows to which two trees give different classes."""
        return self.only(tree.decide(self.X) != other.decide(self.X))
