"""Choose the split to branch on: the one on which the trees' worst leaves conflict most.

The bound is loose because each tree picks its own worst leaf. Every split on the path to such a
leaf is a candidate, and the path takes one of its sides. If a branch rules that side out, the
bound rises by up to the gap between the split's two children, which is called the side's regret.
The best split is the one whose two branches both rule out much regret.

Say that the paths take x ≤ 2 with a regret of 3, x > 5 with 4, and y ≤ 1 with 9. Branching at x ≤ 2
gains 4 on the left and 3 on the right, a product of 12. No path conflicts with y ≤ 1, so its left
branch would leave the bound where it is, and it scores lower.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.splits import FlatForest
from bornagain.proof.box import Box
from bornagain.proof.restricted_forest import RestrictedForest
from bornagain.runtime.jit import i64, inner

# Both are shares of the slack. Without them, a split between equal leaves would have no regret, and
# a split that gains in one branch would score no higher than one that gains in neither.
_LEAST_REGRET = 0.03
_LEAST_COST = 0.01
_FADING = 0.8  # per level: a tree can avoid a deep split by taking another path above it

BITS = 32
# The powers of two below 2**36 all leave different remainders modulo 37.
_EXPONENT = np.zeros(37, np.int64)
_EXPONENT[2 ** np.arange(BITS) % 37] = np.arange(BITS)


class BranchScores(NamedTuple):
    """Scratch space, per distinct split. `regret` and `is_candidate` are zero between calls."""

    regret: np.ndarray  # (splits, 2): of the paths that go left, and of those that go right
    is_candidate: np.ndarray  # BITS bits in each entry
    candidates: np.ndarray  # the candidate splits, in their sorted order
    on_line: np.ndarray  # per feature: whether its splits are nested, in their sorted order


@inner
def collect(
    branching: BranchScores, restricted: RestrictedForest, roots: np.ndarray, slack: float
) -> int:
    """Add up the regrets on each tree's worst path. Returns the number of candidate splits."""
    for root in roots:
        node = restricted.nodes[root]
        weight = 1.0
        while node.split != LEAF:
            right = node.gap < 0
            branching.regret[node.split, i64(right)] += weight * (
                abs(node.gap) + _LEAST_REGRET * slack
            )
            weight *= _FADING
            branching.is_candidate[node.split // BITS] |= 1 << i64(node.split % BITS)
            node = restricted.nodes[node.right if right else node.left]
            restricted.work[0].steps_left -= 1
    count = 0
    for word in range(len(branching.is_candidate)):
        while branching.is_candidate[word]:
            lowest = branching.is_candidate[word] & -branching.is_candidate[word]
            branching.is_candidate[word] ^= lowest
            branching.candidates[count] = word * BITS + _EXPONENT[lowest % 37]
            count += 1
    return count


@inner
def _among_sets(
    branching: BranchScores, box: Box, splits: FlatForest, split: int, others: np.ndarray
) -> tuple[float, float]:
    """The regret of going left at a split on a category, and of going right."""
    feature, if_left, if_right = splits.feature[split], 0.0, 0.0
    for other in others:
        both = only_here = only_there = neither = False
        for word in range(box.sides[feature].n_words):
            allowed = box.allowed[feature, word]
            here, there = splits.sets[splits.set[split], word], splits.sets[splits.set[other], word]
            both |= allowed & here & there != 0
            only_here |= allowed & here & ~there != 0
            only_there |= allowed & ~here & there != 0
            neither |= allowed & ~here & ~there != 0
        for_left, for_right = branching.regret[other, 0], branching.regret[other, 1]
        if_left += for_left * (not both) + for_right * (not only_here)
        if_right += for_left * (not only_there) + for_right * (not neither)
    return if_left, if_right


@inner
def choose(
    branching: BranchScores,
    restricted: RestrictedForest,
    box: Box,
    splits: FlatForest,
    roots: np.ndarray,
    slack: float,
) -> tuple[int, bool]:
    """The best split, and whether its left side is the more likely to hold a counterexample.

    The split is LEAF if every tree is a leaf. `slack` is how far the bound still has to rise.
    """
    return weigh(branching, box, splits, collect(branching, restricted, roots, slack), slack)


@inner
def weigh(
    branching: BranchScores, box: Box, splits: FlatForest, count: int, slack: float
) -> tuple[int, bool]:
    """Score the `count` collected candidates, return the best as `choose` does, and clear them."""
    best, best_merit, left_first, start = i64(LEAF), -1.0, True, 0
    while start < count:
        feature, stop, above, below = splits.feature[branching.candidates[start]], start, 0.0, 0.0
        while stop < count and splits.feature[branching.candidates[stop]] == feature:
            above += branching.regret[branching.candidates[stop], 1]
            stop += 1
        for split in branching.candidates[start:stop]:
            below += branching.regret[split, 0]
            if_left, if_right = above, below
            above -= branching.regret[split, 1]
            if not branching.on_line[feature]:
                if_left, if_right = _among_sets(
                    branching, box, splits, split, branching.candidates[start:stop]
                )
            merit = (if_left + _LEAST_COST * slack) * (if_right + _LEAST_COST * slack)
            if merit > best_merit:
                best, best_merit, left_first = split, merit, if_left <= if_right
        start = stop
    for split in branching.candidates[:count]:
        branching.regret[split, 0] = branching.regret[split, 1] = 0.0
    return best, left_first
