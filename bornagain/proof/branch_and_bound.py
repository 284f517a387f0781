"""Branch and bound on one class's lead over each rival, in regions of real values.

The region is narrowed by the splits of the tree under check until it is one of that tree's leaves.
There, the sum of each forest tree's worst leaf is a lower bound on the lead of the leaf's class. If
that bound does not prove the class, the region is divided at a split of the forest. Once a single
leaf is left of every forest tree, the source library's own arithmetic decides.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.scoring import Scoring, decide
from bornagain.model.splits import FlatForest
from bornagain.proof.box import Box, narrow, restore, ways
from bornagain.proof.branching import BranchScores, choose
from bornagain.proof.restricted_forest import RestrictedForest, cut_down, cut_out
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

PROVEN, REFUTED, UNDECIDED, FULL = range(4)


class SearchState(NamedTuple):
    """The search's state, besides the restricted forest. Leads are fixed-point integers."""

    roots: np.ndarray  # (levels of the search, trees): nodes of the restricted forest
    first_split: np.ndarray  # per feature, and last of all the number of splits
    base: np.ndarray  # per class: the score before any tree is added
    tolerance: int  # a lead above this survives the library's rounding
    leaves: np.ndarray  # per tree: scratch space for `decide`
    totals: np.ndarray  # per class: scratch space for `decide`
    stop: np.ndarray  # the budget's flag


@inner
def note_decided(
    state: SearchState,
    restricted: RestrictedForest,
    box: Box,
    splits: FlatForest,
    split: int,
    left: bool,
) -> None:
    """Before a narrowing, note the range of splits that it may decide."""
    feature, work = splits.feature[split], restricted.work[0]
    side = box.sides[feature]
    work.first, work.stop = state.first_split[feature], state.first_split[feature + 1]
    if side.n_words == 0 and not side.missing:
        same = split
        if left:
            while same > work.first and splits.threshold[same - 1] == splits.threshold[split]:
                same -= 1
            work.first = same
        else:
            while same < work.stop and splits.threshold[same] == splits.threshold[split]:
                same += 1
            work.stop = same
    work.marks = (
        restricted.mark[work.stop - 1] - restricted.mark[work.first]
        | restricted.mark[work.stop - 1]
    )


@inner
def _bound(
    state: SearchState,
    restricted: RestrictedForest,
    branching: BranchScores,
    box: Box,
    splits: FlatForest,
    scoring: Scoring,
    level: int,
    height: int,
    slack: int,
) -> int:
    """Search a region in which the bound on the lead must rise by more than `slack`."""
    work, roots = restricted.work[0], state.roots[level]
    if state.stop[0] or work.steps_left <= 0:
        return UNDECIDED
    split, left_first = choose(branching, restricted, box, splits, roots, slack + 1.0)
    if split == LEAF:
        for tree in range(len(roots)):
            state.leaves[tree] = restricted.nodes[roots[tree]].left
        return PROVEN if decide(scoring, state.leaves, state.totals) == work.label else REFUTED
    n_nodes, feature = work.n_nodes, i64(splits.feature[split])
    if level + 1 == len(state.roots) or n_nodes + len(restricted.split_of) > len(restricted.nodes):
        return FULL
    was = box.sides[feature].low, box.sides[feature].high, box.sides[feature].missing
    for left in (left_first, not left_first):
        note_decided(state, restricted, box, splits, split, left)
        higher, lacking = narrow(box, splits, split, left, height), slack
        for tree in range(len(roots)):
            root = i64(roots[tree])
            if restricted.nodes[root].marks & work.marks:
                enough = restricted.nodes[root].worst + lacking
                root = cut_down(restricted, box, splits, root, enough)
                lacking = enough - restricted.nodes[root].worst
                if lacking < 0:
                    break
            state.roots[level + 1, tree] = root
        work.steps_left -= len(roots) // 4
        if lacking >= 0:
            outcome = _bound(
                state, restricted, branching, box, splits, scoring, level + 1, higher, lacking
            )
            if outcome != PROVEN:
                return outcome
        restore(box, feature, was, height)
        work.n_nodes = n_nodes
    return PROVEN


@inner
def _walk(
    state: SearchState,
    restricted: RestrictedForest,
    branching: BranchScores,
    box: Box,
    splits: FlatForest,
    scoring: Scoring,
    forest: FlatForest,
    tree: FlatForest,
    labels: np.ndarray,
    node: int,
    height: int,
) -> int:
    """Check the leaves below a node of the tree."""
    while tree.feature[node] != LEAF:
        left, right = ways(box, tree, node)
        if left and right:
            break
        node = node + 1 if left else i64(tree.right[node])
    if state.stop[0]:
        return UNDECIDED
    feature, work = i64(tree.feature[node]), restricted.work[0]
    if feature != LEAF:
        was = box.sides[feature].low, box.sides[feature].high, box.sides[feature].missing
        for child in (node + 1, i64(tree.right[node])):
            higher = narrow(box, tree, node, child == node + 1, height)
            outcome = _walk(
                state,
                restricted,
                branching,
                box,
                splits,
                scoring,
                forest,
                tree,
                labels,
                child,
                higher,
            )
            if outcome != PROVEN:
                return outcome
            restore(box, feature, was, height)
        return PROVEN
    work.label = labels[node]
    for rival in range(len(state.base)):
        if rival == work.label:
            continue
        work.rival, work.n_nodes = rival, 0
        wins_tie = state.tolerance == 0 and (work.label > rival) == scoring.last_wins
        slack = state.tolerance - wins_tie - state.base[work.label] + state.base[rival]
        for member in range(len(forest.roots)):
            state.roots[0, member] = cut_out(restricted, box, forest, i64(forest.roots[member]))
            slack -= restricted.nodes[state.roots[0, member]].worst
        if slack >= 0:
            outcome = _bound(
                state, restricted, branching, box, splits, scoring, i64(0), height, slack
            )
            if outcome != PROVEN:
                return outcome
    return PROVEN


@kernel
def check(
    state: SearchState,
    restricted: RestrictedForest,
    branching: BranchScores,
    box: Box,
    splits: FlatForest,
    scoring: Scoring,
    forest: FlatForest,
    tree: FlatForest,
    labels: np.ndarray,
) -> int:
    """Whether the forest gives the class in `labels` on every leaf of `tree` inside `box`.

    After REFUTED, the forest gives one other class on all of `box`. FULL means that the caller
    must enlarge `restricted.nodes` or `state.roots`, and call again.
    """
    return _walk(
        ref(state),
        ref(restricted),
        ref(branching),
        ref(box),
        ref(splits),
        ref(scoring),
        ref(forest),
        ref(tree),
        labels,
        i64(0),
        i64(0),
    )
