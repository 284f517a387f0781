"""Results for the sample data sets, which the server computes once and gives to every visitor.

A class asks the same few questions of the same sample. Nothing that comes from a visitor's upload
is kept here, and neither is a result that a limit or Cancel cut short.
"""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from bornagain.model.rules import Rules
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.conversion.result import Result
from bornagain.questions.shap.result import ShapValues
from bornagain.study.data import StudyData
from bornagain.study.sources import SampleSource
from bornagain.ui.session.jobs.job import Job

MOST_RESULTS = 200
MOST_BYTES = 100_000_000
_WAIT_SECONDS = 15.0  # for the same work of another visitor, counted from its start


class _Entry(NamedTuple):
    name: str
    key: Any
    value: Any
    n_bytes: int


class SharedResults:
    """Only the scheduler's thread adds results, and any thread may look them up.

    A job is about a sample if its key is a `SampleSource`, or is a tuple that starts with the key
    of a study which is kept here.
    """

    def __init__(self) -> None:
        self._entries: tuple[_Entry, ...] = ()  # newest first

    def clear(self) -> None:
        self._entries = ()

    def answer(self, job: Job[Any]) -> bool:
        """End a job that has not started, if its result is known."""
        for entry in self._entries:
            if entry.name == job.name and entry.key == job.key:
                job.end("done", entry.value)
                return True
        return False

    def keep(self, job: Job[Any]) -> None:
        """Keep a finished job's result if others can use it. The oldest results make room."""
        if job.state != "done" or not self._is_about_sample(job) or not _is_complete(job.value):
            return
        if any(entry.name == job.name and entry.key == job.key for entry in self._entries):
            return
        entries = [_Entry(job.name, job.key, job.value, job.n_bytes), *self._entries]
        while len(entries) > MOST_RESULTS or sum(each.n_bytes for each in entries) > MOST_BYTES:
            entries.pop()
        self._entries = tuple(entries)

    def is_coming(self, job: Job[Any], running: Iterable[Job[Any]]) -> bool:
        """Whether the same work has just begun for another visitor, and is worth waiting for.

        Work that has an interim result is not, since that is shown only to its own visitor.
        """
        since = time.monotonic() - _WAIT_SECONDS
        return any(
            other.started_at > since and other.name == job.name and other.key == job.key
            for other in running
            if other.cancelled_at is None and other.interim is None and self._is_about_sample(other)
        )

    def _is_about_sample(self, job: Job[Any]) -> bool:
        if not isinstance(job.key, tuple):
            return isinstance(job.key, SampleSource)
        studies = [each.value.key for each in self._entries if isinstance(each.value, StudyData)]
        return any(isinstance(first, str) and first in studies for first in job.key[:1])


def _is_complete(value: Any) -> bool:
    """Whether no limit affected a result. Kinds that are not listed here are never shared."""
    if isinstance(value, Result):
        return value.stopped is None and not value.unfinished
    if isinstance(value, SizeCurve):
        return all(map(_is_complete, value.results))
    if isinstance(value, Rules):
        return value.stopped is None
    if isinstance(value, ShapValues):
        return value.complete
    return isinstance(value, StudyData)
