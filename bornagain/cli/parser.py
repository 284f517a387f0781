"""The commands and their flags. Nothing here may import the engine, so that --help is quick."""

import argparse
import re
from collections.abc import Sequence
from importlib import metadata
from typing import Any, NoReturn

from bornagain.cli import flags
from bornagain.cli.flags import TABLE_HELP, TEST_DATA_HELP, count, depth, port, seconds, size
from bornagain.cli.terminal import show
from bornagain.runtime.errors import BornAgainError

SECTIONS = ("trees", "rules", "drivers", "groups", "audit", "versions", "case")

_TREE = "a tree saved as .json"
_SAVED = "a tree or rules, saved as .json"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise BornAgainError(f"{message}. See `{self.prog} --help`.")

    def _print_message(self, message: str, file: Any = None) -> None:
        """Help and the version, without colours. argparse's own hides a failure to write."""
        show(re.sub(r"\x1b\[[\d;]*m", "", message).removesuffix("\n"))


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="bornagain",
        description="Turn a random forest into one decision tree with exactly the same decisions. "
        "Without a command, start the app. `bornagain STUDY` starts it on a saved study.",
    )
    parser.add_argument("--version", action="version", version=f"bornagain {_version()}")
    parser.add_argument("--port", type=port, help="the app's port (default: 8501 or the next free)")
    parser.add_argument("--no-browser", action="store_true", help="do not open the app's page")
    parser.add_argument("--open", metavar="STUDY", help="start the app on a saved study")
    commands = parser.add_subparsers(dest="command", metavar="[COMMAND]")
    for name, add_flags, purpose in (
        ("convert", _convert, "turn a model file into one tree"),
        ("fit", _fit, "train a forest on a table, and turn it into one tree"),
        ("sizes", _sizes, "compare small trees of each size with a model, and suggest one"),
        ("report", _report, "write one page that explains a model to its stakeholders"),
        ("rules", _rules, "find short rules under which a model provably decides one way"),
        ("predict", _predict, "give the class of a saved tree, or of rules, for each row"),
        ("verify", _verify, "prove that a tree, rules or a new model match a model, or not"),
        ("assess", _assess, "count where a saved tree gives a model's answers, and where not"),
        ("audit", _audit, "prove or refute that a model ignores a feature, or is monotone in it"),
        ("groups", _groups, "compare a model's decisions between the groups of any column"),
        ("shap", _shap, "say how far each feature pushes a model's output, for each row"),
        ("explain", _explain, "give a proven reason for a model's decision on one row, or on each"),
        ("changes", _changes, "find the cheapest change that gives each row another decision"),
    ):
        command = commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )
        add_flags(command)
        command.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def with_study_flag(arguments: Sequence[str]) -> list[str]:
    """`bornagain STUDY` is short for `bornagain --open STUDY`. No command has a point or slash."""
    for place, word in enumerate(arguments):
        if not word.startswith("-") and arguments[place - 1 : place] not in (
            ["--port"],
            ["--open"],
        ):
            flag = ["--open"] if re.search(r"[./\\]", word) else []
            return [*arguments[:place], *flag, *arguments[place:]]
    return list(arguments)


def _convert(parser: argparse.ArgumentParser) -> None:
    flags.add_model(parser)
    parser.add_argument("--data", metavar="FILE", help=f"the training rows: {TABLE_HELP}")
    parser.add_argument("--test-data", metavar="FILE", help=TEST_DATA_HELP)
    flags.add_conversion(parser)
    flags.add_table(parser)


def _fit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("table", metavar="TABLE", help=TABLE_HELP)
    add = parser.add_argument_group("the forest").add_argument
    add("--target", required=True, metavar="COLUMN", help="the column with the classes")
    add(
        "--features", nargs="+", metavar="COLUMN", help="default: all but IDs, dates and empty ones"
    )
    add("--trees", type=int, default=10, metavar="N", help="default: 10")
    add("--depth", type=depth, default=3, metavar="N", help="of each tree, or none (default: 3)")
    add("--bins", type=int, metavar="N", help="cut each number into N bins first")
    add("--vote", choices=("soft", "hard"), default="soft", help="default: soft")
    flags.add_cutoff(parser)
    add = parser.add_argument_group("the test rows").add_mutually_exclusive_group().add_argument
    add("--test-share", type=float, default=0.2, metavar="SHARE", help="of TABLE (default: 0.2)")
    add("--test-data", metavar="FILE", help=TEST_DATA_HELP)
    flags.add_conversion(parser)
    flags.add_table(parser, target=False)


def _sizes(parser: argparse.ArgumentParser) -> None:
    flags.add_model(parser)
    parser.add_argument(
        "--data", required=True, metavar="FILE", help=f"the training rows: {TABLE_HELP}"
    )
    parser.add_argument("--test-data", metavar="FILE", help=TEST_DATA_HELP)
    group = parser.add_argument_group("the trees")
    add = group.add_argument
    add("--max-leaves", type=int, default=64, metavar="N", help="of the largest (default: 64)")
    flags.add_within(group, "trees for one region only")
    flags.add_time(group, 60)
    add("--memory-limit", type=size, default="2GB", metavar="SIZE", help="or none (default: 2GB)")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    flags.add_outputs(group, "the suggested tree")
    flags.add_table(parser)


def _report(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "MODEL may also be a saved study (.bornagain), which needs no --data."
    flags.add_model(parser)
    parser.add_argument("--data", metavar="FILE", help=f"the training rows: {TABLE_HELP}")
    parser.add_argument("--test-data", metavar="FILE", help=TEST_DATA_HELP)
    group = parser.add_argument_group("the report")
    add = group.add_argument
    add("--title", metavar="TEXT", help="the heading of the report")
    add("--class-names", nargs="+", metavar="NAME", help="one for each class, in order")
    for flag, what, purpose in (
        ("--label", "FEATURE=TEXT", "what readers see in place of a feature's name"),
        ("--unit", "FEATURE=UNIT", "a feature's unit"),
        ("--groups", "COLUMN", "compare the decisions between this column's groups"),
        ("--add", "FILE", "a tree or rules of this model, saved as .json"),
    ):
        add(flag, action="extend", nargs="+", default=[], metavar=what, help=purpose)
    add("--sections", nargs="+", choices=SECTIONS, help="default: all that the study holds")
    add("--with-model", action="store_true", help="put the model in, so that the form asks it too")
    flags.add_time(group, 60)
    flags.add_outputs(group, "the report (default: report.html) or the study (.bornagain)")
    flags.add_table(parser)


def _rules(parser: argparse.ArgumentParser) -> None:
    flags.add_model(parser)
    add = parser.add_argument
    add("--data", required=True, metavar="FILE", help=f"the rows to cover: {TABLE_HELP}")
    add("--test-data", metavar="FILE", help="other rows, to count coverage and accuracy")
    group = parser.add_argument_group("the rules")
    add = group.add_argument
    add("--max-rules", type=count, default=10, metavar="N", help="or none (default: 10)")
    add("--max-features", type=count, default=6, metavar="N", help="a rule, or none (default: 6)")
    flags.add_within(group, "rules inside one region only")
    flags.add_time(group, 60)
    add(
        "--no-give-up",
        dest="give_up",
        action="store_false",
        help="search on even if the rules cover almost no rows",
    )
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    flags.add_outputs(group, "the rules")
    flags.add_table(parser)


def _predict(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tree", metavar="TREE", help=_SAVED)
    add("table", metavar="TABLE", help=TABLE_HELP)
    add("--keep", nargs="+", default=[], metavar="COLUMN", help="columns to copy, such as an ID")
    add("--details", action="store_true", help="add a tree's probabilities (or mean) and grade")
    add("-o", "--output", metavar="FILE", help="write to this .csv file, not to standard output")
    flags.add_table(parser)


def _verify(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 identical, 1 differs, 2 bad input, 3 undecided."
    flags.add_model(parser)
    parser.add_argument("tree", metavar="TREE", help=f"{_SAVED}; or a new version of the model")
    flags.add_time(parser, 60)
    add = parser.add_argument_group("two models").add_argument
    add(
        "--data",
        metavar="FILE",
        help=f"rows to count changes and, with --target, accuracy: {TABLE_HELP}",
    )
    add("--new-threshold", type=float, metavar="P", help="the new model's (default: as the old)")
    add("--own-rule", action="store_true", help="the new model decides by its own rule, uncut")
    add("-o", "--output", metavar="FILE", help="write a report to this .html file")
    flags.add_rows(parser)
    flags.add_table(parser)


def _audit(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 all proven, 1 one is refuted, 2 bad input, 3 one is undecided."
    flags.add_model(parser)
    parser.add_argument("--data", metavar="FILE", help=f"with no claim, to survey: {TABLE_HELP}")
    group = parser.add_argument_group("the claims")
    for flag, meaning in (
        ("--ignores", "it never changes the class"),
        ("--rises-with", "a higher value never turns the class into another"),
        ("--falls-with", "a lower value never does"),
        ("--missing", "also cover rows where it is missing"),
    ):
        group.add_argument(
            flag, action="extend", nargs="+", default=[], metavar="FEATURE", help=meaning
        )
    group.add_argument("--toward", metavar="CLASS", help="that class (default: the last)")
    flags.add_within(group, "audit one region only")
    flags.add_time(group, 60)
    group.add_argument("-o", "--output", metavar="FILE", help="write a report to this .html file")
    flags.add_rows(group)
    flags.add_table(parser)


def _groups(parser: argparse.ArgumentParser) -> None:
    flags.add_model(parser)
    add = parser.add_argument
    add("table", metavar="TABLE", help=TABLE_HELP)
    add("--by", required=True, metavar="COLUMN", help="the groups; it need not be a feature")
    add("--toward", metavar="CLASS", help="the decision whose rate is compared (default: the last)")
    add("--edges", type=float, nargs="+", metavar="EDGE", help="where to cut a numeric column")
    add("-o", "--output", metavar="FILE", help="write the rates to this .csv or .html file")
    flags.add_table(parser)


def _assess(parser: argparse.ArgumentParser) -> None:
    flags.add_model(parser)
    parser.add_argument("tree", metavar="TREE", help=_TREE)
    parser.add_argument("table", metavar="TABLE", help=f"rows that are new to both: {TABLE_HELP}")
    flags.add_table(parser)


def _shap(parser: argparse.ArgumentParser) -> None:
    flags.add_model(parser)
    parser.set_defaults(needs_bands=False)
    parser.epilog = "A regressor needs no bands. A run that is stopped keeps its finished rows."
    add = parser.add_argument
    add("table", metavar="TABLE", help=TABLE_HELP)
    add("--row", type=int, metavar="N", help="only this one, counted from 1, below the header")
    add("--data", metavar="FILE", help="the background to compare with (default: TABLE)")
    add("--toward", metavar="CLASS", help="what positive values push toward (default: the last)")
    add("--factors", type=int, default=4, metavar="N", help="named for each row (default: 4)")
    add("--keep", nargs="+", default=[], metavar="COLUMN", help="columns to copy, such as an ID")
    add("-o", "--output", metavar="FILE", help="write to this .csv file, not to standard output")
    add("--jobs", type=int, default=-1, metavar="N", help="threads (default: -1, one per core)")
    add("--time-limit", type=seconds, metavar="SECONDS", help="for all rows (default: none)")
    add("--seed", type=int, default=0, metavar="N", help="draws the background (default: 0)")
    flags.add_table(parser)


def _explain(parser: argparse.ArgumentParser) -> None:
    rows = flags.add_case(parser, 2)
    rows.add_argument("--all", action="store_true", help="every row, as CSV (default: the first)")
    flags.add_table(parser)


def _changes(parser: argparse.ArgumentParser) -> None:
    flags.add_case(parser, 10)
    group = parser.add_argument_group("the changes")
    for flag, what, purpose in (
        ("--to", "CLASS", "the class to reach (default: any other)"),
        ("--lock", "FEATURE", "must not change"),
        ("--only-up", "FEATURE", "must not fall"),
        ("--only-down", "FEATURE", "must not rise"),
        ("--cost", "FEATURE=NUMBER", "of one unit, or of another category"),
        ("--step", "FEATURE=NUMBER", "it moves only by whole multiples of this"),
    ):
        group.add_argument(flag, action="extend", nargs="+", default=[], metavar=what, help=purpose)
    group.add_argument(
        "--margin",
        type=float,
        default=0.0,
        metavar="P",
        help="pass the cut-off, or lead the next class, by this much",
    )
    flags.add_within(group, "bounds for the changed row")
    flags.add_table(parser)


def _version() -> str:
    try:
        return metadata.version("bornagain")
    except metadata.PackageNotFoundError:
        return "(not installed)"
