"""Audits of a study, on its test rows or else its training rows."""

from collections.abc import Callable

from bornagain.model.forest import Forest
from bornagain.model.region import Within
from bornagain.model.shares import RowKind
from bornagain.questions.audit.claims import audit_claims
from bornagain.questions.audit.findings import Finding, Hypothesis
from bornagain.questions.audit.survey import Auditor, ClaimSurvey, survey
from bornagain.questions.audit.versions import ModelVerdict, compare_models
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.study.study import Study

_SURVEYED_ROWS = 10_000
_SURVEY_SECONDS = 10

Report = Callable[[Progress], object]


def survey_study(
    study: Study, within: Within, toward: int, progress: Report, cancel: Cancel
) -> ClaimSurvey:
    budget = Budget(_SURVEY_SECONDS, progress=progress, cancel=cancel)
    return survey(_surveyor(study, within), _kind(study), toward, _SURVEYED_ROWS, budget)


def audit_study(
    study: Study,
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


def compare_study(
    study: Study,
    new: Forest,
    time_limit: float,
    memory_limit: float,
    progress: Report,
    cancel: Cancel,
) -> ModelVerdict:
    """The rows are left out if they lack a feature of the new model."""
    budget = Budget(time_limit, memory_limit, progress, cancel)
    if study.own_classes:
        names = dict(zip(study.own_classes, study.forest.classes, strict=True))
        if new.classes != study.forest.classes:  # as it is where fewer of its trees are kept
            new = new.restated(classes=tuple(names.get(label, label) for label in new.classes))
    data = study.frame(study.test or study.train) if has_columns_for(study, new) else None
    return compare_models(study.forest, new, data, budget, _kind(study))


def has_columns_for(study: Study, new: Forest) -> bool:
    domain = study.forest.domain
    return not (domain.named and new.domain.named and None in map(domain.find, new.domain.names))


def _surveyor(study: Study, within: Within) -> Auditor:
    rows = study.test or study.train
    return Auditor(*study.forest.within(within), None if rows is None else rows.X)


def _kind(study: Study) -> RowKind:
    rows = study.test or study.train
    return RowKind.GIVEN if rows is None else rows.kind
