"""The paired intervals, against their definitions and in a seeded simulation."""

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from benchmarks.intervals import Case, Population, coverage, population
from bornagain.questions.assessment.metrics import (
    Answers,
    accuracy_gap,
    auc_gap,
    exact_interval,
    ranking,
)


def of_two_classes(scores):
    return np.column_stack([-scores, scores])


@pytest.mark.parametrize("case", [Case((0, 0), 1, 4), Case((0, 0, -1), 1, 6)])
def test_the_intervals_cover_the_truth_about_95_times_in_100(case):
    table = coverage(population(case, 20_000, n_trees=5), (40, 600), draws=400)
    assert (table >= 0.91).all(axis=None), table
    assert (table.loc[600].drop("clear agreement") <= 0.98).all(), table


def test_they_hold_if_the_few_rows_that_differ_are_seldom_drawn():
    random = np.random.default_rng(0)
    truth = (random.random(20_000) < 0.3).astype(int)
    theirs = 4 * truth + random.normal(size=len(truth))
    ours = np.where((truth == 1) & (random.random(len(truth)) < 0.04), theirs - 4, theirs)
    tree, model = (Answers((each > 2).astype(int), of_two_classes(each)) for each in (ours, theirs))
    table = coverage(Population(tree, model, truth, truth >= 0), (20, 100), draws=300)
    assert (table[["accuracy gap", "AUC gap"]] >= 0.93).all(axis=None), table


@pytest.mark.parametrize(("hits", "n_rows"), [(0, 1), (30, 30), (29, 30), (900, 1000)])
def test_the_interval_for_clear_leaves_is_the_exact_one(hits, n_rows):
    assert exact_interval(hits, n_rows) == pytest.approx(binomtest(hits, n_rows).proportion_ci())


def test_the_accuracy_interval_is_the_adjusted_wald_interval():
    first, second = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [60, 9, 3, 26], axis=1).astype(bool)
    wins, losses = 10 / 100, 4 / 100  # with one row added to each
    half = 1.959964 * np.sqrt((wins + losses - (wins - losses) ** 2) / 100)
    assert accuracy_gap(first, second) == pytest.approx(
        (6 / 98, 0.06 - half, 0.06 + half), abs=1e-7
    )


@pytest.mark.parametrize("n_rows", [1, 2, 50])
def test_no_differing_row_does_not_make_the_interval_empty(n_rows):
    right = np.ones(n_rows, bool)
    gap, low, high = accuracy_gap(right, right)
    assert gap == 0 and -1 <= low < -0.05 and 0.05 < high <= 1
    gap, low, high = accuracy_gap(right, ~right)
    assert low < gap == high == 1
    same = ranking(of_two_classes(np.arange(2.0 * n_rows)), np.repeat([0, 1], n_rows), None)
    gap, low, high = auc_gap(same, same)
    assert same.auc == 1 and gap == 0 and -1 <= low < -0.02 and 0.02 < high <= 1


def test_the_auc_interval_is_delongs_with_the_added_rows():
    random = np.random.default_rng(0)
    truth = (random.random(80) < 0.4).astype(int)
    ours, theirs = (np.round(truth + random.normal(size=80), digits) for digits in (0, 1))
    in_order = [
        (np.sign(each[truth == 1, None] - each[truth == 0]) + 1) / 2 for each in (ours, theirs)
    ]
    pairs = in_order[0] - in_order[1]
    sides = pairs.mean(axis=1), pairs.mean(axis=0)
    half = 1.959964 * np.sqrt(sum(s.var(ddof=1) / len(s) + 0.25 / len(s) ** 2 for s in sides))
    gap = roc_auc_score(truth, ours) - roc_auc_score(truth, theirs)
    found = auc_gap(*(ranking(of_two_classes(each), truth, None) for each in (ours, theirs)))
    assert found == pytest.approx((gap, gap - half, gap + half))
