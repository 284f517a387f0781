import math
import subprocess
import sys

import pytest

from bornagain import BornAgainError
from bornagain.cli import flags, parser
from bornagain.cli.tables import parse_within
from bornagain.model.features import Domain, Feature
from bornagain.questions.conversion.api import METHODS, OBJECTIVES
from bornagain.runtime.files import APP_FOLDER

DOMAIN = Domain(
    (
        Feature("age"),
        Feature("priors:=0"),
        Feature("town", "categorical", ("Ayr", "Ely", "Lyon, Rhône", "a=b")),
        Feature("member", "categorical", (False, True)),
    )
)


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("age=40", {0: 40}),
        ("age = -1.5..2e3", {0: (-1.5, 2000)}),
        ("age=..50", {0: (None, 50)}),
        ("age=missing", {0: math.nan}),
        ("priors:=0=1", {1: 1}),
        ("1=0..", {1: (0, None)}),
        ("town=Ayr, Ely,missing", {2: ["Ayr", "Ely", None]}),
        ("town=Lyon, Rhône", {2: ["Lyon, Rhône"]}),
        ("town=a=b", {2: ["a=b"]}),
        ("member=true", {3: [True]}),
    ],
)
def test_within(condition, expected):
    assert parse_within([condition], DOMAIN) == expected


@pytest.mark.parametrize(
    "conditions", [["age"], ["age=old"], ["age=1..2..3"], ["age=1...5"], ["age=1", "0=2"]]
)
def test_a_bad_within_is_refused(conditions):
    with pytest.raises(BornAgainError, match="--within"):
        parse_within(conditions, DOMAIN)


def test_sizes():
    texts = ["2GB", "500 mb", "1.5GiB", "3000000", "none"]
    assert list(map(parser.size, texts)) == [2e9, 5e8, 1.5 * 2**30, 3e6, None]


def test_the_choices_are_the_librarys():
    assert (flags.METHODS, flags.OBJECTIVES) == (METHODS, OBJECTIVES)


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "bornagain", "convert", "--help"]
    run = subprocess.run(command, cwd=APP_FOLDER, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "--memory-limit" in run.stdout
    assert "argparse" in imported
    assert not imported & {"numpy", "numba", "pandas", "sklearn", "streamlit"}
