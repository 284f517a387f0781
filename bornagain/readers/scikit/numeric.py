"""Scalers and SimpleImputer, replayed operation for operation."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from bornagain.readers.columns import Column, NoRuleError, Step
from bornagain.readers.stored.records import Record, as_dtype, scalars
from bornagain.runtime.errors import BornAgainError

SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")

# Stands for a zero that a sparse matrix stores, which XGBoost tells from one that it leaves out.
# No model tells it from zero in any other way.
STORED_ZERO = math.ulp(0.0)

_Operation = tuple[np.ufunc, np.ndarray]  # with one operand per column


def scale(scaler: Record, columns: list[Column]) -> list[Column]:
    operations, dtype = _operations(scaler, len(columns), columns[0].sparse), float_type(columns)
    if scaler.name == "StandardScaler" and scaler.version >= (1, 8) and not columns[0].sparse:
        operations = [(each, operands.astype(dtype).astype(float)) for each, operands in operations]
    if scaler.name == "StandardScaler":  # the other scalers leave a sparse matrix in its format
        columns = [replace(column, csc=False) for column in columns]
    return _calculate(operations, columns, dtype, scaler.title)


def float_type(columns: list[Column]) -> np.dtype:
    """The type that scikit-learn computes in, given these columns as one array."""
    dtype = common_type(columns)
    return dtype if dtype.kind == "f" else np.dtype(np.float64)


def common_type(columns: list[Column]) -> np.dtype:
    return np.result_type(*{column.dtype for column in columns} or [np.float64])


def weigh(columns: list[Column], weight: float) -> list[Column]:
    dtype = float_type(columns)
    operations: list[_Operation] = [(np.multiply, np.full(len(columns), float(dtype.type(weight))))]
    return _calculate(operations, columns, dtype, "transformer_weights")


def _operations(scaler: Record, n_columns: int, sparse: bool) -> list[_Operation]:
    operations: list[_Operation] = []
    if scaler.name == "MinMaxScaler":
        operations += [(np.multiply, scaler.numbers("scale_")), (np.add, scaler.numbers("min_"))]
    else:
        for switch, centre in (("with_mean", "mean_"), ("with_centering", "center_")):
            if scaler.get(switch):
                operations.append((np.subtract, scaler.numbers(centre)))
        switches = (scaler.get("with_std"), scaler.get("with_scaling"))
        if any(switches) or scaler.name == "MaxAbsScaler":
            spread = scaler.numbers("scale_")
            inverse = (1 / scaler["scale_"]).astype(np.float64)
            operations.append((np.multiply, inverse) if sparse else (np.divide, spread))
    if scaler.get("clip"):
        low, high = scalars(scaler.get("feature_range") or (-1, 1))
        for limit, bound in ((np.maximum, low), (np.minimum, high)):
            operations.append((limit, np.full(n_columns, float(bound))))
    return operations


def _calculate(
    operations: list[_Operation], columns: list[Column], dtype: np.dtype, what: str
) -> list[Column]:
    for operation, operands in operations:
        reverses = operation in (np.multiply, np.divide) and (operands <= 0).any()
        if operands.shape != (len(columns),) or np.isinf(operands).any() or reverses:
            raise BornAgainError(
                f"The Pipeline's {what} lacks one positive, finite factor per column. Fit it again."
            )
    refuse_narrow(columns, what)
    return [_scaled(column, operations, index, dtype) for index, column in enumerate(columns)]


def refuse_narrow(columns: list[Column], what: str) -> None:
    if any(column.narrow for column in columns):
        raise BornAgainError(
            f"The Pipeline's {what} works on an encoder's float32 output, which cannot be "
            "reproduced exactly. Leave the encoder's dtype at its default."
        )


def rounded_to(dtype: np.dtype, numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(dtype, copy=False).astype(np.float64, copy=False)


def _scaled(column: Column, operations: list[_Operation], index: int, dtype: np.dtype) -> Column:
    gain, offset = np.float64(column.gain), column.offset
    for operation, operands in operations:
        if operation in (np.multiply, np.divide):
            gain = operation(gain, operands[index])
        elif operation in (np.add, np.subtract):
            offset += abs(operands[index]) / gain
    step = Step(partial(_apply, operations, index, column.sparse, dtype))
    sizes = {"gain": float(gain), "offset": float(np.nan_to_num(offset))}
    return column.then(step, scaled=True, floats=True, dtype=dtype, **sizes)


def _apply(
    operations: list[_Operation], index: int, sparse: bool, dtype: np.dtype, values: np.ndarray
) -> np.ndarray:
    # float64 holds the result of one operation on float32s finely enough to round it once.
    result = values = rounded_to(dtype, values)
    for operation, operands in operations:
        result = rounded_to(dtype, operation(result, operands[index]))
    if sparse:
        return np.where((result == 0) & (values != 0), np.copysign(STORED_ZERO, values), result)
    return result


def impute(imputer: Record, columns: list[Column]) -> list[Column]:
    """The filled columns, less those that were empty in training, and then any indicators."""
    (marker,) = scalars([imputer["missing_values"]])
    edges: tuple[float, ...] = ()
    if isinstance(marker, int | float) and not math.isnan(marker):
        edges = (math.nextafter(marker, -math.inf), float(marker))
    filled, floats = [], imputer.get("strategy") in ("mean", "median")
    dtype = float_type(columns) if floats else common_type(columns)
    columns = [replace(c, dtype=dtype, floats=c.floats or floats, csc=c.sparse) for c in columns]
    for column, fill in zip(columns, _fills(imputer), strict=True):
        if fill == fill or imputer.get("keep_empty_features"):
            fill = STORED_ZERO if column.sparse and fill == 0 else fill
            step = Step(partial(_fill, marker, fill, floats), edges)
            filled.append(column.then(step, **_flags(column, marker)))
    if imputer.get("add_indicator"):
        step = Step(partial(_is_marked, marker, floats), edges)
        for index in scalars(imputer.part("indicator_")["features_"]):
            filled.append(columns[index].then(step, **_flags(columns[index], marker)))
    return filled


def _fills(imputer: Record) -> list[Any]:
    fills = imputer["statistics_"]
    if imputer.has("_fill_dtype") and as_dtype(imputer["_fill_dtype"]).kind == "f":
        fills = np.array(scalars(fills), as_dtype(imputer["_fill_dtype"]))
    return scalars(fills)


def _flags(column: Column, marker: Any) -> dict[str, Any]:
    if column.encoded or column.scaled or column.binned:
        return {}
    blank = None if marker is None and not column.steps else column.blank
    return {"blank": blank, "stand_ins": (*column.stand_ins, marker)}


def _is_marked(marker: Any, floats: bool, values: np.ndarray) -> np.ndarray:
    """None is not NaN to an imputer, unless it first turns its input into `floats`."""
    values = values.astype(float) if floats else values
    is_nan = values != values
    if marker != marker:
        return is_nan
    if is_nan.any():
        raise NoRuleError(f"The Pipeline's SimpleImputer fills in {marker!r}, and refuses NaN.")
    return values == marker


def _fill(marker: Any, fill: Any, floats: bool, values: np.ndarray) -> np.ndarray:
    filled = values.astype(object if isinstance(fill, str) or values.dtype == object else float)
    filled[_is_marked(marker, floats, values)] = fill
    return filled
