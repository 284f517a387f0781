"""The whole app under AppTest, with real worker processes."""

import re
from pathlib import Path

from streamlit.testing.v1 import AppTest

from bornagain.ui.shell import INTERNAL_ERROR

APP = Path(__file__).parents[2] / "app.py"
PATIENCE = 600  # seconds; a first run compiles the kernels

_PROSE = (
    "title",
    "header",
    "subheader",
    "markdown",
    "caption",
    "success",
    "info",
    "warning",
    "error",
)
_WIDGETS = (
    "button_group",
    "radio",
    "selectbox",
    "multiselect",
    "select_slider",
    "slider",
    "number_input",
    "text_input",
    "checkbox",
    "file_uploader",
)


class Visitor:
    """Set widgets on `app`, then call `run`."""

    def __init__(self, page, query):
        self.app = AppTest.from_file(APP, default_timeout=PATIENCE)
        self.app.switch_page(f"pages/{page}.py")
        self.app.query_params.update(query)

    @property
    def workspace(self):
        return self.app.session_state["workspace"]

    def go(self, page, *, wait=True):
        self.app.switch_page(f"pages/{page}.py")
        return self.run(wait=wait)

    def run(self, *, wait=True):
        """Rerun, and again as each job ends, which is what a browser would do."""
        for _ in range(20):
            self.app.run()
            assert not self.app.exception
            assert INTERNAL_ERROR not in [error.value for error in self.app.error]
            jobs = self.workspace.jobs.active().values()
            shows_progress = any(
                str(button.key).startswith("cancel-") for button in self.app.button
            )
            if not (wait and (jobs or shows_progress)):
                return self
            assert all(job.wait(PATIENCE) for job in jobs)
        raise AssertionError("The page keeps starting new jobs")

    def widget(self, label):
        """The first widget whose label starts so."""
        found = (each for kind in _WIDGETS for each in getattr(self.app, kind))
        return next(each for each in found if as_read(each.label).startswith(label))

    def click(self, label):
        next(button for button in self.app.button if button.label == label).click()
        return self.run()

    def upload(self, label, name, content):
        self.widget(label).set_value((name, content, "application/octet-stream"))
        return self.run()

    @property
    def study(self):
        return self.workspace._study

    @property
    def panels(self):
        return self.workspace.panels()

    @property
    def metrics(self):
        return {metric.label: metric.value for metric in self.app.metric}

    @property
    def table(self):
        return self.app.table[0].value.map(as_read)

    @property
    def text(self):
        """The page's headings, prose and messages."""
        return as_read("\n".join(each.value for kind in _PROSE for each in getattr(self.app, kind)))


def as_read(markdown):
    """Escaped text as it reads on the page."""
    return re.sub(r"\\(.)", r"\1", markdown).replace("\N{WORD JOINER}", "")
