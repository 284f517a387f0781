"""How worker processes are made. Importing their libraries takes seconds, so it is done once."""

import multiprocessing
import sys
from multiprocessing.context import BaseContext

LIBRARIES = "bornagain.ui.jobs.libraries"
APP_MODULES = ("bornagain.study.sources", "bornagain.ui.panels")  # the server needs these too


def worker_context() -> BaseContext:
    """On Linux, workers are copies of one process, which this starts without waiting for it."""
    if sys.platform != "linux":  # Windows cannot fork, and macOS's system libraries may crash
        return multiprocessing.get_context("spawn")
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload([LIBRARIES])
    forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")
