from pathlib import Path
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from bornagain.questions.shap import compute

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.integers(0, 9, (90, 3)), columns=["=1+1", "debt", "term"])
AMOUNT = 100 + X["=1+1"] - X.debt


@pytest.fixture
def model(cli):
    X.assign(id=[f"@{number}" for number in range(90)]).to_csv("cases.csv", index=False)
    model = RandomForestClassifier(5, random_state=0).fit(X, np.where(AMOUNT > 100, "+ok", "no"))
    joblib.dump(model, "model.joblib")
    return model


def test_the_file_adds_up_to_the_models_probability_and_holds_no_formula(cli, model):
    outcome = cli("shap model.joblib cases.csv --keep id --toward +ok --factors 2 -o out.csv")
    table = pd.read_csv("out.csv")
    assert outcome.status == 0 and "move the probability of +ok most" in outcome.err
    assert list(table) == [
        *("row", "id", "prediction", "factor_1", "factor_2", "unit", "base", "output"),
        *("shap_=1+1", "shap_debt", "shap_term"),
    ]
    sums = table.filter(like="shap_").sum(axis=1) + table["base"]
    np.testing.assert_allclose(sums, model.predict_proba(X)[:, 0], atol=1e-12)
    assert table["prediction"].str.lstrip("'").tolist() == model.predict(X).tolist()
    assert "'=1+1" in set(table["factor_1"]) and table["id"][0] == "'@0"
    assert not any(mark in Path("out.csv").read_text() for mark in (",=", ",+", ",@"))


def test_one_row_is_compared_with_the_whole_table(cli, model):
    whole = cli("shap model.joblib cases.csv --json").json
    assert whole["complete"] and whole["rows"][0]["unit"] == "probability of no"
    assert cli("shap model.joblib cases.csv --row 3 --json").json["rows"] == [whole["rows"][2]]


def test_a_regressor_needs_no_bands(cli, model):
    joblib.dump(regressor := RandomForestRegressor(3, random_state=0).fit(X, AMOUNT), "r.joblib")
    outcome = cli("shap r.joblib cases.csv -o out.csv")
    table = pd.read_csv("out.csv")
    assert "band" not in outcome.err and "prediction" not in table
    np.testing.assert_allclose(table["output"], regressor.predict(X))
    assert cli("shap r.joblib cases.csv --bands 100 -o out.csv").status == 0
    assert set(pd.read_csv("out.csv")["prediction"]) == {"below 100", "100 or more"}


@pytest.mark.parametrize(("ending", "status"), [("interrupted", 130), ("time limit", 4)])
def test_a_stopped_run_writes_its_finished_rows(cli, model, ending, status):
    kernel, calls = compute.add_values, []

    def stopping(*arguments):
        calls.append(arguments)
        if len(calls) > 1 and ending == "interrupted":
            raise KeyboardInterrupt
        return len(calls) == 1 and kernel(*arguments)

    limit = "--time-limit 600" * (ending == "time limit")
    with patch.multiple(compute, add_values=stopping, _MOST_BATCH=45):
        outcome = cli(f"shap model.joblib cases.csv --jobs 1 -o out.csv {limit}")
    assert (
        outcome.status == status and ending in outcome.err and "45 rows are missing" in outcome.err
    )
    assert pd.read_csv("out.csv")["row"].tolist() == list(range(1, 46))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [("--toward maybe", "no class 'maybe'"), ("--factors 0", "--factors"), ("-o x.txt", ".csv")],
)
def test_bad_flags_name_their_cause(cli, model, flags, cause):
    outcome = cli(f"shap model.joblib cases.csv {flags}")
    assert outcome.status == 2 and cause in outcome.err
