"""A cut-off belongs to the class that the user names."""

import joblib
import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from xgboost import XGBClassifier

from bornagain import BornAgainError, load_forest
from bornagain.model.guarantee import Claim
from bornagain.readers.cutoffs import cut_classes
from bornagain.readers.models import load_as_claimed
from bornagain.text.cutoffs import cutoff_text, same_class_text

X = np.random.default_rng(0).normal(size=(300, 3))
Y = (X[:, 0] + X[:, 1] * X[:, 2] > 0).astype(int)
WORDS = np.array(["approve", "decline"])[Y]


def small_forest():
    return RandomForestClassifier(5, max_depth=3, random_state=0)


MODELS = {
    "forest": small_forest,
    "ties": lambda: RandomForestClassifier(10, random_state=0),
    "boosting": lambda: GradientBoostingClassifier(n_estimators=8),
    "calibrated": lambda: CalibratedClassifierCV(small_forest(), cv=2, ensemble=False),
    "xgboost": lambda: XGBClassifier(n_estimators=8, n_jobs=1),
    "lightgbm": lambda: LGBMClassifier(n_estimators=8, verbose=-1, n_jobs=1),
    "catboost": lambda: pytest.importorskip("catboost").CatBoostClassifier(
        8, verbose=0, allow_writing_files=False, thread_count=1
    ),
}


def saved(model, tmp_path):
    joblib.dump(model, tmp_path / "model.joblib")
    return tmp_path / "model.joblib"


@pytest.mark.parametrize("form", ["object", "file"])
@pytest.mark.parametrize("kind", MODELS)
def test_the_named_class_is_given_from_its_probability(kind, form, tmp_path):
    model = MODELS[kind]().fit(X, Y if kind == "xgboost" else WORDS)
    source = model if form == "object" else saved(model, tmp_path)
    output = model.predict_proba(X)
    for index, label in enumerate(model.classes_):
        forest = load_forest(source, threshold=0.3, positive=label)
        wanted = np.where(output[:, index] >= 0.3, index, 1 - index)
        assert (forest.predict(X) == model.classes_[wanted]).all()
        assert (cut_classes(output, forest.cutoff) == wanted).all()
        assert cutoff_text(forest.cutoff) == f"cut-off 0.3 for class {label}"
        again = load_as_claimed(source, Claim.about(forest))
        assert (again.predict(X) == model.classes_[wanted]).all()
        banded = load_forest(source, bands=[0.3, 0.6], positive=label)
        assert (banded.decide(X) == np.digitize(output[:, index], [0.3, 0.6])).all()
    assert load_forest(source, threshold=0.3).cutoff == forest.cutoff


@pytest.mark.parametrize(
    ("labels", "text"), [([0, 1], "0"), ([False, True], "false"), ([1.0, 2.0], "1.0")]
)
def test_a_label_may_come_as_text(labels, text, tmp_path):
    path = saved(small_forest().fit(X, np.array(labels)[Y]), tmp_path)
    cutoff = load_forest(path, threshold=0.3, positive=text).cutoff
    assert cutoff.of_first and repr(cutoff.positive) == repr(labels[0])


def test_a_positive_that_means_nothing_is_refused():
    model = small_forest().fit(X, WORDS)
    with pytest.raises(BornAgainError, match=r"no class 1 .*'approve'.*'decline'"):
        load_forest(model, threshold=0.3, positive=1)
    with pytest.raises(BornAgainError, match="Give the threshold too"):
        load_forest(model, positive="approve")
    with pytest.raises(BornAgainError, match="label of one class"):
        load_forest(model, threshold=0.3, positive=["approve"])
    with pytest.raises(BornAgainError, match="regressor has no classes"):
        load_forest(RandomForestRegressor(2).fit(X, X[:, 0]), bands=[0], positive=1)


def test_a_cutoff_that_gives_one_class_is_pointed_out():
    model = GradientBoostingClassifier(n_estimators=3).fit(X, WORDS)
    for threshold, only in ((0.99, "approve"), (0.01, "decline")):
        forest = load_forest(model, threshold=threshold)
        text = same_class_text(forest, X, "training rows")
        assert f"all 300 training rows get the same class, {only}." in text
        assert f"{model.predict_proba(X)[:, 1].max():.3g}" in text
        assert f"every input gets the same class, {only}." in same_class_text(forest, None)
    forest = load_forest(model, threshold=0.5)
    assert same_class_text(forest, X) is None and same_class_text(forest, None) is None
