"""The pruned method, and probabilities and grades, on the command line."""

import io
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

import bornagain


@pytest.fixture
def fitted(cli):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(300, 2)).round(2), columns=["a", "b"])
    y = np.where(X.a + X.b + random.normal(size=300) > 0, "yes", "no")
    model = RandomForestClassifier(5, max_depth=4, random_state=0).fit(X[:200], y[:200])
    joblib.dump(model, "model.joblib")
    X[:200].to_csv("train.csv", index=False)
    X[200:].to_csv("test.csv", index=False)
    return model, X[:200], X[200:]


def test_the_pruned_method_and_the_details_of_predict(cli, fitted):
    model, train, test = fitted
    line = "convert model.joblib --data train.csv --test-data test.csv --method pruned --json"
    facts = cli(f"{line} -o tree.json -o tree.sql --details").json
    assert Path("tree.sql").read_text().endswith('END AS "grade"\n')
    tree = bornagain.load_tree("tree.json")
    assert facts["guarantee"] == "Identical on the data" and not facts["faithful"]
    assert (tree.predict(train) == model.predict(train)).all()
    assert facts["agreement"] == np.mean(tree.predict(test) == model.predict(test))
    assert facts["clear_share"] == pytest.approx(tree.is_clear(train).mean())

    found = pd.read_csv(io.StringIO(cli("predict tree.json test.csv --details --keep a").out))
    assert list(found) == ["a", "prediction", "probability_no", "probability_yes", "grade"]
    assert np.allclose(found.iloc[:, 2:4], tree.predict_proba(test))
    assert list(found.grade != "close call") == list(tree.is_clear(test))
    listed = cli("predict tree.json test.csv --details --json").json
    assert listed["details"]["grade"] == list(found.grade) and listed["kept"] == {}
    assert "--details uses" in cli("predict tree.json test.csv --details --keep grade").err


def test_a_small_tree_leads_with_how_far_it_can_be_trusted(cli, fitted):
    out = cli("convert model.joblib --data train.csv --method approximate --max-leaves 4").out
    first = out.splitlines()[0]
    assert "agreement on" in first.split(". ")[0] and "identical" not in first
    assert "of the 200 training rows" in first and "clear lea" in first
    assert "(close call, probability " in out


def test_a_tree_without_probabilities_says_so(cli):
    cli("convert stumps.txt -o tree.json")
    outcome = cli("predict tree.json rows.csv --details")
    assert outcome.out.splitlines()[:2] == ["prediction,grade", "0,proven"]
    assert "holds no probabilities" in outcome.err
