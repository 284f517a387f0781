"""Changes in steps and with a margin, against trying every allowed row on the model itself."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from bornagain import BornAgainError, find_changes, load_forest, train_forest
from bornagain.questions.changes import margins

_random = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "months": _random.integers(1, 40, 400),
        "rate": _random.integers(0, 20, 400) / 10,
        "debts": _random.integers(0, 6, 400),
    }
)
SCORE = X.months / 20 + X.rate - X.debts / 3 + _random.normal(0, 0.4, 400)
TWO, FOUR = (SCORE > 1.1) * 1, np.digitize(SCORE, [0.4, 1.1, 1.8])
COSTS = {"months": 0.11, "rate": 1.3, "debts": 0.7}
STEPS = {"months": 6, "rate": 0.25}


def voting():
    return RandomForestClassifier(7, max_depth=4, random_state=0)


def boosted():
    return GradientBoostingClassifier(n_estimators=12, learning_rate=0.3, random_state=0)


def allowed_rows(case, steps):
    """Every row that a case may become, out to beyond the thresholds."""
    grids = {"months": np.arange(0, 42), "rate": np.arange(-1, 22) / 10, "debts": np.arange(-1, 7)}
    for name, step in steps.items():
        grids[name] = np.round(case[name] + step * np.arange(-9, 10), 9)
    return pd.DataFrame(product(*grids.values()), columns=X.columns)


def assert_cheapest(forest, passes, margin, steps=STEPS, to=None, n_cases=12):
    """`passes` says for rows (rows, classes) whether each class is given with the margin."""
    forest = load_forest(forest)
    changes = find_changes(forest, X[:n_cases], to, costs=COSTS, data=X, steps=steps, margin=margin)
    for (_, case), change in zip(X.iterrows(), changes, strict=False):
        rows = allowed_rows(case, steps)
        wanted = [each != change.was if to is None else each == to for each in forest.classes]
        costs = (rows - case).abs().mul(COSTS).sum(axis=1)[passes(rows)[:, wanted].any(axis=1)]
        assert change.proven and (change.row is None) == costs.empty
        if change.row is not None:
            assert change.cost == pytest.approx(costs.min())
            assert (rows.loc[costs.index] == pd.Series(change.row)).all(axis=1).any()
    return changes


def past(values, low_cut, high_cut, margin):
    return np.column_stack([values <= low_cut - margin, values >= high_cut + margin])


def leading(model, margin):
    def passes(rows):
        shares = model.predict_proba(rows)
        return shares - np.sort(shares, axis=1)[:, [-2]] >= margin - 1e-9

    return passes


@pytest.mark.parametrize("steps", [STEPS, {"months": 5, "debts": 2}, {"rate": 0.3}])
def test_steps_alone(steps):
    model = voting().fit(X, FOUR)
    changes = assert_cheapest(model, lambda rows: np.eye(4)[model.predict(rows)] > 0, 0, steps)
    assert all(change.changed for change in changes)


@pytest.mark.parametrize("margin", [0.05, 0.3, 0.6])
@pytest.mark.parametrize(
    "model",
    [
        voting(),
        boosted(),
        XGBClassifier(n_estimators=8, max_depth=3, n_jobs=1),
        CalibratedClassifierCV(voting(), cv=2, ensemble=False),
    ],
    ids=lambda model: type(model).__name__,
)
def test_two_classes(model, margin):
    model.fit(X, TWO)
    assert_cheapest(
        model, lambda rows: past(model.predict_proba(rows)[:, 1], 0.5, 0.5, margin), margin
    )


@pytest.mark.parametrize(("make", "positive"), list(product([voting, boosted], [0, 1])))
def test_a_cut_off(make, positive):
    model = make().fit(X, TWO)

    def passes(rows):
        sides = past(model.predict_proba(rows)[:, positive], 0.3, 0.3, 0.1)
        return sides if positive else sides[:, ::-1]

    changes = assert_cheapest(load_forest(model, threshold=0.3, positive=positive), passes, 0.1)
    assert all(change.row and change.confirmed for change in changes)


def test_a_models_own_cut_off_on_its_decision_function():
    model = FixedThresholdClassifier(boosted(), threshold=1.0, response_method="decision_function")
    model, cut = model.fit(X, TWO), 1 / (1 + np.exp(-1.0))
    assert_cheapest(model, lambda rows: past(model.predict_proba(rows)[:, 1], cut, cut, 0.1), 0.1)


@pytest.mark.parametrize("margin", [0.1, 0.4])
def test_a_regressors_bands(margin):
    model = RandomForestRegressor(5, max_depth=4, random_state=0).fit(X, SCORE)

    def passes(rows):
        values = model.predict(rows)
        low, high = past(values, 0.8, 1.5, margin).T
        return np.column_stack([low, (values >= 0.8 + margin) & (values <= 1.5 - margin), high])

    assert_cheapest(load_forest(model, bands=[0.8, 1.5]), passes, margin)


@pytest.mark.parametrize(
    ("model", "margin"),
    [
        (voting(), 0.2),
        (boosted(), 0.1),
        (boosted(), 0.5),
        (LGBMClassifier(n_estimators=6, num_leaves=6, n_jobs=1, verbose=-1), 0.15),
        (XGBClassifier(n_estimators=5, max_depth=3, n_jobs=1), 0.25),
        (
            AdaBoostClassifier(DecisionTreeClassifier(max_depth=3), n_estimators=8, random_state=0),
            0.02,
        ),
    ],
    ids=lambda each: type(each).__name__,
)
@pytest.mark.parametrize("to", [None, 2])
def test_several_classes(model, margin, to):
    model.fit(X, FOUR)
    changes = assert_cheapest(model, leading(model, margin), margin, {"months": 3}, to, 6)
    assert any(change.changed for change in changes)


def test_a_hard_vote_may_lead_by_exactly_the_margin():
    model = RandomForestClassifier(10, max_depth=3, random_state=0).fit(X.to_numpy(), FOUR)

    def passes(rows):
        votes = sum(np.eye(4)[tree.predict(rows.to_numpy()).astype(int)] for tree in model)
        return votes - np.sort(votes, axis=1)[:, [-2]] >= 3

    assert_cheapest(load_forest(model, "hard"), passes, 0.3)


def test_a_search_without_time_for_a_proof_still_keeps_the_margin(monkeypatch):
    monkeypatch.setattr(margins, "_PROOF_SHARE", 0.0)
    model = boosted().fit(X, FOUR)
    changes = find_changes(model, X[:6], data=X, margin=0.3)
    rows = pd.DataFrame([change.row for change in changes])
    assert leading(model, 0.3)(rows).any(axis=1).all()
    assert not any(change.proven for change in changes)


def test_steps_and_margin_are_stated_and_kept_with_alternatives():
    model = voting().fit(X, TWO)
    [change] = find_changes(model, X[:1], data=X, steps=STEPS, margin=0.05, alternatives=2)
    change = pickle.loads(pickle.dumps(change))
    assert "months moves in steps of 6" in str(change) and "margin of 0.05" in str(change)
    [second] = find_changes(
        model, X[:1], locked=list(change.changed), data=X, steps=STEPS, margin=0.05
    )
    assert change.alternatives[0] == second


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"steps": {"months": 0}}, "above 0"),
        ({"steps": {"months": "six"}}, "above 0"),
        ({"steps": {"months": np.inf}}, "above 0"),
        ({"steps": {"years": 1}}, "no feature 'years'"),
        ({"steps": {"home": 1}}, "holds categories"),
        ({"steps": [6]}, "must map features"),
        ({"margin": -0.1}, "is a probability"),
        ({"margin": 5}, "is a probability"),
        ({"margin": np.nan}, "is a probability"),
        ({"alternatives": -1}, "whole number"),
    ],
)
def test_bad_input_names_its_cause(asked, cause):
    table = X.assign(home=["own", "rent"] * 200, y=TWO)
    with pytest.raises(BornAgainError, match=cause):
        find_changes(train_forest(table, "y", n_trees=1).forest, table[:1], **asked)
