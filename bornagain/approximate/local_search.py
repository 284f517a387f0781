"""A local search over the shape of a small tree, whose top a greedy start has fixed too early.

Each trial rebuilds one subtree, chooses its tests again, and brings the whole tree back to the size
allowed. A result that is a little worse is sometimes kept, as a way to a better one.
"""

import numpy as np

from bornagain.approximate.bins import BinTest
from bornagain.approximate.fitting import Fitter, Node
from bornagain.runtime.budget import Budget

KEEP_TESTS = -1.0  # the price at which refitting only sends the rows down the tree

_OVERGROWTH = 2
_SPLITS_AT_ONCE = 12  # between two looks at the clock, so a tree gets these even when time is up
_TOLERANCE = 0.15  # at first, the mean loss that is put up with, in prices of a leaf
_PATIENCE = 150  # trials without a better tree
_FEW_FEATURES = 0.3  # each one's chance of being open to a new test


def resized(fitter: Fitter, tree: Node, max_leaves: int, budget: Budget) -> Node:
    """A good tree of this size, from a larger or a smaller one."""
    while (wanted := _OVERGROWTH * max_leaves + _SPLITS_AT_ONCE - tree.n_leaves) > 0:
        before, tree = tree, fitter.grown(tree, min(wanted, _SPLITS_AT_ONCE))
        if tree is before or budget.spent():
            break
    if budget.spent():
        return fitter.pruned(tree, max_leaves)
    tree = fitter.pruned(fitter.refitted(tree, tree.all_rows(), 0.0), max_leaves)
    tree = fitter.pruned(fitter.refitted(tree, tree.all_rows(), 0.0, 0.0), max_leaves)
    return fitter.grown(tree, min(max_leaves - tree.n_leaves, _SPLITS_AT_ONCE), 0.0)


def improved(
    fitter: Fitter,
    start: Node,
    max_leaves: int,
    work: float,
    random: np.random.Generator,
    budget: Budget,
) -> Node:
    """A tree that scores at least as much as `start`, after about so much more `fitter.work`."""
    best = present = start
    first_work, since_better = fitter.work, 0
    while (done := (fitter.work - first_work) / work) < 1 and since_better < _PATIENCE:
        if max_leaves < 2 or budget.spent():
            break
        price = max(0.0, fitter.best_split(present)[0])
        if present.n_leaves == max_leaves:
            price = (price + max(0.0, fitter.weakest_link(present)[0])) / 2
        tree = _trial(fitter, present, max_leaves, price, random)
        allowance = _TOLERANCE * price * (1 - done) * random.exponential()
        if tree.depth <= fitter.max_depth and tree.score >= present.score - allowance:
            present = tree
        since_better += 1
        if present.score > best.score + 1e-9 * fitter.weight:
            best, since_better = present, 0
    return best


def _trial(
    fitter: Fitter, root: Node, max_leaves: int, price: float, random: np.random.Generator
) -> Node:
    places = [place for place in root.walk() if place[0].children or not root.children]
    node, path = places[random.integers(len(places))]
    rows, level = node.all_rows(), len(path)
    edit = (_regrown, _lifted, _lifted, _doubled)[random.integers(4)]
    new = fitter.refitted(edit(fitter, node, level, random), rows, price / 2)
    new = fitter.grown(new, 2 + node.n_leaves // 2, price / 3, level)
    new = fitter.refitted(fitter.pruned(new, 2 * max_leaves, price / 2), rows.copy(), price)
    tree = fitter.replaced(root, path, new)
    tree = fitter.grown(tree, max(0, max_leaves - tree.n_leaves) + 1, 0.0)
    return fitter.pruned(tree, max_leaves)


def _random_split(fitter: Fitter, node: Node, random: np.random.Generator) -> Node | None:
    count = max(1, round(_FEW_FEATURES * len(fitter.features)))
    return fitter.split(node, random.permutation(fitter.features)[:count])


def _regrown(fitter: Fitter, node: Node, level: int, random: np.random.Generator) -> Node:
    """Grown anew below a test on one of a few random features."""
    top = _random_split(fitter, node, random)
    return node if top is None else fitter.grown(top, node.n_leaves + 1, level=level)


def _lifted(fitter: Fitter, node: Node, level: int, random: np.random.Generator) -> Node:
    """A test from further down is asked first."""
    below = [each.test for each, path in node.walk() if path and each.children]
    if not below:
        return _doubled(fitter, node, level, random)
    return _above(fitter, below[random.integers(len(below))], node)


def _doubled(fitter: Fitter, node: Node, level: int, random: np.random.Generator) -> Node:
    """A new test is asked first."""
    top = _random_split(fitter, node, random)
    return node if top is None else _above(fitter, top.test, node)


def _above(fitter: Fitter, test: BinTest, node: Node) -> Node:
    """A test with a copy of the node on each side."""
    return fitter.refitted(fitter.joined(test, node, node), node.all_rows(), KEEP_TESTS)
