import threading
from itertools import product

import numpy as np
import pytest

from bornagain.approximate import surrogate
from bornagain.approximate.bins import Binning
from bornagain.approximate.surrogate import Labelled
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


def labelled(rows, labels):
    return Labelled(rows, labels.astype(int), np.empty((len(rows), 0)))


def fitted(real, size, held_back=None, made_up=None, max_depth=None, budget=None):
    none = real.only(slice(0))
    parts = (real, held_back or none, made_up or none)
    limits = ([size], max_depth, 2e7, np.random.default_rng(0), budget or Budget())
    [last_step] = surrogate.search_surrogates(Binning(STUMPS, real.rows), *parts, *limits)
    nodes, says = last_step(limits[-1])
    assert nodes.is_leaf.sum() <= size and nodes.depths.max() <= (max_depth or size)
    return lambda rows: says[nodes.apply(STUMPS.domain, rows)]


def errors(rows, labels, size, **options):
    return (fitted(labelled(rows, labels), size, **options)(rows) != labels).sum()


def table(seed):
    random = np.random.default_rng(seed)
    cells = random.integers(len(CELLS), size=300)
    return CELLS[cells], random.integers(2, size=len(CELLS))[cells]


def test_it_comes_closer_to_the_best_of_all_trees_than_its_greedy_start(monkeypatch):
    tables = [table(seed) for seed in range(8)]
    best = np.array([fewest_errors(*each, 5) for each in tables])
    found = np.array([errors(*each, 5) for each in tables])
    monkeypatch.setattr(surrogate, "MOST_SEARCHED", 0)
    greedy = np.array([errors(*each, 5) for each in tables])
    assert (best <= found).all()
    assert (found - best).sum() < (greedy - best).sum() / 2


@pytest.mark.parametrize("n_looks", [0, 3, 20, 80])
def test_a_search_that_is_cancelled_at_any_point_keeps_to_the_limits(n_looks, monkeypatch):
    looks, cancel, spent = iter(range(n_looks)), threading.Event(), Budget.spent
    budget, (rows, labels) = Budget(cancel=cancel), table(0)

    def cancel_at_a_look(own):
        if next(looks, None) is None:
            cancel.set()
            assert budget.cancelled
        return spent(own)

    monkeypatch.setattr(Budget, "spent", cancel_at_a_look)
    constant = len(labels) - np.bincount(labels).max()
    assert errors(rows, labels, 6, max_depth=3, budget=budget) < constant
    assert budget.cancelled


def test_made_up_rows_that_mislead_lose_to_the_real_ones():
    rows, others = table(1)[0], np.tile(CELLS, (300, 1))
    real, misleading = labelled(rows, rows[:, 0]), labelled(others, others[:, 1])
    growing, held_back = real.only(slice(200)), real.only(slice(200, None))
    assert (fitted(growing, 2, None, misleading)(CELLS) == CELLS[:, 1]).all()
    assert (fitted(growing, 2, held_back, misleading)(CELLS) == CELLS[:, 0]).all()


def test_a_rare_class_keeps_a_leaf_even_where_it_is_nowhere_the_commonest():
    rows = np.tile(CELLS, (30, 1))
    labels = (rows[:, :2] == 1).all(axis=1) & (np.arange(len(rows)) < 5 * len(CELLS))
    said = fitted(labelled(rows, labels), 3)(CELLS)
    assert (said == (CELLS[:, :2] == 1).all(axis=1)).all()
