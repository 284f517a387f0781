"""Scalers and SimpleImputer, replayed operation for operation."""

import math
from functools import partial
from typing import Any

import numpy as np

from bornagain.readers.columns import Column, NoRuleError, Step
from bornagain.readers.stored.records import Record, as_dtype, scalars
from bornagain.runtime.errors import BornAgainError

SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")

# Stands for a zero that a sparse matrix stores, which XGBoost tells from one that it leaves out.
# No model tells it from zero in any other way.
_STORED_ZERO = math.ulp(0.0)

_Operation = tuple[np.ufunc, np.ndarray]  # with one operand per column


def scale(scaler: Record, columns: list[Column]) -> list[Column]:
    return _calculate(_operations(scaler, len(columns), columns[0].sparse), columns, scaler.title)


def weigh(columns: list[Column], weight: float) -> list[Column]:
    operations: list[_Operation] = [(np.multiply, np.full(len(columns), float(weight)))]
    return _calculate(operations, columns, "transformer_weights")


def _operations(scaler: Record, n_columns: int, sparse: bool) -> list[_Operation]:
    operations: list[_Operation] = []
    if scaler.name == "MinMaxScaler":
        operations += [(np.multiply, scaler.numbers("scale_")), (np.add, scaler.numbers("min_"))]
    else:
        for switch, centre in (("with_mean", "mean_"), ("with_centering", "center_")):
            if scaler.get(switch):
                operations.append((np.subtract, scaler.numbers(centre)))
        if scaler.has("scale_"):
            spread = scaler.numbers("scale_")
            inverse = (1 / scaler["scale_"]).astype(np.float64)
            operations.append((np.multiply, inverse) if sparse else (np.divide, spread))
    if scaler.get("clip"):
        low, high = scalars(scaler.get("feature_range") or (-1, 1))
        for limit, bound in ((np.maximum, low), (np.minimum, high)):
            operations.append((limit, np.full(n_columns, float(bound))))
    return operations


def _calculate(operations: list[_Operation], columns: list[Column], what: str) -> list[Column]:
    for operation, operands in operations:
        reverses = operation in (np.multiply, np.divide) and (operands <= 0).any()
        if operands.shape != (len(columns),) or np.isinf(operands).any() or reverses:
            raise BornAgainError(
                f"The Pipeline's {what} lacks one positive, finite factor per column. Fit it again."
            )
    if any(column.narrow for column in columns):
        raise BornAgainError(
            f"The Pipeline's {what} works on an encoder's float32 output, which cannot be "
            "reproduced exactly. Leave the encoder's dtype at its default."
        )
    return [
        column.then(Step(partial(_apply, operations, index, column.sparse)), scaled=True)
        for index, column in enumerate(columns)
    ]


def _apply(
    operations: list[_Operation], index: int, sparse: bool, values: np.ndarray
) -> np.ndarray:
    result = values = values.astype(np.float64, copy=False)
    for operation, operands in operations:
        result = operation(result, operands[index])
    if sparse:
        return np.where((result == 0) & (values != 0), np.copysign(_STORED_ZERO, values), result)
    return result


def impute(imputer: Record, columns: list[Column]) -> list[Column]:
    """The filled columns, less those that were empty in training, and then any indicators."""
    (marker,) = scalars([imputer["missing_values"]])
    edges: tuple[float, ...] = ()
    if isinstance(marker, int | float) and not math.isnan(marker):
        edges = (math.nextafter(marker, -math.inf), float(marker))
    filled = []
    for column, fill in zip(columns, _fills(imputer), strict=True):
        if fill == fill or imputer.get("keep_empty_features"):
            fill = _STORED_ZERO if column.sparse and fill == 0 else fill
            step = Step(partial(_fill, marker, fill), edges)
            filled.append(column.then(step, **_flags(column, marker)))
    if imputer.get("add_indicator"):
        step = Step(partial(_is_marked, marker), edges)
        for index in scalars(imputer.part("indicator_")["features_"]):
            filled.append(columns[index].then(step, **_flags(columns[index], marker)))
    return filled


def _fills(imputer: Record) -> list[Any]:
    fills = imputer["statistics_"]
    if imputer.has("_fill_dtype") and as_dtype(imputer["_fill_dtype"]).kind == "f":
        fills = np.array(scalars(fills), as_dtype(imputer["_fill_dtype"]))
    return scalars(fills)


def _flags(column: Column, marker: Any) -> dict[str, Any]:
    if column.encoded or column.scaled:
        return {}
    blank = None if marker is None and not column.steps else column.blank
    return {"blank": blank, "stand_ins": (*column.stand_ins, marker)}


def _is_marked(marker: Any, values: np.ndarray) -> np.ndarray:
    is_nan = values != values
    if marker != marker:
        return is_nan
    if is_nan.any():
        raise NoRuleError(f"The Pipeline's SimpleImputer fills in {marker!r}, and refuses NaN.")
    return values == marker


def _fill(marker: Any, fill: Any, values: np.ndarray) -> np.ndarray:
    filled = values.astype(object if isinstance(fill, str) or values.dtype == object else float)
    filled[_is_marked(marker, values)] = fill
    return filled
