"""Models as they arrive, and trees as they are passed on to others."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import bornagain

random = np.random.default_rng(0)
X = pd.DataFrame(random.random((300, 3)).round(9), columns=["pay", "debt", "noise"])
X["town"] = random.choice(["Ayr", "Ely"], len(X))
y = (X["pay"] + 0.3 * X["debt"] + random.normal(0, 0.2, len(X)) > 0.6).astype(int)
MODEL = make_pipeline(
    make_column_transformer((OneHotEncoder(), ["town"]), remainder="passthrough"),
    RandomForestClassifier(5, max_depth=4, random_state=0),
).fit(X, y)
SMALL = "convert m.joblib --data t.csv --method approximate --max-leaves 2"


@pytest.fixture(autouse=True)
def files(cli):
    joblib.dump(MODEL, "m.joblib")
    X.to_csv("t.csv", index=False)


def test_a_small_tree_needs_only_the_columns_that_it_tests(cli):
    assert cli(f"{SMALL} -o small.json").status == 0
    expected = bornagain.load_tree("small.json").predict(X).tolist()
    for table in (X[["pay"]], X.assign(town="Zell", noise="unknown", debt=None)):
        table.to_csv("few.csv", index=False)
        assert cli("predict small.json few.csv --json").json["predictions"] == expected
    X.drop(columns="pay").to_csv("few.csv", index=False)
    assert "no column 'pay'" in cli("predict small.json few.csv").err


def test_a_report_plots_the_rows_only_when_asked(cli):
    assert cli(f"{SMALL} -o plain.html").status == 0
    assert cli(f"{SMALL} -o full.html --with-rows").status == 0
    plain, full = (Path(name).read_text("utf-8") for name in ("plain.html", "full.html"))
    assert "<circle" not in plain and full.count("<circle") >= len(X)


def test_a_model_may_be_an_mlflow_folder(cli):
    Path("run").mkdir()
    joblib.dump(MODEL, "run/model.pkl")
    Path("run/MLmodel").write_text("flavors:\n  sklearn:\n    pickled_model: model.pkl\n")
    assert cli("convert run/ --data t.csv --method heuristic -o tree.json").status == 0
    assert cli("predict tree.json t.csv --json").json["predictions"] == MODEL.predict(X).tolist()
    for line in ("verify run tree.json", "verify m.joblib run", "assess run tree.json t.csv"):
        assert cli(line).status == 0, line


def test_the_table_shows_which_columns_lightgbm_named(cli):
    lightgbm = pytest.importorskip("lightgbm")
    grades = pd.Categorical(random.integers(1, 6, 400), ordered=True)
    rows = pd.DataFrame({"region": random.integers(0, 5, 400), "grade": grades})
    model = lightgbm.LGBMClassifier(n_estimators=5, learning_rate=0.5, verbose=-1)
    model.fit(rows, (grades >= 4) | (rows["region"] == 1), categorical_feature=["region"])
    joblib.dump(model, "graded.joblib")
    rows.to_csv("graded.csv", index=False)
    assert cli("convert graded.joblib").status == 2
    assert cli("convert graded.joblib --data graded.csv -o tree.json").status == 0
    predictions = cli("predict tree.json graded.csv --json").json["predictions"]
    assert predictions == model.predict(rows).tolist()
    assert cli("verify graded.joblib tree.json").status == 0
