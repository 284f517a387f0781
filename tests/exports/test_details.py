"""Probabilities and grades in the programs, which are run and compared with the tree."""

import runpy
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import lightgbm
import numpy as np
import pandas as pd
import pytest

import bornagain
from bornagain.exports.sql import sql_expression
from bornagain.questions.conversion import approximate

KINDS = {
    "two": {},
    "three": {},
    "cut-off": {"threshold": 0.2},
    "bands": {"bands": [0.3, 0.6]},
    "regressor": {"bands": [1.0]},
}


@cache
def small_tree(kind):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.normal(size=600), "town": random.choice(list("abcdef"), 600)})
    score = X.x + 2 * X.town.isin(list("ace")) + random.normal(size=600)
    X = X.astype({"town": "category"}).mask(random.random(X.shape) < 0.05)
    settings = {"n_estimators": 15, "min_data_per_group": 5, "n_jobs": 1, "verbose": -1}
    if kind == "regressor":
        model = lightgbm.LGBMRegressor(**settings).fit(X, score)
    else:
        names = np.array(["it's no", "yes", "Yes"] if kind == "three" else ["it's no", "yes"])
        y = names[np.digitize(score, [1, 2][: len(names) - 1])]
        model = lightgbm.LGBMClassifier(**settings).fit(X, y)
    forest = bornagain.load_forest(model, **KINDS[kind])
    with patch.object(approximate, "FULL", approximate.Effort(150, 2000, 1000, 2e6)):
        return bornagain.convert(forest, "approximate", data=X[:150], max_leaves=10).tree, X


def outputs_of(tree, X):
    return tree.predict_mean(X)[:, None] if tree.is_regression else tree.predict_proba(X)


def selected(sql, X):
    with closing(sqlite3.connect(":memory:")) as database:
        X.to_sql("cases", database)
        return pd.read_sql(f"SELECT {sql} FROM cases", database)


@pytest.mark.parametrize("kind", KINDS)
def test_sql_returns_the_probabilities_and_the_grade(kind, tmp_path):
    tree, X = small_tree(kind)
    tree.save(tmp_path / "tree.sql", details=True)
    found = selected((tmp_path / "tree.sql").read_text("utf-8"), X)
    assert list(found.prediction) == list(tree.predict(X))
    assert np.array_equal(found.iloc[:, 1:-1], outputs_of(tree, X))
    assert list(found.grade) == list(tree.grades[tree.leaves_of(X)])
    assert found.columns[1] == {"regressor": "mean", "three": "probability_0"}.get(
        kind, "probability_it's no"
    )
    assert selected(sql_expression(tree), X).shape[1] == 1


def test_every_database_reads_the_details(database):
    tree, X = small_tree("two")
    rows = X.astype(object).where(X.notna(), None).to_numpy().tolist()[:50]
    inner = f'(SELECT "probability_yes" FROM (SELECT {sql_expression(tree, True)}) AS details)'
    assert database.select(inner, X.columns, rows) == list(tree.predict_proba(X[:50])[:, 1])


@pytest.mark.parametrize("kind", KINDS)
def test_python_returns_the_probabilities_and_the_grade(kind, tmp_path):
    tree, X = small_tree(kind)
    tree.save(tmp_path / "tree.py")
    module, rows = runpy.run_path(str(tmp_path / "tree.py")), X.to_dict("records")
    assert list(map(module["predict"], rows)) == list(tree.predict(X))
    assert [module["grade"](row) != "close call" for row in rows] == list(tree.is_clear(X))
    if tree.is_regression:
        assert list(map(module["predict_mean"], rows)) == list(tree.predict_mean(X))
    else:
        found = pd.DataFrame(map(module["predict_proba"], rows))
        assert np.array_equal(found, tree.predict_proba(X)) and "yes" in found


@pytest.mark.parametrize("kind", KINDS)
def test_scikit_learn_holds_the_probabilities_that_change_no_decision(kind):
    tree, X = small_tree(kind)
    assert tree.nodes.codes is not None
    model, inputs = tree.to_sklearn(exact=False), tree.sklearn_inputs(X)
    assert (model.predict(inputs) == tree.predict(X)).all()
    found = model.predict_proba(inputs)
    assert np.allclose(model.tree_.value.sum(axis=2), 1)
    if kind in ("bands", "regressor"):
        assert set(found.ravel()) == {0, 1} and "not the model's probability" in model.guarantee_
        return
    ours = tree.predict_proba(X)
    held = model.classes_[ours.argmax(axis=1)] == tree.predict(X)
    assert np.allclose(found[held], ours[held], rtol=0, atol=1e-15)
    assert held.all() == (kind != "cut-off") == ("was raised" not in model.guarantee_)
    assert np.allclose(found[~held], 0.5, atol=1e-5)


def test_a_tree_of_an_earlier_release_says_what_it_lacks(tmp_path):
    tree, X = small_tree("two")
    tree = replace(tree, outputs=None, clear=None)
    sql = sql_expression(tree, details=True)
    found = selected(sql, X)
    assert list(found) == ["prediction", "grade"] and "holds no probabilities" in sql
    assert "not graded" in set(found.grade) <= {"proven", "not graded"}
    tree.save(tmp_path / "tree.py")
    with pytest.raises(ValueError, match="holds no probabilities"):
        runpy.run_path(str(tmp_path / "tree.py"))["predict_proba"](X.iloc[0])


def test_pruning_keeps_each_leafs_probabilities_and_grade():
    tree, X = small_tree("two")
    rows = X[X.x > -0.3]
    pruned = bornagain.prune(tree, rows)
    assert len(np.unique(tree.leaves_of(rows))) == pruned.n_leaves < tree.n_leaves
    assert np.allclose(pruned.predict_proba(rows), tree.predict_proba(rows))
    assert (pruned.is_clear(rows) == tree.is_clear(rows)).all() and pruned.is_graded
