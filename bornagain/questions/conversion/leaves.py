"""What each leaf of a tree says besides its class: the forest's mean output, and how sure it is.

In each function, `leaves` holds the leaf that each row of `data` reaches.
"""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from bornagain.approximate.surrogate import Labelled
from bornagain.model.forest import Forest
from bornagain.model.outputs import classes_and_outputs
from bornagain.model.region import Region
from bornagain.model.tree import LeafProof, Tree
from bornagain.proof.prover import Prover
from bornagain.questions.conversion.task import Task
from bornagain.runtime.budget import Budget
from bornagain.runtime.threads import Threads

CLEAR = 0.95  # the least share of a clear leaf's rows on which the forest agrees
_LEAST_GRADED = 20  # rows in a clear leaf
_DESCENTS_AT_ONCE = 500_000  # of a row through a tree, between two looks at the clock


def labelled(forest: Forest, rows: np.ndarray, budget: Budget) -> Labelled:
    """As many of the first rows as time allows, and always some, with the forest's answers."""
    step = max(200, _DESCENTS_AT_ONCE // forest.n_trees)
    if len(rows) <= step:
        return Labelled(rows, *classes_and_outputs(forest, rows))

    def part(start: int, budget: Budget) -> Labelled | None:
        is_late = start > 0 and budget.spent()
        return None if is_late else labelled(forest, rows[start : start + step], budget)

    with Threads(budget) as threads:
        jobs = [threads.submit(partial(part, start)) for start in range(0, len(rows), step)]
        parts = []
        for job in jobs:
            if (found := job.result()) is None:
                break
            parts.append(found)
    return Labelled.joined(*parts)


def with_outputs(tree: Tree, forest: Forest, data: Labelled, leaves: np.ndarray) -> Tree:
    """The tree with the forest's mean output over these rows in each leaf.

    A leaf without rows gets the mean of all rows of its class. A mean that speaks against the
    leaf's class, which only happens in a close call, is moved just far enough towards that one.
    """
    n_nodes, width = len(tree.nodes), data.outputs.shape[1]
    if not width:
        return tree
    if not (inside := tree.region.contains(data.rows)).all():
        data, leaves = data.only(inside), leaves[inside]
    outputs = np.zeros((n_nodes, width))
    counts = np.bincount(leaves, minlength=n_nodes)
    np.add.at(outputs, leaves, data.outputs)
    outputs /= np.maximum(counts, 1)[:, None]
    for label in np.unique(tree.labels[tree.nodes.is_leaf]).tolist():
        own, of_class = np.flatnonzero(tree.labels == label), data.outputs[data.labels == label]
        if not len(of_class):
            example = tree.nodes.region_of(int(own[0]), tree.region).example()
            of_class = classes_and_outputs(forest, example[None])[1]
        outputs[own[counts[own] == 0]] = of_class.mean(axis=0)
        outputs[own] = _agreeing(outputs[own], of_class, label)
    banded = width > 1 and forest.scored != forest.classes
    outputs = outputs.clip(0, 1) if width > 1 else outputs
    return replace(tree, outputs=outputs, output_classes=forest.scored if banded else ())


def _agreeing(means: np.ndarray, of_class: np.ndarray, label: int) -> np.ndarray:
    """`of_class` are the outputs of the rows to which the forest gives the class `label`."""
    if means.shape[1] <= 2:  # the class is a range of one number, whatever the cut-off
        lowest, highest = of_class[of_class[:, -1].argmin()], of_class[of_class[:, -1].argmax()]
        means = np.where(means[:, -1:] < lowest[-1], lowest, means)
        return np.where(means[:, -1:] > highest[-1], highest, means)
    typical = of_class.mean(axis=0)
    for _ in range(100):
        wrong = means.argmax(axis=1) != label
        means[wrong] += 0.05 * (typical - means[wrong])
    return means


def with_grades(tree: Tree, data: Labelled, leaves: np.ndarray) -> Tree:
    """The tree with each leaf marked clear or not, by rows that include no test row."""
    n_nodes = len(tree.nodes)
    counts = np.bincount(leaves, minlength=n_nodes)
    agreeing = np.bincount(leaves, tree.labels[leaves] == data.labels, n_nodes)
    return replace(tree, clear=(counts >= _LEAST_GRADED) & (agreeing >= CLEAR * counts))


def with_proofs(
    tree: Tree,
    task: Task,
    data: Labelled,
    leaves: np.ndarray,
    steps: int,
    budget: Budget,
    examples: bool = True,
) -> Tree:
    """The tree with a verdict on each leaf. Leaves that `data` does not refute go to the prover.

    With `examples`, a refuted leaf gets a made-up row on which it differs.
    """
    rows, labels, maker = data.rows, data.labels, task.example_maker
    wrong = np.flatnonzero(tree.labels[leaves] != labels)
    wrong = wrong[np.argsort(~maker.in_range(rows[wrong]), kind="stable")]
    refuted, first = np.unique(leaves[wrong], return_index=True)
    starts = dict(zip(refuted.tolist(), rows[wrong[first]], strict=True))
    proofs = {}
    prover = cache(lambda: Prover(task.forest))  # it takes time and memory, and may not be needed

    def check(node: int, region: Region) -> bool | None:
        if region.empty or budget.spent():
            return None
        label = int(tree.labels[node])
        outcome = prover().check_region(region, label, budget, steps // tree.n_leaves)
        if outcome.cell is not None:
            starts[node] = maker.example_in(outcome.cell)
        return outcome.holds

    for node, region in tree.nodes.walk(tree.region):
        if not tree.nodes.is_leaf[node]:
            continue
        if node not in starts:
            proofs[node] = LeafProof("proven" if check(node, region) else "undecided")
        if examples and node in starts and not maker.in_range(starts[node][None])[0]:
            check(node, maker.within_ranges(region))
    proofs |= dict.fromkeys(starts, LeafProof("disproven"))
    for node, row in maker.made_up(tree, starts if examples else {}, budget.with_grace()).items():
        proofs[node] = LeafProof("disproven", tuple(row.tolist()), made_up=True)
    return replace(tree, leaf_proofs=proofs)
