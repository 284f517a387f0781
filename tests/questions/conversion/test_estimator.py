import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from bornagain import BornAgainClassifier, BornAgainError, load_sample


def small_forest(n_trees=5, depth=3):
    return RandomForestClassifier(n_trees, max_depth=depth, random_state=0)


@parametrize_with_checks([BornAgainClassifier(small_forest(3, 3))])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_cross_validation_scores_equal_the_forests():
    X, y = load_iris(return_X_y=True)
    scores = cross_val_score(BornAgainClassifier(small_forest()), X, y, error_score="raise")
    assert scores.tolist() == cross_val_score(small_forest(), X, y).tolist()


def test_probabilities_are_the_forests_mean_in_each_leaf():
    X, y = load_iris(return_X_y=True)
    model = BornAgainClassifier(small_forest()).fit(X, y)
    leaves, ours = model.tree_.leaves_of(X), model.predict_proba(X)
    for leaf in np.unique(leaves):
        mean = model.estimator_.predict_proba(X[leaves == leaf]).mean(axis=0)
        assert np.allclose(ours[leaves == leaf], mean)


def test_pruning_keeps_the_training_decisions():
    X, y = load_iris(return_X_y=True)
    model = BornAgainClassifier(prune=True, random_state=0).fit(X, y)
    assert model.tree_.guarantee == "Identical on the data"
    assert model.tree_.n_leaves < model.result_.tree.n_leaves
    assert np.array_equal(model.predict(X), model.estimator_.predict(X))


def test_a_frozen_forest_is_not_fitted_again():
    X, y = load_iris(return_X_y=True)
    forest = small_forest().fit(X[::7], y[::7])
    expected = forest.predict(X)
    model = BornAgainClassifier(FrozenEstimator(forest), random_state=5).fit(X, y)
    assert np.array_equal(model.predict(X), expected)


def test_a_pipeline_takes_raw_rows():
    penguins = load_sample("penguins")
    X, y = penguins[["island", "sex", "bill length (mm)"]], penguins["species"]
    encoder = make_column_transformer((OneHotEncoder(), ["island", "sex"]), remainder="passthrough")
    model = BornAgainClassifier(make_pipeline(encoder, small_forest())).fit(X, y)
    assert model.predict(X).tolist() == model.estimator_.predict(X).tolist()


def test_a_missing_value_is_decided_only_where_it_was_declared():
    X, y = load_iris(return_X_y=True)
    row = [[5, 3, np.nan, 1]]
    model = BornAgainClassifier(small_forest(), missing=[2]).fit(X, y)
    assert model.predict(row) == model.estimator_.predict(row)
    with pytest.raises(BornAgainError, match="is missing in row 1"):
        BornAgainClassifier(small_forest()).fit(X, y).predict(row)
