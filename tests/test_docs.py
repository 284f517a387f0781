"""Every example in the manual runs, top to bottom, in an empty folder."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from bornagain.cli import main
from bornagain.cli.parser import build_parser

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND_LINE = ROOT / "docs/command-line.md"
REAL_TABLES = {"groups.md": "mortgages.csv.gz"}  # pages that read a table which is not shipped


def examples(page):
    """Each block's language and code. Blank lines in front give errors the page's line numbers."""
    text = page.read_text(encoding="utf-8")
    languages = "python|sh" if page == COMMAND_LINE or page.name in REAL_TABLES else "python"
    blocks = re.finditer(rf"^```({languages})\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return [(block[1], "\n" * text.count("\n", 0, block.start(2)) + block[2]) for block in blocks]


def commands(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["bornagain"]]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    if table := REAL_TABLES.get(page.name):
        if "REAL_TABLES" not in os.environ:
            pytest.skip(f"Set REAL_TABLES to the folder that holds {table}")
        shutil.copy(Path(os.environ["REAL_TABLES"], table), tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])  # to import an exported function
    names = {"__name__": "__main__"}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, str(page), "exec"), names)
            continue
        for arguments in commands(code):
            if build_parser().parse_args(arguments).command:  # without one, the app would start
                assert main(arguments) == 0, arguments


def test_the_command_line_page_names_every_flag(capsys):
    for command in (
        [],
        ["convert"],
        ["fit"],
        ["rules"],
        ["predict"],
        ["verify"],
        ["explain"],
        ["changes"],
        ["audit"],
        ["groups"],
    ):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
    flags = set(re.findall(r"--[a-z-]+", capsys.readouterr().out))
    assert flags <= set(re.findall(r"--[a-z-]+", COMMAND_LINE.read_text(encoding="utf-8")))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.is_file(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
