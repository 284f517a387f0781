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
# In choosing a split, spending all that is left counts as closing this share of the bound's gap.
_COST_WEIGHT = 1.0

# A split's penalty is the least price of its feature on the side that the case does not take.
PENALTY = np.dtype([("price", np.float64), ("feature", np.int32), ("left", np.bool_)], align=True)
# The cost of one feature, and its value in the cheapest row of the current region.
FEATURE_COST = np.dtype(
    [
        ("own", np.float64),  # the case's value
        ("anchor", np.float64),  # the value to stay nearest to
        ("rate", np.float64),  # a new value costs this much for each unit from `anchor`...
        ("fixed_cost", np.float64),  # ...and this much at least
        ("value", np.float64),  # in the region's cheapest row
        ("paid", np.float64),  # for that value
    ]
)


class CostSearch(NamedTuple):
    """What the search reads, and the cheapest row that it has found.

    `limit[0]` is what a row must cost less than. Each row found lowers it, and is left in `best`.
    """

    penalties: np.ndarray
    choices: np.ndarray  # per feature
    wanted: np.ndarray  # per class
    limit: np.ndarray
    best: np.ndarray
    stop_at_first: bool
    state: SearchState
    forest: FlatForest
    scoring: Scoring


@inner
def _choose_value(search: CostSearch, box: Box, feature: int) -> None:
    """Give a feature the cheapest value that the region allows it."""
    choice, side = search.choices[feature], box.sides[feature]
    if side.missing:
        choice.value, choice.paid = np.nan, 0.0
        return
    if side.n_words == 0:
        choice.value = min(max(choice.anchor, side.low), side.high)
    else:
        code = i64(choice.anchor)
        if not has_code(box.allowed, feature, code):
            code = i64(0)
            while not has_code(box.allowed, feature, code):
                code += 1
        choice.value = code
    choice.paid = 0.0
    if choice.value != choice.own:
        choice.paid = choice.fixed_cost + (
            choice.rate * abs(choice.value - choice.anchor) if choice.rate else 0.0
        )


@inner
def _cost(search: CostSearch) -> float:
    cost = 0.0
    for feature in range(len(search.choices)):
        cost += search.choices[feature].paid
    return cost


@inner
def _winner(search: CostSearch) -> int:
    """The class of the region's cheapest row."""
    forest, leaves = ref(search.forest), search.state.leaves
    for tree in range(len(leaves)):
        node = i64(forest.roots[tree])
        while forest.feature[node] != LEAF:
            left = goes_left(forest, node, search.choices[forest.feature[node]].value)
            node = node + 1 if left else i64(forest.right[node])
        leaves[tree] = node
    return decide(ref(search.scoring), leaves, search.state.totals)


@inner
def _affordable(
    search: CostSearch,
    restricted: RestrictedForest,
    box: Box,
    splits: FlatForest,
    at: int,
    remaining: float,
    enough: int,
) -> int:
    """As `cut_down`, for all splits, and without the paths that would cost `remaining` more."""
    while True:
        node = restricted.nodes[at]
        if node.split == LEAF or node.worst > enough:
            return at
        penalty = search.penalties[node.split]
        choice = search.choices[penalty.feature]
        if penalty.price - choice.paid >= remaining:
            at = i64(node.right if penalty.left else node.left)
            continue
        left, right = ways(box, splits, i64(node.split))
        if left and right:
            break
        at = i64(node.left if left else node.right)
    restricted.work[0].steps_left -= 1
    near, far = (node.right, node.left) if penalty.left else (node.left, node.right)
    near = _affordable(search, restricted, box, splits, i64(near), remaining, enough)
    paid = choice.paid
    choice.paid = max(paid, penalty.price)
    far = _affordable(
        search, restricted, box, splits, i64(far), remaining - (choice.paid - paid), enough
    )
    choice.paid = paid
    one, other = (far, near) if penalty.left else (near, far)
    if one == node.left and other == node.right:
        return at
    return join(restricted, i64(node.split), one, other)


@inner
def _restrict_anew(
    search: CostSearch,
    restricted: RestrictedForest,
    box: Box,
    splits: FlatForest,
    level: int,
    label: int,
) -> int:
    """Restrict the trees to the region, for the lead of `label`. Returns what its bound lacks."""
    state, work, forest = ref(search.state), restricted.work[0], ref(search.forest)
    work.label, remaining = label, search.limit[0] - _cost(search)
    wins_tie = state.tolerance == 0 and (label > work.rival) == search.scoring.last_wins
    slack = state.tolerance - wins_tie - state.base[label] + state.base[work.rival]
    for tree in range(len(forest.roots)):
        root = cut_out(restricted, box, forest, i64(forest.roots[tree]))
        root = _affordable(search, restricted, box, splits, root, remaining, i64(_ANY_LEAD))
        state.roots[level, tree] = root
        slack -= restricted.nodes[root].worst
    return i64(slack)


@inner
def _add_penalties(search: CostSearch, branching: BranchScores, count: int, weight: float) -> None:
    """Add the cost of crossing each candidate split to its branching score."""
    for left in (False, True):
        feature, paid = i64(LEAF), 0.0
        for place in range(count):
            split = branching.candidates[count - 1 - place if left else place]
            penalty = search.penalties[split]
            if penalty.left == left:
                if penalty.feature != feature or not branching.on_line[feature]:
                    feature, paid = i64(penalty.feature), search.choices[penalty.feature].paid
                if paid < penalty.price < np.inf:
                    branching.regret[split, i64(left)] += weight * (penalty.price - paid)
                    paid = penalty.price


@inner
def _search(
    search: CostSearch,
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
    """Search a region that the bound leaves open. Its trees were pruned for the cost `cut_for`.

    Unless its cheapest row has `moved`, that row is known to have the class `work.label`.
    """
    state, work, cost = ref(search.state), restricted.work[0], _cost(search)
    if state.stop[0] or work.steps_left <= 0:
        return UNDECIDED
    if level + 1 == len(state.roots) or work.n_nodes + 3 * len(restricted.split_of) > len(
        restricted.nodes
    ):
        return FULL
    if moved:
        winner = _winner(search)
        if search.wanted[winner]:
            search.limit[0] = cost * SAME_COST
            for feature in range(len(search.best)):
                search.best[feature] = search.choices[feature].value
            return REFUTED if search.stop_at_first else PROVEN
        if level == 0 or winner != work.label:
            slack = _restrict_anew(search, restricted, box, splits, level, winner)
            if slack < 0:
                return PROVEN
    roots, label, n_nodes = state.roots[level], work.label, work.n_nodes
    count = collect(branching, restricted, roots, slack + 1.0)
    _add_penalties(
        search, branching, count, _COST_WEIGHT * (slack + 1.0) / (search.limit[0] - cost)
    )
    split, left_first = weigh(branching, box, splits, count, slack + 1.0)
    if split == LEAF:
        return PROVEN
    feature = i64(splits.feature[split])
    side, choice = box.sides[feature], search.choices[feature]
    was, value = (side.low, side.high, side.missing), choice.value
    for left in (left_first, not left_first):
        note_decided(state, restricted, box, splits, split, left)
        higher, lacking = narrow(box, splits, split, left, height), slack
        _choose_value(search, box, feature)
        remaining = search.limit[0] - _cost(search)
        for tree in range(len(roots)):
            if remaining <= 0 or lacking < 0:
                break
            root = i64(roots[tree])
            enough = restricted.nodes[root].worst + lacking
            if remaining < cut_for:
                root = _affordable(search, restricted, box, splits, root, remaining, enough)
            elif restricted.nodes[root].marks & work.marks:
                root = cut_down(restricted, box, splits, root, enough)
            state.roots[level + 1, tree], lacking = root, enough - restricted.nodes[root].worst
        work.steps_left -= len(roots) // 4
        if remaining > 0 and lacking >= 0:
            has_moved = choice.value != value and not side.missing
            outcome = _search(
                search,
                restricted,
                branching,
                box,
                splits,
                level + 1,
                higher,
                lacking,
                has_moved,
                remaining,
            )
            if outcome != PROVEN:
                return outcome
        restore(box, feature, was, height)
        _choose_value(search, box, feature)
        work.n_nodes, work.label = n_nodes, label
    return PROVEN


@kernel
def find_cheaper(
    search: CostSearch,
    restricted: RestrictedForest,
    branching: BranchScores,
    box: Box,
    splits: FlatForest,
) -> int:
    """Look for ever cheaper wanted rows in `box`, whose splits stand right beside candidates.

    PROVEN: none is left that costs less than `search.limit`. REFUTED: it stopped at the first one.
    """
    task, region, work = ref(search), ref(box), restricted.work[0]
    for feature in range(len(search.choices)):
        _choose_value(task, region, feature)
    for target in range(len(search.wanted)):
        remaining, top = search.limit[0] - _cost(task), i64(0)
        if search.wanted[target] and remaining > 0:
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
                remaining,
            )
            if outcome != PROVEN:
                return outcome
    return PROVEN
