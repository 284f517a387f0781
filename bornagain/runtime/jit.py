"""The one way in which a function becomes a compiled kernel.

With `NUMBA_DISABLE_JIT=1` the same functions run as plain Python, where a debugger can follow them.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import numba
import numpy as np
from numba.core.registry import CPUDispatcher
from numba.extending import intrinsic

from bornagain.runtime import interpreted
from bornagain.runtime.kernel_cache import KernelCache, note_source
from bornagain.runtime.pipelines import InnerPipeline, KernelPipeline

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
}

PLAIN_INSTRUCTIONS: dict[Any, Callable[..., Any]] = {}

# numba compiles a function again for each integer width and each literal that it is called with,
# and a cached recursive function that was called with a literal crashes. So kernels pass `i64(x)`.
i64 = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile a function that Python may call. It releases the GIL and is cached on disk.

    Kernels cannot allocate: callers pass in every array, which is what lets a memory limit hold
    and spares reference counting in the inner loops.
    """
    if numba.config.DISABLE_JIT:
        return cast(Function, interpreted.kernel(function))
    compiled = CPUDispatcher(
        note_source(function), targetoptions=dict(_OPTIONS), pipeline_class=KernelPipeline
    )
    compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, which needs no Python wrapper or cache."""
    if numba.config.DISABLE_JIT:
        return cast(Function, interpreted.inner(function))
    options = _OPTIONS | {"no_cpython_wrapper": True}
    compiled = _Inner(note_source(function), targetoptions=options, pipeline_class=InnerPipeline)
    return cast(Function, compiled)


def instruction(plain: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Define a numba intrinsic, for which `plain` stands in outside compiled code."""

    def define(typed: Callable[..., Any]) -> Any:
        defined = plain if numba.config.DISABLE_JIT else intrinsic(note_source(typed))
        PLAIN_INSTRUCTIONS[defined] = plain
        return defined

    return define


class _Inner(CPUDispatcher):
    def __call__(self, *_arguments: Any, **_keywords: Any) -> NoReturn:
        # numba would jump to the wrapper that was never made.
        raise TypeError(
            f"{self.__name__} is an @inner function, which only kernels can call. "
            "To call it from Python, set NUMBA_DISABLE_JIT=1."
        )
