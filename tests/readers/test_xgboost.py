import json

import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from xgboost import XGBClassifier, XGBRegressor, XGBRFClassifier

import bornagain
from bornagain import BornAgainError
from bornagain.readers.models import read_model_file
from tests.readers.sources import (
    assert_reproduces,
    assert_same_forest,
    containers,
    loaded,
    numbers,
    seeds,
)

X, y = numbers(0)


def small(**options):
    return XGBClassifier(**{"n_estimators": 3, "max_depth": 2, "n_jobs": 1} | options)


def document(model):
    return json.loads(model.get_booster().save_raw("json"))


def own_thresholds(model):
    booster = document(model)["learner"]["gradient_booster"]
    trees = booster.get("gbtree", booster)["model"]["trees"]
    return np.hstack([tree["split_conditions"] for tree in trees])


@pytest.mark.parametrize("n_classes", [2, 3])
@settings(max_examples=25)
@given(
    seed=seeds,
    gaps=st.sampled_from([0, 0.15]),
    container=containers | st.sampled_from(["json", "ubj"]),
    other_objective=st.sampled_from([None, "binary:logitraw", "binary:hinge", "reg:logistic"]),
    options=st.fixed_dictionaries(
        {"n_estimators": st.integers(1, 4), "max_depth": st.integers(1, 3)},
        optional={
            "tree_method": st.just("exact"),
            "gamma": st.just(1.5),
            "base_score": st.floats(0.01, 0.99),
            "num_parallel_tree": st.just(2),
            "booster": st.just("dart"),
            "missing": st.sampled_from([0.0, 1.6]),
        },
    ),
)
def test_equals_xgboost(
    tmp_path_factory, n_classes, seed, gaps, container, other_objective, options
):
    X, y = numbers(seed, n_classes, gaps)
    if other_objective:
        options["objective"] = other_objective if n_classes == 2 else "multi:softmax"
    if "booster" in options:
        options["rate_drop"] = 0.5
        options.pop("base_score", None)  # with it, XGBoost's own multiclass predict fails
    model = small(**options).fit(X, y)
    if container in ("json", "ubj"):
        path = tmp_path_factory.mktemp("xgboost") / f"model.{container}"
        model.set_params(missing=np.nan).save_model(path)  # the file does not record `missing`
        forest = bornagain.load_forest(path)
    else:
        forest = loaded(model, container)
    rows = assert_reproduces(model, X, forest, extra=[*own_thresholds(model), 1.6])
    scores = forest.evaluate(rows)[1]
    expected = (
        model.predict_proba(rows)
        if forest.arithmetic.softmax
        else model.predict(rows, output_margin=True)
    )
    np.testing.assert_array_equal(scores[:, 1] if n_classes == 2 else scores, expected)


def with_leaves(values, base_score):
    """A classifier of one tree per value, each a single leaf."""
    saved = document(small(n_estimators=len(values), gamma=1e9).fit(X, y))
    saved["learner"]["learner_model_param"]["base_score"] = str(base_score)
    trees = saved["learner"]["gradient_booster"]["model"]["trees"]
    for tree, value in zip(trees, values, strict=True):
        tree["split_conditions"] = [float(value)]
    content = json.dumps(saved).encode()
    model = small()
    model.load_model(bytearray(content))
    return model, read_model_file(content, "model.json")


def test_scores_whose_probability_rounds_to_a_half():
    bar = np.float32(with_leaves([0.0], 0.5)[1].arithmetic.base[0])
    for score, label in ((0.0, 0), (1e-8, 0), (bar, 0), (np.nextafter(bar, np.float32(1)), 1)):
        model, forest = with_leaves([score], 0.5)
        assert model.predict(X)[0] == bornagain.convert(forest).tree.predict(X)[0] == label


@pytest.mark.parametrize("prior", [1e-8, 1e-6, 0.9999999, 0.123, 0.4999, 0.77])
def test_the_starting_score_is_exact(prior):
    model, forest = with_leaves([0.0], prior)
    assert forest.arithmetic.base[1] == model.predict(X, output_margin=True)[0]


def test_random_forest_mode():
    X, y = numbers(0, 3)
    model = XGBRFClassifier(n_estimators=3, max_depth=2, n_jobs=1).fit(X, y)
    assert bornagain.load_forest(model).round_size == 9
    assert_reproduces(model, X)


def test_early_stopping(tmp_path):
    model = small(n_estimators=20, early_stopping_rounds=3)
    model.fit(X, y, eval_set=[(X, 1 - y)], verbose=False)
    booster = model.get_booster()
    model.save_model(tmp_path / "classifier.json")
    booster.save_model(tmp_path / "booster.json")
    assert (model.best_iteration, booster.num_boosted_rounds()) == (0, 4)
    for source in (model, tmp_path / "classifier.json"):
        assert bornagain.load_forest(source).n_trees == 1
        assert_reproduces(model, X, bornagain.load_forest(source))
    with pytest.raises(BornAgainError, match="n_trees=1 or n_trees=4"):
        bornagain.load_forest(tmp_path / "booster.json")
    served = xgboost.XGBClassifier()
    served.load_model(tmp_path / "booster.json")
    booster[:1].save_model(tmp_path / "best.json")
    for name, n_trees in (("booster.json", 1), ("best.json", None)):
        forest = bornagain.load_forest(tmp_path / name, n_trees=n_trees)
        assert forest.all_trees is None
        assert_reproduces(served, X, forest)
    for source, n_trees in ((booster, None), (tmp_path / "booster.json", 4)):
        forest = bornagain.load_forest(source, n_trees=n_trees)
        assert forest.n_trees == 4
        assert_reproduces(model, X, forest, lambda X: booster.predict(xgboost.DMatrix(X)) > 0.5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(encoding):
    model = small().fit(pd.DataFrame(X, columns=["größe", "b c", "d"]), y)
    text = json.dumps(document(model), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    forest = read_model_file(f"\r\n{text}\r\n".encode(encoding), "model.txt")
    assert forest.feature_names == ("größe", "b c", "d")
    assert_same_forest(forest, bornagain.load_forest(model))


@pytest.mark.parametrize("dump_format", ["text", "json"])
def test_a_dump_is_refused_with_advice(tmp_path, dump_format):
    small().fit(X, y).get_booster().dump_model(tmp_path / "dump", dump_format=dump_format)
    with pytest.raises(BornAgainError, match=r"XGBoost's dump_model.*save_model\('model.json'\)"):
        bornagain.load_forest(tmp_path / "dump")


def test_a_configuration_is_refused_with_advice():
    with pytest.raises(BornAgainError, match="configuration, which has no trees"):
        read_model_file(small().fit(X, y).get_booster().save_config().encode(), "config.json")


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (XGBRegressor(n_estimators=1, n_jobs=1), (X, y), "regressor"),
        (XGBClassifier(booster="gblinear", n_jobs=1), (X, y), "booster 'gblinear'"),
        (small(objective="count:poisson"), (X, y), "a regressor"),
        (small(), (X, np.c_[y, 1 - y]), "multi-output"),
        (small(multi_strategy="multi_output_tree"), numbers(0, 3), "multi_output_tree"),
    ],
)
def test_refused_by_name(tmp_path, model, data, message):
    model.fit(*data).save_model(tmp_path / "model.json")
    for source in (model, tmp_path / "model.json"):
        with pytest.raises(BornAgainError, match=message):
            bornagain.load_forest(source)


def test_unfitted():
    with pytest.raises(BornAgainError, match="XGBClassifier is not fitted"):
        bornagain.load_forest(small())
