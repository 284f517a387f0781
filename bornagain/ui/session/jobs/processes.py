"""How worker processes are made. Importing their libraries takes seconds, so it is done once."""

import gc
import importlib
import multiprocessing
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multiprocessing.context import ForkServerContext, SpawnContext

LIBRARIES = "bornagain.ui.session.jobs.libraries"
APP_MODULES = (
    "bornagain.study.calls",
    "bornagain.study.sources",
    "bornagain.ui.session.panels",
)  # the server needs these too


def import_quickly(*names: str) -> None:
    """Import without garbage collection, which would take a fifth of the time and free nothing."""
    gc.disable()
    try:
        for name in names:
            importlib.import_module(name)
        gc.freeze()
    finally:
        gc.enable()


def worker_context() -> "SpawnContext | ForkServerContext":
    """On Linux, workers are copies of one process, which this starts without waiting for it."""
    # Windows cannot fork, and macOS's system libraries may crash.
    if sys.platform != "linux" or os.environ.get("BORNAGAIN_SPAWN") == "1":
        return multiprocessing.get_context("spawn")
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload([LIBRARIES])
    forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")
