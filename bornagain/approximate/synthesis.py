"""Made-up rows that resemble the reference rows, for the forest to label.

There are two ways to make them, which go wrong in different places. `rows_nearby` mixes two rows
that are neighbours, which can part columns that nearly repeat each other. `rows_by_feature` keeps
those together, but keeps fewer of the weak relations among many features.
"""

import threading
from collections.abc import Iterator
from functools import cache
from itertools import repeat

import numpy as np
from threadpoolctl import ThreadpoolController

from bornagain.model.features import Domain
from bornagain.model.region import Region

_MOST_DONORS = 5_000
_LEAF_ROWS = 10
_MOST_PREDICTORS = 8
_MOST_INDICATORS = 8  # of the commonest categories, which a tree is fitted to predict
_MOST_PARENTS = 2000
_KEEP = 0.5
_NEIGHBOURS = 40, 200  # a quarter of the rows, within these limits
_NUDGE = 0.3
_BLOCK = 100  # rows whose distances are held at once
_BLAS_LOCK = threading.Lock()


def project(rows: np.ndarray, region: Region) -> np.ndarray:
    """Encoded rows with each value that lies outside a region moved into it."""
    rows = rows.copy()
    for index in region.narrowed:
        span, values = region.spans[index], rows[:, index]
        if span.codes is None and span.has_values:
            np.clip(values, span.low, span.high, out=values)
        values[~span.contains(values)] = span.example()
    return rows


def rows_nearby(
    rows: np.ndarray, region: Region, count: int, random: np.random.Generator
) -> Iterator[np.ndarray]:
    """Endless batches of rows that take each feature from one of two rows that are neighbours.

    Numbers are then nudged by a part of their distance to the neighbour's, which fills the gaps
    between observed values that new rows will fall into.
    """
    continuous = np.array([feature.kind == "numeric" for feature in region.domain.features])
    for parents, nearest in _parents(rows, region, random):
        first = random.integers(len(parents), size=count)
        one = parents[first]
        picks = random.integers(nearest.shape[1], size=count)
        other = parents[nearest[first, picks]]
        mixed = np.where(random.random(one.shape) < _KEEP, one, other)
        nudge = np.nan_to_num(one - other) * random.normal(0, _NUDGE, one.shape)
        yield project(mixed + nudge * continuous, region)


def _parents(
    rows: np.ndarray, region: Region, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each batch, some rows and their neighbours. Of a large table, others each time."""
    if len(rows) <= _MOST_PARENTS:
        yield from repeat((rows, _nearest(rows, region)))
    while True:
        parents = rows[random.choice(len(rows), _MOST_PARENTS, replace=False)]
        yield parents, _nearest(parents, region)


def _nearest(rows: np.ndarray, region: Region) -> np.ndarray:
    """Each row's nearest rows, by ranks, so that neither units nor outliers decide."""
    ranks, unordered = np.zeros(rows.shape, np.float32), []
    for index, (feature, values) in enumerate(zip(region.domain.features, rows.T, strict=True)):
        if feature.unordered:
            unordered.append(values)
        else:
            ranks[:, index] = _ranks(values)
    lengths = (ranks**2).sum(axis=1)
    n_nearest = min(len(rows), 1 + np.clip(len(rows) // 4, *_NEIGHBOURS))
    nearest = np.empty((len(rows), n_nearest), np.int16)
    for start in range(0, len(rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        distances = lengths - _product(2 * ranks[block], ranks.T)
        for values in unordered:
            distances += np.float32(0.25) * (values[block, None] != values)
        nearest[block] = np.argpartition(distances, nearest.shape[1] - 1)[:, : nearest.shape[1]]
    return nearest


def rows_by_feature(
    rows: np.ndarray, outputs: np.ndarray, domain: Domain, count: int, random: np.random.Generator
) -> np.ndarray:
    """Rows that are made one feature at a time, in a random order.

    A regression tree predicts the next feature from those already made, and the value is taken from
    a real row in the same leaf (Reiter, "Using CART to generate partially synthetic public use
    microdata", 2005). The model's `outputs` for the rows are drawn first, so that the features keep
    the relations that matter to it.
    """
    # scikit-learn takes a second to import, and an identical tree does not need it.
    from sklearn.tree import DecisionTreeRegressor

    donors = random.permutation(len(rows))[:_MOST_DONORS]
    rows, outputs = rows[donors], outputs[donors]
    n_outputs, features = outputs.shape[1], domain.features
    keys = [
        _mean_by_category(values, outputs[:, -1]) if feature.unordered else values
        for feature, values in zip(features, rows.T, strict=True)
    ]
    real = np.column_stack([_ranks(values) for values in (*outputs.T, *keys)])
    made = np.empty((count, real.shape[1]), np.float32)
    made[:, :n_outputs] = real[random.integers(len(rows), size=count), :n_outputs]
    result, known = np.empty((count, len(features))), list(range(n_outputs))
    for index in random.permutation(len(features)):
        column, values = n_outputs + index, rows[:, index]
        wanted = _indicators(values) if features[index].unordered else real[:, [column]]
        correlations = _product(_standardised(wanted).T, _standardised(real[:, known]))
        related = np.abs(correlations).max(axis=0)
        used = np.array(known)[np.argsort(-related, kind="stable")[:_MOST_PREDICTORS]]
        tree = DecisionTreeRegressor(min_samples_leaf=_LEAF_ROWS, random_state=0)
        predictors = real[:, used]
        tree.fit(predictors, wanted, check_input=False)
        real_leaves = tree.apply(predictors, check_input=False)
        taken = _from_same_leaf(real_leaves, tree.apply(made[:, used], check_input=False), random)
        made[:, column], result[:, index] = real[taken, column], values[taken]
        if not features[index].categories:
            result[:, index] = _between_neighbours(values, taken, random)
            if features[index].kind == "integer":
                result[:, index] = result[:, index].round()
        known.append(column)
    return result


def _product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A matrix product on one thread, so that its rounding does not depend on the number of cores.

    BLAS's own threads would also keep the other cores busy afterwards, as they wait for more.
    """
    with _BLAS_LOCK, _blas().limit(limits=1):
        return np.asarray(left @ right)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _ranks(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    places = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
    return (places / (2 * len(values))).astype(np.float32)


def _mean_by_category(codes: np.ndarray, output: np.ndarray) -> np.ndarray:
    """An order for categories that have none. The codes break ties."""
    which = np.unique(codes, return_inverse=True)[1]
    means = np.bincount(which, output) / np.bincount(which)
    return np.argsort(np.argsort(means, kind="stable"))[which]


def _indicators(codes: np.ndarray) -> np.ndarray:
    _, which, counts = np.unique(codes, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(-counts, kind="stable"))[which]
    return (rank[:, None] % _MOST_INDICATORS == np.arange(min(len(counts), _MOST_INDICATORS))) * 1.0


def _standardised(columns: np.ndarray) -> np.ndarray:
    return (columns - columns.mean(axis=0)) / (columns.std(axis=0) + 1e-9)


def _from_same_leaf(real: np.ndarray, made: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each made-up row, a random real row of the same leaf."""
    by_leaf, counts = np.argsort(real, kind="stable"), np.bincount(real)
    first = np.cumsum(counts) - counts
    return by_leaf[first[made] + (random.random(len(made)) * counts[made]).astype(np.intp)]


def _between_neighbours(
    values: np.ndarray, taken: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The taken values, each moved up to halfway to the next one in sorted order.

    That fills the gaps that new rows will fall into. A value that many rows share mostly stays.
    """
    order, n_known = np.argsort(values, kind="stable"), np.count_nonzero(~np.isnan(values))
    if not n_known:
        return values[taken]
    places = np.argsort(order)[taken] + random.uniform(-0.5, 0.5, len(taken))
    moved = np.interp(places, np.arange(n_known), values[order[:n_known]])
    return np.where(np.isnan(values[taken]), np.nan, moved)
