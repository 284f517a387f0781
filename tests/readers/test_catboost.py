import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import bornagain
from bornagain import BornAgainError
from bornagain.model.origin import Origin
from bornagain.readers.models import read_model_file
from tests.readers.sources import WRITERS, assert_reproduces, birds, loaded, numbers, seeds

catboost = pytest.importorskip("catboost", reason="CatBoost has no build for this Python")

one_of = st.sampled_from
policies = one_of(["SymmetricTree", "Depthwise", "Lossguide"])
FORMS = [None, "json", "cbm", *WRITERS]


def classifier(**options):
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    return catboost.CatBoostClassifier(**{"iterations": 4, "depth": 3} | quiet | options)


def read(model, form, folder, **options):
    if form not in ("json", "cbm"):
        return loaded(model, form)
    model.save_model(str(folder / "model"), format=form, **options)
    return bornagain.load_forest(folder / "model")


def flat(model):
    return lambda rows: model.predict(rows).ravel()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("catboost")


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=6)
@given(seeds, st.integers(2, 3), one_of([0, 0.2]), one_of(["Min", "Max"]), policies, st.data())
def test_numbers(form, folder, seed, n_classes, gaps, nan_mode, policy, data):
    X, y = numbers(seed, n_classes, gaps)
    labels = np.array(data.draw(one_of([[0, 1, 2], ["b", "a", "c"], [7, 3, 5], [1.5, 2.5, 4.0]])))
    model = classifier(nan_mode=nan_mode, grow_policy=policy).fit(X, labels[y])
    forest, borders = read(model, form, folder), np.concatenate([*model.get_borders().values()])
    assert forest.origin is (Origin.FILE if form else Origin.MODEL)
    assert_reproduces(model, X, forest, flat(model), borders)


@pytest.mark.parametrize("form", ["json", "cbm"])
@pytest.mark.parametrize(
    ("options", "n_classes"),
    [
        ({"loss_function": "CrossEntropy"}, 2),
        ({"loss_function": "Focal:focal_alpha=0.3;focal_gamma=2"}, 2),
        ({"loss_function": "MultiClass"}, 2),
        ({"loss_function": "MultiClassOneVsAll"}, 3),
        ({"loss_function": "MultiClass", "classes_count": 5}, 3),
        ({"class_names": [2, 0, 1]}, 3),
        ({"class_names": [1, 0]}, 2),
        ({"target_border": 1.5, "loss_function": "Logloss"}, 3),
        ({"boost_from_average": True, "class_weights": [1, 3]}, 2),
        ({"ignored_features": [1]}, 2),
    ],
    ids=str,
)
def test_options(form, folder, options, n_classes):
    X, y = numbers(1, n_classes)
    model = classifier(**options).fit(X, 2 * y if "classes_count" in options else y)
    assert_reproduces(model, X, read(model, form, folder), flat(model), convert=False)


@pytest.mark.parametrize("form", ["json", "cbm"])
def test_its_own_scale_bias_and_cut_off_and_ties(form, folder):
    X, y = numbers(0)
    model = classifier().fit(X, y)
    model.set_leaf_values(
        np.random.default_rng(0).integers(-1, 2, len(model.get_leaf_values())) / 4
    )
    assert (model.predict(X, prediction_type="RawFormulaVal") == 0).any()
    assert_reproduces(model, X, read(model, form, folder))
    model.set_scale_and_bias(0.7, -0.2)
    model.set_probability_threshold(0.4)
    assert_reproduces(model, X, read(model, form, folder))


def test_a_cut_off_on_each_probability():
    X, y = numbers(0)
    model = classifier().fit(X, y)
    chances = model.predict_proba(X)[:, 1]
    for cut in np.unique(chances)[::3]:
        for threshold in (cut, np.nextafter(cut, 1)):
            forest = bornagain.load_forest(model, threshold=float(threshold))
            np.testing.assert_array_equal(forest.predict(X), chances >= threshold)


@pytest.mark.parametrize(
    ("form", "loss"),
    [
        (None, "RMSE"),
        ("json", "MAE"),
        ("pkl", "Quantile"),
        (None, "MAPE"),
        (None, "LogCosh"),
        (None, "Huber:delta=1"),
        (None, "Expectile:alpha=0.3"),
    ],
)
def test_a_regressor_in_bands(form, loss, folder):
    X, y = numbers(0, 9)
    model = catboost.CatBoostRegressor(**classifier(loss_function=loss).get_params()).fit(X, y)
    edges, path = np.unique(model.predict(X))[2::4], folder / "regressor"
    if form == "json":
        model.save_model(str(path), format=form)
    elif form:
        path.write_bytes(WRITERS[form](model))
    forest = bornagain.load_forest(path if form else model, bands=edges)
    np.testing.assert_array_equal(forest.decide(X), edges.searchsorted(model.predict(X), "right"))


def test_in_a_pipeline():
    X, y = numbers(0, gaps=0.1)
    model = make_pipeline(SimpleImputer(), StandardScaler(), classifier()).fit(X, y)
    assert_reproduces(model, X, loaded(model, "joblib"))


def with_categories(seed, n_classes=2, **options):
    X, y = birds(seed, n_classes)
    X = X.drop(columns="name").astype({"clutch": int})
    options = {"cat_features": ["island", "clutch"], "one_hot_max_size": 9} | options
    return classifier(**options).fit(X, y), X


@settings(max_examples=12)
@given(seeds, st.integers(2, 3), policies, one_of(FORMS))
def test_one_hot_categories(folder, seed, n_classes, policy, form):
    model, X = with_categories(seed, n_classes, grow_policy=policy)
    forest = read(model, form, folder)
    assert forest.origin is (Origin.FILE if form else Origin.MODEL)
    for rows in (X, X.assign(island="Elsewhere"), X.assign(clutch=77)):
        np.testing.assert_array_equal(forest.predict(rows), flat(model)(rows))
    named = forest.with_data(X)[0]
    assert set(named.domain.features[0].categories) == set(X.island)
    assert_reproduces(model, X, named, flat(model))


def test_categories_of_every_length_and_alphabet():
    names = [("Ærø 島 abcdefgh" * 20)[:size] for size in (*range(0, 60), 100, 101, 200)]
    rows = [[name] for name in names * 3]
    model = classifier(iterations=40, depth=6, cat_features=[0], one_hot_max_size=99)
    model.fit(rows, np.arange(len(rows)) % len(names) % 2)
    forest = bornagain.load_forest(model)
    assert len(forest.domain.features[0].categories) > 40
    assert not forest.with_data(rows)[0].domain.features[0].has_unnamed


def test_names_come_from_the_data_or_from_the_file(folder):
    model, X = with_categories(0)
    blind = bornagain.convert(model, method="heuristic").tree
    np.testing.assert_array_equal(blind.predict(X), model.predict(X))
    with pytest.raises(BornAgainError, match=r"only a hash .* with data"):
        blind.save(folder / "tree.sql")
    tree = bornagain.convert(model, data=X, method="heuristic").tree
    tree.save(folder / "tree.sql")
    assert bornagain.verify(model, tree).equivalent
    forest = read(model, "json", folder, pool=catboost.Pool(X, cat_features=[0, 2]))
    assert set(forest.domain.features[0].categories) <= set(X.island)
    np.testing.assert_array_equal(forest.predict(X), model.predict(X))


def test_cases_give_their_own_names():
    model, X = with_categories(0, iterations=3, depth=2)
    rows = X.drop_duplicates(["island", "clutch"])
    changed = pd.DataFrame(each.row for each in bornagain.find_changes(model, rows))
    assert set(changed.island) <= set(X.island)
    assert (model.predict(changed) != model.predict(rows)).all()


def test_two_versions_agree_whichever_knows_the_names():
    model, X = with_categories(0)
    named = bornagain.load_forest(model).with_data(X)[0]
    assert bornagain.verify(model, named).equivalent
    assert bornagain.verify(named, model).equivalent


@pytest.mark.parametrize("form", [None, "json", "cbm"])
def test_category_statistics_are_refused_by_name(form, folder):
    model, _ = with_categories(0, one_hot_max_size=2, iterations=20)
    with pytest.raises(BornAgainError, match=r"CTRs\) of .*'island'.* one_hot_max_size"):
        read(model, form, folder)


def test_damaged_files_are_refused_or_read_and_never_crash(folder):
    model, _ = with_categories(0, grow_policy="Depthwise")
    read(model, "cbm", folder)
    content, rng = (folder / "model").read_bytes(), np.random.default_rng(0)
    with pytest.raises(BornAgainError, match="cut short"):
        read_model_file(content[:-100], "model.cbm")
    refused = 0
    for at in rng.integers(len(content) - 1500, len(content), 100):
        try:
            read_model_file(content[:at] + b"\xff" + content[at + 1 :], "model.cbm")
        except BornAgainError:
            refused += 1
    assert refused
    read(model, "json", folder)
    document = json.loads((folder / "model").read_text())
    document["trees"][0]["novelty"] = 1
    with pytest.raises(BornAgainError, match="'novelty' in a CatBoost tree"):
        read_model_file(json.dumps(document).encode(), "model.json")
