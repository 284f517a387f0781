"""The adversary's part in a reason: where it starts, and what is not worth the prover's time.

To widen one feature, the region is opened fully on it and then gives way to each objection. Say
that the row is at level 2, and that a point's lead along the feature is (4, -1, 3, 2, -5, 6). The
levels 1 and 4 fail, and a range has no gaps, so 2 and 3 are left to prove.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.splits import has_code
from bornagain.proof.adversary import Swarm, any_level, descend, find_ends, settle
from bornagain.proof.levels import LevelForest
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

_FADING = 0.7  # of a test's weight, per level of its tree


class Hearing(NamedTuple):
    """A point objects if its lead over a rival is below that rival's `bar`."""

    row: np.ndarray  # the case, as levels
    feature: int  # the one that has been opened
    bar: np.ndarray
    gives_way: bool  # or else the first objection ends the hearing
    n_tries: int  # per rival
    noise: float
    stop: np.ndarray


@kernel
def enclose(swarm: Swarm, trees: LevelForest, weight: np.ndarray) -> None:
    """Narrow the mask to where no tree leaves the first point's leaf, and weigh each feature.

    A tested feature keeps either its missing value or others, so that it reads as one condition.
    """
    settle(ref(swarm), ref(trees), i64(0), i64(-1))
    for feature in range(len(weight)):
        find_ends(ref(swarm), ref(trees), feature)
    for tree in range(len(trees.roots)):
        node, share = i64(trees.roots[tree]), 1.0
        while trees.nodes[node].feature != LEAF:
            fork = trees.nodes[node]
            left, first = swarm.leaves[0, tree] < fork.right, trees.start[fork.feature]
            if fork.cut < 0:
                for code in range(trees.start[fork.feature + 1] - 1 - first):
                    swarm.mask[first + code] &= has_code(trees.sets, i64(~fork.cut), code) == left
            elif left:
                swarm.ends[fork.feature, 1] = min(swarm.ends[fork.feature, 1], fork.cut)
            else:
                swarm.ends[fork.feature, 0] = max(swarm.ends[fork.feature, 0], fork.cut)
            weight[fork.feature] += share
            node, share = node + 1 if left else i64(fork.right), _FADING * share
    for feature in range(len(weight)):
        missing = trees.start[feature + 1] - 1
        if weight[feature]:
            swarm.mask[missing] = swarm.at[0, feature] == missing
            for level in range(trees.start[feature], missing):
                inside = swarm.ends[feature, 0] <= level < swarm.ends[feature, 1]
                swarm.mask[level] &= inside and not swarm.mask[missing]


@inner
def _give_way(hearing: Hearing, swarm: Swarm, trees: LevelForest, bar: float) -> None:
    feature = hearing.feature
    for step in (-1, 1):
        level, closed = hearing.row[feature] + step, False
        while swarm.ends[feature, 0] <= level < swarm.ends[feature, 1]:
            fails = swarm.profile[0, level] < bar
            closed = fails or (closed and not trees.is_category[feature])
            swarm.mask[level] &= not closed
            level += step
    find_ends(swarm, trees, feature)


@kernel
def oppose(hearing: Hearing, swarm: Swarm, trees: LevelForest) -> float:
    """The least that a lead was over its bar, so negative after an objection.

    The first try against each rival starts at the row, and the others anywhere in the region.
    """
    points, forest, claim = ref(swarm), ref(trees), swarm.points[0]
    for feature in range(len(hearing.row)):
        find_ends(points, forest, feature)
    least = np.inf
    for attempt in range(hearing.n_tries * len(hearing.bar)):
        claim.rival = attempt % len(hearing.bar)
        if claim.rival == claim.label:
            continue
        for feature in range(len(hearing.row)):
            fresh = attempt >= len(hearing.bar)
            level = any_level(points, forest, feature) if fresh else i64(hearing.row[feature])
            swarm.at[0, feature] = level
        while not hearing.stop[0]:
            descend(points, forest, i64(0), hearing.feature, hearing.noise)
            least = min(least, claim.lead - hearing.bar[claim.rival])
            if claim.lead >= hearing.bar[claim.rival]:
                break
            if not hearing.gives_way:
                return least
            _give_way(ref(hearing), points, forest, hearing.bar[claim.rival])
            if swarm.mask[swarm.at[0, hearing.feature]]:
                break
    return least
