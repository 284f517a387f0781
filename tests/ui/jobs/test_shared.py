"""What visitors of one server share: results for the samples, and the cores."""

from dataclasses import replace

import pytest

import bornagain
from bornagain.study.sources import SampleSource
from bornagain.ui.session.jobs import shared
from bornagain.ui.session.jobs.host import Host
from bornagain.ui.session.jobs.scheduler import Jobs, Scheduler, shared_scheduler
from bornagain.ui.session.opening import run_opening_jobs
from tests.ui.jobs import work
from tests.ui.jobs.test_scheduler import ended, searching

SOURCE = SampleSource()


@pytest.fixture(scope="module")
def server():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BORNAGAIN_SPAWN", "1")  # so that the workers see the next setting
        patch.setenv("BORNAGAIN_THREADS", "4")
        scheduler = Scheduler(Host(workers=2, time_limit=600, memory_limit=1e9, abandon_after=600))
        yield scheduler
        scheduler.close()


@pytest.fixture
def ask(server):
    """`ask(name, key, value)` is what a new visitor gets from a job that would return the value."""

    def ask(name, key, value):
        job = ended(Jobs(server).run(name, key, work.echo, value))
        ended(Jobs(server).run("later", None, work.pid))  # by then the result has been kept
        return job.value

    server.shared.clear()
    return ask


@pytest.fixture(scope="module")
def study():
    return SOURCE.build()


@pytest.fixture(scope="module")
def result(study):
    return bornagain.convert(study.forest)


def test_a_samples_forest_and_its_tree_are_computed_once(ask, study, result):
    first = ask("study", SOURCE, study)
    assert ask("study", SampleSource(), "again") is first
    tree = ask("main", (study.key, "depth"), result)
    assert ask("main", (study.key, "depth"), "again") is tree
    assert ask("main", (study.key, "leaves"), "again") == "again"
    assert ask("pruned", (study.key, "depth"), "again") == "again"
    assert ask("study", replace(SOURCE, settings=replace(SOURCE.settings, seed=9)), "new") == "new"


def test_nothing_from_an_upload_is_shared(ask, study, result):
    for name, key, value in (("study", "an upload", study), ("main", (study.key,), result)):
        ask(name, key, value)
        assert ask(name, key, "again") == "again"


@pytest.mark.parametrize("cut", [{"stopped": "time"}, {"unfinished": True}])
def test_a_result_that_was_cut_short_is_not_shared(ask, study, result, cut):
    ask("study", SOURCE, study)
    ask("main", (study.key,), replace(result, **cut))
    assert ask("main", (study.key,), "again") == "again"


@pytest.mark.parametrize(("limit", "most"), [("MOST_RESULTS", 0), ("MOST_BYTES", 1000)])
def test_what_is_kept_is_bounded(ask, study, monkeypatch, limit, most):
    monkeypatch.setattr(shared, limit, most)
    ask("study", SOURCE, study)
    assert ask("study", SOURCE, "again") == "again"


def test_visitors_who_ask_at_once_wait_for_one_job(server, ask, monkeypatch):
    monkeypatch.setattr(shared, "_WAIT_SECONDS", 600)
    jobs = [Jobs(server).run("study", SOURCE, SOURCE.build) for _ in range(5)]
    assert len({ended(job).value.key for job in jobs}) == 1


def test_the_opening_jobs_are_those_that_the_first_page_asks_for(visit):
    jobs = Jobs(shared_scheduler())
    run_opening_jobs(jobs)
    main = ended(jobs.active().get("main") or jobs.finished("main")[0])
    assert visit("forest").workspace.first_panels()["main"].result is main.value


def test_jobs_that_run_at_once_divide_the_threads(server):
    jobs = Jobs(server)
    assert ended(jobs.run("alone", None, work.threads)).value == 4
    other = searching(jobs.run("other", None, work.until_cancelled))
    assert ended(jobs.run("beside", None, work.threads)).value == 2
    other.cancel()
    ended(other)
    assert ended(jobs.run("alone again", None, work.threads)).value == 4
