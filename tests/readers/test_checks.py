"""A reading is compared with its model, and what a reader does not know is refused."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
import xgboost
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, RobustScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.model.origin import Origin
from bornagain.readers import known
from bornagain.readers.models import read_model_file
from bornagain.runtime.budget import Budget
from tests.readers.sources import assert_reproduces, birds, loaded, numbers

X, y = load_iris(return_X_y=True, as_frame=True)


@pytest.fixture
def model():
    return RandomForestClassifier(5, max_depth=3, random_state=0).fit(X, y)


def patch_predict(monkeypatch, change):
    """A library that decides otherwise, in a way that its objects do not show."""
    predict = RandomForestClassifier.predict
    monkeypatch.setattr(RandomForestClassifier, "predict", lambda self, X: change(predict, self, X))


def test_a_misreading_at_the_thresholds_is_found_without_data(model, monkeypatch):
    patch_predict(monkeypatch, lambda predict, self, rows: predict(self, rows * (1 + 1e-6)))
    with pytest.raises(BornAgainError, match=r"built on its thresholds.*'petal width \(cm\)': "):
        bornagain.convert(model)


@pytest.mark.parametrize("options", [{}, {"vote": "hard", "n_trees": 2}])
def test_a_misreading_on_one_of_the_users_rows_shows_that_row(model, monkeypatch, options):
    rows = pd.concat([X] * 4, ignore_index=True)
    rows.iloc[500, 0] = 5.125
    patch_predict(
        monkeypatch, lambda predict, self, X: np.where(X.iloc[:, 0] == 5.125, 2, predict(self, X))
    )
    forest = bornagain.load_forest(model, **options)
    with pytest.raises(BornAgainError, match=r"row 501, its own predict gives 2.*give 1.*5\.125"):
        bornagain.convert(forest, data=rows[rows.columns[::-1]].assign(note="spare"))


def pipeline():
    encoder = OneHotEncoder(sparse_output=False)
    columns = make_column_transformer((encoder, ["island"]), (StandardScaler(), ["mass"]))
    return make_pipeline(columns, RandomForestClassifier(3, n_jobs=2, random_state=0))


FITS = {
    "pipeline": lambda X, y: pipeline().fit(X, y),
    "bagging": lambda X, y: BaggingClassifier(n_jobs=1).fit(X[["bill", "mass"]], y),
    "xgboost": lambda X, y: XGBClassifier(n_estimators=3).fit(X[["bill", "mass"]], y),
    "lightgbm": lambda X, y: LGBMClassifier(n_estimators=3, verbose=-1).fit(X[["bill", "mass"]], y),
    "xgboost booster": lambda X, y: FITS["xgboost"](X, y).get_booster(),
    "lightgbm booster": lambda X, y: FITS["lightgbm"](X, y).booster_,
}


@pytest.mark.parametrize("kind", FITS)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_every_kind_of_object_is_asked(kind, n_classes):
    rows, labels = birds(0, n_classes, gaps=0.1)
    forest = bornagain.load_forest(FITS[kind](rows, labels))
    assert forest.origin is Origin.MODEL
    assert forest.check_rows(rows) == len(rows)


def test_the_origin_claims_no_check_that_was_not_made(model, monkeypatch):
    assert loaded(model, "joblib").origin is Origin.FILE
    assert loaded(model, "joblib").check_rows(X) == 0
    patch_predict(monkeypatch, lambda predict, self, rows: 1 / 0)
    forest = bornagain.load_forest(model)
    assert (forest.origin, forest.check_rows(X)) == (Origin.UNCHECKED, 0)


def test_a_pickled_forest_leaves_the_model_behind(model):
    content = pickle.dumps(bornagain.load_forest(model))
    assert b"sklearn" not in content
    assert pickle.loads(content).origin is Origin.MODEL


def test_a_forest_outlives_the_refitting_of_its_model(model):
    forest, expected = bornagain.load_forest(model), model.predict(X)
    model.fit(X, 2 - y)
    np.testing.assert_array_equal(bornagain.convert(forest, data=X).tree.predict(X), expected)


def test_the_check_stops_when_its_budget_is_spent(model):
    rows, forest = pd.concat([X] * 20), bornagain.load_forest(model)
    assert 0 < forest.check_rows(rows, Budget(None, cancel=lambda: True)) < 1000
    assert forest.check_rows(rows) == 3000


@pytest.mark.parametrize("name", ["prediction", "Predicted class", "y_pred"])
@pytest.mark.parametrize("named", [True, False])
def test_a_column_of_predictions_checks_a_file(name, named):
    model = RandomForestClassifier(5, random_state=0).fit(X if named else X.to_numpy(), y)
    forest, rows = loaded(model, "joblib"), X.copy()
    rows.insert(1, name, model.predict(X if named else X.to_numpy()).astype(float))
    rows.loc[3, name] = np.nan
    assert forest.with_vote("hard").with_data(rows)[0].checked_rows == 149
    rows.loc[7, name] = 2
    with pytest.raises(BornAgainError, match=f"{name!r}.*row 8 it says 2.*says 0.*3.4"):
        bornagain.convert(forest, data=rows)


def test_predictions_in_labels_check_a_file_that_numbers_its_classes():
    model = LGBMClassifier(n_estimators=3, verbose=-1).fit(X, np.array(["z", "a", "m"])[y])
    forest = read_model_file(model.booster_.model_to_string().encode(), "model.txt")
    assert forest.check_rows(X.assign(prediction=model.predict(X))) == 150
    assert forest.check_rows(X.assign(prediction=model.predict_proba(X)[:, 0] + X.index)) == 0
    with pytest.raises(BornAgainError, match="row 1 it says"):
        forest.check_rows(X.assign(prediction=model.predict(X)[::-1]))


def changed(model, **attributes):
    vars(model).update(attributes)
    return model


CHANGED_AFTER_FITTING = {
    "fewer trees": lambda X, y: changed(BaggingClassifier(None, 9).fit(X, y), n_estimators=3),
    "more trees": lambda X, y: changed(BaggingClassifier(None, 3).fit(X, y), n_estimators=7),
    "SAMME.R": lambda X, y: changed(
        AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), n_estimators=4).fit(X, y),
        algorithm="SAMME.R",
    ),
    "with_std": lambda X, y: (
        make_pipeline(StandardScaler(), DecisionTreeClassifier())
        .fit(X, y)
        .set_params(standardscaler__with_std=False)
    ),
    "with_scaling": lambda X, y: (
        make_pipeline(RobustScaler(), DecisionTreeClassifier())
        .fit(X, y)
        .set_params(robustscaler__with_scaling=False)
    ),
    "an attribute of the user's": lambda X, y: changed(DecisionTreeClassifier().fit(X, y), note=1),
}


@pytest.mark.parametrize("case", CHANGED_AFTER_FITTING)
@pytest.mark.parametrize("container", [None, "pkl"])
def test_options_set_after_fitting_count_as_they_do_in_predict(case, container):
    rows, labels = numbers(0, 3)
    np.random.seed(0)
    model = CHANGED_AFTER_FITTING[case](rows, labels)
    assert_reproduces(model, rows, loaded(model, container), convert=False)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_dart_has_its_weights_wherever_they_are_kept(n_classes):
    rows, labels = numbers(1, n_classes)
    objective = "multi:softmax" if n_classes > 2 else "binary:logistic"  # both leave scores as such
    model = XGBClassifier(n_estimators=9, booster="dart", rate_drop=0.5, objective=objective)
    model.fit(rows, labels)
    scores = loaded(model, "pkl").evaluate(rows)[1]
    expected = model.predict(rows, output_margin=True)
    np.testing.assert_array_equal(scores if n_classes > 2 else scores[:, 1], expected)


@pytest.mark.parametrize(
    "path",
    [
        (),
        ("learner_model_param",),
        ("objective",),
        ("gradient_booster",),
        ("gradient_booster", "model"),
        ("gradient_booster", "model", "gbtree_model_param"),
        ("gradient_booster", "model", "trees", 1),
        ("gradient_booster", "model", "trees", 1, "tree_param"),
    ],
    ids=str,
)
def test_an_unknown_field_of_xgboost_is_refused(path):
    booster = xgboost.train({"objective": "binary:logistic"}, xgboost.DMatrix(X, y > 0), 2)
    document = json.loads(booster.save_raw("json"))
    part = document["learner"]
    for key in path:
        part = part[key]
    part["leaf_scale"] = [2.0]
    with pytest.raises(BornAgainError, match="does not know 'leaf_scale'"):
        read_model_file(json.dumps(document).encode(), "model.json")


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("label_index=", "offset=1\nlabel_index=", "offset"),
        ("shrinkage=", "leaf_scale=2\nshrinkage=", "leaf_scale"),
        ("sigmoid:1", "sigmoid:1 cut:0.3", "cut"),
        ("version=v4", "version=v5", "version=v5"),
        ("decision_type=2", "decision_type=18", "this decision_type"),
    ],
)
def test_an_unknown_field_of_lightgbm_is_refused(old, new, name):
    text = LGBMClassifier(n_estimators=2, verbose=-1).fit(X, y > 0).booster_.model_to_string()
    with pytest.raises(BornAgainError, match=f"does not know '{name}'"):
        read_model_file(text.replace(old, new, 1).encode(), "model.txt")


def test_an_unknown_field_of_scikit_learns_nodes_is_refused(model):
    content = pickle.dumps(model).replace(b"n_node_samples", b"oblique_weight")
    with pytest.raises(BornAgainError, match="does not know 'oblique_weight'"):
        read_model_file(content, "model.pkl")


def test_an_option_of_a_later_scikit_learn_is_refused_unless_it_is_off(model, monkeypatch):
    monkeypatch.setattr(sklearn, "__version__", f"1.{known.NEWEST_SCIKIT_LEARN[1] + 1}.0")
    assert bornagain.load_forest(changed(model, cutoff=None)).origin is Origin.MODEL
    with pytest.raises(BornAgainError, match="does not know the option 'cutoff'"):
        bornagain.load_forest(changed(model, cutoff=0.3))
