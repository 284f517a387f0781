"""LightGBM saves the names of categories, but not the columns that they belong to."""

import lightgbm
import numpy as np
import pandas as pd
import pytest

import bornagain
from bornagain import BornAgainError
from bornagain.readers.models import read_model


def graded(grades, n_regions=4):
    """`region` is a declared category without names. `grade` has names, and is a number."""
    random = np.random.default_rng(0)
    grade = pd.Categorical(random.choice(grades, 400), grades, ordered=True)
    X = pd.DataFrame({"region": random.integers(0, n_regions, 400), "grade": grade})
    y = (X.grade >= grades[2]) != (X.region == 1)
    model = lightgbm.LGBMClassifier(n_estimators=8, verbose=-1, n_jobs=1)
    return X, model.fit(X, y, categorical_feature=["region"])


@pytest.mark.parametrize("form", ["object", "file"])
@pytest.mark.parametrize(
    "grades", [[1, 2, 3, 4, 5], [10, 20, 30, 40], [3, 2, 1, 0], [*"ABCDE"], [*"ABCD"]], ids=str
)
def test_rows_settle_which_column_has_the_names(grades, form, tmp_path):
    X, model = graded(grades)
    model.booster_.save_model(tmp_path / "model.txt")
    source = model if form == "object" else tmp_path / "model.txt"
    with pytest.raises(BornAgainError, match=r"among 'region', 'grade'.*data=X"):
        bornagain.load_forest(source)
    forest = bornagain.load_forest(source, data=X)
    assert forest.domain.features[1].categories == tuple(grades)
    tree = bornagain.convert(forest, "heuristic").tree
    np.testing.assert_array_equal(tree.predict(X), model.predict(X))
    np.testing.assert_array_equal(read_model(source, tree.domain).predict(X), model.predict(X))


@pytest.mark.parametrize(
    "grades", [[1, 2, 3, 4, 5], [10, 20, 30, 40], [*"ABCDE"], [*"ABCD"]], ids=str
)
def test_the_values_of_a_table_file_settle_it_too(grades, tmp_path):
    X, model = graded(grades)
    X.to_csv(tmp_path / "rows.csv", index=False)
    rows = bornagain.load_table(tmp_path / "rows.csv", model)
    forest = bornagain.load_forest(model, data=rows)
    np.testing.assert_array_equal(forest.predict(rows), model.predict(X))


def test_values_that_fit_both_columns_settle_nothing():
    X, model = graded([3, 2, 1, 0])
    with pytest.raises(BornAgainError, match="does not show which columns"):
        bornagain.load_forest(model, data=X.astype(int))


@pytest.mark.parametrize("names", [["f", "m", "x"], [0, 1], [False, True], [1, 2, 3]], ids=str)
def test_a_flag_beside_an_ordinary_category_column_is_no_obstacle(names):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"flag": random.integers(0, 2, 300)})
    X["kind"] = pd.Categorical(random.choice(names, 300))
    model = lightgbm.LGBMClassifier(n_estimators=8, verbose=-1, n_jobs=1)
    model.fit(X, (X.flag == 1) & (X.kind == names[0]))
    np.testing.assert_array_equal(bornagain.load_forest(model).predict(X), model.predict(X))


def test_a_flag_beside_two_named_categories_needs_rows():
    """The file is the same as if the flag were an ordered category, and `kind` a declared one."""
    random = np.random.default_rng(0)
    X = pd.DataFrame({"flag": random.integers(0, 2, 300)})
    X["kind"] = pd.Categorical(random.choice(["f", "m"], 300))
    model = lightgbm.LGBMClassifier(n_estimators=8, verbose=-1, n_jobs=1)
    model.fit(X, (X.flag == 1) & (X.kind == "f"))
    with pytest.raises(BornAgainError, match=r"among 'flag', 'kind'.*data=X"):
        bornagain.load_forest(model)
    for rows in X, X.astype({"kind": str}):
        tree = bornagain.convert(model, data=rows).tree
        np.testing.assert_array_equal(tree.predict(rows), model.predict(X))
    assert bornagain.explain(model, X.iloc[:1]).prediction == model.predict(X.iloc[:1])[0]
    assert bornagain.verify(model, tree)
