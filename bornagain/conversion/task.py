"""One conversion's input, and the steps from a grid tree to a checked tree."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Objective, Status
from bornagain.model.region import Region, Within
from bornagain.model.tree import Tree
from bornagain.proof.verifier import check_tree
from bornagain.readers.models import load_forest
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError
from bornagain.search.grid import Grid, Splits, make_grid

MAX_TREE_LEAVES = 1_000_000
_BYTES_PER_LEAF = 400  # of the arrays that exist at once while a tree is tidied and checked


@dataclass(eq=False)
class Task:
    """`rows` and `test_rows` are encoded, if there are any. `lay_grid` sets `grid`."""

    forest: Forest
    region: Region
    rows: np.ndarray | None = None
    objective: Objective = "depth"
    max_depth: int | None = None
    max_leaves: int = 32
    seed: int = 0
    test_rows: np.ndarray | None = None
    grid: Grid | None = field(default=None, init=False)

    @property
    def n_nodes(self) -> int:
        return sum(len(member.nodes) for member in self.forest.members)

    def lay_grid(self, budget: Budget) -> Grid | None:
        """The grid, or None if no time is left to use it. Millions of nodes take seconds."""
        self.grid = self.grid or make_grid(self.forest, self.region, budget)
        return None if budget.spent() else self.grid

    @property
    def claim(self) -> Claim:
        """The claim of a tree about which nothing is known yet."""
        return Claim(vote=None if self.forest.own_vote else self.forest.vote)

    def tree(self, splits: Splits) -> Tree:
        """A grid tree with real tests, less the branches that no valid row reaches."""
        assert self.grid is not None
        tree = Tree(*self.grid.real_tree(splits), self.forest.classes, self.region, self.claim)
        return tree.bypassed(*_possible_branches(tree))[0]

    def verified(self, tree: Tree, budget: Budget) -> Tree:
        """The tree, called identical if the verifier passes it in time."""
        budget.report(phase="verifying")
        finding = check_tree(self.forest, tree, budget)
        if finding.cell is not None:
            raise RuntimeError(
                "Internal error: the search built a tree that differs from the forest at "
                f"{finding.cell.example().tolist()}. Please report this, with the model."
            )
        status = Status.IDENTICAL if finding.holds else Status.UNVERIFIED
        return replace(tree, claim=replace(tree.claim, status=status))


def make_task(forest: Any, data: Any, within: Within | None, test_data: Any = None) -> Task:
    """Read the model, the reference rows and the region, as users give them."""
    forest, rows = load_forest(forest), None
    if data is not None:
        forest, rows = forest.with_data(data)
    forest, region = forest.within(within)
    test_rows = None if test_data is None else _test_rows(forest, test_data)
    return Task(forest, region, rows, test_rows=test_rows)


def _test_rows(forest: Forest, test_data: Any) -> np.ndarray:
    try:
        rows = forest.encode(test_data)
    except BornAgainError as error:
        raise BornAgainError(f"The test rows cannot be used. {error}") from None
    if not len(rows):
        raise BornAgainError("The test data has no rows.")
    return rows


def leaf_limit(budget: Budget) -> int:
    """The most leaves that a tree may have."""
    return min(MAX_TREE_LEAVES, budget.memory // 4 // _BYTES_PER_LEAF)


def _possible_branches(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """Which tests a valid row can pass, and which it can fail.

    Sampling takes the columns of a one-hot feature to be independent, and so does the search for a
    wide one. In truth, a yes to one is a no to the rest, and a no to all but one is a yes to it.
    """
    nodes = tree.nodes
    can_pass, can_fail = np.ones((2, len(nodes)), bool)

    def times_under(tops: np.ndarray) -> np.ndarray:
        opened = np.bincount(tops, minlength=len(nodes) + 1)
        return np.cumsum(opened - np.bincount(nodes.end[tops], minlength=len(nodes) + 1))

    for index in np.flatnonzero(tree.domain.unordered):
        span, tests = tree.region.spans[index], np.flatnonzero(nodes.feature == index)
        n_values = len(span.codes or ()) + span.missing
        can_pass[tests] = times_under(tests + 1)[tests] == 0
        is_last = times_under(nodes.right[tests])[tests] >= n_values - 1
        can_fail[tests] = ~(can_pass[tests] & is_last)
    return can_pass, can_fail
