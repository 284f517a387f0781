from itertools import product

import numpy as np
import pytest

from bornagain import convert
from bornagain.model.outputs import by_influence
from bornagain.model.region import Region
from bornagain.questions.scales import measure, typical_case
from bornagain.questions.slices.cells import CellBlock, case_at, tree_votes, within
from tests.questions.forests import random_forest, random_rows
from tests.questions.slices.test_slices import plane_for


def points(plane, seed, count):
    left, right, bottom, top = plane.extent
    return np.random.default_rng(seed).uniform((left, bottom), (right, top), (count, 2))


@pytest.mark.parametrize("seed", range(25))
def test_a_click_gives_a_case_in_the_cell_clicked(seed):
    forest = random_forest(seed)
    plane, scales = plane_for(seed, forest), measure(forest, random_rows(0))
    for x, y in points(plane, seed, 20):
        row = case_at(plane, scales, x, y)
        cell = CellBlock.covering(plane, x, x, y, y).region
        for axis, position in zip(plane.axes, (x, y), strict=False):
            span, value = cell.spans[axis.index], row[axis.index]
            if axis.feature.kind == "integer" and not np.isnan(value):
                assert value % 1 == 0
                if np.floor(min(span.high, axis.high)) < max(span.low, axis.low):
                    assert abs(value - position) < 1  # the cell shows no whole number
                    continue
            assert span.contains(np.array([value]))[0]
        assert plane.holds(row[None])[0]
        np.testing.assert_equal(row, row.round(4))


@pytest.mark.parametrize("seed", range(50))
def test_a_box_knows_its_classes_and_converts_to_itself(seed):
    forest = random_forest(seed)
    plane = plane_for(seed, forest)
    box = CellBlock.covering(plane, *points(plane, seed, 2).T.ravel())
    left, right, bottom, top = box.steps
    rows = plane.rows(*np.array(list(product(range(left, right), range(bottom, top)))).T)
    assert box.n_cells == len(rows)
    assert box.classes(forest) == sorted(set(forest.decide(rows)))
    np.testing.assert_equal([cell.row for cell in box.corner_cells()], rows[[0, -1]])

    region = Region.parse(forest.domain, within(plane, box.region))
    assert all(region.spans[axis.index] == box.region.spans[axis.index] for axis in plane.axes)
    tree = convert(forest, within=within(plane, box.region)).tree
    assert (tree.n_leaves == 1) == (len(box.classes(forest)) == 1)


@pytest.mark.parametrize("seed", [0, 1])
def test_ballots_are_each_trees_own_leaf(seed):
    forest = random_forest(seed)
    for row in random_rows(seed, 10):
        cast = tree_votes(forest, row)
        own = [m.scores[m.nodes.apply(forest.domain, row[None])[0]] for m in forest.members]
        np.testing.assert_equal(cast.scores, own)
        assert cast.totals == pytest.approx(np.mean(own, axis=0))
        assert cast.votes.tolist() == [s.argmax() if sum(s == s.max()) == 1 else -1 for s in own]


def test_scales_follow_the_data():
    rows = np.array([[0.5, 1, np.nan, 2, 0], [2.25, 3, 10.123456, 2, 1], [1, 9, 30.5, 0, 1]])
    scales = measure(random_forest(0), rows)
    assert [scale.digits for scale in scales] == [2, 0, 2, 0, 0]
    assert typical_case(scales).tolist() == [1, 3, 20.31, 2, 1]


def test_without_data_scales_hold_every_threshold():
    forest = random_forest(0, n_trees=20)
    length, _, income, *_ = measure(forest)
    assert length.low < 0.25 and length.high > 0.8 and length.digits == 4
    assert 0.2 < income.low < 0.3
    assert sorted(by_influence(forest)) == [0, 1, 2, 3, 4]
