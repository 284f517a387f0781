import runpy
import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

import bornagain

TOWNS = [f"town {number:02}" for number in range(30)]


@pytest.fixture(scope="module", params=[OneHotEncoder, OrdinalEncoder])
def case(request):
    """A model of "one of every third town, and over 40", and its tree of three leaves."""
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"town": random.choice(TOWNS, 3000), "age": random.integers(20, 80, 3000)})
    labels = rows["town"].isin(TOWNS[::3]) & (rows["age"] > 40)
    encoder = make_column_transformer((request.param(), ["town"]), remainder="passthrough")
    forest = RandomForestClassifier(3, max_features=None, bootstrap=False, random_state=0)
    model = make_pipeline(encoder, forest).fit(rows, labels)
    return model, rows, bornagain.convert(model, "approximate", data=rows, max_leaves=3).tree


def test_one_test_holds_a_whole_set(case):
    model, rows, tree = case
    assert np.mean(tree.predict(rows) == model.predict(rows)) > 0.995
    report = bornagain.assess(model, tree, rows).by_leaf
    (rule,) = report["rule"][report["class"]]
    assert [town for town in TOWNS if town in rule] == TOWNS[::3]


def test_the_exports_decide_alike(case, tmp_path):
    model, rows, tree = case
    expected = tree.predict(rows).tolist()
    for ending in ("json", "py", "sql", "html", "svg", "dot", "txt", "csv"):
        tree.save(tmp_path / f"tree.{ending}", forest=model, data=rows)
    assert bornagain.load_tree(tmp_path / "tree.json").predict(rows).tolist() == expected
    assert tree.to_sklearn().predict(tree.sklearn_inputs(rows)).tolist() == expected
    predict = runpy.run_path(str(tmp_path / "tree.py"))["predict"]
    assert [predict(row) for row in rows.to_dict("records")] == expected
    database = sqlite3.connect(":memory:")
    rows.to_sql("cases", database)
    query = f"SELECT {(tmp_path / 'tree.sql').read_text(encoding='utf-8')}\nFROM cases"
    assert [bool(answer) for (answer,) in database.execute(query)] == expected
    database.close()
