"""Branch and bound for the cheapest row of a wanted class.

A region is done with once its cheapest row is wanted, or costs as much as the best so far, or the
prover's bound shows that another class beats the target in all of it. Otherwise it is parted by a
split of the forest. The cost also prunes the trees: a path that asks for more than is left to
spend is dropped, though each of its tests alone may be affordable.

Say that the case is x = y = 0, that each unit costs 1, and that the best so far costs 5:

        x ≤ 2                x ≤ 2
       /     \\              /     \\
      +1    y ≤ 1          +1     +2
            /   \\
           +2   -9

The leaf -9 takes x = 3 and y = 2, which is no cheaper, so the tree's worst lead is +1.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.scoring import Scoring, decide
from bornagain.model.splits import FlatForest, goes_left, has_code
from bornagain.proof.box import Box, narrow, restore, ways
from bornagain.proof.branch_and_bound import (
    FULL,
    PROVEN,
    REFUTED,
    UNDECIDED,
    SearchState,
    note_decided,
)
from bornagain.proof.branching import BranchScores, collect, weigh
from bornagain.proof.restricted_forest import RestrictedForest, cut_down, cut_out, join
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

SAME_COST = 1 - 1e-12  # a row must cost less than this share of the best one to count as cheaper
_ANY_LEAD = 2**62
_THRIFT = 1.0  # spending all that is left counts as raising the bound by this share of its lack

TOLL = np.dtype([("price", np.float64), ("feature", np.int32), ("left", np.bool_)], align=True)
DIAL = np.dtype(
    [
        ("own", np.float64),  # the case's value
        ("anchor", np.float64),  # the value to stay nearest to
        ("rate", np.float64),  # a new value costs this much for each unit from `anchor`...
        ("fee", np.float64),  # ...and this much at least
        ("value", np.float64),  # in the region's cheapest row
        ("paid", np.float64),  # for that value
    ]
)


class Quest(NamedTuple):
    """A split's toll is the least price of its feature on the side that the case does not take.

    `limit[0]` is what a row must cost less than. Each row found lowers it, and is left in `best`.
    """

    tolls: np.ndarray
    dials: np.ndarray  # per feature
    wanted: np.ndarray  # per class
    limit: np.ndarray
    best: np.ndarray
    first_will_do: bool
    state: SearchState
    forest: FlatForest
    scoring: Scoring


@inner
def _turn(quest: Quest, box: Box, feature: int) -> None:
    """Set a dial to the cheapest value of its side of the region."""
    dial, side = quest.dials[feature], box.sides[feature]
    if side.missing:
        dial.value, dial.paid = np.nan, 0.0
        return
    if side.n_words == 0:
        dial.value = min(max(dial.anchor, side.low), side.high)
    else:
        code = i64(dial.anchor)
        if not has_code(box.allowed, feature, code):
            code = i64(0)
            while not has_code(box.allowed, feature, code):
                code += 1
        dial.value = code
    dial.paid = 0.0
    if dial.value != dial.own:
        dial.paid = dial.fee + (dial.rate * abs(dial.value - dial.anchor) if dial.rate else 0.0)


@inner
def _cost(quest: Quest) -> float:
    cost = 0.0
    for feature in range(len(quest.dials)):
        cost += quest.dials[feature].paid
    return cost


@inner
def _winner(quest: Quest) -> int:
    """The class of the region's cheapest row."""
    forest, leaves = ref(quest.forest), quest.state.leaves
    for tree in range(len(leaves)):
        node = i64(forest.roots[tree])
        while forest.feature[node] != LEAF:
            left = goes_left(forest, node, quest.dials[forest.feature[node]].value)
            node = node + 1 if left else i64(forest.right[node])
        leaves[tree] = node
    return decide(ref(quest.scoring), leaves, quest.state.totals)


@inner
def _affordable(
    quest: Quest,
    restricted: RestrictedForest,
    box: Box,
    splits: FlatForest,
    at: int,
    spare: float,
    enough: int,
) -> int:
    """As `cut_down`, for all splits, and without the paths that would add `spare` to the cost."""
    while True:
        node = restricted.nodes[at]
        if node.split == LEAF or node.worst > enough:
            return at
        toll = quest.tolls[node.split]
        dial = quest.dials[toll.feature]
        if toll.price - dial.paid >= spare:
            at = i64(node.right if toll.left else node.left)
            continue
        left, right = ways(box, splits, i64(node.split))
        if left and right:
            break
        at = i64(node.left if left else node.right)
    restricted.work[0].steps_left -= 1
    near, far = (node.right, node.left) if toll.left else (node.left, node.right)
    near = _affordable(quest, restricted, box, splits, i64(near), spare, enough)
    paid = dial.paid
    dial.paid = max(paid, toll.price)
    far = _affordable(quest, restricted, box, splits, i64(far), spare - (dial.paid - paid), enough)
    dial.paid = paid
    one, other = (far, near) if toll.left else (near, far)
    if one == node.left and other == node.right:
        return at
    return join(restricted, i64(node.split), one, other)


@inner
def _start_afresh(
    quest: Quest, restricted: RestrictedForest, box: Box, splits: FlatForest, level: int, label: int
) -> int:
    """Cut a level out of the forest, for the lead of `label`. Returns what its bound lacks."""
    state, work, forest = ref(quest.state), restricted.work[0], ref(quest.forest)
    work.label, spare = label, quest.limit[0] - _cost(quest)
    wins_tie = state.tolerance == 0 and (label > work.rival) == quest.scoring.last_wins
    slack = state.tolerance - wins_tie - state.base[label] + state.base[work.rival]
    for tree in range(len(forest.roots)):
        root = cut_out(restricted, box, forest, i64(forest.roots[tree]))
        root = _affordable(quest, restricted, box, splits, root, spare, i64(_ANY_LEAD))
        state.roots[level, tree] = root
        slack -= restricted.nodes[root].worst
    return i64(slack)


@inner
def _add_tolls(quest: Quest, branching: BranchScores, count: int, weight: float) -> None:
    """Add the cost of crossing each candidate split to its branching score."""
    for left in (False, True):
        feature, paid = i64(LEAF), 0.0
        for place in range(count):
            split = branching.candidates[count - 1 - place if left else place]
            toll = quest.tolls[split]
            if toll.left == left:
                if toll.feature != feature or not branching.on_line[feature]:
                    feature, paid = i64(toll.feature), quest.dials[toll.feature].paid
                if paid < toll.price < np.inf:
                    branching.regret[split, i64(left)] += weight * (toll.price - paid)
                    paid = toll.price


@inner
def _search(
    quest: Quest,
    restricted: RestrictedForest,
    branching: BranchScores,
    box: Box,
    splits: FlatForest,
    level: int,
    height: int,
    slack: int,
    moved: bool,
    cut_for: float,
) -> int:
    """Search a region that the bound leaves open. Its trees were cut for the spare `cut_for`.

    Unless its cheapest row has `moved`, that row is known to have the class `work.label`.
    """
    state, work, cost = ref(quest.state), restricted.work[0], _cost(quest)
    if state.stop[0] or work.steps_left <= 0:
        return UNDECIDED
    if level + 1 == len(state.roots) or work.n_nodes + 3 * len(restricted.split_of) > len(
        restricted.nodes
    ):
        return FULL
    if moved:
        winner = _winner(quest)
        if quest.wanted[winner]:
            quest.limit[0] = cost * SAME_COST
            for feature in range(len(quest.best)):
                quest.best[feature] = quest.dials[feature].value
            return REFUTED if quest.first_will_do else PROVEN
        if level == 0 or winner != work.label:
            slack = _start_afresh(quest, restricted, box, splits, level, winner)
            if slack < 0:
                return PROVEN
    roots, label, n_nodes = state.roots[level], work.label, work.n_nodes
    count = collect(branching, restricted, roots, slack + 1.0)
    _add_tolls(quest, branching, count, _THRIFT * (slack + 1.0) / (quest.limit[0] - cost))
    split, left_first = weigh(branching, box, splits, count, slack + 1.0)
    if split == LEAF:
        return PROVEN
    feature = i64(splits.feature[split])
    side, dial = box.sides[feature], quest.dials[feature]
    was, value = (side.low, side.high, side.missing), dial.value
    for left in (left_first, not left_first):
        note_decided(state, restricted, box, splits, split, left)
        higher, lacking = narrow(box, splits, split, left, height), slack
        _turn(quest, box, feature)
        spare = quest.limit[0] - _cost(quest)
        for tree in range(len(roots)):
            if spare <= 0 or lacking < 0:
                break
            root = i64(roots[tree])
            enough = restricted.nodes[root].worst + lacking
            if spare < cut_for:
                root = _affordable(quest, restricted, box, splits, root, spare, enough)
            elif restricted.nodes[root].marks & work.marks:
                root = cut_down(restricted, box, splits, root, enough)
            state.roots[level + 1, tree], lacking = root, enough - restricted.nodes[root].worst
        work.steps_left -= len(roots) // 4
        if spare > 0 and lacking >= 0:
            turned = dial.value != value and not side.missing
            outcome = _search(
                quest, restricted, branching, box, splits, level + 1, higher, lacking, turned, spare
            )
            if outcome != PROVEN:
                return outcome
        restore(box, feature, was, height)
        _turn(quest, box, feature)
        work.n_nodes, work.label = n_nodes, label
    return PROVEN


@kernel
def undercut(
    quest: Quest,
    restricted: RestrictedForest,
    branching: BranchScores,
    box: Box,
    splits: FlatForest,
) -> int:
    """Look for ever cheaper wanted rows in `box`, whose splits stand right beside candidates.

    PROVEN: none is left that costs less than `quest.limit`. REFUTED: it stopped at the first one.
    """
    task, region, work = ref(quest), ref(box), restricted.work[0]
    for feature in range(len(quest.dials)):
        _turn(task, region, feature)
    for target in range(len(quest.wanted)):
        spare, top = quest.limit[0] - _cost(task), i64(0)
        if quest.wanted[target] and spare > 0:
            work.rival, work.n_nodes = target, 0
            moved = top == 0
            outcome = _search(
                task,
                ref(restricted),
                ref(branching),
                region,
                ref(splits),
                top,
                top,
                top,
                moved,
                spare,
            )
            if outcome != PROVEN:
                return outcome
    return PROVEN
