from itertools import permutations, product

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestClassifier

from bornagain import BornAgainError, load_forest
from bornagain.questions.scales import bulk_scales, measure
from bornagain.questions.slices import decisions as slices
from bornagain.questions.slices.decisions import (
    NOTHING,
    ForestSlice,
    Raster,
    Rectangles,
    tree_slice,
)
from bornagain.questions.slices.plane import Plane
from bornagain.questions.slices.rectangles import merged
from tests.questions.forests import random_forest, random_rows, random_tree

PAIRS = [*permutations(range(5), 2), *((index, None) for index in range(5))]
NUMBERS = [0.05, 0.1, 0.2, 0.25, 0.3, 0.5, 0.51, 0.52, 0.6, 0.7, 0.75, 0.8, 1, 1.5, 2.5, 3.5]


def plane_for(seed, forest):
    rows = random_rows(seed)
    scales = measure(forest, rows if seed % 2 else None)
    plane = Plane.through(forest, *PAIRS[seed % len(PAIRS)], case=rows[0], scales=scales)
    return plane.zoomed(0.28, 0.77, 0.6, 2.0) if seed % 4 == 3 else plane


def probes(plane):
    """Rows of the plane that are in sight: on, just past and between all thresholds."""
    choices = []
    for axis in plane.axes:
        values = np.array([*NUMBERS, *np.nextafter(NUMBERS, 9)])
        values = np.arange(3.0) if axis.feature.categories else values
        seen = values[(axis.low <= values) & (values <= axis.high)]
        choices.append([*seen, axis.values[-1], *[np.nan] * axis.first])
    points = np.array(list(product(*choices)))
    rows = np.tile(plane.case, (len(points), 1))
    rows[:, [axis.index for axis in plane.axes]] = points
    return rows


def drawn(drawing, values, rows):
    """The value of the one rectangle whose rule holds for each row, or NOTHING."""
    found = np.full(len(rows), float(NOTHING))
    for box, value in zip(drawing.boxes, values, strict=True):
        inside = drawing.plane.region(box).contains(rows)
        assert (found[inside] == NOTHING).all(), "rectangles overlap"
        found[inside] = value
    return found


@pytest.mark.parametrize("seed", range(75))
def test_rectangles_give_the_forests_class_and_support(seed):
    forest = random_forest(seed)
    plane = plane_for(seed, forest)
    rows, drawing = probes(plane), ForestSlice(forest, plane).drawing()
    labels, totals = forest.evaluate(rows)
    ranked = np.sort(totals)
    support = ranked[:, -1] - (ranked[:, -2] if forest.vote == "boosted" else 0)
    assert drawn(drawing, drawing.label, rows).tolist() == labels.tolist()
    assert drawn(drawing, drawing.support, rows) == pytest.approx(support, abs=0.00501)
    assert drawing.area == pytest.approx(1)


@pytest.mark.parametrize("seed", range(50))
def test_a_trees_leaves_and_differences_stop_at_its_region(seed):
    forest = random_forest(seed)
    within = {"length": (0.2, 0.75), "island": ["Biscoe", "Torgersen", None]}
    tree, plane = random_tree(seed, within if seed % 3 == 0 else None), plane_for(seed, forest)
    rows, leaves = probes(plane), tree_slice(tree, plane)
    inside, theirs = tree.region.contains(rows), forest.decide(rows)
    assert (drawn(leaves, leaves.leaf, rows) == np.where(inside, tree.apply(rows), NOTHING)).all()
    differences = ForestSlice(forest, plane).differences(tree)
    expected = np.where(inside & (tree.decide(rows) != theirs), theirs, NOTHING)
    assert drawn(differences, differences.label, rows).tolist() == expected.tolist()


def test_equal_neighbours_merge():
    grid = np.array([[0, 0, 1], [0, 0, 1], [NOTHING, 1, 1]])
    assert sorted(merged(grid, 3).tolist()) == [[0, 2, 0, 2], [1, 3, 2, 3], [2, 3, 0, 2]]
    assert merged(grid, 2) is None
    assert len(merged(np.full((2, 2), NOTHING), 3)) == 0


@pytest.fixture(scope="module")
def moons():
    X, y = make_moons(1000, noise=0.3, random_state=0)
    model = RandomForestClassifier(random_state=0).fit(X, y)
    forest = load_forest(model)
    return model, forest, Plane.through(forest, 0, 1, scales=measure(forest, X))


def pixel_centres(plane):
    left, right, bottom, top = plane.extent
    centres = (np.arange(slices.PIXELS) + 0.5) / slices.PIXELS
    x, y = np.meshgrid(left + centres * (right - left), bottom + centres * (top - bottom))
    return np.column_stack([x.ravel(), y.ravel()])[::37]


def test_a_default_forest_is_a_raster_when_shaded_and_rectangles_when_not(moons):
    model, forest, plane = moons
    sliced = ForestSlice(forest, plane)
    raster, flat = sliced.drawing(), sliced.drawing(shaded=False)
    assert plane.n_cells > 1_000_000 and isinstance(raster, Raster)
    assert (raster.label.ravel()[::37] == model.predict(pixel_centres(plane))).all()
    assert isinstance(flat, Rectangles)
    assert (flat.label == model.predict(flat.plane.rows(*flat.boxes[:, [0, 2]].T))).all()


def test_too_many_cells_are_never_drawn_as_exact(moons, monkeypatch):
    model, forest, plane = moons
    monkeypatch.setattr(slices, "_MOST_SCORES", 1000)
    raster = ForestSlice(forest, plane).drawing(shaded=False)
    assert isinstance(raster, Raster)
    assert (raster.label.ravel()[::37] == model.predict(pixel_centres(plane))).mean() > 0.99


def test_rasters_of_a_tree_match_its_rectangles():
    forest, tree = random_forest(1), random_tree(1, {"length": (0.2, 0.75)})
    plane = Plane.through(forest, "length", "income")
    sliced = ForestSlice(forest, plane)
    for exact, raster in (
        (tree_slice(tree, plane), tree_slice(tree, plane, most=0)),
        (sliced.differences(tree), sliced.differences(tree, most=0)),
    ):
        assert isinstance(raster, Raster) and 0.1 < exact.area < 1
        assert raster.area == pytest.approx(exact.area, abs=0.01)


def test_only_rows_with_the_pinned_values_lie_in_the_plane():
    rows = np.array([[0, 0, np.nan, 1, 1], [1, 3, np.nan, 1, 1], [0, 0, 0.5, 1, 1]])
    plane = Plane.through(random_forest(0), 0, 1, case=rows[0])
    assert plane.holds(rows).tolist() == [True, True, False]


def test_one_feature_cannot_be_both_axes():
    with pytest.raises(BornAgainError, match="two different features"):
        Plane.through(random_forest(0), "length", 0)


def test_zooming_keeps_the_categories_that_it_touches():
    forest = random_forest(1)
    plane = Plane.through(forest, "island", "length", case=random_rows(0)[0])
    zoomed = plane.zoomed(0.7, 1.6, *plane.extent[2:]).x
    assert zoomed.values[zoomed.first :].tolist() == [1, 2]
    assert zoomed.span(zoomed.first, zoomed.first + 1).codes == {1}


@pytest.mark.parametrize(
    ("values", "seen"),
    [
        ([*range(100), 1e6, -1e6], (0, 99)),
        ([*range(20), 900, 950], (0, 19)),
        ([0] * 970 + [*range(1, 28)] + [99999] * 3, (0, 27)),
        ([*range(100), 150], (0, 150)),
        ([*range(70), *range(5000, 5030)], (0, 5029)),
        ([3] * 50 + [1000], (3, 1000)),
        ([*range(100), np.nan, 1e6], (0, 99)),
    ],
)
def test_only_a_few_far_outliers_are_left_out_of_sight(values, seen):
    forest, rows = random_forest(1), random_rows(0, len(values))
    rows[:, 0] = values
    scale = bulk_scales(forest, measure(forest, rows), rows)[0]
    assert (scale.low, scale.high) == seen
