"""Probabilities and grades in the leaves, against the model's own answers."""

import pickle

import numpy as np
import pytest
from sklearn.datasets import make_classification, make_regression
from sklearn.ensemble import (
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)

import bornagain


def table(n_classes=2):
    X, y = make_classification(4000, 6, n_informative=4, n_classes=n_classes, random_state=0)
    return X[:2000], y[:2000], X[2000:]


@pytest.fixture(scope="module", params=[2, 3])
def case(request):
    X, y, test = table(request.param)
    model = GradientBoostingClassifier(n_estimators=20, random_state=0).fit(X, y)
    return model, X, test, bornagain.convert(model, "approximate", data=X, max_leaves=16).tree


def leaf_means(tree, X, values):
    leaves = tree.apply(X)
    return np.array([values[leaves == leaf].mean(axis=0) for leaf in leaves])


def test_a_leaf_gives_about_the_models_mean_and_favours_its_own_class(case):
    model, _, test, tree = case
    ours = tree.predict_proba(test)
    assert np.abs(ours - leaf_means(tree, test, model.predict_proba(test))).mean() < 0.03
    assert ours.sum(axis=1) == pytest.approx(1)
    assert (model.classes_[ours.argmax(axis=1)] == tree.predict(test)).all()


def test_clear_leaves_agree_far_more_often_on_new_rows_than_close_calls(case):
    model, _, test, tree = case
    agrees, clear = tree.predict(test) == model.predict(test), tree.is_clear(test)
    assert 0.2 < clear.mean() < 1
    assert agrees[clear].mean() > 0.97 and agrees[~clear].mean() < 0.93


def test_the_test_rows_change_neither_the_tree_nor_its_grades(case):
    model, X, test, _ = case
    one, other = (
        bornagain.convert(model, "approximate", data=X, test_data=rows, max_leaves=6).tree
        for rows in (test[:50], -test)
    )
    assert (one.predict_proba(test) == other.predict_proba(test)).all()
    assert (one.is_clear(test) == other.is_clear(test)).all()


def test_probabilities_and_grades_are_saved(case, tmp_path):
    _, _, test, tree = case
    tree.save(tmp_path / "tree.json")
    for again in (bornagain.load_tree(tmp_path / "tree.json"), pickle.loads(pickle.dumps(tree))):
        assert (again.predict_proba(test) == tree.predict_proba(test)).all()
        assert (again.is_clear(test) == tree.is_clear(test)).all()


def test_an_identical_tree_is_clear_everywhere_and_has_the_means_of_its_rows():
    X, y, test = table()
    model = RandomForestClassifier(3, max_depth=3, random_state=0).fit(X, y)
    tree = bornagain.convert(model, "exact", data=X).tree
    assert tree.is_clear(test).all()
    for each in (tree, bornagain.prune(tree, X)):
        assert each.predict_proba(X) == pytest.approx(leaf_means(each, X, model.predict_proba(X)))
    assert (tree.predict_proba(10 * test).argmax(axis=1) == model.predict(10 * test)).all()
    with pytest.raises(bornagain.BornAgainError, match="made without data"):
        bornagain.convert(model, "exact").tree.predict_proba(X)


@pytest.mark.parametrize("positive", [0, 1])
def test_under_a_cut_off_the_probability_is_on_the_side_of_the_leafs_class(positive):
    X, y, test = table()
    model = RandomForestClassifier(20, max_depth=5, random_state=0).fit(X, y)
    forest = bornagain.load_forest(model, threshold=0.3, positive=positive)
    tree = bornagain.convert(forest, "approximate", data=X, max_leaves=8).tree
    reached = tree.predict_proba(test)[:, positive] >= 0.3
    assert (reached == (tree.predict(test) == positive)).all()
    assert np.mean(tree.predict(test) == forest.predict(test)) > 0.9


def test_a_regressors_leaves_give_its_mean_prediction():
    X, y = make_regression(1500, 3, random_state=0)
    model = RandomForestRegressor(10, max_depth=5, random_state=0).fit(X, y)
    forest = bornagain.load_forest(model, bands=[-50, 50])
    tree = bornagain.convert(forest, "approximate", data=X, max_leaves=12).tree
    errors = tree.predict_mean(X) - leaf_means(tree, X, model.predict(X))
    assert np.abs(errors).mean() < 0.1 * y.std()
    with pytest.raises(bornagain.BornAgainError, match="predict_mean"):
        tree.predict_proba(X)
