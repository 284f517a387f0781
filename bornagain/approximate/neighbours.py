"""Synthetic rows near the reference rows, for the forest to label."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np

from bornagain.model.region import Region

_MOST_PARENTS = 2000
_KEEP = 0.5
_NEIGHBOURS = 40, 200  # a quarter of the rows, within these limits
_NUDGE = 0.3
_BLOCK = 100  # rows whose distances are held at once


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
            ordered = np.sort(values)
            places = np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")
            ranks[:, index] = places / (2 * len(rows))
    lengths = (ranks**2).sum(axis=1)
    n_nearest = min(len(rows), 1 + np.clip(len(rows) // 4, *_NEIGHBOURS))
    nearest = np.empty((len(rows), n_nearest), np.int16)
    for start in range(0, len(rows), _BLOCK):
        block = slice(start, start + _BLOCK)
        distances = lengths - 2 * ranks[block] @ ranks.T
        for values in unordered:
            distances += np.float32(0.25) * (values[block, None] != values)
        nearest[block] = np.argpartition(distances, nearest.shape[1] - 1)[:, : nearest.shape[1]]
    return nearest
