from itertools import product

import numpy as np
import pytest

from bornagain.approximate import surrogate
from bornagain.approximate.histograms import BinnedRows
from bornagain.runtime.budget import Budget
from tests.strategies import build_forest, numbers

CELLS = np.array(list(product((0.0, 1.0), repeat=5)))
STUMPS = build_forest(numbers(5), [(at, 0.5, False, [1.0, 0.0], [0.0, 1.0]) for at in range(5)])


def fewest_errors(rows, labels, n_leaves):
    best = len(labels) - np.bincount(labels).max()
    for values, n_left in product(rows.T, range(1, n_leaves)):
        if best and 0 < (left := values == 0).sum() < len(rows):
            ours = fewest_errors(rows[left], labels[left], n_left)
            best = min(best, ours + fewest_errors(rows[~left], labels[~left], n_leaves - n_left))
    return best


def errors(rows, labels, max_leaves, max_depth=None, budget=None):
    limits = (max_leaves, max_depth, budget or Budget())
    binned, random = BinnedRows(STUMPS, rows), np.random.default_rng(0)
    nodes, says = surrogate.fit_surrogate(binned, labels, *limits, 1.0, random)
    assert nodes.is_leaf.sum() <= max_leaves and nodes.depths.max() <= (max_depth or max_leaves)
    return (says[nodes.apply(STUMPS.domain, rows)] != labels).sum()


def table(seed):
    random = np.random.default_rng(seed)
    cells = random.integers(len(CELLS), size=300)
    return CELLS[cells], random.integers(2 + seed % 2, size=len(CELLS))[cells]


def test_it_comes_closer_to_the_best_of_all_trees_than_its_greedy_start(monkeypatch):
    tables = [table(seed) for seed in range(8)]
    best = np.array([fewest_errors(*each, 5) for each in tables])
    found = np.array([errors(*each, 5) for each in tables])
    monkeypatch.setattr(surrogate, "MOST_LEAVES", 0)
    greedy = np.array([errors(*each, 5) for each in tables])
    assert (best <= found).all() and (found <= greedy).all()
    assert (found - best).sum() < (greedy - best).sum() / 3


@pytest.mark.parametrize("n_looks", [3, 80, 200, 500, 1000])
def test_a_search_that_is_cancelled_at_any_point_keeps_to_the_limits(n_looks):
    looks = iter(range(n_looks))
    budget, (rows, labels) = Budget(cancel=lambda: next(looks, None) is None), table(0)
    assert errors(rows, labels, 6, 3, budget) < len(labels) - np.bincount(labels).max()
    assert budget.cancelled
