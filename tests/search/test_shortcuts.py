"""What spares the search work must not change what it proves."""

import numpy as np
import pytest

from bornagain import convert
from bornagain.model.region import Region
from bornagain.runtime.budget import Budget
from bornagain.search import ordering
from bornagain.search.compiler import compile_diagram
from bornagain.search.grid import make_grid
from tests.oracles import class_table
from tests.search.examples import diagram_of, grid_of
from tests.search.test_optima import one_hot, optima_of
from tests.strategies import LEVELS, numbers, random_forest


def degree_by_differences(forest):
    """The most features along which some class's table has a mixed difference that is odd."""
    table = class_table(forest, Region.whole(forest.domain), LEVELS)
    terms = np.array([table == label for label in np.unique(table)])
    for axis in range(1, terms.ndim):
        terms = np.diff(terms, axis=axis, prepend=False)
    return max(np.count_nonzero(place[1:]) for place in np.argwhere(terms))


def test_the_checksums_find_the_degree_and_never_more():
    found, true = [], []
    for seed in range(40):
        forest = random_forest(seed, numbers(5), n_trees=2, depth=3, n_classes=2 + seed % 3)
        grid = make_grid(forest, Region.whole(forest.domain), Budget())
        diagram, root = compile_diagram(grid, Budget(), for_depth=True)
        found.append(max(0, int(diagram.checksums[root]).bit_length() - 1) // 4)
        true.append(degree_by_differences(forest))
    assert (np.array(found) <= true).all()
    assert np.mean(np.array(found) == true) > 0.7
    assert len(set(true)) > 2


def test_any_of_three_pairs_needs_six_levels_before_any_search():
    votes = [f"(A if {a} <= 0 else B) if {b} <= 0 else B" for a, b in ("uv", "wx", "yz")]
    votes += ["A", "A"]
    plain, root, _ = diagram_of(*votes)
    bounded, same_root, _ = diagram_of(*votes, for_depth=True)
    assert plain.nodes[root]["depth_lower"] < bounded.nodes[same_root]["depth_lower"] == 6


def test_a_feature_that_settles_the_class_is_moved_to_the_front(monkeypatch):
    monkeypatch.setattr(ordering, "_LONG_SEARCH", 0)
    grid = grid_of("(A if x <= 0 else B if x <= 1 else C) if y <= 0 else A")
    better = ordering.better_grid(grid, *compile_diagram(grid, Budget()), Budget())
    diagram, root = compile_diagram(better, Budget())
    assert diagram.nodes[root]["leaves_upper"] == 4
    assert ordering.better_grid(better, diagram, root, Budget()) is None


@pytest.mark.parametrize("features", [numbers(4), [one_hot("a", 4, missing=True), *numbers(2)]])
def test_another_order_has_the_same_optima(monkeypatch, features):
    monkeypatch.setattr(ordering, "_LONG_SEARCH", 0)
    for seed in range(5):
        forest = random_forest(seed, features, n_trees=5, depth=3)
        best, result = optima_of(forest), convert(forest, "exact", "depth-leaves")
        assert result.optimal
        assert (result.tree.depth, result.tree.n_leaves) == (best.depth, best.leaves_at_depth)
