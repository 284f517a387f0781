"""A small tree that gives the forest's answer on as many rows as it can.

It is grown by information gain to several times the size allowed, cut back to the subtree with
the fewest errors, and then each test is chosen again with the rest of the tree held fixed. Later
rounds do the same from the tree that the last one left. `reshaping` searches on from there.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from bornagain.approximate.histograms import BinnedRows, BinTest
from bornagain.approximate.reshaping import MOST_LEAVES, reshaped
from bornagain.approximate.sketches import Sketch, Sketcher
from bornagain.model.nodes import LEAF, Nodes
from bornagain.runtime.budget import Budget

_OVERGROWTH = 3
_ROUNDS = 3
_REFITS = 2
_MAX_DEPTH = 200
_LEAST_SPLITS = 15  # are made even when time is up. Fewer may all be cut back to one leaf.


@dataclass(eq=False)
class _Node:
    label: int
    test: BinTest | None = None
    children: list["_Node"] = field(default_factory=list)
    fewest: np.ndarray = field(init=False)  # the fewest errors with at most 1, 2, ... leaves

    def preorder(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.preorder()


def fit_surrogate(
    binned: BinnedRows,
    labels: np.ndarray,
    max_leaves: int,
    max_depth: int | None,
    budget: Budget,
    effort: float,
    random: np.random.Generator,
) -> tuple[Nodes, np.ndarray]:
    """The nodes and the leaves' classes. An `effort` under 1 shortens the last search."""
    labels = labels.astype(np.int64)
    depth = _MAX_DEPTH if max_depth is None else min(max_depth, _MAX_DEPTH)
    root, rows = _leaf(labels), np.arange(len(labels))
    for _ in range(_ROUNDS):
        _grow(root, binned, labels, _OVERGROWTH * max_leaves, depth, budget.part(0.7))
        _refit(root, binned, labels, rows, budget)
        _count_errors(root, binned, labels, rows, max_leaves)
        _cut_back(root, len(root.fewest))
        for _ in range(_REFITS):
            _refit(root, binned, labels, rows, budget)
        if budget.spent():
            break
    if max_leaves <= MOST_LEAVES and not budget.spent():
        sketcher = Sketcher(binned, labels, budget)
        start = _as_sketch(root, sketcher)
        root = _from_sketch(reshaped(sketcher, start, (max_leaves, depth), effort, random))
    _shorten_sets(root, binned, rows)
    return _as_nodes(root, binned)


def _leaf(labels: np.ndarray) -> _Node:
    return _Node(int(np.bincount(labels).argmax()))


def _sides(node: _Node, binned: BinnedRows, rows: np.ndarray) -> list[tuple[_Node, np.ndarray]]:
    """A node's children, if it has any, each with its share of the rows."""
    if node.test is None:
        return []
    passes = binned.passes(node.test, rows)
    return list(zip(node.children, (rows[passes], rows[~passes]), strict=True))


def _grow(
    root: _Node,
    binned: BinnedRows,
    labels: np.ndarray,
    n_splits: int,
    max_depth: int,
    budget: Budget,
) -> None:
    """Add splits below the present leaves, the most informative first."""
    candidates: list[tuple[float, int, int, BinTest, _Node, np.ndarray]] = []

    def consider(node: _Node, rows: np.ndarray, depth: int) -> None:
        for child, side in _sides(node, binned, rows):
            consider(child, side, depth + 1)
        if node.test is None and depth < max_depth and (labels[rows] != node.label).any():
            test, gain = binned.purest(rows, labels[rows])
            if gain > 1e-6:
                heapq.heappush(candidates, (-gain, int(rows[0]), depth, test, node, rows))

    consider(root, np.arange(len(labels)), 0)
    least = 0 if root.children else _LEAST_SPLITS
    for done in range(n_splits):
        if not candidates or (budget.spent() and done >= least):
            break
        _, _, depth, test, node, rows = heapq.heappop(candidates)
        passes = binned.passes(test, rows)
        node.test, node.children = test, [_leaf(labels[rows[passes]]), _leaf(labels[rows[~passes]])]
        consider(node, rows, depth)


def _count_errors(
    node: _Node, binned: BinnedRows, labels: np.ndarray, rows: np.ndarray, max_leaves: int
) -> None:
    counts = np.bincount(labels[rows], minlength=1)
    node.label, node.fewest = int(counts.argmax()), np.array([len(rows) - counts.max()])
    if node.children:
        for child, side in _sides(node, binned, rows):
            _count_errors(child, binned, labels, side, max_leaves)
        fewer, more = sorted((child.fewest for child in node.children), key=len)
        fewest = np.full(len(fewer) + len(more), node.fewest[0])
        for n_leaves, errors in enumerate(fewer, 1):
            totals = fewest[n_leaves : n_leaves + len(more)]
            np.minimum(totals, errors + more, out=totals)
        node.fewest = np.minimum.accumulate(fewest)[:max_leaves]


def _cut_back(node: _Node, n_leaves: int) -> None:
    n_leaves = 1 + int(node.fewest[:n_leaves].argmin())
    if n_leaves == 1:
        node.test, node.children = None, []
        return
    left, right = node.children
    n_left = np.arange(
        max(1, n_leaves - len(right.fewest)), min(n_leaves - 1, len(left.fewest)) + 1
    )
    best = int(n_left[(left.fewest[n_left - 1] + right.fewest[n_leaves - n_left - 1]).argmin()])
    _cut_back(left, best)
    _cut_back(right, n_leaves - best)


def _decide(node: _Node, binned: BinnedRows, rows: np.ndarray) -> np.ndarray:
    decided = np.full(len(rows), node.label)
    if node.test is not None and len(rows):
        passes = binned.passes(node.test, rows)
        for child, side in zip(node.children, (passes, ~passes), strict=True):
            decided[side] = _decide(child, binned, rows[side])
    return decided


def _refit(
    node: _Node, binned: BinnedRows, labels: np.ndarray, rows: np.ndarray, budget: Budget
) -> None:
    if not len(rows) or budget.spent():
        return
    if node.test is None:
        node.label = _leaf(labels[rows]).label
        return
    good_left, good_right = (_decide(c, binned, rows) == labels[rows] for c in node.children)
    matters = good_left != good_right
    test, obliged = binned.most_obliging(rows[matters], good_left[matters])
    if obliged > (binned.passes(node.test, rows[matters]) == good_left[matters]).sum():
        node.test = test
    for child, side in _sides(node, binned, rows):
        _refit(child, binned, labels, side, budget)


def _as_sketch(node: _Node, sketcher: Sketcher) -> Sketch:
    if node.test is None:
        return sketcher.leaves[node.label]
    return sketcher.split(node.test, *(_as_sketch(child, sketcher) for child in node.children))


def _from_sketch(sketch: Sketch) -> _Node:
    return _Node(sketch.label, sketch.test, list(map(_from_sketch, sketch.children)))


def _shorten_sets(node: _Node, binned: BinnedRows, rows: np.ndarray) -> None:
    for child, side in _sides(node, binned, rows):
        _shorten_sets(child, binned, side)
    if node.test is not None and binned.features[node.test.feature].categories:
        node.test, swapped = binned.shortest_set(node.test, rows)
        node.children = node.children[::-1] if swapped else node.children


def _as_nodes(root: _Node, binned: BinnedRows) -> tuple[Nodes, np.ndarray]:
    place = {node: index for index, node in enumerate(root.preorder())}
    tests = [binned.as_stored(n.test) if n.test else (0.0, False, None) for n in place]
    thresholds, missing_left, codes = zip(*tests, strict=True)
    nodes = Nodes(
        np.array([n.test.feature if n.test else LEAF for n in place], np.int32),
        np.array(thresholds),
        np.array(missing_left),
        np.array([place[n.children[1]] if n.test else LEAF for n in place], np.int32),
        np.array(codes, object) if any(codes) else None,
    )
    return nodes, np.array([LEAF if node.test else node.label for node in place], np.int32)
