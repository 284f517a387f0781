"""Unseen categories in every export, against the model that decides them."""

import itertools
import math
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

import bornagain
from bornagain.model.features import Domain, Feature
from tests.exports.test_programs import run, run_python  # noqa: F401
from tests.exports.trees import build
from tests.readers.test_categories import ENCODERS, LINES, TOWNS, histogram, plain, trips

MODELS = ["native", "one-hot", "ordinal"]
ROWS = list(itertools.product([*TOWNS, "Zell", "o'k", None], [*LINES, -1, 71, 300, None]))
TABLE = pd.DataFrame(ROWS, columns=["town", "line"]).fillna(np.nan).astype({"town": object})


@cache
def converted(kind):
    X, y = trips(4, 3, 0.1)
    X = plain(X)[["town", "line"]]
    model = histogram(categorical_features=[0, 1])
    if kind != "native":
        forest = RandomForestClassifier(5, max_depth=4, random_state=0)
        model = make_pipeline(ENCODERS[0 if kind == "one-hot" else 3](), forest)
    return model.fit(X, y), bornagain.convert(model, "heuristic", data=X, time_limit=None).tree


@pytest.mark.parametrize("kind", MODELS)
def test_python_and_sql(run, kind):  # noqa: F811
    model, tree = converted(kind)
    rows = TABLE.to_numpy().tolist() if run is run_python else list(map(list, ROWS))  # NaN, or NULL
    assert run(tree, rows) == model.predict(TABLE).tolist()


@pytest.mark.parametrize("kind", MODELS)
def test_scikit_learn_and_json(tmp_path, kind):
    model, tree = converted(kind)
    expected = model.predict(TABLE)
    np.testing.assert_array_equal(tree.to_sklearn().predict(tree.sklearn_inputs(TABLE)), expected)
    tree.save(tmp_path / "tree.json")
    loaded = bornagain.load_tree(tmp_path / "tree.json")
    np.testing.assert_array_equal(loaded.predict(TABLE), expected)
    np.testing.assert_array_equal(bornagain.load_forest(loaded).predict(TABLE), expected)
    assert bornagain.verify(model, loaded)


@pytest.mark.parametrize("kind", MODELS)
def test_rules(tmp_path, sqlite, kind):
    model, _ = converted(kind)
    rules = bornagain.find_rules(model, TABLE, None, None, time_limit=None)
    expected, module = model.predict(TABLE).tolist(), {}
    for ending in ("json", "py", "sql"):
        rules.save(tmp_path / f"rules.{ending}")
    exec((tmp_path / "rules.py").read_text(), module)
    query = (tmp_path / "rules.sql").read_text()
    assert bornagain.load_rules(tmp_path / "rules.json").predict(TABLE).tolist() == expected
    assert list(map(module["predict"], TABLE.to_dict("records"))) == expected
    assert sqlite.select(query, list(TABLE), ROWS) == expected
    for rule in rules:
        assert bornagain.convert(model, within=rule.ranges).tree.n_leaves == 1


@pytest.mark.parametrize(
    ("categories", "within", "answers"),
    [
        ((1, 2), None, {1: "no", 2: "yes", -7: "no", 1.5: None, math.inf: None, None: None}),
        ((1, 2), [2, "any other"], {1: None, 2: "yes", 3: "no", 99: "no"}),
        ((1, 2), [1, 2], {1: "no", 3: None}),
        ((0.5, 2.0), None, {2.0: "yes", 1.5: "no", math.nan: None}),
        (("a", "b"), ["any other"], {"a": None, "": "no", "B": "no", None: None}),
    ],
)
def test_any_other_is_of_the_features_kind_and_inside_the_region(run, categories, within, answers):  # noqa: F811
    domain = Domain((Feature("x", "categorical", categories, other=True),))
    tree = build(domain, (0, 1.0, False, 1, 0), within=within and {"x": within})
    assert run(tree, [[value] for value in answers]) == list(answers.values())
    for value, answer in answers.items():
        if answer is None:
            with pytest.raises(bornagain.BornAgainError):
                tree.predict([[value]])
        else:
            assert tree.predict([[value]]).tolist() == [answer]


def test_the_text_names_any_other_and_the_domain(tmp_path):
    domain = Domain((Feature("x", "categorical", tuple("abc"), other=True),))
    build(domain, (0, 3.0, False, 1, 0)).save(tmp_path / "tree.txt")
    text = (tmp_path / "tree.txt").read_text()
    assert "x is any other (unseen)" in text and "x is a, b or c" in text.replace("(a", "a")
    converted("native")[1].save(tmp_path / "tree.txt")
    assert "unseen categories included" in " ".join((tmp_path / "tree.txt").read_text().split())
