"""`bornagain predict`: the class of a saved tree, or of rules, for each row of a table."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from bornagain.cli.outputs import check_writable
from bornagain.cli.tables import load_sheet, model_rows
from bornagain.cli.terminal import show_bytes, show_json, tell_notes
from bornagain.exports.subject import as_forest
from bornagain.exports.tables import inert_table
from bornagain.model.features import Domain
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

_COLUMN = "prediction"


def run(options: Namespace) -> int:
    if options.output is not None:
        if Path(options.output).suffix.lower() != ".csv":
            raise BornAgainError(
                f"Predictions are written as CSV, so {options.output} must end in .csv."
            )
        check_writable(options.output, [options.tree, options.table])
    if _COLUMN in options.keep:
        raise BornAgainError(f"--keep cannot copy {_COLUMN!r}: the classes get that name.")
    saved = load_tree_or_rules(options.tree)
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
            replace(as_forest(saved), random_cuts=True).refuse_misfits(features)
        tell_notes([matching_text(table.matching(domain))])
    result = frame[list(dict.fromkeys(options.keep))].assign(**{_COLUMN: _classes(saved, features)})
    if options.output is not None:
        write_bytes(options.output, inert_table(result).to_csv(index=False).encode())
    if options.json:
        columns = result.astype(object).where(result.notna(), None).to_dict("list")
        guarantee = " ".join(promise(saved)) if isinstance(saved, Rules) else saved.guarantee
        show_json({"guarantee": guarantee, "predictions": columns.pop(_COLUMN), "kept": columns})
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


def _classes(saved: Tree | Rules, features: pd.DataFrame) -> np.ndarray:
    """A row with a category that the model refuses has none."""
    if isinstance(saved, Rules):
        return saved.predict(features)
    refusals = Refusals.among(saved.domain, features, [True] * len(saved.domain), saved.required)
    if not refusals.some:
        return saved.predict(features)
    tell_notes([refusals.note])
    # The first row that is taken stands in for the others, so that errors number rows rightly.
    rows = np.where(refusals.takes, np.arange(len(features)), refusals.takes.argmax())
    return np.where(
        refusals.takes, saved.predict(features.iloc[rows]).astype(object), np.array(None)
    )
