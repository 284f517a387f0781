"""What an export is made from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bornagain.model.features import Label
from bornagain.model.forest import Forest, Member
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError
from bornagain.text.conditions import Wording

MOST_LEAVES = 200_000  # for the formats that spend lines of text on every leaf


@dataclass(frozen=True, eq=False)
class Subject:
    """A tree, with its forest and rows if they are known. `StudyData.subject` makes one.

    `rows` are encoded rows of one `kind`, and `labels` their true class indices or -1. No file
    shows any one of the rows, unless `with_rows` is set.
    """

    tree: Tree
    forest: Forest | None = None
    rows: np.ndarray | None = None
    labels: np.ndarray | None = None
    kind: RowKind = RowKind.GIVEN
    own_classes: tuple[Label, ...] = ()  # the model's, if the tree has the user's names for them
    with_rows: bool = False
    with_details: bool = False  # whether SQL also gives the probabilities and the grade

    @property
    def program(self) -> Tree:
        """The tree for files that are run or reloaded, and so must answer as the model does."""
        return replace(self.tree, classes=self.own_classes) if self.own_classes else self.tree

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.tree.domain, self.rows)

    @cached_property
    def counted(self) -> Tree:
        """The tree with counts of `rows`, by their true classes if those are known."""
        if self.rows is None:
            return self.tree
        return with_counts(self.tree, self.rows, self.labels, self.kind)


def with_counts(tree: Tree, rows: np.ndarray, labels: np.ndarray | None, kind: RowKind) -> Tree:
    """Counted by true class if any is known, and then without the rows whose class is not."""
    if labels is None or not (known := labels >= 0).any():
        return tree.counted(rows, kind=kind)
    return tree.counted(rows[known], labels[known], kind)


def check_leaves(tree: Tree) -> None:
    if tree.n_leaves > MOST_LEAVES:
        raise BornAgainError(
            f"The tree has {tree.n_leaves:,} leaves, and the limit for text, CSV, Python and SQL "
            f"is {MOST_LEAVES:,}. Prune it, or save it as JSON."
        )


def as_forest(tree: Tree) -> Forest:
    """A forest whose only member is this tree. Unlike the tree, it knows no region."""
    votes = (tree.labels[:, None] == np.arange(len(tree.classes))).astype(float)
    routed = tuple(tree.domain.missing.tolist())
    return Forest(tree.domain, tree.classes, (Member(tree.nodes, votes),), "hard", routed)
