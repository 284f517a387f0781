"""Exports on the user's own table: only the columns needed, in the table's spellings and types."""

import runpy
import sqlite3
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain
from bornagain import BornAgainError
from bornagain.exports.sql import sql_expression
from bornagain.model.features import Domain, Feature
from bornagain.model.guarantee import Claim, Status
from tests.exports.databases import DATABASES
from tests.exports.test_programs import run_python
from tests.exports.test_rules import leaves_as_rules
from tests.exports.trees import MIXED, build


@pytest.fixture(params=["python", *DATABASES])
def answers(request, tmp_path):
    """What the saved program of a tree or of rules gives on a table."""

    def run(result, table, **options):
        if request.param == "python":
            result.save(tmp_path / "saved.py", **options)
            predict = runpy.run_path(str(tmp_path / "saved.py"))["predict"]
            return list(map(predict, table.to_dict("records")))
        result.save(tmp_path / "saved.sql", **options)
        rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
        query = (tmp_path / "saved.sql").read_text("utf-8")
        return request.getfixturevalue(request.param).select(query, list(map(str, table)), rows)

    return run


def forest():
    return RandomForestClassifier(3, max_depth=3, max_features=None, random_state=0)


def lightgbm():
    return pytest.importorskip("lightgbm").LGBMClassifier(
        n_estimators=5, learning_rate=0.5, verbose=-1
    )


def people(cities=("Ayr", "New York", "Rye")):
    generator = np.random.default_rng(0)
    X = pd.DataFrame({"age": generator.integers(18, 70, 300), "noise": generator.random(300)})
    X["city"] = generator.choice(cities, 300)
    return X, ((X.city == cities[1]) | (X.age > 60)).astype(int)


@cache
def small_tree():
    X, y = people()
    encoder = make_column_transformer((OneHotEncoder(), ["city"]), remainder="passthrough")
    model = make_pipeline(encoder, forest()).fit(X, y)
    return model, X, bornagain.convert(model, "approximate", data=X, max_leaves=3).tree


def test_an_approximate_tree_needs_only_the_columns_that_it_tests(answers):
    model, X, tree = small_tree()
    expected = model.predict(X).tolist()
    assert tree.required_features == ("age", "city")
    for table in (X[["city", "age"]], X.assign(noise=np.nan), X.assign(noise="loud")):
        assert tree.predict(table).tolist() == answers(tree, table) == expected


def test_scikit_learn_and_the_report_need_only_those_too(tmp_path):
    model, X, tree = small_tree()
    few = X[["city", "age"]]
    assert (tree.to_sklearn().predict(tree.sklearn_inputs(few)) == model.predict(X)).all()
    assert (tree.sklearn_inputs(X).noise == X.noise).all()
    tree.save(tmp_path / "report.html", data=few, labels=model.predict(X))
    assert "noise is" not in (tmp_path / "report.html").read_text("utf-8")
    assert run_python(tree, X.to_numpy().tolist()) == model.predict(X).tolist()
    with pytest.raises(BornAgainError, match="no column 'age'"):
        tree.predict(X[["city"]])


def test_an_approximate_tree_needs_the_columns_of_its_region_and_a_leaf_needs_none(answers):
    claim = Claim(Status.APPROXIMATE)
    table = pd.DataFrame({"length": [0.5]})
    leaf, inside = (replace(build(MIXED, 1, within=w), claim=claim) for w in (None, {0: (0, 1)}))
    assert (leaf.required_features, inside.required_features) == ((), ("length",))
    assert answers(leaf, table) == answers(inside, table) == leaf.predict(table).tolist() == ["yes"]


def test_rules_do_without_an_untested_column_but_check_it_if_it_is_there(tmp_path):
    rules = leaves_as_rules(build(MIXED, (0, 0.5, False, 0, 1)), 1)
    rules.save(tmp_path / "rules.py")
    predict = runpy.run_path(str(tmp_path / "rules.py"))["predict"]
    rows = [{"length": 0}, {"length": 1, "size": "M"}, {"length": 1, "size": "XS"}]
    assert (
        [rules.predict(row)[0] for row in rows] == list(map(predict, rows)) == ["no", "yes", None]
    )


def test_sql_rules_do_without_a_column_in_which_every_value_is_proven(answers):
    free = Feature("town", "categorical", ("Ayr", "Ely"), missing=True, other=True)
    domain = Domain((Feature("x"), Feature("y", missing=True), free))
    rules = leaves_as_rules(build(domain, (0, 0.5, False, 0, 1)), 1)
    assert answers(rules, pd.DataFrame({"x": [0, 1]})) == ["no", "yes"]


def test_rules_on_a_boolean_that_the_model_takes_as_a_number(answers):
    X = pd.DataFrame({"member": [True, False] * 20})
    model = forest().fit(X, X.member * 1)
    assert answers(bornagain.find_rules(model, X, time_limit=1), X) == model.predict(X).tolist()


@pytest.mark.parametrize("drop_first", [False, True])
@pytest.mark.parametrize("make", [forest, lightgbm])
def test_dummies_are_read_in_either_form(answers, make, drop_first):
    raw, y = people()
    wide = pd.get_dummies(raw, drop_first=drop_first)
    model = make().fit(wide, y)
    read, expected = bornagain.load_forest(model, dummies=["city"]), model.predict(wide).tolist()
    for data in (wide, raw, None):
        tree = bornagain.convert(read, "heuristic", data=data).tree
        assert answers(tree, raw) == answers(tree, wide, data=wide) == expected


def test_sql_gives_no_answer_for_two_dummies_that_are_set(database, tmp_path):
    raw, y = people()
    wide = pd.get_dummies(raw, dtype=int)
    read = bornagain.load_forest(forest().fit(wide, y), dummies=["city"])
    tree = bornagain.convert(read, "heuristic", data=wide).tree
    rows = [[30, 0.5, *ones] for ones in ([0, 1, 0], [1, 1, 0], [0, 2, 0], [None, 1, 0])]
    tree.save(path := tmp_path / "tree.sql", data=wide)
    assert database.select(path.read_text("utf-8"), list(wide), rows) == [1, None, None, None]


@pytest.mark.parametrize("labels", [[7, 30], [1, 0], [0, 1]])
def test_columns_labelled_by_numbers(answers, labels):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (100, 2)), columns=labels)
    model = forest().fit(X, (X[labels[1]] > 4).astype(int))
    expected = model.predict(X).tolist()
    assert answers(bornagain.convert(model, data=X).tree, X) == expected
    assert answers(bornagain.convert(model).tree, X, data=X) == expected


@pytest.mark.parametrize(
    "feature",
    [
        Feature("home_town", "categorical", ("Ayr", "Ely"), other=True),
        Feature("male", "categorical", ("female", "male")),
        Feature("true", boolean=True),
        Feature("7"),
    ],
)
def test_sqlite_names_a_column_that_the_table_lacks(sqlite, feature):
    tree = build(Domain((feature,)), (0, 0.0, False, 0, 1))
    with pytest.raises(sqlite3.OperationalError, match=f"no such column: {feature.name}"):
        sqlite.select(sql_expression(tree), ["home town"], [["Ayr"]])


def test_a_name_cannot_end_a_comment(database):
    names = ("a */ b", "c /* d", "e`f'*", "/g")
    tree = build(Domain(tuple(map(Feature, names))), (0, 0.0, False, 0, 1))
    assert database.run(tree, [[0] * 4, [1] * 4]) == ["no", "yes"]


@pytest.mark.parametrize(
    ("categories", "values"),
    [
        (("False", "True", "unknown"), [False, True]),
        (("007", "7", "8"), [7, 8, 9]),
        (("007", "7", "8"), ["007", "7", "07"]),
        ((True, "maybe"), [True, False]),
        ((7, "many"), [7.0, 8.0]),
        ((1, 2), ["1", "2", "3"]),
    ],
)
def test_categories_in_another_type_than_the_model_stores(answers, request, categories, values):
    if values[0] == "1" and "postgresql" in request.node.name:
        pytest.skip("PostgreSQL refuses to compare text with a number")
    domain = Domain((Feature("x", "categorical", categories, other=True),))
    tree = build(domain, (0, 0, False, 0, (0, 1, False, 1, 2)), ("first", "second", "rest"))
    table = pd.DataFrame({"x": values})
    assert answers(tree, table) == tree.predict(table).tolist()


def test_categories_known_only_by_position_are_refused_until_data_names_them(answers):
    feature = Feature("day", "categorical", (0, 1), other=True, native=True, held_as="positions")
    tree = build(Domain((feature,)), (0, 1, False, 1, 0))
    table = pd.DataFrame({"day": pd.Categorical([1, 2, 3])})
    for result in (tree, leaves_as_rules(tree, 1)):
        with pytest.raises(BornAgainError, match="'day' only by their positions"):
            answers(result, table)
        assert answers(result, table, data=table) == ["no", "yes", "no"]


@pytest.mark.parametrize("values", [("own", "rent", " with"), (3, 10, 200), (False, True)])
def test_catboost_hashes_get_the_datas_names(answers, values):
    X, y = people(values)
    options = {"verbose": 0, "allow_writing_files": False, "thread_count": 1, "one_hot_max_size": 5}
    model = pytest.importorskip("catboost").CatBoostClassifier(4, 0.9, 2, **options)
    expected = model.fit(X, y, cat_features=["city"]).predict(X).tolist()
    assert answers(bornagain.convert(model, "heuristic", data=X).tree, X) == expected
    assert answers(bornagain.convert(model, "heuristic").tree, X, data=X) == expected


@cache
def imputed(blank):
    X = pd.DataFrame({"city": ["Ayr", "Ayr", "Ayr", "Ely", "Rye", blank] * 20}, dtype=object)
    steps = SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
    model = make_pipeline(*steps, forest()).fit(
        X, np.tile([1, 1, 1, 0, 0, int(blank is not None)], 20)
    )
    return model, X, bornagain.convert(model, data=X).tree


@pytest.mark.parametrize("blank", [None, np.nan])
def test_an_empty_cell_is_what_it_was_in_the_data(answers, blank):
    model, X, tree = imputed(blank)
    assert answers(tree, X) == model.predict(X).tolist()


def test_python_tells_none_from_nan_where_the_model_does():
    model, _, tree = imputed(np.nan)
    expected = model.predict(pd.DataFrame({"city": [None, np.nan]}, dtype=object)).tolist()
    assert run_python(tree, [[None], [np.nan]]) == expected == [0, 1]


def test_a_report_refuses_the_rules_of_a_forest_with_other_thresholds(tmp_path):
    X = np.arange(40.0)[:, None]
    ours, other = (forest().fit(rows, X[:, 0] > 19) for rows in (X, X + 10))
    tree, path = bornagain.convert(ours).tree, tmp_path / "report.html"
    tree.save(path, forest=ours, data=X, rules=bornagain.find_rules(ours, X, time_limit=1))
    with pytest.raises(BornAgainError, match="same forest"):
        tree.save(path, rules=bornagain.find_rules(other, X + 10, time_limit=1))
    with pytest.raises(BornAgainError, match="not made from this forest"):
        tree.save(path, forest=other)
