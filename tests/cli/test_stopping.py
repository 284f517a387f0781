"""Signals, lost workers and full disks, met by the command in a process of its own."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pandas as pd
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and /dev/full")

ROOT = str(Path(__file__).parents[2])
N_ROWS = 100

# Does {action} once, when some rows are finished.
MIDWAY = """
from bornagain.runtime import batches
Run, batches._MOST_ROWS = batches.Run, 5
report, done = Run._report, []
def _report(run, total):
    report(run, total)
    if len(run.answers) >= 5 and not done:
        done.append(1)
        {action}
Run._report = _report
"""
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (150, 150))"


@pytest.fixture(autouse=True)
def many_rows(cli):
    lines = (f"{at % 5},{at % 7 / 2}\n" for at in range(N_ROWS))
    Path("many.csv").write_text("x,y\n" + "".join(lines))


def run(line, before="", stdout=subprocess.PIPE, stderr=subprocess.PIPE, unbuffered=""):
    """Run the command after the code `before`, in a process group of its own."""
    script = f"import os, signal, sys\n{dedent(before)}\nimport bornagain.cli\n"
    return subprocess.run(
        [sys.executable, "-B", "-c", f"{script}sys.exit(bornagain.cli.main())", *line.split()],
        stdout=stdout,
        stderr=stderr,
        text=True,
        env=os.environ | {"PYTHONPATH": ROOT, "PYTHONUNBUFFERED": unbuffered},
        start_new_session=True,
    )


def check_kept(cli, command, ended):
    """The file has some of a whole run's rows, and the message counts the others."""
    assert cli(f"{command} stumps.txt many.csv -o whole.csv --time-limit none").status == 0
    kept, whole = (pd.read_csv(name, index_col="row") for name in ("out.csv", "whole.csv"))
    assert 5 <= len(kept) < N_ROWS
    pd.testing.assert_frame_equal(kept, whole.loc[kept.index, kept.columns], check_dtype=False)
    assert f"{N_ROWS - len(kept):,} rows are missing" in ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize(
    ("command", "name", "jobs"),
    [("explain", "SIGTERM", 1), ("changes", "SIGHUP", 1), ("changes", "SIGTERM", 2)],
)
def test_a_signal_to_the_whole_group_keeps_the_finished_rows(cli, command, name, jobs):
    line = f"{command} stumps.txt many.csv -o out.csv --jobs {jobs} --time-limit none"
    ended = run(line, MIDWAY.format(action=f"os.killpg(os.getpid(), signal.{name})"))
    assert ended.returncode == 128 + getattr(signal, name) and name in ended.stderr
    check_kept(cli, command, ended)


def test_a_killed_worker_keeps_the_finished_rows(cli):
    kill = "import multiprocessing as m; os.kill(m.active_children()[0].pid, signal.SIGKILL)"
    line = "explain stumps.txt many.csv -o out.csv --jobs 2 --time-limit none"
    ended = run(line, MIDWAY.format(action=kill))
    assert ended.returncode == 4 and "worker process was killed" in ended.stderr
    check_kept(cli, "explain", ended)


def test_a_lack_of_memory_keeps_the_finished_rows():
    ended = run("changes stumps.txt many.csv --json", MIDWAY.format(action="raise MemoryError"))
    facts = json.loads(ended.stdout)
    assert ended.returncode == 4 and "memory ran out" in ended.stderr
    assert (facts["complete"], len(facts["rows"]), facts["missing"]) == (False, 5, N_ROWS - 5)


@pytest.mark.parametrize("midway", [False, True])
def test_a_signal_while_the_rows_are_collected_loses_none(midway):
    before = MIDWAY.format(action="signal.raise_signal(signal.SIGTERM)") * midway + dedent("""
        import bornagain.cli.explain as explain
        headline = explain.headline
        explain.headline = lambda each: signal.raise_signal(signal.SIGTERM) or headline(each)
    """)
    assert run("explain stumps.txt many.csv -o out.csv", before).returncode == 143
    assert len(pd.read_csv("out.csv")) == (5 if midway else N_ROWS)


def test_nohup_is_respected():
    before = MIDWAY.format(action="signal.raise_signal(signal.SIGHUP)")
    before += "signal.signal(signal.SIGHUP, signal.SIG_IGN)"
    assert run("explain stumps.txt many.csv -o out.csv", before).returncode == 0


def test_sigterm_keeps_the_rules_so_far(cli):
    before = """
        import bornagain.cli.rules as rules
        find = rules.find_rules
        def find_rules(*arguments, **options):
            found = find(*arguments, **options)
            signal.raise_signal(signal.SIGTERM)
            assert options["cancel"].is_set()
            return found
        rules.find_rules = find_rules
    """
    assert run("rules stumps.txt --data many.csv -o rules.json", before).returncode == 143
    assert cli("verify stumps.txt rules.json").status == 0


@pytest.mark.parametrize(
    "line",
    [
        "--help",
        "--version",
        "convert stumps.txt",
        "convert stumps.txt --json",
        "fit rows.csv --target Class --test-share 0",
        "rules stumps.txt --data many.csv",
        "predict tree.json many.csv",
        "verify stumps.txt tree.json",
        "verify stumps.txt stumps.txt",
        "assess stumps.txt tree.json many.csv",
        "audit stumps.txt --ignores 0",
        "explain stumps.txt rows.csv --row 1",
        "changes stumps.txt rows.csv",
    ],
)
def test_a_full_standard_output_is_one_error(cli, monkeypatch, line):
    assert cli("convert stumps.txt -o tree.json").status == 0
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        outcome = cli(line)
    errors = [each for each in outcome.err.splitlines() if each.startswith("bornagain:")]
    assert outcome.status == 2
    assert errors == ["bornagain: Cannot write to standard output: No space left on device."]


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(cli, unbuffered):
    assert cli("convert stumps.txt -o tree.json").status == 0
    with Path("out.csv").open("w") as file:
        ended = run("predict tree.json many.csv", SMALL_DISK, file, unbuffered=unbuffered)
    assert ended.returncode == 2
    assert ended.stderr.endswith("bornagain: Cannot write to standard output: File too large.\n")


def test_a_full_disk_under_both_streams_is_a_failure():
    with Path("/dev/full").open("w") as full:
        assert run("convert stumps.txt --data many.csv", stdout=full, stderr=full).returncode == 2


@pytest.mark.parametrize("name", ["answers.xlsx", "answers.csv"])
def test_answers_on_a_full_disk_are_one_error_and_keep_the_old_file(cli, name):
    line = f"convert stumps.txt --test-data many.csv --answers {name}"
    assert cli(line).status == 0
    old, files = Path(name).read_bytes(), set(Path().iterdir())
    ended = run(line, SMALL_DISK)
    said = [each for each in ended.stderr.splitlines() if not each.startswith("Note:")]
    assert ended.returncode == 2 and said == [f"bornagain: Cannot write {name}: File too large."]
    assert Path(name).read_bytes() == old and set(Path().iterdir()) == files
