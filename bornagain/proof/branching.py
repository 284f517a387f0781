"""Which split to branch on: the one on which the trees' worst leaves disagree most.

The bound is loose because each tree picks its own worst leaf. On the way to that leaf, each split
wishes for one side, with a regret of the gap between its children. A branch disappoints the wishes
that it rules out, and the best split is the one whose two branches both disappoint much.

Say that x ≤ 2 is wished with a regret of 3, x > 5 with 4, and y ≤ 1 with 9. Branching at x ≤ 2
costs 4 on the left and 3 on the right, a product of 12. Nothing opposes y ≤ 1, so its left branch
would leave the bound where it is, and it loses.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.splits import FlatForest
from bornagain.proof.box import Box
from bornagain.proof.restricted_forest import RestrictedForest
from bornagain.runtime.jit import i64, inner

# Both are shares of what the bound lacks. Without them, equal leaves would wish for nothing, and
# a split that only one side opposes would be no better than one that neither does.
_LEAST_REGRET = 0.03
_LEAST_COST = 0.01
_FADING = 0.8  # per level: a tree can dodge a deep wish by turning off earlier

BITS = 32
# The powers of two below 2**36 all leave different remainders modulo 37.
_EXPONENT = np.zeros(37, np.int64)
_EXPONENT[2 ** np.arange(BITS) % 37] = np.arange(BITS)


class BranchScores(NamedTuple):
    """Scratch space, per distinct split. `regret` and `is_wished` are all zero between calls."""

    regret: np.ndarray  # (splits, 2): of the wishes for left, and for right
    is_wished: np.ndarray  # BITS bits in each entry
    wished: np.ndarray
    on_line: np.ndarray  # per feature: whether its splits are nested, in their sorted order


@inner
def collect(
    wishes: BranchScores, remnant: RestrictedForest, roots: np.ndarray, slack: float
) -> int:
    """Add up the wishes, and list the wished splits in order. Returns their number."""
    for root in roots:
        node = remnant.nodes[root]
        weight = 1.0
        while node.split != LEAF:
            right = node.gap < 0
            wishes.regret[node.split, i64(right)] += weight * (
                abs(node.gap) + _LEAST_REGRET * slack
            )
            weight *= _FADING
            wishes.is_wished[node.split // BITS] |= 1 << i64(node.split % BITS)
            node = remnant.nodes[node.right if right else node.left]
            remnant.work[0].steps_left -= 1
    count = 0
    for word in range(len(wishes.is_wished)):
        while wishes.is_wished[word]:
            lowest = wishes.is_wished[word] & -wishes.is_wished[word]
            wishes.is_wished[word] ^= lowest
            wishes.wished[count] = word * BITS + _EXPONENT[lowest % 37]
            count += 1
    return count


@inner
def _among_sets(
    wishes: BranchScores, extent: Box, splits: FlatForest, split: int, others: np.ndarray
) -> tuple[float, float]:
    """The regret of going left at a split on a category, and of going right."""
    feature, if_left, if_right = splits.feature[split], 0.0, 0.0
    for other in others:
        both = only_here = only_there = neither = False
        for word in range(extent.sides[feature].n_words):
            allowed = extent.allowed[feature, word]
            here, there = splits.sets[splits.set[split], word], splits.sets[splits.set[other], word]
            both |= allowed & here & there != 0
            only_here |= allowed & here & ~there != 0
            only_there |= allowed & ~here & there != 0
            neither |= allowed & ~here & ~there != 0
        for_left, for_right = wishes.regret[other, 0], wishes.regret[other, 1]
        if_left += for_left * (not both) + for_right * (not only_here)
        if_right += for_left * (not only_there) + for_right * (not neither)
    return if_left, if_right


@inner
def choose(
    wishes: BranchScores,
    remnant: RestrictedForest,
    extent: Box,
    splits: FlatForest,
    roots: np.ndarray,
    slack: float,
) -> tuple[int, bool]:
    """A split, or LEAF if every tree is a leaf, and whether left is the likelier to refute.

    `slack` is what the bound lacks.
    """
    return weigh(wishes, extent, splits, collect(wishes, remnant, roots, slack), slack)


@inner
def weigh(
    wishes: BranchScores, extent: Box, splits: FlatForest, count: int, slack: float
) -> tuple[int, bool]:
    """`choose` among the wishes that were collected, which it clears."""
    best, best_merit, left_first, start = i64(LEAF), -1.0, True, 0
    while start < count:
        feature, stop, above, below = splits.feature[wishes.wished[start]], start, 0.0, 0.0
        while stop < count and splits.feature[wishes.wished[stop]] == feature:
            above += wishes.regret[wishes.wished[stop], 1]
            stop += 1
        for split in wishes.wished[start:stop]:
            below += wishes.regret[split, 0]
            if_left, if_right = above, below
            above -= wishes.regret[split, 1]
            if not wishes.on_line[feature]:
                if_left, if_right = _among_sets(
                    wishes, extent, splits, split, wishes.wished[start:stop]
                )
            merit = (if_left + _LEAST_COST * slack) * (if_right + _LEAST_COST * slack)
            if merit > best_merit:
                best, best_merit, left_first = split, merit, if_left <= if_right
        start = stop
    for split in wishes.wished[:count]:
        wishes.regret[split, 0] = wishes.regret[split, 1] = 0.0
    return best, left_first
