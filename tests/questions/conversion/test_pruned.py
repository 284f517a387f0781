"""The tree that is identical on the data, against the model's own predictions."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

import bornagain
from bornagain.model.tree import Grade
from bornagain.questions.conversion import pruned
from bornagain.runtime.errors import CancelledError


@pytest.fixture(autouse=True)
def few_made_up_rows(monkeypatch):
    monkeypatch.setattr(pruned, "_MADE_UP", 2000)


def table(n_rows, seed):
    """Gaps that tell the class, categories, numbers that float32 barely parts, and duplicates."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "x": random.normal(size=n_rows).round(1),
            "close": 1 + random.integers(6, size=n_rows) * 1e-7,
            "town": random.choice(list("abcdefg"), n_rows),
            "size": random.choice(list("LMS"), n_rows),
        }
    )
    X.loc[random.random(n_rows) < 0.2, "x"] = np.nan
    X.loc[random.random(n_rows) < 0.1, "town"] = np.nan
    y = (X.x > 0) + 2 * X.x.isna() + X.town.isin(["b", "e"]) + (X.close > 1.00000025)
    y = (y + X.town.isna() + (random.random(n_rows) < 0.2)) % 3
    return pd.concat([X, X[:30]], ignore_index=True), pd.concat([y, y[:30]], ignore_index=True)


@pytest.fixture(scope="module", params=["pipeline", "lightgbm"])
def fitted(request):
    X, y = table(700, 0)
    if request.param == "lightgbm":
        X = X.astype({"town": "category", "size": "category"})
        model = lightgbm.LGBMClassifier(n_estimators=8, min_data_per_group=5, n_jobs=1, verbose=-1)
    else:
        encoders = (OneHotEncoder(), ["town"]), (OrdinalEncoder(), ["size"])
        steps = make_column_transformer(*encoders, remainder="passthrough", sparse_threshold=0)
        model = make_pipeline(steps, RandomForestClassifier(8, random_state=0))
    return model.fit(X[200:], y[200:]), X[200:], X[30:200]


@pytest.mark.parametrize("values_at_once", [1, 10**6])
def test_no_training_row_differs(fitted, values_at_once, monkeypatch, tmp_path):
    monkeypatch.setattr(pruned, "_VALUES_AT_ONCE", values_at_once)
    model, X, X_test = fitted
    result = bornagain.convert(model, "pruned", data=X, test_data=X_test)
    result.tree.save(tmp_path / "tree.json")
    tree = bornagain.load_tree(tmp_path / "tree.json")
    assert tree.guarantee == "Identical on the data" and not result.faithful
    assert (tree.predict(X) == model.predict(X)).all()
    assert result.agreement == np.mean(tree.predict(X_test) == model.predict(X_test))
    assert (tree.predict_proba(X).argmax(axis=1) == tree.predict(X)).all()
    assert tree.counts[tree.nodes.is_leaf].sum(axis=1).min() > 0
    assert "every training row" in result.summary and "prun" not in result.summary
    rows = bornagain.load_forest(model).with_data(X)[0].encode(X_test)
    proven = tree.grades[tree.apply(rows)] == Grade.PROVEN
    assert (tree.predict(X_test) == model.predict(X_test))[proven].all()


def test_a_region_takes_its_own_rows(fitted):
    model, X, _ = fitted
    tree = bornagain.convert(model, "pruned", data=X, within={"x": (0, 1)}).tree
    inside = X[X.x.between(0, 1)]
    assert (tree.predict(inside) == model.predict(inside)).all()
    assert tree.counts[0].sum() == len(inside)
    with pytest.raises(bornagain.BornAgainError, match="No row of the data lies in the region"):
        bornagain.convert(model, "pruned", data=X, within={"x": (50, 60)})


def test_alternating_classes_do_not_make_one_long_path():
    X, y = np.arange(400.0)[:, None], np.arange(400) % 2
    model = DecisionTreeClassifier(splitter="random", random_state=0).fit(X, y)
    tree = bornagain.convert(model, "pruned", data=X).tree
    assert (tree.predict(X) == y).all() and tree.n_leaves == 400 and tree.depth < 100


def test_what_it_cannot_do_is_refused(fitted):
    model, X, _ = fitted
    with pytest.raises(bornagain.BornAgainError, match="needs data"):
        bornagain.convert(model, "pruned")
    with pytest.raises(bornagain.BornAgainError, match="cannot keep to max_depth"):
        bornagain.convert(model, "pruned", data=X, max_depth=3)
    phases = []
    with pytest.raises(CancelledError):
        bornagain.convert(
            model,
            "pruned",
            data=X,
            progress=lambda latest: phases.append(latest.phase),
            cancel=lambda: "growing a tree on the data" in phases,
        )


@pytest.mark.parametrize("edge", [0.0, 100.0])
def test_a_regressor_whose_zeros_are_missing_values_gets_its_means(edge):
    X = np.random.default_rng(0).integers(-3, 4, (300, 3)).astype(float)
    settings = {"n_estimators": 10, "zero_as_missing": True, "n_jobs": 1, "verbose": -1}
    model = lightgbm.LGBMRegressor(**settings).fit(X, X.sum(axis=1) + 5 * (X[:, 0] == 0))
    tree = bornagain.convert(bornagain.load_forest(model, bands=[edge]), "pruned", data=X).tree
    above = model.predict(X) >= edge
    assert ((tree.predict(X) == tree.classes[1]) == above).all()
    assert ((tree.predict_mean(X) >= edge) == above).all()
