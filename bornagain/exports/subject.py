"""What an export is made from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest, Member
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError
from bornagain.wording.conditions import Wording

MOST_LEAVES = 200_000  # for the formats that spend lines of text on every leaf


@dataclass(frozen=True, eq=False)
class Subject:
    """A tree and whatever else is known of it.

    `rows` are encoded reference rows and `labels` their true class indices. `source` says in words
    what the forest is, and `comparison` comes from `comparison_table`.
    """

    tree: Tree
    forest: Forest | None = None
    rows: np.ndarray | None = None
    labels: np.ndarray | None = None
    source: str = ""
    comparison: pd.DataFrame | None = None

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.tree.domain, self.rows)

    @cached_property
    def counted(self) -> Tree:
        """The tree with counts of `rows`, by their true classes if those are known."""
        if self.rows is None:
            return self.tree
        if self.labels is None:
            return self.tree.counted(self.rows)
        known = self.labels >= 0
        return self.tree.counted(self.rows[known], self.labels[known])


def check_leaves(tree: Tree) -> None:
    if tree.n_leaves > MOST_LEAVES:
        raise BornAgainError(
            f"The tree has {tree.n_leaves:,} leaves, and the limit for rules, Python and SQL is "
            f"{MOST_LEAVES:,}. Prune it, or save it as JSON."
        )


def as_forest(tree: Tree) -> Forest:
    """A forest whose only member is this tree. Unlike the tree, it knows no region."""
    votes = (tree.labels[:, None] == np.arange(len(tree.classes))).astype(float)
    routed = tuple(tree.domain.missing.tolist())
    return Forest(tree.domain, tree.classes, (Member(tree.nodes, votes),), "hard", routed)
