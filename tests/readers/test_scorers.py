"""A tuned threshold belongs to the class that its scorer takes for positive."""

import inspect
from functools import partial

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.tree import DecisionTreeClassifier

from bornagain import BornAgainError
from tests.readers.sources import loaded

pytestmark = pytest.mark.filterwarnings("ignore")
_random = np.random.default_rng(0)
X = _random.random((120, 1))
y = 1 + (_random.random(120) < X[:, 0] ** 2)  # 1 is the default pos_label, and the first class


def gain(truth, predicted, pos_label=1):
    return ((truth == pos_label) & (predicted == pos_label)).sum() - (predicted != truth).sum()


def tuned(scoring, labels=y):
    model = DecisionTreeClassifier(max_leaf_nodes=8, min_samples_leaf=8, random_state=0)
    model = TunedThresholdClassifierCV(model, scoring=scoring, cv=0.5, thresholds=3, random_state=0)
    model.fit(X, labels).best_threshold_ = np.float64(0.2)  # far from even, so that the class shows
    return model


def assert_decides_alike(model, containers):
    for container in containers:
        np.testing.assert_array_equal(loaded(model, container).predict(X), model.predict(X))


def test_every_named_scorer():
    fitted = []
    for name in metrics.get_scorer_names():
        try:
            model = tuned(name)
        except ValueError:  # it is for several labels a row, or for probabilities
            continue
        fitted.append(name)
        assert_decides_alike(model, (None, "pkl"))
    assert {"f1", "f1_macro", "recall_weighted", "average_precision", "roc_auc"} <= set(fitted)


def test_the_default_of_every_public_metric():
    imbalanced = pytest.importorskip("imblearn.metrics")
    model = tuned("accuracy")
    for module in (metrics, imbalanced):
        for _, metric in inspect.getmembers(module, inspect.isfunction):
            if "y_true" in inspect.signature(metric).parameters:
                model._curve_scorer._score_func = metric
                assert_decides_alike(model, ("pkl",))


@pytest.mark.parametrize(
    ("scoring", "labels"),
    [
        (metrics.make_scorer(metrics.fbeta_score, beta=2), y),
        (metrics.make_scorer(metrics.f1_score, pos_label="no"), np.where(y == 1, "no", "yes")),
        (metrics.make_scorer(metrics.f1_score, pos_label=np.False_), y == 2),
        (metrics.make_scorer(partial(metrics.recall_score, pos_label=2)), y),
        (metrics.make_scorer(partial(metrics.recall_score, zero_division=0)), y),
        (metrics.make_scorer(gain, pos_label=0), y - 1),
    ],
)
def test_made_scorers(scoring, labels):
    assert_decides_alike(tuned(scoring, labels), (None, "joblib"))


def test_skops():
    for name in ("f1", "f1_macro", "average_precision"):
        assert_decides_alike(tuned(name), ("skops",))


@pytest.mark.parametrize("labels", [y, y - 1])
def test_a_file_does_not_hold_the_default_of_a_users_metric(labels):
    model = tuned(metrics.make_scorer(gain), labels)
    assert_decides_alike(model, (None,))
    with pytest.raises(BornAgainError, match=r"gain.* which class.*threshold=0\.2 "):
        loaded(model, "joblib")
