"""Run kernels as plain Python, with the arithmetic that they have when compiled.

numba widens a narrow integer to 64 bits before it computes, wraps round on overflow, truncates what
it stores, and reads a record's fields as attributes. numpy does none of that by itself.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*map(_as_compiled, arguments))

    return call


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    call = inner(function)
    return wraps(function)(lambda *arguments: _as_python(call(*arguments)))


def _as_compiled(value: Any) -> Any:
    if type(value) is int:
        return np.int64(value)
    if type(value) is np.ndarray:
        return value.view(_Array)
    if isinstance(value, tuple) and any(type(each) in (np.ndarray, int) for each in value):
        return getattr(value, "_make", tuple)(map(_as_compiled, value))
    if isinstance(value, np.void):
        return _Record(value)
    if isinstance(value, np.integer) and value.itemsize < 8:
        return np.int64(value)
    return bool(value) if isinstance(value, np.bool_) else value


def _as_python(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_as_python, value))
    return value.item() if isinstance(value, np.generic) else value


def _truncated(value: Any, dtype: np.dtype) -> Any:
    return value._fields if isinstance(value, _Record) else np.asarray(value).astype(dtype)


class _Array(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        return _as_compiled(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, _truncated(value, self.dtype))

    def __iter__(self) -> Any:
        return (self[index] for index in range(len(self)))


class _Record:
    """One element of a structured array. Writing to a field writes to the array."""

    def __init__(self, fields: np.void) -> None:
        vars(self)["_fields"] = fields

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields.dtype.names:
            raise AttributeError(name)
        return _as_compiled(self._fields[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._fields[name] = _truncated(value, self._fields.dtype[name].base)

    def __repr__(self) -> str:
        return repr(dict(zip(self._fields.dtype.names, self._fields.item(), strict=True)))
