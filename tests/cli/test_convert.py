import signal
import sys
from pathlib import Path

import pytest

import bornagain
from bornagain.cli import convert as command
from bornagain.cli import convert as report


def test_json_is_one_object_and_standard_error_stays_empty(cli):
    outcome = cli("convert stumps.txt --json")
    assert (outcome.status, outcome.err) == (0, "")
    wanted = {"depth": 2, "leaves": 4, "faithful": True, "optimal": True}
    assert wanted.items() <= outcome.json.items()


def test_text_gives_the_guarantee_and_the_rules_in_the_datas_names(cli):
    outcome = cli("convert stumps.txt --data rows.csv")
    assert "Identical, proven smallest" in outcome.out
    assert "1 if x ≥ 2 and y ≥ 3 (probability 83%, 2 rows)" in outcome.out
    assert "'Class', was taken to be the class" in outcome.err


def test_a_pruned_tree_is_not_called_identical(cli):
    facts = cli("convert stumps.txt --data rows.csv --prune --json -o t.json").json
    assert (facts["leaves"], facts["faithful"], facts["optimal"]) == (3, False, False)
    assert facts["before_pruning"]["faithful"]
    assert bornagain.load_tree("t.json").guarantee == "Identical on the data"


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        ("Class,x,y\n0,1,1\n1,4,3\n", "--target Class"),
        (",x,y\n0,1,1\n1,4,3\n", ""),
        ("x,y\n1,1\n", ""),
    ],
)
def test_the_data_names_the_features_wherever_its_class_is(cli, table, flags):
    Path("other.csv").write_text(table)
    assert cli(f"convert stumps.txt --data other.csv -o t.json {flags}").status == 0
    assert bornagain.load_tree("t.json").feature_names == ("x", "y")


def test_a_last_column_that_is_no_class_is_not_dropped(cli):
    Path("other.csv").write_text("Class,x,y\n0,1,5\n1,4,3\n")
    outcome = cli("convert stumps.txt --data other.csv")
    assert outcome.status == 2
    assert "--target" in outcome.err


def test_the_papers_own_files(cli, paper_data):
    forest = paper_data / "forests/HTRU2/HTRU2.RF1.txt"
    rows = paper_data / "datasets/HTRU2/HTRU2.train1.csv"
    facts = cli("convert --json --prune", forest, "--data", rows).json
    expected = bornagain.convert(forest).tree
    assert facts["before_pruning"]["depth"] == expected.depth
    assert facts["guarantee"] == "Identical on the data"


def test_every_option_reaches_the_library(cli, monkeypatch):
    calls = []

    def spy(forest, method, objective, data, within, time_limit, **options):
        calls.append((forest.n_trees, method, objective, within, time_limit, options))
        return bornagain.convert(forest)

    monkeypatch.setattr(command, "convert", spy)
    cli(
        "convert stumps.txt --trees 2 --method heuristic --objective leaves --within 1=2.. "
        "--time-limit none --memory-limit 1.5GB --max-depth 7 --max-leaves 9 --seed 4"
    )
    *positional, options = calls[0]
    assert positional == [2, "heuristic", "leaves", {1: (2, None)}, None]
    wanted = {"memory_limit": 1.5e9, "max_depth": 7, "max_leaves": 9, "random_state": 4}
    assert wanted.items() <= options.items()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("convert", "required: MODEL"),
        ("convert absent.pkl", "Cannot read absent.pkl"),
        ("convert rows.csv", "rows.csv"),
        ("convert stumps.txt --method best", "invalid choice: 'best'"),
        ("convert stumps.txt --prune", "--data FILE"),
        ("convert stumps.txt --memory-limit 2", "such as 2GB"),
        ("convert stumps.txt --time-limit -1", "positive number of seconds"),
        ("convert stumps.txt --max-depth 1", "depth"),
        ("convert stumps.txt --within z=1", "no feature 'z'"),
        ("convert stumps.txt --missing 0", "no rule for a missing"),
        ("convert stumps.txt --vote soft", "no soft vote"),
        ("fit rows.csv --target z", "no column 'z'"),
        ("predict stumps.txt rows.csv", "saved tree"),
        ("--port 0", "invalid port"),
    ],
)
def test_bad_input_exits_2_with_one_plain_message(cli, line, message):
    outcome = cli(line)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err


@pytest.mark.parametrize(
    ("output", "message"),
    [("t.xyz", "names no format"), ("absent/t.json", "Cannot write"), ("stumps.txt", "an input")],
)
def test_the_output_is_checked_before_the_search(cli, monkeypatch, output, message):
    monkeypatch.setattr(command, "convert", lambda *_, **__: pytest.fail("the search began"))
    outcome = cli("convert stumps.txt -o", output)
    assert outcome.status == 2
    assert message in outcome.err


def test_a_failed_run_leaves_the_outputs_as_they_were(cli):
    Path("old.json").write_text("old")
    assert cli("convert stumps.txt --max-depth 1 -o old.json -o new.json").status == 2
    assert (Path("old.json").read_text(), Path("new.json").exists()) == ("old", False)


def test_a_tree_that_a_format_refuses_is_kept_as_json(cli):
    bornagain.load_sample("iris").to_csv("iris.csv", index=False)
    Path("t.json").write_text("someone else's")
    outcome = cli("fit iris.csv --target species -o t.forest")
    assert outcome.status == 2
    assert "The tree is saved in t-1.json" in outcome.err
    assert bornagain.load_tree("t-1.json").guarantee == "Identical, proven smallest"


def test_a_tree_too_large_to_read_is_offered_pruned(cli, monkeypatch):
    monkeypatch.setattr(report, "READABLE_LEAVES", 3)
    assert "add --data FILE --prune" in cli("convert stumps.txt").out
    assert "add --prune" in cli("convert stumps.txt --data rows.csv").out


def test_a_terminal_gets_a_progress_bar_on_standard_error(cli, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    outcome = cli("convert stumps.txt --json")
    assert "of at most 60 s" in outcome.err
    assert outcome.json["faithful"]


def test_ctrl_c_keeps_the_best_tree(cli, monkeypatch):
    def interrupted(*arguments, progress, cancel, **options):
        def press(state):
            if state.upper_bound is not None and not cancel.is_set():
                signal.raise_signal(signal.SIGINT)

        return bornagain.convert(*arguments, progress=press, cancel=cancel, **options)

    monkeypatch.setattr(command, "convert", interrupted)
    bornagain.load_sample("iris").to_csv("iris.csv", index=False)
    before = signal.getsignal(signal.SIGINT)
    outcome = cli("fit iris.csv --target species --trees 40 --objective leaves --json -o t.json")
    assert (outcome.status, outcome.json["stopped"]) == (0, "cancelled")
    assert bornagain.load_tree("t.json").n_leaves == outcome.json["leaves"]
    assert signal.getsignal(signal.SIGINT) is before


def test_around_gives_an_identical_tree_for_a_region_that_holds_the_row(cli):
    facts = cli(
        "convert stumps.txt --data rows.csv --around 2 --max-leaves 2 --json -o t.json"
    ).json
    tree = bornagain.load_tree("t.json")
    assert facts["faithful"] and facts["leaves"] <= 2 and tree.region.narrowed
    assert tree.predict([[2, 3]]).tolist() == [1]
    assert "row 5" in cli("convert stumps.txt --data rows.csv --around 5").err
    assert "--data" in cli("convert stumps.txt --around 1").err
