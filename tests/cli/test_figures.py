"""What the commands say about rows, columns and figures, against the user's own model."""

from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import bornagain

NAMES = ["a", "b", "c", "d"]
X, Y = make_classification(330, 4, n_informative=3, n_redundant=0, flip_y=0.2, random_state=0)
TABLE = pd.DataFrame(X.round(2) * [1, 10, 100, 1000] + [0, 100, 1e4, 1e6], columns=NAMES).round(2)
TABLE["kind"] = Y
TRAIN, TEST = TABLE[:200], TABLE[200:]
APPROXIMATE = "--target kind --method approximate --max-leaves 3"


def fitted(named=True):
    rows = TRAIN[NAMES] if named else TRAIN[NAMES].to_numpy()
    model = RandomForestClassifier(4, max_depth=3, random_state=0).fit(rows, TRAIN["kind"])
    joblib.dump(model, "m.joblib")
    TRAIN.to_csv("train.csv", index=False)
    TEST.to_csv("test.csv", index=False)
    return model


def test_one_agreement_on_the_test_rows_is_in_every_output(cli):
    model, endings = fitted(), ["json", "html", "txt", "svg", "dot", "py", "sql"]
    line = f"convert m.joblib --data train.csv --test-data test.csv {APPROXIMATE}"
    out = cli(line + "".join(f" -o t.{ending}" for ending in endings)).out
    ours = bornagain.load_tree("t.json").predict(TEST)
    agreement = np.mean(ours == model.predict(TEST[NAMES]))
    assert agreement < 1
    assert out.count(f"{agreement:.1%}") >= 2 and "130 test rows" in out
    for ending in endings[1:]:
        assert f"{agreement:.1%} of 130 test rows" in Path(f"t.{ending}").read_text("utf-8"), ending
    facts = cli(line, "--json").json
    assert (facts["agreement"], facts["agreement_rows"]) == (
        agreement,
        {"kind": "test", "rows": 130},
    )
    assert facts["test"] == {
        "rows": 130,
        "accuracy": np.mean(ours == TEST["kind"]),
        "agreement": agreement,
        "forest_accuracy": model.score(TEST[NAMES], TEST["kind"]),
    }


def test_without_test_rows_the_table_repeats_the_trees_own_agreement(cli):
    fitted()
    line = f"convert m.joblib --data train.csv {APPROXIMATE}"
    facts, out = cli(line, "--json").json, cli(line).out
    assert (facts["test"], facts["agreement_rows"]["kind"]) == (None, "held back")
    (in_table,) = (text for text in out.splitlines() if text.startswith("Tree  "))
    assert in_table.split()[-2] == f"{facts['agreement']:.1%}"
    assert "Tree: agreement is on 40 training rows that the tree was not grown on" in out


def test_fit_within_counts_forest_and_tree_on_the_same_rows(cli):
    TABLE.to_csv("all.csv", index=False)
    facts = cli("fit all.csv --target kind --trees 3 --within a=0.. --json").json["test"]
    trained = bornagain.train_forest(TABLE, "kind", n_trees=3)
    right = trained.forest.predict(trained.X_test) == trained.y_test
    inside = right[trained.X_test["a"] >= 0]
    assert inside.mean() != right.mean()
    assert facts["rows"] == len(inside)
    assert facts["accuracy"] == facts["forest_accuracy"] == inside.mean()


def test_fit_takes_its_test_rows_from_a_file(cli):
    fitted()
    facts = cli("fit train.csv --target kind --trees 3 --test-data test.csv --json").json["test"]
    forest = bornagain.train_forest(TRAIN, "kind", n_trees=3, test_share=0).forest
    assert (facts["rows"], facts["accuracy"]) == (
        130,
        np.mean(forest.predict(TEST) == TEST["kind"]),
    )


def test_a_test_row_with_an_unseen_category_is_left_out_and_said_to_be(cli):
    TRAIN.assign(a=["x", "y"] * 100).to_csv("train.csv", index=False)
    TEST.assign(a=["z"] + ["x"] * 129).to_csv("test.csv", index=False)
    outcome = cli("fit train.csv --target kind --trees 2 --test-data test.csv --json")
    assert outcome.json["test"]["rows"] == 129
    assert "Left out 1 row that the model refuses" in outcome.err


def test_a_blank_label_leaves_out_only_its_row(cli):
    model = fitted()
    TEST.assign(kind=TEST["kind"].mask(TEST.index == 200)).to_csv("test.csv", index=False)
    outcome = cli("convert m.joblib --test-data test.csv --target kind --json")
    assert outcome.json["test"]["accuracy"] == model.score(TEST[NAMES][1:], TEST["kind"][1:])
    assert (outcome.json["test"]["rows"], outcome.json["test"]["labelled_rows"]) == (130, 129)
    assert "test.csv: 'kind' is empty in 1 row" in outcome.err


def test_test_rows_need_no_classes(cli):
    fitted()
    TEST[NAMES].to_csv("test.csv", index=False)
    facts = cli("convert m.joblib --data train.csv --test-data test.csv --target kind --json").json
    assert (facts["test"]["agreement"], facts["test"]["accuracy"]) == (1, None)
    assert "no column 'sort'" in cli("convert m.joblib --data train.csv --target sort").err


def test_table_notes_reach_the_terminal_and_the_report(cli):
    fitted()
    Path("train.csv").write_text("Our survey\n\n" + TRAIN.to_csv(index=False))
    assert "above the table" in cli("convert m.joblib --data train.csv -o r.html").err
    assert "above the table" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(("named", "by"), [(True, "name"), (False, "position")])
def test_the_matching_is_stated(cli, named, by):
    fitted(named)
    outcome = cli("convert m.joblib --data train.csv --json")
    features = NAMES if named else [f"feature {index}" for index in range(4)]
    pairs = dict(zip(features, NAMES, strict=True))
    assert outcome.json["columns"] == {"training": {"by": by, "features": pairs}}
    assert f"matched by {by}" in outcome.err
    assert named or "'c' as feature 2" in outcome.err


@pytest.mark.parametrize(
    ("columns", "cause"),
    [(["a", "b", "c", "kind"], "seems to be missing"), (["d", "c", "b", "a"], "another order")],
)
@pytest.mark.parametrize("header", [True, False])
def test_columns_that_cannot_be_right_are_refused(cli, columns, cause, header):
    fitted(named=False)
    TRAIN[columns].to_csv("train.csv", index=False, header=header)
    outcome = cli("convert m.joblib --data train.csv")
    assert outcome.status == 2 and cause in outcome.err


def test_true_classes_show_an_order_that_ranges_cannot(cli):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", "c"])
    table["kind"] = table["a"] > 0
    model = RandomForestClassifier(5, max_depth=2, max_features=None, random_state=0)
    joblib.dump(model.fit(table.iloc[:, :3].to_numpy(), table["kind"]), "m.joblib")
    table[["b", "a", "c", "kind"]].to_csv("test.csv", index=False)
    outcome = cli("convert m.joblib --test-data test.csv")
    assert outcome.status == 2 and "order" in outcome.err


def test_predict_refuses_the_class_in_place_of_a_feature(cli):
    fitted(named=False)
    cli("convert m.joblib -o t.json")
    assert cli("predict t.json test.csv").status == 0
    TEST.rename(columns={"kind": "class"}).drop(columns="d").to_csv("test.csv", index=False)
    assert "seems to be missing" in cli("predict t.json test.csv").err


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("flag", ["--data", "--test-data"])
def test_a_column_of_the_models_predictions_is_checked(cli, named, flag):
    answers = fitted(named).predict(TEST[NAMES] if named else TEST[NAMES].to_numpy())
    TEST.assign(prediction=answers).to_csv("test.csv", index=False)
    outcome = cli(f"convert m.joblib {flag} test.csv --trees 2")
    assert "gives the class in 'prediction' on all 130 rows" in outcome.err
    assert "as read from the file" in outcome.out
    answers[76] ^= 1
    TEST.assign(prediction=answers).to_csv("test.csv", index=False)
    outcome = cli(f"convert m.joblib {flag} test.csv")
    assert outcome.status == 2 and "in row 77" in outcome.err


def test_verify_says_what_it_proved_and_agrees_with_python(cli):
    fitted()
    cli("convert m.joblib --vote hard --trees 3 -o t.json")
    out = cli("verify m.joblib t.json --trees 3").out
    for words in ("hard vote", "first 3", "as read from the file", "no missing value"):
        assert words in out
    whole = cli("verify m.joblib t.json")
    assert whole.status == 1 and "--trees 3" in whole.out
    assert bornagain.verify("m.joblib", bornagain.load_tree("t.json")).equivalent is False
    cli("convert m.joblib --vote hard -o t.json")
    assert cli("verify m.joblib t.json").status == 0
    assert bornagain.verify("m.joblib", bornagain.load_tree("t.json")).equivalent
