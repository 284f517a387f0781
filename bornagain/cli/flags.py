"""The flags that several commands share, and the types of their values.

As in `parser`, nothing here may import the engine.
"""

import argparse
import re
from typing import Any

METHODS = ("auto", "exact", "heuristic", "sampling", "approximate", "pruned")
OBJECTIVES = ("depth", "leaves", "depth-leaves")

MODEL_HELP = (
    "a model file (joblib, pickle, skops, XGBoost, LightGBM, CatBoost or the paper's format), "
    "or an MLflow folder"
)
TABLE_HELP = "a CSV, TSV, xlsx or Parquet file"
TEST_DATA_HELP = "rows that the forest was not trained on, to count agreement and accuracy"


def add_case(parser: argparse.ArgumentParser, time_limit: int) -> Any:
    """Returns the group of flags that choose rows, of which one may be given."""
    add_model(parser)
    parser.epilog = "The time limit is for each row. A run that is stopped keeps its finished rows."
    add, rows = parser.add_argument, parser.add_mutually_exclusive_group()
    add("table", metavar="TABLE", help=TABLE_HELP)
    rows.add_argument("--row", type=int, metavar="N", help="counted from 1, below the header")
    add("--data", metavar="FILE", help="rows that show spreads and precision (default: TABLE)")
    add("--keep", nargs="+", default=[], metavar="COLUMN", help="columns to copy, such as an ID")
    add("-o", "--output", metavar="FILE", help="write a row for each case to this .csv file")
    add("--jobs", type=int, default=1, metavar="N", help="processes; -1 is one per core")
    add_time(parser, time_limit)
    return rows


def add_model(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help=MODEL_HELP)
    add("--vote", choices=("soft", "hard"), help="default: the model's own")
    add("--trees", type=int, metavar="N", help="use only the model's first N trees")
    add(
        "--dummies",
        action="append",
        default=[],
        metavar="NAME[=A,B]",
        help="the 0/1 columns NAME_... are one feature, with these categories; may be repeated",
    )
    add_cutoff(parser)


def add_cutoff(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--threshold", type=float, metavar="P", help="give the class from this probability")
    add(
        "--bands",
        type=float,
        nargs="+",
        metavar="EDGE",
        help="cut the probability, or a predicted number, into ranges at these edges",
    )
    parser.add_argument(
        "--positive",
        metavar="CLASS",
        help="the class whose probability is cut (default: the second)",
    )


def add_conversion(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the conversion")
    add = group.add_argument
    add(
        "--method",
        choices=METHODS,
        default="auto",
        help="auto: an identical tree if one fits the limits, or else a small approximate one; "
        "pruned: identical on the training rows",
    )
    add(
        "--objective", choices=OBJECTIVES, default="depth", help="what to minimise (default: depth)"
    )
    add("--class-names", nargs="+", metavar="NAME", help="for reports and pictures, in order")
    add("--answers", metavar="FILE", help="write the test rows with the answers: .csv or .xlsx")
    add("--prune", action="store_true", help="drop the branches that no training row reaches")
    add_within(group, "convert one region only")
    add(
        "--around",
        type=int,
        metavar="ROW",
        help="a small identical tree for a region round this row of the data, counted from 1",
    )
    add(
        "--missing",
        action="append",
        default=[],
        metavar="FEATURE",
        help="also decide rows where this feature is missing; may be repeated",
    )
    add_time(group, 60)
    add("--memory-limit", type=size, default="2GB", metavar="SIZE", help="or none (default: 2GB)")
    add("--max-depth", type=int, metavar="N", help="fail if no identical tree is this shallow")
    add("--max-leaves", type=int, default=32, metavar="N", help="if approximate or --around (32)")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add_outputs(group, "the tree")
    add("--details", action="store_true", help="let SQL also return the probabilities and grade")


def add_within(parser: Any, purpose: str) -> None:
    parser.add_argument(
        "--within",
        action="append",
        default=[],
        metavar="FEATURE=VALUE",
        help=f"{purpose}: age=40, age=30..50, age=..50, town=Ayr,Ely or "
        "age=missing; repeat for more features",
    )


def add_outputs(parser: Any, what: str) -> None:
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help=f"write {what}, in the format that the ending names; may be repeated",
    )
    add_rows(parser)


def add_rows(parser: Any) -> None:
    parser.add_argument(
        "--with-rows",
        action="store_true",
        help="let the files of -o hold rows of the data, as examples and in plots",
    )


def add_time(parser: Any, default: int) -> None:
    parser.add_argument(
        "--time-limit",
        type=seconds,
        default=default,
        metavar="SECONDS",
        help=f"or none (default: {default})",
    )


def add_table(parser: argparse.ArgumentParser, target: bool = True) -> None:
    add = parser.add_argument_group("reading the table").add_argument
    if target:
        add("--target", metavar="COLUMN", help="the column with the true classes")
    add("--header-row", type=int, metavar="N", help="the row with the names, or 0 for none")
    add("--sheet", metavar="NAME", help="the sheet of an xlsx file")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="NAME", help="of a text file, such as cp1250")


# argparse names these functions in its messages: "invalid seconds value: 'soon'".


def seconds(text: str) -> float | None:
    return None if text.lower() in ("none", "inf") else float(text.removesuffix("s"))


def depth(text: str) -> int | None:
    return None if text.lower() == "none" else int(text)


def count(text: str) -> int | None:
    if (number := depth(text)) is not None and number < 1:
        raise ValueError(text)
    return number


def port(text: str) -> int:
    if not 0 < int(text) < 2**16:
        raise ValueError(text)
    return int(text)


def size(text: str) -> float | None:
    """Bytes, from such as 500MB, 2GB or 1.5GiB."""
    if text.lower() == "none":
        return None
    found = re.fullmatch(r"(\d+\.?\d*) ?(?:([kmgt])(i?))?b?", text.strip().lower())
    if found:
        power = "kmgt".index(found[2]) + 1 if found[2] else 0
        n_bytes = float(found[1]) * (1024 if found[3] else 1000) ** power
        if n_bytes >= 10**6:
            return n_bytes
    raise argparse.ArgumentTypeError(f"give a size of 1MB or more, such as 2GB, not {text!r}")
