"""Tasks on threads share the call's limits, and only the caller's thread meets the user's code."""

import os
import threading
from functools import partial

import pytest

from bornagain.runtime import memory
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.threads import Threads, run_tasks, thread_count

PATIENCE = 60  # seconds, after which a test that would hang fails


@pytest.fixture(params=[1, 3])
def count(request, monkeypatch):
    monkeypatch.setenv("BORNAGAIN_THREADS", str(request.param))
    return request.param


def until_stopped(budget, begun=None):
    """Runs a function that, like a kernel, looks only at the flag."""

    def kernel(stop):
        if begun is not None:
            begun.set()
        for _ in range(PATIENCE * 200):
            if stop[0]:
                return budget.stopped_by
            threading.Event().wait(0.005)
        return "never stopped"

    return budget.run(kernel, budget.stop)


def test_results_come_in_order_from_as_many_threads_as_were_asked_for(count):
    together, budget = threading.Barrier(count, timeout=PATIENCE), Budget()

    def task(number, own):
        together.wait()
        return number, own.memory

    results = run_tasks([partial(task, number) for number in range(6)], budget)
    assert results == [(number, budget.memory // count) for number in range(6)]
    assert run_tasks([], budget) == []


def test_the_end_of_a_part_stops_only_its_own_kernel(count):
    budget = Budget(PATIENCE * 2)
    with Threads(budget) as threads:
        short = threads.submit(until_stopped, budget.part(most=0.05))
        other = threads.submit(lambda own: (until_stopped(own.part(most=0.1)), own.spent()))
        assert (short.result(), other.result()) == ("time", ("time", False))
    assert not budget.spent()


def test_progress_and_cancel_are_called_on_the_calling_thread(count):
    callers, phases = set(), []

    def progress(report):
        callers.add(threading.get_ident())
        phases.append(report.phase)

    def cancel():
        callers.add(threading.get_ident())
        return "working" in phases

    def task(own):
        own.report(phase="working")
        return run_tasks([until_stopped] * 2, own)

    results = run_tasks([task] * 4, Budget(progress=progress, cancel=cancel))
    assert results == [["cancelled"] * 2] * 4
    assert callers == {threading.get_ident()}


def test_ctrl_c_stops_the_tasks_before_it_is_raised(count):
    begun, endings = threading.Event(), []

    def progress(_):
        if begun.is_set():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tasks = [lambda own: endings.append(until_stopped(own, begun))] * 9
        run_tasks(tasks, Budget(progress=progress))
    assert set(endings) == {"cancelled"}


def test_an_error_in_a_task_is_raised_and_stops_the_others(count):
    endings, budget = [], Budget()
    with pytest.raises(ZeroDivisionError):
        run_tasks([lambda _: 1 / 0, lambda own: endings.append(until_stopped(own))], budget)
    assert set(endings) <= {"cancelled"} and not budget.was_cancelled


def test_with_one_thread_a_task_that_is_dropped_never_runs():
    ran = []
    with Threads(Budget(), most=1) as threads:
        threads.submit(lambda _: ran.append("dropped"))
        threads.submit(lambda _: ran.append("wanted")).result()
    assert ran == ["wanted"]


def test_threads_that_compile_together_pause_the_clock_once(monkeypatch):
    monkeypatch.setenv("BORNAGAIN_THREADS", "2")
    together, seen = threading.Barrier(2, timeout=PATIENCE), []
    budget = Budget()

    class Kernel:
        overloads = ()

        def compile(self, _types):
            for _ in range(2):
                together.wait()
                seen.append(budget.elapsed)

    budget.report(phase="searching")
    run_tasks([lambda own: own.prepare(Kernel())] * 2, budget)
    assert len(set(seen)) == 1 and budget.elapsed > seen[0]
    assert budget._clock.latest.phase == "searching"


@pytest.mark.parametrize(("gigabytes", "expected"), [(1, 1), (3.5, 3), (100, 8)])
def test_a_cap_on_addresses_leaves_fewer_threads(monkeypatch, gigabytes, expected):
    monkeypatch.setenv("BORNAGAIN_THREADS", "8")
    monkeypatch.setattr(memory, "_free_addresses", lambda: gigabytes * 1e9)
    assert Threads(Budget()).count == expected


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_the_default_is_the_cores_that_the_process_may_use(monkeypatch):
    monkeypatch.delenv("BORNAGAIN_THREADS", raising=False)
    cores = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, {min(cores)})
        assert thread_count() == 1
    finally:
        os.sched_setaffinity(0, cores)


@pytest.mark.parametrize("setting", ["0", "-1", "two", "1.5"])
def test_a_bad_number_of_threads_is_refused(monkeypatch, setting):
    monkeypatch.setenv("BORNAGAIN_THREADS", setting)
    with pytest.raises(BornAgainError, match="BORNAGAIN_THREADS must be a whole number"):
        thread_count()
