"""Saving and opening a study."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Annotated, Any, get_type_hints

import msgspec
import numpy as np
import pandas as pd

from bornagain.migrations.study_files import upgraded
from bornagain.model import tree_file
from bornagain.model.documents import Count, Schema, read_document
from bornagain.model.fingerprint import rows_fingerprint
from bornagain.model.naming import checked_names
from bornagain.model.record import Provenance
from bornagain.model.same_model import has_fingerprint
from bornagain.model.shares import RowKind
from bornagain.questions.rules import saved as rules_file
from bornagain.readers.limits import untrusted
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_size
from bornagain.study.adding import check_of_forest, for_app
from bornagain.study.contents import Figures, Options, StudyContents
from bornagain.study.data import StudyData
from bornagain.study.naming import checked_labels, checked_title
from bornagain.study.rules import RuleLimits
from bornagain.study.saved import forests, results
from bornagain.study.saved.archive import Parts, StudyArchive, pack
from bornagain.study.saved.results import checked_limits, plain_settings
from bornagain.study.saved.values import ValueReader, ValueWriter
from bornagain.study.uploads import Upload

ENDING = ".bornagain"
SCHEMA = Schema("bornagain-study", 2)
_DOCUMENT, _RULES, _MORE = "study.json", "rules.json", "results.json"
MOST_TREES, MOST_FINDINGS = 100, 1000


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: int
    name: str
    record: Provenance
    made_with: dict[str, str]
    class_names: list[str] | None
    notes: tuple[str, ...]
    forest: forests.SavedForest
    train: forests.SavedRows | None
    test: forests.SavedRows | None
    options: Options
    trees: Annotated[list[results.SavedSearch], msgspec.Meta(max_length=MOST_TREES)]
    limits: RuleLimits
    has_rules: bool
    findings: Annotated[list[results.SavedFinding], msgspec.Meta(max_length=MOST_FINDINGS)]
    # Version 1 has none of the following.
    own_rules: list[results.SavedRule] = []
    title: str = ""
    feature_labels: list[tuple[str, str]] = []
    lead: Count | None = None


# All that study.json does not hold is saved by its declared type, so a new result needs no code
# here. If it can show a row of the data, it must be named in `without_quoted_rows`.
_RESULTS = {
    name: kind
    for name, kind in get_type_hints(StudyContents).items()
    if name not in ("study", "rules", *_Document.__struct_fields__)
}
_OTHER_COLUMNS = dict[RowKind, pd.DataFrame]


@dataclass(frozen=True)
class StudyFromPython(Upload):
    """A study that `Study.show` sent to the app. `unchecked_file` is as in `StudyData`."""

    unchecked_file: str = ""


@dataclass(frozen=True)
class SavedSource:
    """The recipe of a study that comes from a file, with its results."""

    upload: Upload

    doing = "Opening the study"

    def build(self) -> StudyContents:
        contents = for_app(open_study(self.upload.content, self.upload.name))
        if isinstance(self.upload, StudyFromPython):
            return replace(
                contents, study=replace(contents.study, unchecked_file=self.upload.unchecked_file)
            )
        return contents


def save_study(contents: StudyContents, with_rows: bool) -> bytes:
    """Without the rows, whatever may quote one is left out too."""
    if len(contents.trees) > MOST_TREES or len(contents.findings) > MOST_FINDINGS:
        raise BornAgainError(
            f"A study file holds at most {MOST_TREES} trees and {MOST_FINDINGS:,} findings, and "
            f"this study has {len(contents.trees):,} and {len(contents.findings):,}."
        )
    shown, contents = contents.study, contents.original()
    contents = contents if with_rows else contents.without_quoted_rows()
    study, forest = contents.study, contents.study.forest
    parts: Parts = {}
    for number, each in enumerate(contents.trees):
        parts[f"trees/{number}.json"] = tree_file.to_json(each.result.tree, with_rows).encode()
    if contents.rules is not None:
        parts[_RULES] = rules_file.to_json(contents.rules).encode()
    writer = ValueWriter(parts, "results", with_rows)
    more = {name: writer.write(getattr(contents, name)) for name in _RESULTS}
    more["others"] = writer.write(_other_columns(study) if with_rows else {})
    parts[_MORE] = msgspec.json.encode(more)
    document = _Document(
        *SCHEMA,
        study.name,
        _record(contents),
        {name: str(value) for name, value in contents.made_with.items() if value is not None},
        [*map(str, shown.forest.classes)] if shown.own_classes else None,
        (*study.table_notes, *study.notes) if with_rows else (),
        forests.save_forest(forest, parts),
        forests.save_rows(study.train if with_rows else None, "train", parts),
        forests.save_rows(study.test if with_rows else None, "test", parts),
        plain_settings(forest, contents.options),
        [results.save_search(forest, each) for each in contents.trees],
        contents.limits,
        contents.rules is not None,
        [results.save_finding(forest, *key, finding) for key, finding in contents.findings.items()],
        [results.save_rule(forest, rule) for rule in contents.own_rules],
        study.title,
        [tuple(label) for label in shown.feature_labels],  # type: ignore[misc]
        contents.lead,
    )
    text = msgspec.json.encode(document, enc_hook=np.generic.item)
    content = pack({_DOCUMENT: text} | parts)
    check_size(len(content), "The study")
    return content


def _other_columns(study: StudyData) -> dict[RowKind, pd.DataFrame]:
    tables = ((rows.kind, study.other_columns(rows)) for rows in (study.train, study.test) if rows)
    return {kind: table for kind, table in tables if table.shape[1]}


def open_study(content: bytes, name: str) -> StudyContents:
    """Its results are taken on trust until `check_study` has passed them."""
    check_size(len(content), name)
    with untrusted(name, "study"):
        try:
            archive = StudyArchive(content)
            text = archive.read(_DOCUMENT)
        except BornAgainError as error:
            cause = str(error).rstrip(".")
            raise BornAgainError(f"{name} cannot be read as a study: {cause}.") from None
        return read_document(text, name, "a study", {SCHEMA: partial(_contents, archive, name)})


def _record(contents: StudyContents) -> Provenance:
    settings = {
        **contents.made_with,
        **asdict(contents.options),
        "within": contents.options.within or None,
    }
    record = contents.study.record(settings)
    if contents.record is None:
        return record
    return replace(record, data=contents.record.data, test_data=contents.record.test_data)


def _contents(archive: StudyArchive, name: str, raw: dict[str, Any]) -> StudyContents:
    document = msgspec.convert(upgraded(raw), _Document, str_keys=True)
    study = _study(document, archive, name)
    forest, rules = study.forest, None
    options = plain_settings(forest, document.options)
    trees = []
    for number, search in enumerate(document.trees):
        tree = tree_file.from_json(archive.read(part := f"trees/{number}.json"), part)
        trees.append(results.open_search(forest, search, tree))
    if document.has_rules:
        rules = rules_file.from_json(archive.read(_RULES), _RULES)
        results.check_about(forest, rules, None)
    contents = StudyContents(
        study,
        options,
        tuple(trees),
        checked_limits(document.limits),
        rules,
        dict(results.open_finding(forest, each) for each in document.findings),
        document.made_with,
        document.record,
        tuple(results.open_rule(forest, each) for each in document.own_rules),
        lead=document.lead,
    )
    if document.lead is not None and document.lead >= len(trees):
        raise BornAgainError("the tree that its report leads with is not among its trees")
    if document.version > 1:
        contents = _with_results(contents, archive)
    labels = dict(zip(forest.feature_names, document.feature_labels, strict=False))
    return contents.titled(checked_title(document.title)).renamed(
        checked_names(forest.classes, document.class_names or {}),
        checked_labels(forest.domain, labels),
    )


def _with_results(contents: StudyContents, archive: StudyArchive) -> StudyContents:
    """With the results that are saved by their types, and with the rows' other columns."""
    kinds = _RESULTS | {"others": _OTHER_COLUMNS}
    raw = msgspec.json.decode(archive.read(_MORE), type=dict)
    found = ValueReader(archive).read_fields(raw, kinds)
    study, tables = contents.study, found.pop("others", {})
    others = {
        rows.kind: tables[rows.kind].set_axis(rows.numbers)
        for rows in (study.train, study.test)
        if rows is not None and rows.kind in tables
    }
    contents = replace(contents, study=replace(study, others=others), **found)
    _check_results(contents)
    return contents


def _check_results(contents: StudyContents) -> None:
    forest = contents.study.forest
    for result in (
        contents.curve,
        contents.shap,
        *contents.groups,
        *contents.versions,
        *contents.cases,
    ):
        if result is not None:
            check_of_forest(result, forest)
            str(result)  # parts that contradict each other fail here, and not in a report
    for each in contents.curve.results if contents.curve else ():
        results.check_about(forest, each.tree, None)
    if contents.shap is not None and len(contents.shap.importance) != len(forest.domain):
        raise BornAgainError("its SHAP values are not of its forest's features")
    if contents.survey is not None and contents.survey.names != forest.feature_names:
        raise BornAgainError("its survey is not of its forest's features")
    if contents.figures is not None:
        _check_figures(contents.figures, contents)


def _check_figures(figures: Figures, contents: StudyContents) -> None:
    fits = contents.lead is not None and all(
        0 <= place < len(contents.trees) for place in figures.trees
    )
    fits &= all(len(each.inside) == len(contents.rules or ()) for each in figures.coverages)
    if fits and contents.lead is not None and (assessment := figures.assessment) is not None:
        tree = contents.trees[contents.lead].result.tree
        fits = np.array_equal(tree.labels[assessment.leaves], assessment.labels)
        str(assessment)
    if not fits:
        raise BornAgainError("its figures are not those of its trees and rules")


def _study(document: _Document, archive: StudyArchive, name: str) -> StudyData:
    forest, record = forests.open_forest(document.forest, archive), document.record
    if not has_fingerprint(forest, record.model):
        raise BornAgainError("its forest does not have the fingerprint that it records")
    train = forests.open_rows(document.train, "train", archive, forest)
    test = forests.open_rows(document.test, "test", archive, forest)
    for rows, recorded in ((train, record.data), (test, record.test_data)):
        if rows is not None and rows_fingerprint(rows.X) != recorded:
            raise BornAgainError("its rows do not have the fingerprint that it records")
    return StudyData(document.name, forest, train, test, document.notes, unchecked_file=name)
