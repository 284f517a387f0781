"""Smallest trees with over 63 hyperplanes, where cuts share the bits of a node's support."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from bornagain import convert
from bornagain.model.features import Feature
from bornagain.model.region import Region
from tests.oracles import Optima, class_table
from tests.strategies import LEVELS, build_forest, member, numbers, random_forest


def stairs(feature, thresholds, leaves):
    """A tree that gives each of `leaves` in turn along one feature."""
    if not thresholds:
        return leaves[0]
    half = len(thresholds) // 2
    below = stairs(feature, thresholds[:half], leaves[: half + 1])
    above = stairs(feature, thresholds[half + 1 :], leaves[half + 1 :])
    return feature, thresholds[half], False, below, above


@pytest.mark.parametrize("n_idle", [*range(58, 63), *range(121, 126)])
@pytest.mark.parametrize(
    "features", [numbers(3), [*numbers(2), Feature("town", "categorical", tuple("abcd"))]]
)
def test_hyperplanes_that_change_no_decision_change_no_optimum(features, n_idle):
    """The idle ones come between the first feature's cuts and the others', so those share bits."""
    plain = random_forest(n_idle, features, n_trees=7, depth=4)
    thresholds = np.linspace(2.6, 2.9, n_idle).tolist()
    idle = stairs(0, thresholds, [[8.0 * step] * 2 for step in range(n_idle + 1)])
    forest = replace(plain, members=(*plain.members, member(idle, len(features))))
    assert sum(map(len, forest.hyperplanes())) > 63

    one_hot = {index for index, feature in enumerate(features) if feature.categories}
    best = Optima(class_table(plain, Region.whole(plain.domain), LEVELS), one_hot)
    depth, leaves, both = (convert(forest, "exact", o) for o in ("depth", "leaves", "depth-leaves"))
    assert depth.optimal and leaves.optimal and both.optimal
    assert (depth.tree.depth, leaves.tree.n_leaves) == (best.depth, best.leaves)
    assert (both.tree.depth, both.tree.n_leaves) == (best.depth, best.leaves_at_depth)


def least_depth_and_fewest_leaves(table):
    """Of a 2D table of classes, by trying every split of every rectangle."""

    @cache
    def best(top, bottom, left, right):
        if (table[top:bottom, left:right] == table[top, left]).all():
            return 0, 1
        rows, columns = range(top + 1, bottom), range(left + 1, right)
        sides = [(best(top, at, left, right), best(at, bottom, left, right)) for at in rows]
        sides += [(best(top, bottom, left, at), best(top, bottom, at, right)) for at in columns]
        return 1 + min(max(a[0], b[0]) for a, b in sides), min(a[1] + b[1] for a, b in sides)

    return best(0, len(table), 0, table.shape[1])


@pytest.mark.parametrize("seed", range(4))
def test_over_63_hyperplanes_that_all_matter(seed):
    random, table = np.random.default_rng(seed), np.zeros((70, 3), int)
    for row in range(1, len(table)):
        table[row] = table[row - 1]
        table[row, random.integers(3) :][: random.integers(1, 4)] ^= 1
    thresholds = (np.arange(len(table) - 1) + 0.5).tolist()
    columns = [stairs(0, thresholds, np.eye(2)[column].tolist()) for column in table.T]
    forest = build_forest(numbers(2), [stairs(1, [0.5, 1.5], columns)])

    depth, leaves = (convert(forest, "exact", objective) for objective in ("depth", "leaves"))
    assert depth.optimal and leaves.optimal
    assert (depth.tree.depth, leaves.tree.n_leaves) == least_depth_and_fewest_leaves(table)
