"""The one-off time to compile the app's kernels in one process, and to load them after.

python -m benchmarks.first_compile
"""

import os
import subprocess
import sys
import tempfile
import time

PROGRAM = """
from bornagain.ui.session.jobs.warm_up import QUESTIONS, ask_questions

ask_questions(range(len(QUESTIONS)), [False] * len(QUESTIONS))
"""


def fill_cache(**environment: str) -> None:
    subprocess.run([sys.executable, "-c", PROGRAM], env=os.environ | environment, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        for title in ("With an empty cache", "With the cache filled"):
            started = time.monotonic()
            fill_cache(NUMBA_CACHE_DIR=cache)
            print(f"{title}: {time.monotonic() - started:.1f} s, imports included", flush=True)
