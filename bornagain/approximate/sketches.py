"""Trees that know which rows they get right, so that an edit is judged without routing any row.

A set of rows is a Python integer with a bit for each. A sketch never changes: an edit makes new
nodes along one path, and shares the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bornagain.approximate.histograms import BinnedRows, BinTest
from bornagain.runtime.budget import Budget

RowSet = int
Turns = tuple[int, ...]  # from the root to a node: 0 for left, 1 for right

_REMEMBERED = 256
_ROWS_FOR_GAIN = 5_000


@dataclass(frozen=True, eq=False)
class Sketch:
    """A leaf with a `label`, or a `test` with two `children`.

    `hits` are the rows, of all there are, that this subtree would give their own label.
    """

    hits: RowSet
    label: int = 0
    test: BinTest | None = None
    passing: RowSet = 0
    children: tuple["Sketch", ...] = ()
    n_leaves: int = 1
    depth: int = 0

    def sides(self, rows: RowSet) -> list[tuple["Sketch", RowSet]]:
        """The children, if there are any, each with its share of some rows."""
        left = rows & self.passing
        return list(zip(self.children, (left, rows ^ left), strict=False))

    def walk(self, rows: RowSet, turns: Turns = ()) -> Iterator[tuple["Sketch", RowSet, Turns]]:
        yield self, rows, turns
        for turn, (child, side) in enumerate(self.sides(rows)):
            yield from child.walk(side, (*turns, turn))

    def n_hits(self, rows: RowSet) -> int:
        return (self.hits & rows).bit_count()


class Sketcher:
    """Builds and edits sketches of some labelled rows. Out of time, an edit is left half done."""

    def __init__(self, binned: BinnedRows, labels: np.ndarray, budget: Budget) -> None:
        self.binned, self.labels, self.budget = binned, labels, budget
        self.all_rows = (1 << len(labels)) - 1
        self.leaves = [Sketch(_packed(labels == each), each) for each in range(labels.max() + 1)]
        # Most of a tree is as it was before an edit, and asks the same again.
        self._passing = lru_cache(_REMEMBERED)(self._find_passing)
        self._obliging = lru_cache(_REMEMBERED)(self._find_obliging)

    def split(self, test: BinTest, left: Sketch, right: Sketch) -> Sketch:
        passing = self._passing(test)
        hits = right.hits ^ (passing & (left.hits ^ right.hits))
        n_leaves, depth = left.n_leaves + right.n_leaves, 1 + max(left.depth, right.depth)
        return Sketch(hits, 0, test, passing, (left, right), n_leaves, depth)

    def leaf(self, rows: RowSet) -> Sketch:
        return max(self.leaves, key=lambda leaf: leaf.n_hits(rows))

    def purest(self, rows: RowSet, allowed: np.ndarray) -> BinTest | None:
        """The most informative test on the allowed features, judged on a sample of the rows."""
        indices = np.flatnonzero(self._unpacked(rows))
        if len(indices) < 2 or self.budget.spent():
            return None
        sample = indices[:: 1 + len(indices) // _ROWS_FOR_GAIN].copy()
        test, gain = self.binned.purest(sample, self.labels[sample], allowed)
        return test if gain > 1e-6 else None

    def replaced(self, root: Sketch, turns: Turns, new: Sketch) -> Sketch:
        if not turns:
            return new
        assert root.test is not None
        children = list(root.children)
        children[turns[0]] = self.replaced(children[turns[0]], turns[1:], new)
        return self.split(root.test, *children)

    def refitted(self, node: Sketch, rows: RowSet) -> Sketch:
        """From the top down, each test and label chosen again with everything else held fixed."""
        if node.test is None:
            return self.leaf(rows)
        if self.budget.spent():
            return node
        left, right = node.children
        node = max(node, self._best_split(left, right, rows), key=lambda n: n.n_hits(rows))
        children = [self.refitted(child, side) for child, side in node.sides(rows) if side]
        if not children or children[0] is children[-1]:
            return children[0] if children else self.leaves[0]
        assert node.test is not None
        return self.split(node.test, *children)

    def with_exception(self, node: Sketch, rows: RowSet) -> Sketch:
        """With the best new test above the node that sends some of its rows to a new leaf."""
        missed = rows & ~node.hits
        wanted = sorted(self.leaves, key=lambda leaf: -leaf.n_hits(missed))[:2]
        pairs = [
            pair for leaf in wanted if leaf.hits & missed for pair in ((leaf, node), (node, leaf))
        ]
        options = [node, *(self._best_split(left, right, rows) for left, right in pairs)]
        return max(options, key=lambda option: option.n_hits(rows))

    def shrunk(self, root: Sketch, max_leaves: int) -> Sketch:
        """Replace splits by one of their sides, first where that loses the fewest rows per leaf."""
        while (excess := root.n_leaves - max_leaves) > 0 and not self.budget.spent():
            options = []
            for node, rows, turns in root.walk(self.all_rows):
                n_hits = node.n_hits(rows) if node.children else 0
                for child in node.children:
                    saved = min(node.n_leaves - child.n_leaves, excess)
                    options.append(((n_hits - child.n_hits(rows)) / saved, turns, child))
            self.binned.work += root.n_leaves * len(self.labels) // 2
            root = self.replaced(root, *min(options, key=lambda option: option[0])[1:])
        return root

    def _best_split(self, left: Sketch, right: Sketch, rows: RowSet) -> Sketch:
        matters = rows & (left.hits ^ right.hits)
        return self.split(self._obliging(matters, matters & left.hits), left, right)

    def _find_obliging(self, rows: RowSet, wants_left: RowSet) -> BinTest:
        indices = np.flatnonzero(self._unpacked(rows))
        return self.binned.most_obliging(indices, self._unpacked(wants_left)[indices])[0]

    def _find_passing(self, test: BinTest) -> RowSet:
        return _packed(self.binned.passes(test, slice(None)))

    def _unpacked(self, rows: RowSet) -> np.ndarray:
        packed = np.frombuffer(rows.to_bytes(len(self.labels) // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").view(bool)


def _packed(mask: np.ndarray) -> RowSet:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
