"""The server's handle on one reusable, killable process."""

import contextlib
import ctypes
import gc
import logging
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import psutil
import pyarrow
from pebble import ProcessPool

from bornagain.runtime.budget import Progress
from bornagain.ui.session.jobs import child
from bornagain.ui.session.jobs.host import Host, over_visitor_memory
from bornagain.ui.session.jobs.job import Job
from bornagain.ui.session.jobs.processes import worker_context

COMPILING = "preparing the engine"
STARTING = "starting a worker"
CRASHED = (
    "The worker process ended unexpectedly, perhaps for lack of memory. "
    "Try again, or try a smaller forest."
)
_TOO_LONG = (
    "This took longer than the {:g} s that the server allows. "
    "Try fewer or shallower trees, or less data."
)
_CANCEL_GRACE = 1.0  # seconds in which a cancelled job may still hand in its best result
_WARMING_GRACE = 0.3  # enough to load a kernel from the cache; compiling one takes seconds
_TIME_SLACK = 1.2  # a search that keeps to the host's limit is never killed for time
_LEAST_SHARE = 0.2  # of the time that passes counts, however little of a core the job had
_TIDY_AFTER = 5.0  # idle seconds
_BASE_MEMORY = 1_000_000_000  # Python, its libraries and the data, beside the search's own


class Worker:
    """A pool of one process, so that a crash or a kill touches no other job.

    `wake` is called when a job has an outcome to collect.
    """

    def __init__(self, host: Host, wake: Callable[[], None]) -> None:
        self._host, self._wake = host, wake
        self._context = worker_context()
        self._shared: Any = self._context.RawValue(child.SharedState)
        self._pool: ProcessPool | None = None
        self._future: Future[child.JobOutcome] | None = None
        self._seconds = self._polled = self._cpu = self._room = 0.0
        self._untidy = False
        self._interim_seen = 0
        self.job: Job[Any] | None = None

    def warm(self) -> None:
        """Start the process ahead of its first job."""
        if self._pool is None:
            self._start()

    def _start(self) -> ProcessPool:
        """Start the process, unless it is running."""
        if self._pool is None or not self._pool.active:
            self.close()
            self._pool = ProcessPool(
                1,
                initializer=child.start,
                initargs=(self._shared,),
                context=self._context,
            )
            _ = self._pool.active  # pebble starts its processes when it is first asked this
        return self._pool

    def close(self) -> None:
        if self._pool is not None:
            self._pool.stop()
            self._pool.join()
        self._pool, self._shared.pid = None, 0

    def take(self, job: Job[Any], n_jobs: int) -> None:
        """`n_jobs` counts the jobs that share the cores, this one included."""
        self._shared.cancel = False
        self._shared.interim_version = self._interim_seen = 0
        self._shared.write(Progress(STARTING))
        self.job, job.progress, job.state = job, self._shared.read(), "running"
        self._seconds, self._polled, self._untidy = 0.0, time.monotonic(), True
        self._room, job.started_at = job.room(), self._polled
        arguments = job.call, self._host.memory_limit, self._room, n_jobs
        self._future = self._start().schedule(child.execute, arguments)
        self._future.add_done_callback(lambda _future: self._wake())

    def poll(self) -> None:
        """Pass on progress and cancellation, enforce the ceilings, and collect the outcome."""
        job, now = self.job, time.monotonic()
        if job is None or self._future is None:
            if self._untidy and now > self._polled + _TIDY_AFTER:
                self._tidy()
            return
        job.progress = self._shared.read()
        if job.active and (news := self._shared.read_interim(self._interim_seen)):
            self._interim_seen, job.interim = news
        job.compile_seconds += now - self._polled if job.progress.phase == COMPILING else 0
        self._shared.cancel = job.cancelled_at is not None
        warming_up = job.progress.phase in (COMPILING, STARTING)
        cpu, memory = self._usage()
        # A job is not to be killed because others had the cores.
        passed = now - self._polled
        self._seconds += (
            0 if warming_up else min(passed, max(cpu - self._cpu, _LEAST_SHARE * passed))
        )
        self._polled, self._cpu = now, cpu
        grace = _WARMING_GRACE if warming_up else _CANCEL_GRACE
        if self._future.done():
            self._collect(job, self._future)
        elif job.cancelled_at is not None and now > job.cancelled_at + grace:
            job.stop("cancelled", job.interim)
            if warming_up:  # the next job would only have to do that again
                job.cancelled_at = now
            else:
                self._kill()
        elif self._seconds > _TIME_SLACK * self._host.time_limit + 2:
            if job.interim is None:
                job.end("failed", error=_TOO_LONG.format(self._host.time_limit))
            else:
                job.stop("time", job.interim)
            self._kill()
        elif memory > self._host.memory_limit + _BASE_MEMORY:
            job.end("failed", error=child.OUT_OF_MEMORY)
            self._kill()

    def _collect(self, job: Job[Any], future: "Future[child.JobOutcome]") -> None:
        self.job = self._future = None
        if future.exception() is not None:
            logging.getLogger(__name__).error("A worker failed", exc_info=future.exception())
            job.end("failed", error=CRASHED)
            return
        state, value, error, job.remedies, job.refused, n_bytes = future.result()
        if n_bytes and n_bytes > min(self._room, job.room()):  # other jobs may have ended meanwhile
            job.refused = True
            job.end("too large", error=over_visitor_memory(self._host.visitor_memory))
            return
        job.n_bytes = n_bytes
        if job.cancelled_at is not None:
            job.stop("cancelled", value)
        else:
            job.end(state, value, error)

    def _usage(self) -> tuple[float, int]:
        """The process's CPU seconds and bytes."""
        if self._shared.pid:
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(self._shared.pid)
                return sum(process.cpu_times()[:2]), process.memory_info().rss
        return self._cpu, 0

    def _tidy(self) -> None:
        """Have the process let go of the last job's input and result."""
        self._untidy = False
        if self._pool is not None and self._pool.active:
            for _ in range(2):  # the pool holds a result until the next task has run
                self._pool.schedule(tidy)

    def _kill(self) -> None:
        self.job = self._future = None
        self.close()


def tidy() -> None:
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(library := ctypes.CDLL(None), "malloc_trim"):
        library.malloc_trim(0)  # glibc otherwise keeps what was freed
