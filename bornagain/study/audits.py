"""Audits of a study, on its test rows or else its training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.record import Provenance
from bornagain.model.region import Within
from bornagain.model.rows import feature_columns
from bornagain.model.shares import RowKind
from bornagain.questions.audit.claims import Hypothesis
from bornagain.questions.audit.result import Finding
from bornagain.questions.audit.search import audit_claims
from bornagain.questions.audit.survey import Auditor, ClaimSurvey, survey
from bornagain.questions.versions.result import ModelVerdict
from bornagain.questions.versions.search import compare_versions, shared_dummies, with_same_rule
from bornagain.questions.versions.shared_rows import Version
from bornagain.readers.dummies import declared_in
from bornagain.readers.models import read_model_file
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.study.assembly import ModelRows
from bornagain.study.data import StudyData
from bornagain.study.sources import ModelSource, TableSource
from bornagain.study.uploads import Upload, read_sheet

_SURVEYED_ROWS = 10_000
_SURVEY_SECONDS = 10

Report = Callable[[Progress], object]


def survey_study(
    study: StudyData, within: Within, toward: int, progress: Report, cancel: Cancel
) -> ClaimSurvey:
    budget = Budget(_SURVEY_SECONDS, progress=progress, cancel=cancel)
    return survey(_surveyor(study, within), _kind(study), toward, _SURVEYED_ROWS, budget)


def audit_study(
    study: StudyData,
    within: Within,
    claim: Hypothesis,
    time_limit: float,
    memory_limit: float,
    progress: Report,
    cancel: Cancel,
) -> Finding:
    budget = Budget(time_limit, memory_limit, progress, cancel)
    [finding] = audit_claims(_surveyor(study, within), [claim], budget, kind=_kind(study))
    return finding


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
    budget = Budget(time_limit, memory_limit, progress, cancel)
    ours = Version(study.forest, study.name, study.frame(study.test or study.train))
    uncounted = ""
    if rival.upload is None:
        other = ours._replace(forest=study.forest.first(rival.n_trees or 1))
    else:
        other = Version(_rival_forest(study, rival.upload, rival.own_rule), rival.upload.name)
        try:
            other = other._replace(data=_rows_for(other.forest, study, table))
        except BornAgainError as error:
            ours, uncounted = ours._replace(data=None), f"{rival.upload.name}: {error}"
    old, new = (other, ours) if rival.swapped else (ours, other)
    verdict = compare_versions(old, new, budget, _kind(study))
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
    whole = read_model_file(upload.content, upload.name, study.forest.domain)
    dummies = shared_dummies(declared_in(study.forest.domain), whole)
    forest = with_same_rule(whole, None if own_rule else study.forest.cutoff, dummies=dummies)
    names = dict(zip(study.own_classes, study.forest.classes, strict=False))
    return forest.restated(classes=tuple(names.get(label, label) for label in forest.classes))


def _rows_for(forest: Forest, study: StudyData, table: ModelRows | None) -> pd.DataFrame | None:
    """The study's rows for another model. Raises if they lack one of its features.

    The study itself has forgotten the columns and the categories that its own model does not know.
    """
    rows = study.test or study.train
    frame = study.frame(rows)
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


def _surveyor(study: StudyData, within: Within) -> Auditor:
    rows = study.test or study.train
    return Auditor(*study.forest.within(within), None if rows is None else rows.X)


def _kind(study: StudyData) -> RowKind:
    rows = study.test or study.train
    return RowKind.GIVEN if rows is None else rows.kind
