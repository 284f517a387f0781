import itertools

import pytest
from hypothesis import given, settings

import bornagain
from bornagain.lesson.examples import example
from bornagain.lesson.grid import CellTable
from bornagain.lesson.optimum import Optimum
from bornagain.lesson.program import EventKind, Switches, count_calls, trace
from tests.lesson.forests import forests

EVERY_COMBINATION = [Switches(*on) for on in itertools.product([True, False], repeat=4)]
FIRST = example("first").grid


@settings(max_examples=60)
@given(forests())
def test_the_program_finds_the_depth_of_the_fast_engine_and_a_verified_tree(forest):
    fast = bornagain.convert(forest, "exact", "depth", time_limit=None)
    tree = trace(CellTable.of(forest), Switches()).plan().tree()
    assert fast.optimal
    assert tree.depth == fast.tree.depth
    assert bornagain.verify(forest, tree).equivalent


@settings(max_examples=30)
@given(forests(shapes=((1, 6), (2, 3), (3, 1))))
def test_every_combination_of_switches_finds_the_same_depth(forest):
    least = bornagain.convert(forest, "exact", "depth", time_limit=None).tree.depth
    for switches in EVERY_COMBINATION:
        run = trace(CellTable.of(forest), switches, most_calls=100_000)
        assert run.finished
        assert (run.plan().depth, run.plan().mixed) == (least, [])


@settings(max_examples=40)
@given(forests())
def test_every_bound_and_answer_on_the_way_is_true_of_its_region(forest):
    run = trace(CellTable.of(forest), Switches())
    optimum = Optimum(run.grid)
    for step in run.steps:
        least = optimum.least_depth(step.region)
        assert step.depth in (None, least)
        assert step.lower is None or step.lower <= least <= step.upper
        for sides in map(step.region.split, step.ruled_out):
            assert max(map(optimum.least_depth, sides)) >= max(step.sides)


@pytest.mark.parametrize("name", Switches._fields)
def test_each_switch_saves_calls_on_the_first_example(name):
    assert count_calls(FIRST, Switches(**{name: False})) > count_calls(FIRST, Switches())


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("memoisation", EventKind.MEMO_HIT),
        ("bounds", EventKind.BOUNDS_MEET),
        ("binary_search", EventKind.NARROW),
    ],
)
def test_a_saving_shows_in_the_steps_only_while_it_is_on(name, event):
    for on in (True, False):
        assert (event in {step.event for step in trace(FIRST, Switches(**{name: on})).steps}) == on


def test_the_counters_count_the_steps_that_begin_a_call():
    run = trace(FIRST, Switches())
    events = [step.event for step in run.steps]
    assert run.calls == sum(
        map(events.count, [EventKind.CELL, EventKind.MEMO_HIT, EventKind.START])
    )
    assert run.steps[-1].memo_hits == events.count(EventKind.MEMO_HIT)


def test_a_run_past_the_limit_is_reported_as_stopped_and_has_no_tree():
    needed = count_calls(FIRST, Switches())
    assert trace(FIRST, Switches(), most_calls=needed).finished
    stopped = trace(FIRST, Switches(), most_calls=needed - 1)
    assert (stopped.finished, stopped.calls, stopped.plan().cuts) == (False, needed - 1, {})
    assert count_calls(FIRST, Switches(), most_calls=needed - 1) is None


def test_skipping_from_a_cut_lands_on_its_outcome_in_the_same_region():
    run = trace(FIRST, Switches())
    tried = [at for at, step in enumerate(run.steps) if step.event is EventKind.TRY]
    assert tried
    for at in tried:
        before, after = run.steps[at], run.steps[run.after_call(at)]
        assert (after.stack, after.cut) == (before.stack, before.cut)
        assert after.sides is not None
