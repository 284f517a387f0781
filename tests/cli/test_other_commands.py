import pickle
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.cli import verify as verify_command
from bornagain.proof.verifier import Verdict


def test_verify_exits_0_1_or_3(cli, monkeypatch):
    cli("convert stumps.txt --data rows.csv -o exact.json")
    cli("convert stumps.txt --data rows.csv --prune -o pruned.json")
    assert cli("verify stumps.txt exact.json").status == 0
    differs = cli("verify stumps.txt pruned.json --json")
    row = pd.DataFrame([differs.json["counterexample"]])
    assert differs.status == 1
    assert bornagain.load_forest("stumps.txt").predict(row) == [differs.json["model_class"]]
    assert bornagain.load_tree("pruned.json").predict(row) != [differs.json["model_class"]]
    monkeypatch.setattr(verify_command, "verify", lambda *_: Verdict(None))
    undecided = cli("verify stumps.txt exact.json")
    assert (undecided.status, undecided.out[:9]) == (3, "Undecided")


def test_verify_names_the_region(cli):
    cli("convert stumps.txt --data rows.csv --within y=..2 -o t.json")
    assert "The region: y ≤ 2." in cli("verify stumps.txt t.json").out


def test_verify_uses_the_vote_that_the_tree_records(cli):
    X = bornagain.load_sample("iris")
    model = RandomForestClassifier(10, max_depth=3, random_state=0).fit(
        X.iloc[:, :-1], X["species"]
    )
    Path("model").write_bytes(pickle.dumps(model))
    bornagain.convert(bornagain.load_forest(model, "hard")).tree.save("t.json")
    outcome = cli("verify model t.json")
    assert outcome.status == 0
    assert "Checked against the hard vote" in outcome.out
    assert cli("verify model t.json --vote soft").status == 1


def test_fit_and_predict_agree_with_the_forest(cli):
    penguins = bornagain.load_sample("penguins")
    features = ["island", "sex", "bill length (mm)"]
    penguins.to_csv("penguins.csv", index=False, sep=";", decimal=",")
    penguins.iloc[:, ::-1].to_excel("reversed.xlsx", index=False)
    line = (
        "fit penguins.csv --target species --trees 5 --depth 2 --bins 4 --seed 3 --json -o t.json"
    )
    facts = cli(line, "--features", *features).json
    trained = bornagain.train_forest(
        penguins, "species", features, n_trees=5, max_depth=2, bins=4, seed=3
    )
    accuracy = (trained.forest.predict(trained.X_test) == trained.y_test).mean()
    assert facts["test"] == {
        "rows": len(trained.X_test),
        "accuracy": accuracy,
        "agreement": 1,
        "forest_accuracy": accuracy,
    }
    expected = trained.forest.predict(penguins).tolist()
    assert cli("predict t.json reversed.xlsx").out.split() == ["prediction", *expected]
    assert cli("predict t.json penguins.csv --json").json["predictions"] == expected


def test_fit_leaves_out_an_id_and_says_so(cli):
    bornagain.load_sample("iris").to_csv("iris.csv")
    outcome = cli("fit iris.csv --target species --trees 2 --test-share 0 --json -o t.json")
    assert "'Unnamed: 0' looks like an ID" in outcome.err
    assert (len(bornagain.load_tree("t.json").feature_names), outcome.json["test"]) == (4, None)


def test_predictions_stay_text_in_a_spreadsheet(cli):
    rows = [["=A1", 1, "=1+1"], ['a,"b"', -2, "-\x1b[2J"]] * 9
    pd.DataFrame(rows, columns=["@id", "x", "y"]).to_parquet("odd.parquet")
    assert r"-\x1b[2J if x" in cli("fit odd.parquet --target y --features x").out
    cli("fit odd.parquet --target y --features x -o t.json")
    assert cli("predict t.json odd.parquet --keep @id x -o out.csv").out == ""
    assert Path("out.csv").read_text().splitlines()[:3] == [
        "'@id,x,prediction",
        "'=A1,1,'=1+1",
        '"a,""b""",-2,\'-\x1b[2J',
    ]


def test_predict_copies_kept_cells_as_they_are_written(cli):
    cli("convert stumps.txt --data rows.csv -o t.json")
    Path("new.csv").write_text("id,x,y\n1.10,1,1\n,4,4\n7,4,4\n")
    assert cli("predict t.json new.csv --keep id").out == "id,prediction\n1.10,0\n,1\n7,1\n"


def test_predict_takes_the_papers_layout_for_a_tree_without_names(cli):
    cli("convert stumps.txt -o t.json")
    assert cli("predict t.json rows.csv").out == "prediction\n0\n1\n1\n0\n"


def test_explain_gives_ranges_in_which_the_class_holds(cli):
    facts = cli("explain stumps.txt rows.csv --json").json
    assert facts.pop("stopped") is None
    assert facts == {"prediction": 0, "ranges": {"x": [None, 1.5]}, "conditions": ["x ≤ 1"]}
    assert "  y ≥ 3 (here 3)" in cli("explain stumps.txt rows.csv --row 2").out
    assert "as read from the file" in cli("explain stumps.txt rows.csv").out
    assert "--row must be from 1 to 4" in cli("explain stumps.txt rows.csv --row 5").err


def test_json_has_right_to_left_names_as_they_are(cli):
    name = "\u05d2\u05d9\u05dc"
    Path("hebrew.csv").write_text(f"{name},y\n1,1\n2,3\n", encoding="utf-8")
    assert cli("explain stumps.txt hebrew.csv --json").json["conditions"] == [f"{name} ≤ 1"]
