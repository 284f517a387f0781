"""Plain Python in the place of kernels that are not compiled yet."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from bornagain.runtime.budget import Budget
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.stand_in import without_compiling
from tests.runtime.tiny_cases import CASES

SEARCHES = ("depth", "categories", "sets", "runs", "refuted")
ON_A_NEW_COMPUTER = f"""
import json
from bornagain.runtime.stand_in import without_compiling
from bornagain.study.contents import Request
from bornagain.study.sources import SampleSource
from bornagain.ui.session import panels
from tests.runtime.tiny_cases import CASES

panels._STAND_IN_SECONDS = 600
request = Request("auto", "depth", 1, ())
result = panels.convert_study(SampleSource().build(), request, bool, bool, 1e9)
assert result.faithful and result.optimal
print(json.dumps([without_compiling(CASES[name], 600) for name in {SEARCHES}]))
"""


@pytest.mark.slow
def test_small_forests_get_the_compiled_answers_without_compiling_the_engine(tmp_path):
    printed = subprocess.check_output(
        [sys.executable, "-c", ON_A_NEW_COMPUTER],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
    )
    assert json.loads(printed) == [CASES[name]() for name in SEARCHES]
    compiled = {path.name.split("-")[0] for path in tmp_path.iterdir()}
    assert compiled and not compiled & {"_compile", "improve", "check"}


@inner
def _plus(one, other):
    return one + other


def _add_up(total):
    for step in range(5):
        total[0] = _plus(total[0], i64(step))


@pytest.fixture
def counted(tmp_path, monkeypatch):
    """`counted(seconds)` runs a new kernel: its answer, and whether it was compiled or loaded."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))

    def run(seconds):
        add_up = kernel(_add_up)

        def call():
            Budget().run(add_up, total := np.zeros(1, np.int64))
            return total[0]

        return without_compiling(call, seconds), bool(add_up.overloads)

    return run


def test_a_call_that_is_too_slow_starts_again_and_a_cached_kernel_is_used(counted):
    assert counted(600) == (10, False)
    assert counted(0) == (10, True)
    assert counted(600) == (10, True)
