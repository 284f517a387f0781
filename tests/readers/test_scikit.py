import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.multioutput import MultiOutputClassifier
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import bornagain
from bornagain import BornAgainError
from tests.readers.sources import assert_reproduces, containers, loaded, numbers, seeds

depths, sizes = st.integers(1, 3), st.integers(1, 5)
rates = st.sampled_from([0.1, 0.5, 1.0])
weights = st.sampled_from([None, "balanced"])
trees = st.builds(DecisionTreeClassifier, max_depth=depths, class_weight=weights)
random_trees = st.builds(ExtraTreeClassifier, max_depth=depths)

MODELS = {
    "tree": trees | random_trees | st.builds(DecisionTreeClassifier, max_leaf_nodes=st.just(9)),
    "forest": st.builds(RandomForestClassifier, sizes, max_depth=depths, class_weight=weights),
    "extra trees": st.builds(ExtraTreesClassifier, sizes, max_depth=depths | st.just(6)),
    "bagging": st.builds(
        BaggingClassifier,
        trees | random_trees,
        sizes,
        max_samples=st.sampled_from([3, 1.0]),
        max_features=st.integers(1, 3),
        bootstrap_features=st.booleans(),
    ),
    "adaboost": st.builds(AdaBoostClassifier, trees, n_estimators=sizes, learning_rate=rates),
    "gradient boosting": st.builds(
        GradientBoostingClassifier,
        n_estimators=sizes,
        max_depth=depths,
        learning_rate=rates,
        init=st.sampled_from([None, "zero"]),
    ),
    "histogram boosting": st.builds(
        HistGradientBoostingClassifier,
        max_iter=sizes,
        max_depth=depths,
        learning_rate=rates,
        min_samples_leaf=st.just(3),
        early_stopping=st.booleans(),
    ),
}
REFUSE_NAN = ("adaboost", "gradient boosting")


def own_thresholds(model):
    if hasattr(model, "_predictors"):
        return np.hstack([tree.nodes["num_threshold"] for row in model._predictors for tree in row])
    members = np.ravel(getattr(model, "estimators_", [model]))
    return np.hstack([member.tree_.threshold for member in members])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", MODELS)
@settings(max_examples=12)
@given(st.data(), seeds, st.integers(2, 4), st.sampled_from([0, 0.15]), containers)
def test_equals_scikit_learn(kind, data, seed, n_classes, gaps, container):
    X, y = numbers(seed, n_classes, gaps * (kind not in REFUSE_NAN))
    model = data.draw(MODELS[kind]).set_params(random_state=seed).fit(X, y)
    forest = loaded(model, container)
    assert forest.routes_missing == (kind not in REFUSE_NAN,) * 3
    rows = assert_reproduces(model, X, forest, extra=own_thresholds(model))
    scores = forest.evaluate(rows)[1]
    if forest.vote == "soft":
        np.testing.assert_array_equal(scores, model.predict_proba(rows))
    else:
        ours = scores[:, 1] - scores[:, 0] if n_classes == 2 else scores
        np.testing.assert_array_equal(ours, model.decision_function(rows))


def test_exponential_loss():
    X, y = numbers(1, 3)
    model = GradientBoostingClassifier(loss="exponential", n_estimators=3).fit(X, y > 0)
    scores = bornagain.load_forest(model).evaluate(X)[1]
    np.testing.assert_array_equal(scores[:, 1], model.decision_function(X))


@pytest.mark.parametrize(
    ("model", "winner"),
    [
        (RandomForestClassifier(2, bootstrap=False), "no"),
        (GradientBoostingClassifier(n_estimators=2), "yes"),
        (HistGradientBoostingClassifier(max_iter=2), "no"),
    ],
)
def test_an_exact_tie_goes_the_librarys_way(model, winner):
    X = np.array([[0.0], [0.0], [1.0], [1.0]])
    model.fit(X, ["no", "yes", "no", "yes"])
    assert model.predict_proba(X)[0].tolist() == [0.5, 0.5]
    assert bornagain.convert(model).tree.predict(X)[0] == model.predict(X)[0] == winner


def test_bagged_trees_that_lack_a_class():
    X, y = numbers(0, 3)
    model = BaggingClassifier(n_estimators=2, random_state=0).fit(X, y)
    features = model.estimators_features_[0]
    model.estimators_[0] = DecisionTreeClassifier(max_depth=2).fit(X[y > 0][:, features], y[y > 0])
    assert_reproduces(model, X)


def test_adaboost_that_stopped_early():
    X = np.arange(8.0)[:, None]
    model = AdaBoostClassifier(n_estimators=5).fit(X, X[:, 0] > 3)
    assert len(model.estimators_) == 1
    assert_reproduces(model, X)


@pytest.mark.parametrize("container", [None, "pkl", "joblib", "skops"])
@pytest.mark.parametrize("search", [GridSearchCV, RandomizedSearchCV])
@pytest.mark.filterwarnings("ignore:The total space")
def test_a_search_gives_its_best_model(search, container):
    X, y = numbers(0)
    model = search(RandomForestClassifier(2, random_state=0), {"max_depth": [1, 2]}, cv=2).fit(X, y)
    assert_reproduces(model, X, loaded(model, container))


def test_a_frozen_model():
    X, y = numbers(0)
    assert_reproduces(FrozenEstimator(DecisionTreeClassifier(max_depth=2).fit(X, y)), X)


def test_soft_and_hard_votes_differ():
    X = np.zeros((5, 1))
    model = RandomForestClassifier(3).fit(X, [0, 0, 1, 1, 1])
    for tree, share in zip(model.estimators_, [0.6, 0.6, 0.0], strict=True):
        tree.tree_.value[:] = [1 - share, share]
    assert model.predict(X)[0] == bornagain.convert(model).tree.predict(X)[0] == 0
    assert bornagain.convert(bornagain.load_forest(model, vote="hard")).tree.predict(X)[0] == 1


def test_a_typed_value_against_a_float32_threshold():
    model = DecisionTreeClassifier().fit([[1.6], [1.7]], ["low", "high"])
    threshold = model.tree_.threshold[0]
    rows = [[1.65], [threshold], [1.6500001]]
    assert model.predict(rows).tolist() == ["low", "high", "high"]  # not what x <= threshold says
    assert bornagain.convert(model).tree.predict(rows).tolist() == ["low", "high", "high"]


def test_fifteen_percent_missing_values():
    X, y = numbers(3, gaps=0.15, n_rows=200)
    model = RandomForestClassifier(5, max_depth=3, random_state=0).fit(X, y)
    np.testing.assert_array_equal(
        bornagain.convert(model, data=X).tree.predict(X), model.predict(X)
    )


@pytest.mark.parametrize("container", [None, "pkl", "joblib", "skops"])
@pytest.mark.parametrize("labels", [[1, 2, 3], ["b", "é", "a"], [False, True], [-1.0, 7.0]])
def test_labels_are_kept(labels, container):
    X, y = numbers(0, len(labels))
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(X, np.array(labels)[y])
    forest = loaded(model, container)
    assert list(map(repr, forest.classes)) == list(map(repr, sorted(labels)))
    assert_reproduces(model, X, forest)


def test_columns_are_matched_by_name():
    X, y = numbers(0)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(frame, y)
    tree = bornagain.convert(model).tree
    np.testing.assert_array_equal(tree.predict(frame[["c", "b", "a"]]), model.predict(frame))
    with pytest.raises(BornAgainError, match="no column 'b'"):
        tree.predict(frame[["c", "a"]])
    with pytest.raises(BornAgainError, match="more than one column named 'a'"):
        tree.predict(frame[["a", "b", "c", "a"]])
    model.feature_names_in_ = np.array(["a", "b", "a"], object)
    with pytest.raises(BornAgainError, match="'a' appears 2 times among the feature names"):
        bornagain.load_forest(model)


X, y = numbers(0)
REFUSED = {
    "multi-output: it predicts several": RandomForestClassifier(2).fit(X, np.c_[y, y]),
    "MultiOutputClassifier is multi-output": MultiOutputClassifier(DecisionTreeClassifier()),
    "RandomForestClassifier is not fitted": RandomForestClassifier(),
    "HistGradientBoostingClassifier is not fitted": HistGradientBoostingClassifier(),
    "GridSearchCV is not fitted": GridSearchCV(DecisionTreeClassifier(), {}),
    "refit=False": GridSearchCV(DecisionTreeClassifier(), {}, refit=False, cv=2).fit(X, y),
    "LogisticRegression cannot be converted": LogisticRegression(),
    "made of DummyClassifier": BaggingClassifier(DummyClassifier(), 2).fit(X, y),
    "predictions of a DecisionTreeClassifier": GradientBoostingClassifier(
        n_estimators=1, init=DecisionTreeClassifier(max_depth=1)
    ).fit(X, y),
    "a dict, not a model": {"columns": ["a", "b"]},
}


@pytest.mark.parametrize("container", [None, "pkl", "joblib", "skops"])
@pytest.mark.parametrize("message", REFUSED)
def test_refused_by_name(message, container):
    with pytest.raises(BornAgainError, match=message):
        loaded(REFUSED[message], container)


class Cautious(RandomForestClassifier):
    def predict_proba(self, X):
        return super().predict_proba(X) * [2, 1]


class Renamed(RandomForestClassifier):
    def describe(self):
        return "only adds a method"


def test_subclasses_and_replaced_methods():
    assert_reproduces(Renamed(2, max_depth=2, random_state=0).fit(X, y), X)
    with pytest.raises(BornAgainError, match="Cautious overrides predict_proba"):
        bornagain.load_forest(Cautious(2).fit(X, y))
    impostor = type("RandomForestClassifier", (), vars(RandomForestClassifier(2).fit(X, y)))
    with pytest.raises(BornAgainError, match="cannot be converted"):
        bornagain.load_forest(impostor())
    patched = RandomForestClassifier(2).fit(X, y)
    patched.predict = np.zeros_like
    with pytest.raises(BornAgainError, match="had a method replaced"):
        bornagain.load_forest(patched)


def test_reading_a_file_imports_no_model_library(tmp_path):
    import joblib
    from lightgbm import LGBMClassifier
    from xgboost import XGBClassifier

    models = [
        RandomForestClassifier(2),
        XGBClassifier(n_jobs=1),
        LGBMClassifier(verbose=-1, n_jobs=1),
    ]
    for number, model in enumerate(models):
        joblib.dump(model.set_params(n_estimators=2).fit(X, y), tmp_path / f"{number}.joblib")
    script = (
        "import sys, bornagain; print([bornagain.load_forest(f).n_trees for f in sys.argv[1:]], "
        "{'sklearn', 'xgboost', 'lightgbm', 'joblib', 'skops'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, *tmp_path.iterdir()]
    assert subprocess.check_output(command, text=True).strip() == "[2, 2, 2] set()"
