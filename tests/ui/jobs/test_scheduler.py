import time

import psutil
import pytest

from bornagain.questions.conversion.attempts import Remedy
from bornagain.runtime.budget import Progress
from bornagain.runtime.errors import BornAgainError, LimitError
from bornagain.study.uploads import Upload
from bornagain.ui.session.jobs import worker
from bornagain.ui.session.jobs.host import Host, host
from bornagain.ui.session.jobs.scheduler import Jobs, Scheduler
from tests.ui.jobs import work

PATIENCE = 60


@pytest.fixture(scope="module")
def scheduler():
    scheduler = Scheduler(
        Host(workers=1, time_limit=600, memory_limit=1e8, abandon_after=0.1, visitor_memory=1e7)
    )
    yield scheduler
    scheduler.close()


@pytest.fixture
def jobs(scheduler):
    jobs = Jobs(scheduler)
    yield jobs
    jobs.clear()


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def ended(job):
    assert job.wait(PATIENCE)
    return job


def searching(job):
    until(lambda: job.progress.phase == "searching")
    return job


def worker_pid(jobs):
    return ended(jobs.run("pid", object(), work.pid)).value


def test_the_process_is_reused_and_so_is_a_result(jobs):
    first = ended(jobs.run("a", 1, work.pid))
    assert ended(jobs.run("a", 2, work.pid)).value == first.value
    assert jobs.run("a", 1, work.pid) is first


def test_visitors_share_no_results(scheduler, jobs):
    assert jobs.run("a", 1, work.pid) is not Jobs(scheduler).run("a", 1, work.pid)


def test_a_job_is_told_the_hosts_memory_limit(jobs):
    assert ended(jobs.run("a", 1, work.allowance)).value == 1e8


def test_cancel_keeps_the_best_so_far_and_the_process(jobs, monkeypatch):
    monkeypatch.setattr(worker, "_CANCEL_GRACE", PATIENCE)
    before = worker_pid(jobs)
    job = jobs.run("a", 1, work.until_cancelled)
    until(lambda: job.progress == Progress("searching", 1.0, 4.0, 3, 7))
    job.cancel()
    assert (ended(job).state, job.value) == ("stopped", "best so far")
    assert worker_pid(jobs) == before


def test_a_job_that_ignores_cancel_is_killed(jobs):
    before = worker_pid(jobs)
    job = searching(jobs.run("a", 1, work.deaf))
    job.cancel()
    assert (ended(job).state, job.value) == ("stopped", None)
    assert worker_pid(jobs) != before
    assert not psutil.pid_exists(before)


def test_an_interim_result_is_shown_survives_a_kill_and_reaches_no_other_job(jobs):
    job = jobs.run("a", 1, work.hands_out, {"leaves": 32})
    until(lambda: job.interim == {"leaves": 32})
    job.cancel()
    assert (ended(job).state, job.value) == ("stopped", {"leaves": 32})
    other = searching(jobs.run("a", 2, work.deaf))
    other.cancel()
    assert ended(other).value is None


def test_a_job_without_a_tree_says_what_would_help(jobs):
    job = ended(jobs.run("a", 1, work.finds_no_tree))
    assert job.state == "too large" and Remedy.MORE_TIME in job.remedies
    assert "decision diagram was not finished within the time limit" in job.error


def test_cancel_ends_the_job_but_not_the_compiling(jobs, tmp_path):
    before = worker_pid(jobs)
    job = jobs.run("a", 1, work.compile_until, tmp_path / "compiled")
    until(lambda: job.progress.phase == worker.COMPILING)
    job.cancel()
    assert ended(job).state == "stopped"
    (tmp_path / "compiled").touch()
    assert worker_pid(jobs) == before


def test_a_crash_fails_one_job(jobs):
    crashed, next_in_line = jobs.run("a", 1, work.crash), jobs.run("b", 1, work.pid)
    assert (ended(crashed).state, crashed.error) == ("failed", worker.CRASHED)
    assert ended(next_in_line).state == "done"


def test_errors_come_back_in_plain_words(jobs):
    assert ended(jobs.run("a", 1, work.refuse)).error == "Mend this."
    internal = ended(jobs.run("a", 2, work.break_down))
    assert internal.state == "failed"
    assert "secret" not in internal.error


def test_new_work_replaces_the_old(jobs):
    old = searching(jobs.run("a", 1, work.until_cancelled))
    assert ended(jobs.run("a", 2, work.pid)).state == "done"
    assert old.state == "stopped"
    assert jobs.run("a", 1, work.until_cancelled) is not old


def test_visitors_take_turns(scheduler, jobs):
    running = searching(jobs.run("a", 1, work.until_cancelled))
    second = jobs.run("b", 1, work.until_cancelled)
    others = [Jobs(scheduler).run("a", 1, work.pid) for _ in range(30)]
    until(lambda: second.ahead == 30)
    assert [job.ahead for job in others] == list(range(30))
    running.cancel()
    assert {ended(job).state for job in others} == {"done"}


def test_an_abandoned_job_is_cancelled_and_starts_again_on_return(jobs):
    job = searching(jobs.run("a", 1, work.until_cancelled))
    jobs.present = lambda: False
    assert ended(job).state == "stopped"
    jobs.present = lambda: True
    assert jobs.run("a", 1, work.until_cancelled).active


def test_the_time_ceiling_ends_a_job(jobs, monkeypatch):
    monkeypatch.setattr(worker, "_TIME_SLACK", -1)
    assert "600 s that the server allows" in ended(jobs.run("a", 1, work.deaf)).error


def test_the_time_ceiling_keeps_the_best_so_far(jobs, monkeypatch):
    job = jobs.run("a", 1, work.hands_out, {"leaves": 32})
    until(lambda: job.interim == {"leaves": 32})
    monkeypatch.setattr(worker, "_TIME_SLACK", -1)
    assert (ended(job).state, job.stopped_by, job.value) == ("stopped", "time", {"leaves": 32})


def test_time_in_the_queue_or_without_a_core_does_not_count(jobs, monkeypatch):
    """The ceiling is a tenth of a second, and the jobs sleep for five times as long."""
    monkeypatch.setattr(worker, "_TIME_SLACK", -1.9 / 600)
    monkeypatch.setattr(worker, "_LEAST_SHARE", 0)
    naps = [jobs.run(name, 1, work.nap) for name in "ab"]
    assert [ended(job).state for job in naps] == ["done", "done"]
    assert ended(jobs.run("a", 2, work.spin)).state == "failed"


def test_an_idle_worker_lets_go_of_its_last_input_and_result(jobs, monkeypatch, tmp_path):
    monkeypatch.setattr(worker, "_TIDY_AFTER", 0)
    assert ended(jobs.run("a", 1, work.echo, work.Traced(tmp_path))).state == "done"
    until((tmp_path / "freed in a worker").exists)


def test_the_memory_ceiling_ends_a_job(jobs, monkeypatch):
    used = psutil.Process(worker_pid(jobs)).memory_info().rss
    monkeypatch.setattr(worker, "_BASE_MEMORY", used)
    assert "more memory" in ended(jobs.run("a", 1, work.hoard, 2 * 10**8)).error


def test_the_host_sets_the_limits(monkeypatch):
    for name, value in {"WORKERS": "5", "TIME_LIMIT": "20", "MEMORY_MB": "300"}.items():
        monkeypatch.setenv(f"BORNAGAIN_{name}", value)
    monkeypatch.setenv("BORNAGAIN_VISITOR_MB", "70")
    assert host.__wrapped__() == Host(5, 20, 3e8, 20, visitor_memory=7e7)


@pytest.mark.parametrize("value", ["many", "0", "-2", "nan", "inf"])
def test_a_bad_setting_is_named(monkeypatch, value):
    monkeypatch.setenv("BORNAGAIN_WORKERS", value)
    with pytest.raises(BornAgainError, match="BORNAGAIN_WORKERS"):
        host.__wrapped__()


def test_a_result_beyond_a_visitors_memory_is_refused_and_others_are_not_affected(scheduler, jobs):
    assert len(ended(jobs.run("a", 1, work.table, 6 * 10**6)).value) == 750_000
    refused = ended(jobs.run("b", 1, work.table, 6 * 10**6))
    assert (refused.state, refused.value) == ("too large", None)
    assert "more than the 10 MB that the server allows for one visitor" in refused.error
    assert ended(Jobs(scheduler).run("b", 1, work.table, 6 * 10**6)).state == "done"


def test_results_of_earlier_settings_make_room(jobs):
    first = ended(jobs.run("a", 1, work.table, 6 * 10**6))
    second = ended(jobs.run("a", 2, work.table, 6 * 10**6))
    assert first.state == second.state == "done"
    until(lambda: jobs.finished("a") == [second])


def test_uploads_and_results_share_a_visitors_memory(jobs):
    jobs.check_room(6 * 10**6)
    jobs.uploads["table"] = Upload("table.csv", bytes(6 * 10**6))
    with pytest.raises(LimitError, match="for one visitor"):
        jobs.check_room(6 * 10**6)
    assert ended(jobs.run("a", 1, work.table, 6 * 10**6)).state == "too large"
