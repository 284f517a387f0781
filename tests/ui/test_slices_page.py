import html
import json
import re

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_moons
from sklearn.ensemble import RandomForestClassifier

from bornagain import load_forest
from bornagain.ui.slices.view import View
from tests.questions.forests import random_forest
from tests.ui.cases import NAMES, case_of, oddly_named, open_with, type_values
from tests.ui.test_explain_page import LOANS, ROWS


def layout(visitor):
    return json.loads(visitor.app.get("plotly_chart")[0].proto.spec)["layout"]


def titles(visitor):
    return [html.unescape(title["text"]) for title in layout(visitor)["annotations"]]


def view_of(visitor):
    return View.current(case_of(visitor))


def switch_off(visitor, label):
    next(toggle for toggle in visitor.app.toggle if toggle.label == label).set_value(False)
    return visitor.run()


@pytest.fixture
def loans(visit):
    visitor = open_with(visit, "slices", LOANS, ROWS)
    return type_values(visitor, {"Across": 0, "island": 0})


def test_the_opening_sample_has_four_panels_and_only_the_pruned_tree_differs(visit):
    forest, exact, pruned, heuristic = titles(visit("slices"))
    assert "Forest" in forest and "cells" in forest
    assert "Exact tree" in exact and "as the forest" in exact
    assert "Pruned tree" in pruned and "differs on" in pruned
    assert "Heuristic tree" in heuristic and "as the forest" in heuristic


def test_a_click_moves_the_case_and_names_its_cell(loans):
    view_of(loans).click(50.04, 3.8)
    loans.run()
    assert (loans.widget("income").value, loans.widget("rooms").value) == (50, 4)
    assert "20 < income ≤ 80" in loans.text and "rooms ≥ 3" in loans.text
    assert 'Exact tree: :color[■]{foreground="#E69F00"}\xa0**granted**' in loans.text
    assert "Tree 1: granted 100%" in "".join(each.proto.body for each in loans.app.get("html"))
    assert loans.go("explain").widget("income").value == 50


def test_a_region_has_corner_cells_homogeneity_and_its_own_tree(loans):
    view_of(loans).drag(10, 4, 50, 1)
    text = loans.run().text
    assert "This region: 4 cells" in text and "Not homogeneous" in text
    lower, upper = text.split("Lower left corner")[1].split("Upper right corner")
    assert "refused" in lower and "income ≤ 20" in lower and "granted" in upper.splitlines()[0]
    assert "**Exact tree of this region.** Depth 2, 3 leaves. Identical within a region" in text

    view_of(loans).drag(10, 1, 95, 2)
    assert "**Homogeneous**" in loans.run().text and "Depth 0, 1 leaf." in loans.text
    assert layout(loans.click("Zoom in"))["xaxis"]["range"] == [10, 95]
    assert layout(loans.click("Zoom out"))["xaxis"]["range"] == [-3.5, 104.5]


def test_the_first_sentence_says_what_is_on_the_plot(loans):
    assert re.search(r"features vary, the forest says .*refused.* or .*granted", loans.text)
    view_of(loans).drag(10, 1, 95, 2)
    text = loans.run().click("Zoom in").text
    assert re.search(r"The forest says \S+\s\*\*refused\*\* everywhere on this plot", text)


def test_the_tree_of_the_slice_follows_the_pins(loans):
    assert "Depth 3, 4 leaves" in type_values(loans, {"Tree": "slice"}).text
    assert (
        "**Exact tree of this slice.** Depth 2, 3 leaves" in type_values(loans, {"island": 1}).text
    )


def test_axes_swap_rather_than_repeat_and_one_feature_is_a_strip(loans):
    type_values(loans, {"Up": 0})
    assert (loans.widget("Across").value, loans.widget("Up").value) == (1, 0)
    type_values(loans, {"Up": -1})
    assert layout(loans)["yaxis"]["visible"] is False and len(titles(loans)) == 4
    assert len(titles(switch_off(loans, "Pruned tree"))) == 3


def test_a_model_without_data_draws_on_every_kind_of_axis(visit):
    visitor = open_with(visit, "slices", oddly_named(random_forest(2)))
    assert "Pruning needs data" in visitor.text
    for x, y in ((0, 2), (3, 4), (1, 3)):
        type_values(visitor, {"Across": x})
        type_values(visitor, {"Up": y})
        assert html.unescape(layout(visitor)["yaxis"]["title"]["text"]) == NAMES[y]
        assert "as the forest" in titles(visitor)[1]
    # The model has a rule for it, but the tree was not made for it.
    assert "outside this slice" in titles(type_values(visitor, {"Missing values": [0]}))[1]
    assert "outside its region" in visitor.text


def test_a_raster_is_labelled_and_a_click_on_it_is_exact(visit):
    X, y = make_moons(300, noise=0.3, random_state=0)
    model = RandomForestClassifier(random_state=0).fit(X, y)
    visitor = open_with(visit, "slices", load_forest(model), X, time_limit=1, heuristic="sampling")
    assert "Forest (raster)" in titles(visitor)[0] and "**A raster** stands in" in visitor.text
    view_of(visitor).click(0.5, 0.25)
    visitor.run()
    row = case_of(visitor).row
    assert row == pytest.approx([0.5, 0.25], abs=0.001)
    votes = "".join(each.proto.body for each in visitor.app.get("html"))
    assert f">{np.max(model.predict_proba([row])):.0%}<" in votes
    assert "raster" not in titles(switch_off(visitor, "Shade by vote share"))[0]


def test_outliers_are_off_the_plot_until_they_are_asked_for(visit):
    rows = np.vstack([*[ROWS] * 10, [1e6, 1, 0]])
    visitor = type_values(open_with(visit, "slices", LOANS, rows), {"Across": 0})
    assert layout(visitor)["xaxis"]["range"] == [-3.5, 104.5]
    assert "**income** has 1 row off the plot" in visitor.text
    next(toggle for toggle in visitor.app.toggle if toggle.label == "Outliers").set_value(True)
    assert layout(visitor.run())["xaxis"]["range"][1] > 1e6
    assert "off the plot" not in visitor.text


def test_a_regions_tree_is_worded_with_short_numbers(visit):
    visitor = visit("slices")
    view = view_of(visitor)
    left, right, bottom, top = view.plane.extent
    view.drag(*np.quantile([[left, bottom], [right, top]], [0.35, 0.65], axis=0).ravel())
    shown = str([each.proto for each in visitor.run().app.get("bidi_component")])
    assert "This tree decides only where" in shown
    assert not re.search(r"[<≤>] \d+\.\d{7}", shown + visitor.text)


def test_a_missing_tree_of_the_forest_is_set_apart_from_the_slices_own(visit):
    X, y = make_classification(300, n_features=12, random_state=0)
    forest = load_forest(RandomForestClassifier(30, random_state=0).fit(X, y))
    visitor = open_with(visit, "slices", forest, time_limit=1, heuristic="sampling")
    assert "The other trees" in [each.value for each in visitor.app.subheader]
    assert "tree of this slice.**" in visitor.text and "**Too large.**" in visitor.text
