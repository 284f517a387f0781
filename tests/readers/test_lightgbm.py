import json
import re

import lightgbm
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMClassifier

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
SMALL = {"n_estimators": 3, "num_leaves": 4, "min_child_samples": 3, "n_jobs": 1, "verbose": -1}


def small(**options):
    return LGBMClassifier(**SMALL | options)


def from_text(text):
    return read_model_file(text.encode(), "model.txt")


@pytest.mark.parametrize("n_classes", [2, 3])
@settings(max_examples=25)
@given(
    seed=seeds,
    gaps=st.sampled_from([0, 0.15]),
    container=containers | st.just("txt"),
    options=st.fixed_dictionaries(
        {
            "n_estimators": st.integers(1, 4),
            "num_leaves": st.integers(2, 6),
            "boosting_type": st.sampled_from(["gbdt", "dart", "rf"]),
        },
        optional={
            "zero_as_missing": st.just(True),
            "use_missing": st.booleans(),
            "sigmoid": st.just(0.7),
            "min_child_samples": st.sampled_from([10, 100]),
        },
    ),
)
def test_equals_lightgbm(n_classes, seed, gaps, container, options):
    X, y = numbers(seed, n_classes, gaps)
    if options["boosting_type"] == "rf":
        options |= {"subsample": 0.8, "subsample_freq": 1}
        options.pop("min_child_samples", None)
    model = small(**options).fit(X, y)
    text = model.booster_.model_to_string()
    forest = from_text(text) if container == "txt" else loaded(model, container)
    own = " ".join(re.findall(r"^threshold=(.*)", text, re.MULTILINE)).split()
    rows = assert_reproduces(model, X, forest, extra=[*own, 1e-35, -1e-35])
    scores = forest.evaluate(rows)[1]
    if n_classes == 2:
        raw = model.predict(rows, raw_score=True)
        np.testing.assert_array_equal(scores[:, 1], raw / forest.arithmetic.divisor)
    else:
        np.testing.assert_array_equal(scores, model.predict_proba(rows))


def test_scores_whose_probability_rounds_to_a_half():
    text = small(n_estimators=1, min_child_samples=100).fit(X, y).booster_.model_to_string()
    text = re.sub(r"tree_sizes=.*\n", "", text)
    bar = from_text(text).arithmetic.base[0]
    for score, label in ((0.0, 0), (1e-17, 0), (bar, 0), (float(np.nextafter(bar, 1)), 1)):
        edited = re.sub(r"leaf_value=.*", f"leaf_value={score!r}", text)
        probability = lightgbm.Booster(model_str=edited).predict(X)[0]
        assert np.argmax([1 - probability, probability]) == label
        assert bornagain.convert(from_text(edited)).tree.predict(X)[0] == label


@pytest.mark.parametrize("container", [None, "pkl", "joblib", "skops"])
def test_a_fitted_classifier_keeps_its_labels(container):
    model = small(objective="cross_entropy").fit(X, np.array(["yes", "no"])[y])
    assert_reproduces(model, X, loaded(model, container))


def test_a_booster_stops_at_its_best_iteration():
    booster = lightgbm.train(
        {"objective": "binary", "verbose": -1, "num_threads": 1, "min_data_in_leaf": 3},
        lightgbm.Dataset(X, y),
        valid_sets=[lightgbm.Dataset(X, 1 - y)],
        callbacks=[lightgbm.early_stopping(3, verbose=False)],
        keep_training_booster=True,
    )
    assert (booster.best_iteration, booster.num_trees()) == (1, 4)
    for forest in (loaded(booster, "pkl"), from_text(booster.model_to_string())):
        assert forest.n_trees == 1
        assert_reproduces(booster, X, forest, lambda X: booster.predict(X) > 0.5)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \n\n"])
def test_files_as_people_save_them(encoding, line_end):
    model = small().fit(pd.DataFrame(X, columns=["größe", "b", "c"]), y)
    text = model.booster_.model_to_string().replace("\n", line_end)
    forest = read_model_file(text.encode(encoding), "model")
    assert forest.feature_names == ("größe", "b", "c")
    assert_same_forest(forest, bornagain.load_forest(model.booster_))


def test_a_dump_is_refused_with_advice():
    with pytest.raises(BornAgainError, match=r"LightGBM's dump_model.*save_model\('model.txt'\)"):
        from_text(json.dumps(small().fit(X, y).booster_.dump_model()))


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (small(objective="multiclassova"), numbers(0, 3), "objective multiclassova"),
        (small(linear_tree=True), (X, y), "linear trees"),
    ],
)
def test_refused_by_name(model, data, message):
    model.fit(*data)
    with pytest.raises(BornAgainError, match=message):
        bornagain.load_forest(model)
    with pytest.raises(BornAgainError, match=message):
        from_text(model.booster_.model_to_string())


def test_stopping_during_prediction_is_refused():
    with pytest.raises(BornAgainError, match="pred_early_stop"):
        bornagain.load_forest(small(pred_early_stop=True).fit(X, y))


def test_spaces_in_column_names_still_match():
    frame = pd.DataFrame(X, columns=["bill length (mm)", "b", "body mass"])
    model = small().fit(frame, y)
    tree = bornagain.convert(model, "heuristic", data=frame).tree
    np.testing.assert_array_equal(tree.predict(frame.iloc[:, ::-1]), model.predict(frame))
