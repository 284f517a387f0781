"""One view of a fitted object, whether it is in memory or was described by a file."""

import math
import re
import sys
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from bornagain.readers.known import refuse_new_options
from bornagain.readers.limits import within_limit
from bornagain.runtime.errors import BornAgainError

_LIBRARIES = ("sklearn", "xgboost", "lightgbm", "imblearn", "catboost", "category_encoders")
_HARMLESS_OVERRIDES = {"fit", "get_params", "set_params", "score", "_parameter_constraints"}
_PREDICTING = {
    *("predict", "predict_proba", "decision_function", "transform", "get_booster"),
    *("_raw_predict", "_raw_predict_init", "_validate_X_predict", "_transform", "_hstack"),
}
_NOT_ABSTRACT = ("_CalibratedClassifier", "_SigmoidCalibration", "_CurveScorer", "BaseNEncoder")
_SIMPLE_TYPE = re.compile(r"[<>|=][biufUO][0-9]{1,6}")


@dataclass(eq=False, repr=False)
class Record:
    """An object's class name and contents, without the class. `args` is None for a class itself."""

    module: str
    name: str
    args: tuple[Any, ...] | None = None
    state: Any = field(default_factory=dict)

    @property
    def kind(self) -> str:
        """Such as "sklearn.Pipeline". The private modules in between vary with the version."""
        return f"{self.module.partition('.')[0]}.{self.name}"

    @property
    def title(self) -> str:
        """What to call it in a message."""
        known = self.module.partition(".")[0] in (*_LIBRARIES, "builtins")
        return self.name[:80] if known else f"{self.module[-40:]}.{self.name[:80]}"

    @property
    def version(self) -> tuple[int, ...]:
        """The version of scikit-learn whose arithmetic applies."""
        return tuple(map(int, re.findall(r"[0-9]+", self.text("_sklearn_version")[:20])[:3]))

    @cached_property
    def decoded(self) -> Any:
        """The array, number or bytes that this record stands for, or else the record itself."""
        return _decoded(self)

    def has(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, key: str) -> Any:
        return plain(self.state.get(key)) if isinstance(self.state, dict) else None

    def __getitem__(self, key: str) -> Any:
        return plain(self.state[key])

    def text(self, key: str) -> str:
        return self._typed(key, str)

    def count(self, key: str) -> int:
        return self._typed(key, int)

    def number(self, key: str) -> float:
        return float(self._typed(key, Real))

    def numbers(self, key: str) -> np.ndarray:
        return self._typed(key, np.ndarray).astype(np.float64)

    def part(self, key: str) -> "Record":
        return as_record(self[key])

    def require_fitted(self, key: str) -> None:
        if not self.has(key):
            raise BornAgainError(f"This {self.title} is not fitted. Call its fit method first.")

    def _typed(self, key: str, expected: type) -> Any:
        value = self[key]
        if not isinstance(value, expected):
            raise TypeError(f"{key} of {self.title} has the wrong type")
        return value


def as_record(value: Any) -> Record:
    """The record that pickling an object would give, one level deep."""
    record = value if isinstance(value, Record) else _describe(value)
    if isinstance(record.state, dict) and any(name in record.state for name in _PREDICTING):
        raise BornAgainError(
            f"This {record.title} had a method replaced, so its predictions cannot be reproduced. "
            "Give the model as it was fitted."
        )
    is_estimator = record.kind not in ("sklearn.Tree", "sklearn.TreePredictor")
    if record.module.startswith("sklearn") and is_estimator and record.has("_sklearn_version"):
        refuse_new_options(record.title, record.version, record.state)
    return record


def _describe(value: Any) -> Record:
    own = type(value)
    base = next((cls for cls in own.__mro__ if _library(cls) in _LIBRARIES), None)
    if base is None or _is_abstract(base.__name__):
        return Record(own.__module__, own.__name__, ())
    for cls in own.__mro__[: own.__mro__.index(base)]:
        for name in vars(cls).keys() - _HARMLESS_OVERRIDES:
            if not name.startswith(("__", "_abc", "set_")) and hasattr(base, name):
                raise BornAgainError(
                    f"{own.__name__} overrides {name} of {base.__name__}, so its predictions "
                    f"cannot be reproduced. Fit a plain {base.__name__}."
                )
    state = dict(value.__getstate__() or {})
    if _library(base) == "sklearn":
        state["_sklearn_version"] = sys.modules["sklearn"].__version__
    if base.__name__ == "SelectFromModel" and "estimator_" in state:
        # A live selector can ask its model for importances that no file stores.
        state |= {"support_": value.get_support(), "n_features_in_": len(value.get_support())}
    return Record(base.__module__, base.__name__, (), state)


def _is_abstract(name: str) -> bool:
    return name not in _NOT_ABSTRACT and (name.endswith("Mixin") or name.startswith(("Base", "_")))


def _library(cls: type) -> str:
    return cls.__module__.partition(".")[0]


def plain(value: Any) -> Any:
    """NumPy's records as arrays, and its scalars as Python's. Decoded on use, as few are used."""
    if isinstance(value, Record):
        value = value.decoded
    if value is pd.NA:
        return math.nan
    return value.item() if isinstance(value, np.generic) else value


def scalars(values: Any) -> list[Any]:
    """A list or 1D array of text, numbers and None, as Python's own values."""
    values = plain(values)
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        raise BornAgainError("Dates cannot be classes or categories. Turn them into text first.")
    within_limit(len(values), "features")  # no list of a model is longer
    items = [plain(value) for value in values]
    for item in items:
        if not isinstance(item, str | int | float | None):
            found = item.title if isinstance(item, Record) else type(item).__name__
            raise BornAgainError(f"Classes and categories must be text or numbers, not {found}.")
    return items


def _decoded(record: Record) -> Any:
    match record.kind, record.args:
        case "numpy._reconstruct", (_, _, _):
            _, shape, dtype, fortran, data = record.state
            return make_array(data, dtype, shape, "F" if fortran else "C")
        case "numpy._frombuffer", (data, dtype, shape, "C" | "F" as order, *_):
            return make_array(data, dtype, shape, order)
        case "numpy.scalar", (dtype, data):
            return make_array(data, dtype, (), "C")[()]
        case "dill._create_array", (_, _, (_, shape, dtype, fortran, data), *_):
            return make_array(data, dtype, shape, "F" if fortran else "C")
        case "joblib.NumpyArrayWrapper", (array,):
            return array
        case "_codecs.encode", (str(text), "latin1"):
            return text.encode("latin1")
        case "builtins.bytes" | "__builtin__.bytes", ():
            return b""
        case "builtins.bytearray" | "__builtin__.bytearray", (data,):
            return plain(data)
        case "pandas.NA", None:
            return math.nan
    return record


def make_array(data: Any, dtype: Any, shape: Any, order: str) -> np.ndarray:
    """An array over the stored bytes, which have to fill its shape."""
    dtype = as_dtype(dtype)
    if dtype.hasobject and isinstance(data, list):
        flat = np.fromiter(data, object, len(data))
        return flat.reshape(checked_shape(shape))  # objects are listed in C order
    flat = np.frombuffer(plain(data), dtype)
    return flat.reshape(checked_shape(shape), order="F" if order == "F" else "C")


def checked_shape(shape: Any) -> tuple[int, ...]:
    if len(shape) > 8 or not all(isinstance(size, int) and 0 <= size < 2**31 for size in shape):
        raise ValueError("an array has an impossible shape")
    # An empty array could claim billions of rows at no cost in bytes.
    return tuple(shape) if all(shape) else (0,) * len(shape)


def as_dtype(value: Any, nested: bool = False) -> np.dtype:
    """A stored dtype: of numbers, text, objects, or records of numbers."""
    if isinstance(value, np.dtype):
        return value
    code, (_, byte_order, _, names, fields, size, *_) = value.args[0], value.state
    if names is None and _SIMPLE_TYPE.fullmatch(byte_order + code):
        return np.dtype(object if code[0] == "O" else byte_order + code)
    if names is None or nested or len(names) > 64 or not all(isinstance(n, str) for n in names):
        return np.dtype((np.void, int(size) if size > 0 else int(code[1:])))
    formats = [as_dtype(fields[name][0], nested=True) for name in names]
    if any(each.hasobject for each in formats):
        raise ValueError("an array mixes objects with numbers")
    offsets = [int(fields[name][1]) for name in names]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
