"""The shape and tests of one binary tree, without what its leaves say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array

from bornagain.model.features import Domain
from bornagain.model.region import LARGEST, Region
from bornagain.model.splits import FlatForest, Split, number_sets
from bornagain.runtime.budget import checkpoint
from bornagain.runtime.errors import BornAgainError

LEAF = -1
MAX_DEPTH = 10_000


@dataclass(frozen=True, eq=False)
class Nodes:
    """A tree's nodes in preorder, so node 0 is the root and a left child is `node + 1`.

    `splits` says which rows go left ("yes"). At a leaf `feature` and `right` are LEAF. `codes` is
    None unless some set of categories is written out; such a node's threshold is -inf.
    """

    feature: np.ndarray  # int32
    threshold: np.ndarray  # float64
    missing_left: np.ndarray  # bool
    right: np.ndarray  # int32
    codes: np.ndarray | None = None  # objects: a frozenset that is not empty, or None

    @classmethod
    def checked(
        cls,
        *,
        left: Any,
        right: Any,
        feature: Any,
        threshold: Any,
        missing_left: Any,
        n_features: int,
        place: str,
        drop_unreachable: bool = False,
        codes: Sequence[frozenset[int] | None] | np.ndarray | None = None,
    ) -> tuple["Nodes", np.ndarray]:
        """Validate untrusted arrays, whose root is node 0 and whose leaves have children of -1.

        Returns the nodes and, for each, its index in the given arrays. Errors start with `place`.
        A node with `codes` tests that set, whatever its threshold. The caller checks the codes.
        """
        checkpoint()
        left, right, feature = (_array(a, "iu", np.int64, place) for a in (left, right, feature))
        threshold = _array(threshold, "iuf", np.float64, place)
        missing_left = _array(missing_left, "biu", np.bool_, place)
        size = len(left)
        others = (right, feature, threshold, missing_left, left if codes is None else codes)
        if not size or any(len(a) != size for a in others):
            raise BornAgainError(f"{place}: the node arrays are empty or differ in length.")
        splits = (left != LEAF) | (right != LEAF)
        if codes is not None:
            threshold[[members is not None for members in codes]] = -np.inf
            codes = np.array([members or None for members in codes], object)
            codes[~splits] = None
        for child in (left, right):
            outside = splits & ((child < 0) | (child >= size))
            _refuse(outside, place, f"a child is not one of the nodes 0 to {size - 1}")
        unknown = splits & ((feature < 0) | (feature >= n_features))
        _refuse(unknown, place, f"its feature is not one of 0 to {n_features - 1}")
        _refuse(splits & np.isnan(threshold), place, "its threshold is not a number")
        order = _preorder(left, right, splits, place, drop_unreachable)
        position = np.zeros(size, np.int32)
        position[order] = np.arange(len(order))
        splits = splits[order]
        nodes = cls(
            np.where(splits, feature[order], LEAF).astype(np.int32),
            np.where(splits, np.minimum(threshold[order], LARGEST), 0.0),
            splits & missing_left[order],
            np.where(splits, position[right[order]], LEAF).astype(np.int32),
            _codes_at(codes, order),
        )
        if len(nodes) > 2 * MAX_DEPTH and nodes.depths.max() > MAX_DEPTH:
            raise BornAgainError(f"{place}: the tree is over {MAX_DEPTH:,} levels deep, the limit.")
        return nodes, order

    def __len__(self) -> int:
        return len(self.feature)

    @cached_property
    def is_leaf(self) -> np.ndarray:
        return self.feature == LEAF

    @cached_property
    def left(self) -> np.ndarray:
        return np.where(self.is_leaf, LEAF, np.arange(1, len(self) + 1)).astype(np.int32)

    @cached_property
    def parent(self) -> np.ndarray:
        """Each node's parent. The root is its own."""
        parent = np.zeros(len(self), np.int32)
        splits = np.flatnonzero(~self.is_leaf)
        parent[splits + 1] = parent[self.right[splits]] = splits
        return parent

    @cached_property
    def end(self) -> np.ndarray:
        """Where each subtree ends: it is the nodes `node` to `end[node] - 1`."""
        last = np.where(self.is_leaf, np.arange(len(self)), self.right)
        while not np.array_equal(further := last[last], last):
            last = further
        return last + 1

    @cached_property
    def depths(self) -> np.ndarray:
        closed = np.cumsum(np.bincount(self.end, minlength=len(self) + 1))[:-1]
        return np.arange(len(self)) - closed

    def subtree_sums(self, values: np.ndarray) -> np.ndarray:
        """For integer `values` with one row per node, their sum over each subtree."""
        running = np.insert(np.cumsum(values, axis=0), 0, 0, axis=0)
        return running[self.end] - running[:-1]

    def path(self, node: int) -> list[int]:
        """The nodes from the root to `node`."""
        path = [int(node)]
        while path[-1]:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def apply(self, domain: Domain, rows: np.ndarray) -> np.ndarray:
        """The leaf that each encoded row reaches."""
        flat, at = flatten([self], domain), np.zeros(len(rows), np.int32)
        moving = np.flatnonzero(~self.is_leaf[at])
        while len(moving):
            node = at[moving]
            passes = flat.passes(node, rows[moving, self.feature[node]])
            at[moving] = np.where(passes, node + 1, self.right[node])
            moving = moving[~self.is_leaf[at[moving]]]
        return at

    def test(self, node: int, domain: Domain) -> Split:
        codes = None if self.codes is None else self.codes[node]
        feature = domain.features[self.feature[node]]
        return Split.of(feature, self.threshold[node], self.missing_left[node], codes)

    def split(self, node: int, region: Region) -> tuple[Region, Region]:
        """The parts of a region that go left and right at a node."""
        index = int(self.feature[node])
        left, right = self.test(node, region.domain).sides(region.spans[index])
        return region.with_span(index, left), region.with_span(index, right)

    def walk(self, region: Region) -> Iterator[tuple[int, Region]]:
        """Each node that some row of `region` reaches, in preorder, with the rows that do."""
        pending = [(0, region)]
        while pending:
            node, region = pending.pop()
            yield node, region
            if not self.is_leaf[node]:
                left, right = self.split(node, region)
                sides = ((int(self.right[node]), right), (node + 1, left))
                pending += [side for side in sides if not side[1].spans[self.feature[node]].empty]

    def region_of(self, node: int, region: Region) -> Region:
        """The part of a region that reaches a node."""
        for child in self.path(node)[1:]:
            parent = int(self.parent[child])
            region = self.split(parent, region)[int(child != parent + 1)]
        return region

    def reaches(self, region: Region) -> tuple[np.ndarray, np.ndarray]:
        """Whether each test, taken alone, sends some row of `region` left, and some right."""
        flat = flatten([self], region.domain)
        left, right = np.ones((2, len(self)), bool)
        for index in np.unique(self.feature[~self.is_leaf]).tolist():
            at = (self.feature == index).nonzero()[0]
            left[at], right[at] = flat.reaches(at, region.spans[index])
        return left, right

    def bypass(self, keep_left: np.ndarray, keep_right: np.ndarray) -> tuple["Nodes", np.ndarray]:
        """Replace each split that keeps only one side by that side (the left, if it keeps none).

        Returns the new nodes and, for each, its index here.
        """
        bypassed = np.flatnonzero(~self.is_leaf & ~(keep_left & keep_right))
        if not len(bypassed):
            return self, np.arange(len(self))
        dropped = np.where(keep_right[bypassed], bypassed + 1, self.right[bypassed])
        opened = np.bincount(dropped, minlength=len(self) + 1)
        closed = np.bincount(self.end[dropped], minlength=len(self) + 1)
        keep = np.cumsum(opened - closed)[:-1] == 0
        keep[bypassed] = False
        kept = np.flatnonzero(keep)
        # In preorder, whatever replaces a child is the first node kept from that child onwards.
        right = np.where(self.is_leaf[kept], LEAF, np.searchsorted(kept, self.right[kept]))
        nodes = Nodes(
            self.feature[kept],
            self.threshold[kept],
            self.missing_left[kept],
            right.astype(np.int32),
            _codes_at(self.codes, kept),
        )
        return nodes, kept

    def subtree(self, root: int, end: int) -> "Nodes":
        """The nodes from `root` to its `end`, as a tree of their own."""
        part = slice(root, end)
        right = np.maximum(self.right[part] - root, LEAF)
        tests = self.feature[part], self.threshold[part], self.missing_left[part]
        return Nodes(*tests, right, _codes_at(self.codes, part))

    def uniform(self, says: np.ndarray) -> np.ndarray:
        """Whether all leaves under each node say the same. `says` has one row per node."""
        leaves = np.flatnonzero(self.is_leaf)
        said = says[leaves].reshape(len(leaves), -1)
        run = np.concatenate([[0], np.cumsum((said[1:] != said[:-1]).any(axis=1))])
        leaves_before = np.concatenate([[0], np.cumsum(self.is_leaf)])
        return run[leaves_before[:-1]] == run[leaves_before[self.end] - 1]

    def merged(self, says: np.ndarray) -> tuple["Nodes", np.ndarray]:
        """Replace each subtree whose leaves all say the same by its first leaf. As `bypass`."""
        return self.bypass(np.ones(len(self), bool), ~self.uniform(says))


ONE_LEAF = Nodes(*(np.array([value]) for value in (np.int32(LEAF), 0.0, False, np.int32(LEAF))))


def flatten(trees: Sequence[Nodes], domain: Domain) -> FlatForest:
    nodes = end_to_end(trees)
    sets = number_sets(domain, nodes.feature, nodes.threshold, nodes.codes)
    return FlatForest(
        nodes.feature, nodes.threshold, nodes.missing_left, nodes.right, _roots(trees), *sets
    )


def end_to_end(trees: Sequence[Nodes]) -> Nodes:
    """A copy of trees in one preorder. What does not start from node 0 works on all at once."""
    right = np.concatenate([nodes.right for nodes in trees])
    shift = np.repeat(_roots(trees), [len(nodes) for nodes in trees])
    return Nodes(
        np.concatenate([nodes.feature for nodes in trees]),
        np.concatenate([nodes.threshold for nodes in trees]),
        np.concatenate([nodes.missing_left for nodes in trees]),
        np.where(right == LEAF, right, right + shift),
        joined_codes(trees),
    )


def _roots(trees: Sequence[Nodes]) -> np.ndarray:
    return np.array([0, *accumulate(map(len, trees[:-1]))], np.int32)


def joined_codes(trees: Sequence[Nodes]) -> np.ndarray | None:
    """The `codes` of trees end to end."""
    if all(nodes.codes is None for nodes in trees):
        return None
    return np.concatenate([np.full(len(n), None) if n.codes is None else n.codes for n in trees])


def _codes_at(codes: np.ndarray | None, nodes: np.ndarray | slice) -> np.ndarray | None:
    return codes[nodes] if codes is not None and any(codes[nodes]) else None


def _array(values: Any, kinds: str, dtype: type, place: str) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError:
        array = np.empty((0, 0))
    if array.ndim != 1 or (array.size and array.dtype.kind not in kinds):
        raise BornAgainError(f"{place}: a node array has the wrong type or shape.")
    return array.astype(dtype)


def _refuse(faulty: np.ndarray, place: str, fault: str) -> None:
    if faulty.any():
        raise BornAgainError(f"{place}, node {faulty.argmax()}: {fault}.")


def _preorder(
    left: np.ndarray, right: np.ndarray, splits: np.ndarray, place: str, drop_unreachable: bool
) -> np.ndarray:
    size = len(left)
    children = np.column_stack([left[splits], right[splits]]).ravel()
    ways_in = np.bincount(np.append(children, 0), minlength=size)
    _refuse(ways_in > 1, place, "it is reached twice, so the nodes form a cycle and not a tree")
    starts = np.concatenate([[0], np.cumsum(2 * splits)])
    links = csr_array(
        (np.ones(len(children)), children.astype(np.int32), starts.astype(np.int32)), (size, size)
    )
    order = csgraph.depth_first_order(links, 0, return_predecessors=False)
    if not drop_unreachable:
        unreached = np.bincount(order, minlength=size) == 0
        _refuse(unreached, place, "no path leads to it from the root")
    return order
