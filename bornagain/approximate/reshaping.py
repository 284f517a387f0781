"""A local search over the shape of a small tree, whose top a greedy start has fixed too early.

Each trial makes a random subtree larger, chooses its tests again, and shrinks the whole tree back
to the size allowed. A result that is a little worse is sometimes kept, as a way to a better one.
"""

import numpy as np

from bornagain.approximate.histograms import BinTest
from bornagain.approximate.sketches import RowSet, Sketch, Sketcher

MOST_LEAVES = 128  # the memory and the time of a trial grow with them
_TRIALS = 300
_PATIENCE = 100  # trials without a better tree
_WORK = 1_500_000_000  # bounds the search on wide tables, at the same point on every machine
_TOLERANCE = 0.01  # at first, the mean share of further errors that is put up with
_FEW_FEATURES, _MOST_FEATURES = 0.3, 0.7  # each one's chance of being open to a new test


def reshaped(
    sketcher: Sketcher,
    start: Sketch,
    limits: tuple[int, int],
    effort: float,
    random: np.random.Generator,
) -> Sketch:
    """A tree with no more errors than `start`, within the `limits` on leaves and depth."""
    (max_leaves, max_depth), binned = limits, sketcher.binned
    best = present = start
    edits, n_trials, found_at = _Edits(sketcher, random), int(effort * _TRIALS), 0
    first_work, all_rows = binned.work, sketcher.all_rows

    def errors(tree: Sketch) -> int:
        return (all_rows ^ tree.hits).bit_count()

    for trial in range(n_trials if max_leaves > 1 else 0):
        done = max(trial / n_trials, (binned.work - first_work) / (effort * _WORK))
        if done >= 1 or trial - found_at > _PATIENCE or not errors(best) or sketcher.budget.spent():
            break
        tree = sketcher.refitted(sketcher.shrunk(edits.enlarged(present), max_leaves), all_rows)
        allowance = _TOLERANCE * (1 - done) * random.exponential()
        fits = tree.n_leaves <= max_leaves and tree.depth <= max_depth
        if fits and errors(tree) <= errors(present) * (1 + allowance):
            present = tree
        if errors(present) < errors(best):
            best, found_at = present, trial
    return best


class _Edits:
    """The ways to make a subtree larger. Each takes a node and the rows that reach it."""

    def __init__(self, sketcher: Sketcher, random: np.random.Generator) -> None:
        self._sketcher, self._random = sketcher, random

    def enlarged(self, root: Sketch) -> Sketch:
        """With one random edit, more likely where the errors are."""
        sketcher, random = self._sketcher, self._random
        places = list(root.walk(sketcher.all_rows))
        weights = np.sqrt([(rows & ~node.hits).bit_count() + 0.01 for node, rows, _ in places])
        node, rows, turns = places[random.choice(len(places), p=weights / weights.sum())]
        edits = (self._regrown, self._lifted, self._excepted, self._doubled, self._doubled)
        return sketcher.replaced(root, turns, edits[random.integers(len(edits))](node, rows))

    def _regrown(self, node: Sketch, rows: RowSet) -> Sketch:
        depth = min(4, 1 + node.n_leaves.bit_length())
        return self._sketcher.refitted(self._grown(rows, depth, _FEW_FEATURES), rows)

    def _lifted(self, node: Sketch, rows: RowSet) -> Sketch:
        """A test from further down is asked first."""
        below = [each.test for each, _, turns in node.walk(0) if turns and each.test]
        if not below:
            return self._doubled(node, rows)
        return self._above(below[self._random.integers(len(below))], node, rows, False)

    def _excepted(self, node: Sketch, rows: RowSet) -> Sketch:
        return self._sketcher.refitted(self._sketcher.with_exception(node, rows), rows)

    def _doubled(self, node: Sketch, rows: RowSet) -> Sketch:
        """A new test is asked first, mostly with an exception on each side."""
        test = self._purest(rows, _FEW_FEATURES)
        return node if test is None else self._above(test, node, rows, self._random.random() < 0.7)

    def _above(self, test: BinTest, node: Sketch, rows: RowSet, exceptions: bool) -> Sketch:
        """A test with a copy of the node on each side, each fitted to its own rows."""
        sketcher, children = self._sketcher, []
        for _, side in sketcher.split(test, node, node).sides(rows):
            copy = sketcher.with_exception(node, side) if exceptions else node
            children.append(sketcher.refitted(copy, side))
        return sketcher.split(test, *children)

    def _grown(self, rows: RowSet, depth: int, chance: float) -> Sketch:
        sketcher = self._sketcher
        leaf, test = sketcher.leaf(rows), self._purest(rows, chance) if depth else None
        if test is None:
            return leaf
        sides = sketcher.split(test, leaf, leaf).sides(rows)
        children = [self._grown(side, depth - 1, _MOST_FEATURES) for _, side in sides]
        return sketcher.split(test, *children)

    def _purest(self, rows: RowSet, chance: float) -> BinTest | None:
        draws = self._random.random(len(self._sketcher.binned.features))
        return self._sketcher.purest(rows, draws <= max(chance, draws.min()))
