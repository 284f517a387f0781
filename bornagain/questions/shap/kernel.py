"""Exact interventional Shapley values of a sum of trees, leaf by leaf.

A leaf's path restricts a few features. A row and a background row each meet some of these
restrictions and miss the others. A mixture of the two rows reaches the leaf only if it takes from
the row every feature that the background row misses, and the reverse. So the pair adds nothing if
both miss the same feature. Otherwise, if the background row misses b features and the row misses r,
and w = 1 / C(b + r, b), then each of the former gains w / b of the leaf's score, and each of the
latter loses w / r of it.

Take a leaf with the restrictions age > 30, income > 50 and debt <= 5. The row misses only debt, and
the background row misses age and income. Then w = 1/3: age and income gain 1/6 each, and debt
loses 1/3.

Three things make this fast:

- Each row keeps a bit for each background row that it can still be paired with. A row with none
  left is dropped for the whole subtree.
- A row matters to a leaf only through its pattern of misses. The shares are computed once for each
  pattern among the rows, and background rows with the same pattern are taken together.
- A path's features are numbered in the order in which it first tests them. These `slots` lie side
  by side in memory, so that one vector instruction adds up to eight shares.

A row's values do not depend on the other rows, not even in the last bit.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from scipy import special

from bornagain.model.splits import FlatForest, goes_left
from bornagain.runtime.jit import i64, inner, instruction, kernel
from bornagain.runtime.reference import ref
from bornagain.search.machine import bit_length, popcount

BITS = 63  # in a word, which so stays positive. Two words hold a set of background rows.
LANES = 8
_PATTERN_BITS = 62  # a path with more features than this computes every row's shares anew
_TABLE_SIZE = 8191  # a prime, so that patterns of up to 12 features never collide

# The columns of `Scratch.path`. The first two words say which background rows go left at the
# level's node, and the next two which meet all tests so far of the feature that led to the level.
NODE, N_VISITED, N_ROWS, N_SLOTS, SLOT, EARLIER, LEFT, MEETS = 0, 1, 2, 3, 4, 5, 6, 8
# The columns of `Scratch.alive`. The partners are two words of background rows.
ROW, PATTERN, PARTNERS = 0, 1, 2


class Batch(NamedTuple):
    """Some rows, and the array that receives their values."""

    rows: np.ndarray  # (features, rows), encoded
    columns: np.ndarray  # (rows,): the column of `scores` that is explained for each
    values: np.ndarray  # (rows, features), zeros at first


class Scratch(NamedTuple):
    """One thread's working memory. Level 0 is the root, and `width` is a multiple of LANES."""

    weights: np.ndarray  # (width + 1, width + 1, 2): w / b and w / r, by r and b
    path: np.ndarray  # (levels, 10)
    alive: np.ndarray  # (levels, rows, 4): the rows that still have a partner
    misses: np.ndarray  # (levels, rows): whether a row has missed the feature that led to the level
    slots: np.ndarray  # (features,): each feature's slot on the path, or -1
    latest: np.ndarray  # (width,): the deepest level that each slot's feature led to
    sums: np.ndarray  # (rows, width): values by slot, until the path gives the slot up
    shares: np.ndarray  # (rows, width): for each distinct pattern at a leaf
    table: np.ndarray  # (_TABLE_SIZE, 3): a leaf, a pattern, and its row of `shares`
    kinds: np.ndarray  # (2 * BITS, 2): how many background rows are like this one, and its misses
    kind_misses: np.ndarray  # (2 * BITS, width): 1 in the slots that it misses, else 0


def make_scratch(n_rows: int, n_features: int, depth: int) -> Scratch:
    width = LANES * max(1, -(-min(n_features, depth) // LANES))
    r, b = np.ogrid[: width + 1, : width + 1]
    w = 1 / special.binom(r + b, b)
    return Scratch(
        np.stack([w / np.maximum(b, 1), w / np.maximum(r, 1)], axis=-1),
        np.zeros((depth + 1, 10), np.int64),
        np.zeros((depth + 1, n_rows, 4), np.int64),
        np.zeros((depth + 1, n_rows), np.uint8),
        np.zeros(n_features, np.int64),
        np.zeros(width, np.int64),
        np.zeros((n_rows, width)),
        np.zeros((n_rows, width)),
        np.zeros((_TABLE_SIZE, 3), np.int64),
        np.zeros((2 * BITS, 2), np.int64),
        np.zeros((2 * BITS, width)),
    )


def _plain_add(target: Any, to: int, source: Any, of: int, start: int, factor: float) -> None:
    target[to, start : start + LANES] += factor * source[of, start : start + LANES]


@instruction(_plain_add)
def _add_scaled(
    _context: Any, target: Any, _to: Any, source: Any, _of: Any, _start: Any, _factor: Any
) -> Any:
    """Add a multiple of LANES numbers in one matrix's row to those in another's, as one vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), LANES)

        def address(at: int) -> Any:
            kind, indices = signature.args[at], [arguments[at + 1], arguments[4]]
            array = context.make_array(kind)(context, builder, arguments[at])
            first = cgutils.get_item_pointer(context, builder, kind, array, indices)
            return builder.bitcast(first, vector.as_pointer())

        factors = vector(ir.Undefined)
        for lane in range(LANES):
            factors = builder.insert_element(factors, arguments[5], ir.IntType(32)(lane))
        place, added = address(0), builder.fmul(factors, builder.load(address(2), align=8))
        builder.store(builder.fadd(builder.load(place, align=8), added), place, align=8)

    index = types.int64
    return types.void(target, index, source, index, index, types.float64), generate


@inner
def _test_background(forest: FlatForest, background: np.ndarray, here: np.ndarray) -> None:
    node = here[NODE]
    values = background[forest.feature[node]]
    for word in range(2):
        left = 0
        for bit in range(min(BITS, len(values) - word * BITS)):
            left |= i64(goes_left(forest, node, values[word * BITS + bit])) << bit
        here[LEFT + word] = left


@inner
def _descend(forest: FlatForest, batch: Batch, scratch: Scratch, level: int, to_left: bool) -> None:
    """Fill the next level in for one child of this level's node."""
    here, below = scratch.path[level], scratch.path[level + 1]
    node = here[NODE]
    feature = forest.feature[node]
    slot, earlier = scratch.slots[feature], 0  # nothing is missed at level 0
    if slot < 0:
        slot = scratch.slots[feature] = here[N_SLOTS]
    else:
        earlier = scratch.latest[slot]
    scratch.latest[slot] = level + 1
    below[NODE] = node + 1 if to_left else forest.right[node]
    below[N_VISITED], below[SLOT], below[EARLIER] = 0, slot, earlier
    below[N_SLOTS] = max(here[N_SLOTS], slot + 1)
    for word in range(2):
        side = here[LEFT + word] if to_left else ~here[LEFT + word]
        below[MEETS + word] = scratch.path[earlier, MEETS + word] & side

    values, rows, kept = batch.rows[feature], scratch.alive[level], scratch.alive[level + 1]
    missed_before, misses = scratch.misses[earlier], scratch.misses[level + 1]
    first_lost, second_lost = ~below[MEETS], ~below[MEETS + 1]
    bit, n_kept = 1 << min(slot, _PATTERN_BITS), 0
    for place in range(here[N_ROWS]):  # without branches, which the CPU could not guess
        row = rows[place, ROW]
        missed = i64(goes_left(forest, node, values[row]) != to_left) | i64(missed_before[row])
        misses[row] = missed
        first = rows[place, PARTNERS] & ~(first_lost & -missed)
        second = rows[place, PARTNERS + 1] & ~(second_lost & -missed)
        kept[n_kept, ROW], kept[n_kept, PATTERN] = row, rows[place, PATTERN] | (bit & -missed)
        kept[n_kept, PARTNERS], kept[n_kept, PARTNERS + 1] = first, second
        n_kept += i64((first | second) != 0)
    below[N_ROWS] = n_kept


@inner
def _ascend(forest: FlatForest, batch: Batch, scratch: Scratch, level: int) -> None:
    """Leave a level. If it was the first to test its feature, hand that slot's sums over."""
    here = scratch.path[level]
    slot, feature = here[SLOT], forest.feature[scratch.path[level - 1, NODE]]
    scratch.latest[slot] = here[EARLIER]
    if here[EARLIER] == 0:
        scratch.slots[feature] = -1
        rows, sums, values = scratch.alive[level], scratch.sums, batch.values
        for place in range(here[N_ROWS]):
            row = rows[place, ROW]
            values[row, feature] += sums[row, slot]
            sums[row, slot] = 0.0


@inner
def _group_background(scratch: Scratch, level: int) -> tuple[int, int]:
    """Fill `kinds` in for one partner of each pattern, and return the set of those."""
    path, rows, n_slots = scratch.path, scratch.alive[level], scratch.path[level, N_SLOTS]
    first, second, first_chosen, second_chosen = 0, 0, 0, 0
    for place in range(path[level, N_ROWS]):
        first |= rows[place, PARTNERS]
        second |= rows[place, PARTNERS + 1]
    while first | second:
        word = i64(second != 0)
        bit = bit_length(second if word else first) - 1
        misses = scratch.kind_misses[word * BITS + bit]
        first_alike, second_alike, n_missed = first, second, 0
        for slot in range(n_slots):
            latest = scratch.latest[slot]
            missed = 1 - (path[latest, MEETS + word] >> bit & 1)
            first_alike &= path[latest, MEETS] ^ -missed
            second_alike &= path[latest, MEETS + 1] ^ -missed
            misses[slot] = missed
            n_missed += missed
        for slot in range(n_slots, n_slots + -n_slots % LANES):
            misses[slot] = 0.0
        scratch.kinds[word * BITS + bit, 0] = popcount(first_alike) + popcount(second_alike)
        scratch.kinds[word * BITS + bit, 1] = n_missed
        first, second = first & ~first_alike, second & ~second_alike
        first_chosen |= (1 - word) << bit
        second_chosen |= word << bit
    return first_chosen, second_chosen


@inner
def _share_out(scratch: Scratch, n_slots: int, row: int, first: int, second: int, to: int) -> None:
    """Put in `shares[to]` what a score of 1 gives a row's slots, summed over these partners."""
    shares, kinds, misses, latest = scratch.shares, scratch.kinds, scratch.misses, scratch.latest
    n_missed, loss = 0, 0.0
    for slot in range(n_slots):
        n_missed += i64(misses[latest[slot], row])
    for slot in range(n_slots + -n_slots % LANES):
        shares[to, slot] = 0.0
    weights, kind_misses = scratch.weights[n_missed], scratch.kind_misses
    for word in range(2):
        partners = second if word else first
        while partners:
            partner = word * BITS + bit_length(partners & -partners) - 1
            partners &= partners - 1
            count, theirs = kinds[partner, 0], kinds[partner, 1]
            loss += count * weights[theirs, 1]
            for start in range(0, n_slots, LANES):
                _add_scaled(shares, to, kind_misses, partner, start, count * weights[theirs, 0])
    for slot in range(n_slots):
        shares[to, slot] -= loss * misses[latest[slot], row]


@inner
def _add_leaf(scores: np.ndarray, batch: Batch, scratch: Scratch, level: int) -> None:
    leaf, n_slots = scratch.path[level, NODE], scratch.path[level, N_SLOTS]
    first_chosen, second_chosen = _group_background(scratch, level)
    rows, table, sums, shares = scratch.alive[level], scratch.table, scratch.sums, scratch.shares
    own, columns, n_patterns = scores[leaf], batch.columns, 0
    for place in range(scratch.path[level, N_ROWS]):
        row, pattern = rows[place, ROW], rows[place, PATTERN]
        score = own[columns[row]]
        if score == 0:
            continue
        entry = pattern % _TABLE_SIZE
        if table[entry, 0] != leaf or table[entry, 1] != pattern or n_slots > _PATTERN_BITS:
            first = rows[place, PARTNERS] & first_chosen
            second = rows[place, PARTNERS + 1] & second_chosen
            _share_out(scratch, n_slots, row, first, second, i64(n_patterns))
            table[entry, 0], table[entry, 1], table[entry, 2] = leaf, pattern, n_patterns
            n_patterns += 1
        for start in range(0, n_slots, LANES):
            _add_scaled(sums, row, shares, table[entry, 2], start, score)


@inner
def _start(batch: Batch, scratch: Scratch, n_background: int) -> None:
    root = scratch.path[0]
    root[N_ROWS], root[N_SLOTS], root[MEETS], root[MEETS + 1] = len(batch.columns), 0, 0, 0
    for partner in range(n_background):
        root[MEETS + partner // BITS] |= 1 << partner % BITS
    for row in range(len(batch.columns)):
        entry = scratch.alive[0, row]
        entry[ROW], entry[PATTERN] = row, 0
        entry[PARTNERS], entry[PARTNERS + 1] = root[MEETS], root[MEETS + 1]
    for feature in range(len(scratch.slots)):
        scratch.slots[feature] = -1
    for place in range(len(scratch.table)):
        scratch.table[place, 0] = -1


@inner
def _has_score(scores: np.ndarray, leaf: int) -> bool:
    found = False
    for column in range(scores.shape[1]):
        found |= scores[leaf, column] != 0
    return found


@kernel
def add_values(
    forest: FlatForest,
    scores: np.ndarray,
    background: np.ndarray,
    batch: Batch,
    scratch: Scratch,
    stop: np.ndarray,
) -> bool:
    """Add up a batch's values over all background rows, and say whether that was finished.

    `scores` is (nodes, columns), and `background` is (features, at most 2 * BITS rows).
    After a stop, `scratch` cannot be used again.
    """
    trees, work, memory = ref(forest), ref(batch), ref(scratch)
    _start(work, memory, i64(background.shape[1]))
    for root in forest.roots:
        level = i64(0)
        scratch.path[0, NODE], scratch.path[0, N_VISITED] = root, 0
        while level >= 0:
            if stop[0]:
                return False
            here = scratch.path[level]
            is_leaf = forest.feature[here[NODE]] < 0
            if is_leaf or here[N_VISITED] == 2 or here[N_ROWS] == 0:
                if is_leaf and _has_score(scores, here[NODE]):
                    _add_leaf(scores, work, memory, level)
                if level:
                    _ascend(trees, work, memory, level)
                level -= 1
                continue
            if here[N_VISITED] == 0:
                _test_background(trees, background, here)
            here[N_VISITED] += 1
            _descend(trees, work, memory, level, here[N_VISITED] == 1)
            level += 1
    return True
