"""One conversion's input, and the steps from a grid tree to a checked tree."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Objective, Status
from bornagain.model.refusals import taken_rows
from bornagain.model.region import Region, Within
from bornagain.model.tree import Tree
from bornagain.model.verdict import Verdict
from bornagain.proof.verifier import check_tree
from bornagain.questions.conversion.counterexamples import ExampleMaker
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError
from bornagain.search.grid import Grid, Splits, make_grid
from bornagain.search.joining import joined

MAX_TREE_LEAVES = 1_000_000
_BYTES_PER_LEAF = 400  # of the arrays that exist at once while a tree is tidied and checked
_BYTES_PER_NODE = 130  # of a grid and what is made from it, without the scores
_BYTES_PER_SCORE = 32


@dataclass(eq=False)
class Task:
    """`rows` and `test_rows` are encoded, if there are any. `lay_grid` sets `grid`.

    `given` holds the same rows as the user gave them, for the final check.
    `estimate` is how many leaves the sampling heuristic's tree seems to need, once that is known.
    """

    forest: Forest
    region: Region
    rows: np.ndarray | None = None
    objective: Objective = "depth"
    max_depth: int | None = None
    max_leaves: int = 32
    seed: int = 0
    test_rows: np.ndarray | None = None
    given: tuple[Any, ...] = ()
    estimate: int | None = field(default=None, init=False)
    grid: Grid | None = field(default=None, init=False)

    @property
    def n_nodes(self) -> int:
        return sum(len(member.nodes) for member in self.forest.members)

    @property
    def _bytes_per_node(self) -> int:
        return _BYTES_PER_NODE + _BYTES_PER_SCORE * len(self.forest.classes)

    def lay_grid(self, budget: Budget) -> Grid | None:
        """The grid, or None if it does not fit the memory limit or no time is left to use it."""
        if self.grid is None and (forest := self._fitting_forest(budget)):
            self.grid = make_grid(forest, self.region, budget)
        return None if budget.spent() else self.grid

    def _fitting_forest(self, budget: Budget) -> Forest | None:
        """The forest, cut down to the region if only that leaves room for its grid."""
        room = budget.memory // self._bytes_per_node
        if self.n_nodes <= room:
            return self.forest
        members = []
        for member in self.forest.members:
            members.append(member.simplified(self.region))
            room -= len(members[-1].nodes)
            if room < 0 or budget.spent():
                return None
        return replace(self.forest, members=tuple(members))

    def bytes_beside_search(self, first: Tree) -> int:
        """For the forest and the trees, if a shallower one has ten times the leaves of `first`."""
        return self._bytes_per_node * self.n_nodes + 10 * _BYTES_PER_LEAF * first.n_leaves

    @cached_property
    def claim(self) -> Claim:
        """The claim of a tree about which nothing is known yet."""
        return Claim.about(self.forest)

    @cached_property
    def example_maker(self) -> ExampleMaker:
        """It needs `rows`."""
        tables = [table for table in (self.rows, self.test_rows) if table is not None]
        return ExampleMaker(self.forest, tables)

    def tree(self, splits: Splits) -> Tree:
        """A grid tree with real tests, less the branches that no valid row reaches."""
        assert self.grid is not None
        groups = self.grid.groups
        tree = Tree(*self.grid.tree(splits), self.forest.classes, groups.grouped, self.claim)
        return groups.real_tree(joined(tree.bypassed(*_possible_branches(tree))[0]))

    def verified(self, tree: Tree, budget: Budget) -> Tree:
        """The tree, called identical if the verifier passes it in time."""
        budget.report(phase="verifying")
        outcome = check_tree(self.forest, tree, budget)
        if outcome.cell is not None:
            raise RuntimeError(
                "Internal error: the search built a tree that differs from the forest at "
                f"{outcome.cell.example().tolist()}. Please report this, with the model."
            )
        status = Status.IDENTICAL if outcome.verdict is Verdict.PROVEN else Status.UNVERIFIED
        return replace(tree, claim=replace(tree.claim, status=status))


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
        if nodes.codes is not None and any(nodes.codes[tests]):
            continue  # only the search that knows which groups are left tests sets
        n_values = len(span.codes or ()) + span.missing
        can_pass[tests] = times_under(tests + 1)[tests] == 0
        is_last = times_under(nodes.right[tests])[tests] >= n_values - 1
        can_fail[tests] = ~(can_pass[tests] & is_last)
    return can_pass, can_fail


def make_task(
    forest: Any,
    data: Any,
    within: Within | None,
    test_data: Any = None,
    budget: Budget | None = None,
) -> Task:
    """Read the model, the rows and the region, as users give them.

    The reading is checked on the first rows now, so that a misreading does not wait for a search.
    """
    budget, rows, test_rows = budget or Budget(), None, None
    budget.report(phase="reading the model")
    with budget.reading():
        forest = load_forest(read_model(forest, test_data if data is None else data))
    if data is not None:
        budget.report(phase="reading the rows")
        with budget.reading():
            data = taken_rows(forest, data)
            forest, rows = forest.with_data(data, budget.part(most=0))
    forest, region = forest.within(within)
    if test_data is not None:
        test_data, test_rows = _test_rows(forest, test_data)
    return Task(forest, region, rows, test_rows=test_rows, given=(data, test_data))


def _test_rows(forest: Forest, test_data: Any) -> tuple[Any, np.ndarray]:
    """The rows as given and encoded, less any that the model refuses."""
    try:
        test_data = taken_rows(forest, test_data)
        rows = forest.encode(test_data)
    except BornAgainError as error:
        raise BornAgainError(f"The test rows cannot be used. {error}") from None
    if not len(rows):
        raise BornAgainError("The test data has no rows.")
    return test_data, rows
