"""Run kernels as plain Python, with the arithmetic that they have when compiled.

numba widens a narrow integer to 64 bits before it computes, wraps round on overflow, truncates what
it stores, and reads a record's fields as attributes. numpy does none of that by itself.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ClassVar

import numpy as np


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*map(as_compiled, arguments))

    return call


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    call = inner(function)
    return wraps(function)(lambda *arguments: _as_python(call(*arguments)))


def as_compiled(value: Any) -> Any:
    """A value that behaves as it would inside a compiled kernel."""
    if convert := _CONVERSIONS.get(type(value)):
        return convert(value)
    if isinstance(value, tuple) and not _UNCONVERTED.isdisjoint(map(type, value)):
        return getattr(value, "_make", tuple)(map(as_compiled, value))
    return value


def _as_python(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_as_python, value))
    return value.item() if isinstance(value, np.generic) else value


def _truncated(value: Any, dtype: np.dtype) -> Any:
    if type(value) is dtype.type:
        return value
    if type(value) is np.int64:
        return dtype.type(value)
    return value._fields if isinstance(value, _Record) else np.asarray(value).astype(dtype)


_get_item, _set_item = np.ndarray.__getitem__, np.ndarray.__setitem__


class _Array(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        value = _get_item(self, index)
        convert = _CONVERSIONS.get(type(value))
        return convert(value) if convert else value

    def __setitem__(self, index: Any, value: Any) -> None:
        _set_item(self, index, _truncated(value, self.dtype))

    def __iter__(self) -> Any:
        return (self[index] for index in range(len(self)))


class _Record:
    """One element of a structured array. Writing to a field writes to the array."""

    __slots__: ClassVar[tuple[str, ...]] = ("_fields",)

    def __init__(self, fields: np.void) -> None:
        self._fields = fields

    def __repr__(self) -> str:
        return repr(dict(zip(self._fields.dtype.names or (), self._fields.item(), strict=True)))


@cache
def _record_class(dtype: np.dtype) -> type[_Record]:
    """A class with a property for each field."""

    def field(name: str, stored: np.dtype) -> property:
        def read(record: _Record) -> Any:
            value = record._fields[name]
            convert = _CONVERSIONS.get(type(value))
            return convert(value) if convert else value

        def write(record: _Record, value: Any) -> None:
            record._fields[name] = _truncated(value, stored)

        return property(read, write)

    fields = {name: field(name, dtype[name].base) for name in dtype.names or ()}
    return type("Record", (_Record,), {"__slots__": (), **fields})


_NARROW = [kind for code in "bhiBHIlL" if np.dtype(kind := np.dtype(code).type).itemsize < 8]
_CONVERSIONS: dict[type, Callable[[Any], Any]] = {
    int: np.int64,
    **dict.fromkeys(_NARROW, np.int64(0).__add__),  # faster than calling np.int64
    np.bool_: bool,
    np.ndarray: lambda array: array.view(_Array),
    **dict.fromkeys((np.void, np.record), lambda fields: _record_class(fields.dtype)(fields)),
}
_UNCONVERTED = frozenset((np.ndarray, int))
