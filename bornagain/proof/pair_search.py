"""Branch and bound on two forests: can the first give one class where the second gives another?

Several bounds are kept, and any one of them rules a region out: the gain of `differences`, and in
each forest each rival's lead over that forest's class. The search branches for the bound that is
nearest to success. Once every tree is down to one leaf, the libraries' own arithmetic decides.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.scoring import Scoring, decide
from bornagain.model.splits import FlatForest
from bornagain.proof.box import Box, narrow, restore
from bornagain.proof.branch_and_bound import (
    FULL,
    PROVEN,
    REFUTED,
    UNDECIDED,
    SearchState,
    note_decided,
)
from bornagain.proof.branching import BranchScores, choose
from bornagain.proof.differences import Gains, constant, difference
from bornagain.proof.restricted_forest import RestrictedForest, cut_down, cut_out
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

TOO_DEEP = FULL + 1
_FADING = 0.8


class Bounds(NamedTuple):
    """Bound 0 is the gain. Each other one is the lead of `rival` in the forest `side`.

    A row of `SearchState.roots` holds all trees of one bound after another. The joint forest holds
    the first forest's trees, then as many of the second's.
    """

    side: np.ndarray
    rival: np.ndarray
    slack: np.ndarray  # (levels of the search, bounds): what each bound must rise by more than
    wanted: np.ndarray  # per forest: its class
    n_trees: np.ndarray  # per forest, without the trees that only pad it
    differs: np.ndarray  # per pair of trees: false if its gain is known to be a steady 0


@inner
def _possible_rise(restricted: RestrictedForest, roots: np.ndarray) -> float:
    """Roughly how far branching can raise a bound. Negative if every tree is a leaf."""
    rise, all_leaves = 0.0, True
    for root in roots:
        node, weight = restricted.nodes[root], 1.0
        while node.split != LEAF:
            rise, weight, all_leaves = rise + weight * abs(node.gap), weight * _FADING, False
            node = restricted.nodes[node.right if node.gap < 0 else node.left]
            restricted.work[0].steps_left -= 1
    return -1.0 if all_leaves else rise


@inner
def _gives(
    bounds: Bounds,
    state: SearchState,
    restricted: RestrictedForest,
    forest: FlatForest,
    scoring: Scoring,
    side: int,
    level: int,
) -> bool:
    """Whether a forest whose trees are all leaves gives its class."""
    size, n_trees = len(bounds.differs), bounds.n_trees[side]
    start = size * (len(bounds.side) - 1 if side else 1)
    for tree in range(n_trees):
        leaf = restricted.nodes[state.roots[level, start + tree]].left
        state.leaves[tree] = leaf - forest.roots[side * size]
    label = decide(scoring, state.leaves[:n_trees], state.totals[: len(scoring.base)])
    return bool(label == bounds.wanted[side])


@inner
def _ruled_out(
    bounds: Bounds,
    state: SearchState,
    restricted: RestrictedForest,
    box: Box,
    splits: FlatForest,
    level: int,
) -> bool:
    """After a narrowing, fill the next level, unless one of its bounds is already enough."""
    work, size = restricted.work[0], len(bounds.differs)
    for bound in range(len(bounds.side)):
        lacking = bounds.slack[level, bound]
        work.steps_left -= size // 4
        for tree in range(bound * size, (bound + 1) * size):
            root = i64(state.roots[level, tree])
            if restricted.nodes[root].marks & work.marks:
                enough = restricted.nodes[root].worst + lacking
                root = cut_down(restricted, box, splits, root, enough)
                lacking = enough - restricted.nodes[root].worst
                if lacking < 0:
                    return True
            state.roots[level + 1, tree] = root
        bounds.slack[level + 1, bound] = lacking
    return False


@inner
def _search(
    bounds: Bounds,
    state: SearchState,
    restricted: RestrictedForest,
    branching: BranchScores,
    box: Box,
    splits: FlatForest,
    forest: FlatForest,
    first: Scoring,
    second: Scoring,
    room: int,
    level: int,
    height: int,
) -> int:
    """`room` is the most nodes that one level can add."""
    work, size = restricted.work[0], len(bounds.differs)
    if state.stop[0] or work.steps_left <= 0:
        return UNDECIDED
    best, best_merit = -1, -1.0
    for bound in range(len(bounds.side)):
        rise = _possible_rise(restricted, state.roots[level, bound * size : (bound + 1) * size])
        merit = rise / (bounds.slack[level, bound] + 1.0)
        if rise >= 0 and merit > best_merit:
            best, best_merit = bound, merit
    if best < 0:
        both = _gives(bounds, state, restricted, forest, first, i64(0), level)
        both = both and _gives(bounds, state, restricted, forest, second, i64(1), level)
        return REFUTED if both else PROVEN
    if level + 1 == len(state.roots):
        return TOO_DEEP
    if work.n_nodes + room > len(restricted.nodes):
        return FULL
    roots, slack = state.roots[level][best * size : (best + 1) * size], bounds.slack[level, best]
    split, left_first = choose(branching, restricted, box, splits, roots, slack + 1.0)
    n_nodes, feature = work.n_nodes, i64(splits.feature[split])
    was = box.sides[feature].low, box.sides[feature].high, box.sides[feature].missing
    for left in (left_first, not left_first):
        note_decided(state, restricted, box, splits, split, left)
        higher = narrow(box, splits, split, left, height)
        if not _ruled_out(bounds, state, restricted, box, splits, level):
            outcome = _search(
                bounds,
                state,
                restricted,
                branching,
                box,
                splits,
                forest,
                first,
                second,
                room,
                level + 1,
                higher,
            )
            if outcome != PROVEN:
                return outcome
        restore(box, feature, was, height)
        work.n_nodes = n_nodes
    return PROVEN


@kernel
def check_pair(
    bounds: Bounds,
    gains: Gains,
    state: SearchState,
    restricted: RestrictedForest,
    branching: BranchScores,
    box: Box,
    splits: FlatForest,
    forest: FlatForest,
    first: Scoring,
    second: Scoring,
) -> int:
    """PROVEN if on no row of `box` both forests give their wanted class.

    After REFUTED they do on all of `box`. FULL asks for more nodes, and TOO_DEEP for more levels.
    """
    work, size = restricted.work[0], len(bounds.differs)
    left, region, trees = ref(restricted), ref(box), ref(forest)
    for bound in range(len(bounds.side)):
        side = bounds.side[bound]
        work.label, work.rival = bounds.rival[bound], bounds.wanted[side]
        if max(work.n_nodes, gains.most_nodes) + 2 * len(forest.feature) > len(restricted.nodes):
            return FULL
        for tree in range(size):
            one, other = i64(forest.roots[tree]), i64(forest.roots[size + tree])
            if bound:
                root = cut_out(left, region, trees, other if side else one)
            elif bounds.differs[tree]:
                root = difference(ref(gains), left, region, trees, ref(first), one, other, i64(0))
            else:
                root = constant(left, i64(0))
            if state.stop[0] or work.steps_left <= 0:
                return UNDECIDED
            state.roots[0, bound * size + tree] = root
            bounds.slack[0, bound] -= restricted.nodes[root].worst
        if bounds.slack[0, bound] < 0:
            return PROVEN
    return _search(
        ref(bounds),
        ref(state),
        left,
        ref(branching),
        region,
        ref(splits),
        trees,
        ref(first),
        ref(second),
        i64(work.n_nodes),
        i64(0),
        i64(0),
    )
