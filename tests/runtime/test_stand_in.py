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

SEARCHES = ("depth", "categories", "sets", "runs", "refuted", "changes")
ON_A_NEW_COMPUTER = f"""
import json
from functools import partial
from bornagain.runtime.stand_in import without_compiling
from bornagain.study.calls import changes_of_case, reason_of_case, survey_study
from bornagain.study.contents import Request
from bornagain.study.sources import SampleSource
from bornagain.ui.session.jobs import small_forests
from bornagain.ui.session.panels import convert_study
from tests.runtime.tiny_cases import CASES

def job(function, *arguments):
    return small_forests.run_call(partial(function, study, *arguments))

small_forests.MOST_SECONDS, study = 600, SampleSource().build()
result = job(convert_study, Request("auto", "depth", 600, ()), bool, bool, 1e9)
assert result.faithful and result.optimal
job(reason_of_case, study.test.X[0], 600, bool, bool)
job(changes_of_case, study.test.X[0], {{}}, bool, bool)
job(survey_study, {{}}, None)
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
    assert compiled - {"known_leaves"} == {"find_leaves", "decide_rows"}  # which take a moment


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
