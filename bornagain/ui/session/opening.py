"""Start on the opening page's forest and tree while the first visitor's browser is still loading.

They are ordinary jobs about a sample, so every visitor is given their results.
"""

import threading
from contextlib import suppress

from bornagain.runtime.errors import BornAgainError
from bornagain.study.sources import SampleSource
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.jobs.scheduler import Jobs, shared_scheduler
from bornagain.ui.session.trees import Trees, default_options


def start_opening_jobs() -> None:
    with suppress(BornAgainError):  # a bad setting of the server, which every page will report
        jobs = Jobs(shared_scheduler())
        if not host().study:
            threading.Thread(target=run_opening_jobs, args=(jobs,), daemon=True).start()


def run_opening_jobs(jobs: Jobs) -> None:
    source = SampleSource()
    job = jobs.run("study", source, source.build)
    job.wait()
    if (study := job.value) is not None:
        Trees(study, jobs, lambda _name, _key, make: make()).first_panels(default_options())
