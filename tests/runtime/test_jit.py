"""Kernels and their cache, on a toy kernel that calls into other files."""

import gc
import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import bornagain
from bornagain.search.machine import scramble
from tests.runtime.disk import small_disk

TOY = {
    "toy_constants": "STEP = 10",
    "toy_state": """
from typing import NamedTuple
class State(NamedTuple):
    first: int
    second: int
""",
    "toy_deep": """
from bornagain.runtime.jit import inner
@inner
def deep(): return 100
""",
    "toy_near": """
import toy_deep
from bornagain.runtime.jit import i64, inner
from toy_constants import STEP
@inner
def near(state, n): return near(state, n - 1) + STEP if n else state.first + toy_deep.deep()
""",
    "toy_kernel": """
from bornagain.runtime.jit import i64, kernel
from bornagain.runtime.reference import ref
from toy_near import near
from toy_state import State
@kernel
def toy(state): return near(ref(state), i64(2))
def run(): return toy(State(first=1, second=2)), "compiled" if toy.stats.cache_misses else "cached"
""",
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def run(tmp_path, cache, monkeypatch):
    """Import the toy afresh and call it."""
    for name, source in TOY.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(after_import=lambda: None):
        try:
            module = importlib.import_module("toy_kernel")
            after_import()
            return module.run()
        finally:
            for name in TOY:
                del sys.modules[name]

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_inner_function_cannot_be_called_from_python():
    with pytest.raises(TypeError, match="scramble is an @inner function"):
        scramble(np.int64(1))


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        ("toy_kernel", "i64(2)", "i64(3)", 131),
        ("toy_near", "+ STEP", "- STEP", 81),
        ("toy_deep", "100", "200", 221),
        ("toy_constants", "10", "20", 141),
        ("toy_state", "first: int\n    second", "second: int\n    first", 121),
    ],
)
def test_an_edit_to_anything_in_a_kernel_compiles_it_again(run, tmp_path, name, old, new, expected):
    assert [run(), run()] == [(121, "compiled"), (121, "cached")]
    edit(tmp_path / f"{name}.py", old, new)
    assert run() == (expected, "compiled")


def test_an_upgrade_under_a_running_process_leaves_no_stale_code(run, tmp_path):
    assert run(lambda: edit(tmp_path / "toy_deep.py", "100", "200")) == (121, "compiled")
    assert run() == (221, "compiled")


def test_other_processes_use_the_cache_until_the_compiler_is_edited(run, tmp_path, cache):
    def in_new_process():
        command = [sys.executable, "-c", "import toy_kernel; print(*toy_kernel.run())"]
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONPATH": str(tmp_path)}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    runtime = tmp_path / "bornagain" / "runtime"
    shutil.copytree(Path(bornagain.__file__).with_name("runtime"), runtime)
    runtime.with_name("__init__.py").touch()
    run()
    assert in_new_process() == "121 cached"
    for name in ("jit.py", "reference.py", "pipelines.py"):
        edit(runtime / name, "\nfrom typing", "\n# edited\nfrom typing")
        assert in_new_process() == "121 compiled"


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda whole: whole[:-1], lambda whole: whole[:999] + b"\0" * 9 + whole[1008:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(run, cache, damage):
    run()
    (path,) = cache.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [run(), run()] == [(121, "compiled"), (121, "cached")]


def test_a_cache_folder_that_cannot_be_made_is_done_without(run, cache):
    cache.write_text("a file is in the way")
    assert [run(), run()] == [(121, "compiled")] * 2


def test_a_full_disk_leaves_nothing_behind(run, cache):
    with small_disk(1000):
        assert run() == (121, "compiled")
    assert list(cache.iterdir()) == []


def test_a_filled_read_only_cache_is_used(run, cache, monkeypatch):
    def refuse(*_arguments, **_keywords):
        raise PermissionError

    run()
    cache.chmod(0o555)
    for writing in ("mkdir", "write_bytes"):  # the superuser could write all the same
        monkeypatch.setattr(Path, writing, refuse)
    assert run() == (121, "cached")
    cache.chmod(0o755)


def test_compiling_leaves_numba_and_the_garbage_collector_as_they_were(run):
    look_up = numba.types.Function.get_call_type
    assert run() == (121, "compiled")
    assert numba.types.Function.get_call_type is look_up
    assert gc.isenabled()
