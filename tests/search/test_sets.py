"""The searches on native and unseen categories, against brute force."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bornagain
from bornagain import BornAgainError, convert
from bornagain.model.features import Feature
from bornagain.model.region import Region
from bornagain.questions.conversion.frontier import leaves_by_depth
from bornagain.search import groups
from tests.oracles import Optima, all_cells, class_table
from tests.strategies import LEVELS, build_forest, numbers, random_forest, withins

A, B = [1.0, 0.0], [0.0, 1.0]


def native(name, size, **options):
    return Feature(name, "categorical", tuple(range(size)), native=True, **options)


@st.composite
def forests(draw):
    def some(name, most):
        flags = {"missing": draw(st.booleans()), "other": draw(st.booleans())}
        return native(name, draw(st.integers(1, most - sum(flags.values()))), **flags)

    one_hot = Feature("hot", "categorical", tuple("ab"), other=True)
    features = draw(
        st.sampled_from(
            [
                [some("a", 6), *numbers(1)],
                [some("a", 4), some("b", 4)],
                [some("a", 4), one_hot, Feature("x", missing=True)],
            ]
        )
    )
    seed, n_trees, n_classes = (draw(st.integers(*ends)) for ends in ((0, 2**32), (1, 6), (2, 4)))
    return random_forest(seed, features, n_trees, 3, n_classes, soft=draw(st.booleans()))


def optima_of(forest, region):
    features = forest.domain.features
    any_set = {index for index, feature in enumerate(features) if feature.native}
    one_hot = set(np.flatnonzero(forest.domain.unordered))
    return Optima(class_table(forest, region, LEVELS), one_hot, any_set)


@settings(max_examples=60)
@given(st.data())
def test_the_optima_are_those_over_all_sets(data):
    forest = data.draw(forests())
    within = data.draw(st.none() | withins(forest))
    best = optima_of(*forest.within(within))
    depth, leaves, both = (
        convert(forest, "exact", objective, within=within)
        for objective in ("depth", "leaves", "depth-leaves")
    )
    assert depth.optimal and leaves.optimal and both.optimal
    found = (depth.tree.depth, leaves.tree.n_leaves, (both.tree.depth, both.tree.n_leaves))
    wanted = (best.depth, best.leaves, (best.depth, best.leaves_at_depth))
    if "hot" in forest.feature_names:  # "any other" may ride along with a category like it
        assert all(ours <= theirs for ours, theirs in zip(found, wanted, strict=True))
    else:
        assert found == wanted


@pytest.mark.parametrize("seed", range(4))
def test_fewest_leaves_for_each_depth_over_all_sets(seed):
    forest = random_forest(seed, [native("a", 5, missing=True), *numbers(1)], 7, 3, n_classes=3)
    best = optima_of(forest, Region.whole(forest.domain))
    for depth, lower, upper in leaves_by_depth(forest):
        assert lower == upper == best.leaves_within(depth)
    assert convert(forest).tree.guarantee.endswith("trees that test any set of categories)")


@settings(max_examples=100)
@given(st.data(), st.sampled_from(["exact", "heuristic", "sampling"]), st.sampled_from([2, 10]))
def test_trees_match_on_every_row_and_have_no_dead_branch(data, method, most):
    forest = data.draw(forests())
    within = data.draw(withins(forest))
    with patch.object(groups, "MOST_GROUPS", most):
        result = convert(forest, method, within=within)
    forest, region = forest.within(within)
    cells = all_cells(region, LEVELS)
    assert result.faithful
    assert (result.tree.decide(cells) == class_table(forest, region, LEVELS).ravel()).all()
    assert len(set(result.tree.apply(cells))) == result.tree.n_leaves
    if not result.tree.claim.orders and "hot" not in forest.feature_names:
        assert result.lower_bound <= optima_of(forest, region).depth


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("objective", ["depth", "leaves"])
def test_many_groups_are_smallest_in_the_order_that_is_saved(tmp_path, seed, objective):
    forest = random_forest(seed, [native("town", 16), *numbers(1)], 12, 3)
    convert(forest, "exact", objective).tree.save(tmp_path / "tree.json")
    tree = bornagain.load_tree(tmp_path / "tree.json")
    assert "with the categories of town cut in one fixed order" in tree.guarantee
    ((_, ranks),) = tree.claim.orders
    table = class_table(forest, Region.whole(forest.domain), LEVELS)[np.argsort(ranks[:-1])]
    size = tree.depth if objective == "depth" else tree.n_leaves
    assert size <= getattr(Optima(table), objective)
    with pytest.raises(BornAgainError, match="though one may exist"):
        convert(forest, max_depth=1)


@pytest.mark.parametrize("method", ["exact", "heuristic", "sampling"])
def test_a_set_is_one_test_however_many_categories_there_are(method):
    evens, thirds = (frozenset(range(0, 300, step)) for step in (2, 3))
    shape = (0, evens, False, (0, thirds, False, A, B), (0, thirds, False, B, A))
    result = convert(build_forest([native("town", 300, other=True)], [shape]), method)
    assert (result.tree.n_leaves, result.optimal) == (2, True)


@pytest.mark.parametrize("seed", range(8))
def test_an_unseen_category_coded_below_the_rest_changes_no_size_and_no_wording(seed):
    size = Feature("size", "categorical", tuple("abcde"), ordered=True)
    cuts = np.random.default_rng(seed).integers(0, 4, (5, 2)).tolist()

    def result(feature, held):
        shapes = [
            (0, held(one), False, (1, other + 0.5, False, A, B), (0, held(other), False, B, A))
            for one, other in cuts
        ]
        return convert(build_forest([feature, *numbers(1)], shapes), "exact", "depth-leaves").tree

    closed = result(size, float)
    opened = result(replace(size, other=True), lambda cut: frozenset([*range(cut + 1), 5]))
    for name in ("depth", "n_leaves", "guarantee"):
        assert getattr(opened, name) == getattr(closed, name)
    assert opened.to_sklearn(exact=False).get_n_leaves() == closed.n_leaves


def test_an_unseen_category_like_no_other_is_said_to_be_ordered():
    size = Feature("size", "categorical", tuple("abc"), ordered=True, other=True)
    shape = (0, frozenset([0, 3]), False, (0, frozenset([0]), False, A, (1, 0.5, False, A, B)), B)
    tree = convert(build_forest([size, *numbers(1)], [shape])).tree
    assert "with the categories of size cut in one fixed order" in tree.guarantee
