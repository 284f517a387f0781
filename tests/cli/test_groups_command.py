"""`bornagain groups`, and the flags of `bornagain changes` for steps and a margin."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier

TOWNS = "x,town,y,Class\n1,Ayr,1,0\n2,Ayr,3,1\n4,=Ely,3,1\n1,=Ely,3,1\n4,=Ely,3,0\n"


def test_a_model_without_names_is_grouped_by_a_column_between_its_features(cli):
    Path("towns.csv").write_text(TOWNS)
    facts = cli("groups stumps.txt towns.csv --by town --target Class --json").json
    figures = [(g["group"], g["rows"], g["rate"], g["true_positive_rate"]) for g in facts["groups"]]
    assert figures == [("=Ely", 3, 2 / 3, 0.5), ("Ayr", 2, 0.5, 1)]
    outcome = cli("groups stumps.txt towns.csv --by town --toward 0 -o out.csv")
    assert "decides “0” for 50% of those whose town is “Ayr”" in outcome.out
    assert pd.read_csv("out.csv")["group"].tolist() == ["'=Ely", "Ayr"]


@pytest.mark.parametrize(("by", "groups"), [("x", [1, 2, 4]), ("Class", [0, 1])])
def test_a_feature_or_the_true_class_may_be_the_groups(cli, by, groups):
    facts = cli(f"groups stumps.txt rows.csv --by {by} --target Class --json").json
    assert [group["group"] for group in facts["groups"]] == groups


def test_edges_a_cut_off_and_a_page(cli):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"pay": random.integers(0, 50, 200), "age": random.integers(18, 80, 200)})
    y = table["pay"] + random.normal(0, 9, 200) > 25
    model = RandomForestClassifier(3, max_depth=3, random_state=0).fit(table[["pay"]], y)
    joblib.dump(model, "model.joblib")
    table.to_csv("people.csv", index=False)
    line = "groups model.joblib people.csv --by age --edges 40 --threshold 0.3 -o out.html --json"
    decided = pd.Series(model.predict_proba(table[["pay"]])[:, 1] >= 0.3)
    expected = decided.groupby(table["age"] >= 40).mean().tolist()
    assert [group["rate"] for group in cli(line).json["groups"]] == expected
    assert "40 or more" in Path("out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--by x", "name it with --target"),
        ("--by race", "no column 'race'"),
        ("--by x --target Class --edges 99", "only one group"),
        ("--by x -o out.txt", "must end in .csv or .html"),
        ("--by x -o rows.csv", "is an input"),
    ],
)
def test_bad_input_names_its_cause(cli, flags, cause):
    outcome = cli(f"groups stumps.txt rows.csv {flags}")
    assert outcome.status == 2 and cause in outcome.err


def test_changes_in_steps_and_with_a_margin(cli):
    def changed(flags):
        return cli(f"changes stumps.txt rows.csv --row 4 --json {flags}").json["rows"][0]["row"]

    assert changed("") == {"x": 2, "y": 3}
    assert changed("--step x=2") == {"x": 3, "y": 3}
    assert changed("--margin 0.3") == {"x": 4, "y": 3}  # all three stumps must vote for it
    assert changed("--margin 0.3 --step x=2") == {"x": 5, "y": 3}
