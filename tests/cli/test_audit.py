"""`bornagain audit`, and `bornagain verify` on two models. The model is conftest's three stumps."""

from pathlib import Path

import pytest


def test_each_claim_gets_a_verdict_and_the_worst_is_the_exit_status(cli):
    proven = cli("audit stumps.txt --data rows.csv --rises-with x y")
    assert (proven.status, proven.out.count("Proven: “A higher")) == (0, 2)
    refuted = cli(
        "audit stumps.txt --data rows.csv --rises-with x --ignores y -o audit.html --with-rows"
    )
    assert refuted.status == 1
    assert "Refuted: “The decision ignores y”." in refuted.out
    assert "changes the decision for 1 of 4 rows" in refuted.out
    assert "as read from the file" in refuted.out
    assert Path("audit.html").read_text("utf-8").count("<svg") == 1


def test_a_claim_can_hold_in_a_region_only(cli):
    result = cli("audit stumps.txt --ignores 1 --within 0=4..")
    assert result.status == 0
    assert "where feature 0 ≥ 4" in result.out
    assert "does not rule out proxies" in result.out


def test_findings_as_json(cli):
    [finding] = cli("audit stumps.txt --data rows.csv --rises-with x --toward 0 --json").json[
        "findings"
    ]
    assert finding["pair"] == [{"x": 1, "y": 3}, {"x": 2, "y": 3}]
    assert (finding["holds"], finding["decisions"], finding["rows_affected"]) == (False, [0, 1], 4)


def test_data_alone_surveys_every_feature(cli):
    survey = cli("audit stumps.txt --data rows.csv --json").json["survey"]
    moves = [[move["rows"] for move in feature.pop("moves")] for feature in survey]
    assert survey == [
        {"feature": "x", "rows": 4, "ignores": 4, "rises_with": 0, "falls_with": 4},
        {"feature": "y", "rows": 4, "ignores": 1, "rises_with": 0, "falls_with": 1},
    ]
    # Higher and lower values that take a row out of class 0, and then out of class 1.
    assert moves == [[2, 0, 0, 2], [0, 0, 0, 1]]
    assert "A zero is no proof" in cli("audit stumps.txt --data rows.csv").out


def test_two_models(cli):
    Path("new.txt").write_text(Path("stumps.txt").read_text().replace("0 1.5", "0 2.5"))
    same = cli("verify stumps.txt stumps.txt")
    assert (same.status, same.out.split(".")[0]) == (0, "Identical")
    changed = cli("verify stumps.txt new.txt --data rows.csv -o changes.html")
    assert changed.status == 1
    assert "changes for 1 of 4 rows" in changed.out
    assert "1 of 1" in changed.out and "1 of 1" in Path("changes.html").read_text("utf-8")
    facts = cli("verify stumps.txt new.txt --data rows.csv --json").json
    assert facts["counterexample"] == {"x": 2, "y": 3}
    assert facts["changes"] == [{"old": 1, "new": 0, "rows": 1}]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("audit stumps.txt", "Name a feature"),
        ("audit stumps.txt --ignores z", "no feature 'z'"),
        ("audit stumps.txt --ignores 0 --toward 7", "no class '7'"),
        ("audit stumps.txt --ignores 0 -o audit.txt", "must end in .html"),
    ],
)
def test_bad_input(cli, line, message):
    result = cli(line)
    assert result.status == 2
    assert message in result.err


def test_two_models_share_the_cutoff_unless_a_flag_says_otherwise(cli):
    same = cli("verify stumps.txt stumps.txt --threshold 0.9 --positive 0")
    assert same.status == 0
    assert same.out.count("model: stumps.txt, deciding by cut-off 0.9 for class 0.") == 2
    for flag, rule in (
        ("--own-rule", "its own prediction"),
        ("--new-threshold 0.2", "cut-off 0.2 for class 0"),
    ):
        result = cli(f"verify stumps.txt stumps.txt --threshold 0.9 --positive 0 {flag} --json")
        assert (result.status, result.json["models"][1]["rule"]) == (1, rule)


def test_a_feature_that_the_region_fixes_is_not_proven(cli):
    result = cli("audit stumps.txt --ignores 0 --within 0=4")
    assert result.status == 3 and "Nothing to test" in result.out
