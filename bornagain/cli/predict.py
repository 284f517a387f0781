"""`bornagain predict`: the class of a saved tree, or of rules, for each row of a table."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bornagain.cli.outputs import check_writable
from bornagain.cli.tables import load_sheet, model_rows
from bornagain.cli.terminal import show_bytes, show_json, tell_notes
from bornagain.exports.leaves import PREDICTION, leaf_details
from bornagain.exports.subject import as_forest
from bornagain.exports.tables import inert_table
from bornagain.model.features import Domain, label_array
from bornagain.model.matching import match_columns
from bornagain.model.refusals import Refusals
from bornagain.model.rows import require_columns
from bornagain.model.rules import Rules
from bornagain.model.tree import Tree
from bornagain.questions.rules.saved import load_tree_or_rules
from bornagain.questions.rules.text import promise
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import write_bytes
from bornagain.text.columns import matching_text
from bornagain.text.leaves import NO_OUTPUTS


def run(options: Namespace) -> int:
    if options.output is not None:
        if Path(options.output).suffix.lower() != ".csv":
            raise BornAgainError(
                f"Predictions are written as CSV, so {options.output} must end in .csv."
            )
        check_writable(options.output, [options.tree, options.table])
    if PREDICTION in options.keep:
        raise BornAgainError(f"--keep cannot copy {PREDICTION!r}: the classes get that name.")
    saved = load_tree_or_rules(options.tree)
    details = _details(saved, options.keep) if options.details else {}
    domain = saved.domain
    sheet = load_sheet(
        options.table, options, _to_read(saved), options.keep if domain.named else ()
    )
    frame = sheet.table.frame
    require_columns(frame, options.keep)
    table = model_rows(sheet, options.target, domain, saved.classes)
    features = table.features(domain)
    if match_columns(domain, features.columns, saved.required).by == "position":
        if isinstance(saved, Tree):
            replace(as_forest(saved), random_cuts=True).check_column_order(features)
        tell_notes([matching_text(table.matching(domain))])
    result = frame[list(dict.fromkeys(options.keep))].copy()
    for name, values in _answers(saved, features, details).items():
        result[name] = values
    if options.output is not None:
        write_bytes(options.output, inert_table(result).to_csv(index=False).encode())
    if options.json:
        columns = result.astype(object).where(result.notna(), None).to_dict("list")
        guarantee = " ".join(promise(saved)) if isinstance(saved, Rules) else saved.guarantee
        facts = {"guarantee": guarantee, "predictions": columns.pop(PREDICTION)}
        facts |= {"details": {name: columns.pop(name) for name in details}} if details else {}
        show_json(facts | {"kept": columns})
    elif options.output is None:
        show_bytes(inert_table(result).to_csv(index=False, lineterminator="\n").encode())
    return 0


def _to_read(saved: Tree | Rules) -> Domain:
    """A number that a tree does not need gets a name that no column has, so it may be text."""
    domain, needed = saved.domain, set(saved.required)
    if isinstance(saved, Rules) or not domain.named or len(needed) == len(domain):
        return domain
    return domain.renamed(
        [
            feature.name if index in needed or feature.categories else f"\0{index}"
            for index, feature in enumerate(domain.features)
        ]
    )


def _details(saved: Tree | Rules, kept: list[str]) -> dict[str, np.ndarray]:
    if isinstance(saved, Rules):
        raise BornAgainError("--details is for a tree. Rules are proven, and hold only classes.")
    details = leaf_details(saved)
    if taken := [name for name in kept if name in details]:
        raise BornAgainError(f"--keep cannot copy {taken[0]!r}: --details uses that name.")
    tell_notes([NO_OUTPUTS] * (saved.outputs is None))
    return details


def _answers(
    saved: Tree | Rules, features: pd.DataFrame, details: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """The answers by column. A row with a category that the model refuses gets none."""
    if isinstance(saved, Rules):
        return {PREDICTION: saved.predict(features)}
    by_node = {PREDICTION: label_array(saved.classes)[saved.labels], **details}
    refusals = Refusals.among(saved.domain, features, [True] * len(saved.domain), saved.required)
    if not refusals.some:
        leaves = saved.leaves_of(features)
        return {name: values[leaves] for name, values in by_node.items()}
    tell_notes([refusals.note])
    # The first row that is taken stands in for the others, so that errors number rows rightly.
    rows = np.where(refusals.takes, np.arange(len(features)), refusals.takes.argmax())
    leaves = saved.leaves_of(features.iloc[rows])
    return {
        name: np.where(refusals.takes, values[leaves].astype(object), np.array(None))
        for name, values in by_node.items()
    }
