"""Monotonic, nonlinear steps: NumPy's functions, and power and quantile maps."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bornagain.model.region import LARGEST
from bornagain.readers.columns import Column, Step
from bornagain.readers.scikit.numeric import float_type, refuse_narrow, rounded_to, scale
from bornagain.readers.stored.records import Record
from bornagain.runtime.errors import BornAgainError

_BELOW_ZERO = -math.ulp(0.0)
# For each function, the largest number that it turns into NaN, and into NaN or -inf.
_FUNCTIONS: dict[str, tuple[float, float] | None] = {
    "log1p": (math.nextafter(-1.0, -math.inf), -1.0),
    **dict.fromkeys(("log", "log2", "log10"), (_BELOW_ZERO, 0.0)),
    "sqrt": (_BELOW_ZERO, _BELOW_ZERO),
    **dict.fromkeys(("cbrt", "arcsinh", "arctan", "tanh")),
}
_NUMPY = ("numpy", "numpy.core._multiarray_umath", "numpy._core._multiarray_umath")
_QUANTILE_MARGIN = 1e-7  # scikit-learn's BOUNDS_THRESHOLD

_Curve = Callable[[np.ndarray], np.ndarray]


def function_name(step: Record) -> str:
    """The NumPy function of a FunctionTransformer, which is refused if it has any other."""
    function = step["func"]
    if isinstance(function, Record):
        module, name = function.module, function.name
        if function.kind == "numpy._ufunc_reconstruct" and function.args:  # before NumPy 1.20
            module, name = map(str, function.args)
        is_numpy = module in _NUMPY
    else:
        name = getattr(function, "__name__", type(function).__name__)
        is_numpy = name in _FUNCTIONS and function is getattr(np, name)
    if not (is_numpy and name in _FUNCTIONS) or step.get("kw_args"):
        raise BornAgainError(
            f"The Pipeline's FunctionTransformer step calls {name[:60]}, which cannot be "
            f"reproduced exactly. Give it one of NumPy's {', '.join(_FUNCTIONS)} as it is, with no "
            "kw_args, or apply the function to the data beforehand."
        )
    return name


def apply_function(step: Record, columns: list[Column]) -> list[Column]:
    name, bent = function_name(step), []
    refuse_narrow(columns, step.title)
    function, (edge, floor) = getattr(np, name), _FUNCTIONS[name] or (None, None)
    if step.get("validate"):
        common = np.result_type(*{column.dtype for column in columns})
        columns = [replace(column.refusing_missing(), dtype=common) for column in columns]
    for column in columns:
        dtype = np.result_type(column.dtype, np.float16)  # small integers become small floats
        bent.append(_behind_curve(column, function, dtype, floor, () if edge is None else (edge,)))
    return bent


def power_transform(step: Record, columns: list[Column]) -> list[Column]:
    from scipy import special, stats  # imported here because it is slow to import

    refuse_narrow(columns, step.title)
    dtype, bent = float_type(columns), []
    for column, power in zip(columns, step["lambdas_"], strict=True):
        if not np.isfinite(power):
            raise BornAgainError(f"The Pipeline's {step.title} has no power. Fit it again.")
        if step.text("method") == "box-cox":
            bent.append(_behind_curve(column, partial(_box_cox, special.boxcox, power), dtype, 0.0))
        else:
            function = stats.yeojohnson if step.version >= (1, 9) else _yeo_johnson
            bent.append(_behind_curve(column, partial(function, lmbda=power), dtype))
    return scale(step.part("_scaler"), bent) if step["standardize"] else bent


def _box_cox(function: np.ufunc, power: Any, values: np.ndarray) -> np.ndarray:
    """The Pipeline refuses what is not positive, so that may be taken for the lowest of all."""
    return np.where(values <= 0, -np.inf, function(values, power))


def _yeo_johnson(values: np.ndarray, lmbda: Any) -> np.ndarray:
    """In the arithmetic that scikit-learn had before it took SciPy's."""
    size, tiny = np.abs(values), np.spacing(1.0)

    def side(power: Any, is_logarithm: bool) -> np.ndarray:
        return np.log1p(size) if is_logarithm else (np.power(size + 1, power) - 1) / power

    upper, lower = side(lmbda, abs(lmbda) < tiny), side(2 - lmbda, abs(lmbda - 2) <= tiny)
    return np.where(values >= 0, upper, -lower)


def quantile_transform(step: Record, columns: list[Column]) -> list[Column]:
    refuse_narrow(columns, step.title)
    if columns[0].sparse:
        raise BornAgainError(
            f"The Pipeline's {step.title} is given a sparse matrix, whose zeros it skips. "
            "Set sparse_threshold=0 or sparse_output=False on the step before it."
        )
    dtype, ranks, bent = float_type(columns), step.numbers("references_"), []
    normal = step.text("output_distribution") == "normal"
    for column, quantiles in zip(columns, step["quantiles_"].T, strict=True):
        if quantiles.shape != ranks.shape:
            raise ValueError("a column lacks one quantile per rank")
        column = replace(column, skips_absent=True)
        column = _behind_curve(
            column, partial(_rank, quantiles, ranks, normal), dtype, knots=quantiles
        )
        bent.append(_behind_curve(column, _normal_score, dtype) if normal else column)
    return bent


def _rank(quantiles: np.ndarray, ranks: np.ndarray, normal: bool, values: np.ndarray) -> np.ndarray:
    """Between equal quantiles, the mean of their highest and their lowest rank."""
    highest = np.interp(values, quantiles, ranks)
    lowest = -np.interp(-values, -quantiles[::-1], -ranks[::-1])
    if normal:
        first = values - _QUANTILE_MARGIN < quantiles[0]
        last = values + _QUANTILE_MARGIN > quantiles[-1]
    else:
        first, last = values == quantiles[0], values == quantiles[-1]
    return np.select([np.isnan(values), first, last], [np.nan, 0, 1], 0.5 * (highest + lowest))


def _normal_score(ranks: np.ndarray) -> np.ndarray:
    from scipy.special import ndtri

    least = _QUANTILE_MARGIN - np.spacing(1)
    return np.clip(ndtri(ranks).astype(np.float64), ndtri(least), ndtri(1 - least))


def _behind_curve(
    column: Column,
    curve: _Curve,
    dtype: np.dtype,
    floor: float | None = None,
    edges: tuple[float, ...] = (),
    knots: np.ndarray | None = None,
) -> Column:
    """The column behind a curve that works in `dtype`, and has no finite value up to `floor`."""
    column = column.then(Step(partial(rounded_to, dtype)))
    if not column.encoded:
        last = -LARGEST if floor is None else column.last_at_most(floor)
        column = replace(column, floor=last if column.floor is None else max(last, column.floor))
    suspects = np.array([] if knots is None else knots).astype(dtype)
    step = Step(partial(_apply, curve, dtype), edges, suspects)
    return column.then(step, scaled=True, floats=True, dtype=dtype)


def _apply(curve: _Curve, dtype: np.dtype, values: np.ndarray) -> np.ndarray:
    return rounded_to(dtype, curve(values.astype(dtype)))
