"""Audits of fitted models, whose own `predict` is the oracle."""

import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from xgboost import XGBClassifier

import bornagain

SEX = "<b>sex</b>"


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"income": random.normal(size=800), "age": random.integers(18, 80, 800)})
    X[SEX] = random.choice(["f", "m"], 800)
    return X, X.income + X.age / 40 + 0.5 * (X[SEX] == "m") + random.normal(size=800) > 1.5


@pytest.mark.parametrize(
    "model",
    [
        XGBClassifier(monotone_constraints=(1, 0), n_jobs=1),
        LGBMClassifier(monotone_constraints=[1, 0], n_jobs=1, verbose=-1),
        HistGradientBoostingClassifier(monotonic_cst=[1, 0]),
        RandomForestClassifier(30, monotonic_cst=[1, 0], random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_monotone_constraint_is_proven_and_its_absence_refuted(model, table):
    X, y = table[0].iloc[:, :2].to_numpy(), table[1]
    income, age, falls = bornagain.audit(model.fit(X, y), rises_with=[0, 1], falls_with=[0])
    assert (income.holds, age.holds, falls.holds) == (True, False, False)
    assert model.predict(age.pair.to_numpy()).tolist() == [1, 0]
    assert model.predict(falls.pair.to_numpy()).tolist() == [0, 1]
    assert age.witness.confirmed


@pytest.mark.parametrize("cutoff", [{"threshold": 0.3}, {"bands": [0.2, 0.6]}])
def test_a_monotone_model_is_proven_at_any_cutoff(table, cutoff):
    X = table[0].iloc[:, :2]
    model = XGBClassifier(monotone_constraints=(1, 0), n_jobs=1).fit(X, table[1])
    forest = bornagain.load_forest(model, **cutoff)
    income, age = bornagain.audit(forest, rises_with=["income", "age"], data=X)
    assert (income.holds, age.holds) == (True, False)
    younger, older = model.predict_proba(age.pair)[:, 1]
    assert younger >= np.max(*cutoff.values()) > older


def pipeline(X, y, encoder):
    steps = make_column_transformer((encoder, [SEX]), (StandardScaler(), ["income", "age"]))
    return make_pipeline(steps, RandomForestClassifier(10, max_depth=4, random_state=0)).fit(X, y)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("unknown", ["error", "ignore"])
def test_the_rows_affected_are_those_that_a_swap_changes(table, dtype, unknown):
    X, y = table[0].astype({"income": dtype, "age": dtype}), table[1]
    model = pipeline(X, y, OneHotEncoder(handle_unknown=unknown))
    [finding] = pickle.loads(pickle.dumps(bornagain.audit(model, ignores=SEX, data=X)))
    swapped = X.assign(**{SEX: X[SEX].map({"f": "m", "m": "f"})})
    assert finding.rows_affected == (model.predict(X) != model.predict(swapped)).sum() > 0
    assert tuple(model.predict(finding.pair)) == finding.decisions
    assert finding.witness.confirmed
    assert len(finding.pair.merge(X)) == 1
    assert len(repr(finding)) < 300


def test_a_model_does_not_confirm_what_only_some_of_its_trees_decide(table):
    forest = bornagain.load_forest(pipeline(*table, OneHotEncoder()), n_trees=3)
    [finding] = bornagain.audit(forest, ignores="age")
    assert finding.holds is False and not finding.witness.confirmed
    assert "first 3 of" in finding._repr_html_()


def test_only_categories_with_an_order_have_a_more_and_a_less(table):
    with pytest.raises(bornagain.BornAgainError, match="have no order"):
        bornagain.audit(pipeline(*table, OneHotEncoder()), rises_with=SEX)
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    [finding] = bornagain.audit(pipeline(*table, encoder), falls_with=SEX)
    assert finding.pair[SEX].tolist() == ["f", "m"]


def test_a_missing_value_can_refute_that_a_feature_is_ignored():
    X = pd.DataFrame({"debt": [1.0, 2.0, np.nan, np.nan] * 10})
    model = XGBClassifier(n_estimators=5, n_jobs=1).fit(X, X.debt.isna())
    ignores, rises = bornagain.audit(model, "debt", "debt", data=X)
    assert (ignores.holds, ignores.rows_affected, rises.holds) == (False, 40, True)
    assert ignores.pair.debt.isna().tolist() == [False, True]
    assert "missing value is neither more nor less" in rises._repr_html_()


def test_findings_are_drawn_and_go_into_the_report_as_text(table, tmp_path):
    X, y = table
    model = pipeline(X, y, OneHotEncoder())
    findings = bornagain.audit(model, ignores=SEX, data=X)
    tree = bornagain.convert(model, "approximate", data=X, max_leaves=2).tree
    tree.save(tmp_path / "report.html", forest=model, data=X, audit=findings)
    report = (tmp_path / "report.html").read_text("utf-8")
    for page in (report, findings._repr_html_()):
        assert f"for {findings[0].rows_affected} of 800 rows" in page and "<svg" in page
        assert SEX not in page and "&lt;b&gt;sex" in page
    assert f"sex&lt;/b&gt;</td><td>{findings[0].rows_affected}</td>" in report

    other = bornagain.audit(pipeline(X[:400], y[:400], OneHotEncoder()), ignores=SEX)
    with pytest.raises(bornagain.BornAgainError, match="the same forest"):
        tree.save(tmp_path / "report.html", audit=other)


@pytest.mark.parametrize("with_data", [True, False])
@pytest.mark.parametrize(
    "model",
    [XGBClassifier(enable_categorical=True, n_jobs=1), LGBMClassifier(n_jobs=1, verbose=-1)],
    ids=lambda model: type(model).__name__,
)
def test_a_pair_with_native_categories_goes_straight_into_predict(model, table, with_data):
    X = table[0].set_axis(["income", "age", "sex"], axis=1).astype({"sex": "category"})
    model.fit(X, table[1])
    for finding in bornagain.audit(model, "sex", "age", data=X if with_data else None):
        assert tuple(model.predict(finding.pair)) == finding.decisions
        assert finding.witness.confirmed
    verdict = bornagain.verify(model, clone(model).fit(X[:400], table[1][:400]))
    assert model.predict(verdict.row) == verdict.old_class != verdict.new_class
    assert verdict.confirmed


def test_a_survey_counts_the_decisions_that_each_feature_can_change():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, 6, (80, 2)), columns=["a", "b"])
    model = RandomForestClassifier(3, max_depth=3, random_state=0).fit(X, 2 * X.a + X.b > 8)
    survey = pickle.loads(pickle.dumps(bornagain.audit(model, data=X, survey=True))).survey
    for name, count in survey.table[["Feature", "Any change"]].to_numpy():
        others = [model.predict(X.assign(**{name: value})) for value in range(6)]
        assert count == (others != model.predict(X)).any(axis=0).sum()
    assert "a can change the most decisions" in repr(survey)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("with_data", [True, False])
def test_a_refutation_sets_two_dummies_only_if_every_refutation_does(seed, with_data):
    random = np.random.default_rng(seed)
    raw = pd.DataFrame({"age": random.integers(0, 5, 60), "job": random.choice(list("abcde"), 60)})
    X = pd.get_dummies(raw, dtype=int)
    model = RandomForestClassifier(3, max_depth=3, random_state=seed).fit(
        X, random.random(60) < 0.4
    )
    valid = [[age, *jobs] for age in range(5) for jobs in np.eye(6, 5, dtype=int)]
    valid = pd.DataFrame(valid, columns=X.columns)
    classes = pd.Series(model.predict(valid))
    for finding in bornagain.audit(model, list(X), data=X if with_data else None):
        others = [valid[name] for name in X if name != finding.feature]
        if (classes.groupby(others).nunique() > 1).any():
            assert (finding.pair.iloc[:, 1:].sum(axis=1) <= 1).all()
            assert not (finding.made_up and finding.made_up.set_together)
        elif finding.holds is False:
            assert finding.witness.set_together


def test_a_regressors_refutation_draws_its_prediction():
    X = pd.DataFrame({"size": np.arange(40)})
    model = RandomForestRegressor(2, max_depth=2, random_state=0).fit(X, X["size"] * 10)
    [finding] = bornagain.audit(bornagain.load_forest(model, bands=[200]), "size", data=X)
    line = pd.DataFrame({"size": finding.witness.values})
    assert finding.witness.predictions.tolist() == model.predict(line).tolist()
    assert ">prediction<" in finding._repr_html_() and "margin in" not in finding._repr_html_()
