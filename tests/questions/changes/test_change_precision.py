"""The cheapest change against brute force through scikit-learn's own `predict`."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from bornagain import find_changes, load_forest
from bornagain.model.region import Span
from bornagain.questions.scales import OVERSHOOT, measure, rounded_into


def change_of(model, X, case, with_data=True):
    widths = np.ptp(X, axis=0)
    costs, data = dict(enumerate(1 / widths)), X if with_data else None
    return find_changes(model, [case], costs=costs, data=data)[0], widths


def least_cost(model, case, widths, choices):
    rows = np.stack(np.meshgrid(*choices), axis=-1).reshape(-1, len(case))
    rows = rows[model.predict(rows) != model.predict([case])]
    return (np.abs(rows - case) / widths).sum(axis=1).min()


def noisy_model(X, rng):
    y = (X[:, 0] > np.median(X[:, 0])) ^ (rng.random(len(X)) < 0.3)
    return RandomForestClassifier(3, max_depth=3, random_state=0).fit(X, y)


def thresholds(model, feature):
    trees = [each.tree_ for each in model.estimators_]
    return np.concatenate([tree.threshold[tree.feature == feature] for tree in trees])


def test_outliers_do_not_make_the_change_coarse():
    X = np.concatenate([np.arange(101) / 100, 5000 + np.arange(12.0)])[:, None]
    model = RandomForestClassifier(1, bootstrap=False).fit(X, X[:, 0] > 0.45)
    change, _ = change_of(model, X, np.array([0.3]))
    assert (change.proven, list(change.row.values())) == (True, [0.46])


@pytest.mark.parametrize("seed", range(24))
def test_no_value_at_the_datas_precision_is_cheaper(seed):
    rng = np.random.default_rng(seed)
    units = 10.0 ** rng.integers(0, 5, 2)
    steps = rng.integers(-60, 60, (80, 2))
    steps[:6] += rng.integers(0, 2, 2) * 400_000
    X = (steps / units).astype([np.float64, np.float32][seed % 2]).astype(float)
    model, case = noisy_model(X, rng), X[10 + seed]
    change, widths = change_of(model, X, case)
    choices = []
    for feature, unit in enumerate(units):
        far = np.round(thresholds(model, feature) * unit)[:, None] + np.arange(-2, 3)
        choices.append([case[feature], *np.union1d(np.arange(-62, 62), far) / unit])
    assert change.proven
    assert model.predict([list(change.row.values())]) != model.predict([case])
    assert change.cost == pytest.approx(least_cost(model, case, widths, choices), rel=1e-9)


@pytest.mark.parametrize("seed", range(16))
def test_without_a_precision_no_number_is_cheaper_but_for_rounding(seed):
    rng = np.random.default_rng(seed)
    X = rng.lognormal(0, 4, (80, 2))
    model, case = noisy_model(X, rng), X[seed]
    change, widths = change_of(model, X, case, with_data=seed % 2)
    choices = []
    for feature in range(2):
        cuts = thresholds(model, feature).astype(np.float32)
        sides = [np.nextafter(cuts, np.float32(way)) for way in (-np.inf, np.inf)]
        choices.append([case[feature], *np.concatenate([cuts, *sides]).astype(float)])
    assert change.proven
    assert model.predict([list(change.row.values())]) != model.predict([case])
    assert change.cost <= least_cost(model, case, widths, choices) * (1 + OVERSHOOT)


@pytest.mark.parametrize(
    ("values", "decimals"),
    [
        ([0.1 + 0.2, 5000], 1),
        (np.float32([0.07, 1.25]), 2),
        ([12_345_678.91, 20_000_000], 2),
        ([*range(50_001), 0.125], 3),
        ([1.5e-20, 0], 21),
        ([1 / 3, 2], None),
    ],
)
def test_the_precision_is_that_of_the_finest_value(values, decimals):
    forest = load_forest(RandomForestClassifier(1).fit([[0], [1]], [0, 1]))
    assert measure(forest, np.array(values, float)[:, None])[0].decimals == decimals


@pytest.mark.parametrize(
    ("span", "value", "digits", "expected"),
    [
        (Span(low=np.nextafter(1.65, 2)), 1.0, 2, 1.66),
        (Span(high=1.65), 2.0, 2, 1.65),
        (Span(high=0.29999999), 2.0, 1, 0.2),
        (Span(2.1, 2.9), 0.0, 0, None),
        (Span(high=-2.5), 0.0, 0, -3.0),
    ],
)
def test_rounding_stays_inside_the_span(span, value, digits, expected):
    assert rounded_into(span, value, digits) == expected


def test_default_costs_ignore_outliers_and_a_heap_of_zeros():
    ages, gains = np.arange(20.0, 61), np.array([0.0] * 38 + [1000, 2000, 9e9])
    X = np.column_stack([ages, gains])
    model = RandomForestClassifier(1, bootstrap=False, max_features=None).fit(X, ages > 40)
    wild = np.where(X == 60, 1e9, X)
    assert [scale.spread for scale in measure(load_forest(model), wild)] == [10, 2000]
    assert find_changes(model, [[21, 0]], data=wild)[0].cost == 2
