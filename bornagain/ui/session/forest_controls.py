"""Keeps other pages from using the forest from before a change of the Forest page's controls.

Only that page can turn its controls and uploads into a forest, and opening another page interrupts
it. A page that finds a change which was not applied therefore goes there, and is sent back at once.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from bornagain.ui.controls import EndOfPage
from bornagain.ui.session.jobs.job import Job
from bornagain.ui.session.progress import show_job


@dataclass
class ForestControls:
    """`applied` are the controls' values, by key, when the page last got through all of them.

    `reading` is the job of a file that the page was then still waiting for.
    """

    applied: dict[str, Any] = field(default_factory=dict)
    reading: Job[Any] | None = None
    interrupted: bool = False
    return_to: str | None = None

    @contextmanager
    def applying(self, values: Callable[[], dict[str, Any]]) -> Iterator[None]:
        """Surrounds the code that draws the controls and sets the workspace's source."""
        self.interrupted, self.reading = True, None
        try:
            yield
        except Exception:  # Streamlit interrupts a run with a BaseException, which passes
            self._finish(values())
            raise
        self._finish(values())

    def note_reading(self, job: Job[Any]) -> None:
        """The page had to go on without this job's value."""
        if job.active or job.value is not None:
            self.reading = job

    def catch_up(self, page: str) -> None:
        """Called by another page. Returns only if the source is up to date."""
        changed = any(st.session_state.get(key, old) != old for key, old in self.applied.items())
        if not (changed or self.interrupted or self.reading):
            return
        if not changed and self.reading is not None and self.reading.active:
            show_job(self.reading, "Reading the file", key="reading")
            if self.reading.active:
                raise EndOfPage
        self.return_to = page
        st.switch_page("pages/forest.py")

    def _finish(self, values: dict[str, Any]) -> None:
        self.applied, self.interrupted = values, False
        if (page := self.return_to) is not None:
            self.return_to = None
            st.switch_page(f"pages/{page}.py")
