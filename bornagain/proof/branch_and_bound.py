"""Branch and bound on one class's lead over each rival, in regions of real values.

The region is narrowed by the splits of the tree under check until it is one of that tree's leaves.
There, the sum of each forest tree's worst leaf bounds the lead of the leaf's class. If that does
not prove it, the region is parted by a split of the forest. Once every forest tree is down to one
leaf, the source library's own arithmetic has the last word.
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


class Inquiry(NamedTuple):
    """The rest of the search's state. Leads are in the remnant's fixed point."""

    roots: np.ndarray  # (levels of the search, trees): nodes of the remnant
    first_split: np.ndarray  # per feature, and last of all the number of splits
    base: np.ndarray  # per class
    tolerance: int
    leaves: np.ndarray  # per tree
    totals: np.ndarray  # per class
    stop: np.ndarray


@inner
def note_decided(
    inquiry: Inquiry,
    remnant: RestrictedForest,
    extent: Box,
    splits: FlatForest,
    split: int,
    left: bool,
) -> None:
    """Before a narrowing, note the range of splits that it may decide."""
    feature, work = splits.feature[split], remnant.work[0]
    side = extent.sides[feature]
    work.first, work.stop = inquiry.first_split[feature], inquiry.first_split[feature + 1]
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
        remnant.mark[work.stop - 1] - remnant.mark[work.first] | remnant.mark[work.stop - 1]
    )


@inner
def _bound(
    inquiry: Inquiry,
    remnant: RestrictedForest,
    wishes: BranchScores,
    extent: Box,
    splits: FlatForest,
    scoring: Scoring,
    level: int,
    height: int,
    slack: int,
) -> int:
    """Search a region whose bound on the lead would prove the claim if it rose by over `slack`."""
    work, roots = remnant.work[0], inquiry.roots[level]
    if inquiry.stop[0] or work.steps_left <= 0:
        return UNDECIDED
    split, left_first = choose(wishes, remnant, extent, splits, roots, slack + 1.0)
    if split == LEAF:
        for tree in range(len(roots)):
            inquiry.leaves[tree] = remnant.nodes[roots[tree]].left
        return PROVEN if decide(scoring, inquiry.leaves, inquiry.totals) == work.label else REFUTED
    n_nodes, feature = work.n_nodes, i64(splits.feature[split])
    if level + 1 == len(inquiry.roots) or n_nodes + len(remnant.split_of) > len(remnant.nodes):
        return FULL
    was = extent.sides[feature].low, extent.sides[feature].high, extent.sides[feature].missing
    for left in (left_first, not left_first):
        note_decided(inquiry, remnant, extent, splits, split, left)
        higher, lacking = narrow(extent, splits, split, left, height), slack
        for tree in range(len(roots)):
            root = i64(roots[tree])
            if remnant.nodes[root].marks & work.marks:
                enough = remnant.nodes[root].worst + lacking
                root = cut_down(remnant, extent, splits, root, enough)
                lacking = enough - remnant.nodes[root].worst
                if lacking < 0:
                    break
            inquiry.roots[level + 1, tree] = root
        work.steps_left -= len(roots) // 4
        if lacking >= 0:
            outcome = _bound(
                inquiry, remnant, wishes, extent, splits, scoring, level + 1, higher, lacking
            )
            if outcome != PROVEN:
                return outcome
        restore(extent, feature, was, height)
        work.n_nodes = n_nodes
    return PROVEN


@inner
def _walk(
    inquiry: Inquiry,
    remnant: RestrictedForest,
    wishes: BranchScores,
    extent: Box,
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
        left, right = ways(extent, tree, node)
        if left and right:
            break
        node = node + 1 if left else i64(tree.right[node])
    if inquiry.stop[0]:
        return UNDECIDED
    feature, work = i64(tree.feature[node]), remnant.work[0]
    if feature != LEAF:
        was = extent.sides[feature].low, extent.sides[feature].high, extent.sides[feature].missing
        for child in (node + 1, i64(tree.right[node])):
            higher = narrow(extent, tree, node, child == node + 1, height)
            outcome = _walk(
                inquiry,
                remnant,
                wishes,
                extent,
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
            restore(extent, feature, was, height)
        return PROVEN
    work.label = labels[node]
    for rival in range(len(inquiry.base)):
        if rival == work.label:
            continue
        work.rival, work.n_nodes = rival, 0
        wins_tie = inquiry.tolerance == 0 and (work.label > rival) == scoring.last_wins
        slack = inquiry.tolerance - wins_tie - inquiry.base[work.label] + inquiry.base[rival]
        for member in range(len(forest.roots)):
            inquiry.roots[0, member] = cut_out(remnant, extent, forest, i64(forest.roots[member]))
            slack -= remnant.nodes[inquiry.roots[0, member]].worst
        if slack >= 0:
            outcome = _bound(
                inquiry, remnant, wishes, extent, splits, scoring, i64(0), height, slack
            )
            if outcome != PROVEN:
                return outcome
    return PROVEN


@kernel
def check(
    inquiry: Inquiry,
    remnant: RestrictedForest,
    wishes: BranchScores,
    extent: Box,
    splits: FlatForest,
    scoring: Scoring,
    forest: FlatForest,
    tree: FlatForest,
    labels: np.ndarray,
) -> int:
    """Whether the forest gives the class in `labels` on every leaf of `tree` inside `extent`.

    After REFUTED, `extent` is a region in all of which the forest gives one other class. FULL asks
    for more room in `remnant.nodes` and `inquiry.roots`.
    """
    return _walk(
        ref(inquiry),
        ref(remnant),
        ref(wishes),
        ref(extent),
        ref(splits),
        ref(scoring),
        ref(forest),
        ref(tree),
        labels,
        i64(0),
        i64(0),
    )
