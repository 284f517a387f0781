"""The manual is true: its examples run and print what it shows, and its links lead somewhere.

Each page runs from top to bottom in an empty folder. Of a `sh` block, the `bornagain` commands are
run. A `text` block directly below a block of code is that code's output, in which `...` stands for
any text and lines may be wrapped.
"""

import argparse
import re
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest

import bornagain
from bornagain.cli import main
from bornagain.cli.parser import build_parser, with_study_flag

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
LINKING_PAGES = [*PAGES, ROOT / "CHANGELOG.md"]

EXAMPLE = re.compile(
    r"^```(?P<language>python|sh)\n(?P<code>.*?)^```\n(?:\n```text\n(?P<output>.*?)^```)?",
    re.DOTALL | re.MULTILINE,
)
# These end by themselves. A slow machine must not cut them short, which would change their output.
CALLS_WITH_SHOWN_OUTPUT = ("size_curve", "audit", "explain", "find_changes")


class Example(NamedTuple):
    language: str
    code: str
    output: str | None


def read(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    """Blank lines in front of the code give its errors the page's line numbers."""
    text = read(page)
    return [
        Example(
            block["language"],
            "\n" * text.count("\n", 0, block.start("code")) + block["code"],
            block["output"],
        )
        for block in EXAMPLE.finditer(text)
    ]


def run_commands(code):
    for line in code.replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line, comments=True) or [None]
        # Without a command, the app would start.
        if program == "bornagain" and build_parser().parse_args(with_study_flag(arguments)).command:
            assert main(arguments) == 0, line


def matches(shown, printed):
    parts = (re.escape(" ".join(part.split())) for part in shown.split("..."))
    return re.fullmatch(".*".join(parts), " ".join(printed.split())) is not None


def links(page):
    """The file and the anchor of each link or picture that stays within the project."""
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", read(page), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    prose = re.sub(r"```.*?```", "", read(page), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def commands_and_flags(parser):
    for action in parser._actions:
        yield from (flag for flag in action.option_strings if flag.startswith("--"))
        if isinstance(action, argparse._SubParsersAction):
            for name, command in action.choices.items():
                yield name
                yield from commands_and_flags(command)


def words_in_code(page):
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", read(page), re.DOTALL))
    return set(re.findall(r"[\w-]+", code))


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])  # to import an exported function
    for name in CALLS_WITH_SHOWN_OUTPUT:
        monkeypatch.setattr(bornagain, name, partial(getattr(bornagain, name), time_limit=600))
    names = {"__name__": "__main__"}
    for language, code, shown in examples(page):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
        else:
            run_commands(code)
        printed = capsys.readouterr().out
        assert shown is None or matches(shown, printed), f"Shown:\n{shown}\nPrinted:\n{printed}"


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("8 leaves,\n96.4% agreement.", True),
        ("8 leaves, ...", True),
        ("8 leaves,", False),
        ("8 leaves, 96.5% ...", False),
        ("... 96.4% ... leaves", False),
    ],
)
def test_shown_output_may_only_be_wrapped_or_shortened(shown, expected):
    assert matches(shown, "8 leaves, 96.4% agreement.\n") is expected


@pytest.mark.parametrize("page", LINKING_PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_reference_has_every_public_name():
    assert not set(bornagain.__all__) - words_in_code(DOCS / "reference.md")


def test_the_reference_has_every_command_and_flag():
    assert not set(commands_and_flags(build_parser())) - words_in_code(DOCS / "reference.md")


def test_the_hosting_guide_has_every_setting_of_the_server():
    source = read(ROOT / "bornagain/ui/session/jobs/host.py")
    setting = r"BORNAGAIN_[A-Z_]+"
    assert set(re.findall(setting, source)) == set(re.findall(setting, read(DOCS / "hosting.md")))
