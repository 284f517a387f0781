"""`bornagain explain` and `bornagain changes` on a whole table."""

from pathlib import Path
from unittest.mock import patch

import pytest

from bornagain.runtime.batches import Run

UNIT_COSTS = "changes stumps.txt rows.csv --cost x=1 y=1"


def test_explain_gives_a_row_for_each_case(cli):
    lines = cli("explain stumps.txt rows.csv --all").out.splitlines()
    assert lines[:2] == ["row,prediction,condition_1,condition_2", "1,0,x ≤ 1,"]
    assert len(lines) == 5 and set(lines[2].split(",")[2:]) == {"x ≥ 2", "y ≥ 3"}
    assert cli("explain stumps.txt rows.csv -o out.csv").out == ""
    assert Path("out.csv").read_text(encoding="utf-8").splitlines() == lines
    assert "--all" in cli("explain stumps.txt rows.csv").err
    assert cli("explain stumps.txt rows.csv --all --json").json["rows"][3]["conditions"] == [
        "x ≤ 1"
    ]


def test_changes_keep_to_their_terms(cli):
    outcome = cli(UNIT_COSTS, "--to", 1, "--lock", "y")
    assert outcome.out.splitlines() == [
        "row,prediction,new_prediction,change,cost,proven,new: x",
        "1,0,1,x: 1 → 4,3.0,True,4",
        "2,1,1,none is needed,0.0,True,",
        "3,1,1,none is needed,0.0,True,",
        "4,0,1,x: 1 → 2,1.0,True,2",
    ]
    assert "as read from the file" in outcome.err
    (first,) = cli(UNIT_COSTS, *["--row", "1", "--within", "x=..3", "--json"]).json["rows"]
    assert (first["row"], first["cost"], first["proven"]) == ({"x": 2, "y": 3}, 3, True)
    assert ",none is possible,,True" in cli(UNIT_COSTS, *["--row", "1", "--only-down", "x"]).out


def test_data_sets_the_precision_and_kept_text_stays_text(cli):
    Path("fine.csv").write_text("x,y\n0.25,1\n3,4\n")
    Path("named.csv").write_text("x,y,id\n1,3,=1+1\n1,3,007\n")
    Path("model.txt").write_text(Path("stumps.txt").read_text())
    lines = cli(
        "changes model.txt named.csv --data fine.csv --target id --keep id"
    ).out.splitlines()
    assert lines[1].startswith("1,'=1+1,0,1,x: 1 → 1.51,") and lines[2].startswith("2,007,")


@pytest.mark.parametrize("command", ["explain", "changes"])
def test_ctrl_c_writes_the_finished_rows(cli, command):
    def interrupt(run, _total):
        if len(run.answers) == 2:
            raise KeyboardInterrupt

    with patch.object(Run, "_report", interrupt):
        outcome = cli(f"{command} stumps.txt rows.csv -o out.csv")
    assert outcome.status == 130 and "2 finished rows kept" in outcome.err
    assert len(Path("out.csv").read_text(encoding="utf-8").splitlines()) == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--cost x", "FEATURE=NUMBER"),
        ("--cost x=1 x=2", "twice"),
        ("--lock z", "no feature 'z'"),
        ("--to 5", "no class '5'"),
        ("-o rows.csv", "is an input"),
        ("-o out.xlsx", "must end in .csv"),
    ],
)
def test_bad_flags_are_refused(cli, flags, message):
    outcome = cli(f"changes stumps.txt rows.csv {flags}")
    assert outcome.status == 2 and message in outcome.err
