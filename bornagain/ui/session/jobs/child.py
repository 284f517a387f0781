"""What runs inside a worker process."""

import ctypes
import importlib
import inspect
import logging
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from bornagain.questions.conversion.attempts import Remedy
from bornagain.questions.conversion.result import NoTreeError
from bornagain.runtime.budget import Progress
from bornagain.runtime.errors import BornAgainError, LimitError
from bornagain.runtime.threads import thread_count
from bornagain.ui.session.jobs.job import State
from bornagain.ui.session.jobs.processes import LIBRARIES
from bornagain.ui.session.jobs.sizes import size_of
from bornagain.ui.session.jobs.small_forests import run_call

OUT_OF_MEMORY = (
    "This needs more memory than the server allows. Try fewer or shallower trees, or less data."
)
_INTERNAL_ERROR = "An internal error ended this work. See the server's log."
_UNKNOWN = -1
_INTERIM_BYTES = 2**22  # a larger interim result is not passed on


class JobOutcome(NamedTuple):
    state: State
    value: Any = None
    error: str | None = None
    remedies: tuple[Remedy, ...] = ()
    refused: bool = False
    n_bytes: int = 0


class SharedState(ctypes.Structure):
    """Memory that a worker shares with the server. It has no lock, so a kill cannot block it."""

    interim_size: int
    interim_version: int
    _fields_ = (
        ("pid", ctypes.c_int64),
        ("cancel", ctypes.c_bool),
        ("phase", ctypes.c_char * 120),
        ("elapsed", ctypes.c_double),
        ("time_limit", ctypes.c_double),
        ("lower_bound", ctypes.c_double),
        ("upper_bound", ctypes.c_double),
        ("interim_version", ctypes.c_int64),  # odd while one is being written
        ("interim_size", ctypes.c_int64),
        ("interim", ctypes.c_ubyte * _INTERIM_BYTES),
    )

    def write(self, progress: Progress) -> None:
        self.phase = progress.phase.encode()[:119]
        for name in ("elapsed", "time_limit", "lower_bound", "upper_bound"):
            value = getattr(progress, name)
            setattr(self, name, _UNKNOWN if value is None else value)

    def write_interim(self, interim: Any) -> None:
        if len(content := pickle.dumps(interim)) <= _INTERIM_BYTES:
            self.interim_version += 1
            ctypes.memmove(self.interim, content, len(content))
            self.interim_size = len(content)
            self.interim_version += 1

    def read_interim(self, seen: int) -> tuple[int, Any] | None:
        """The version and the value of an interim result after `seen`, if one was read whole."""
        if (version := self.interim_version) == seen or version % 2:
            return None
        content = ctypes.string_at(self.interim, self.interim_size)
        return (version, pickle.loads(content)) if self.interim_version == version else None

    def read(self) -> Progress:
        lower, upper = (
            None if bound == _UNKNOWN else int(bound)
            for bound in (self.lower_bound, self.upper_bound)
        )
        limit = None if self.time_limit == _UNKNOWN else self.time_limit
        return Progress(self.phase.decode(errors="ignore"), self.elapsed, limit, lower, upper)


_shared: SharedState


def start(shared: SharedState) -> None:
    global _shared
    _shared, shared.pid = shared, os.getpid()
    end_with_server()
    importlib.import_module(LIBRARIES)


def end_with_server() -> None:
    def wait() -> None:
        server = multiprocessing.parent_process()
        assert server is not None
        server.join()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server
    # A handler written in Python would have to wait for compiled code to return.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=wait, daemon=True).start()


def _reporter() -> Callable[[Progress], None]:
    last = None

    def report(progress: Progress) -> None:
        nonlocal last
        _shared.write(progress)
        if progress.interim is not None and progress.interim is not last:
            _shared.write_interim(last := progress.interim)

    return report


@contextmanager
def _share_of_threads(n_jobs: int) -> Iterator[None]:
    """More threads than cores would only slow the server's own drawing of pages."""
    all_threads = thread_count()
    os.environ["BORNAGAIN_THREADS"] = str(max(1, all_threads // n_jobs))
    try:
        yield
    finally:
        os.environ["BORNAGAIN_THREADS"] = str(all_threads)


def execute(call: Callable[..., Any], memory_limit: float, room: float, n_jobs: int) -> JobOutcome:
    """How the call ended, and its value or else what went wrong, in words for the page.

    A value of more than `room` bytes is not sent to the server. Only its size is. The call gets
    its share of the cores, which `n_jobs` jobs use at once.
    """
    offered = {
        "progress": _reporter(),
        "cancel": lambda: _shared.cancel,
        "memory_limit": memory_limit,
    }
    wanted = inspect.signature(call).parameters
    _shared.write(Progress("working"))
    try:
        with _share_of_threads(n_jobs):
            given = {name: offered[name] for name in offered if name in wanted}
            value = run_call(partial(call, **given))
        n_bytes = size_of(value)
    except NoTreeError as error:
        return JobOutcome("too large", error=str(error), remedies=error.remedies)
    except BornAgainError as error:
        state: State = "too large" if isinstance(error, LimitError) else "failed"
        return JobOutcome(state, error=str(error), refused=True)
    except MemoryError:
        return JobOutcome("failed", error=OUT_OF_MEMORY)
    except Exception:
        logging.getLogger(__name__).exception("A background job failed")
        return JobOutcome("failed", error=_INTERNAL_ERROR)
    return JobOutcome("done", value if n_bytes <= room else None, n_bytes=n_bytes)
