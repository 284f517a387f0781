"""The paper's post-pruning."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from bornagain.model.guarantee import Status
from bornagain.model.region import Region
from bornagain.model.rows import encode
from bornagain.model.tree import Grade, LeafProof, Tree
from bornagain.runtime.errors import BornAgainError

_MOST_VISITS = 500  # of nodes, to see whether one leaf stays proven
_ALL_VISITS = 50_000  # and for all leaves together


def prune(tree: Tree, X: Any) -> Tree:
    """A new tree without the branches that no row of `X` reaches, with row counts on every node.

    It decides as `tree` does on each of those rows, so give it training rows, never test rows.
    Rows outside the tree's region are left out. If nothing is removed, the guarantee stays.
    A leaf stays proven only if the proof covers all the inputs that it takes over.
    """
    if not isinstance(tree, Tree):
        raise BornAgainError(
            f"prune takes a tree such as `result.tree`, not a {type(tree).__name__}."
        )
    return prune_rows(tree, encode(tree.domain, X))[0]


def prune_rows(tree: Tree, rows: np.ndarray) -> tuple[Tree, np.ndarray]:
    """Prune with encoded rows. Also returns each remaining node's index in `tree`."""
    counted = tree.counted(rows)
    counts = counted.counts
    assert counts is not None
    reached = counts.sum(axis=1) > 0
    if not reached[0]:
        raise BornAgainError(
            "No row of the data lies in the tree's region, so it cannot be pruned."
        )
    nodes, rest = tree.nodes.bypass(reached[tree.nodes.left], reached[tree.nodes.right])
    nodes, kept = nodes.merged(_says(tree)[rest])
    kept = rest[kept]
    status, unchanged = tree.claim.status, len(kept) == len(tree.nodes)
    if unchanged and status is not Status.ON_DATA:
        return counted, kept
    if status is Status.ON_DATA and _same_rows(tree.counts, counts):
        return tree, np.arange(len(tree.nodes))
    claim = tree.claim.only(_weakened(status))
    pruned = Tree(nodes, tree.labels[kept], tree.classes, tree.region, claim).counted(rows)
    return _with_grades(_with_means(pruned, tree, rows), tree, kept), kept


def _says(tree: Tree) -> np.ndarray:
    """Leaves that say the same are merged. Graded ones each have their own figure, and stay."""
    return tree.labels if tree.clear is None else np.arange(len(tree.nodes))


def _with_grades(pruned: Tree, tree: Tree, kept: np.ndarray) -> Tree:
    """A proven leaf whose proof no longer covers it is clear in a graded tree, or else ungraded."""
    proven = tree.grades == Grade.PROVEN
    if tree.clear is not None:
        pruned = replace(pruned, clear=(tree.clear | proven)[kept])
    if tree.leaf_proofs is None and not proven.any():
        return pruned
    proofs, visits_left = {}, _ALL_VISITS
    regions = pruned.nodes.walk(tree.region)
    for leaf, region in (each for each in regions if pruned.nodes.is_leaf[each[0]]):
        node, holds = int(kept[leaf]), False
        if proven[node] and visits_left > 0:
            holds, visits = _is_proven_on(tree, proven, region, int(tree.labels[node]))
            visits_left -= visits
        if proven[node]:
            proofs[leaf] = LeafProof("proven" if holds else "undecided")
        else:  # a counterexample still lies in the leaf, which has only grown
            proofs[leaf] = (tree.leaf_proofs or {})[node]
    return replace(pruned, leaf_proofs=proofs)


def _is_proven_on(tree: Tree, proven: np.ndarray, region: Region, label: int) -> tuple[bool, int]:
    """Whether all leaves that a region meets are proven to have a class, and the nodes visited."""
    visits = 0
    for visits, (node, _) in enumerate(islice(tree.nodes.walk(region), _MOST_VISITS), 1):
        if tree.nodes.is_leaf[node] and not (proven[node] and tree.labels[node] == label):
            return False, visits
    return visits < _MOST_VISITS, visits


def _with_means(pruned: Tree, tree: Tree, rows: np.ndarray) -> Tree:
    """The pruned tree with the mean of the other's outputs over the rows in each leaf."""
    if tree.outputs is None:
        return pruned
    rows, sums = rows[tree.region.contains(rows)], np.zeros_like(tree.outputs[: len(pruned.nodes)])
    leaves = pruned.apply(rows)
    np.add.at(sums, leaves, tree.outputs[tree.apply(rows)])
    means = sums / np.maximum(np.bincount(leaves, minlength=len(sums)), 1)[:, None]
    return replace(pruned, outputs=means, output_classes=tree.output_classes)


def unreached(tree: Tree, rows: np.ndarray) -> np.ndarray:
    """For each node, whether none of the encoded rows comes there."""
    counts = tree.counted(rows).counts
    assert counts is not None
    return counts.sum(axis=1) == 0


def fates(tree: Tree, removed: np.ndarray) -> np.ndarray:
    """What pruning does with each node, if no row comes to those that are `removed`.

    A split with rows on one side only is "skipped". Subtrees that are then left with one class are
    "merged" into a leaf, unless their leaves are graded. A node that stays as it is has "".
    """
    nodes, rest = tree.nodes.bypass(~removed[tree.nodes.left], ~removed[tree.nodes.right])
    joined = nodes.uniform(_says(tree)[rest]) & ~nodes.is_leaf
    fate = np.where(removed, "removed", "skipped")
    fate[rest] = np.where(joined | joined[nodes.parent], "merged", "")
    return fate


def _same_rows(before: np.ndarray | None, now: np.ndarray) -> bool:
    return before is not None and np.array_equal(before.sum(axis=1), now.sum(axis=1))


def _weakened(status: Status) -> Status:
    if status is Status.IDENTICAL:
        return Status.ON_DATA
    # A tree that was identical on other rows is known to be right on neither set afterwards.
    return Status.APPROXIMATE if status is Status.ON_DATA else status
