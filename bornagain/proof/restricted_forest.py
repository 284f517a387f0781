"""What is left of a forest inside a region, with a bound on one class's lead over one rival.

Every node knows the worst lead of the leaves below it, so the roots add up to a lower bound.
Narrowing the region rebuilds only the paths to the splits that it decides; the rest is shared with
the wider region's trees, which stay as they were. New nodes go on a stack, so undoing is free.

With leads at the leaves, narrowing to x ≤ 2 turns the tree on the left, whose worst lead is -4,
into the one on the right. It makes one node, and shares the subtree on z:

        y ≤ 1                     y ≤ 1
       /     \\                   /     \\
    x ≤ 5    z ≤ 0              +3     z ≤ 0
    /   \\    /   \\                     /   \\
   +3   -4  +1   +2                   +1   +2
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.splits import FlatForest
from bornagain.proof.box import Box, ways
from bornagain.runtime.jit import i64, inner

NODE = np.dtype(
    [
        ("split", np.int32),  # among the distinct splits, or LEAF
        ("left", np.int32),  # at a leaf, its index in the forest
        ("right", np.int32),
        ("gap", np.float32),  # the right child's worst lead less the left's
        ("worst", np.int64),
        ("marks", np.int64),  # those of all splits at and below this node
    ]
)
WORK = np.dtype(
    [
        (name, np.int64)
        for name in (
            "n_nodes",  # in use
            "steps_left",
            "label",
            "rival",
            "first",  # the last narrowing may have decided the splits from here...
            "stop",  # ...to here,
            "marks",  # which have these marks
        )
    ]
)


class RestrictedForest(NamedTuple):
    """Its nodes refer to the forest's distinct splits, sorted by feature and threshold.

    Each split has a mark: one bit, which it shares with its neighbours in that order. The marks of
    a subtree show at once that a narrowing cannot have changed it.
    """

    nodes: np.ndarray
    work: np.ndarray
    split_of: np.ndarray  # per node of the forest
    mark: np.ndarray  # per split
    points: np.ndarray  # (forest nodes, classes) int64: the scores in fixed point
    scores: np.ndarray


@inner
def _leaf(restricted: RestrictedForest, leaf: int) -> int:
    work = restricted.work[0]
    node = restricted.nodes[work.n_nodes]
    node.split, node.left, node.marks = LEAF, leaf, 0
    node.worst = restricted.points[leaf, work.label] - restricted.points[leaf, work.rival]
    work.n_nodes += 1
    return work.n_nodes - 1


@inner
def join(restricted: RestrictedForest, split: int, left: int, right: int) -> int:
    one, other, work = restricted.nodes[left], restricted.nodes[right], restricted.work[0]
    if one.split == LEAF and other.split == LEAF and one.worst == other.worst:
        alike = True
        for label in range(restricted.scores.shape[1]):
            alike &= restricted.scores[one.left, label] == restricted.scores[other.left, label]
        if alike:
            return left
    node = restricted.nodes[work.n_nodes]
    node.split, node.left, node.right = split, left, right
    node.gap, node.worst = other.worst - one.worst, min(one.worst, other.worst)
    node.marks = restricted.mark[split] | one.marks | other.marks
    work.n_nodes += 1
    return work.n_nodes - 1


@inner
def cut_out(restricted: RestrictedForest, box: Box, forest: FlatForest, node: int) -> int:
    """Copy the part of a subtree of the original forest that the box reaches. Returns its root."""
    while forest.feature[node] != LEAF:
        restricted.work[0].steps_left -= 1
        left, right = ways(box, forest, node)
        if left and right:
            one = cut_out(restricted, box, forest, node + 1)
            other = cut_out(restricted, box, forest, i64(forest.right[node]))
            return join(restricted, i64(restricted.split_of[node]), one, other)
        node = node + 1 if left else i64(forest.right[node])
    return _leaf(restricted, node)


@inner
def cut_down(
    restricted: RestrictedForest, box: Box, splits: FlatForest, at: int, enough: int
) -> int:
    """Restrict an already restricted subtree to a box that was just narrowed. Returns its root.

    A subtree whose worst lead is over `enough` is left as it is. Should it ever hold its tree's
    worst leaf, the claim is proven there, so its splits are never asked.
    """
    work = restricted.work[0]
    while True:
        node = restricted.nodes[at]
        if node.marks & work.marks == 0 or node.worst > enough:
            return at
        work.steps_left -= 1
        if not work.first <= node.split < work.stop:
            break
        left, right = ways(box, splits, i64(node.split))
        if left and right:
            break
        at = i64(node.left if left else node.right)
    one, other = i64(node.left), i64(node.right)
    if restricted.nodes[one].marks & work.marks:
        one = cut_down(restricted, box, splits, one, enough)
    if restricted.nodes[other].marks & work.marks:
        other = cut_down(restricted, box, splits, other, enough)
    if one == node.left and other == node.right:
        return at
    return join(restricted, i64(node.split), one, other)
