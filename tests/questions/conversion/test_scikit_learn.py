"""Converted trees against scikit-learn's own `predict`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from bornagain import BornAgainError, convert, load_forest
from tests.oracles import rows_at_thresholds


@settings(max_examples=60)
@given(
    seed=st.integers(0, 2**16),
    kind=st.sampled_from([RandomForestClassifier, ExtraTreesClassifier]),
    n_trees=st.sampled_from([4, 6, 2, 1]),
    scale=st.sampled_from([1.0, 1e-3, 1e9]),
    gaps=st.sampled_from([0.0, 0.15]),
    method=st.sampled_from(["exact", "heuristic", "sampling"]),
)
def test_on_and_beside_every_threshold_on_ties_and_on_nan(seed, kind, n_trees, scale, gaps, method):
    random = np.random.default_rng(seed)
    X = random.normal(size=(40, 3)).round(1) * scale
    X[random.random(X.shape) < gaps] = np.nan
    y = random.choice([-7, 3, 40], 40)
    model = kind(n_trees, max_depth=3, random_state=seed).fit(X, y)
    rows = rows_at_thresholds(model, X, random)
    result = convert(model, method, data=X)
    assert result.faithful
    assert (result.tree.predict(rows) == model.predict(rows)).all()


def test_an_even_forest_of_pure_leaves_ties_as_scikit_learn_does():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(30, 2)), random.integers(2, size=30)
    model = RandomForestClassifier(4, random_state=0).fit(X, y)
    rows = random.normal(size=(3000, 2))
    assert (model.predict_proba(rows)[:, 0] == 0.5).sum() > 100
    assert (convert(model, "heuristic").tree.predict(rows) == model.predict(rows)).all()


@pytest.fixture(scope="module")
def iris():
    data = load_iris(as_frame=True)
    model = RandomForestClassifier(10, max_depth=3, random_state=0)
    return model.fit(data.data, data.target_names[data.target]), data.data


def test_text_labels_and_columns_by_name(iris):
    model, X = iris
    tree = convert(model).tree
    assert tree.guarantee == "Identical, proven smallest"
    assert (tree.predict(X.iloc[:, ::-1].assign(extra="x")) == model.predict(X)).all()
    with pytest.raises(BornAgainError, match=r"no column 'sepal length \(cm\)'"):
        tree.predict(X.iloc[:, 1:])


def test_a_hard_vote_is_named_and_is_the_majority(iris):
    model, X = iris
    tree = convert(load_forest(model, vote="hard")).tree
    rows = np.random.default_rng(0).uniform(X.min(), X.max(), (3000, 4))
    ballots = np.array([estimator.predict(rows) for estimator in model.estimators_], int)
    majority = [np.bincount(column).argmax() for column in ballots.T]
    assert (tree.predict(rows) == model.classes_[majority]).all()
    assert tree.guarantee == "Identical, proven smallest (hard vote)"


def test_nan_is_refused_unless_it_is_in_the_domain(iris):
    model, X = iris
    gappy = X.assign(**{"petal width (cm)": np.nan})
    with pytest.raises(BornAgainError, match=r"'petal width \(cm\)' is missing in row 1"):
        convert(model).tree.predict(gappy)
    tree = convert(load_forest(model, missing=["petal width (cm)"])).tree
    assert (tree.predict(gappy) == model.predict(gappy)).all()
    assert "missing values ordered first" in tree.guarantee


def test_a_slice_predicts_inside_and_refuses_outside(iris):
    model, X = iris
    tree = convert(model, within={0: 5.1, "petal length (cm)": (2, 5)}).tree
    inside = X.assign(**{"sepal length (cm)": 5.1}).clip(lower=[0, 0, 2, 0], upper=[9, 9, 5, 9])
    assert tree.guarantee == "Identical within a region, proven smallest"
    assert (tree.predict(inside) == model.predict(inside)).all()
    with pytest.raises(BornAgainError, match=r"Row 2 is outside .* 'sepal length \(cm\)' is 4.9"):
        tree.predict(X)
