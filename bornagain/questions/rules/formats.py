"""Saving rules in the format that a file's ending names."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bornagain.exports import python, sql
from bornagain.exports.branches import ValueTest, comparisons
from bornagain.exports.columns import as_in_table, check_categories_known
from bornagain.exports.endings import Format, by_ending
from bornagain.figures.templates import templates
from bornagain.model.features import Label
from bornagain.model.naming import checked_names, renamed_rules
from bornagain.model.region import Region
from bornagain.model.rules import Rules, features_in
from bornagain.model.shares import RowKind
from bornagain.questions.arguments import check_rows_flag, true_classes
from bornagain.questions.rules.coverage import Coverage
from bornagain.questions.rules.html import rules_report
from bornagain.questions.rules.listing import Listing, listing_csv, listing_text
from bornagain.questions.rules.saved import to_json
from bornagain.runtime.files import write_bytes

_SQL_NOTE = (
    "The result is NULL where no rule applies, also for a row with a category that the model",
    "refuses, or with a NULL or NaN where the rules know no missing value.",
    "Written for SQLite, DuckDB and PostgreSQL.",
)
_UNTESTED_NOTE = (
    "No rule tests the next columns, but the rules are not proven for every value in them. If your",
    "table lacks them, delete these lines: the result then holds for the values that they allow.",
)


def rules_module(listing: Listing) -> str:
    """Source with one function, `predict(row)`. Every name and label enters it through `repr`."""
    rules = listing.rules
    check_python(rules)
    module = templates(__name__, "bornagain.exports").get_template("rules.py.jinja")
    return module.render(
        heading=listing.heading,
        body=_statements(rules),
        **python.described_inputs(rules.region, rules.required, optional=True),
    )


def rules_sql(listing: Listing) -> str:
    """An expression over columns named like the features, for any SELECT list."""
    rules = listing.rules
    check_sql(rules)
    columns = sql.SqlColumns(rules.region)
    lines = [*sql.comments([*listing.heading, *_SQL_NOTE]), "CASE", *columns.guards(rules.required)]
    if untested := _limited(rules):
        lines += [*sql.comments(_UNTESTED_NOTE, "  "), *columns.guards(untested)]
        lines += sql.comments(["The lines that may be deleted end here."], "  ")
    if not rules.rules:  # a CASE needs a WHEN
        lines.append("  WHEN 1 = 0 THEN NULL")
    for number, rule in enumerate(rules, 1):
        tests = map(columns.condition, _tests(rule.region, rules.region))
        when = "\n   AND ".join(tests) or "1 = 1"
        said = sql.class_literal(rule.prediction, rules.classes)
        lines += [f"  -- Rule {number}", f"  WHEN {when}", f"  THEN {said}"]
    return "\n".join([*lines, "  ELSE NULL", "END"]) + "\n"


def check_sql(rules: Rules) -> None:
    check_python(rules)
    sql.check_names(rules.region, [*rules.required, *_limited(rules)], rules.classes)


def check_python(rules: Rules) -> None:
    """Refuse rules that test a category which the model knows only by a position or a hash."""
    check_categories_known(rules.domain, rules.required)
    for rule in rules:
        list(_tests(rule.region, rules.region))


def _limited(rules: Rules) -> list[int]:
    """The features that no rule tests, but whose gaps or unseen categories no proof covers."""
    required = set(rules.required)
    return [
        index
        for index, feature in enumerate(rules.domain.features)
        if index not in required
        and not (feature.missing and (feature.other or not feature.categories))
    ]


def _statements(rules: Rules) -> Iterator[str]:
    for number, rule in enumerate(rules, 1):
        tests = [f"({python.condition(test)})" for test in _tests(rule.region, rules.region)]
        yield f"    if (  # rule {number}"
        yield "        " + ("\n        and ".join(tests) or "True")
        yield "    ):"
        yield f"        return {rule.prediction!r}"


def _tests(region: Region, given: Region) -> Iterator[ValueTest]:
    """What a row of `given` must pass, with lower bounds as short as they are printed."""
    for feature, span, outer in zip(region.domain.features, region.spans, given.spans, strict=True):
        for test in comparisons(feature, span) if span != outer else ():
            at_least = test._replace(operator=">=", operands=(float(span.low),))
            yield at_least if test.operator == ">" else test


FORMATS: dict[str, Format[Listing]] = {
    ".html": Format("Report", "One page that opens offline.", "text/html", rules_report),
    ".txt": Format("Text", "Every rule in plain words.", "text/plain", listing_text),
    ".csv": Format("CSV", "With rows and accuracy per rule.", "text/csv", listing_csv),
    ".py": Format(
        "Python",
        "A function that gives None where no rule applies.",
        "text/x-python",
        lambda listing: rules_module(listing.program),
        lambda listing: check_python(listing.rules),
    ),
    ".sql": Format(
        "SQL",
        "A CASE that is NULL where no rule applies.",
        "application/sql",
        lambda listing: rules_sql(listing.program),
        lambda listing: check_sql(listing.rules),
    ),
    ".json": Format(
        "JSON",
        "For bornagain itself: load, predict and verify.",
        "application/json",
        lambda listing: to_json(listing.program.rules),
    ),
}


def check_ending(path: str | os.PathLike[str]) -> Format[Listing]:
    return by_ending(path, FORMATS)


def write(listing: Listing, path: str | os.PathLike[str]) -> None:
    """After a refusal, an existing file is left as it was."""
    write_bytes(path, check_ending(path).content(listing))


def save(
    rules: Rules,
    path: str | os.PathLike[str],
    *,
    data: Any = None,
    labels: Any = None,
    class_names: Any = None,
    rows: bool = False,
) -> None:
    """The work of `Rules.save`, which describes the arguments."""
    check_ending(path)
    check_rows_flag(rows)
    listing = listing_on(rules, data, labels)
    if data is not None and Path(path).suffix.lower() != ".json":
        listing = replace(listing, rules=_as_in_table(rules, data))
    if class_names is not None:
        listing = renamed_listing(listing, checked_names(rules.classes, class_names))
    write(listing, path)


def _as_in_table(rules: Rules, data: Any) -> Rules:
    domain = as_in_table(rules.domain, data, features_in(rules.domain, data))
    renamed = (replace(rule, region=Region(domain, rule.region.spans)) for rule in rules)
    return replace(rules, rules=tuple(renamed), region=Region(domain, rules.region.spans))


def listing_on(rules: Rules, data: Any, labels: Any) -> Listing:
    rows: np.ndarray | None = None if data is None else rules.encode(data)
    y = None if labels is None else true_classes(rules, labels, rows)
    if rows is None:
        return Listing.recorded(rules)
    return Listing(rules, (Coverage.of(rules, RowKind.GIVEN, rows, y),))


def renamed_listing(listing: Listing, classes: tuple[Label, ...]) -> Listing:
    rules = listing.rules
    return replace(listing, rules=renamed_rules(rules, classes), own_classes=rules.classes)
