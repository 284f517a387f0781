"""Compile a forest to its decision diagram.

The compiler decides one cut after another, in the diagram's order. It carries the residuals of
the trees that are still open and the summed scores of those that are not, stops as soon as bounds
name the winner, and remembers the node for each state.

It treats the columns of a one-hot feature as independent, which would make a tree match the forest
on rows with two categories at once. `merge_choices` rebuilds the diagram without such rows. A node
on a one-hot feature then carries the set of values that are still possible, and tests the last of
them. Its `low` child is the function for that value, and its `high` child the one for the others.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.scoring import Scoring, decide
from bornagain.runtime.budget import Budget
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.memory import reserve
from bornagain.runtime.reference import ref
from bornagain.search.diagram import (
    OUT_OF_MEMORY,
    Diagram,
    halted,
    make_node,
    make_room,
    new_diagram,
)
from bornagain.search.grid import MAX_CUTS, FixedScores, Grid, GridForest, sure_winner
from bornagain.search.machine import scramble
from bornagain.search.residuals import FULL, SETTLED, Residuals, load, new_residuals, restrict
from bornagain.search.runs import LONG_RUN, halve_runs

_SECOND_HASH = 0x6A09E667F3BCC909

_OPEN_TREE = np.dtype([("tree", np.int32), ("residual", np.int32)])
_MEMO = np.dtype([("key", np.int64), ("check", np.int32), ("node", np.int32)])
_COUNTS = np.dtype([("replays", np.int64), ("stored", np.int64), ("memo_size", np.int64)])

FAILED = -1


class _Descent(NamedTuple):
    """One row per level of the descent, and the memo.

    The memo keeps 96 bits of a state's hash, not the state, and a new state overwrites an old one.
    """

    open_trees: np.ndarray  # (levels, trees)
    least: np.ndarray  # (levels, classes): bounds on the totals
    most: np.ndarray
    settled: np.ndarray  # (levels, classes): the sum over the trees that are at a leaf
    which: np.ndarray  # (levels, 2): hashes of which tree is at which leaf
    leaves: np.ndarray  # per tree, its leaf, once it is settled
    totals: np.ndarray
    memo: np.ndarray
    counts: np.ndarray


def compile_diagram(
    grid: Grid, budget: Budget, effort: int | None = None, for_depth: bool = False
) -> tuple[Diagram, int] | None:
    """The diagram and its root, or None if time, memory or `effort` ran out.

    Three trees vote. If the first two agree, bounds name the winner and z is never asked. If they
    differ, either way round, the same tree is open with the same lead, and the memo has its node.

    >>> votes = "A if x <= 0 else B", "A if y <= 0 else B", "A if z <= 0 else B"
    >>> diagram, root, show = diagram_of(*votes)  # calls compile_diagram
    >>> low, high = diagram.nodes[root][["low", "high"]]
    >>> show(low), show(high)
    ('A if y <= 0 else A if z <= 0 else B', '(A if z <= 0 else B) if y <= 0 else B')
    >>> print(diagram.nodes[low]["high"] == diagram.nodes[high]["low"])
    True
    """
    trees, scoring = grid.trees, grid.forest.scoring
    n_trees, n_classes, n_levels = len(trees.roots), len(scoring.base), grid.n_cuts + 2
    n_bytes = n_levels * (8 * n_trees + 24 * n_classes) + 3 * scoring.scores.nbytes
    if grid.n_labels > MAX_CUTS or n_bytes > budget.memory // 4:
        return None
    diagram = new_diagram(grid, 9 * budget.memory // 10, budget.stop, for_depth)
    memo_size = 2 ** ((budget.memory // 4 // _MEMO.itemsize).bit_length() - 1)
    least, most, settled = np.zeros((3, n_levels, n_classes), np.int64)
    descent = _Descent(
        np.zeros((n_levels, n_trees), _OPEN_TREE),
        least,
        most,
        settled,
        np.zeros((n_levels, 2), np.int64),
        np.zeros(n_trees, np.int32),
        np.zeros(n_classes),
        reserve(memo_size, _MEMO),
        np.array([(0, 0, min(memo_size, 2**12))], _COUNTS),
    )
    store = new_residuals(trees, n_classes, budget.memory // 4)
    state = diagram.state[0]
    state["memory"] = budget.memory // 4
    state["effort_limit"] = effort or state["effort_limit"]
    made = np.zeros(len(trees.cut), np.int64)
    root = budget.run(
        _compile,
        diagram,
        store,
        descent,
        scoring,
        grid.fixed_scores(),
        trees,
        _first_equal_leaves(grid),
        made,
    )
    del descent, store
    state["memory"] = 3 * budget.memory // 4  # the rest is for the forest and the tree
    if root != FAILED and grid.choices:
        root = budget.run(merge_choices, diagram, np.zeros(state["n_nodes"], np.int32), root)
    if root != FAILED and np.bincount(trees.axis).max(initial=0) >= LONG_RUN:
        budget.run(halve_runs, diagram, *np.zeros((2, root + 1), np.int32))
    return None if root == FAILED else (diagram, root)


def _first_equal_leaves(grid: Grid) -> np.ndarray:
    """For each leaf, the first leaf with the same scores."""
    leaves = np.flatnonzero(grid.trees.cut < 0)
    scores = grid.forest.scoring.terms[leaves]
    if grid.forest.arithmetic.voters:
        scores = np.hstack([scores, grid.forest.scoring.scores[leaves]])
    rows = scores.view(np.dtype((np.void, scores[0].nbytes))).ravel()
    _, first, which = np.unique(rows, return_index=True, return_inverse=True)
    twins = np.zeros(len(grid.trees.cut), np.int64)
    twins[leaves] = leaves[first[which]]
    return twins


@kernel
def _compile(
    diagram: Diagram,
    store: Residuals,
    descent: _Descent,
    scoring: Scoring,
    fixed: FixedScores,
    trees: GridForest,
    first_equal: np.ndarray,
    made: np.ndarray,
) -> int:
    nodes, residuals, stack, scores = ref(diagram), ref(store), ref(descent), ref(fixed)
    level = n_open = none = i64(0)
    for label in range(len(fixed.base)):
        descent.least[0, label] = descent.most[0, label] = fixed.base[label]
    for tree in range(len(trees.roots)):
        root = i64(trees.roots[tree])
        residual = load(residuals, ref(trees), scores, first_equal, made, root, none, none)
        if residual == FULL or halted(nodes):
            return FAILED
        # Record 0 has bounds of zero, so a tree that was not counted yet "was" record 0.
        n_open = _place(residuals, stack, level, n_open, tree, none, residual)
    return _descend(nodes, residuals, stack, ref(scoring), scores, level, n_open)


@inner
def _place(
    store: Residuals, descent: _Descent, level: int, n_open: int, tree: int, was: int, now: int
) -> int:
    """Enter a tree's residual at a level. Returns the number of open trees there."""
    if now != was:
        for label in range(len(descent.totals)):
            descent.least[level, label] += store.least[now, label] - store.least[was, label]
            descent.most[level, label] += store.most[now, label] - store.most[was, label]
    if store.records[now].first_cut != SETTLED:
        entry = descent.open_trees[level, n_open]
        entry.tree, entry.residual = tree, now
        return n_open + 1
    descent.leaves[tree] = store.records[now].low
    descent.which[level, 0] += scramble((tree << 32) + now)
    descent.which[level, 1] += scramble((tree << 32) + now + _SECOND_HASH)
    for label in range(len(descent.totals)):
        descent.settled[level, label] += store.least[now, label]
    return n_open


@inner
def _step(
    store: Residuals, descent: _Descent, level: int, n_open: int, cut: int, above: bool
) -> int:
    """Fill the next level with one side of `cut`. Returns its number of open trees, or FULL."""
    for label in range(len(descent.totals)):
        descent.least[level + 1, label] = descent.least[level, label]
        descent.most[level + 1, label] = descent.most[level, label]
        descent.settled[level + 1, label] = descent.settled[level, label]
    for half in range(2):
        descent.which[level + 1, half] = descent.which[level, half]
    still_open = i64(0)
    for index in range(n_open):
        entry = descent.open_trees[level, index]
        was = now = i64(entry.residual)
        record = store.records[was]
        if record.first_cut == cut or (
            not above and store.axis[record.first_cut] == store.axis[cut]
        ):
            now = i64(record.above if above else record.below)
            if not now:
                now = restrict(store, was, cut, above)
            if now == FULL:
                return FULL
        still_open = _place(store, descent, level + 1, still_open, i64(entry.tree), was, now)
    return still_open


@inner
def _look_up(descent: _Descent, key: int, check: int) -> int:
    memo = descent.memo[key & (descent.counts[0].memo_size - 1)]
    return memo.node - 1 if memo.key == key and memo.check == np.int32(check) else FAILED


@inner
def _memoise(descent: _Descent, key: int, check: int, node: int) -> None:
    counts = descent.counts[0]
    counts.stored += 1
    if 2 * counts.stored > counts.memo_size and counts.memo_size < len(descent.memo):
        # A copy in the new half keeps every state findable, whichever half its key now picks.
        for slot in range(counts.memo_size):
            descent.memo[counts.memo_size + slot] = descent.memo[slot]
        counts.memo_size *= 2
    memo = descent.memo[key & (counts.memo_size - 1)]
    memo.key, memo.check, memo.node = key, check, node + 1


@inner
def _descend(
    diagram: Diagram,
    store: Residuals,
    descent: _Descent,
    scoring: Scoring,
    fixed: FixedScores,
    level: int,
    n_open: int,
) -> int:
    counts = descent.counts[0]
    winner = sure_winner(fixed, descent.least[level], descent.most[level])
    if winner >= 0:
        return winner
    if n_open == 0:
        counts.replays += 1
        return decide(scoring, descent.leaves, descent.totals)
    diagram.state[0].effort += n_open
    if halted(diagram):
        return FAILED

    cut, open_key, open_check = i64(SETTLED), i64(0), i64(0)
    for index in range(n_open):
        entry = descent.open_trees[level, index]
        cut = min(cut, store.records[entry.residual].first_cut)
        open_key += scramble((i64(entry.tree) << 32) + entry.residual)
        open_check += scramble((i64(entry.tree) << 32) + entry.residual + _SECOND_HASH)
    # States with equal leads are alike, unless a near tie lies ahead: rounding then depends on
    # which tree gave which score, and such a state is remembered under that stricter key.
    key, check = open_key, open_check
    for label in range(1, len(descent.totals)):
        lead = descent.settled[level, label] - descent.settled[level, 0]
        key, check = scramble(key + scramble(lead)), scramble(check + lead)
    node = _look_up(descent, key, check)
    if node != FAILED:
        return node
    strict_key = open_key + descent.which[level, 0] + 1
    strict_check = open_check + descent.which[level, 1]
    if counts.replays:
        node = _look_up(descent, strict_key, strict_check)
        if node != FAILED:
            counts.replays += 1
            return node

    replays, low = counts.replays, i64(0)
    for side in range(2):
        still_open = _step(store, descent, level, n_open, cut, side == 1)
        if still_open == FULL:
            diagram.state[0].halt = OUT_OF_MEMORY
            return FAILED
        low, node = node, _descend(diagram, store, descent, scoring, fixed, level + 1, still_open)
        if node == FAILED:
            return FAILED
    if not make_room(diagram, i64(1)):
        return FAILED
    node = make_node(diagram, cut, low, node)
    if counts.replays == replays:
        _memoise(descent, key, check, node)
    else:
        _memoise(descent, strict_key, strict_check, node)
    return node


@inner
def _at_value(diagram: Diagram, node: int, end: int, value: int) -> int:
    """What is left of a node if, of the cuts before `end`, a row passes `value` alone."""
    while node >= diagram.state[0].n_classes and diagram.nodes[node].cut < end:
        record = diagram.nodes[node]
        node = i64(record.low if record.cut == value else record.high)
    return node


@inner
def _merge(diagram: Diagram, made: np.ndarray, node: int) -> int:
    if node < diagram.state[0].n_classes:
        return node
    if made[node]:
        return made[node] - 1
    record = diagram.nodes[node]
    label, merged = diagram.labels[record.cut], i64(FAILED)
    # The parts, from the last `high` child upwards. Place -1 stands for the untested values.
    for place in range(-1 if label.n_untested else 0, label.n_tested or 2):
        if label.n_tested:
            part = _at_value(diagram, node, label.first + label.n_tested, label.first + place)
            cut = label.untested_set + (1 << place + 1) - 1
        else:
            part, cut = i64(record.low if place else record.high), i64(record.cut)
        part = _merge(diagram, made, part)
        if part == FAILED or halted(diagram) or not make_room(diagram, i64(1)):
            return FAILED
        merged = part if merged == FAILED else make_node(diagram, cut, part, merged)
    made[node] = merged + 1
    return merged


@kernel
def merge_choices(diagram: Diagram, made: np.ndarray, root: int) -> int:
    """The new root, or FAILED if it halted. `made` is a zero for each node.

    Two trees vote for B, each on one town. Only a row of both towns at once could outvote the third
    tree, so on real rows the forest always gives A:

    >>> trees = "B if town == 0 else A", "B if town == 1 else A", "A"
    >>> diagram, root, show = diagram_of(*trees)  # calls merge_choices
    >>> show(root)
    'A'
    """
    return _merge(ref(diagram), made, root)
