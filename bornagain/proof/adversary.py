"""The adversary: a local search for counterexamples, by coordinate descent on a class's lead.

The lead of a class over a rival is the difference of their summed scores. The adversary is a
heuristic: if it finds no counterexample, one may still exist.

One pass over the trees gives a row's lead at every level of one feature. Each leaf that the row
can reach by changing that feature adds its lead to a stretch of levels, which takes two entries in
a difference array. With four levels, a tree that gives -1 up to level 1 and +2 above adds
(-1, 0, 3, 0), whose running sum is (-1, -1, 2, 2).
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.splits import has_code
from bornagain.proof.levels import N_MARKS, LevelForest
from bornagain.runtime.jit import i64, inner

POINT = np.dtype([("label", np.int64), ("rival", np.int64), ("lead", np.float64)])


class Adversary(NamedTuple):
    """The adversary's points: rows of levels inside the region `mask`, each with a rival class.

    After `descend`, a point's `profile` holds its lead if it moved to any one level of the region.
    `ends` holds each feature's first level in the region and the one after its last. The missing
    value is not counted there.
    """

    points: np.ndarray
    at: np.ndarray  # (points, features): each point's level
    leaves: np.ndarray  # (points, trees): the leaf that each point reaches
    profile: np.ndarray  # (points, levels)
    mask: np.ndarray
    ends: np.ndarray  # (features, 2)
    listed: np.ndarray  # scratch: some levels of one feature
    random: np.ndarray

    @classmethod
    def of(cls, trees: LevelForest, size: int, seed: int) -> "Adversary":
        n_features, n_levels = len(trees.is_category), int(trees.start[-1])
        return cls(
            np.zeros(size, POINT),
            np.tile(trees.start[:-1], (size, 1)).astype(np.int32),
            np.zeros((size, len(trees.roots)), np.int32),
            np.zeros((size, n_levels)),
            np.zeros(n_levels, bool),
            np.zeros((n_features, 2), np.int64),
            np.zeros(np.diff(trees.start).max(), np.int64),
            np.array([seed % 2**30 + 1]),
        )


@inner
def draw(adversary: Adversary, count: int) -> int:
    """A random whole number below `count`."""
    adversary.random[0] = adversary.random[0] * 48271 % (2**31 - 1)
    return i64(adversary.random[0] * count >> 31)


@inner
def find_ends(adversary: Adversary, trees: LevelForest, feature: int) -> None:
    """Call this after a feature's part of `mask` has changed."""
    first, stop = trees.start[feature], trees.start[feature + 1] - 1
    while first < stop and not adversary.mask[first]:
        first += 1
    while first < stop and not adversary.mask[stop - 1]:
        stop -= 1
    adversary.ends[feature, 0], adversary.ends[feature, 1] = first, stop


@inner
def _goes_left(trees: LevelForest, node: int, level: int) -> bool:
    split = trees.nodes[node]
    if level + 1 == trees.start[split.feature + 1]:
        return bool(split.missing_left)
    if split.cut >= 0:
        return bool(level < split.cut)
    return has_code(trees.sets, i64(~split.cut), level - trees.start[split.feature])


@inner
def follow(adversary: Adversary, trees: LevelForest, point: int, node: int, free: int) -> int:
    """The point's next node that is a leaf, or a split on the feature `free`."""
    while trees.nodes[node].feature != LEAF and trees.nodes[node].feature != free:
        left = _goes_left(trees, node, i64(adversary.at[point, trees.nodes[node].feature]))
        node = node + 1 if left else i64(trees.nodes[node].right)
    return node


@inner
def _lead(adversary: Adversary, trees: LevelForest, point: int, leaf: int) -> float:
    claim = adversary.points[point]
    return float(trees.scores[leaf, claim.label] - trees.scores[leaf, claim.rival])


@inner
def along_line(
    adversary: Adversary,
    trees: LevelForest,
    point: int,
    feature: int,
    node: int,
    first: int,
    stop: int,
) -> None:
    """Add a subtree's leads on the levels from `first` to `stop`, as differences."""
    node = follow(adversary, trees, point, node, feature)
    while trees.nodes[node].feature != LEAF:
        cut = i64(trees.nodes[node].cut)
        if first < cut < stop:
            along_line(adversary, trees, point, feature, node + 1, first, cut)
            first = cut
        child = node + 1 if stop <= cut else i64(trees.nodes[node].right)
        node = follow(adversary, trees, point, child, feature)
    lead = _lead(adversary, trees, point, node)
    adversary.profile[point, first] += lead
    adversary.profile[point, stop] -= lead


@inner
def among_listed(
    adversary: Adversary,
    trees: LevelForest,
    point: int,
    feature: int,
    node: int,
    first: int,
    stop: int,
) -> None:
    """Add a subtree's leads on the levels `listed[first:stop]`, which it reorders."""
    listed, node = adversary.listed, follow(adversary, trees, point, node, feature)
    while trees.nodes[node].feature != LEAF:
        middle = first
        for place in range(first, stop):
            if _goes_left(trees, node, listed[place]):
                listed[middle], listed[place] = listed[place], listed[middle]
                middle += 1
        if first < middle < stop:
            among_listed(adversary, trees, point, feature, node + 1, first, middle)
            first = middle
        child = node + 1 if middle == stop else i64(trees.nodes[node].right)
        node = follow(adversary, trees, point, child, feature)
    lead = _lead(adversary, trees, point, node)
    for place in range(first, stop):
        adversary.profile[point, listed[place]] += lead


@inner
def sweep(adversary: Adversary, trees: LevelForest, point: int, feature: int) -> None:
    """Fill one feature's part of a point's profile."""
    first, stop, missing = (
        adversary.ends[feature, 0],
        adversary.ends[feature, 1],
        trees.start[feature + 1] - 1,
    )
    profile, others, mark = (
        adversary.profile[point],
        adversary.points[point].lead,
        1 << feature % N_MARKS,
    )
    on_line, n_listed = first < stop and not trees.is_category[feature], 0
    for level in range(first, stop + 1):
        profile[level] = 0.0
    if on_line:
        for tree in range(len(trees.roots)):
            if trees.asked[adversary.leaves[point, tree]] & mark:
                others -= _lead(adversary, trees, point, i64(adversary.leaves[point, tree]))
                along_line(adversary, trees, point, feature, i64(trees.roots[tree]), first, stop)
        for level in range(first, stop):
            others += profile[level]
            profile[level] = others
    for level in range(stop if on_line else first, stop + 1):
        listed = level if level < stop else missing
        if adversary.mask[listed]:
            adversary.listed[n_listed], profile[listed] = listed, 0.0
            n_listed += 1
    if n_listed:
        others = adversary.points[point].lead
        for tree in range(len(trees.roots)):
            if trees.asked[adversary.leaves[point, tree]] & mark:
                others -= _lead(adversary, trees, point, i64(adversary.leaves[point, tree]))
                among_listed(
                    adversary, trees, point, feature, i64(trees.roots[tree]), i64(0), n_listed
                )
        for place in range(n_listed):
            profile[adversary.listed[place]] += others


@inner
def settle(adversary: Adversary, trees: LevelForest, point: int, marks: int) -> None:
    """Update the point's leaves and lead after the features in the bit mask `marks` moved.

    A mask of -1 updates every tree.
    """
    claim = adversary.points[point]
    claim.lead = trees.base[claim.label] - trees.base[claim.rival]
    for tree in range(len(trees.roots)):
        if marks == -1 or trees.asked[adversary.leaves[point, tree]] & marks:
            adversary.leaves[point, tree] = follow(
                adversary, trees, point, i64(trees.roots[tree]), i64(LEAF)
            )
        claim.lead += _lead(adversary, trees, point, i64(adversary.leaves[point, tree]))


@inner
def any_level(adversary: Adversary, trees: LevelForest, feature: int) -> int:
    """A random level of a feature inside the region. The two ends are drawn more often."""
    first, stop = adversary.ends[feature, 0], adversary.ends[feature, 1]
    if first == stop:
        return i64(trees.start[feature + 1] - 1)
    level = first + draw(adversary, stop - first)
    if not trees.is_category[feature] and draw(adversary, i64(2)):
        level = first if draw(adversary, i64(2)) else stop - 1
    while not adversary.mask[level]:
        level += 1
    return i64(level)


@inner
def descend(
    adversary: Adversary, trees: LevelForest, point: int, feature: int, noise: float
) -> None:
    """Move a point, from `feature` on, until no one move lowers its lead by more than `noise`.

    It may start outside the region on that first feature only.
    """
    n_features, n_unchanged = len(adversary.ends), 0
    settle(adversary, trees, point, i64(-1))
    while n_unchanged < n_features:
        sweep(adversary, trees, point, feature)
        here = best = i64(adversary.at[point, feature])
        least = adversary.points[point].lead - noise if adversary.mask[here] else np.inf
        for place in range(adversary.ends[feature, 0], adversary.ends[feature, 1] + 1):
            level = place if place < adversary.ends[feature, 1] else trees.start[feature + 1] - 1
            if adversary.profile[point, level] < least and adversary.mask[level]:
                best, least = level, adversary.profile[point, level]
        if best != here:
            adversary.at[point, feature], n_unchanged = best, 0
            settle(adversary, trees, point, 1 << feature % N_MARKS)
        n_unchanged, feature = n_unchanged + 1, (feature + 1) % n_features
