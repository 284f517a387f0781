from pathlib import Path

import pytest


@pytest.fixture
def stump(cli):
    """The tree "x > 1.5", which is wrong on the last of the rows of new.csv."""
    Path("grow.csv").write_text("x,y\n" + "1,3\n2,3\n" * 10)
    Path("new.csv").write_text("x,y,Class\n1,1,0\n1,3,1\n1,2,0\n4,3,1\n2,1,0\n")
    cli("convert stumps.txt --data grow.csv --method approximate --max-leaves 2 -o tree.json")


def test_the_figures_as_json(cli, stump):
    facts = cli("assess stumps.txt tree.json new.csv --target Class --json").json
    assert (facts["rows"], facts["agreement"], facts["baseline"]) == (5, 0.8, 0.8)
    assert (facts["accuracy"], facts["forest_accuracy"], facts["unmentioned"]) == (0.6, 0.8, ["y"])
    assert [(line["class"], line["agreement"]) for line in facts["by_class"]] == [(0, 0.75), (1, 1)]
    assert [(line["rule"], line["rows"]) for line in facts["by_leaf"]] == [
        ("x ≥ 2", 2),
        ("x ≤ 1", 3),
    ]


def test_the_figures_in_words(cli, stump):
    outcome = cli("assess stumps.txt tree.json new.csv")
    assert outcome.status == 0 and "80.0% agreement on 5 rows (95% interval 37.6% to" in outcome.out
    assert "never mentions: y." in outcome.out and "By leaf, on 5 rows" in outcome.out


def test_a_class_without_rows_is_null(cli, stump):
    Path("one.csv").write_text("x,y\n1,1\n")
    facts = cli("assess stumps.txt tree.json one.csv --json").json
    assert facts["by_class"][1]["agreement"] is None and facts["accuracy"] is None


def test_it_leads_with_one_sentence_and_gives_the_gaps(cli, stump):
    command = "assess stumps.txt tree.json new.csv --target Class"
    facts, lines = cli(f"{command} --json").json, cli(command).out.splitlines()
    assert lines[0] == facts["verdict"] and "too few rows to tell" in lines[0]
    gap, low, high = facts["accuracy_gap"]
    assert gap == pytest.approx(-0.2) and low < gap < 0 < high
    assert facts["auc"] == pytest.approx(3.5 / 6) and "AUC: 0.583 for the tree" in lines[2]
    assert facts["auc_gap"][0] == pytest.approx(facts["auc"] - facts["forest_auc"])
    assert {line["grade"] for line in facts["by_leaf"]} <= {"proven", "clear", "close call"}
    clear = sum(line["rows"] for line in facts["by_leaf"] if line["grade"] != "close call")
    assert facts["clear_share"] == clear / 5


def test_the_size_curve(cli, stump):
    command = "sizes stumps.txt --data grow.csv --test-data new.csv --target Class --max-leaves 2"
    facts = cli(f"{command} --json -o small.json").json
    assert [line["leaves"] for line in facts["sizes"]] == [1, 2] and facts["suggested"] == 2
    assert facts["sizes"][1] == {
        "leaves": 2,
        "agreement": 0.8,
        "accuracy": 0.6,
        "auc": pytest.approx(3.5 / 6),
    }
    assert facts["forest_accuracy"] == 0.8
    assert cli("assess stumps.txt small.json new.csv --json").json["agreement"] == 0.8
    out = cli("sizes stumps.txt --data grow.csv --max-leaves 2").out
    assert "training rows that the tree was not grown on" in out and "need test rows" in out
    assert cli("sizes stumps.txt").status == 2


def test_two_versions_with_true_classes(cli, stump):
    command = "verify stumps.txt stumps.txt --new-threshold 0.99 --target Class"
    scores = cli(f"{command} --data new.csv --json").json["scores"]
    assert (scores["rows"], scores["old_accuracy"]) == (5, 0.8)
    assert scores["new_accuracy"] == (4 + scores["put_right"] - scores["made_wrong"]) / 5
    assert scores["verdict"] in cli(f"{command} --data new.csv").out
    assert cli("verify stumps.txt stumps.txt --data grow.csv --json").json["scores"] is None
    assert "Give them with --data" in cli(command).err
