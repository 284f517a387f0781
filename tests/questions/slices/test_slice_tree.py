import numpy as np
import pytest

from bornagain import convert, verify
from bornagain.questions.conversion import identical
from bornagain.questions.conversion.text import summarise
from bornagain.questions.slices import tree as module
from bornagain.questions.slices.cells import CellBlock, within
from bornagain.questions.slices.plane import Plane
from bornagain.questions.slices.tree import slice_tree
from tests.questions.forests import random_forest, random_rows


@pytest.fixture
def always_by_cells(monkeypatch):
    monkeypatch.setattr(module, "_MANY_CELLS", 0)


@pytest.mark.parametrize("seed", range(24))
def test_the_search_on_cells_finds_what_the_search_on_the_forest_does(seed, always_by_cells):
    forest = random_forest(seed, n_trees=6)
    x, y = [(0, 1), (2, 0), (1, 2), (3, 0)][seed % 4]
    plane = Plane.through(forest, x, y, case=random_rows(seed)[0]).zoomed(0.4, 0.55, 0.4, 2)
    region = CellBlock.covering(plane, 0.45, 9, 0, 9).region if seed % 5 == 0 else None
    result = slice_tree(forest, plane, region, "leaves")
    direct = convert(forest, "exact", "leaves", within=within(plane, region))
    assert result.optimal and verify(forest, result.tree)
    assert result.tree.n_leaves == direct.tree.n_leaves
    assert result.tree.region == direct.tree.region
    assert summarise(result).startswith("6 trees")


def test_a_search_on_cells_that_proves_no_optimum_says_so(always_by_cells, monkeypatch):
    monkeypatch.setattr(identical, "_least_size", lambda search: (0,))
    forest = random_forest(1)
    result = slice_tree(forest, Plane.through(forest, 0, 1))
    assert (result.faithful, result.optimal) == (True, False)
    assert "any needs at least depth 0" in summarise(result)


def test_wrong_cells_never_give_an_identical_tree(always_by_cells, monkeypatch):
    forest = random_forest(1)
    plane = Plane.through(forest, 0, 1)

    class Wrong(module.ForestSlice):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            self.label = np.array((self.label + 1) % 3)

    monkeypatch.setattr(module, "ForestSlice", Wrong)
    with pytest.raises(RuntimeError, match="differs from the forest"):
        slice_tree(forest, plane)
