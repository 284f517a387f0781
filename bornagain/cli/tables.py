"""The tables and the region that a command was given, and the study of a model with them."""

import math
from argparse import Namespace
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bornagain.cli.terminal import tell_notes
from bornagain.model.features import Domain, Feature, Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.outputs import is_regressor
from bornagain.model.rules import Rules
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.readers.models import load_as_claimed, load_forest, read_model
from bornagain.readers.tables import read_table
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import read_bytes
from bornagain.study.assembly import ModelRows, model_study
from bornagain.study.data import StudyData
from bornagain.study.uploads import CHOICES, Reading, Sheet, Upload, read_sheet
from bornagain.text.columns import matching_text
from bornagain.text.cutoffs import same_class_text


def load_sheet(
    path: str, options: Namespace, domain: Domain | None = None, verbatim: Collection[str] = ()
) -> Sheet:
    upload = _upload(path, options)
    chosen = {name: getattr(options, name) for name in CHOICES}
    sheet = read_sheet(Reading(upload, domain=domain, verbatim=tuple(verbatim), **chosen))
    tell_notes(f"{upload.name}: {note}" for note in sheet.table.notes)
    return sheet


def _upload(path: str, options: Namespace) -> Upload:
    """A command reads each file once, as it may be a pipe."""
    uploads: dict[str, Upload] = vars(options).setdefault("uploads", {})
    if path not in uploads:
        uploads[path] = Upload(Path(path).name, read_bytes(path))
    return uploads[path]


def _whole_model(options: Namespace, domain: Domain | None) -> Forest:
    """A model as it is. A saved `domain`, or the command's table, settles what it leaves open."""
    tables = (vars(options).get(name) for name in ("data", "table", "test_data"))
    table = next(filter(None, tables), None)

    def rows() -> pd.DataFrame | None:
        if table is None:
            return None
        upload, chosen = _upload(table, options), {name: vars(options)[name] for name in CHOICES}
        return read_table(upload.content, upload.name, **chosen).frame

    return read_model(options.model, rows if domain is None else domain, options.trees)


def load_model(options: Namespace, saved: Tree | Rules | None = None) -> Forest:
    """The command's model. Where a flag is silent, it decides as a `saved` result was made for."""
    claim, domain = (None, None) if saved is None else (saved.claim, saved.domain)
    model, dummies = _whole_model(options, domain), declared_dummies(options)
    vote = options.vote or (claim.vote if claim else None)
    cut = {"threshold": options.threshold, "bands": options.bands, "positive": options.positive}
    if claim is not None and all(value is None for value in cut.values()):
        model = load_as_claimed(model, replace(claim, vote=vote))
        return load_forest(model, None, options.trees, dummies=dummies)
    if claim is not None and claim.cutoff is not None and options.positive is None:
        cut["positive"] = claim.cutoff.positive
    if goes_without_bands(options, model):
        cut["bands"] = [0.0]  # a study's forest must decide something
    return load_forest(model, vote, options.trees, **cut, dummies=dummies)


def goes_without_bands(options: Namespace, forest: Forest) -> bool:
    """Whether this is a regressor with no bands, in a command that explains only its prediction."""
    uncut = options.bands is None and options.threshold is None
    return is_regressor(forest) and uncut and not vars(options).get("needs_bands", True)


def declared_dummies(options: Namespace) -> dict[str, list[str] | None]:
    parts = (text.partition("=") for text in options.dummies)
    return {name: listed.split(",") if listed else None for name, _, listed in parts}


def load_study(options: Namespace, data: str | None, test_data: str | None = None) -> StudyData:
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
    study = study if goes_without_bands(options, forest) else with_cutoff_note(study)
    tell_notes(study.notes)
    return study


def with_cutoff_note(study: StudyData) -> StudyData:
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


def parse_within(conditions: list[str], domain: Domain) -> dict[int, Any]:
    within: dict[int, Any] = {}
    for condition in conditions:
        index, text = _split(condition, domain)
        feature = domain.features[index]
        if index in within:
            raise BornAgainError(f"--within names {feature.name!r} twice. Give one range for it.")
        within[index] = _categories(feature, text) if feature.categories else _range(feature, text)
    return within


def feature_index(text: str, domain: Domain) -> int:
    """A feature given by name, or else by its position from 0."""
    return domain.index(int(text) if text.isdecimal() and text not in domain.names else text)


def _split(condition: str, domain: Domain) -> tuple[int, str]:
    """Names and categories may hold "=" too, so the longest name that fits decides."""
    splits = [(condition[:at], condition[at + 1 :]) for at, c in enumerate(condition) if c == "="]
    if not splits:
        raise BornAgainError(
            f"--within takes FEATURE=VALUE or FEATURE=LOW..HIGH, not {condition!r}."
        )
    for name, text in reversed(splits):
        for spelling in (name, name.strip()):
            if spelling in domain.names:
                return domain.index(spelling), text.strip()
    name, text = splits[0]
    return feature_index(name.strip(), domain), text.strip()


def _categories(feature: Feature, text: str) -> list[Any]:
    spelled: dict[str, Any] = {"missing": None}
    spelled |= {str(c).lower(): c for c in feature.categories if isinstance(c, bool)}
    spelled |= {str(c).strip(): c for c in feature.categories}
    spelled |= {f"{c:.0f}": c for c in feature.categories if isinstance(c, float) and c % 1 == 0}
    parts = [text] if text in spelled else [part.strip() for part in text.split(",")]
    return [spelled.get(part, part) for part in parts]


def _range(feature: Feature, text: str) -> Any:
    if text == "missing":
        return math.nan
    try:
        if "..." in text:  # 1. to 5, or 1 to .5?
            raise ValueError(text)
        if ".." not in text:
            return float(text)
        low, high = (float(end) if end.strip() else None for end in text.split(".."))
    except ValueError:
        raise BornAgainError(
            f"--within needs a number, LOW..HIGH or 'missing' for {feature.name!r}, not {text!r}."
        ) from None
    return low, high
