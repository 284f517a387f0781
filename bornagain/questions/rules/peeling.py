"""Shrink a region, one cut at a time, until the adversary finds no other class in it.

This is peeling as in PRIM, the patient rule induction method, with counterexamples as the guide.
Each step takes the cut that raises the failing points' lowest leads most, for the rows that it
loses. Say that a point has leads of (-3, -1, +2) on three levels, which hold (10, 10, 80) rows.
Cutting off the first level gains 2 at a cost of log(100/90), which is 19 for each unit of cost.
Cutting off two gains 3, since a lead counts only up to 0, at a cost of log(100/80), which is 13 for
each unit. So the first level is cut off, and the point descends again in what is left.
"""

import math
from typing import NamedTuple

import numpy as np

from bornagain.proof.adversary import Adversary, any_level, descend, draw, find_ends
from bornagain.proof.levels import LevelForest
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

SETTINGS = np.dtype(
    [
        ("label", np.int64),
        ("max_features", np.int64),
        ("least_rows", np.int64),  # the search gives up below this
        ("n_tries", np.int64),  # restarts of the adversary that must all find nothing
        ("core_holds", np.int64),  # whether the core is known to need no more search
        ("n_rows", np.int64),  # inside the region; they come first in `inside`
        ("feature_cost", np.float64),  # the cost of a feature that is new to the rule
        ("cut_cost", np.float64),  # the cost of any cut
        ("noise", np.float64),
        ("best_score", np.float64),
        ("best_feature", np.int64),
        ("best_way", np.int64),
        ("best_kept", np.int64),
    ]
)
UPWARDS, DOWNWARDS, MISSING_ONLY = range(3)


class PeelingState(NamedTuple):
    """The settings and scratch space of one peeling. Masks have an entry per level."""

    settings: np.ndarray
    min_lead: np.ndarray  # per rival: a point with a lead up to this is a counterexample
    core: np.ndarray  # mask of the levels that must stay
    used: np.ndarray  # per feature: whether the rule has it
    feature_weight: np.ndarray  # per feature: a factor on the score of its cuts
    rows: np.ndarray  # (rows, features) levels of the rows that count
    inside: np.ndarray
    counts: np.ndarray  # per level: the rows inside
    order: np.ndarray  # one feature's levels, those to keep first
    score: np.ndarray  # per level of one feature
    failing: np.ndarray  # the points that are counterexamples
    least: np.ndarray  # per failing point: its lowest lead on the levels that are kept
    stop: np.ndarray


@inner
def _arrange(
    peeling: PeelingState,
    adversary: Adversary,
    trees: LevelForest,
    feature: int,
    way: int,
    n_failing: int,
) -> int:
    """Order the levels of a feature that a cut may keep. Returns their number."""
    first, stop, missing = (
        adversary.ends[feature, 0],
        adversary.ends[feature, 1],
        trees.start[feature + 1] - 1,
    )
    if not trees.is_category[feature]:
        if way == MISSING_ONLY:
            peeling.order[0] = missing
            return i64(adversary.mask[missing])
        for place in range(stop - first):
            peeling.order[place] = first + place if way == UPWARDS else stop - 1 - place
        return i64(stop - first)
    count = 0
    for level in range(first, missing + 1):
        if adversary.mask[level]:
            score, harmless = 0.0, True
            for point in peeling.failing[:n_failing]:
                score += adversary.profile[point, level]
                harmless &= (
                    adversary.profile[point, level]
                    > peeling.min_lead[adversary.points[point].rival]
                )
            score, place = np.inf if harmless or peeling.core[level] else score, count
            while place and peeling.score[place - 1] < score:
                peeling.order[place], peeling.score[place] = (
                    peeling.order[place - 1],
                    peeling.score[place - 1],
                )
                place -= 1
            peeling.order[place], peeling.score[place] = level, score
            count += 1
    return count


@inner
def _weigh_cuts(
    peeling: PeelingState,
    adversary: Adversary,
    trees: LevelForest,
    feature: int,
    way: int,
    n_failing: int,
) -> None:
    """Note the best cut that keeps the first levels of one order, if it is the best so far."""
    settings, count = (
        peeling.settings[0],
        _arrange(peeling, adversary, trees, feature, way, n_failing),
    )
    core_left, rows, gain = 0, 0, 0.0
    for level in range(trees.start[feature], trees.start[feature + 1]):
        core_left += peeling.core[level]
    for place in range(n_failing):
        claim = adversary.points[peeling.failing[place]]
        peeling.least[place] = peeling.min_lead[claim.rival] + 4 * settings.noise
        gain += peeling.least[place] - claim.lead
    cost = settings.cut_cost + settings.feature_cost * (not peeling.used[feature])
    feature_weight = peeling.feature_weight[feature]
    for kept in range(count):
        level = peeling.order[kept]
        for place in range(n_failing):
            lead = adversary.profile[peeling.failing[place], level]
            if lead < peeling.least[place]:
                gain -= peeling.least[place] - lead
                peeling.least[place] = lead
        if gain <= settings.noise:
            return
        rows, core_left = rows + peeling.counts[level], core_left - peeling.core[level]
        if (
            core_left == 0
            and rows >= settings.least_rows
            and gain * feature_weight >= settings.best_score * cost
        ):
            score = gain * feature_weight / (math.log((settings.n_rows + 1) / (rows + 1)) + cost)
            if score >= settings.best_score:
                settings.best_score, settings.best_feature = score, feature
                settings.best_way, settings.best_kept = way, kept + 1


@inner
def _cut(peeling: PeelingState, adversary: Adversary, trees: LevelForest, n_failing: int) -> int:
    """Make the best cut. Returns its feature, or -1 if no cut that is allowed helps."""
    settings, n_used = peeling.settings[0], 0
    settings.best_score, settings.best_feature = 0.0, -1
    for feature in range(len(peeling.used)):
        n_used += peeling.used[feature]
    for feature in range(len(peeling.used)):
        if peeling.used[feature] or n_used < settings.max_features:
            for way in range(1 if trees.is_category[feature] else 3):
                _weigh_cuts(peeling, adversary, trees, feature, way, n_failing)
    feature = settings.best_feature
    if feature < 0:
        return -1
    _arrange(peeling, adversary, trees, feature, settings.best_way, n_failing)
    for level in range(trees.start[feature], trees.start[feature + 1]):
        adversary.mask[level] = False
    for level in peeling.order[: settings.best_kept]:
        adversary.mask[level] = True
    find_ends(adversary, trees, feature)
    peeling.used[feature], n_rows = True, 0
    for row in peeling.inside[: settings.n_rows]:
        if adversary.mask[peeling.rows[row, feature]]:
            peeling.inside[n_rows] = row
            n_rows += 1
        else:
            for level in peeling.rows[row]:
                peeling.counts[level] -= 1
    settings.n_rows = n_rows
    return i64(feature)


@inner
def _count_rows(peeling: PeelingState, adversary: Adversary) -> None:
    settings = peeling.settings[0]
    settings.n_rows = 0
    for level in range(len(peeling.counts)):
        peeling.counts[level] = 0
    for row in range(len(peeling.rows)):
        inside = True
        for level in peeling.rows[row]:
            inside &= adversary.mask[level]
        if inside:
            peeling.inside[settings.n_rows] = row
            settings.n_rows += 1
            for level in peeling.rows[row]:
                peeling.counts[level] += 1


@inner
def _start(
    peeling: PeelingState, adversary: Adversary, trees: LevelForest, point: int, renewal: int
) -> None:
    """Put a point inside the region, with about `renewal` in 8 features at random, and descend."""
    claim, n_features = adversary.points[point], len(adversary.ends)
    for feature in range(n_features):
        if not adversary.mask[adversary.at[point, feature]] or draw(adversary, i64(8)) < renewal:
            adversary.at[point, feature] = any_level(adversary, trees, feature)
    claim.label = peeling.settings[0].label
    if renewal == 8 or claim.rival == claim.label:
        claim.rival = (claim.label + 1 + draw(adversary, len(trees.base) - 1)) % len(trees.base)
    descend(adversary, trees, point, draw(adversary, n_features), peeling.settings[0].noise)


@inner
def _fails(peeling: PeelingState, adversary: Adversary, point: int) -> bool:
    return bool(adversary.points[point].lead <= peeling.min_lead[adversary.points[point].rival])


@inner
def _peel(peeling: PeelingState, adversary: Adversary, trees: LevelForest) -> bool:
    settings, size, n_tries = peeling.settings[0], len(adversary.points), 0
    for feature in range(len(adversary.ends)):
        find_ends(adversary, trees, feature)
    _count_rows(peeling, adversary)
    for point in range(size):
        _start(peeling, adversary, trees, point, i64(0))
    while not peeling.stop[0]:
        n_failing = 0
        for point in range(size):
            copied = False
            for other in peeling.failing[:n_failing]:
                copied |= adversary.points[other].lead == adversary.points[point].lead
            if (copied and draw(adversary, i64(2))) or not _fails(peeling, adversary, point):
                _start(peeling, adversary, trees, point, i64(8 if draw(adversary, i64(2)) else 3))
                n_tries += 1
            if _fails(peeling, adversary, point):
                peeling.failing[n_failing] = point
                n_failing += 1
        if n_failing == 0:
            if n_tries >= settings.n_tries:
                return True
            continue
        feature, n_tries = _cut(peeling, adversary, trees, n_failing), 0
        if feature < 0:
            return False
        only_core = True
        for level in range(len(adversary.mask)):
            only_core &= peeling.core[level] or not adversary.mask[level]
        if only_core and settings.core_holds:
            return True
        for point in range(size):
            if not adversary.mask[adversary.at[point, feature]]:
                descend(adversary, trees, point, feature, settings.noise)
    return False


@kernel
def peel(peeling: PeelingState, adversary: Adversary, trees: LevelForest) -> bool:
    """Narrow `adversary.mask`, or return False. The points start where they were left."""
    return _peel(ref(peeling), ref(adversary), ref(trees))
