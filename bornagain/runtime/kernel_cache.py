"""Compiled kernels on disk: one file each, named after everything that its code was made from.

numba's own cache misses edits to the functions that a kernel calls in other files, fails on a
damaged file, and ignores a folder that it cannot write to.
"""

import hashlib
import inspect
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

_CHECKSUM_BYTES = 32


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


# Files are read on import, so that an upgrade under a running process mislabels nothing.
_SOURCES: dict[Callable[..., Any], bytes] = {}
_COMPILER_FILES = [
    _digest(Path(__file__).with_name(name).read_bytes())
    for name in ("jit.py", "reference.py", "kernel_cache.py", "pipelines.py")
]


def note_source(function: Callable[..., Any]) -> Callable[..., Any]:
    """Remember the file of a function that may be compiled into a kernel."""
    _SOURCES[function] = _digest(Path(function.__code__.co_filename).read_bytes())
    return function


def cache_folder() -> Path:
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("bornagain"))


class KernelCache(NullCache):
    """Stands in for numba's cache. Whatever cannot be read or written is compiled instead."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def holds(self, signature: Any, codegen: Any) -> bool:
        return os.access(self._path(signature, codegen), os.R_OK)

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stored = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != _digest(content):
            return None
        return CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        path, content = self._path(signature, compiled.codegen), dumps(compiled._reduce())
        draft = path.with_suffix(f".{uuid.uuid4().hex[:8]}")
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                draft.write_bytes(_digest(content) + content)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path:
        made_from = [
            [sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__],
            [codegen.magic_tuple(), numba.config.BOUNDSCHECK, _COMPILER_FILES],
            [_layout(kind) for kind in signature],
            list(_dependencies(self._function, set())),
        ]
        name = f"{self._function.__name__}-{_digest(repr(made_from).encode()).hex()[:24]}.kernel"
        return cache_folder() / name


def _layout(kind: Any) -> Any:
    """An argument's type. numba's name for a named tuple leaves out its home and its fields."""
    if not isinstance(kind, numba.types.BaseNamedTuple):
        return str(kind)
    return [repr(kind.instance_class), kind.fields, [_layout(field) for field in kind]]


def _dependencies(function: Callable[..., Any], seen: set[Any]) -> Iterator[Any]:
    """The files of a function and of all that it calls, and the constants that they freeze."""
    if function in seen:
        return
    seen.add(function)
    yield function.__module__, function.__qualname__, _SOURCES[function]
    names = sorted(set(_names(function.__code__)))
    values = [function.__globals__.get(name) for name in names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    values += function.__defaults__ or ()
    for module in [value for value in values if isinstance(value, ModuleType)]:
        values += [vars(module).get(name) for name in names]
    for value in values:
        if inspect.isfunction(called := getattr(value, "__wrapped__", None)) and called in _SOURCES:
            yield from _dependencies(called, seen)
        elif isinstance(value, np.ndarray):
            yield value.dtype, value.shape, value.tobytes()
        elif isinstance(value, int | float | str | tuple | np.generic | np.dtype | type):
            yield repr(value), getattr(value, "_fields", None)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
