"""The searches against brute force."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bornagain import BornAgainError, convert
from bornagain.model.features import Feature
from bornagain.model.region import Region
from bornagain.questions.conversion.frontier import leaves_by_depth
from tests.oracles import Optima, all_cells, class_table
from tests.strategies import LEVELS, build_forest, forests, numbers, random_forest, withins


def optima_of(forest, region=None):
    table = class_table(forest, region or Region.whole(forest.domain), LEVELS)
    return Optima(table, set(np.flatnonzero(forest.domain.unordered)))


def one_hot(name, n_categories, missing=False):
    return Feature(name, "categorical", tuple(range(n_categories)), missing=missing)


# Four features with categories have more boxes than brute force can try quickly.
FORESTS = forests() | forests(categories=True).filter(lambda forest: len(forest.domain) < 4)


@settings(max_examples=100)
@given(FORESTS)
def test_the_three_optima_equal_brute_force(forest):
    best = optima_of(forest)
    depth, leaves, both = (convert(forest, "exact", o) for o in ("depth", "leaves", "depth-leaves"))
    assert depth.optimal and leaves.optimal and both.optimal
    assert depth.tree.depth == depth.lower_bound == best.depth
    assert leaves.tree.n_leaves == leaves.lower_bound == best.leaves
    assert (both.tree.depth, both.tree.n_leaves) == (best.depth, best.leaves_at_depth)


@settings(max_examples=40)
@given(st.data())
def test_a_region_has_its_own_optimum(data):
    forest = data.draw(FORESTS)
    within = data.draw(withins(forest))
    result = convert(forest, "exact", "leaves", within=within)
    assert result.optimal
    assert result.tree.n_leaves == optima_of(*forest.within(within)).leaves


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "features", [numbers(4), [one_hot("a", 6), *numbers(1), one_hot("b", 3, missing=True)]]
)
def test_fewest_leaves_for_each_depth_allowed(seed, features):
    forest = random_forest(seed, features, n_trees=7, depth=3)
    best = optima_of(forest)
    steps = leaves_by_depth(forest)
    assert (steps[0].depth, steps[-1].upper) == (best.depth, best.leaves)
    for depth, lower, upper in steps:
        assert lower == upper == best.leaves_within(depth)
        result = convert(forest, "exact", "leaves", max_depth=depth)
        assert result.optimal and result.tree.depth <= depth and result.tree.n_leaves == upper
        assert f"of depth at most {depth}" in result.tree.guarantee
    if best.depth:
        assert best.leaves_within(best.depth - 1) == math.inf
        with pytest.raises(BornAgainError, match=f"No identical tree has depth {best.depth - 1}"):
            convert(forest, max_depth=best.depth - 1)


@settings(max_examples=40)
@given(forests(), st.sampled_from(["heuristic", "sampling"]), st.sampled_from(["depth", "leaves"]))
def test_heuristics_claim_no_more_than_is_true(forest, method, objective):
    best, result = optima_of(forest), convert(forest, method, objective)
    size = result.tree.depth if objective == "depth" else result.tree.n_leaves
    assert result.faithful
    assert result.lower_bound <= getattr(best, objective) <= size
    assert result.optimal == (result.lower_bound == size)


@settings(max_examples=150)
@given(st.data(), st.sampled_from(["exact", "sampling"]))
def test_trees_match_on_every_valid_row_and_have_no_dead_branch(data, method):
    forest = data.draw(forests(categories=True))
    within = data.draw(withins(forest))
    result = convert(forest, method, within=within)
    forest, region = forest.within(within)
    cells = all_cells(region, LEVELS)
    assert result.faithful
    assert (result.tree.decide(cells) == class_table(forest, region, LEVELS).ravel()).all()
    assert len(set(result.tree.apply(cells))) == result.tree.n_leaves


def any_of(n_tested, n_categories):
    """Class 1 for the first categories, each of which the forest asks for in turn."""
    shape = [1.0, 0.0]
    for code in range(n_tested):
        shape = (0, code, False, [0.0, 1.0], shape)
    return build_forest([one_hot("month", n_categories)], [shape])


@pytest.mark.parametrize(
    ("n_tested", "n_categories", "depth"), [(4, 5, 1), (5, 7, 2), (3, 200, 3), (12, 13, 1)]
)
def test_a_smallest_tree_may_ask_for_categories_that_the_forest_never_does(
    n_tested, n_categories, depth
):
    result = convert(any_of(n_tested, n_categories))
    assert result.optimal and result.tree.depth == result.lower_bound == depth


def test_too_many_tested_categories_prove_no_smallest():
    forest = any_of(14, 15)  # one test would do
    result = convert(forest)
    assert result.faithful and not result.optimal and result.lower_bound == 1
    assert "fewer categories of 'month'" in result.summary
    assert [step.lower for step in leaves_by_depth(forest)] == [1]
    with pytest.raises(BornAgainError, match="though one may exist"):
        convert(forest, max_depth=1)
