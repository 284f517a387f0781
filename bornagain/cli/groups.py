"""`bornagain groups`: the rate of a decision in each group of a column."""

import warnings
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from bornagain.cli.audit import records
from bornagain.cli.outputs import check_writable
from bornagain.cli.tables import load_model, load_sheet, model_rows
from bornagain.cli.terminal import aligned, show, show_json, tell_notes
from bornagain.exports.tables import inert_table
from bornagain.model.forest import Forest
from bornagain.model.rows import require_columns
from bornagain.questions.groups import text as words
from bornagain.questions.groups.api import compare_groups
from bornagain.questions.groups.html import groups_page
from bornagain.questions.groups.result import GroupRates
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.study.assembly import ModelRows
from bornagain.study.uploads import Sheet
from bornagain.text.columns import matching_text
from bornagain.text.conditions import one_line


def run(options: Namespace) -> int:
    if options.output is not None:
        if Path(options.output).suffix.lower() not in (".csv", ".html"):
            raise BornAgainError(f"{options.output} must end in .csv or .html.")
        check_writable(options.output, [options.model, options.table])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        rates = _compare(options)
    tell_notes(dict.fromkeys(str(each.message) for each in caught))
    if options.output is not None:
        write_bytes(options.output, _file(rates, options).encode())
    if options.json:
        show_json(_facts(rates))
    else:
        show(*_describe(rates))
    return 0


def _compare(options: Namespace) -> GroupRates:
    forest = load_model(options)
    domain, sheet = forest.domain, load_sheet(options.table, options, forest.domain)
    by = options.by
    if domain.find(by) is None:
        require_columns(sheet.table.frame, [by])
        by, sheet = sheet.table.frame[by], _features_apart(sheet, by, options.target, forest)
    table = model_rows(sheet, options.target, domain, forest.classes)
    labels, notes = table.labels(forest.classes, forest.cutoff)
    tell_notes([f"{table.name}: {matching_text(table.matching(domain))}", *notes])
    y = None if labels is None else [forest.classes[at] if at >= 0 else None for at in labels]
    return compare_groups(
        forest, table.features(domain), by, y, options.toward, edges=options.edges
    )


def _features_apart(sheet: Sheet, by: str, target: str | None, forest: Forest) -> Sheet:
    """The table without the groups' column, if features matched by position leave it over."""
    table, frame = ModelRows(sheet, target), sheet.table.frame
    n_spare, last = table.n_spare(forest.domain), frame.columns[-1]
    if by == target or n_spare < 1:
        return sheet
    if n_spare == 1 and target is None and last != by and table.holds_classes(last, forest.classes):
        raise BornAgainError(
            "The model's features are matched by position, and the table has one column more. "
            f"If that is {last!r}, name it with --target. If it is {by!r}, make that the last."
        )
    return replace(sheet, table=replace(sheet.table, frame=frame.drop(columns=by)))


def _file(rates: GroupRates, options: Namespace) -> str:
    if Path(options.output).suffix.lower() == ".html":
        return groups_page(Path(options.model).name, rates)
    table = rates.table.rename_axis("group").reset_index()
    return str(inert_table(table).to_csv(index=False, lineterminator="\n"))


def _describe(rates: GroupRates) -> list[str]:
    lines = [one_line(words.headline(rates)), "", *aligned(words.rates_table(rates)), ""]
    if len(rates.classes) > 2:
        lines += [*aligned(words.decisions_table(rates)), ""]
    sentences = [*words.notes(rates), "", words.proxies_text(rates), words.proxies_note(rates)]
    return [*lines, *map(one_line, sentences)]


def _facts(rates: GroupRates) -> dict[str, Any]:
    groups = records(rates.table.rename_axis("group").reset_index()) or []
    for group, shares in zip(groups, rates.rates.to_numpy().tolist(), strict=True):
        group["rates"] = shares
    return {
        "summary": words.headline(rates),
        "by": rates.by,
        "classes": rates.classes,
        "toward": rates.toward,
        "reference": rates.reference,
        "rows": rates.n_rows,
        "left_out": rates.left_out,
        "groups": groups,
        "proxies": rates.proxies.to_dict(),
        "combined_strength": rates.combined_strength,
    }
