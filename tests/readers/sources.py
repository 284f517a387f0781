"""Small data sets and models, and the check that a forest equals its source library."""

import io
import pickle
import warnings

import joblib
import numpy as np
import pandas as pd
import skops.io
from hypothesis import strategies as st

import bornagain
from bornagain.model.rows import decode
from bornagain.readers.models import read_model_file

seeds = st.integers(0, 2**16)

PAPER_FOREST = """\
DATASET_NAME: tiny
ENSEMBLE: RF
NB_TREES: 2
NB_FEATURES: 2
NB_CLASSES: 3
MAX_TREE_DEPTH: 2
Format: id, kind, children, feature, threshold, depth and class

[TREE 0]
NB_NODES: 5
0 IN 1 2 0 1.5 0 -1
1 LN -1 -1 -1 -1 1 0
2 IN 3 4 1 0.25 1 -1
3 LN -1 -1 -1 -1 2 1
4 LN -1 -1 -1 -1 2 2

[TREE 1]
NB_NODES: 1
0 LN -1 -1 -1 -1 0 2
"""


def numbers(seed, n_classes=2, gaps=0.0, n_rows=60):
    """Three columns: few distinct values (so that scores tie), decimals, and many zeros."""
    rng = np.random.default_rng(seed)
    X = np.column_stack(
        [
            rng.integers(-2, 3, n_rows).astype(float),
            rng.normal(1.6, 0.4, n_rows).round(1),
            rng.normal(0, 100, n_rows) * (rng.random(n_rows) < 0.6),
        ]
    )
    signal = X[:, 0] + 3 * X[:, 1] + (X[:, 2] == 0) + rng.normal(0, 1, n_rows)
    y = signal.argsort().argsort() * n_classes // n_rows
    X[rng.random(X.shape) < gaps] = np.nan
    return X, y


def birds(seed, n_classes=2, gaps=0.0, n_rows=80):
    """A table with text, numbered categories, numbers and a column of names."""
    X, y = numbers(seed, n_classes, n_rows=n_rows)
    rng = np.random.default_rng(seed)
    islands = np.array(["Dream", "Biscoe", "Torgersen", "Anvers", "Cormorant"], object)
    frame = pd.DataFrame(
        {
            "name": [f"bird {row}" for row in range(n_rows)],
            "island": islands[X[:, 0].astype(int) + 2],
            "bill": X[:, 1],
            "clutch": np.where(rng.random(n_rows) < 0.6, y * 2.0, rng.integers(1, 4, n_rows)),
            "mass": X[:, 2],
        }
    )
    for column in ("island", "bill", "clutch", "mass"):
        frame.loc[rng.random(n_rows) < gaps, column] = np.nan
    return frame, y


def probes(forest, X, extra=(), n_rows=1500):
    """Encoded rows: the data, then mixes of values on and beside every threshold, and NaN.

    `extra` are the source's own thresholds, which do not depend on the reader being right.
    """
    rng = np.random.default_rng(0)
    rows, columns = forest.encode(X), []
    extra = np.asarray(extra, float)
    extra = extra[np.abs(extra) < 1e30]
    for index, (feature, cuts) in enumerate(
        zip(forest.domain.features, forest.hyperplanes(), strict=True)
    ):
        if feature.categories:
            values = np.arange(len(feature.categories), dtype=float)
        else:
            cuts = np.concatenate([cuts[np.abs(cuts) < 1e30], extra, [0.0]])
            single = cuts.astype(np.float32)
            beside = [np.nextafter(at, end) for at in (cuts, single) for end in (-np.inf, np.inf)]
            values = np.concatenate([cuts, single, *beside])
        column = rng.choice(values, max(n_rows, 3 * len(values)))[:n_rows]
        column = np.where(rng.random(n_rows) < 0.2, rng.choice(rows[:, index], n_rows), column)
        if forest.routes_missing[index]:
            column[rng.random(n_rows) < 0.1] = np.nan
        columns.append(column)
    return np.vstack([rows, np.column_stack(columns)])


def like(X, forest, rows):
    """Encoded rows in the form that the source model was fitted on."""
    if not isinstance(X, pd.DataFrame):
        return rows
    frame = decode(forest.domain, rows)
    unused = {name: X[name].iloc[0] for name in X if name not in frame}
    return frame.assign(**unused)[list(X)].astype(X.dtypes)


def assert_reproduces(model, X, forest=None, predict=None, extra=(), convert=True):
    """The forest, and the tree converted from it, decide as the source does."""
    forest = forest or bornagain.load_forest(model)
    rows = like(X, forest, probes(forest, X, extra))
    with warnings.catch_warnings(action="ignore"):
        expected = (predict or model.predict)(rows)
    np.testing.assert_array_equal(forest.predict(rows), expected)
    if convert:
        result = bornagain.convert(forest, method="heuristic", data=rows, time_limit=None)
        assert result.faithful
        np.testing.assert_array_equal(result.tree.predict(rows), expected)
    return rows


def joblib_bytes(model, **options):
    file = io.BytesIO()
    joblib.dump(model, file, **options)
    return file.getvalue()


WRITERS = {"pkl": pickle.dumps, "joblib": joblib_bytes, "skops": skops.io.dumps}
containers = st.sampled_from([None, *WRITERS])


def loaded(model, container):
    """The forest of a model, by way of a file unless `container` is None."""
    if container is None:
        return bornagain.load_forest(model)
    return read_model_file(WRITERS[container](model), f"model.{container}")


def assert_same_forest(one, other):
    assert (one.domain, one.classes, one.arithmetic) == (
        other.domain,
        other.classes,
        other.arithmetic,
    )
    assert one.routes_missing == other.routes_missing
    for ours, theirs in zip(one.flat, other.flat, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(one.scoring.scores, other.scoring.scores)
