import subprocess
import sys
from pathlib import Path

import pytest

from bornagain.lesson.examples import PRESETS, example
from bornagain.lesson.program import EventKind, Switches, trace
from bornagain.ui.learn.narration import narrate, pseudocode
from bornagain.ui.learn.place import SLIDES

FIRST = example("first")
EXPERIMENT = (7, 3)  # a slide that takes a while, and has a test of its own
ONE_CLASS = "7168"  # the seed of a forest that says the same everywhere


def choose(visitor, label, value):
    visitor.widget(label).set_value(value)
    return visitor.run()


def address(visitor):
    query = visitor.app.query_params
    return {name: value[0] if isinstance(value, list) else value for name, value in query.items()}


def metrics(visitor):
    return {metric.label: metric.value for metric in visitor.app.metric}


def test_the_seed_used_for_one_class_has_one():
    assert example(ONE_CLASS).optimum.with_least_depth().n_leaves == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", [*PRESETS, ONE_CLASS])
def test_next_leads_through_every_slide_and_the_url_follows(visit, name):
    visitor, headlines = visit("learn", example=name), set()
    for step, part in SLIDES:
        if (step, part) == EXPERIMENT:
            visitor = visit("learn", step="8", example=name)
            continue
        if (step, part) not in (SLIDES[0], (8, 1)):
            visitor.click("Next")
        query = address(visitor)
        assert (query["step"], query.get("part", "1")) == (str(step), str(part))
        assert query["example"] == name
        assert not visitor.app.error
        assert "Vidal and Maximilian Schiffer" in visitor.text
        headlines.add(visitor.app.header[0].value)
    assert len(headlines) == len(SLIDES) - 1


@pytest.mark.parametrize(
    ("query", "corrected"),
    [
        ({}, {"step": "1", "example": "first"}),
        ({"step": "9", "example": "tiny"}, {"step": "1", "example": "tiny"}),
        ({"step": "²", "part": "-1"}, {"step": "1", "example": "first"}),
        ({"step": "4", "part": "2", "example": "007"}, {"step": "4", "example": "7"}),
        ({"step": "5", "example": "![x](y)"}, {"step": "5", "example": "first"}),
    ],
)
def test_a_bad_url_is_corrected(visit, query, corrected):
    assert address(visit("learn", **query)) == corrected


def test_a_bare_url_resumes_the_lesson(visit):
    visitor = visit("learn", step="6", part="2", example="tiny")
    visitor.app.query_params.clear()
    assert address(visitor.run()) == {"step": "6", "part": "2", "example": "tiny"}


def test_choosing_a_step_and_an_example_changes_the_url(visit):
    visitor = choose(visit("learn", part="2"), "Step", 6)
    visitor.app.selectbox[0].set_value("tiny")
    assert address(visitor.run()) == {"step": "6", "example": "tiny"}


def test_step_1_spells_out_a_divided_vote(visit):
    text = visit("learn", step="1", part="2").text
    votes = text.split("the trees say ")[1].split(", so")[0].split(", ")
    assert len(votes) == 3
    assert len(set(votes)) == 2
    assert f"the forest says **{max(votes, key=votes.count)}**" in text


def test_step_2_counts_grow_as_trees_and_features_are_added(visit):
    visitor = visit("learn", step="2")
    assert all(n in visitor.text for n in ("6 hyperplanes", "16 cells", "100 regions"))
    assert "16 cells" not in choose(visitor, "Trees", 1).text

    def cells(n_trees, n_features):
        visitor.app.slider[0].set_value(n_trees)
        visitor.app.slider[1].set_value(n_features)
        return int(visitor.run().text.split("**")[1].removesuffix(" cells").replace(",", ""))

    visitor.click("Next")
    assert cells(2, 2) < cells(20, 2) < cells(20, 5)


def test_step_3_goes_forward_and_back_and_ends_in_the_proven_tree(visit):
    visitor = visit("learn", step="3").click("Forward")
    at_start = {"Lower bound": "0", "Upper bound": "∞", "Calls": "1", "Memo hits": "0"}
    assert metrics(visitor) == at_start
    assert "Try the cut **x ≤ 5**" in visitor.click("Forward").text
    assert metrics(visitor.click("Back")) == at_start
    visitor.click("Forward").click("Step over")
    assert "**at least 2** and **at most 3**" in visitor.text
    assert "Read the tree out" in visitor.click("Read out").text
    visitor.app.slider[0].set_value(visitor.app.slider[0].max)
    assert "depth 3, 7 leaves. **Identical, proven smallest**" in visitor.run().text


def test_step_3_plays_until_it_is_paused(visit):
    visitor = visit("learn", step="3").click("Play")
    assert visitor.app.slider[0].value == 1
    assert visitor.app.button(key="learn-play").label == "Pause"
    assert visitor.click("Back").app.button(key="learn-play").label == "Play"


def test_step_3_shows_what_a_switch_saves(visit):
    visitor = visit("learn", step="3")
    with_all, without = (trace(FIRST.grid, Switches(memoisation=on)).calls for on in (True, False))
    assert f"**{with_all} calls**" in visitor.text
    assert f"saves {without - with_all}]" in visitor.app.toggle(key="learn-memoisation").label
    visitor.app.toggle(key="learn-memoisation").set_value(False)
    assert f"**{without} calls**" in visitor.run().text


def test_step_3_says_when_it_stopped_without_an_answer(visit):
    visitor = visit("learn", step="3", example="five-trees")
    for toggle in visitor.app.toggle:
        toggle.set_value(False)
    assert "**over 10,000 calls**" in visitor.run().text
    visitor.app.slider[0].set_value(visitor.app.slider[0].max)
    assert "**Stopped** after 10,000 calls" in visitor.run().text
    assert "proven" not in visitor.text


def test_every_event_has_a_sentence_and_lights_the_pseudocode():
    run = trace(FIRST.grid, Switches())
    steps = {step.event: step for step in run.steps}
    assert steps.keys() == set(EventKind)
    assert len({narrate(step, run.grid) for step in steps.values()}) == len(EventKind)
    for step in steps.values():
        assert "active" in {line.look for line in pseudocode(step, Switches())}


def test_step_4_scores_the_finished_tree_and_takes_cuts_back(visit):
    visitor = visit("learn", step="4")
    for _ in range(6):
        assert "Your tree is identical" not in visitor.text
        visitor.click("Cut for me")
    assert "depth 3, 7 leaves. No tree is shallower. Can you save 1 leaf?" in visitor.text
    assert "**1 mixed region** left" in visitor.click("Undo").text
    assert "Click a dashed line" in visitor.click("Start again").text


def test_step_5_finds_an_example_on_which_the_objectives_disagree(visit):
    assert "Fewest leaves: depth 4, 6 leaves" in visit("learn", step="5").text
    visitor = visit("learn", step="5", example="tiny")
    assert "one tree has both" in visitor.text
    assert "no tree wins on both" in visitor.click("Find an example where they disagree").text
    assert "no tree wins on both" in visitor.click("New example").text
    assert example(address(visitor)["example"]).optimum.objectives_disagree()


def test_step_6_says_what_pruning_keeps_and_loses(visit):
    visitor = visit("learn", step="6")
    assert "Identical: depth 3, 7 leaves" in visitor.text
    visitor.click("Next")
    assert "class of **0 of 48 rows**, and of **1 of 16 cells**" in visitor.text
    assert "Identical on the data: depth 3, 6 leaves" in visitor.text


def test_step_7_shows_a_counterexample_and_an_identical_tree_that_is_not_smallest(visit):
    visitor = visit("learn", step="7").click("Next miss")
    assert "**counterexample**" in visitor.text
    assert "best information gain" in visitor.click("Forward").text
    assert "**Identical**, with depth 4, 8 leaves" in visitor.click("Result").text
    assert visitor.click("Draw again").app.slider[0].value == 0


def test_step_7_solves_a_formula_with_the_smallest_tree(visit):
    visitor = visit("learn", step="7", part="2")
    assert "has 10 solutions" in visitor.text
    assert "**depth 0, 1 leaf**: the formula **cannot" in choose(visitor, "Clauses", 8).text


def test_step_7_measures_effort_in_a_worker(visit):
    visitor = visit("learn", step="7", part="3")
    assert "35 random forests" in visitor.text
    assert len(visitor.app.get("plotly_chart")) == 1


def test_step_8_adds_rules_and_leads_to_the_rules_page(visit):
    visitor = visit("learn", step="8")
    assert visitor.text.count(", then **") == 2 and "ask the forest" in visitor.text
    assert choose(visitor, "Rules", 3).text.count(", then **") == 3
    assert "even if every ? votes against it" in visitor.click("Next").text
    assert "rules" in [link.proto.page for link in visitor.app.get("page_link")]


WITHOUT_KERNELS = """
import gc
from numba.core.dispatcher import Dispatcher
from bornagain.ui.learn.place import SLIDES
from tests.ui.visitor import Visitor

for step, part in sorted(set(SLIDES) - {(7, 3)}):
    Visitor("learn", {"step": str(step), "part": str(part)}).run()
kernels = [each for each in gc.get_objects() if Dispatcher in type(each).__mro__]
assert kernels and not any(kernel.overloads for kernel in kernels)
"""


@pytest.mark.slow
def test_the_lesson_needs_no_compiled_kernel():
    subprocess.run(
        [sys.executable, "-c", WITHOUT_KERNELS], cwd=Path(__file__).parents[2], check=True
    )
