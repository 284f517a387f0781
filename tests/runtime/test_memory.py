"""The memory that a call takes up, each in a process of its own."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits on a process")

START = """
import resource
import numpy as np, psutil
import bornagain
from tests.strategies import numbers, random_forest

forest = random_forest(2, numbers(3), n_trees=5, depth=3)
bornagain.convert(forest)
used = psutil.Process().memory_info
"""


def printed(program):
    done = subprocess.run([sys.executable, "-c", START + program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_default_limit_fits_itself_to_ulimit():
    lines = printed("""
for limit, size in ((resource.RLIMIT_DATA, "data"), (resource.RLIMIT_AS, "vms")):
    resource.setrlimit(limit, (getattr(used(), size) + 10**9, resource.RLIM_INFINITY))
    print(bornagain.convert(forest).optimal)
resource.setrlimit(resource.RLIMIT_AS, (used().vms + 10**8, resource.RLIM_INFINITY))
try:
    bornagain.convert(forest)
except bornagain.BornAgainError as error:
    print(error)
""")
    assert lines[:2] == ["True", "True"]
    assert "address space" in lines[2]


def test_what_is_reserved_stays_untouched_after_much_was_freed():
    (added,) = printed("""
from bornagain.runtime.memory import reserve

np.empty(30_000_000, np.uint8)  # from now on, malloc takes such sizes from its heap
pieces = [np.empty(20_000_000, np.uint8) for _ in range(11)]
del pieces[:-1]
before, zeros = used().rss, reserve(150_000_000, np.uint8)
print(used().rss - before)
""")
    assert int(added) < 10_000_000
