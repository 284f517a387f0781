"""`bornagain assess`: how often a saved tree gives a model's answer on a table."""

from argparse import Namespace
from typing import Any

import pandas as pd

from bornagain.cli.tables import load_model, load_sheet, model_rows
from bornagain.cli.terminal import aligned, show, show_json, tell_notes
from bornagain.model.refusals import Refusals
from bornagain.model.tree_file import load_tree
from bornagain.questions.assessment import text as words
from bornagain.questions.assessment.api import assess, forest_for
from bornagain.questions.assessment.result import Assessment
from bornagain.text.columns import matching_text
from bornagain.text.cutoffs import same_class_text

_LEAVES_SHOWN = 12


def run(options: Namespace) -> int:
    tree = load_tree(options.tree)
    forest = forest_for(tree, load_model(options, tree))
    sheet = load_sheet(options.table, options, forest.domain)
    table = model_rows(sheet, options.target, forest.domain, forest.classes)
    labels, notes = table.labels(forest.classes, forest.cutoff)
    tell_notes([f"{table.name}: {matching_text(table.matching(forest.domain))}", *notes])
    y = None if labels is None else [forest.classes[at] if at >= 0 else None for at in labels]
    features = table.features(forest.domain)
    if (refusals := Refusals.by(forest, features)).some:
        tell_notes([f"{table.name}: {refusals.note}"])
    report = assess(forest, tree, features, y)
    if forest.cutoff and len(report.by_class.query("rows > 0")) == 1:
        rows = forest.with_data(refusals.kept(features))[1]
        tell_notes(filter(None, [same_class_text(forest, rows)]))
    if options.json:
        show_json(_facts(report))
    else:
        show(*_describe(report))
    return 0


def _describe(report: Assessment) -> list[str]:
    return [
        str(report),
        "",
        words.class_title(report),
        *aligned(words.class_table(report)),
        "",
        words.leaf_title(report, _LEAVES_SHOWN),
        *aligned(words.leaf_table(report, _LEAVES_SHOWN), last="Conditions"),
    ]


def _facts(report: Assessment) -> dict[str, Any]:
    names = "agreement interval baseline commonest accuracy forest_accuracy accuracy_gap"
    names += " auc forest_auc auc_gap clear_share clear_agreement unmentioned left_out"
    return {name: getattr(report, name) for name in names.split()} | {
        "verdict": words.verdict_sentence(report),
        "rows": report.n_rows,
        "by_class": _records(report.by_class),
        "by_leaf": _records(report.by_leaf),
    }


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    table = table.reset_index().astype(object)
    return list(table.where(table.notna(), None).to_dict("records"))
