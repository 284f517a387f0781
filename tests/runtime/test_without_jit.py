"""The kernels as plain Python, which also checks every index."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.runtime.tiny_cases import CASES


def test_every_kernel_runs_without_the_jit_and_answers_as_when_compiled():
    run = subprocess.run(
        [sys.executable, "-m", "tests.runtime.without_jit"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    if run.returncode:
        pytest.fail(run.stderr)
    report = json.loads(run.stdout.splitlines()[-1])
    assert report["examples"] > 0 and report["wrong examples"] == 0, run.stdout
    assert report["not reached"] == [], "add a case to tiny_cases.py"
    assert report["answers"] == {name: case() for name, case in CASES.items()}
