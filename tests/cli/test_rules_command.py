import io
import json
import signal
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from bornagain import load_rules
from bornagain.cli import rules as command
from bornagain.questions.rules import finding, search

RULES = "rules stumps.txt --data grid.csv"


def stumps(table):
    return ((table.x > 1.5) * 1 + (table.y > 2.5) + (table.x > 3.5) >= 2) * 1


@pytest.fixture(autouse=True)
def grid(cli, monkeypatch):
    monkeypatch.setattr(search, "_PATIENCE", 30)
    monkeypatch.setattr(finding, "_LEAST_ROWS", 100)
    table = pd.DataFrame([(x, y) for x in range(6) for y in range(5)], columns=["x", "y"])
    table.assign(Class=stumps(table)).to_csv("grid.csv", index=False)
    return table


def test_prints_the_rules_with_the_rows_that_they_were_counted_on(cli):
    out = cli(RULES, "--test-data", "rows.csv").out
    assert "4 proven rules cover 100.0% of 4 test rows, and 100.0% of 30 training rows." in out
    assert "1 if x ≥ 4\n" in out and "0 if x ≤ 1\n" in out and "as read from the file" in out


def test_saved_rules_predict_and_verify(cli, grid):
    endings = ("json", "txt", "csv", "py", "sql", "html")
    facts = cli(RULES, "--max-features=1", "--json", *(f"--output=r.{e}" for e in endings)).json
    assert all(Path(f"r.{ending}").stat().st_size for ending in endings)
    assert facts["training"]["coverage"] == 20 / 30 and facts["test"] is None
    said = {rule["prediction"]: rule["ranges"] for rule in facts["rules"]}
    assert said == {0: {"x": [None, 1]}, 1: {"x": [4, None]}}
    expected = stumps(grid).astype(object).where(~grid.x.isin([2, 3]), None).tolist()
    assert cli("predict r.json grid.csv --json").json["predictions"] == expected
    printed = pd.read_csv(io.StringIO(cli("predict r.json grid.csv").out), dtype=str).prediction
    assert printed.fillna("None").tolist() == list(map(str, expected))
    verified = cli("verify stumps.txt r.json")
    assert verified.status == 0 and verified.out.startswith("Proven: 2 rules")


def test_verify_names_the_rule_that_was_falsified(cli):
    cli(RULES, "--max-features=1", "-o", "r.json")
    document = json.loads(Path("r.json").read_text())
    document["rules"][1]["conditions"] = [{"feature": "x", "low": 2, "high": 3}]
    Path("r.json").write_text(json.dumps(document))
    outcome = cli("verify stumps.txt r.json")
    assert outcome.status == 1 and "rule 2 says" in outcome.out
    facts = cli("verify stumps.txt r.json --json").json
    row = pd.DataFrame([facts["counterexample"]])
    assert facts["rule"] == 2 and stumps(row)[0] == facts["model_class"] != facts["tree_class"]


def test_within_a_region_a_class_may_have_no_rule(cli):
    facts = cli(RULES, "--within", "x=4..", "--max-rules", "none", "--json").json
    assert (facts["region"], facts["none_found"], facts["training"]["rows"]) == ("x ≥ 4", [0], 10)


def test_ctrl_c_keeps_the_rules_so_far(cli, monkeypatch):
    def find_rules(*arguments, progress, cancel, **options):
        def interrupt(latest):
            if latest.interim and not cancel.is_set():
                signal.raise_signal(signal.SIGINT)

        return real(*arguments, progress=interrupt, cancel=cancel, **options)

    real = command.find_rules
    monkeypatch.setattr(command, "find_rules", find_rules)
    outcome = cli(RULES, "-o", "r.json")
    assert outcome.status == 0 and "cut short by a request to stop" in outcome.out
    assert len(load_rules("r.json")) and cli("verify stumps.txt r.json").status == 0


def test_rules_that_a_format_cannot_hold_are_kept_as_json(cli, grid):
    grid.set_axis(["a", "A"], axis=1).to_csv("grid.csv", index=False)
    outcome = cli(RULES, "-o", "r.sql")
    assert outcome.status == 2 and "saved in r.json" in outcome.err and len(load_rules("r.json"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rules stumps.txt", "--data"),
        (f"{RULES} -o rules.svg", "names no format"),
        (f"{RULES} -o grid.csv", "is an input"),
        (f"{RULES} --max-rules 0", "--max-rules"),
        (f"{RULES} --within x=70..", "No row of the data lies in the region"),
    ],
)
def test_bad_input_names_its_cause(cli, line, cause):
    outcome = cli(line)
    assert outcome.status == 2 and cause in outcome.err


def test_a_search_that_gave_up_names_the_flag_for_the_longer_one(cli, monkeypatch):
    find_rules = command.find_rules

    def giving_up(*arguments, give_up, **options):
        return replace(find_rules(*arguments, give_up=give_up, **options), gave_up=give_up)

    monkeypatch.setattr(command, "find_rules", giving_up)
    assert "add --no-give-up" in cli(RULES).out
    assert cli(RULES, "--no-give-up", "--json").json["gave_up"] is False
