"""Branch and bound on score margins, over boxes of real values.

The box is narrowed by the tests of the tree under check until it is one of that tree's leaves.
There, each forest tree's worst reachable leaf bounds the lead of the leaf's class. If that does
not prove it, the box is split by a test of the forest. Once every forest tree is down to one leaf,
the source library's own arithmetic has the last word.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.scoring import FlatForest, Scoring, decide
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

PROVEN, REFUTED, UNDECIDED = range(3)

SIDE = np.dtype(
    [
        ("low", np.float64),  # inclusive, like `high`; for a category, bounds on its code
        ("high", np.float64),
        ("first_code", np.int64),  # where its codes start in `allowed`, or -1 for a number
        ("missing", np.bool_),
    ],
    align=True,
)
MOVE = np.dtype([("tree", np.int32), ("node", np.int32)])
COUNTS = np.dtype([("n_moves", np.int64), ("steps_left", np.int64)])


class Box(NamedTuple):
    """The box and the search's state. After REFUTED the box is a cell that refutes."""

    sides: np.ndarray  # per feature
    allowed: np.ndarray  # per category
    at: np.ndarray  # per forest tree: the first node whose test the box leaves open
    moves: np.ndarray  # earlier values of `at`, for backing out
    worst: np.ndarray  # (trees, classes): each tree's least lead over each rival
    best: np.ndarray
    totals: np.ndarray
    counts: np.ndarray
    stop: np.ndarray


@inner
def _ways(box: Box, trees: FlatForest, node: int) -> tuple[bool, bool]:
    """Whether some point of the box goes left at a node, and whether some goes right."""
    feature, threshold = trees.feature[node], trees.threshold[node]
    side = box.sides[feature]
    left = right = False
    if side.low <= side.high:
        if side.first_code < 0:
            left, right = side.low <= threshold, side.high > threshold
        else:
            for code in range(int(side.low), int(side.high) + 1):
                if box.allowed[side.first_code + code]:
                    if code == threshold or (code < threshold and not trees.by_equality[feature]):
                        left = True
                    else:
                        right = True
    if side.missing:
        return left or trees.missing_left[node], right or not trees.missing_left[node]
    return left, right


@inner
def _narrow(box: Box, trees: FlatForest, node: int, left: bool) -> int:
    """Keep one side of a test. Returns the place in `allowed` that it cleared, or -1."""
    feature, threshold = trees.feature[node], trees.threshold[node]
    side = box.sides[feature]
    side.missing = side.missing and trees.missing_left[node] == left
    if side.first_code < 0:
        if left:
            side.high = min(side.high, threshold)
        else:
            side.low = max(side.low, np.nextafter(threshold, np.inf))
    elif left:
        side.high = min(side.high, np.floor(threshold))
        if trees.by_equality[feature]:
            side.low = max(side.low, np.ceil(threshold))
    elif not trees.by_equality[feature]:
        side.low = max(side.low, np.floor(threshold) + 1)
    elif side.low <= threshold <= side.high and threshold == np.floor(threshold):
        place = side.first_code + int(threshold)
        if box.allowed[place]:
            box.allowed[place] = False
            return place
    return -1


@inner
def _advance(box: Box, forest: FlatForest, changed: int) -> None:
    """Move every tree past the tests that the box decides, after one feature changed (-1: any)."""
    counts = box.counts[0]
    for tree in range(len(box.at)):
        node = i64(box.at[tree])
        if changed >= 0 and forest.feature[node] != changed:
            continue
        while forest.feature[node] >= 0:
            left, right = _ways(box, forest, node)
            if left and right:
                break
            node = node + 1 if left else i64(forest.right[node])
        if node != box.at[tree]:
            move = box.moves[counts.n_moves]
            move.tree, move.node = tree, box.at[tree]
            counts.n_moves += 1
            box.at[tree] = node


@inner
def _scan(
    box: Box, forest: FlatForest, scores: np.ndarray, tree: int, node: int, label: int
) -> int:
    """Widen a tree's `worst` and `best` by the leaves in reach. Returns the nodes visited."""
    visited = 1
    while forest.feature[node] >= 0:
        left, right = _ways(box, forest, node)
        if left and right:
            visited += _scan(box, forest, scores, tree, node + 1, label)
        node = i64(forest.right[node]) if right else node + 1
        visited += 1
    for rival in range(scores.shape[1]):
        lead = scores[node, label] - scores[node, rival]
        box.worst[tree, rival] = min(box.worst[tree, rival], lead)
        box.best[tree, rival] = max(box.best[tree, rival], lead)
    return visited


@inner
def _closest_rival(box: Box, forest: FlatForest, scoring: Scoring, label: int) -> int:
    """The class with the best chance against `label` in the box, or -1 if none has any."""
    n_classes = len(scoring.base)
    for tree in range(len(box.at)):
        for rival in range(n_classes):
            box.worst[tree, rival], box.best[tree, rival] = np.inf, -np.inf
        visited = _scan(box, forest, scoring.scores, tree, i64(box.at[tree]), label)
        box.counts[0].steps_left -= visited
    closest, least = -1, np.inf
    for rival in range(n_classes):
        lead = scoring.base[label] - scoring.base[rival]
        for tree in range(len(box.at)):
            lead += box.worst[tree, rival]
        wins_tie = scoring.tolerance == 0 and lead == 0 and (label > rival) == scoring.last_wins
        if rival != label and lead <= scoring.tolerance and not wins_tie and lead < least:
            closest, least = rival, lead
    return closest


@inner
def _least_certain_node(box: Box, forest: FlatForest, rival: int) -> int:
    """The open test of the tree whose lead over `rival` varies most, or -1 if none is open."""
    node, widest = -1, -1.0
    for tree in range(len(box.at)):
        spread = box.best[tree, rival] - box.worst[tree, rival]
        if forest.feature[box.at[tree]] >= 0 and spread > widest:
            node, widest = i64(box.at[tree]), spread
    return node


@inner
def _check(
    box: Box, forest: FlatForest, scoring: Scoring, tree: FlatForest, labels: np.ndarray, node: int
) -> int:
    counts = box.counts[0]
    if box.stop[0] or counts.steps_left <= 0:
        return UNDECIDED
    owner, test, after_left, after_right = tree, node, node + 1, i64(tree.right[node])
    if tree.feature[node] < 0:
        rival = _closest_rival(box, forest, scoring, i64(labels[node]))
        if rival < 0:
            return PROVEN
        owner, test = forest, _least_certain_node(box, forest, rival)
        after_left = after_right = node
        if test < 0:
            return PROVEN if decide(scoring, box.at, box.totals) == labels[node] else REFUTED

    side = box.sides[owner.feature[test]]
    low, high, missing, n_moves = side.low, side.high, side.missing, counts.n_moves
    ways = _ways(box, owner, test)
    for way in range(2):
        if not ways[way]:
            continue
        cleared = _narrow(box, owner, test, way == 0)
        _advance(box, forest, i64(owner.feature[test]))
        outcome = _check(box, forest, scoring, tree, labels, after_right if way else after_left)
        if outcome != PROVEN:
            return outcome
        side.low, side.high, side.missing = low, high, missing
        if cleared >= 0:
            box.allowed[cleared] = True
        while counts.n_moves > n_moves:
            counts.n_moves -= 1
            box.at[box.moves[counts.n_moves].tree] = box.moves[counts.n_moves].node
    return PROVEN


@kernel
def check(
    box: Box, forest: FlatForest, scoring: Scoring, tree: FlatForest, labels: np.ndarray
) -> int:
    """Whether the forest gives the class in `labels` on every leaf of `tree` inside the box."""
    _advance(ref(box), ref(forest), i64(-1))
    return _check(ref(box), ref(forest), ref(scoring), ref(tree), labels, i64(0))
