"""The one way in which a function becomes a compiled kernel."""

import hashlib
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parents[1]

# numba compiles a function again for each integer width and each literal that it is called with,
# and a cached recursive function that was called with a literal crashes. So kernels pass `i64(x)`.
i64 = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile a function that Python may call. It releases the GIL and is cached on disk.

    Kernels cannot allocate: callers pass in every array, which is what lets a memory limit hold
    and spares reference counting in the inner loops.
    """
    return _compile(function)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, which needs no Python wrapper or cache."""
    return cast(Function, _njit(no_cpython_wrapper=True)(function))


def _njit(**options: bool) -> Any:
    return numba.njit(nogil=True, _nrt=False, no_cfunc_wrapper=True, error_model="numpy", **options)


def _compile(function: Function) -> Function:
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        return cast(Function, _njit(cache=folder is not None)(function))
    finally:
        numba.config.CACHE_DIR = previous


@cache
def _cache_folder(package: Path) -> Path | None:
    """A writable folder named after the sources that the package's kernels can call.

    numba notices edits to a kernel's own file only, so after an upgrade it would otherwise run
    stale copies of the functions that the kernel calls in other files.
    """
    digest = hashlib.sha256()
    for path in sorted({*package.glob("*.py"), *(_PACKAGE / "model").glob("*.py")}):
        source = path.read_bytes()
        if b"bornagain.runtime.jit" in source:
            digest.update(source)
    root = Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("bornagain"))
    folder = root / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
