"""Two paired trees as one tree of their difference, stored in the restricted forest.

Suppose that the first forest gives class a and the second gives b. Then, from the first to the
second, the lead of a over b must have fallen. A leaf of the difference holds that lead's gain for
one leaf of each tree, so the claim is impossible wherever the gains cannot add up to a loss.

With leads at the leaves, only the part where the two trees differ is left:

      first            second          difference
      x ≤ 2            x ≤ 2             x ≤ 2
      /   \\            /   \\             /   \\
    y ≤ 1  +3        y ≤ 1  +5          0     +2
    /   \\            /   \\
   -1   +1          -1   +1

A gain of nearly nothing can still be rounded into a loss. But rounding is monotone: if two forests
add in the same order, and no tree lowers a's score or raises b's, neither do the rounded sums.
A leaf of that kind is *steady*. Every other leaf pays a `penalty` that covers all the rounding, so
gains that add up to zero or more are either all steady, or large enough.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.scoring import Scoring
from bornagain.model.splits import FlatForest
from bornagain.proof.box import Box, narrow, restore, ways
from bornagain.proof.restricted_forest import RestrictedForest, join
from bornagain.runtime.jit import i64, inner


class Gains(NamedTuple):
    """The settings of a difference. `classes` is (2 forests, 2): each one's index of a and b.

    Once `most_nodes` are in use, a subtree is replaced by one leaf with its worst gain.
    """

    classes: np.ndarray
    penalty: int
    most_nodes: int
    stop: np.ndarray


@inner
def constant(restricted: RestrictedForest, gain: int) -> int:
    """A new leaf of a difference."""
    work = restricted.work[0]
    node = restricted.nodes[work.n_nodes]
    node.split, node.left, node.marks, node.worst = LEAF, 0, 0, gain
    work.n_nodes += 1
    return work.n_nodes - 1


@inner
def _is_steady(scores: np.ndarray, scoring: Scoring, one: int, other: int, a: int, b: int) -> bool:
    if len(scoring.steps):  # the one summed score must not move from a towards b
        return bool((scores[other, 1] - scores[one, 1]) * (b - a) <= 0)
    if scoring.softmax:  # how two classes round there depends on all the others
        alike = True
        for label in range(scores.shape[1]):
            alike &= scores[one, label] == scores[other, label]
        return alike
    return bool(scores[other, a] >= scores[one, a] and scores[other, b] <= scores[one, b])


@inner
def _gain(
    gains: Gains, restricted: RestrictedForest, scoring: Scoring, one: int, other: int
) -> int:
    a, b, points = i64(gains.classes[0, 0]), i64(gains.classes[0, 1]), restricted.points
    gain = points[other, gains.classes[1, 0]] - points[other, gains.classes[1, 1]]
    gain -= points[one, a] - points[one, b]
    if gains.penalty and not _is_steady(restricted.scores, scoring, one, other, a, b):
        gain -= gains.penalty
    return i64(gain)


@inner
def _next_split(box: Box, forest: FlatForest, node: int) -> int:
    """The first node from here down that is a leaf, or that divides the region."""
    while forest.feature[node] != LEAF:
        left, right = ways(box, forest, node)
        if left and right:
            break
        node = node + 1 if left else i64(forest.right[node])
    return node


@inner
def difference(
    gains: Gains,
    restricted: RestrictedForest,
    box: Box,
    forest: FlatForest,
    scoring: Scoring,
    one: int,
    other: int,
    height: int,
) -> int:
    """Build the gain from one subtree to another. The result is invalid if the steps ran out."""
    work = restricted.work[0]
    work.steps_left = 0 if gains.stop[0] else work.steps_left - 2
    if work.steps_left <= 0:
        return constant(restricted, i64(0))
    one, other = _next_split(box, forest, one), _next_split(box, forest, other)
    node = one if forest.feature[one] != LEAF else other
    feature, start = i64(forest.feature[node]), work.n_nodes
    if feature == LEAF:
        return constant(restricted, _gain(gains, restricted, scoring, one, other))
    was = box.sides[feature].low, box.sides[feature].high, box.sides[feature].missing
    left = right = i64(0)
    for side in range(2):
        higher = narrow(box, forest, node, side == 0, height)
        left, right = right, difference(gains, restricted, box, forest, scoring, one, other, higher)
        restore(box, feature, was, height)
    root = join(restricted, i64(restricted.split_of[node]), left, right)
    if root != left and work.n_nodes <= gains.most_nodes:
        return root
    work.n_nodes = start
    return constant(restricted, restricted.nodes[root].worst)
