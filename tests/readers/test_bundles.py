"""Models that come in a dict or an MLflow folder, and files of other programs."""

import os
import pickle
from collections import OrderedDict

import cloudpickle
import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, LabelEncoder, StandardScaler

from bornagain import BornAgainError, load_forest
from bornagain.readers.models import read_model_file
from tests.readers.sources import WRITERS, loaded, numbers

X, y = numbers(0)
MODEL = RandomForestClassifier(3, max_depth=3, random_state=0).fit(X, y)
PIPELINE = make_pipeline(StandardScaler(), RandomForestClassifier(3, random_state=0)).fit(X, y)
containers = pytest.mark.parametrize("container", [None, *WRITERS])


def assert_decides_as(forest, expected):
    np.testing.assert_array_equal(forest.predict(X), expected)


@containers
@pytest.mark.parametrize("model", [MODEL, PIPELINE], ids=["forest", "pipeline"])
def test_a_dict_stands_for_its_one_model(model, container):
    notes = {"columns": ["a", "b", "c"], "auc": 0.9, "labels": LabelEncoder().fit(y), "cv": KFold()}
    for bundle in ({"clf": model, **notes}, {"run": {"best": model}}, OrderedDict(m=model)):
        assert_decides_as(loaded(bundle, container), model.predict(X))


@containers
def test_a_dict_that_leaves_the_model_open_is_refused(container):
    for other in (PIPELINE, LogisticRegression().fit(X / 100, y)):
        with pytest.raises(BornAgainError, match="2 models: 'a', 'folds/0'"):
            loaded({"a": MODEL, "folds": [other]}, container)
    with pytest.raises(
        BornAgainError, match=r"'clf' and also the preprocessing 'scaler'.*Pipeline"
    ):
        loaded({"clf": MODEL, "scaler": StandardScaler().fit(X)}, container)
    with pytest.raises(BornAgainError, match=r"holds none\. Its keys are 'auc'"):
        loaded({"auc": 0.9}, container)


@pytest.mark.parametrize("container", [None, "pkl"])
def test_a_dict_may_hold_itself_and_its_model_twice(container):
    bundle = {1: PIPELINE, "best": PIPELINE, "scaler": PIPELINE[0], "threshold": 0.3}
    bundle["self"] = bundle
    with pytest.warns(UserWarning, match="'threshold' = 0.3, which is not read"):
        assert_decides_as(loaded(bundle, container), PIPELINE.predict(X))


def test_nothing_in_a_dict_is_run(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    assert_decides_as(loaded({"clf": MODEL, "x": MakesAFolder()}, "pkl"), MODEL.predict(X))
    assert not (tmp_path / "made").exists()


def describe(folder, flavor, **entries):
    lines = ["artifact_path: model", "flavors:", "  python_function:", "    env: conda.yaml"]
    lines += [f"  {flavor}:", "    code: null", *(f"    {k}: {v}" for k, v in entries.items())]
    (folder / "MLmodel").write_text("\n".join([*lines, "utc_time_created: '2025-01-01 10:00'\n"]))
    return folder


@pytest.mark.parametrize(
    ("name", "write"), [("model.pkl", cloudpickle.dumps), ("model.skops", WRITERS["skops"])]
)
def test_mlflow_with_scikit_learn(name, write, tmp_path):
    (tmp_path / name).write_bytes(write(PIPELINE))
    describe(tmp_path, "sklearn", pickled_model=name)
    for source in (tmp_path, str(tmp_path), tmp_path / "MLmodel"):
        assert_decides_as(load_forest(source), PIPELINE.predict(X))
    with pytest.raises(BornAgainError, match="only describes an MLflow model"):
        read_model_file((tmp_path / "MLmodel").read_bytes(), "MLmodel")


def test_mlflow_says_which_class_loads_an_xgboost_file(tmp_path):
    model = xgboost.XGBClassifier(n_estimators=9, early_stopping_rounds=3, n_jobs=1)
    booster = model.fit(X, y, eval_set=[(X, 1 - y)], verbose=False).get_booster()
    booster.save_model(tmp_path / "model.ubj")
    describe(tmp_path, "xgboost", data="model.ubj", model_class="xgboost.core.Booster")
    forest = load_forest(tmp_path)
    assert forest.n_trees == 4
    assert_decides_as(forest, booster.predict(xgboost.DMatrix(X)) > 0.5)
    describe(tmp_path, "xgboost", data="model.ubj", model_class="xgboost.sklearn.XGBClassifier")
    forest = load_forest(tmp_path)
    assert forest.n_trees == 1
    assert_decides_as(forest, model.predict(X))


def test_mlflow_with_lightgbm(tmp_path):
    model = lightgbm.LGBMClassifier(n_estimators=3, verbose=-1, n_jobs=1).fit(X, y)
    model.booster_.save_model(tmp_path / "model.lgb")
    (tmp_path / "model.pkl").write_bytes(cloudpickle.dumps(model))
    for name in ("model.lgb", "model.pkl"):
        assert_decides_as(load_forest(describe(tmp_path, "lightgbm", data=name)), model.predict(X))


def small_catboost():
    catboost = pytest.importorskip("catboost", reason="CatBoost has no build for this Python")
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    return catboost.CatBoostClassifier(3, depth=2, **quiet).fit(X, y)


def test_mlflow_with_catboost(tmp_path):
    (model := small_catboost()).save_model(str(tmp_path / "model.cb"))
    describe(tmp_path, "catboost", data="model.cb", binary="model.cb")
    assert_decides_as(load_forest(tmp_path), model.predict(X))


def test_no_path_is_followed_out_of_an_mlflow_folder(tmp_path):
    (outside := tmp_path / "outside.pkl").write_bytes(pickle.dumps(MODEL))
    (folder := tmp_path / "model").mkdir()
    (folder / "link.pkl").symlink_to(outside)
    for name in ("../outside.pkl", outside, "link.pkl"):
        with pytest.raises(BornAgainError, match="leads out of the MLflow folder"):
            load_forest(describe(folder, "sklearn", pickled_model=name))
    (folder / "MLmodel").rename(tmp_path / "MLmodel")
    (folder / "MLmodel").symlink_to(tmp_path / "MLmodel")
    with pytest.raises(BornAgainError, match="'MLmodel' leads out"):
        load_forest(folder)


def test_a_folder_that_cannot_be_read_is_refused_with_the_cause(tmp_path):
    with pytest.raises(BornAgainError, match="without an MLmodel file"):
        load_forest(tmp_path)
    with pytest.raises(BornAgainError, match="flavors 'python_function', 'keras'"):
        load_forest(describe(tmp_path, "keras", data="data"))
    with pytest.raises(BornAgainError, match=r"lacks the file 'model\.pkl'"):
        load_forest(describe(tmp_path, "sklearn", pickled_model="model.pkl"))
    for text in ("flavors: [", "", "flavors:\n  sklearn:\n    pickled_model: [1]"):
        (tmp_path / "MLmodel").write_text(text)
        with pytest.raises(BornAgainError, match="MLmodel is damaged"):
            load_forest(tmp_path)


def test_an_onnx_file_is_called_by_its_name(tmp_path):
    small_catboost().save_model(str(tmp_path / "model.bin"), format="onnx")
    with pytest.raises(BornAgainError, match=r"This is an ONNX file.*joblib"):
        load_forest(tmp_path / "model.bin")


def test_a_dill_file_is_read_or_called_by_its_name():
    dill = pytest.importorskip("dill")
    assert_decides_as(read_model_file(dill.dumps(PIPELINE), "model.pkl"), PIPELINE.predict(X))
    boosted = xgboost.XGBClassifier(n_estimators=2, n_jobs=1).fit(X, y)
    for content in (dill.dumps(boosted), WRITERS["joblib"](boosted)):
        assert_decides_as(read_model_file(content, "model.pkl"), boosted.predict(X))
    with_code = make_pipeline(FunctionTransformer(lambda rows: -rows), MODEL)
    with pytest.raises(BornAgainError, match="saved with dill") as refusal:
        read_model_file(dill.dumps(with_code), "model.pkl")
    assert "damaged" not in str(refusal.value)
