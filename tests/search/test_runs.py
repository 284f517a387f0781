"""Long runs of tests on one feature, which are halved without a search."""

import numpy as np
import pytest

from bornagain import convert
from bornagain.model.features import Domain
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.region import Region
from bornagain.search import compiler
from tests.oracles import Optima, class_table
from tests.strategies import LEVELS, numbers, random_forest


def chain(n_tests, order):
    """One tree whose classes alternate along a feature. Each test cuts off a leaf at one end."""
    left, right = np.full((2, 2 * n_tests + 1), LEAF)
    threshold, label = np.zeros(len(left)), np.zeros(len(left), int)
    low, high = 0, n_tests
    for test in range(n_tests):
        node, leaf, rest = 2 * test, 2 * test + 1, 2 * test + 2
        if order == "rising" or (order == "inwards" and test % 2):
            left[node], right[node], threshold[node], label[leaf] = leaf, rest, low + 0.5, low % 2
            low += 1
        else:
            left[node], right[node], threshold[node], label[leaf] = rest, leaf, high - 0.5, high % 2
            high -= 1
    label[-1] = low % 2
    nodes, given = Nodes.checked(
        left=left,
        right=right,
        feature=0 * left,
        threshold=threshold,
        missing_left=0 * left,
        n_features=1,
        place="chain",
    )
    member = Member(nodes, np.eye(2)[label[given]])
    return Forest(Domain(tuple(numbers(1)), True), (0, 1), (member,), "hard", (False,))


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["depth", "leaves", "depth-leaves"])
@pytest.mark.parametrize("order", ["rising", "falling", "inwards"])
def test_a_chain_of_9000_tests_comes_back_with_14_levels(order, objective):
    result = convert(chain(9000, order), objective=objective, memory_limit=1e8)
    assert result.faithful and result.optimal
    assert (result.tree.depth, result.tree.n_leaves) == (14, 9001)


@pytest.mark.parametrize("seed", range(20))
def test_halving_every_run_changes_no_optimum(seed, monkeypatch):
    monkeypatch.setattr(compiler, "LONG_RUN", 1)
    forest = random_forest(seed, numbers(1 + seed % 3), n_trees=5, depth=4, n_classes=3)
    best = Optima(class_table(forest, Region.whole(forest.domain), LEVELS), set())
    depth, leaves, both = (convert(forest, "exact", o) for o in ("depth", "leaves", "depth-leaves"))
    assert depth.optimal and leaves.optimal and both.optimal
    assert (depth.tree.depth, leaves.tree.n_leaves) == (best.depth, best.leaves)
    assert (both.tree.depth, both.tree.n_leaves) == (best.depth, best.leaves_at_depth)
