"""The figures of a forest and its trees, side by side."""

from dataclasses import dataclass

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.region import Region
from bornagain.model.shares import RowKind, Share
from bornagain.model.tree import Tree


@dataclass(frozen=True)
class Scores:
    """`accuracy` and `f1`, the mean over classes, are counted on the rows whose class is known."""

    agreement: Share | None = None
    accuracy: Share | None = None
    f1: float | None = None

    @classmethod
    def of(
        cls, ours: np.ndarray, theirs: np.ndarray, truth: np.ndarray | None, kind: RowKind
    ) -> "Scores":
        """From a class index per row: a model's, the forest's, and the true one or else -1."""
        agreement = Share.of(ours == theirs, kind)
        if truth is None or not (known := truth >= 0).any():
            return cls(agreement)
        ours, truth = ours[known], truth[known]
        size = max(ours.max(), truth.max()) + 1
        right = np.bincount(truth[ours == truth], minlength=size)
        seen = np.bincount(ours, minlength=size) + np.bincount(truth, minlength=size)
        f1 = float(np.mean(2 * right[seen > 0] / seen[seen > 0]))
        return cls(agreement, Share.of(ours == truth, kind), f1)


@dataclass(frozen=True, eq=False)
class ScoredTree:
    tree: Tree
    scores: Scores
    seconds: float | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """The forest's `scores` and its `trees`, by title, all on the same rows of `region`.

    `kind` says which rows those are, and is None if there were none to choose from. Only an
    approximate tree's agreement may be on others: it is the one that the tree itself states.
    """

    forest: Forest
    region: Region
    kind: RowKind | None
    scores: Scores
    trees: dict[str, ScoredTree]

    @property
    def depth(self) -> int:
        """Of the forest's deepest tree."""
        return max(int(member.nodes.depths.max()) for member in self.forest.members)

    @property
    def n_leaves(self) -> int:
        """Of all the forest's trees together."""
        return sum((len(member.nodes) + 1) // 2 for member in self.forest.members)
