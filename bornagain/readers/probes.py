"""Rows on and beside a forest's thresholds, where a misreading would show."""

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF
from bornagain.model.unnamed import is_unnamed

_MOST_ROWS, _FEWEST_ROWS = 1000, 32
_MOST_WORK = 200_000  # rows times trees or features, so that a large model costs no more
_MOST_TESTS = 50_000
_LARGEST = 1e30  # libraries refuse what does not fit float32


def probe_rows(forest: Forest) -> np.ndarray:
    """Encoded rows, the same on every call. In the last quarter, some values are missing."""
    generator, flat, features = np.random.default_rng(0), forest.flat, forest.domain.features
    size = max(forest.n_trees, len(features))
    n_rows = int(np.clip(_MOST_WORK // size, _FEWEST_ROWS, _MOST_ROWS))
    tests = np.flatnonzero((flat.feature != LEAF) & (np.abs(flat.threshold) < _LARGEST))
    if len(tests) > _MOST_TESTS:
        tests = generator.choice(tests, _MOST_TESTS)
    tests = tests[np.argsort(flat.feature[tests], kind="stable")]
    counts = np.bincount(flat.feature[tests], minlength=len(features))
    shape = (n_rows, len(features))
    chosen = np.cumsum(counts) - counts + (generator.random(shape) * counts).astype(int)
    cuts = np.where(counts > 0, np.append(flat.threshold[tests], 0.0)[chosen], 0.0)
    rows = _beside(cuts, generator)
    for index, floor in forest.domain.intake.floors:  # one undefined value would fail them all
        rows[rows[:, index] <= floor, index] = floor + max(1.0, abs(floor))
    sizes = np.array([feature.n_codes for feature in features])
    rows = np.where(sizes > 0, np.floor(generator.random(shape) * sizes), rows)
    for index, feature in enumerate(features):
        if feature.has_unnamed:  # the model cannot be asked about a hash
            is_named = [not is_unnamed(value) for value in feature.values]
            rows[:, index] = generator.choice(np.flatnonzero(is_named), n_rows)
    # A Pipeline may know a missing category as None or as NaN, so that is left to users' rows.
    plain = np.array([feature.holds_numbers or bool(feature.held_as) for feature in features])
    gaps = (generator.random(shape) < 0.3) & np.array(forest.routes_missing) & plain
    gaps[: 3 * n_rows // 4] = False
    return np.where(gaps, np.nan, rows)


def _beside(cuts: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    single = cuts.astype(np.float32)
    choices = [cuts, np.nextafter(cuts, np.inf)] * 2 + [
        single,
        np.nextafter(single, np.float32(-np.inf)),
        np.nextafter(single, np.float32(np.inf)),
        np.floor(cuts),
        np.ceil(cuts),
        np.zeros_like(cuts),
    ]
    return np.choose(generator.integers(len(choices), size=cuts.shape), choices)
