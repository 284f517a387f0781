"""Made-up rows on which a misreading would show: beside thresholds, and in every category."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Domain
from bornagain.model.forest import Forest
from bornagain.model.hashed_categories import is_unnamed
from bornagain.model.nodes import LEAF
from bornagain.model.region import Region
from bornagain.model.rows import decode
from bornagain.readers.live import with_types

_MOST_ROWS, _FEWEST_ROWS = 1000, 32
_MOST_WORK = 200_000  # rows times trees or features, so that a large model costs no more
_MOST_CATEGORIES, _PLAIN_ROWS, _GIVEN_ROWS = 5000, 300, 100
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
    for index, floor in forest.domain.input_types.floors:  # one undefined value would fail them all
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


def made_up_table(
    forest: Forest, given: pd.DataFrame | None, regions: Sequence[Region]
) -> pd.DataFrame:
    """Rows with every category and, where the model decides it, an unseen one.

    They have the types of the `given` columns of the features, and some are those rows with other
    categories. Each lies in one of `regions`, if there are any and its types allow it.
    """
    generator, domain = np.random.default_rng(1), forest.domain
    rows = probe_rows(forest)
    rows = rows[~np.isnan(rows).any(axis=1)][:_PLAIN_ROWS]
    if given is not None:
        real = forest.encode(given.iloc[:: 1 + len(given) // min(_GIVEN_ROWS, len(rows))])
        rows = np.vstack([rows, np.where(np.isnan(real), rows[: len(real)], real)])
    most = min(max(feature.n_codes for feature in domain.features), _MOST_CATEGORIES)
    rows = np.resize(rows, (max(len(rows), 2 * most), len(domain)))
    for index, feature in enumerate(domain.features):
        if feature.categories:
            codes = [code for code, value in enumerate(feature.values) if not is_unnamed(value)]
            rows[:, index] = generator.permutation(np.resize(codes, len(rows)))
    for place, region in enumerate(regions):
        for index in region.narrowed:
            values, span = rows[place :: len(regions), index], region.spans[index]
            values[~span.contains(values)] = span.example()
    return _in_form_of(domain, rows, given)


def _in_form_of(domain: Domain, rows: np.ndarray, given: pd.DataFrame | None) -> pd.DataFrame:
    """Encoded rows as a table with the types of the `given` columns. Numbers are rounded to fit."""
    table = with_types(domain, decode(domain, rows))
    for index, dtype in enumerate(() if given is None else given.dtypes):
        column, feature = table.iloc[:, index], domain.features[index]
        if feature.categories:
            is_text = not feature.held_as and all(isinstance(v, str) for v in feature.values)
            if is_text and isinstance(dtype, pd.StringDtype):
                table.isetitem(index, column.astype(dtype).array)
        elif dtype.kind == "f":
            largest = float(np.finfo(getattr(dtype, "numpy_dtype", dtype)).max)
            table.isetitem(index, column.clip(-largest, largest).astype(dtype).array)
        elif dtype.kind in "biu" and column.notna().all():
            limits = None if dtype.kind == "b" else np.iinfo(getattr(dtype, "numpy_dtype", dtype))
            low, high = (0, 1) if limits is None else (limits.min, limits.max)
            whole = np.ceil(column).clip(max(low, -(2**53)), min(high, 2**53))
            table.isetitem(index, whole.astype(dtype).array)
    return table


def empty_cells(domain: Domain, table: pd.DataFrame) -> dict[Any, list[int]]:
    """Each way to write an empty cell, with the features that may be missing in that way."""
    kinds: dict[Any, list[int]] = {np.nan: [], None: [], pd.NA: []}
    for index in np.flatnonzero(domain.missing).tolist():
        feature, dtype = domain.features[index], table.dtypes.iloc[index]
        if domain.input_types.narrow and dtype.kind in "biu":
            continue  # a gap would change the type in which a scaler computes
        kinds[np.nan].append(index)
        if feature.categories and not feature.held_as:
            kinds[None].append(index)
        if getattr(dtype, "na_value", None) is pd.NA:
            kinds[pd.NA].append(index)
    return {empty: features for empty, features in kinds.items() if features}


def with_gaps(table: pd.DataFrame, features: Sequence[int], empty: Any) -> pd.DataFrame:
    """The table with one of `features` empty in each row, and here and there another."""
    table, generator = table.copy(deep=False), np.random.default_rng(2)
    turns = np.arange(len(table)) % len(features)
    for turn, index in enumerate(features):
        column, gaps = table.iloc[:, index], (turns == turn) | (generator.random(len(table)) < 0.1)
        if empty is pd.NA or isinstance(column.dtype, pd.CategoricalDtype):
            column = column.mask(gaps)
        elif empty is None or column.dtype.kind not in "biuf":
            column = pd.Series(np.where(gaps, empty, column.to_numpy(object)), dtype=object)
        else:
            dtype = column.dtype if column.dtype == np.float32 else np.float64
            column = pd.Series(column.to_numpy(dtype, na_value=np.nan)).mask(gaps)
        table.isetitem(index, column.set_axis(table.index))
    return table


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
