"""KBinsDiscretizer and Binarizer, which keep only the range that a number lies in."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from bornagain.readers.columns import Column, Step
from bornagain.readers.limits import within_limit
from bornagain.readers.scikit.numeric import STORED_ZERO, common_type, float_type, rounded_to
from bornagain.readers.stored.records import Record, plain


def discretize(step: Record, columns: list[Column]) -> list[Column]:
    asked, encoding, binned = step.get("dtype"), step.text("encode"), []
    if asked is None:
        dtype = np.dtype(np.float32 if float_type(columns) == np.float32 else np.float64)
    else:
        dtype = np.dtype(np.float32 if _is_float32(asked) else np.float64)
    for column, all_edges in zip(columns, step["bin_edges_"], strict=True):
        edges = plain(all_edges)[1:-1].astype(np.float64)
        within_limit(len(edges), "categories in one feature")
        if not (edges[:-1] <= edges[1:]).all():
            raise ValueError("the edges of some bins are not in order")
        column = column.refusing_missing()
        if asked is not None:
            column = column.then(Step(partial(rounded_to, dtype)))
        # Each bin is a piece of its own, so that any later step may treat it as a category.
        column = column.then(
            Step(partial(_bin, edges), tuple(np.nextafter(edges, -math.inf).tolist())),
            binned=True,
            floats=True,
            dtype=dtype,
            sparse=encoding == "onehot",
            csc=False,
        )
        if encoding == "ordinal":
            binned.append(column)
        else:
            binned += [column.then(Step(partial(np.equal, at))) for at in range(len(edges) + 1)]
        within_limit(len(binned), "features")
    return binned


def _is_float32(dtype: object) -> bool:
    if isinstance(dtype, Record):
        return (dtype.args[0] if dtype.args else dtype.name) in ("f4", "float32")
    return dtype == np.float32


def _bin(edges: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A NaN comes only from an undefined logarithm, in a row that the Pipeline refuses."""
    values = values.astype(np.float64)
    return np.where(np.isnan(values), 0.0, np.searchsorted(edges, values, side="right"))


def binarize(step: Record, columns: list[Column]) -> list[Column]:
    dtype, threshold = common_type(columns), step.number("threshold")
    # NumPy compares in the array's type, unless the threshold has a type of its own.
    if isinstance(step.state["threshold"], Record | np.generic):
        compared = np.dtype(np.float64)
    else:
        compared = float_type(columns)
    threshold = rounded_to(compared, np.array(threshold)).item()
    above = Step(partial(_is_above, threshold, float_type(columns), columns[0].sparse))
    columns = [replace(column.refusing_missing(), dtype=dtype) for column in columns]
    return [column.then(above, scaled=True) for column in columns]


def _is_above(threshold: float, dtype: np.dtype, sparse: bool, values: np.ndarray) -> np.ndarray:
    is_zero = sparse & (values == STORED_ZERO)
    return ((rounded_to(dtype, values) > threshold) & ~is_zero).astype(np.float64)
