"""`predict_proba` against each library's own."""

import pickle

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRFClassifier

import bornagain
from bornagain import BornAgainError, load_forest

rng = np.random.default_rng(0)
X, NEW = (pd.DataFrame(rng.normal(size=(240, 3)), columns=list("abc")) for _ in range(2))
AMOUNT = X["a"] - X["b"] + rng.normal(size=len(X))
SMALL = {"n_estimators": 5, "max_depth": 2, "random_state": 0}
LIGHT = SMALL | {"verbose": -1}
CAT = SMALL | {"verbose": False, "allow_writing_files": False, "thread_count": 1}


def forest_model():
    return ensemble.RandomForestClassifier(**SMALL)


def boosted_model(**more):
    return ensemble.GradientBoostingClassifier(**SMALL, **more)


def adaboost():
    return ensemble.AdaBoostClassifier(n_estimators=5, random_state=0)


ANY_CLASSES = {
    "tree": lambda: DecisionTreeClassifier(max_depth=3),
    "forest": forest_model,
    "extra trees": lambda: ensemble.ExtraTreesClassifier(**SMALL),
    "bagging": lambda: ensemble.BaggingClassifier(n_estimators=3, random_state=0),
    "adaboost": adaboost,
    "gradient": boosted_model,
    "histogram": lambda: ensemble.HistGradientBoostingClassifier(max_iter=4),
    "pipeline": lambda: make_pipeline(StandardScaler(), boosted_model()),
    "voting": lambda: ensemble.VotingClassifier(
        [("a", forest_model()), ("b", DecisionTreeClassifier())], voting="soft", weights=[3, 1]
    ),
    "xgboost": lambda: XGBClassifier(**SMALL),
    "xgboost dart": lambda: XGBClassifier(**SMALL, booster="dart", rate_drop=0.3),
    "xgboost forest": lambda: XGBRFClassifier(**SMALL),
    "lightgbm": lambda: LGBMClassifier(**LIGHT),
    "lightgbm forest": lambda: LGBMClassifier(
        **LIGHT, boosting_type="rf", subsample=0.7, subsample_freq=1
    ),
    "catboost": lambda: CatBoostClassifier(**CAT),
    "catboost multiclass": lambda: CatBoostClassifier(**CAT, loss_function="MultiClass"),
    "catboost one against all": lambda: CatBoostClassifier(
        **CAT, loss_function="MultiClassOneVsAll"
    ),
}
TWO_CLASSES = {
    "exponential": lambda: boosted_model(loss="exponential"),
    "lightgbm slope": lambda: LGBMClassifier(**LIGHT, sigmoid=2.5),
    "sigmoid": lambda: CalibratedClassifierCV(forest_model(), cv=2, ensemble=False),
    "isotonic": lambda: CalibratedClassifierCV(adaboost(), method="isotonic", cv=2, ensemble=False),
    "own cut-off": lambda: FixedThresholdClassifier(boosted_model(), threshold=0.3, pos_label=0),
    "boosted voter": lambda: ensemble.VotingClassifier(
        [("a", forest_model()), ("b", boosted_model())], voting="soft"
    ),
}
MORE_CLASSES = {"xgboost softmax": lambda: XGBClassifier(**SMALL, objective="multi:softmax")}
MODELS = ANY_CLASSES | TWO_CLASSES | MORE_CLASSES


def fitted(model, n_classes=2):
    return model.fit(X, pd.qcut(AMOUNT, n_classes, labels=False))


def assert_equal(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-6 if theirs.dtype == np.float32 else 1e-11)


@pytest.mark.parametrize(
    ("name", "n_classes"),
    [(name, 2) for name in ANY_CLASSES | TWO_CLASSES]
    + [(name, 3) for name in ANY_CLASSES | MORE_CLASSES],
)
def test_probabilities_are_the_models_own(name, n_classes):
    model = fitted(MODELS[name](), n_classes)
    forest = load_forest(model)
    assert_equal(forest.predict_proba(NEW), model.predict_proba(NEW))
    assert_equal(pickle.loads(pickle.dumps(forest)).predict_proba(NEW), model.predict_proba(NEW))


def test_columns_are_in_the_order_of_the_models_classes():
    names = np.array(["mid", "low", "top"])[pd.qcut(AMOUNT, 3, labels=False)]
    model = CatBoostClassifier(**CAT, class_names=["top", "low", "mid"]).fit(X, names)
    forest = load_forest(model)
    assert list(forest.classes) == list(model.classes_)
    assert_equal(forest.predict_proba(NEW), model.predict_proba(NEW))


@pytest.mark.parametrize("name", ["forest", "xgboost", "catboost", "adaboost"])
@pytest.mark.parametrize("cut", [{"threshold": 0.3, "positive": 0}, {"bands": [0.2, 0.4, 0.6]}])
def test_a_cutoff_or_bands_leave_them_as_they_are(name, cut):
    model = fitted(MODELS[name]())
    assert_equal(load_forest(model, **cut).predict_proba(NEW), model.predict_proba(NEW))


@pytest.mark.parametrize("make", [adaboost, boosted_model])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_first_rounds_give_the_staged_probabilities(make, n_classes):
    model = fitted(make(), n_classes)
    staged = list(model.staged_predict_proba(NEW))
    assert_equal(load_forest(model, n_trees=3).predict_proba(NEW), staged[2])


def test_a_hard_vote_gives_the_shares_of_the_votes():
    model = fitted(forest_model(), 3)
    votes = np.array([tree.predict(NEW.to_numpy()) for tree in model.estimators_])
    shares = (votes[..., None] == np.arange(3)).mean(axis=0)
    assert_equal(load_forest(model, vote="hard").predict_proba(NEW), shares)


@pytest.mark.parametrize("objective", ["binary:hinge", "binary:logitraw"])
def test_an_objective_without_probabilities_is_refused(objective):
    forest = load_forest(fitted(XGBClassifier(**SMALL, objective=objective)))
    with pytest.raises(BornAgainError, match=objective):
        forest.predict_proba(NEW)


def test_a_regressor_and_a_saved_tree_are_refused(tmp_path):
    model = ensemble.RandomForestRegressor(**SMALL).fit(X, AMOUNT)
    with pytest.raises(BornAgainError, match="regressor has no probabilities"):
        load_forest(model, bands=[0]).predict_proba(NEW)
    bornagain.convert(fitted(DecisionTreeClassifier(max_depth=2))).tree.save(tmp_path / "t.json")
    with pytest.raises(BornAgainError, match="no probabilities"):
        load_forest(tmp_path / "t.json").predict_proba(NEW)
