"""Saving and opening a study."""

from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Annotated, Any

import msgspec
import numpy as np
import pandas as pd

from bornagain.model import tree_file
from bornagain.model.documents import Count, Schema, read_document
from bornagain.model.fingerprint import rows_fingerprint
from bornagain.model.naming import checked_names
from bornagain.model.record import Provenance
from bornagain.model.same_model import has_fingerprint
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.audit.result import ClaimSurvey
from bornagain.questions.groups.result import GroupRates
from bornagain.questions.rules import saved as rules_file
from bornagain.questions.shap.result import ShapValues
from bornagain.questions.versions.result import ModelVerdict
from bornagain.readers.limits import untrusted
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_size
from bornagain.study.adding import check_of_forest, for_app
from bornagain.study.data import StudyData
from bornagain.study.naming import checked_labels, checked_title
from bornagain.study.rules import RuleLimits
from bornagain.study.saved import forests, results
from bornagain.study.saved.archive import Parts, StudyArchive, pack
from bornagain.study.saved.results import checked_limits, plain_settings
from bornagain.study.saved.values import ValueReader, ValueWriter
from bornagain.study.summary import Case
from bornagain.study.uploads import Upload
from bornagain.study.work import Figures, Options, Work

ENDING = ".bornagain"
SCHEMA = Schema("bornagain-study", 2)
_CONTENTS, _RULES, _MORE = "study.json", "rules.json", "results.json"
MOST_TREES, MOST_FINDINGS = 100, 1000


class _Contents(msgspec.Struct, forbid_unknown_fields=True):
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


@dataclass(frozen=True, eq=False)
class _MoreResults:
    """The fields of `Work` that have no file format of their own, and the other columns."""

    curve: SizeCurve | None = None
    shap: ShapValues | None = None
    groups: tuple[GroupRates, ...] = ()
    survey: ClaimSurvey | None = None
    versions: tuple[ModelVerdict, ...] = ()
    cases: tuple[Case, ...] = ()
    figures: Figures | None = None
    others: dict[RowKind, pd.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class HandedOver(Upload):
    """A study straight from the Python process that made it. `word_of` is as in `StudyData`."""

    word_of: str = ""


@dataclass(frozen=True)
class SavedSource:
    """The recipe of a study that comes from a file, with its results."""

    upload: Upload

    doing = "Opening the study"

    def build(self) -> Work:
        work = for_app(open_study(self.upload.content, self.upload.name))
        if isinstance(self.upload, HandedOver):
            return replace(work, study=replace(work.study, word_of=self.upload.word_of))
        return work


def save_study(work: Work, with_rows: bool) -> bytes:
    """Without the rows, whatever may quote one is left out too."""
    if len(work.trees) > MOST_TREES or len(work.findings) > MOST_FINDINGS:
        raise BornAgainError(
            f"A study file holds at most {MOST_TREES} trees and {MOST_FINDINGS:,} findings, and "
            f"this study has {len(work.trees):,} and {len(work.findings):,}."
        )
    shown, work = work.study, work.original()
    study, forest = work.study, work.study.forest
    parts: Parts = {}
    for number, each in enumerate(work.trees):
        parts[f"trees/{number}.json"] = tree_file.to_json(each.result.tree, with_rows).encode()
    if work.rules is not None:
        parts[_RULES] = rules_file.to_json(work.rules).encode()
    more = ValueWriter(parts, "results", with_rows).write(_more_results(work, with_rows))
    parts[_MORE] = msgspec.json.encode(more)
    findings = {key: f if with_rows else f.without_rows() for key, f in work.findings.items()}
    contents = _Contents(
        *SCHEMA,
        study.name,
        _record(work),
        {name: str(value) for name, value in work.made_with.items() if value is not None},
        [*map(str, shown.forest.classes)] if shown.own_classes else None,
        (*study.table_notes, *study.notes) if with_rows else (),
        forests.save_forest(forest, parts),
        forests.save_rows(study.train if with_rows else None, "train", parts),
        forests.save_rows(study.test if with_rows else None, "test", parts),
        plain_settings(forest, work.options),
        [results.save_search(forest, each) for each in work.trees],
        work.limits,
        work.rules is not None,
        [results.save_finding(forest, *key, finding) for key, finding in findings.items()],
        [results.save_rule(forest, rule) for rule in work.own_rules],
        study.title,
        [tuple(label) for label in shown.feature_labels],  # type: ignore[misc]
        work.lead,
    )
    text = msgspec.json.encode(contents, enc_hook=np.generic.item)
    content = pack({_CONTENTS: text} | parts)
    check_size(len(content), "The study")
    return content


def _more_results(work: Work, with_rows: bool) -> _MoreResults:
    more = _MoreResults(work.curve, work.shap, work.groups, work.survey, work.versions)
    if with_rows:
        study = work.study
        tables = ((r.kind, study.other_columns(r)) for r in (study.train, study.test) if r)
        others = {kind: table for kind, table in tables if table.shape[1]}
        return replace(more, cases=work.cases, figures=work.figures, others=others)
    versions = tuple(each.without_rows() for each in work.versions)
    shap = None if work.shap is None else work.shap.without_rows()
    groups = tuple(each.without_rows() for each in work.groups)
    return replace(more, shap=shap, groups=groups, versions=versions, figures=work.figures)


def open_study(content: bytes, name: str) -> Work:
    """Its results are the file's word until `check_work` has passed them."""
    check_size(len(content), name)
    with untrusted(name, "study"):
        try:
            archive = StudyArchive(content)
            text = archive.read(_CONTENTS)
        except BornAgainError as error:
            cause = str(error).rstrip(".")
            raise BornAgainError(f"{name} cannot be read as a study: {cause}.") from None
        return read_document(text, name, "a study", {SCHEMA: partial(_work, archive, name)})


def _record(work: Work) -> Provenance:
    settings = {**work.made_with, **asdict(work.options), "within": work.options.within or None}
    record = work.study.record(settings)
    if work.record is None:
        return record
    return replace(record, data=work.record.data, test_data=work.record.test_data)


def _work(archive: StudyArchive, name: str, raw: dict[str, Any]) -> Work:
    contents = msgspec.convert(raw, _Contents, str_keys=True)
    study = _study(contents, archive, name)
    forest, rules = study.forest, None
    options = plain_settings(forest, contents.options)
    trees = []
    for number, search in enumerate(contents.trees):
        tree = tree_file.from_json(archive.read(part := f"trees/{number}.json"), part)
        trees.append(results.open_search(forest, search, tree))
    if contents.has_rules:
        rules = rules_file.from_json(archive.read(_RULES), _RULES)
        results.check_about(forest, rules, None)
    work = Work(
        study,
        options,
        tuple(trees),
        checked_limits(contents.limits),
        rules,
        dict(results.open_finding(forest, each) for each in contents.findings),
        contents.made_with,
        contents.record,
        tuple(results.open_rule(forest, each) for each in contents.own_rules),
        lead=contents.lead,
    )
    if contents.lead is not None and contents.lead >= len(trees):
        raise BornAgainError("the tree that its report leads with is not among its trees")
    if contents.version > 1:
        more = ValueReader(archive).read(msgspec.json.decode(archive.read(_MORE)), _MoreResults)
        work = _with_more(work, more)
    labels = dict(zip(forest.feature_names, contents.feature_labels, strict=False))
    return work.titled(checked_title(contents.title)).renamed(
        checked_names(forest.classes, contents.class_names or {}),
        checked_labels(forest.domain, labels),
    )


def _with_more(work: Work, more: _MoreResults) -> Work:
    study, others = work.study, {}
    for result in (more.curve, more.shap, *more.groups, *more.versions, *more.cases):
        if result is not None:
            check_of_forest(result, study.forest)
            str(result)  # parts that contradict each other fail here, and not in a report
    for each in more.curve.results if more.curve else ():
        results.check_about(study.forest, each.tree, None)
    if more.shap is not None and len(more.shap.importance) != len(study.forest.domain):
        raise BornAgainError("its SHAP values are not of its forest's features")
    if more.survey is not None and more.survey.names != study.forest.feature_names:
        raise BornAgainError("its survey is not of its forest's features")
    for rows in (study.train, study.test):
        if rows is not None and rows.kind in more.others:
            others[rows.kind] = more.others[rows.kind].set_axis(rows.numbers)
    if more.figures is not None:
        _check_figures(more.figures, work)
    fields = {name: value for name, value in vars(more).items() if name != "others"}
    return replace(work, study=replace(study, others=others), **fields)


def _check_figures(figures: Figures, work: Work) -> None:
    fits = work.lead is not None and all(0 <= place < len(work.trees) for place in figures.trees)
    fits &= all(len(each.inside) == len(work.rules or ()) for each in figures.coverages)
    if fits and work.lead is not None and (assessment := figures.assessment) is not None:
        tree = work.trees[work.lead].result.tree
        fits = np.array_equal(tree.labels[assessment.leaves], assessment.labels)
        str(assessment)
    if not fits:
        raise BornAgainError("its figures are not those of its trees and rules")


def _study(contents: _Contents, archive: StudyArchive, name: str) -> StudyData:
    forest, record = forests.open_forest(contents.forest, archive), contents.record
    if not has_fingerprint(forest, record.model):
        raise BornAgainError("its forest does not have the fingerprint that it records")
    train = forests.open_rows(contents.train, "train", archive, forest)
    test = forests.open_rows(contents.test, "test", archive, forest)
    for rows, recorded in ((train, record.data), (test, record.test_data)):
        if rows is not None and rows_fingerprint(rows.X) != recorded:
            raise BornAgainError("its rows do not have the fingerprint that it records")
    return StudyData(contents.name, forest, train, test, contents.notes, word_of=name)
