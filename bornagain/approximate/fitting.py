"""Small trees fitted to weighted rows, and the steps that grow, shrink and refit them.

A `Node` never changes. An edit makes new nodes along one path and shares the rest, together with
what has already been worked out about them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bornagain.approximate.bins import Binning, BinTest
from bornagain.approximate.splitting import N_BINS, FlatTree, Table, refit, split_leaf
from bornagain.runtime.budget import Budget

Path = tuple[int, ...]  # from a root to a node: 0 for the rows that pass, 1 for the others

_CATEGORY_COST = 5e-5  # as shares of the rows' total weight
_DEPTH_COST = 3e-5
_NO_TEST = BinTest(-1, bytes(N_BINS))


@dataclass(eq=False, slots=True)
class Node:
    """A leaf, or a test with the child that passes it and the child that fails it.

    `sums` are the targets of its rows, `score` is its leaves' less the costs of its tests, and
    `as_leaf` is the score that it would have as a leaf. Only a leaf lists its `rows`.
    """

    sums: np.ndarray
    as_leaf: float
    score: float
    rows: np.ndarray | None = None
    test: BinTest = _NO_TEST
    children: tuple["Node", ...] = ()
    n_leaves: int = 1
    depth: int = 0
    best_split: tuple[float, Path, "Node"] | None = None
    weakest_link: tuple[float, Path] | None = None

    def walk(self, path: Path = ()) -> Iterator[tuple["Node", Path]]:
        """Every node in preorder, with the path to it."""
        pending = [(self, path)]
        while pending:
            node, path = pending.pop()
            yield node, path
            if node.children:
                pending += [(node.children[1], (*path, 1)), (node.children[0], (*path, 0))]

    def at(self, path: Path) -> "Node":
        node = self
        for turn in path:
            node = node.children[turn]
        return node

    def all_rows(self) -> np.ndarray:
        """A new array of the rows that reach it."""
        parts, pending = [], [self]
        while pending:
            if (node := pending.pop()).rows is None:
                pending += node.children[::-1]
            else:
                parts.append(node.rows.data)
        # Unlike np.concatenate, this does not hand the GIL to another thread for each part.
        return np.frombuffer(bytearray().join(parts), np.uint32)


class Fitter:
    """Makes and edits trees for one set of binned rows. `splitting` describes the `targets`.

    `work` counts the steps taken, so that a search can end at the same point on every machine.
    """

    def __init__(
        self, binning: Binning, bins: np.ndarray, targets: np.ndarray, n_values: int, max_depth: int
    ) -> None:
        n_rows, n_features = bins.shape
        self.weight = float(targets[:, 0].sum())
        self.table = Table(
            np.ascontiguousarray(bins),
            np.ascontiguousarray(targets),
            n_values,
            binning.n_bins,
            binning.is_category,
            _CATEGORY_COST * self.weight,
            np.zeros((n_features, N_BINS, 1 + n_values)),
            np.zeros((n_features, N_BINS)),
            np.zeros(N_BINS, np.int64),
            np.zeros((2, 1 + n_values)),
            np.zeros(n_rows, np.uint32),
        )
        self.max_depth, self.work = max_depth, 0
        self.features = np.arange(n_features, dtype=np.uint32)
        self._first_class = 1 + n_values
        self._is_category, self._n_bins = binning.is_category.tolist(), binning.n_bins.tolist()

    def prepare(self, budget: Budget) -> None:
        """Compile the kernels if need be, which does not count against the time limit."""
        root = self.root()
        rows, tree = root.all_rows(), _flattened(root)
        budget.prepare(split_leaf, self.table, rows, self.features, tree.passes[0], tree.sums)
        budget.prepare(refit, self.table, tree, rows, 0.0)

    def root(self) -> Node:
        """One leaf with all the rows."""
        targets = self.table.targets
        return self.leaf(np.arange(len(targets), dtype=np.uint32), targets.sum(axis=0))

    def leaf(self, rows: np.ndarray, sums: np.ndarray) -> Node:
        score = self._score(sums)
        return Node(sums, score, score, rows)

    def joined(self, test: BinTest, passed: Node, failed: Node) -> Node:
        sums, n_leaves = passed.sums + failed.sums, passed.n_leaves + failed.n_leaves
        score = passed.score + failed.score - _DEPTH_COST * self.weight * n_leaves
        if self._is_category[test.feature]:
            n_bins = self._n_bins[test.feature]
            n_passing = test.passes.count(1, 1, n_bins)
            score -= self.table.category_cost * (min(n_passing, n_bins - 1 - n_passing) - 1)
        depth = 1 + max(passed.depth, failed.depth)
        return Node(sums, self._score(sums), score, None, test, (passed, failed), n_leaves, depth)

    def replaced(self, root: Node, path: Path, new: Node) -> Node:
        if not path:
            return new
        children = list(root.children)
        children[path[0]] = self.replaced(children[path[0]], path[1:], new)
        return self.joined(root.test, *children)

    def split(self, node: Node, features: np.ndarray) -> Node | None:
        """A node's rows under the best single test on some features, if any test helps."""
        rows, passes = node.all_rows(), np.empty(N_BINS, np.uint8)
        sums = np.empty((2, len(node.sums)))
        feature, n_passed = split_leaf(self.table, rows, features, passes, sums)
        self.work += (len(rows) + 200) * (len(features) * self._first_class // 2 + 5)
        if feature < 0:
            return None
        sides = self.leaf(rows[:n_passed], sums[0]), self.leaf(rows[n_passed:], sums[1])
        return self.joined(BinTest(int(feature), passes.tobytes()), *sides)

    def best_split(self, node: Node, level: int = 0) -> tuple[float, Path, Node]:
        """The most that splitting one leaf gains, the path to that leaf, and what replaces it.

        `level` is the depth at which the node stands.
        """
        if node.best_split is None:
            if node.children:
                options = [self.best_split(child, level + 1) for child in node.children]
                turn = int(options[1][0] > options[0][0])
                gain, path, split = options[turn]
                node.best_split = gain, (turn, *path), split
            elif level < self.max_depth and (found := self.split(node, self.features)):
                node.best_split = found.score - node.score, (), found
            else:
                return -np.inf, (), node
        return node.best_split

    def grown(self, root: Node, n_splits: int, least_gain: float = -np.inf, level: int = 0) -> Node:
        """With up to so many more splits, those that gain most first."""
        for _ in range(n_splits):
            gain, path, split = self.best_split(root, level)
            if gain <= least_gain:
                break
            root = self.replaced(root, path, split)
        return root

    def weakest_link(self, node: Node) -> tuple[float, Path]:
        """The least that is lost for each leaf saved by making a subtree a leaf, and where."""
        if not node.children:
            return np.inf, ()
        if node.weakest_link is None:
            options = [((node.score - node.as_leaf) / (node.n_leaves - 1), ())]
            for turn, child in enumerate(node.children):
                loss, path = self.weakest_link(child)
                options.append((loss, (turn, *path)))  # type: ignore[arg-type]
            node.weakest_link = min(options)
        return node.weakest_link

    def pruned(self, root: Node, max_leaves: int, least_gain: float = 0.0) -> Node:
        """Without its weakest links, until it is small enough and each of its splits gains."""
        while root.children:
            loss, path = self.weakest_link(root)
            if root.n_leaves <= max_leaves and loss > least_gain:
                break
            node = root.at(path)
            if 0 < root.n_leaves - max_leaves < node.n_leaves - 1 and loss > least_gain:
                return self._best_subtree(root, max_leaves)
            root = self.replaced(root, path, self.leaf(node.all_rows(), node.sums))
        return root

    def _best_subtree(self, root: Node, max_leaves: int) -> Node:
        """The best way to cut off just enough leaves, by dynamic programming."""
        excess = root.n_leaves - max_leaves

        def losses(node: Node) -> list[tuple[float, tuple[Path, ...]]]:
            # For each number of leaves that are saved, the least loss and the subtrees to cut.
            if not node.children:
                return [(0.0, ())]
            passed, failed = map(losses, node.children)
            size = min(excess, node.n_leaves - 1) + 1
            best = [(0.0, ()), *[(node.score - node.as_leaf, ((),))] * (size - 1)]
            for saved, (loss, cuts) in enumerate(passed):
                for total, (more, others) in enumerate(failed[: size - saved], saved):
                    if loss + more < best[total][0]:
                        paths = (*((0, *cut) for cut in cuts), *((1, *cut) for cut in others))
                        best[total] = loss + more, paths  # type: ignore[assignment]
            return best  # type: ignore[return-value]

        for path in losses(root)[excess][1]:
            node = root.at(path)
            root = self.replaced(root, path, self.leaf(node.all_rows(), node.sums))
        return root

    def refitted(self, shape: Node, rows: np.ndarray, *prices: float) -> Node:
        """A tree of this shape for these rows, after a pass of `refit` at each price.

        The shape may come from other rows. Sides that no row reaches are left out.
        """
        tree = _flattened(shape)
        sums, children = tree.sums, tree.children.tolist()
        rows.sort()  # the kernel then reads the table in order
        for price in prices:
            refit(self.table, tree, rows, float(price))
            steps = int((tree.stop - tree.start + 200)[tree.feature >= 0].sum())
            self.work += steps * (len(self.features) + 20 if price >= 0 else 3)
        starts, stops, features = tree.start.tolist(), tree.stop.tolist(), tree.feature.tolist()

        def built(at: int) -> Node:
            if features[at] < 0:
                return self.leaf(rows[starts[at] : stops[at]], sums[at])
            sides = [built(child) for child in children[at][::-1] if stops[child] > starts[child]]
            if len(sides) == 1:
                return sides[0]
            return self.joined(BinTest(features[at], tree.passes[at].tobytes()), *sides)

        return built(0)

    def _score(self, sums: np.ndarray) -> float:
        totals, squares = sums.tolist(), 0.0
        for value in totals[1 : self._first_class]:
            squares += value * value
        return float(squares / totals[0] + max(totals[self._first_class :]))


def _flattened(root: Node) -> FlatTree:
    nodes = [node for node, _ in root.walk()]
    size, sums = len(nodes), np.array([node.sums for node in nodes])
    children = [
        (at + 2 * node.children[0].n_leaves, at + 1) if node.children else (0, 0)
        for at, node in enumerate(nodes)
    ]
    passes = bytearray(b"".join([node.test.passes for node in nodes]))
    return FlatTree(
        np.array([node.test.feature for node in nodes], np.int32),
        np.frombuffer(passes, np.uint8).reshape(size, N_BINS),
        np.array(children, np.uint32),
        np.array([node.n_leaves for node in nodes], np.int64),
        sums,
        np.empty_like(sums),
        np.empty(size, np.int64),
        np.empty(size, np.int64),
    )
