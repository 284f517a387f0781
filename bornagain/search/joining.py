"""Join tests on one feature's groups that lead to equal subtrees into tests of larger sets."""

import heapq
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.splits import Codes, stored
from bornagain.model.tree import Tree

_MOST_NODES = 100_000  # a larger tree is left as it is, as this takes seconds


class _Subtree(NamedTuple):
    """`left` and `right` number other subtrees. At a leaf, `left` is the class."""

    feature: int
    threshold: float
    missing_left: bool
    codes: Codes | None
    left: int
    right: int
    depth: int


class _MultiwayTest(NamedTuple):
    """Adjoining tests on one feature: the codes that reach each distinct subtree below them."""

    exits: dict[int, Codes]
    repeats: bool


def joined(tree: Tree) -> Tree:
    """The same decisions with no more leaves or levels. Its native features have no missing value.

    "x is a: A, else x is b: B, else x is c: A, else B" becomes "x is a or c: A, else B".
    """
    nodes, native = tree.nodes, [feature.native for feature in tree.domain.features]
    on_sets = np.append(native, False)[nodes.feature]
    adjoins = on_sets & (nodes.feature[nodes.parent] == nodes.feature)
    if len(nodes) > _MOST_NODES or not adjoins[1:].any():
        return tree
    store = _Store(tree)
    made: dict[int, int] = {}
    multiways: dict[int, _MultiwayTest] = {}
    for node in reversed(range(len(nodes))):
        if nodes.is_leaf[node]:
            made[node] = store.number(_Subtree(LEAF, 0.0, False, None, tree.labels[node], LEAF, 0))
            continue
        children = node + 1, int(nodes.right[node])
        made[node] = store.copy(node, *(made[child] for child in children))
        if on_sets[node]:
            below = [multiways.pop(child) if adjoins[child] else made[child] for child in children]
            multiway = multiways[node] = _multiway(tree, node, below)
            if multiway.repeats and not (node and adjoins[node]):
                made[node] = store.as_binary_tests(int(nodes.feature[node]), multiway.exits)
    return store.unfolded(made[0])


def _multiway(tree: Tree, node: int, below: list[_MultiwayTest | int]) -> _MultiwayTest:
    left = tree.nodes.test(node, tree.domain).codes or frozenset()
    right = (tree.region.spans[tree.nodes.feature[node]].codes or frozenset()) - left
    exits: dict[int, Codes] = {}
    repeats = False
    for side, child in zip((left, right), below, strict=True):
        multiway = (
            child if isinstance(child, _MultiwayTest) else _MultiwayTest({child: side}, False)
        )
        repeats |= multiway.repeats or not exits.keys().isdisjoint(multiway.exits)
        for subtree, codes in multiway.exits.items():
            exits[subtree] = exits.get(subtree, frozenset()) | (codes & side)
    return _MultiwayTest({subtree: codes for subtree, codes in exits.items() if codes}, repeats)


class _Store:
    """Subtrees, each kept once, so that equal ones have the same number."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.numbers: dict[_Subtree, int] = {}
        self.subtrees: list[_Subtree] = []

    def number(self, subtree: _Subtree) -> int:
        if subtree not in self.numbers:
            self.numbers[subtree] = len(self.subtrees)
            self.subtrees.append(subtree)
        return self.numbers[subtree]

    def copy(self, node: int, left: int, right: int) -> int:
        nodes = self.tree.nodes
        codes = None if nodes.codes is None else nodes.codes[node]
        test = nodes.threshold[node], nodes.missing_left[node], codes
        return self._split(nodes.feature[node], test, left, right)

    def _split(
        self, index: int, test: tuple[float, bool, Codes | None], left: int, right: int
    ) -> int:
        depth = 1 + max(self.subtrees[left].depth, self.subtrees[right].depth)
        return left if left == right else self.number(_Subtree(index, *test, left, right, depth))

    def as_binary_tests(self, index: int, exits: dict[int, Codes]) -> int:
        """The shallowest tree of sets over some exits: join the two shallowest, and repeat."""
        heap = [
            (self.subtrees[each].depth, min(codes), each, codes) for each, codes in exits.items()
        ]
        heapq.heapify(heap)
        while len(heap) > 1:
            (*_, left, some), (*_, right, rest) = heapq.heappop(heap), heapq.heappop(heap)
            threshold, codes = stored(self.tree.domain.features[index], some)
            both = self._split(index, (threshold, False, codes), left, right)
            heapq.heappush(heap, (self.subtrees[both].depth, min(some | rest), both, some | rest))
        return heap[0][2]

    def unfolded(self, root: int) -> Tree:
        feature, threshold, missing_left, codes, left, _, _ = zip(
            *self._preorder(root), strict=True
        )
        is_leaf, right = np.equal(feature, LEAF), np.full(len(feature), LEAF)
        open_splits: list[int] = []
        for node in range(len(feature) - 1):  # a right child comes just after a leaf
            if is_leaf[node]:
                right[open_splits.pop()] = node + 1
            else:
                open_splits.append(node)
        nodes = Nodes(
            np.array(feature, np.int32),
            np.array(threshold, np.float64),
            np.array(missing_left, bool),
            right.astype(np.int32),
            np.array(codes, object) if any(codes) else None,
        )
        return replace(
            self.tree, nodes=nodes, labels=np.where(is_leaf, left, LEAF).astype(np.int32)
        )

    def _preorder(self, root: int) -> Iterator[_Subtree]:
        pending = [root]
        while pending:
            yield (subtree := self.subtrees[pending.pop()])
            pending += [] if subtree.feature == LEAF else [subtree.right, subtree.left]
