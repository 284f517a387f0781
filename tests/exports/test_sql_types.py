"""The SQL on columns of the types and names that users' tables have, against the model itself."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.exports.branches import comparisons
from bornagain.exports.python import condition as python_condition
from bornagain.exports.python import python_module
from bornagain.exports.sql_conditions import condition
from bornagain.model.features import Domain, Feature
from bornagain.model.region import Region
from tests.exports.trees import MIXED, as_values, build, probes, random_tree


def table(n_rows=300):
    generator = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "body mass": generator.normal(size=n_rows).round(1),
            "is member": generator.random(n_rows) < 0.5,
            "Select": generator.integers(0, 5, n_rows),
            "never used": False,
        }
    )
    X["body mass"] = X["body mass"].mask(generator.random(n_rows) < 0.2)
    return X, ((X["body mass"].fillna(1) > 0.3) ^ X["is member"] ^ (X["Select"] > 3)).astype(int)


def lightgbm():
    module = pytest.importorskip("lightgbm")
    return module.LGBMClassifier(n_estimators=4, learning_rate=0.5, num_leaves=8, verbose=-1)


def forest():
    return RandomForestClassifier(3, max_depth=4, random_state=0)


@pytest.fixture(scope="module", params=[forest, lightgbm])
def fitted(request):
    X, y = table()
    model = request.param().fit(X, y)
    return model, X, bornagain.convert(model, "heuristic", data=X).tree


@pytest.mark.parametrize(
    ("number", "truth", "gap"),
    [
        ("DOUBLE PRECISION", "BOOLEAN", math.nan),
        ("DOUBLE PRECISION", "INTEGER", None),
        ("NUMERIC(9, 1)", "DOUBLE PRECISION", None),
    ],
)
def test_booleans_nan_and_spaces_in_names(database, fitted, number, truth, gap):
    model, X, tree = fitted
    stored = X if truth == "BOOLEAN" else X.astype({"is member": int, "never used": int})
    rows = stored.astype(object).where(X.notna(), gap).to_numpy().tolist()
    found = database.run(tree, rows, [number, truth, "SMALLINT", truth], list(X))
    assert found == model.predict(X).tolist()
    assert set(found) == {0, 1}


def test_python_takes_the_datas_own_names(fitted):
    model, X, tree = fitted
    assert list(tree.feature_names) == list(X)
    without_data = bornagain.convert(bornagain.load_forest(model, missing=[0]), "heuristic").tree
    for each in (tree, without_data):
        exec(python_module(each), module := {})
        assert list(map(module["predict"], X.to_dict("records"))) == model.predict(X).tolist()


def test_a_column_of_float32_is_compared_in_double_precision(database):
    cuts = np.random.default_rng(0).normal(size=60).round(3)
    shape = 0
    for position, cut in enumerate(np.unique(cuts).tolist(), 1):
        shape = (0, cut, False, shape, position % 2)
    tree, near = build(Domain((Feature("x"),)), shape), cuts.astype(np.float32)
    rows = np.concatenate([near, np.nextafter(near, 9), np.nextafter(near, -9)]).astype(float)
    found = database.run(tree, rows[:, None].tolist(), ["REAL"])
    assert found == tree.predict(rows[:, None]).tolist()


@pytest.mark.parametrize(
    ("categories", "kind", "values"),
    [
        ((False, True), "BOOLEAN", [False, True, None]),
        ((False, True), "INTEGER", [0, 1, None, 2]),
        ((False, True), "DOUBLE PRECISION", [0.0, 1.0, math.nan, 0.5]),
        ((False, True), "TEXT", ["False", "TRUE", None, "maybe"]),
        ((0, 2.5), "DOUBLE PRECISION", [0.0, 2.5, math.nan, 1.0]),
        ((2**60, 2**60 + 1), "BIGINT", [2**60, 2**60 + 1, None, 2**60 + 2]),
        ((7, "many"), "TEXT", ["7", "many", None, "8"]),
    ],
)
def test_categories_of_any_type(database, categories, kind, values):
    domain = Domain((Feature("x", "categorical", categories, missing=True),))
    tree = build(domain, (0, 0, False, 0, (0, 1, False, 1, 2)), ("first", "second", "missing"))
    expected = [*tree.classes, None][: len(values)]
    assert database.run(tree, [[value] for value in values], [kind]) == expected


def test_classes_that_mix_types_are_text(database):
    tree = build(Domain((Feature("x"),)), (0, 0.0, False, 0, 1), (1, "more"))
    assert database.run(tree, [[0], [1]]) == ["1", "more"]


@pytest.mark.parametrize("feature", [Feature("x"), Feature("x", "categorical", (0, 1))])
def test_sqlite_gives_no_answer_for_a_word_among_numbers(sqlite, feature):
    assert sqlite.run(build(Domain((feature,)), 1), [[0], ["tall"]], [""]) == ["yes", None]


@pytest.mark.parametrize(
    "within",
    [
        {"length": (-0.3, 1.1), "island": ["Dream", None]},
        {"weight": None, "size": ["S", "L", "XL"]},
        {"weight": (-1, 0.7), "smoker": [True], "island": ["Biscoe", "Dream", "Torgersen"]},
    ],
)
def test_the_conditions_of_a_region_hold_just_inside_it(database, within):
    region = Region.parse(MIXED, within)
    rows = probes(random_tree(1, within))
    values, inside = as_values(MIXED, rows), region.contains(rows).tolist()
    tests = [
        each for i in region.narrowed for each in comparisons(MIXED.features[i], region.spans[i])
    ]
    query = f"({' AND '.join(map(condition, tests))}) IS TRUE"
    code = " and ".join(f"({python_condition(test)})" for test in tests)
    assert set(inside) == {False, True}
    assert database.select(query, MIXED.names, values) == inside
    assert [eval(code, {"x": dict(zip(MIXED.names, row, strict=True))}) for row in values] == inside


def test_a_saved_tree_remembers_its_booleans(fitted, tmp_path):
    fitted[2].save(tmp_path / "tree.json")
    features = bornagain.load_tree(tmp_path / "tree.json").domain.features
    assert [feature.name for feature in features if feature.boolean] == ["is member", "never used"]
