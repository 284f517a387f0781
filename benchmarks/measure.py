"""Time one call and find its peak memory, in a process of its own (Linux and macOS)."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier

import bornagain

RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Measured(NamedTuple):
    value: Any
    seconds: float
    megabytes: float  # the whole process, Python and its libraries included


def warm_up() -> None:
    """Load every kernel, so that forked processes start warm."""
    rows = np.random.default_rng(0).normal(size=(60, 4))
    model = RandomForestClassifier(7, max_depth=3, random_state=0).fit(rows, rows.sum(axis=1) > 0)
    for method in ("exact", "sampling", "approximate"):
        bornagain.convert(model, method, "depth-leaves", data=rows)


def measure(call: Callable[[], Any], rehearsal: Callable[[], Any] | None = None) -> Measured:
    """A forked process copies each page that it first writes to, which adds milliseconds to a call.

    A `rehearsal`, which is not timed, pays for most of that beforehand.
    """
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work() -> None:
        if rehearsal:
            rehearsal()
        started = time.perf_counter()
        value = call()
        seconds = time.perf_counter() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT
        sender.send(Measured(value, seconds, peak / 1e6))

    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    sender.close()
    try:
        return receiver.recv()
    finally:
        process.join()
