"""Check the worked examples and the tiny cases with the JIT off, and print what was not reached.

NUMBA_DISABLE_JIT=1 python -m tests.runtime.without_jit
"""

import ast
import doctest
import importlib
import json
import sys
import threading
from pathlib import Path

import numpy as np

import bornagain
from tests.runtime import tiny_cases
from tests.search import examples

PACKAGE = Path(bornagain.__file__).parent


def kernels():
    """Every compiled function of the package, as (module, name)."""
    for path in sorted(PACKAGE.rglob("*.py")):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for node in ast.parse(path.read_bytes()).body:
            if {"kernel", "inner"} & set(map(ast.unparse, getattr(node, "decorator_list", ()))):
                yield module, node.name


def main():
    compiled, reached = set(kernels()), set()

    def note(frame, _event, _argument):
        reached.add((frame.f_globals.get("__name__"), frame.f_code.co_name))

    modules = [importlib.import_module(name) for name in sorted({name for name, _ in compiled})]
    sys.settrace(note)
    threading.settrace(note)
    names = {name: getattr(examples, name) for name in ("grid_of", "diagram_of", "bounds_of")}
    results = [doctest.testmod(module, extraglobs={"np": np, **names}) for module in modules]
    report = {
        "answers": {name: case() for name, case in tiny_cases.CASES.items()},
        "examples": sum(result.attempted for result in results),
        "wrong examples": sum(result.failed for result in results),
        "not reached": sorted(compiled - reached),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
