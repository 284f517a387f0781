"""numba's compiler, less the work that it would repeat. This saves over a third of the time.

numba optimises every function and makes machine code for it, and does both again for each caller
that the function is linked into. Here that happens once, when the kernel itself is complete.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba import _dynfunc, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class KernelPipeline(Compiler):
    """Compiles as numba does. Its inner functions are compiled within this same call."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        with _without_collecting(), _remembering_signatures():
            return super().compile_extra(function)


class InnerPipeline(Compiler):
    """Stops at LLVM's intermediate code, which is all that a calling kernel needs."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _IntermediateCode(self.state.targetctx.codegen(), "inner function")
        self.state.targetctx = self.state.targetctx.subtarget(get_executable=_placeholder)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and keeps most of them until it ends."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


@contextmanager
def _remembering_signatures() -> Iterator[None]:
    """numba tries every definition of an operator, several times for each place that uses it.

    It holds its compiler's lock meanwhile, so nobody else's functions see this change.
    """
    look_up, known = types.Function.get_call_type, {}

    def remembered(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        key = function, context, tuple(arguments), tuple(dict(keywords).items())
        if key not in known:
            known[key] = look_up(function, context, arguments, keywords)
        return known[key]

    types.Function.get_call_type = remembered
    try:
        yield
    finally:
        types.Function.get_call_type = look_up


class _IntermediateCode(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _placeholder(library: Any, description: Any, environment: Any) -> Any:
    """numba identifies a compiled function by its entry point. This one is never called."""
    module, name = description.lookup_module(), description.qualname
    return _dynfunc.make_function(module, name, "", 0, environment, (library,))
