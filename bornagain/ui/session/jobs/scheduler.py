"""One queue for the whole server, in which visitors take turns."""

import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, Any

from bornagain.runtime.errors import LimitError
from bornagain.ui.session.jobs.host import Host, host, over_visitor_memory
from bornagain.ui.session.jobs.job import Job, Value
from bornagain.ui.session.jobs.shared import SharedResults
from bornagain.ui.session.jobs.warm_up import start_warming_up
from bornagain.ui.session.jobs.worker import CRASHED, Worker

if TYPE_CHECKING:
    from bornagain.study.uploads import Upload

_POLL_SECONDS = 0.03
_KEPT_RESULTS = 3  # under one name, so that going back to a recent setting costs nothing


class Jobs:
    """One visitor's jobs. `present` says whether that visitor's browser is still connected.

    Their results and the visitor's `uploads` are kept within the host's `visitor_memory`.
    """

    def __init__(self, scheduler: "Scheduler", present: Callable[[], bool] = lambda: True) -> None:
        self.present = present
        self.uploads: dict[str, Upload] = {}
        self.last_seen = time.monotonic()
        self.last_served = -math.inf
        self._scheduler = scheduler
        self._recent: dict[str, list[Job[Any]]] = {}
        self._given: dict[str, list[Job[Any]]] = {}
        self._lock = threading.Lock()  # an interrupted run of a page overlaps with the next

    def run(
        self, name: str, key: Hashable, function: Callable[..., Value], *args: Any, **kwargs: Any
    ) -> Job[Value]:
        """The job for `key`, started now unless it exists. It replaces other work under `name`.

        `key` must cover all that the value depends on, since results for a sample are shared
        between visitors. The function has to be importable, and is given `progress`, `cancel` and
        `memory_limit` if it has parameters with those names.
        """
        with self._lock:
            self.drop(name, but=key)
            recent = [job for job in self._recent.get(name, []) if not job.forgotten]
            job = next((job for job in (*recent, *self.finished(name)) if job.key == key), None)
            if job is None:
                call = partial(function, *args, **kwargs)
                job = Job(call, key, name, room=partial(self._room, name))
                self._scheduler.submit(self, job)
            self._recent[name] = [job, *(j for j in recent if j is not job)][:_KEPT_RESULTS]
            return job

    def check_room(self, n_bytes: int) -> None:
        """Refuse an upload of this size if it does not fit, and otherwise make room for it."""
        if n_bytes > self._room():
            raise LimitError(over_visitor_memory(self._scheduler.host.visitor_memory))
        self.trim(n_bytes)

    def trim(self, spare: int = 0) -> None:
        """Drop the results of earlier settings unless they fit, with `spare` bytes left over."""
        with self._lock:
            earlier = sum(job.n_bytes for jobs in list(self._recent.values()) for job in jobs[1:])
            if earlier + spare > self._room():
                for jobs in list(self._recent.values()):
                    del jobs[1:]

    def _room(self, for_name: str | None = None) -> float:
        """The bytes that are left beside the uploads and the latest result under other names."""
        latest = (jobs[0] for name, jobs in list(self._recent.items()) if name != for_name)
        used = sum(len(upload.content) for upload in list(self.uploads.values()))
        return self._scheduler.host.visitor_memory - used - sum(job.n_bytes for job in latest)

    def give(self, name: str, key: Hashable, value: Value) -> Job[Value]:
        """Take a result from elsewhere as the job for `key`. Newer ones do not push it out."""
        job = Job[Value](None, key)
        job.end("done", value)
        for other in (*self._recent.get(name, []), *self._given.get(name, [])):
            if other.key == key:
                other.forget()
        self._given[name] = [job, *(j for j in self._given.get(name, []) if not j.forgotten)]
        return job

    def take_back(self) -> None:
        """Let go of the results that were given and have not been asked for lately."""
        self._given.clear()

    def finished(self, name: str) -> list[Job[Any]]:
        jobs = dict.fromkeys([*self._recent.get(name, []), *self._given.get(name, [])])
        return [job for job in jobs if not job.active and not job.forgotten]

    def names(self) -> set[str]:
        return {*self._recent, *self._given}

    def drop(self, name: str, but: Hashable = None) -> None:
        """Give up the unfinished work under a name."""
        for job in self._recent.get(name, []):
            if job.active and job.key != but:
                job.forget()

    def clear(self, *names: str) -> None:
        """Give up the work under some names, or else all work, and let go of its results."""
        for name in names or self.names():
            self.drop(name)
            self._recent.pop(name, None)
            self._given.pop(name, None)

    def active(self) -> dict[str, Job[Any]]:
        """The unfinished jobs that are still wanted, by name."""
        latest = {name: recent[0] for name, recent in list(self._recent.items())}
        return {name: job for name, job in latest.items() if job.active and not job.forgotten}


class Scheduler:
    """Hands jobs to workers, from a thread of its own."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.shared = SharedResults()
        self._news = threading.Event()
        self._workers = [Worker(host, self._news.set) for _ in range(host.workers)]
        self._visitors: dict[Job[Any], Jobs] = {}  # of each unfinished job, oldest first
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="bornagain-jobs", daemon=True)
        self._thread.start()

    def submit(self, visitor: Jobs, job: Job[Any]) -> None:
        if not self.shared.answer(job):
            self._visitors[job] = visitor
            self._news.set()

    def close(self) -> None:
        self._closed.set()
        self._thread.join()
        for worker in self._workers:
            worker.close()

    def _serve(self) -> None:
        while not self._closed.is_set():
            self._news.wait(_POLL_SECONDS)
            self._news.clear()
            for worker in self._workers:
                self._guarded(worker, worker.poll)
            self._sweep()
            waiting = self._in_turn()
            for worker in self._workers:
                if worker.job is None:
                    self._give_work(worker, waiting)
            # Processes start as they are needed, with one to spare.
            if spare := next((worker for worker in self._workers if worker.job is None), None):
                self._guarded(spare, spare.warm)
            for place, job in enumerate(waiting):
                job.ahead = place

    def _give_work(self, worker: Worker, waiting: list[Job[Any]]) -> None:
        """Start the first waiting job whose result another visitor's job will not soon give."""
        running = [each.job for each in self._workers if each.job is not None]
        if ready := [job for job in waiting if not self.shared.is_coming(job, running)]:
            waiting.remove(job := ready[0])
            self._visitors[job].last_served = time.monotonic()
            n_jobs = min(len(running) + len(ready), len(self._workers))
            self._guarded(worker, partial(worker.take, job, n_jobs))

    @staticmethod
    def _guarded(worker: Worker, step: Callable[[], object]) -> None:
        """A process that cannot be started or stopped fails its job, and the queue goes on."""
        try:
            step()
        except Exception:
            logging.getLogger(__name__).exception("A worker could not be controlled")
            if worker.job is not None:
                worker.job.end("failed", error=CRASHED)
            worker.job = None

    def _sweep(self) -> None:
        """Cancel what nobody waits for any more, and let go of what has ended."""
        now = time.monotonic()
        for job, visitor in self._visitors.copy().items():
            if visitor.present():
                visitor.last_seen = now
            elif now > visitor.last_seen + self.host.abandon_after:
                job.forget()
            if job.state == "queued" and job.cancelled_at is not None:
                job.stop("cancelled", None)
            if not job.active:
                self.shared.keep(job)
                del self._visitors[job]
                visitor.trim()
        for job in self._visitors.copy():
            if job.state == "queued":
                self.shared.answer(job)

    def _in_turn(self) -> list[Job[Any]]:
        """The waiting jobs: everyone's first before anyone's second, longest unserved first."""
        turns, taken = {}, Counter[Jobs]()
        for job, visitor in self._visitors.copy().items():
            if job.state == "queued":
                turns[job] = taken[visitor], visitor.last_served
            taken[visitor] += 1
        return sorted(turns, key=turns.__getitem__)


_shared: list[Scheduler] = []
_shared_lock = threading.Lock()


def shared_scheduler() -> Scheduler:
    """The server's one scheduler. Its first use also has the kernels compiled."""
    with _shared_lock:
        if not _shared:
            _shared.append(Scheduler(host()))
            threading.Thread(target=start_warming_up, daemon=True).start()
        return _shared[0]
