"""Small trees that give a forest's class as often as they can, and follow its probabilities.

The main candidate is searched for on real and made-up rows together. Made-up rows can mislead, so
there are two more: a tree searched for on the real rows alone, and plain CART on those. One of them
takes the main candidate's place if it is clearly better on real rows that were held back from all.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from bornagain.approximate.bins import Binning
from bornagain.approximate.fitting import Fitter, Node
from bornagain.approximate.local_search import KEEP_TESTS, improved, resized
from bornagain.approximate.splitting import N_BINS
from bornagain.model.nodes import LEAF, Nodes
from bornagain.runtime.budget import Budget
from bornagain.runtime.threads import Job, Threads

MOST_SEARCHED = 128  # leaves: a larger tree is only grown and pruned
_MAX_DEPTH = 200
_CLASS_WEIGHT = 0.5  # of a row's class and of its probability, in the value that a leaf averages
_OUTPUT_WEIGHT = 0.5
_FULL_WEIGHT_FROM = 32  # leaves: a smaller tree has few to spare for probabilities
_LEAST_OF_A_CLASS = 3  # real rows, for the class to be kept in the tree
_DOUBLINGS = 8  # of the weight of a class that no leaf has
_REAL_ONLY_WORK = 0.15  # as a share of the main candidate's
_CLEARLY_BETTER = 1.3  # standard errors
_MOST_THREADS = 4  # each holds a copy of the rows' targets


class Labelled(NamedTuple):
    """Encoded rows, with the forest's class for each and its `outputs` (rows, any).

    The outputs are its probabilities or its prediction. If it has neither, they have no columns.
    """

    rows: np.ndarray
    labels: np.ndarray
    outputs: np.ndarray

    def only(self, kept: np.ndarray | slice) -> "Labelled":
        return Labelled(*(each[kept] for each in self))

    def joined(self, *others: "Labelled") -> "Labelled":
        return Labelled(*map(np.concatenate, zip(self, *others, strict=True)))


class Shape(NamedTuple):
    """A tree's nodes, and the class of each leaf."""

    nodes: Nodes
    labels: np.ndarray


def search_surrogates(
    binning: Binning,
    real: Labelled,
    held_back: Labelled,
    made_up: Labelled,
    sizes: Sequence[int],
    max_depth: int | None,
    work: float,
    random: np.random.Generator,
    budget: Budget,
    meanwhile: Callable[[], object] | None = None,
) -> list[Callable[[Budget], Shape]]:
    """Search for a tree of at most each of the rising `sizes`, with about so much `work` on each.

    For each size it returns the last step, which may run on any thread. That step chooses one of
    the candidates, and then chooses its tests again with the rows that were held back.
    Each task has random numbers of its own, so the trees do not depend on the number of threads.
    If there are several, this thread calls `meanwhile` while the others search.
    """
    depth = _MAX_DEPTH if max_depth is None else min(max_depth, _MAX_DEPTH)
    counts = np.bincount(np.append(real.labels, held_back.labels))
    wanted = set(np.flatnonzero(counts >= _LEAST_OF_A_CLASS).tolist())

    def problem(*parts: Labelled, cart: bool = False) -> _Problem:
        return _Problem(binning, Labelled.joined(*parts), depth, cart)

    def best_of_size(at: int, random: np.random.Generator, budget: Budget) -> Shape:
        size, chosen, tree = sizes[at], final, _best_nearby(main, trees, sizes, at, budget)
        if rivals and not budget.spent():
            rival = _best_nearby(alone, rivals, sizes, at, budget)
            candidates = (main, tree), (alone, rival), (cart, _cart(cart, size))
            best = _best([_decide(*each, bins) != held_back.labels for each in candidates])
            if best == 1:
                chosen, tree = problem(real, held_back), rival
            elif best == 2:
                chosen = problem(real, held_back, cart=True)
                tree = _cart(chosen, size)
        return chosen.finished(tree, size, wanted, work / 10, random, budget)

    main = final = problem(real, made_up)
    main.fitter(1).prepare(budget)
    rivals: list[Node] = []
    with Threads(budget, _MOST_THREADS) as threads:
        searches = _submit_searches(threads, main, sizes, work, random, budget.part(0.75))
        if len(held_back.rows):
            alone, brief = problem(real), _REAL_ONLY_WORK * work
            seeds, part = random.spawn(1)[0], budget.part(0.85)
            others = _submit_searches(threads, alone, sizes, brief, seeds, part)
            cart, final = problem(real, cart=True), problem(real, made_up, held_back)
            bins = binning.bins(held_back.rows)
        if meanwhile is not None and threads.count > 1:
            meanwhile()
        trees = _trees_found(searches)
        if len(held_back.rows) and not budget.spent():
            rivals = _trees_found(others)
    return [partial(best_of_size, at, seed) for at, seed in enumerate(random.spawn(len(sizes)))]


def fit_classes(
    binning: Binning, rows: np.ndarray, labels: np.ndarray, size: int, depth: int, budget: Budget
) -> Shape:
    """A quick tree for the classes of some rows, with no two sibling leaves of one class."""
    problem = _Problem(binning, Labelled(rows, labels, np.empty((len(rows), 0))), depth)
    (tree,) = _searched(problem, [size], 2e7, np.random.default_rng(0), budget)
    nodes, said = problem.shape(tree)
    nodes, kept = nodes.merged(said)
    return Shape(nodes, said[kept])


class _Problem:
    """Binned rows with what a tree is to say of them. For `cart`, that is the class alone."""

    def __init__(self, binning: Binning, data: Labelled, max_depth: int, cart: bool = False):
        self.binning, self.max_depth, self.cart = binning, max_depth, cart
        self.bins = binning.bins(data.rows)
        self.classes = np.eye(max(2, binning.n_classes))[data.labels]
        self.ranking = [] if cart else [_spread(column) for column in data.outputs.T]

    def fitter(self, size: int, class_weights: np.ndarray | float = 1.0) -> Fitter:
        """For trees of this size. Its nodes mean nothing to another until `_transferred`."""
        weight = _OUTPUT_WEIGHT * min(1, size / _FULL_WEIGHT_FROM) ** 0.5
        ranking = [weight * column for column in self.ranking]
        values = _values(self.classes * np.sqrt(class_weights), ranking)
        targets = np.column_stack([np.ones(len(values)), values, self.classes * class_weights])
        return Fitter(self.binning, self.bins, targets, values.shape[1], self.max_depth)

    def label(self, node: Node) -> int:
        return int(node.sums[-self.classes.shape[1] :].argmax())

    def classes_in(self, tree: Node) -> set[int]:
        return {self.label(node) for node, _ in tree.walk() if not node.children}

    def finished(
        self,
        tree: Node,
        size: int,
        wanted: set[int],
        work: float,
        random: np.random.Generator,
        budget: Budget,
    ) -> Shape:
        """A tree refitted to these rows, and with a leaf for each `wanted` class if it can be."""
        if not self.cart:
            tree = _transferred(self.fitter(size), tree, *(() if budget.spent() else (0.0,)))
        best, weights = tree, np.ones(self.classes.shape[1])
        lacking = fewest = wanted - self.classes_in(tree)
        for _ in range(_DOUBLINGS if size >= len(wanted) else 0):
            if not lacking or budget.spent():
                break
            weights[list(lacking)] *= 2
            fitter = self.fitter(size, weights)
            tree = resized(fitter, _transferred(fitter, tree), size, budget)
            tree = improved(fitter, tree, size, work, random, budget)
            if len(lacking := wanted - self.classes_in(tree)) < len(fewest):
                best, fewest = tree, lacking
        return self.shape(best)

    def shape(self, root: Node) -> Shape:
        columns: list[list[Any]] = []

        def add(node: Node) -> None:
            if not node.children:
                columns.append([LEAF, 0.0, False, None, LEAF, self.label(node)])
                return
            bins = self.bins[node.all_rows(), node.test.feature]
            test, swapped = self.binning.as_stored(node.test, np.bincount(bins, minlength=N_BINS))
            left, right = node.children[::-1] if swapped else node.children
            columns.append([node.test.feature, *test, len(columns) + 2 * left.n_leaves, LEAF])
            add(left)
            add(right)

        add(root)
        feature, threshold, missing_left, codes, right, labels = zip(*columns, strict=True)
        nodes = Nodes(
            np.array(feature, np.int32),
            np.array(threshold),
            np.array(missing_left),
            np.array(right, np.int32),
            np.array(codes, object) if any(codes) else None,
        )
        return Shape(nodes, np.array(labels, np.int32))


def _values(classes: np.ndarray, ranking: list[np.ndarray]) -> np.ndarray:
    """What the leaves average. Of two classes the second says it all."""
    if classes.shape[1] == 2:
        ordering = _CLASS_WEIGHT * (classes[:, 1] - classes[:, 0]) / 2
        if ranking and np.sum((ordering - ordering.mean()) * ranking[-1]) < 0:
            ordering = -ordering  # a cut-off for the first class puts the classes the other way
        return (ordering + (ranking[-1] if ranking else 0))[:, None]
    if len(ranking) == classes.shape[1]:
        return (_CLASS_WEIGHT * classes + np.transpose(ranking)) / np.sqrt(2)
    return np.column_stack([_CLASS_WEIGHT * classes / np.sqrt(2), *ranking[-1:]])


def _spread(output: np.ndarray) -> np.ndarray:
    """An output on a scale on which a leaf's squared error is about the AUC that it loses.

    Two rows in the wrong order cost in proportion to the gap between their probabilities. The
    scale therefore stretches each range of probabilities by the square root of their density.
    """
    if output.min() < 0 or output.max() > 1:
        output = (output - output.min()) / (np.ptp(output) or 1)
    quantiles = np.quantile(output, np.linspace(0, 1, 65))
    scale = np.append(0, np.cumsum(np.sqrt(np.diff(quantiles) / 64)))
    share = output.mean()
    return np.interp(output, quantiles, scale) / np.sqrt(max(share * (1 - share), 0.02))


def _submit_searches(
    threads: Threads,
    problem: _Problem,
    sizes: Sequence[int],
    work: float,
    random: np.random.Generator,
    budget: Budget,
) -> list[Job[dict[int, Node]]]:
    """Two searches that take every other size, however many threads there are."""
    halves = [half for half in (sizes[::-2][::-1], sizes[-2::-2][::-1]) if half]

    def search(number: int, random: np.random.Generator, budget: Budget) -> dict[int, Node]:
        part = budget.part(min(1, threads.count / (len(halves) - number)))
        trees = _searched(problem, halves[number], work, random, part)
        return dict(zip(halves[number], trees, strict=True))

    seeds = enumerate([random, *random.spawn(len(halves) - 1)])
    return [threads.submit(partial(search, number, seed), budget) for number, seed in seeds]


def _trees_found(searches: list[Job[dict[int, Node]]]) -> list[Node]:
    """In rising order of the sizes that were asked for."""
    found = {size: tree for search in searches for size, tree in search.result().items()}
    return [found[size] for size in sorted(found)]


def _searched(
    problem: _Problem,
    sizes: Sequence[int],
    work: float,
    random: np.random.Generator,
    budget: Budget,
) -> list[Node]:
    """A tree of each of the rising sizes, each of which starts from the one before."""
    trees: list[Node] = []
    for at, size in enumerate(sizes):
        fitter = problem.fitter(size)
        start = _transferred(fitter, trees[-1]) if trees else fitter.root()
        tree = resized(fitter, start, size, budget)
        if size <= MOST_SEARCHED:
            share = budget.part(1 / (len(sizes) - at))
            tree = improved(fitter, tree, size, work * min(1, size / 8), random, share)
        trees.append(tree)
    return trees


def _best_nearby(
    problem: _Problem, trees: list[Node], sizes: Sequence[int], at: int, budget: Budget
) -> Node:
    """The tree of one size, or a neighbour brought to that size if it is then better."""
    best, size = trees[at], sizes[at]
    if len(trees) == 1 or budget.spent():
        return best
    fitter = problem.fitter(size)
    starts = [_transferred(fitter, larger) for larger in trees[at + 1 : at + 2]]
    if at and (smaller := _transferred(fitter, trees[at - 1])).score > best.score:
        starts.append(smaller)
    others = [resized(fitter, start, size, budget) for start in starts]
    return max([best, *others], key=lambda tree: tree.score)


def _cart(problem: _Problem, size: int) -> Node:
    """Grown by the Gini index, the best split first, as scikit-learn does for `max_leaf_nodes`."""
    fitter = problem.fitter(size)
    first_class, tree = 1 + fitter.table.n_values, fitter.root()

    def gini(node: Node) -> float:
        return float(np.sum(node.sums[first_class:] ** 2) / node.sums[0])

    def option(leaf: Node, path: tuple[int, ...]) -> tuple[float, tuple[int, ...], Node]:
        split = fitter.best_split(leaf, len(path))[2]
        return sum(map(gini, split.children)) - gini(leaf), path, split

    options = [option(tree, ())]
    while tree.n_leaves < min(size, MOST_SEARCHED):
        options.sort(key=lambda each: each[0])
        gain, path, split = options.pop()
        if gain <= 0:
            break
        tree = fitter.replaced(tree, path, split)
        options += [option(child, (*path, turn)) for turn, child in enumerate(split.children)]
    return tree


def _best(errors: list[np.ndarray]) -> int:
    """The first candidate, unless another makes fewer errors by more than chance explains."""
    leads = [
        int(errors[0].sum()) - each.sum() - _CLEARLY_BETTER * np.sqrt(np.sum(each != errors[0]))
        for each in errors
    ]
    return int(np.argmax(leads))


def _decide(problem: _Problem, node: Node, bins: np.ndarray) -> np.ndarray:
    labels = np.full(len(bins), problem.label(node))
    if node.children and len(bins):
        passes = np.frombuffer(node.test.passes, bool)[bins[:, node.test.feature]]
        for child, side in zip(node.children, (passes, ~passes), strict=True):
            labels[side] = _decide(problem, child, bins[side])
    return labels


def _transferred(fitter: Fitter, tree: Node, *prices: float) -> Node:
    """A tree that was fitted to other rows or targets, on those of this fitter."""
    return fitter.refitted(tree, fitter.root().all_rows(), KEEP_TESTS, *prices)
