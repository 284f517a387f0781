import re
from dataclasses import replace

import numpy as np
import pytest

import bornagain
from bornagain.model.guarantee import Claim, Status
from bornagain.model.shares import RowKind, Share
from bornagain.questions.conversion.result import Result
from bornagain.training.samples import SAMPLES
from bornagain.ui.compare.details import FRONTIER, PRUNING
from bornagain.ui.compare.pruning import changed_rows
from bornagain.ui.downloads import file_stem
from bornagain.ui.session.panels import Panel


@pytest.fixture
def compare(visit):
    return visit("compare")


def open_tab(visitor, tab):
    visitor.app.session_state["details"] = tab
    return visitor.run()


def test_the_table_holds_the_forest_and_three_different_trees(compare):
    table, study = compare.table.set_index("Model"), compare.study
    assert list(table.index) == [
        "Forest of 10 trees",
        "Exact tree",
        "Pruned tree",
        "Heuristic tree",
    ]
    assert table["Leaves"].is_unique
    assert table.loc["Pruned tree", "Guarantee"] == "Identical on the data"
    assert table.loc["Exact tree", "Agreement"] == "100.0%"
    for panel in compare.panels.values():
        accuracy = np.mean(panel.tree.decide(study.test.X) == study.test.y)
        assert table.loc[panel.title, "Test accuracy"] == f"{accuracy:.1%}"


def test_the_choices_reach_the_trees_and_outlast_a_page_change(compare):
    compare.widget("What is smallest").set_value("leaves")
    compare.widget("Heuristic").set_value("heuristic")
    compare.widget("Tree to prune").set_value("heuristic")
    panels = compare.run().go("forest").go("compare").panels
    assert panels["main"].tree.claim.smallest == "leaves"
    assert panels["heuristic"].result.method == "heuristic"
    assert panels["pruned"].job is panels["heuristic"].job


@pytest.mark.parametrize(
    ("claim", "title"),
    [
        (Claim(Status.IDENTICAL, smallest="depth"), "Exact tree"),
        (Claim(Status.IDENTICAL), "Identical tree"),
        (Claim(Status.APPROXIMATE), "Small tree"),
        (Claim(Status.UNVERIFIED), "Unverified tree"),
    ],
)
def test_only_a_proven_tree_is_titled_exact(claim, title):
    tree = bornagain.Tree(None, None, (), None, claim)
    assert Panel("main", None, None, tree, Result(tree, "exact", "depth")).title == title


@pytest.mark.parametrize(
    ("state", "error", "words"),
    [
        ("queued", None, "Queued"),
        ("running", None, "Running"),
        ("stopped", None, "Stopped"),
        ("failed", "Fix this, or try a region.", "Failed"),
        ("too large", "Instead, try a region.", "Too large"),
    ],
)
def test_one_panels_state_does_not_hold_up_the_others(compare, state, error, words):
    job = compare.panels["heuristic"].job
    job.state, job.error, job.value = state, error, None
    table = compare.run(wait=False).table.set_index("Model")
    assert table.loc["Heuristic tree", "Guarantee"] == words
    assert table.loc["Exact tree", "Agreement"] == "100.0%"
    if error:
        assert "try a region" in compare.text
    if state in ("stopped", "failed"):
        assert compare.click("Try again").panels["heuristic"].result.faithful


def test_any_tree_of_the_forest_can_be_read(compare):
    compare.widget("View").set_value("forest")
    compare.run().widget("Tree number").set_value(10)
    assert "Tree 10 of 10" in compare.run().text


def test_regions_that_read_alike_at_first_get_different_file_names(compare):
    study, first = compare.study, {"bill length (mm)": (40.125, 50.125)}
    limits = [{}, first, *(first | {"flipper length (mm)": (low, None)} for low in (200, 210))]
    stems = [file_stem(study, "Exact tree", study.forest.within(each)[1]) for each in limits]
    assert stems[0] == "palmer-penguins-exact-tree" and len(set(stems)) == 4


def test_the_rows_that_pruning_changes_are_listed(compare):
    text = open_tab(compare, PRUNING).text
    study, tree = compare.study, compare.panels["main"].tree
    n_reached = len(set(tree.apply(study.train.X)))
    assert f"**Removed:** {tree.n_leaves - n_reached} leaves that no training row" in text
    merged, joint = map(int, re.search(r"Merged:\D+(\d+)\D+(\d+)", text).groups())
    assert n_reached - merged + joint == compare.panels["pruned"].tree.n_leaves
    stump = bornagain.prune(tree, study.frame(study.train).head(1))
    listed = changed_rows(study.test, tree, stump)
    rows = SAMPLES[0].load().iloc[study.test.numbers - 1]
    assert list(listed.index) == list(rows.index[tree.predict(rows) != stump.predict(rows)] + 1)
    assert list(listed["True class"]) == list(rows.loc[listed.index - 1, "species"])


def test_leaves_are_plotted_against_depth(compare):
    assert "frontier" not in compare.workspace.jobs._recent  # not before it is asked for
    open_tab(compare, FRONTIER)
    assert compare.app.get("plotly_chart")
    assert "An identical tree of depth" in compare.text


def test_a_region_narrows_every_tree_until_the_features_change(compare):
    compare.widget("Features to limit").set_value(["island", "bill length (mm)"])
    compare.run().widget("island").set_value([1])
    compare.widget("From").set_value(40.0)
    compare.widget("Fix all others").check()
    tree = compare.run().panels["main"].tree
    assert tree.guarantee.startswith("Identical within a region")
    assert tree.region.spans[0].codes == {1}
    assert tree.region.spans[1].low == 40
    assert tree.region.spans[2].low == tree.region.spans[2].high
    assert "Region: island is Dream" in compare.text

    compare.widget("From").set_value(400.0)
    table = compare.run().table.set_index("Model")
    assert table.loc["Pruned tree", "Guarantee"] == "No rows in the region"
    assert f"It holds none of the {len(compare.study.train)} training rows" in compare.text

    assert "The region is set on the Compare page" in compare.go("forest").text
    compare.widget("Sample").set_value("Iris flowers")
    assert not compare.run().go("compare").panels["main"].tree.region.narrowed


def as_approximate(result, **changes):
    claim = Claim(Status.APPROXIMATE, agreement=Share(0.5, 2, RowKind.TEST))
    return replace(result, tree=replace(result.tree, claim=claim), **changes)


@pytest.mark.parametrize("page", ["forest", "compare", "slices", "explain"])
def test_the_approximate_tree_is_shown_while_the_search_goes_on(compare, page):
    job = compare.panels["main"].job
    job.state, job.interim, job.value = "running", as_approximate(job.value), None
    compare.go(page, wait=False)
    assert compare.panels["main"].approximate and compare.panels["main"].interim
    assert any(
        "Looking for an identical tree" in bar.proto.text for bar in compare.app.get("progress")
    )
    assert "Compiling the engine" not in compare.text  # the first tree has filled the cache
    labels = [button.label for button in compare.app.button]
    assert "Cancel" in labels and "Search again" not in labels


@pytest.mark.parametrize("page", ["forest", "compare"])
@pytest.mark.parametrize("button", ["Search again", "Search longer (up to 120 s)"])
def test_a_result_that_was_cut_short_says_so_and_can_be_sought_again(compare, page, button):
    job = compare.panels["main"].job
    job.value = as_approximate(job.value, stopped="time")
    compare.workspace.limits = replace(compare.workspace.limits, time_limit=1)
    assert "Cut short by the time limit" in compare.go(page).text
    main = compare.click(button).panels["main"]
    assert main.result.optimal and "Cut short" not in compare.text
    assert main.request.time_limit == (120 if "longer" in button else 30)
    assert compare.go("compare").widget("Time limit").value == main.request.time_limit
