"""The tables that a command was given, and the study of a model with them."""

from argparse import Namespace
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from bornagain.cli.terminal import tell_notes
from bornagain.model.features import Domain, Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.shares import RowKind
from bornagain.readers.models import load_as_claimed, load_forest
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import read_bytes
from bornagain.study.assembly import model_study
from bornagain.study.model_rows import ModelRows
from bornagain.study.study import Study
from bornagain.study.uploads import CHOICES, Reading, Sheet, Upload, read_sheet
from bornagain.wording.columns import matching_text
from bornagain.wording.cutoffs import same_class_text


def load_sheet(
    path: str, options: Namespace, domain: Domain | None = None, verbatim: Collection[str] = ()
) -> Sheet:
    upload = Upload(Path(path).name, read_bytes(path))
    chosen = {name: getattr(options, name) for name in CHOICES}
    sheet = read_sheet(Reading(upload, domain=domain, verbatim=tuple(verbatim), **chosen))
    tell_notes(f"{upload.name}: {note}" for note in sheet.table.notes)
    return sheet


def load_model(options: Namespace, claim: Claim | None = None) -> Forest:
    """The command's model. Where a flag is silent, it decides as a saved `claim` says."""
    vote = options.vote or (claim.vote if claim else None)
    cut = {"threshold": options.threshold, "bands": options.bands}
    if claim is None or any(value is not None for value in (*cut.values(), options.positive)):
        saved = claim.cutoff if claim else None
        # A new cut-off for a saved result stays with that result's class.
        cut["positive"] = saved.positive if saved and options.positive is None else options.positive
        return load_forest(
            options.model, vote, options.trees, **cut, dummies=declared_dummies(options)
        )
    forest = load_as_claimed(options.model, replace(claim, vote=vote))
    return load_forest(forest, None, options.trees, dummies=declared_dummies(options))


def declared_dummies(options: Namespace) -> dict[str, list[str] | None]:
    parts = (text.partition("=") for text in options.dummies)
    return {name: listed.split(",") if listed else None for name, _, listed in parts}


def load_study(options: Namespace, data: str | None, test_data: str | None = None) -> Study:
    """The command's model with these files' rows. Says how they were matched and checked."""
    forest = load_model(options)
    sheets = [path and load_sheet(path, options, forest.domain) for path in (data, test_data)]
    tables: list[ModelRows | None] = []
    # One of two tables may lack the true classes.
    having = [sheet for sheet in sheets if sheet and options.target in sheet.table.frame]
    for sheet in sheets:
        target = options.target if sheet in having or not having else None
        tables.append(model_rows(sheet, target, forest.domain, forest.classes) if sheet else None)
    study = model_study(Path(options.model).name, forest, *tables)
    for kind, table in zip((RowKind.TRAINING, RowKind.TEST), tables, strict=True):
        if table is not None:
            tell_notes([f"{table.name}: {matching_text(study.matchings[kind])}"])
    study = with_cutoff_note(study)
    tell_notes(study.notes)
    return study


def with_cutoff_note(study: Study) -> Study:
    """The study, with a note if its cut-off gives every row the same class."""
    tables = [rows.X for rows in (study.train, study.test) if rows is not None]
    note = same_class_text(study.forest, np.vstack(tables) if tables else None)
    return replace(study, notes=(*study.notes, note)) if note else study


def model_rows(
    sheet: Sheet, target: str | None, domain: Domain, classes: tuple[Label, ...]
) -> ModelRows:
    """A model with feature names picks its columns. For another, one more must be the class."""
    table = ModelRows(sheet, target)
    if table.n_spare(domain) >= 0 and table.numbers_rows(domain) and not domain.named:
        tell_notes(["The first column has no name, and was taken to number the rows."])
    if target is not None or table.n_spare(domain) != 1:
        return table
    last = table.other_columns(domain)[-1]
    if not table.holds_classes(last, classes):
        raise BornAgainError(
            f"The model's {len(domain)} features are matched by position, and the table has one "
            f"column more. The last, {last!r}, does not hold the model's classes "
            f"({list_some(classes)}), so name the column to leave out with --target."
        )
    tell_notes([f"The last column, {last!r}, was taken to be the class."])
    return ModelRows(sheet, last)
