"""Saving and opening a study."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Annotated, Any

import msgspec
import numpy as np

from bornagain.model import tree_file
from bornagain.model.documents import Count, Schema, read_document
from bornagain.model.fingerprint import rows_fingerprint
from bornagain.model.naming import checked_names
from bornagain.model.record import Provenance
from bornagain.model.same_model import has_fingerprint
from bornagain.questions.rules import saved as rules_file
from bornagain.readers.limits import untrusted
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_size
from bornagain.study.data import StudyData
from bornagain.study.rules import RuleLimits
from bornagain.study.saved import forests, results
from bornagain.study.saved.archive import Parts, StudyArchive, pack
from bornagain.study.saved.results import checked_limits, plain_settings
from bornagain.study.uploads import Upload
from bornagain.study.work import Options, Work

ENDING = ".bornagain"
SCHEMA = Schema("bornagain-study", 2)
_CONTENTS, _RULES = "study.json", "rules.json"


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
    trees: Annotated[list[results.SavedSearch], msgspec.Meta(max_length=100)]
    limits: RuleLimits
    has_rules: bool
    findings: Annotated[list[results.SavedFinding], msgspec.Meta(max_length=1000)]
    own_rules: tuple[Count, ...] = ()  # places in the list of rules; version 1 has none


@dataclass(frozen=True)
class SavedSource:
    """The recipe of a study that comes from a file, with its results."""

    upload: Upload

    doing = "Opening the study"

    def build(self) -> Work:
        return open_study(self.upload.content, self.upload.name)


def save_study(work: Work, with_rows: bool) -> bytes:
    """Without the rows, whatever may quote one is left out too."""
    own = work.study.own_classes
    names = [*map(str, work.study.forest.classes)] if own else None
    work = work.renamed(own) if own else work
    study, forest = work.study, work.study.forest
    parts: Parts = {}
    for number, each in enumerate(work.trees):
        parts[f"trees/{number}.json"] = tree_file.to_json(each.result.tree, with_rows).encode()
    if work.rules is not None:
        parts[_RULES] = rules_file.to_json(work.rules).encode()
    findings = {key: f if with_rows else f.without_rows() for key, f in work.findings.items()}
    contents = _Contents(
        *SCHEMA,
        study.name,
        _record(work),
        {name: str(value) for name, value in work.made_with.items() if value is not None},
        names,
        (*study.table_notes, *study.notes) if with_rows else (),
        forests.save_forest(forest, parts),
        forests.save_rows(study.train if with_rows else None, "train", parts),
        forests.save_rows(study.test if with_rows else None, "test", parts),
        plain_settings(forest, work.options),
        [results.save_search(forest, each) for each in work.trees],
        work.limits,
        work.rules is not None,
        [
            results.save_finding(forest, *key, finding)
            for key, finding in findings.items()
            if finding.holds is not False or finding.witness is not None
        ],
        tuple(place for place, rule in enumerate(work.rules or ()) if rule in work.own_rules),
    )
    text = msgspec.json.encode(contents, enc_hook=np.generic.item, order="deterministic")
    content = pack({_CONTENTS: text} | parts)
    check_size(len(content), "The study")
    return content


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
        results.check_about(forest, rules, options.within)
    if any(place >= len(rules or ()) for place in contents.own_rules):
        raise BornAgainError("a rule of the user's own is not among its rules")
    own_rules = tuple(rule for place, rule in enumerate(rules or ()) if place in contents.own_rules)
    findings = dict(results.open_finding(forest, each) for each in contents.findings)
    limits, names = checked_limits(contents.limits), contents.class_names
    work = Work(
        study, options, tuple(trees), limits, rules, findings, contents.made_with, contents.record
    )
    work = replace(work, own_rules=own_rules)
    return work if names is None else work.renamed(checked_names(forest.classes, names))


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
