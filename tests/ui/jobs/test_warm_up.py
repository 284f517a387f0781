"""The warm-up has to keep up with the kernels, or a page would wait for the compiler."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import bornagain
from bornagain.model.scoring import decide_rows, find_leaves
from bornagain.study.sources import SampleSource
from bornagain.ui.server import load_scoring_kernels

ONE_LINE_KERNELS = {"exponentiate", "_c_logf"}  # compiled in a moment, for boosted models only
PROGRAM = """
from bornagain.runtime.kernel_cache import KernelCache
from bornagain.ui.session.jobs.warm_up import QUESTIONS, ask_questions

def load(cache, *arguments, load=KernelCache.load_overload):
    print(cache._function.__name__)
    return load(cache, *arguments)

KernelCache.load_overload = load
ask_questions(range(len(QUESTIONS)), [False] * len(QUESTIONS))
"""


@pytest.mark.slow
def test_its_questions_reach_every_kernel():
    sources = (path.read_text("utf-8") for path in Path(bornagain.__file__).parent.rglob("*.py"))
    kernels = {name for text in sources for name in re.findall(r"@kernel\ndef (\w+)", text)}
    reached = subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split()
    assert kernels - set(reached) == ONE_LINE_KERNELS


def test_the_server_loads_the_scoring_kernels_in_the_form_that_forests_use():
    forest = SampleSource().build().forest
    forest.decide(np.zeros((1, len(forest.domain))))
    before = find_leaves.signatures, decide_rows.signatures
    load_scoring_kernels()
    assert (find_leaves.signatures, decide_rows.signatures) == before
