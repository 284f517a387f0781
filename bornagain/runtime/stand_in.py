"""Run kernels as plain Python if this computer has not compiled them yet.

That is a few hundred times slower, but for a small forest it is still much faster than compiling.
"""

import time
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache, partial
from types import FunctionType
from typing import Any, TypeVar

import numba

from bornagain.runtime import interpreted
from bornagain.runtime.jit import PLAIN_INSTRUCTIONS

Value = TypeVar("Value")


@dataclass
class _Allowance:
    seconds: float


class _TooSlow(BaseException):
    """It is no `Exception`, so that no handler inside the call catches it."""


_ALLOWANCE: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


def without_compiling(call: Callable[[], Value], seconds: float) -> Value:
    """Call without compiling. If the kernels need over `seconds` of CPU, call again and compile."""
    token = _ALLOWANCE.set(_Allowance(seconds))
    try:
        return call()
    except _TooSlow:
        pass
    finally:
        _ALLOWANCE.reset(token)
    return call()


def stand_in(kernel: Any, arguments: tuple[Any, ...]) -> Callable[..., Any] | None:
    """What to call in the kernel's place, on a new thread, if it would have to be compiled."""
    allowance = _ALLOWANCE.get()
    if allowance is None or getattr(kernel, "overloads", True):
        return None
    if kernel._cache.holds(tuple(map(numba.typeof, arguments)), kernel.targetctx.codegen()):
        return None

    def call(*arguments: Any) -> Any:
        try:
            return interpreted.kernel(_plain(kernel.py_func))(*arguments)
        finally:
            allowance.seconds -= time.thread_time()

    return partial(copy_context().run, call)


@cache
def _plain(function: FunctionType) -> Callable[..., Any]:
    """A copy that calls such copies, wherever the function calls compiled ones."""
    names = _PlainNames(function.__globals__)
    copy = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)

    def call(*arguments: Any) -> Any:
        if (allowance := _ALLOWANCE.get()) and time.thread_time() > allowance.seconds:
            raise _TooSlow
        return copy(*arguments)

    return call


class _PlainNames(dict[str, Any]):
    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names

    def __missing__(self, name: str) -> Any:
        value = self._names[name]
        if hasattr(value, "py_func"):
            value = interpreted.inner(_plain(value.py_func))
        self[name] = PLAIN_INSTRUCTIONS.get(value, value) if callable(value) else value
        return self[name]
