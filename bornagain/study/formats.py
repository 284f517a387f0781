"""Saving a tree in the format that a file's ending names."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from bornagain.exports.columns import as_in_table
from bornagain.exports.endings import Format, by_ending
from bornagain.exports.leaves import leaves_csv, leaves_text
from bornagain.exports.paper import check_paper_forest, check_paper_tree, paper_forest, paper_tree
from bornagain.exports.python import check_python, python_module
from bornagain.exports.sql import check_sql, sql_expression
from bornagain.exports.subject import Subject, check_leaves
from bornagain.figures.pictures import pdf, png
from bornagain.figures.tree import VIEWER_LEAVES, draw
from bornagain.figures.tree_dot import tree_dot
from bornagain.figures.tree_pages import PRINTED_LEAVES, tree_pages
from bornagain.figures.tree_svg import tree_svg
from bornagain.model.forest import Forest
from bornagain.model.naming import checked_names
from bornagain.model.region import Region
from bornagain.model.rows import encode
from bornagain.model.rules import Rules
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.model.tree_file import to_json
from bornagain.questions.arguments import check_rows_flag, true_classes
from bornagain.questions.assessment.comparison import Rows
from bornagain.questions.audit.result import Findings
from bornagain.questions.rules.formats import listing_on, renamed_listing
from bornagain.questions.same_forest import check_same_forest, findings_for, forest_of
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.study.data import StudyData
from bornagain.study.naming import renamed_finding, renamed_study
from bornagain.study.report.contents import ReportContents
from bornagain.study.report.page import report_html
from bornagain.study.reporting import tree_report
from bornagain.text.guarantee import guarantee_lines

_PNG_LEAVES = 150


def _svg(subject: Subject, most_leaves: int = VIEWER_LEAVES) -> str:
    drawing = draw(subject.counted, subject.wording, most_leaves=most_leaves)
    return str(tree_svg(drawing, guarantee_lines(subject.tree)))


def _pages(subject: Subject) -> str:
    drawing = draw(subject.counted, subject.wording, most_leaves=PRINTED_LEAVES)
    return tree_pages(drawing, guarantee_lines(subject.tree))


def _top(subject: Subject) -> str:
    """Of a large tree only the top, since pixels have their limits."""
    return _svg(subject, _PNG_LEAVES)


def _dot(subject: Subject) -> str:
    return tree_dot(subject.counted, subject.wording, heading=guarantee_lines(subject.tree))


def _forest(subject: Subject) -> Forest:
    if subject.forest is None:
        raise BornAgainError("A .forest file holds the forest, so pass it as `forest=`.")
    return subject.forest.restated(classes=subject.program.classes)


def _check_leaves(subject: Subject) -> None:
    check_leaves(subject.tree)


FORMATS: dict[str, Format[Subject]] = {
    ".txt": Format(
        "Leaves", "Every leaf in plain words.", "text/plain", leaves_text, _check_leaves
    ),
    ".csv": Format(
        "Leaves as CSV",
        "With rows, grade and probability per leaf.",
        "text/csv",
        leaves_csv,
        _check_leaves,
    ),
    ".svg": Format("SVG", "A picture for slides and documents.", "image/svg+xml", _svg),
    ".png": Format("PNG", "The same picture, in pixels.", "image/png", _top, encode=png),
    ".pdf": Format("PDF", "The same picture, on A4 pages.", "application/pdf", _pages, encode=pdf),
    ".dot": Format("DOT", "A picture to restyle with Graphviz.", "text/vnd.graphviz", _dot),
    ".py": Format(
        "Python",
        "Functions for the class, probabilities and grade. Imports nothing.",
        "text/x-python",
        lambda subject: python_module(subject.program),
        lambda subject: check_python(subject.program),
    ),
    ".sql": Format(
        "SQL",
        "A CASE expression with exact thresholds.",
        "application/sql",
        lambda subject: sql_expression(subject.program, subject.with_details),
        lambda subject: check_sql(subject.program),
    ),
    ".json": Format(
        "JSON",
        "For bornagain itself: load, predict and verify.",
        "application/json",
        lambda subject: to_json(subject.program, subject.with_rows),
    ),
    ".tree": Format(
        "Paper's format",
        "The tree in the text format of the paper's program.",
        "text/plain",
        lambda subject: paper_tree(subject.program),
        lambda subject: check_paper_tree(subject.program),
    ),
    ".forest": Format(
        "Forest in the paper's format",
        "The forest itself, as input for the paper's program.",
        "text/plain",
        lambda subject: paper_forest(_forest(subject)),
        lambda subject: check_paper_forest(_forest(subject)),
    ),
}
REPORT = ".html"
ENDINGS = (REPORT, *FORMATS)
TO_READ = (".txt", ".csv", ".svg", ".png", ".pdf", ".dot")
TO_RUN = (".py", ".sql", ".json", ".tree", ".forest")  # these keep the model's own names


def check_ending(path: str | os.PathLike[str]) -> str:
    """The ending of a file's name, which must be that of a format or of the report."""
    return by_ending(path, {ending: ending for ending in ENDINGS})


def write(
    subject: Subject, report: Callable[[], ReportContents], path: str | os.PathLike[str]
) -> None:
    """`report` is only called for a report. After a refusal, an existing file is left as it was."""
    if (ending := check_ending(path)) == REPORT:
        write_bytes(path, report_html(report()).encode())
    else:
        write_bytes(path, FORMATS[ending].content(subject))


def save(
    tree: Tree,
    path: str | os.PathLike[str],
    *,
    forest: Any = None,
    data: Any = None,
    labels: Any = None,
    rules: Rules | None = None,
    audit: Findings | None = None,
    class_names: Any = None,
    rows: bool = False,
    details: bool = False,
) -> None:
    """The work of `Tree.save`, which describes the arguments."""
    check_ending(path)
    check_rows_flag(rows)
    encoded, given = None, list(range(len(tree.domain)))
    if data is not None:
        if forest is None:  # only the forest needs every column
            given = tree.required
        encoded = encode(tree.domain, data, only=given)
    y = None if labels is None else true_classes(tree, labels, encoded)
    if forest is not None:
        forest = forest_of(tree, forest, encoded)
    if rules is not None:
        check_same_forest(tree, rules, forest)
    listing = None if rules is None else listing_on(rules, data, labels)
    findings = () if audit is None else findings_for(tree, audit, forest)
    if encoded is not None and len(encoded) and Path(path).suffix.lower() != ".json":
        domain = as_in_table(tree.domain, data, given)
        tree = replace(tree, region=Region(domain, tree.region.spans))
        forest = None if forest is None else replace(forest, domain=domain)
    classes = checked_names(tree.classes, {} if class_names is None else class_names)
    named, study = replace(tree, classes=classes), None
    if forest is None:
        own_classes = () if classes == tree.classes else tree.classes
        subject = Subject(named, None, encoded, y, own_classes=own_classes)
    else:
        counted = None if encoded is None else Rows.of(RowKind.GIVEN, forest, encoded, y)
        study = renamed_study(StudyData("", forest, counted), classes)
        subject = study.subject(named)
    subject = replace(subject, with_rows=bool(rows), with_details=bool(details))

    def report() -> ReportContents:
        return replace(
            ReportContents(subject) if study is None else tree_report(study, subject),
            listing=listing and renamed_listing(listing, classes),
            findings=tuple(renamed_finding(finding, classes) for finding in findings),
        )

    write(subject, report, path)
