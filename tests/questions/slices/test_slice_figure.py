import base64
import html
import io

import numpy as np
import pytest
from PIL import Image

from bornagain import convert
from bornagain.figures.palette import class_colours
from bornagain.model.region import Region
from bornagain.questions.scales import measure
from bornagain.questions.slices.decisions import NOTHING, ForestSlice, Raster
from bornagain.questions.slices.figure import MOST_POINTS, Points, slice_figure
from bornagain.questions.slices.panels import (
    forest_panel,
    hatching_png,
    literal,
    raster_png,
    tree_panel,
)
from bornagain.questions.slices.plane import Plane
from bornagain.text.conditions import Wording
from tests.questions.forests import DOMAIN, random_forest, random_rows, random_tree

FOREST, ROWS = random_forest(1, n_trees=5), random_rows(0)
WORDING = Wording(DOMAIN, ROWS)


def sliced(x="length", y="income", forest=FOREST):
    plane = Plane.through(forest, x, y, case=ROWS[0], scales=measure(forest, ROWS))
    return ForestSlice(forest, plane)


def bars(panel):
    """Each hoverable rectangle's centre and lines of text."""
    return [
        (x, base + height / 2, html.unescape(text).split("<br>"))
        for trace in panel.traces
        if "hovertext" in trace
        for x, base, height, text in zip(
            trace["x"], trace["base"], trace["y"], trace["hovertext"], strict=True
        )
    ]


def row_at(plane, x, y):
    return plane.rows(plane.x.steps_at([x]), plane.y.steps_at([y]))


def test_hover_gives_the_class_and_the_vote_under_the_pointer():
    view = sliced()
    drawn = bars(forest_panel(view, WORDING))
    assert len(drawn) > 3
    for x, y, lines in drawn:
        labels, shares = FOREST.evaluate(row_at(view.plane, x, y))
        assert lines[0] == f"<b>{FOREST.classes[labels[0]]}</b>, {shares.max():.0%} of the vote"


def test_a_boosted_model_has_a_lead_and_no_share():
    heads = [lines[0] for *_, lines in bars(forest_panel(sliced(forest=random_forest(2)), WORDING))]
    assert heads and all("ahead by" in head and "%" not in head for head in heads)


def test_hover_on_a_tree_gives_the_leafs_whole_rule():
    view, tree = sliced(), random_tree(1)
    for x, y, lines in bars(tree_panel("Tree", tree, view, WORDING)):
        grid = view.plane.cut_at(*[tree.nodes.threshold] * 2)
        leaf = tree.apply(row_at(grid, x, y))[0]
        assert lines[1:] == WORDING.conditions(tree.nodes.region_of(leaf, Region.whole(DOMAIN)))


def test_only_a_tree_that_differs_is_hatched():
    view = sliced()
    same = tree_panel("Tree", convert(FOREST).tree, view, WORDING)
    other = tree_panel("Tree", random_tree(1), view, WORDING)
    outside = tree_panel("Tree", random_tree(1, {"rooms": 99}), view, WORDING)
    assert same.note.endswith("as the forest") and "differs on" in other.note
    assert "outside" in outside.note
    for panel, hatched in ((same, False), (other, True), (outside, False)):
        assert any("pattern" in trace.get("marker", {}) for trace in panel.traces) == hatched


@pytest.mark.parametrize(("y", "n_columns"), [("island", 2), (None, 1)])
def test_panels_share_their_axes(y, n_columns):
    view = sliced("income", y)
    panels = [forest_panel(view, WORDING)] * 4
    layout = slice_figure(view.plane, panels, FOREST.classes).layout
    across = [layout[f"xaxis{number}"] for number in ("", 2, 3, 4)]
    assert [axis.matches for axis in across] == [None, "x", "x", "x"]
    assert len({axis.domain for axis in across}) == n_columns
    assert layout.xaxis.ticktext[0] == "missing"
    assert y is None or layout.yaxis.ticktext == ("missing", "Biscoe", "Dream", "Torgersen")


def test_rows_in_the_plane_are_drawn_before_projected_ones():
    plane, rows = sliced().plane, random_rows(1, 5000)
    points = Points.of(plane, rows, None)
    assert len(points.x) == MOST_POINTS
    assert 0 < points.inside.sum() == plane.holds(rows).sum()


def test_a_raster_is_upright_and_clear_where_it_holds_nothing():
    raster = Raster(sliced().plane, np.array([[0, NOTHING], [1, 1]]))

    def pixels(uri):
        return np.array(Image.open(io.BytesIO(base64.b64decode(uri.split(",")[1]))))

    image = pixels(raster_png(raster, class_colours(2)))
    assert [f"#{bytes(image[y, 0, :3]).hex().upper()}" for y in (1, 0)] == class_colours(2)
    for drawn in (image, pixels(hatching_png(raster))):
        assert (drawn[..., 3] > 0).tolist() == [[True, True], [True, False]]


@pytest.mark.parametrize("text", ['a<b & "c"', '<a href="x">y</a>', "$x$ %{y} &lt;", "年龄"])
def test_text_reaches_plotly_without_markup(text):
    assert html.unescape(literal(text)) == text
    assert not set("<>$%") & set(literal(text))
