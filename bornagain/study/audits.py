"""The questions of the Audit page, and a case's changes, put to a study's forest and rows.

Counts are on its test rows, or else on its training rows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.record import Provenance
from bornagain.model.region import Within
from bornagain.model.rows import decode, feature_columns, require_columns
from bornagain.model.shares import RowKind
from bornagain.questions.audit.api import audit
from bornagain.questions.audit.claims import Hypothesis, Relation
from bornagain.questions.audit.result import ClaimSurvey, Finding
from bornagain.questions.changes.api import find_changes
from bornagain.questions.changes.result import Change
from bornagain.questions.groups.api import compare_groups
from bornagain.questions.groups.result import GroupRates
from bornagain.questions.versions.result import ModelVerdict
from bornagain.questions.versions.search import compare_versions, shared_dummies, with_same_rule
from bornagain.questions.versions.shared_rows import Version
from bornagain.readers.dummies import declared_in
from bornagain.readers.models import read_model_file
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.study.assembly import ModelRows
from bornagain.study.data import StudyData
from bornagain.study.naming import Renaming, renamed_study
from bornagain.study.sources import ModelSource, TableSource
from bornagain.study.uploads import Upload, read_sheet

_SURVEYED_ROWS = 10_000
_SURVEY_SECONDS = 10
_ALTERNATIVES = 2

Report = Callable[[Progress], object]


def survey_study(
    study: StudyData, within: Within, toward: int, progress: Report, cancel: Cancel
) -> ClaimSurvey:
    survey = audit(
        study.forest,
        toward=study.forest.classes[toward],
        data=study.frame(study.test or study.train),
        within=within,
        time_limit=_SURVEY_SECONDS,
        survey=True,
        survey_rows=_SURVEYED_ROWS,
        progress=progress,
        cancel=cancel,
    ).survey
    assert survey is not None
    kind, region = _kind(study), study.forest.within(within)[1]
    affected = {claim: replace(counts, rows=kind) for claim, counts in survey.affected.items()}
    return replace(survey, region=region, kind=kind, affected=affected)


def audit_study(
    study: StudyData,
    within: Within,
    claim: Hypothesis,
    time_limit: float,
    memory_limit: float,
    progress: Report,
    cancel: Cancel,
) -> Finding:
    ignores, rises, falls = ([claim.feature] * (claim.relation is each) for each in Relation)
    [finding] = audit(
        study.forest,
        ignores,
        rises,
        falls,
        study.forest.classes[claim.toward],
        study.frame(study.test or study.train),
        within,
        time_limit,
        memory_limit=memory_limit,
        progress=progress,
        cancel=cancel,
    )
    affected = finding.affected and replace(finding.affected, rows=_kind(study))
    return replace(finding, region=study.forest.within(within)[1], affected=affected)


def group_columns(study: StudyData) -> pd.DataFrame:
    """The columns that a study's rows can be grouped by. Those that are not features come first."""
    if (rows := study.test or study.train) is None:
        raise BornAgainError("Rates are counted on rows, and this study has none.")
    features, others = decode(study.forest.domain, rows.X), study.other_columns(rows)
    others = others.rename(columns=str).drop(columns=list(features), errors="ignore")
    return pd.concat([others.reset_index(drop=True), features], axis=1)


def groups_of_study(
    study: StudyData,
    column: str,
    toward: int = -1,
    edges: tuple[float, ...] | None = None,
    progress: Report | None = None,
    cancel: Cancel | None = None,
) -> GroupRates:
    """`column` is one of `group_columns`, and `toward` a position among the classes."""
    forest, columns, rows = study.forest, group_columns(study), study.test or study.train
    assert rows is not None
    require_columns(columns, [column])
    rates = compare_groups(
        forest,
        study.frame(rows),
        columns[column],
        rows.true_labels(forest.classes),
        forest.classes[toward],
        edges=edges,
        progress=progress,
        cancel=cancel,
    )
    return replace(rates, rows=rows.kind)


def changes_of_case(
    study: StudyData, row: np.ndarray, asked: dict[str, Any], progress: Report, cancel: Cancel
) -> Change:
    """The cheapest change to an encoded row. `asked` are further arguments of `find_changes`."""
    domain = study.forest.domain
    case = decode(domain, row[None])
    [change] = find_changes(
        study.forest,
        case if domain.named else case.set_axis(range(len(domain)), axis=1),
        data=study.frame(study.train or study.test),
        alternatives=_ALTERNATIVES,
        progress=progress,
        cancel=cancel,
        **asked,
    )
    return change


@dataclass(frozen=True)
class Rival:
    """What a study's forest is compared with: a model file, or else its own first `n_trees`.

    A file gets the cut-off that was chosen for the study, unless it keeps its `own_rule`. It is
    the new version, unless `swapped`.
    """

    upload: Upload | None = None
    n_trees: int | None = None
    own_rule: bool = False
    swapped: bool = False


class Compared(NamedTuple):
    """A verdict, what the other model was, and why no rows were counted although there are some."""

    verdict: ModelVerdict
    record: Provenance
    uncounted: str = ""


def compare_study(
    study: StudyData,
    rival: Rival,
    table: ModelRows | None,
    time_limit: float,
    memory_limit: float,
    progress: Report,
    cancel: Cancel,
) -> Compared:
    """`table` is the file that the study's rows came from, which the other model reads anew."""
    budget, rows = Budget(time_limit, memory_limit, progress, cancel), study.test or study.train
    ours = Version(study.forest, study.name, study.frame(rows))
    uncounted = ""
    if rival.upload is None:
        other = ours._replace(forest=study.forest.first(rival.n_trees or 1))
    else:
        # A file knows the features by the model's own names, whatever the user has called them.
        own = study.own_forest.restated(classes=study.forest.classes)
        ours = Version(own, study.name, study.own_frame(rows))
        other = Version(_rival_forest(study, rival.upload, rival.own_rule), rival.upload.name)
        try:
            other = other._replace(data=_rows_for(other.forest, study, table))
        except BornAgainError as error:
            ours, uncounted = ours._replace(data=None), f"{rival.upload.name}: {error}"
    old, new = (other, ours) if rival.swapped else (ours, other)
    y = None if rows is None or uncounted else rows.true_labels(study.forest.classes)
    verdict = compare_versions(old, new, budget, _kind(study), y)
    if rival.upload is not None and study.own_names:
        verdict = Renaming(renamed_study(study, study.forest.classes, ()), study)(verdict)
    return Compared(verdict, Provenance.of(other.forest, None, None, {}), uncounted)


def table_of(source: object, study: StudyData) -> ModelRows | None:
    """The uploaded table that an audit's rows are from, if the study's recipe has it."""
    if isinstance(source, ModelSource):
        return source.test if study.test else source.train
    return (
        ModelRows(source.sheet, source.settings.target) if isinstance(source, TableSource) else None
    )


def _rival_forest(study: StudyData, upload: Upload, own_rule: bool) -> Forest:
    """With the study's dummies, its cut-off and its names for the classes."""
    whole = read_model_file(upload.content, upload.name, study.own_forest.domain)
    dummies = shared_dummies(declared_in(study.own_forest.domain), whole)
    forest = with_same_rule(whole, None if own_rule else study.forest.cutoff, dummies=dummies)
    names = dict(zip(study.own_classes, study.forest.classes, strict=False))
    return forest.restated(classes=tuple(names.get(label, label) for label in forest.classes))


def _rows_for(forest: Forest, study: StudyData, table: ModelRows | None) -> pd.DataFrame | None:
    """The study's rows for another model. Raises if they lack one of its features.

    The study itself has forgotten the columns and the categories that its own model does not know.
    """
    rows = study.test or study.train
    frame = study.own_frame(rows)
    if rows is None or frame is None:
        return None
    if table is not None:
        sheet = read_sheet(replace(table.sheet.reading, domain=forest.domain))
        whole = replace(table, sheet=sheet).features(forest.domain)
        # A model without names takes the study's features by position, if the table has more.
        if forest.domain.named or whole.shape[1] == len(forest.domain):
            frame = whole.loc[rows.numbers - 1]
    feature_columns(forest.domain, frame)
    return frame


def _kind(study: StudyData) -> RowKind:
    rows = study.test or study.train
    return RowKind.GIVEN if rows is None else rows.kind
