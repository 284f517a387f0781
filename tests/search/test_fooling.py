"""Fooling sets must raise the bounds on leaves, and never past the truth."""

from itertools import combinations, product

import numpy as np
import pytest

from bornagain import convert
from bornagain.model.features import Feature
from bornagain.model.region import Region
from bornagain.runtime.budget import Budget
from bornagain.search import driver, fooling
from bornagain.search.bounds import UNLIMITED
from bornagain.search.compiler import compile_diagram
from bornagain.search.driver import Search
from bornagain.search.grid import make_grid
from bornagain.search.leaves import settle_leaves
from tests.search.test_optima import one_hot, optima_of
from tests.strategies import numbers, random_forest

NEVER = 2**30


def compiled(forest):
    return compile_diagram(make_grid(forest, Region.whole(forest.domain), Budget()), Budget())


def solved(forest, objective="leaves"):
    search = Search(*compiled(forest), objective, None, proves=True)
    search.start(Budget())
    search.exact(Budget())
    return search


def root_members(diagram, root):
    """Each member of the root's set as its candidates' coordinates, and the grid's classes."""
    sets = fooling.new_fooling_sets(diagram, root, 10**7)
    n_classes, axis = int(diagram.state[0]["n_classes"]), diagram.axis[:-1]
    fooling.choose_corners(
        sets, n_classes, root, lambda: settle_leaves(diagram, root, sets, UNLIMITED, 0)
    )
    start = settle_leaves(diagram, root, sets, UNLIMITED, 0)
    cells = sets.words[sets.words[start + 1] : sets.words[start + n_classes + 1]]
    coordinates = [np.bincount(axis, cell >> np.arange(len(axis)) & 1) for cell in cells]
    members = np.array(coordinates, int).reshape(-1, fooling.N_CANDIDATES, axis.max() + 1)
    return members, sets.classes.reshape(np.bincount(axis) + 1)


@pytest.mark.parametrize("seed", range(5))
def test_no_box_of_one_class_holds_cells_of_two_members(seed):
    forest = random_forest(seed, numbers(4), n_trees=5, depth=3, n_classes=2 + seed % 3)
    members, classes = root_members(*compiled(forest))
    assert len(members) > 5
    for one, other in combinations(members, 2):
        for a, b in product(one, other):
            box = classes[tuple(map(slice, np.minimum(a, b), np.maximum(a, b) + 1))]
            assert box.min() != box.max()


@pytest.mark.parametrize("features", [numbers(3), [Feature("x", missing=True), *numbers(2)]])
def test_the_optima_equal_brute_force(monkeypatch, features):
    monkeypatch.setattr(driver, "_LEAVES_FOR_SETS", 0)
    for seed in range(4):
        forest = random_forest(seed, features, n_trees=7, depth=3, n_classes=2 + seed % 3)
        best = optima_of(forest)
        leaves, both = (convert(forest, "exact", each) for each in ("leaves", "depth-leaves"))
        assert leaves.optimal and leaves.tree.n_leaves == leaves.lower_bound == best.leaves
        assert both.optimal and both.tree.n_leaves == best.leaves_at_depth


@pytest.mark.parametrize(
    ("objective", "cache_bytes"), [("leaves", 2**15), ("leaves", 2**22), ("depth-leaves", 2**22)]
)
def test_larger_searches_prove_the_same_with_fewer_splits(monkeypatch, objective, cache_bytes):
    """The small cache is emptied many times."""
    monkeypatch.setattr(fooling, "_CACHE_BYTES", cache_bytes)
    forests = [random_forest(seed, numbers(6), 7, 3, n_classes=2 + seed % 2) for seed in range(8)]
    bounds, n_splits = {}, {}
    for least in (0, NEVER):
        monkeypatch.setattr(driver, "_LEAVES_FOR_SETS", least)
        searches = [solved(forest, objective) for forest in forests]
        bounds[least] = [search.leaf_bounds for search in searches]
        n_splits[least] = sum(search.diagram.state[0]["n_words"] for search in searches)
    assert bounds[0] == bounds[NEVER]
    assert all(lower == upper for lower, upper in bounds[0])
    assert n_splits[0] < n_splits[NEVER]


def test_there_are_none_for_one_hot_features_or_beyond_the_memory():
    categories = random_forest(0, [one_hot("a", 4), *numbers(2)], n_trees=5, depth=3)
    assert fooling.new_fooling_sets(*compiled(categories), 10**7) is None
    diagram, root = compiled(random_forest(0, numbers(6), n_trees=7, depth=3))
    assert fooling.new_fooling_sets(diagram, root, 1000) is None
    assert fooling.new_fooling_sets(diagram, root, 10**6).n_bytes <= 10**6
