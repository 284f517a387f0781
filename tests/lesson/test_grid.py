import itertools

from hypothesis import given

from bornagain.lesson.grid import CellTable, Corners, Cut, size_of
from bornagain.lesson.plan import Plan
from bornagain.lesson.sketch import SketchSplit, forest_of
from tests.lesson.forests import forests

# B only where x > 2 and y > 3. The hyperplane x = 5 separates nothing.
CORNER = forest_of(
    [SketchSplit(0, 2, 0, SketchSplit(1, 3, SketchSplit(0, 5, 0, 0), 1))], "xy", "AB"
)


@given(forests())
def test_each_cell_has_the_class_of_the_compiled_forest_on_and_beside_its_hyperplanes(forest):
    for grid in (CellTable.of(forest), CellTable.of(forest).filtered()):
        points = list(itertools.product([0, 1, 1.5, 2, 3, 4.5, 9], repeat=len(forest.domain)))
        ours = [forest.classes[grid.classes[grid.cell_at(point)]] for point in points]
        assert ours == forest.predict(points).tolist()


@given(forests())
def test_the_counts_equal_those_of_listing_every_cell_and_region(forest):
    whole = CellTable.of(forest).whole
    cells = list(whole.cells())
    regions = {Corners.spanning(one, other) for one in cells for other in cells}
    assert size_of(forest) == (len(whole.cuts()), len(cells), len(regions))


def test_filtering_drops_just_the_hyperplane_that_separates_nothing():
    assert CellTable.of(CORNER).hyperplanes == ((2, 5), (3,))
    assert CellTable.of(CORNER).filtered().hyperplanes == ((2,), (3,))


def test_a_plan_is_called_identical_only_once_it_is():
    grid = CellTable.of(CORNER)
    half = Plan(grid).with_cut(grid.whole, Cut(0, 0))
    assert half.tree("depth").classes == ("A", "B", "?")
    assert half.tree("depth").guarantee == "Approximate"
    assert half.tree("depth", undecided=[]).guarantee == "Approximate"
    done = half.with_cut(half.mixed[0], Cut(1, 0))
    assert (done.depth, done.n_leaves, done.tree().guarantee) == (2, 3, "Identical")


def test_a_member_becomes_the_plan_with_its_own_cuts():
    plan = Plan.of_nodes(CellTable.of(CORNER), CORNER.members[0].nodes)
    assert list(plan.leaves) == [
        Corners((0, 0), (0, 1)),
        Corners((1, 0), (1, 0)),
        Corners((2, 0), (2, 0)),
        Corners((1, 1), (2, 1)),
    ]
