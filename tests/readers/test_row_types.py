"""Rows in the forms that change what a library decides: sparse, integers and narrow floats."""

import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)
from xgboost import XGBClassifier

import bornagain
from bornagain import BornAgainError
from tests.readers.sources import assert_reproduces, birds, loaded

pytestmark = pytest.mark.filterwarnings("ignore:X does not have valid feature names")

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(400, 3)).round(1), columns=["a", "b", "c"])
y = (X.a + X.b * X.c + rng.normal(0, 0.3, 400) > 0).astype(int)
NARROW = (X * 3.7 + 11).astype("float32")


def assert_exact(model, rows, container=None):
    forest, expected = loaded(model, container), model.predict(rows)
    np.testing.assert_array_equal(forest.predict(rows), expected)
    tree = bornagain.convert(forest, "heuristic", data=rows).tree
    np.testing.assert_array_equal(tree.predict(rows), expected)
    return tree


def sparse_case():
    rows = sparse.csr_matrix(np.where(X.abs() < 0.7, 0, X))
    rows.data[::7] = 0  # a zero that is stored is a zero
    return rows, (X.a.abs() < 0.7).astype(int)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_matrix, sparse.csr_array])
@pytest.mark.parametrize("container", [None, "joblib"])
def test_xgboost_takes_what_a_sparse_matrix_leaves_out_for_missing(form, container, tmp_path):
    rows, labels = sparse_case()
    model = XGBClassifier(n_estimators=4, max_depth=2).fit(rows, labels)
    assert (model.predict(rows) != model.predict(rows.toarray())).any()
    tree = assert_exact(model, form(rows), container)
    np.testing.assert_array_equal(tree.predict(rows.toarray()), model.predict(rows.toarray()))
    tree.save(tmp_path / "tree.json")
    saved = bornagain.load_tree(tmp_path / "tree.json")
    np.testing.assert_array_equal(saved.predict(rows), model.predict(rows))


def test_sparse_rows_for_xgboost_behind_a_pipeline_are_refused():
    rows, labels = sparse_case()
    model = make_pipeline(MaxAbsScaler(), XGBClassifier(n_estimators=2)).fit(rows, labels)
    with pytest.raises(BornAgainError, match="sparse matrix"):
        bornagain.load_forest(model).predict(rows)


def large_integers():
    rows = 2**30 + np.random.default_rng(0).integers(0, 300, (300, 2))
    return rows, rows[:, 0] > 2**30 + 100


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, np.ndarray.tolist, np.float64])
def test_lightgbm_rounds_an_array_of_integers(form):
    rows, labels = large_integers()
    model = LGBMClassifier(n_estimators=5, verbose=-1).fit(rows.astype(float), labels)
    assert (model.predict(rows) != model.predict(rows.astype(float))).any()
    assert_exact(model, form(rows))


def test_large_integers_for_lightgbm_behind_a_pipeline_are_refused():
    rows, labels = large_integers()
    columns = make_column_transformer(("passthrough", [0, 1]))
    model = make_pipeline(columns, LGBMClassifier(n_estimators=5, verbose=-1))
    forest = bornagain.load_forest(model.fit(rows.astype(float), labels))
    with pytest.raises(BornAgainError, match="integers to float32"):
        forest.predict(rows)
    np.testing.assert_array_equal(forest.predict(rows * 1.0), model.predict(rows * 1.0))


STEPS = {
    "standard": lambda: [StandardScaler()],
    "minmax": lambda: [MinMaxScaler(clip=True)],
    "robust": lambda: [RobustScaler()],
    "maxabs": lambda: [MaxAbsScaler()],
    "chain": lambda: [SimpleImputer(), StandardScaler(), MinMaxScaler()],
    "columns": lambda: [
        make_column_transformer((StandardScaler(), ["a", "b"]), remainder="passthrough"),
        RobustScaler(),
    ],
}


@pytest.mark.parametrize("steps", STEPS)
@pytest.mark.parametrize("fitted_on", ["float32", "float64"])
@pytest.mark.parametrize(
    "types", ["float32", {"a": "float32", "b": "int16"}, {"a": "float32", "b": "float64"}], ids=str
)
def test_a_scaler_computes_in_the_type_of_the_rows(steps, fitted_on, types):
    model = make_pipeline(*STEPS[steps](), XGBClassifier(n_estimators=8, max_depth=4))
    model.fit(NARROW.astype(fitted_on), y)
    rows = NARROW.astype(types)
    forest, encoded = bornagain.load_forest(model).with_data(rows)
    assert forest.checked_rows == len(rows)
    # The scores show a row on the wrong side of any threshold, also where its class stays.
    scores = forest.evaluate(encoded)[1][:, 1]
    np.testing.assert_array_equal(scores, model.predict(rows, output_margin=True))


@pytest.fixture(scope="module")
def scaled():
    model = make_pipeline(StandardScaler(), XGBClassifier(n_estimators=6, max_depth=4))
    model.fit(NARROW, y)
    assert (model.predict(NARROW) != model.predict(NARROW.astype(float))).any()
    return model


@pytest.mark.parametrize("container", [None, "joblib", "skops"])
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_the_tree_is_for_the_type_of_its_data(scaled, container, dtype):
    assert_exact(scaled, NARROW.astype(dtype), container)


def test_what_was_read_for_float64_refuses_float32_rows_near_a_threshold(scaled, tmp_path):
    tree = bornagain.convert(scaled, "heuristic").tree
    far = NARROW + np.float32(0.1)
    tree.save(tmp_path / "tree.json")
    pickled = pickle.loads(pickle.dumps(bornagain.load_forest(scaled)))
    for read in (tree, pickled, bornagain.load_forest(tmp_path / "tree.json")):
        with pytest.raises(BornAgainError, match="is float32, and in row"):
            read.predict(NARROW)
        np.testing.assert_array_equal(read.predict(far), scaled.predict(far))


def test_the_vote_and_the_number_of_trees_survive_reading_for_float32():
    model = make_pipeline(StandardScaler(), RandomForestClassifier(5, max_depth=3, random_state=0))
    inner = model.fit(NARROW, y)[0].transform(NARROW)
    votes = sum(tree.predict(inner) for tree in model[1].estimators_[:3])
    forest = bornagain.load_forest(model, vote="hard", n_trees=3)
    np.testing.assert_array_equal(forest.predict(NARROW), votes >= 2)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, "int8", bool, int, np.float16])
@pytest.mark.parametrize("container", [None, "pkl", "skops"])
def test_ordinal_codes_are_held_in_the_encoders_type(dtype, container):
    rows = pd.DataFrame({"c": [f"k{number:03}" for number in range(300)]})
    model = make_pipeline(OrdinalEncoder(dtype=dtype), RandomForestClassifier(3, random_state=0))
    model.fit(rows, rows.c > "k150")
    np.testing.assert_array_equal(loaded(model, container).predict(rows), model.predict(rows))


@pytest.mark.parametrize("last", [[], [MaxAbsScaler()], [StandardScaler(with_mean=False)]], ids=str)
def test_lightgbm_takes_tiny_numbers_for_zero_in_an_imputers_sparse_output(last):
    rows, labels = birds(0)
    parts = (OneHotEncoder(), ["island"]), ("passthrough", ["mass", "bill", "clutch"])
    model = make_pipeline(
        make_column_transformer(*parts, sparse_threshold=1.0),
        SimpleImputer(),
        *last,
        LGBMClassifier(n_estimators=3, min_child_samples=3, verbose=-1),
    )
    assert_reproduces(model.fit(rows, labels), rows, convert=False)
