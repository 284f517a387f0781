"""The paper's post-pruning."""

from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.model.guarantee import Status
from bornagain.model.rows import encode
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError


def prune(tree: Tree, X: Any) -> Tree:
    """A new tree without the branches that no row of `X` reaches, with row counts on every node.

    It decides as `tree` does on each of those rows, so give it training rows, never test rows.
    Rows outside the tree's region are left out. If nothing is removed, the guarantee stays.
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
    pruned, kept = tree.bypassed(reached[tree.nodes.left], reached[tree.nodes.right])
    status, unchanged = tree.claim.status, len(kept) == len(tree.nodes)
    if unchanged and status is not Status.ON_DATA:
        return counted, kept
    if status is Status.ON_DATA and _same_rows(tree.counts, counts):
        return tree, np.arange(len(tree.nodes))
    claim = tree.claim.only(_weakened(status))
    return _with_means(replace(pruned, claim=claim).counted(rows), tree, rows), kept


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
    "merged" into a leaf. A node that stays as it is has "".
    """
    nodes, rest = tree.nodes.bypass(~removed[tree.nodes.left], ~removed[tree.nodes.right])
    joined = nodes.uniform(tree.labels[rest]) & ~nodes.is_leaf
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
