"""Run kernels as plain Python if this computer has not compiled them yet.

That is a few hundred times slower, but for a small forest it is still much faster than compiling.
"""

import time
from collections.abc import Callable
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from types import FunctionType
from typing import Any, TypeVar

import numba

from bornagain.runtime import interpreted
from bornagain.runtime.jit import PLAIN_INSTRUCTIONS

Value = TypeVar("Value")

_CALLS = count()
_CALLS_PER_LOOK = 32  # at the clock, which takes longer than many of the calls


@dataclass
class _TimeLeft:
    seconds: float


class _TooSlow(BaseException):
    """It is no `Exception`, so that no handler inside the call catches it."""


_TIME_LEFT: ContextVar[_TimeLeft | None] = ContextVar("time_left", default=None)


def without_compiling(call: Callable[[], Value], seconds: float) -> Value:
    """Call without compiling. If the kernels need over `seconds` of CPU, call again and compile."""
    token = _TIME_LEFT.set(_TimeLeft(seconds))
    try:
        return call()
    except _TooSlow:
        pass
    finally:
        _TIME_LEFT.reset(token)
    return call()


def stand_in(kernel: Any, arguments: tuple[Any, ...]) -> Callable[..., Any] | None:
    """What to call in the kernel's place, on a new thread, if it would have to be compiled."""
    time_left = _TIME_LEFT.get()
    if time_left is None or getattr(kernel, "overloads", True):
        return None
    if kernel._cache.holds(tuple(map(numba.typeof, arguments)), kernel.targetctx.codegen()):
        return None

    def call(*arguments: Any) -> Any:
        try:
            _check_time()
            return interpreted.kernel(_plain(kernel.py_func))(*arguments)
        finally:
            time_left.seconds -= time.thread_time()

    return partial(copy_context().run, call)


@cache
def _plain(function: FunctionType) -> Callable[..., Any]:
    """A copy that calls such copies, wherever the function calls compiled ones."""
    names = _PlainNames(function.__globals__)
    copy = FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)

    def call(*arguments: Any) -> Any:
        if next(_CALLS) % _CALLS_PER_LOOK == 0:
            _check_time()
        return copy(*map(interpreted.as_compiled, arguments))

    return call


def _check_time() -> None:
    if (time_left := _TIME_LEFT.get()) and time.thread_time() > time_left.seconds:
        raise _TooSlow


class _PlainNames(dict[str, Any]):
    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names

    def __missing__(self, name: str) -> Any:
        value = self._names[name]
        if hasattr(value, "py_func"):
            value = _plain(value.py_func)
        self[name] = PLAIN_INSTRUCTIONS.get(value, value) if callable(value) else value
        return self[name]
