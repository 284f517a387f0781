"""CatBoost's categories once rows have named them, against CatBoost's own predict."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

import bornagain
from bornagain import BornAgainError

catboost = pytest.importorskip("catboost")

from tests.readers.test_catboost import classifier, read  # noqa: E402

# The categories, of which the first decides the class, and further values to ask about.
KINDS = [
    (["own", "rent"], ["lodger", "own "]),
    (["Ely", "Ayr", "Rye"], ["Zell", 1]),
    ([1, 2, 7], [0, "1", "01", "1.0", True, -1]),
    ([0, 1], [2, False, True, "0"]),
    ([True, False], [1, 0, "1", "0"]),
    ([False, True], [1, 0]),
    (["True", "False"], [True, False, "true"]),
    (["1", "0", "01"], [True, False, 1, 0]),
    ([" Male", " Female"], ["Male", "Female"]),
    (["a", " a", "a "], ["  a"]),
    (["1.0", "2.0", "2.5"], [1, "1", "2.50"]),
    (["007", "7", "12"], [7, "07"]),
    (["nan", "None", "?"], ["NA"]),
    (["", "x"], [" "]),
]
kinds = pytest.mark.parametrize(("values", "further"), KINDS, ids=str)


def fitted(values):
    X = pd.DataFrame({"age": np.arange(60) % 7, "kind": (values * 30)[:60]})
    model = classifier(iterations=3, depth=1, cat_features=["kind"], one_hot_max_size=9)
    return X, model.fit(X, (X.kind == values[0]).astype(int))


def source_of(model, X, form, folder):
    pool = {"pool": catboost.Pool(X, cat_features=["kind"])} if form == "json" else {}
    return read(model, form, folder, **pool)


def assert_alike(ours, model, rows):
    np.testing.assert_array_equal(ours.predict(rows), model.predict(rows))


@kinds
@pytest.mark.parametrize("form", [None, "cbm", "json"])
def test_data_changes_no_decision(values, further, form, tmp_path):
    X, model = fitted(values)
    forest = source_of(model, X, form, tmp_path)
    asked = pd.DataFrame({"age": 3, "kind": pd.Series([*values, *further], dtype=object)})
    for data in (None, X, X[::-1], X[X.kind != values[0]], X[X.kind == values[0]]):
        tree = bornagain.convert(forest, "heuristic", data=data).tree
        for row in range(len(asked)):  # one by one, as pandas takes True and 1 for one value
            assert_alike(tree, model, asked.iloc[[row]])
        assert bornagain.verify(forest, tree).equivalent
    tree.save(tmp_path / "tree.json")
    assert_alike(bornagain.load_tree(tmp_path / "tree.json"), model, X)


@kinds
def test_a_table_file_is_read_in_the_form_that_the_model_knows(values, further, tmp_path):
    X, model = fitted(values)
    forest = read(model, "cbm", tmp_path)
    X.to_csv(tmp_path / "rows.csv", index=False)
    for each in (forest, bornagain.load_forest(forest, data=X)):
        rows = bornagain.load_table(tmp_path / "rows.csv", each)
        # These are read as missing, unless a tree tests them.
        assert set(X.kind[rows.kind.isna()]) <= {"", "None", "nan"}
        rows = rows.dropna()
        tree = bornagain.convert(each, "heuristic", data=rows).tree
        np.testing.assert_array_equal(tree.predict(rows), model.predict(X.loc[rows.index]))


@pytest.mark.parametrize("values", [[1, 2, 7], ["1.0", "2.0", "2.5"]], ids=str)
def test_floats_stand_for_the_category_that_the_model_knows(values, tmp_path):
    X, model = fitted(values)
    floats = X.astype({"kind": float})
    forest = read(model, "cbm", tmp_path)
    for each in (forest, bornagain.convert(forest, "heuristic", data=floats).tree):
        np.testing.assert_array_equal(each.predict(floats), model.predict(X))
        assert_alike(each, model, X)


def test_a_float_that_may_be_two_categories_is_refused():
    X = pd.DataFrame({"kind": ["1", "1.0", "x", "y"] * 10})
    model = classifier(cat_features=["kind"], one_hot_max_size=9).fit(X, [0, 1, 2, 2] * 10)
    with pytest.raises(BornAgainError, match=r"no category 1\.0"):
        bornagain.load_forest(model).predict(pd.DataFrame({"kind": [1.0]}))


def test_a_tree_without_names_is_a_model_that_data_can_name():
    X, model = fitted(["Ely", "Ayr", "Rye"])
    for method in ("heuristic", "exact"):
        blind = bornagain.convert(model, method).tree
        assert_alike(bornagain.load_forest(blind, data=X), model, X)


@pytest.mark.parametrize(
    "step", [SimpleImputer(strategy="most_frequent"), OrdinalEncoder(dtype=int)]
)
def test_behind_a_step(step):
    X = pd.DataFrame({"kind": ["Ely", "Ayr", "Rye"] * 20})
    steps = make_column_transformer((step, ["kind"]))
    model = make_pipeline(steps, classifier(depth=1, cat_features=[0], one_hot_max_size=9))
    model.fit(X, (X.kind == "Ely").astype(int))
    assert_alike(bornagain.convert(model, "heuristic", data=X).tree, model, X)


def test_none_behind_an_imputer_is_refused_as_catboost_refuses_it():
    X = pd.DataFrame({"kind": pd.Series(["None", "Ayr", np.nan] * 20, dtype=object)})
    filled = SimpleImputer(strategy="constant", fill_value="gap")
    model = make_pipeline(filled, classifier(cat_features=[0], one_hot_max_size=9))
    model.fit(X, [0, 1, 2] * 20)
    forest, row = bornagain.load_forest(model, data=X), pd.DataFrame({"kind": [None]})
    np.testing.assert_array_equal(forest.predict(X), model.predict(X).ravel())
    with pytest.raises((catboost.CatBoostError, TypeError)):
        model.predict(row)
    with pytest.raises(BornAgainError, match="is None in row 1"):
        forest.predict(row)
