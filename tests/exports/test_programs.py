"""The Python and SQL exports, run for real."""

import ast
import math

import numpy as np
import pandas as pd
import pytest

import bornagain
from bornagain.exports.python import python_module
from bornagain.exports.sql import sql_expression
from bornagain.model.features import Domain, Feature
from tests.exports import trees
from tests.exports.databases import DATABASES
from tests.exports.trees import MIXED, as_values, build, probes


def predictor(tree):
    module = {}
    exec(python_module(tree), module)
    return module["predict"]


def run_python(tree, rows):
    def answer(row):
        try:
            return predict(row)
        except ValueError:
            return None

    predict = predictor(tree)
    return list(map(answer, rows))


@pytest.fixture(params=["python", *DATABASES])
def run(request):
    return run_python if request.param == "python" else request.getfixturevalue(request.param).run


def assert_decides_as_the_tree(run, tree, rows):
    inside = tree.region.contains(rows)
    assert inside.any()
    expected = np.where(inside, np.array(tree.classes, object)[tree.decide(rows)], None)
    assert run(tree, as_values(tree.domain, rows)) == expected.tolist()


@pytest.mark.parametrize("gaps", [False, True])
def test_matches_scikit_learn_on_and_beside_every_threshold(run, gaps):
    model, X, _, tree = trees.iris(gaps)
    rows = probes(tree, bornagain.load_forest(model), 6000)
    expected = model.predict(pd.DataFrame(rows, columns=X.columns))
    assert np.isnan(rows).any() == gaps
    assert run(tree, as_values(tree.domain, rows)) == expected.tolist()


@pytest.mark.parametrize("seed", range(12))
def test_categories_and_missing_values_go_where_the_tree_sends_them(run, seed):
    tree = trees.random_tree(seed)
    assert_decides_as_the_tree(run, tree, probes(tree))


@pytest.mark.parametrize(
    "within",
    [
        {"length": (-0.3, 1.1), "island": ["Dream", None]},
        {"weight": None, "size": ["S", "L"]},
        {"weight": (None, 0.7), "visits": 0, "island": None},
    ],
)
def test_gives_no_answer_outside_the_region(run, within):
    tree = trees.random_tree(1, within)
    rows = probes(tree, n_rows=6000)
    assert not tree.region.contains(rows).all()
    assert_decides_as_the_tree(run, tree, rows)


@pytest.mark.parametrize(
    ("column", "value"),
    [(0, None), (0, math.inf), (0, math.nan), (1, -math.inf), (3, "Ayr"), (4, None), (5, None)],
)
def test_refuses_what_the_tree_refuses_even_in_a_feature_it_never_tests(run, column, value):
    tree, row = build(MIXED, 1), [1.0, None, 2, "Dream", "M", True]
    bad = [*row[:column], value, *row[column + 1 :]]
    with pytest.raises(bornagain.BornAgainError):
        tree.predict([bad])
    assert run(tree, [row, bad]) == ["yes", None]


def test_thresholds_of_any_size_are_exact(run):
    generator = np.random.default_rng(0)
    cuts = generator.normal(size=1500) * 10.0 ** generator.integers(-46, 39, 1500)
    cuts = np.unique([*cuts, *(float(f"{cut:.5g}") for cut in cuts), 0.0])
    shape = 0
    for position, cut in enumerate(cuts.tolist(), 1):
        shape = (0, cut, False, shape, position % 2)
    rows = np.concatenate([cuts, np.nextafter(cuts, np.inf)])[:, None]
    assert_decides_as_the_tree(run, build(Domain((Feature("x"),)), shape), rows)


def test_names_stay_text(run):
    tree = trees.hostile()
    assert_decides_as_the_tree(run, tree, probes(tree))


@pytest.mark.parametrize("classes", [(-1, 2), (0.1, 2.5), (False, True), ("", "NULL")])
def test_labels_keep_their_values(run, classes):
    tree = build(Domain((Feature("x"),)), (0, 0.0, False, 0, 1), classes)
    assert run(tree, [[0], [1]]) == list(classes)


@pytest.mark.parametrize("zigzag", [False, True])
def test_thousands_of_levels_hit_no_nesting_limit(run, zigzag):
    tree = trees.staircase(5000, zigzag)
    assert tree.depth == 5000
    assert_decides_as_the_tree(run, tree, np.arange(-5002.0, 5002, 37)[:, None])


def test_a_bushy_tree_nests_no_deeper_than_sql_allows(run):
    tree = trees.balanced(12)
    assert run(tree, [[x] for x in range(4096)]) == ["even", "odd"] * 2048
    assert max(len(line) - len(line.lstrip()) for line in sql_expression(tree).splitlines()) <= 16


def test_python_imports_nothing_and_takes_rows_as_people_have_them():
    tree = build(MIXED, (1, 2.0, True, 0, (5, 1, False, 1, 0)))
    parts = ast.walk(ast.parse(python_module(tree)))
    assert not any(isinstance(part, ast.Import | ast.ImportFrom) for part in parts)
    predict, row = (
        predictor(tree),
        dict(zip(MIXED.names, [1, "3", 2, None, "S", "True"], strict=True)),
    )
    assert predict(row) == predict(pd.Series(row | {"extra": 0})) == "yes"
    assert {predict(row | {"weight": gap}) for gap in (None, np.float32("nan"), pd.NA)} == {"no"}
    with pytest.raises(ValueError, match="could not convert"):
        predict(row | {"length": "tall"})
    for short in ({"length": 1}, [1, 2]):
        with pytest.raises(ValueError, match="needs a value for each"):
            predict(short)


@pytest.mark.parametrize(("names", "cause"), [(("Age", "age"), "lower case"), (("a\0",), "NUL")])
def test_sql_refuses_names_that_it_cannot_hold(names, cause):
    with pytest.raises(bornagain.BornAgainError, match=cause):
        sql_expression(build(Domain(tuple(map(Feature, names))), 0))
