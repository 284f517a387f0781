"""The tree that is identical on the data: grown until no training row differs, and then shrunk.

scikit-learn grows it, on the positions of the rows among the forest's own thresholds. Two rows
with the same positions get the same class from the forest, so every leaf can be made pure.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bornagain.approximate.surrogate import Labelled
from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Status
from bornagain.model.nodes import LEAF, ONE_LEAF, Nodes
from bornagain.model.shares import RowKind, Share
from bornagain.model.splits import Codes, stored
from bornagain.model.tree import Tree
from bornagain.questions.conversion.approximate import made_up_rows
from bornagain.questions.conversion.leaves import labelled, with_grades, with_outputs, with_proofs
from bornagain.questions.conversion.result import Result
from bornagain.questions.conversion.task import Task
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError, CancelledError, LimitError

_VALUES_AT_ONCE = 1_000_000  # for one fit, which cannot be interrupted
_SAMPLED_DEPTH = 3  # the levels that are taken from a fit to a sample
_DEEP = 60  # from this depth the tests are random, which keeps a path short on alternating classes
_REGROWN_SIZES = (200, 40, 10)  # the most leaves of the subtrees that each pass grows again
_TRIES = 2
_MOST_REGROWN = 400  # subtrees in a pass
_MADE_UP, _MOST_PARENTS = 20_000, 40_000  # rows to grade with, and real ones to make them from
_MOST_PROVEN = 128  # leaves: those of a larger tree do not go to the prover
_PROOF_STEPS = 20_000_000
_BYTES_PER_VALUE, _BYTES_PER_ROW = 30, 200
_BYTES_PER_MADE_UP_VALUE = 100

_Test = tuple[float, bool, Codes | None]


def by_growing(task: Task, budget: Budget) -> Result:
    """The tree is compared with the forest on every row of the data before it claims anything."""
    if task.rows is None:
        raise BornAgainError("A tree that is identical on the data needs data: the training rows.")
    forest, rows = task.forest, task.rows[task.region.contains(task.rows)]
    if not len(rows):
        raise BornAgainError("No row of the data lies in the region, so there is none to match.")
    if _BYTES_PER_VALUE * rows.size + _BYTES_PER_ROW * len(rows) > budget.memory:
        raise LimitError("The data does not fit the memory limit. Allow more, or give fewer rows.")
    budget.report(phase="growing a tree on the data", lower_bound=None, upper_bound=None)
    random, real = np.random.default_rng(task.seed), labelled(forest, rows, budget)
    if len(real.rows) < len(rows):
        raise _out_of_time(budget)
    grower = _Grower(forest, real, random)
    nodes, shrinking = grower.grown(budget), budget.part(0.5)
    for size in _REGROWN_SIZES:
        nodes = grower.shrunk(nodes, size, shrinking)
    late = shrinking.spent()
    tree = Tree(*grower.real_tree(nodes), forest.classes, task.region, task.claim)
    if (tree.decide(rows) != real.labels).any():
        raise RuntimeError(
            "Internal error: the tree differs from the forest on a row of its data. "
            "Please report this, with the model."
        )
    claim = replace(tree.claim, status=Status.ON_DATA, agreement=_agreement(tree, task, budget))
    tree = _graded(replace(tree, claim=claim), task, real, random, budget)
    result = Result(tree, "pruned", task.objective)
    if late or budget.spent():
        return replace(result, stopped=budget.stopped_by or "time", unfinished=True)
    return result


def _out_of_time(budget: Budget) -> Exception:
    if budget.cancelled:
        return CancelledError()
    return LimitError(
        "The time limit was reached before the tree matched the forest on every row of the data. "
        "Allow more time, or give fewer rows."
    )


def _agreement(tree: Tree, task: Task, budget: Budget) -> Share | None:
    if task.test_rows is None or not (inside := task.region.contains(task.test_rows)).any():
        return None
    test = labelled(task.forest, task.test_rows[inside], budget.with_grace())
    return Share.of(tree.decide(test.rows) == test.labels, RowKind.TEST)


def _graded(
    tree: Tree, task: Task, real: Labelled, random: np.random.Generator, budget: Budget
) -> Tree:
    """Every real row agrees by design, so only made-up rows can show which leaves are clear."""
    budget.report(phase="checking each leaf")
    room = budget.memory // (_BYTES_PER_MADE_UP_VALUE * len(tree.domain) + _BYTES_PER_ROW)
    parents = real.only(random.permutation(len(real.rows))[: min(_MOST_PARENTS, room)])
    count = 0 if budget.spent() else min(_MADE_UP, room)
    made_up = made_up_rows(task, parents, count, random, budget.part(0.6))
    known = real.joined(made_up)
    leaves = tree.apply(known.rows)
    tree = with_outputs(tree, task.forest, known, leaves)
    tree = with_grades(tree, made_up, leaves[len(real.rows) :])
    if tree.n_leaves <= _MOST_PROVEN and not budget.spent():
        return with_proofs(tree, task, known, leaves, _PROOF_STEPS, budget)
    return tree


class _Column(NamedTuple):
    """One feature as whole numbers, with missing values before or after all others.

    A number's position counts the `thresholds` below it. A category's is `positions[code]`.
    """

    feature: int
    missing_first: bool
    thresholds: np.ndarray
    positions: np.ndarray | None

    def of(self, values: np.ndarray) -> np.ndarray:
        missing = np.isnan(values)
        if self.positions is None:
            known, last = np.searchsorted(self.thresholds, values), len(self.thresholds) + 1
        else:
            known, last = self.positions[np.nan_to_num(values).astype(np.intp)], len(self.positions)
        return np.where(missing, -1 if self.missing_first else last, known)


def _columns(forest: Forest, data: Labelled) -> Iterator[_Column]:
    """Categories without an order are sorted by the mean class of their rows."""
    for index, cuts in enumerate(forest.hyperplanes()):
        feature, values, positions = forest.domain.features[index], data.rows[:, index], None
        known = ~np.isnan(values)
        if feature.unordered:
            codes, size = values[known].astype(np.intp), feature.n_codes
            counts = np.bincount(codes, minlength=size)
            means = np.bincount(codes, data.labels[known], size) / np.maximum(counts, 1)
            positions = np.argsort(np.argsort(means, kind="stable"))
        elif feature.categories:
            positions = np.arange(feature.n_codes)
        for missing_first in (True,) if known.all() else (True, False):
            yield _Column(index, missing_first, cuts, positions)


class _Grower:
    """Grows and shrinks trees whose tests are on the columns, and not yet on the features."""

    def __init__(self, forest: Forest, data: Labelled, random: np.random.Generator) -> None:
        self.features, self.data, self.random = forest.domain.features, data, random
        self.columns = list(_columns(forest, data))
        self.table = np.empty((len(data.rows), len(self.columns)), np.float32)
        for at, column in enumerate(self.columns):
            self.table[:, at] = column.of(data.rows[:, column.feature])
        self.domain = Domain(tuple(Feature(str(at)) for at in range(len(self.columns))))
        self.most_rows = max(100, _VALUES_AT_ONCE // len(self.columns))
        self.seeds = np.random.RandomState(random.integers(2**31))

    def grown(self, budget: Budget) -> Nodes:
        """A tree in which no leaf holds rows of two classes."""
        nodes, labels = ONE_LEAF, self.data.labels
        while True:
            rows, subtrees = self._rows_by_node(nodes), {}
            for leaf in np.flatnonzero(nodes.is_leaf).tolist():
                if np.ptp(labels[rows[leaf]]):
                    if budget.spent():
                        raise _out_of_time(budget)
                    subtrees[leaf] = self._next_levels(rows[leaf], nodes.depths[leaf])
            if not subtrees:
                return nodes
            if any(len(subtree) == 1 for subtree in subtrees.values()):
                raise RuntimeError("Internal error: no test parts two rows of different classes.")
            nodes = _replaced(nodes, subtrees)

    def shrunk(self, nodes: Nodes, size: int, budget: Budget) -> Nodes:
        """Subtrees of up to `size` leaves are grown again with other tests, and kept if smaller."""
        if budget.spent():
            return nodes
        n_leaves = (nodes.end - np.arange(len(nodes)) + 1) // 2
        topmost = (n_leaves[nodes.parent] > size) | (np.arange(len(nodes)) == 0)
        roots = np.flatnonzero(topmost & (n_leaves > 2) & (n_leaves <= size))
        roots = roots[np.argsort(-n_leaves[roots], kind="stable")][:_MOST_REGROWN]
        rows, subtrees = self._rows_by_node(nodes), {}
        for root in roots.tolist():
            shortest = nodes.end[root] - root
            for _ in range(_TRIES * (1 + 20 // len(roots))):
                if budget.spent() or len(rows[root]) > self.most_rows:
                    break
                other, pure = self._fitted(rows[root], max_depth=_DEEP, max_features=0.7)
                if pure and len(other) < shortest:
                    subtrees[root], shortest = other, len(other)
        return _replaced(nodes, subtrees)

    def real_tree(self, nodes: Nodes) -> tuple[Nodes, np.ndarray]:
        """The same tree with tests on the features, and the class of each leaf."""
        rows, size = self._rows_by_node(nodes), len(nodes)
        left, right, feature = nodes.left.copy(), nodes.right.copy(), nodes.feature.copy()
        tests: list[_Test] = [(0.0, False, None)] * size
        for node in np.flatnonzero(~nodes.is_leaf).tolist():
            column = self.columns[feature[node]]
            sides = (self.data.rows[rows[each[node]], column.feature] for each in (left, right))
            feature[node], position = column.feature, math.floor(nodes.threshold[node])
            tests[node], swapped = _test(self.features[column.feature], column, position, *sides)
            if swapped:
                left[node], right[node] = right[node], left[node]
        threshold, missing_left, codes = zip(*tests, strict=True)
        real, order = Nodes.checked(
            left=left,
            right=right,
            feature=feature,
            threshold=threshold,
            missing_left=missing_left,
            n_features=len(self.features),
            place="The tree that is identical on the data",
            codes=codes,
        )
        labels = np.where(nodes.is_leaf, self.data.labels[[each[0] for each in rows]], LEAF)
        real, kept = real.merged(labels[order])
        return real, labels[order][kept].astype(np.int32)

    def _rows_by_node(self, nodes: Nodes) -> list[np.ndarray]:
        leaves = nodes.apply(self.domain, self.table)
        order = np.argsort(leaves, kind="stable")
        starts = np.searchsorted(leaves[order], np.arange(len(nodes) + 1))
        return [order[start:stop] for start, stop in zip(starts, starts[nodes.end], strict=False)]

    def _next_levels(self, rows: np.ndarray, depth: int) -> Nodes:
        splitter = "best" if depth < _DEEP else "random"
        if len(rows) <= self.most_rows:
            return self._fitted(rows, max_depth=_DEEP, splitter=splitter)[0]
        one_of_each = rows[np.unique(self.data.labels[rows], return_index=True)[1]]
        sample = np.union1d(self.random.choice(rows, self.most_rows, replace=False), one_of_each)
        return self._fitted(sample, max_depth=_SAMPLED_DEPTH, splitter=splitter)[0]

    def _fitted(self, rows: np.ndarray, **settings: Any) -> tuple[Nodes, bool]:
        """A tree for some rows, and whether all its leaves are pure."""
        # scikit-learn takes a second to import, and an identical tree does not need it.
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier

        model = DecisionTreeClassifier(criterion="entropy", random_state=self.seeds, **settings)
        with config_context(skip_parameter_validation=True):
            tree = model.fit(self.table[rows], self.data.labels[rows], check_input=False).tree_
        is_leaf = tree.children_left == LEAF  # it numbers its nodes in preorder, as we do
        feature = np.where(is_leaf, LEAF, tree.feature).astype(np.int32)
        right = tree.children_right.astype(np.int32)
        nodes = Nodes(feature, tree.threshold.copy(), np.zeros(len(right), bool), right)
        return nodes, not tree.impurity[is_leaf].any()


def _replaced(nodes: Nodes, subtrees: dict[int, Nodes]) -> Nodes:
    """The tree with other subtrees at some nodes, of which none lies under another."""
    growth, parts, start = np.zeros(len(nodes) + 1, np.int64), [], 0
    for root, subtree in subtrees.items():
        growth[nodes.end[root]] += len(subtree) - (nodes.end[root] - root)
    moved = np.arange(len(nodes)) + np.cumsum(growth)[:-1]
    right = np.where(nodes.is_leaf, LEAF, moved[nodes.right])
    for root, subtree in sorted(subtrees.items()):
        parts.append((nodes.feature[start:root], nodes.threshold[start:root], right[start:root]))
        shifted = np.where(subtree.is_leaf, LEAF, subtree.right + moved[root])
        parts.append((subtree.feature, subtree.threshold, shifted))
        start = nodes.end[root]
    parts.append((nodes.feature[start:], nodes.threshold[start:], right[start:]))
    feature, threshold, right = map(np.concatenate, zip(*parts, strict=True))
    return Nodes(feature, threshold, np.zeros(len(feature), bool), right.astype(np.int32))


def _test(
    feature: Feature, column: _Column, position: int, left: np.ndarray, right: np.ndarray
) -> tuple[_Test, bool]:
    """The test that parts the values `left` from those `right`, and whether the first go right.

    Missing values that do not occur go with most of the rows. A set names the side with fewer
    categories, and only those that occur.
    """
    known = [side[~np.isnan(side)] for side in (left, right)]
    if not (len(known[0]) and len(known[1])):
        return (-math.inf, True, None), bool(len(known[0]))
    occurs = len(known[0]) + len(known[1]) < len(left) + len(right)
    missing_left = column.missing_first if occurs else len(left) > len(right)
    if not feature.categories:
        return (float(column.thresholds[position]), missing_left, None), False
    if feature.ordered:
        return (float(position), missing_left, None), False
    sets = [frozenset(np.unique(side).astype(int).tolist()) for side in known]
    swapped = len(sets[1]) < len(sets[0])
    threshold, codes = stored(feature, sets[swapped])
    return (threshold, missing_left ^ swapped, codes), swapped
