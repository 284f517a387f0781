"""Runs over many rows, through the public calls."""

import os
from unittest.mock import patch

import joblib
import numpy as np
import pytest

from bornagain import find_changes, find_reasons
from bornagain.runtime import batches
from tests.strategies import numbers, random_forest

FOREST = random_forest(3, numbers(4), n_trees=9, depth=4, soft=True)
ROWS = np.random.default_rng(0).integers(0, 4, (30, 4))
CALLS = pytest.mark.parametrize("find", [find_changes, find_reasons])


def finished(results):
    return [each for each in results if each and getattr(each, "proven", True)]


@CALLS
def test_workers_give_the_same_answers_in_order(find):
    assert list(find(FOREST, ROWS, n_jobs=2)) == list(find(FOREST, ROWS))


def process_solver():
    return lambda row, budget: os.getpid()


def test_the_work_is_done_in_other_processes():
    run = batches.Run(2, None, None, None)
    assert run.over(ROWS, process_solver) and os.getpid() not in run.answers.values()


@pytest.mark.parametrize(("seconds", "n_batches"), [(60, 2), (-1, 30)])
def test_a_solver_is_made_once_a_batch_and_what_a_batch_leaves_is_sent_again(seconds, n_batches):
    made, run = [], batches.Run(2, None, None, None)

    def make():
        made.append(1)
        return lambda row, budget: row.sum()

    with (
        joblib.parallel_config("threading"),
        patch.multiple(batches, _BATCH_SECONDS=seconds, _SETUPS=0),
    ):
        assert run.over(ROWS, make)
    assert len(made) == n_batches and run.answers == dict(enumerate(ROWS.sum(axis=1)))


@CALLS
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_cancelling_keeps_the_finished_rows(find, n_jobs):
    seen, whole = [], find(FOREST, ROWS)
    with joblib.parallel_config("threading"), patch.multiple(batches, _BATCH_SECONDS=0, _SETUPS=0):
        results = find(
            FOREST,
            ROWS,
            n_jobs=n_jobs,
            progress=seen.append,
            cancel=lambda: bool(seen) and seen[-1].done >= 5,
        )
    assert not results.complete and len(results) == 30
    assert 5 <= len(finished(results)) == len(results.to_frame()) == seen[-1].done < 10
    assert all(results[at] == whole[at] for at in results.to_frame().index)
    assert seen[-1].fraction == seen[-1].done / 30


@CALLS
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_keeps_the_finished_rows(find, n_jobs):
    def interrupt(progress):
        if (progress.done or 0) >= 5:
            raise KeyboardInterrupt

    with joblib.parallel_config("threading"), pytest.warns(UserWarning, match="of 30 rows") as said:
        results = find(FOREST, ROWS, n_jobs=n_jobs, progress=interrupt)
    assert len(finished(results)) == (5 if n_jobs == 1 else 15) and len(said) == 1
