import numpy as np
import pytest

from bornagain.exports.subject import as_forest
from bornagain.questions.slices.plane import Plane, outline
from tests.exports import trees


@pytest.mark.parametrize("axes", [(0, 1), (3, 4), (1, 3), (4, None)])
@pytest.mark.parametrize("seed", range(3))
def test_the_rectangles_hold_just_the_cells_of_the_region(axes, seed):
    tree = trees.random_tree(seed)
    plane = Plane.through(as_forest(tree), *axes)
    steps = np.indices((len(plane.x), len(plane.y))).reshape(2, -1)
    pairs = zip((plane.x, plane.y), steps, strict=True)
    x, y = ((axis.edges[at] + axis.edges[at + 1]) / 2 for axis, at in pairs)
    for _, region in tree.nodes.walk(tree.region):
        held = np.zeros(len(x), bool)
        for left, right, bottom, top in outline(plane, region):
            held |= (left < x) & (x < right) & (bottom < y) & (y < top)
        assert held.tolist() == region.contains(plane.rows(*steps)).tolist()
