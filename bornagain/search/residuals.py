"""What is left of each tree once the first cuts are decided, with bounds on its scores.

Residual trees are shared and made on demand. Unlike diagram nodes they keep the order of
features that the forest gave them, so none is ever larger than the tree it came from.
"""

from typing import NamedTuple

import numpy as np

from bornagain.runtime.jit import i64, inner
from bornagain.runtime.memory import reserve
from bornagain.search.grid import FixedScores, GridForest
from bornagain.search.machine import hash_node

SETTLED = 2**31 - 1  # the first cut of a residual that is one leaf
FULL = -1

RESIDUAL = np.dtype(
    [
        ("cut", np.int32),
        ("low", np.int32),  # of a settled residual: a leaf of the forest with its scores
        ("high", np.int32),
        ("first_cut", np.int32),  # the lowest cut anywhere in it
        ("below", np.int32),  # what is left below `first_cut`, or 0 if not yet known
        ("above", np.int32),
        ("chain", np.int32),  # the next residual in its hash bucket
    ]
)


class Residuals(NamedTuple):
    """Record 0 is unused, so that 0 can mean none."""

    records: np.ndarray
    least: np.ndarray  # (records, classes): the lowest score that any of its leaves gives
    most: np.ndarray
    buckets: np.ndarray
    axis: np.ndarray
    size: np.ndarray


def new_residuals(trees: GridForest, n_classes: int, memory: int) -> Residuals:
    capacity = min(2**30, max(2, memory // (RESIDUAL.itemsize + 16 * n_classes + 8)))
    n_buckets = 2 ** min(capacity, 64 * len(trees.cut)).bit_length()
    return Residuals(
        reserve(capacity, RESIDUAL),
        reserve(capacity * n_classes, np.int64).reshape(capacity, n_classes),
        reserve(capacity * n_classes, np.int64).reshape(capacity, n_classes),
        np.zeros(n_buckets, np.int32),
        trees.axis,
        np.ones(1, np.int64),
    )


@inner
def _make(store: Residuals, cut: int, low: int, high: int) -> int:
    if low == FULL or high == FULL:
        return FULL
    if low == high:
        return low
    records = store.records
    bucket = hash_node(cut, low, high) & (len(store.buckets) - 1)
    found = i64(store.buckets[bucket])
    while found:
        if records[found].cut == cut and records[found].low == low and records[found].high == high:
            return found
        found = records[found].chain
    made = store.size[0]
    if made == len(records):
        return FULL
    store.size[0] += 1
    record = records[made]
    record.cut, record.low, record.high, record.chain = cut, low, high, store.buckets[bucket]
    record.first_cut = min(cut, min(records[low].first_cut, records[high].first_cut))
    store.buckets[bucket] = made
    for label in range(store.least.shape[1]):
        store.least[made, label] = min(store.least[low, label], store.least[high, label])
        store.most[made, label] = max(store.most[low, label], store.most[high, label])
    return made


@inner
def load(
    store: Residuals,
    trees: GridForest,
    fixed: FixedScores,
    first_equal: np.ndarray,
    made: np.ndarray,
    node: int,
    end: int,
    rest: int,
) -> int:
    """The residual for a node of the forest or, unless `rest` is 0, for `end ? node : rest`.

    Adjoining tests on one axis are put in rising order, in which deciding the first rebuilds
    nothing. `first_equal` maps each leaf to the first one with the same scores.
    """
    cut = i64(trees.cut[node])
    if rest and not (0 <= cut < end and trees.axis[cut] == trees.axis[end]):
        return _make(
            store, end, load(store, trees, fixed, first_equal, made, node, end, i64(0)), rest
        )
    if cut < 0:
        node = first_equal[node]
    if made[node] and not rest:
        return made[node]
    if cut >= 0:
        high = load(store, trees, fixed, first_equal, made, i64(trees.high[node]), end, rest)
        whole = load(store, trees, fixed, first_equal, made, i64(trees.low[node]), cut, high)
        if rest:
            return whole
        made[node] = whole
    elif store.size[0] == len(store.records):
        made[node] = FULL
    else:
        leaf = made[node] = store.size[0]
        store.size[0] += 1
        store.records[leaf].first_cut, store.records[leaf].low = SETTLED, node
        for label in range(store.least.shape[1]):
            store.least[leaf, label] = store.most[leaf, label] = fixed.scores[node, label]
    return made[node]


@inner
def restrict(store: Residuals, residual: int, cut: int, above: bool) -> int:
    """What is left on one side of `cut`, which is not after the residual's first cut.

    Cut 0 is `x <= 1`. Below it, `x <= 3` holds as well, and the tree can only give A. Above it, B
    is still possible. `most` is each class's best score.

    >>> grid = grid_of("A if x <= 3 else B", "A if x <= 1 else B")
    >>> trees, n_nodes = grid.trees, len(grid.trees.cut)
    >>> store, made = new_residuals(trees, 2, 10_000), np.zeros(n_nodes, int)
    >>> tree = load(store, trees, grid.fixed_scores(), np.arange(n_nodes), made, 0, 0, 0)
    >>> [(store.most[restrict(store, tree, 0, above)] > 0).tolist() for above in (False, True)]
    [[True, False], [True, True]]
    """
    record = store.records[residual]
    if record.first_cut == SETTLED or store.axis[record.first_cut] != store.axis[cut]:
        return residual
    if above and record.first_cut != cut:
        return residual
    known = i64(record.above if above else record.below)
    if known:
        return known
    low, high = i64(record.low), i64(record.high)
    if above and record.cut == cut:
        known = restrict(store, high, cut, above)
    elif not above and store.axis[record.cut] == store.axis[cut]:
        known = restrict(store, low, cut, above)
    else:
        low, high = restrict(store, low, cut, above), restrict(store, high, cut, above)
        known = _make(store, i64(record.cut), low, high)
    if above:
        record.above = known
    else:
        record.below = known
    return known
