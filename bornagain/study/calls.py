"""The public calls, made with a study's forest and rows.

The app, the command line and the report get their results here, so a Python user can get the same.
Counts are on the study's test rows, or else on its training rows.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Label
from bornagain.model.region import Within
from bornagain.model.rows import decode, require_columns
from bornagain.model.rules import Reason, Rule
from bornagain.questions.assessment.curve import SizeCurve, size_curve
from bornagain.questions.audit.api import audit
from bornagain.questions.audit.claims import Hypothesis, Relation
from bornagain.questions.audit.result import ClaimSurvey, Finding
from bornagain.questions.changes.api import find_changes
from bornagain.questions.changes.result import Change
from bornagain.questions.groups.api import compare_groups
from bornagain.questions.groups.result import GroupRates
from bornagain.questions.reasons.api import explain
from bornagain.questions.rules.api import check_rule
from bornagain.questions.shap.api import shap_values
from bornagain.questions.shap.compute import BACKGROUND_ROWS, OVERVIEW_ROWS, sample_of
from bornagain.questions.shap.result import ShapValues
from bornagain.runtime.budget import DEFAULT_MEMORY, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.study.data import StudyData

_ALTERNATIVES = 2

Report = Callable[[Progress], object]


def curve_of_study(
    study: StudyData,
    within: tuple[tuple[str, object], ...],
    time_limit: float | None,
    progress: Report | None = None,
    cancel: Cancel | None = None,
    memory_limit: float | None = DEFAULT_MEMORY,
) -> SizeCurve:
    """The size curve. Each of its trees counts the training rows by their true class."""
    curve = size_curve(
        study.forest,
        study.frame(study.train),
        study.frame(study.test),
        None if study.test is None else study.test.true_labels(study.forest.classes),
        within=dict(within),
        time_limit=time_limit,
        memory_limit=memory_limit,
        progress=progress,
        cancel=cancel,
    )
    results = (replace(result, tree=study.counted(result.tree)) for result in curve.results)
    return replace(curve, results=tuple(results))


def shap_of_rows(
    study: StudyData,
    rows: np.ndarray,
    toward: Label | None = None,
    time_limit: float | None = None,
    progress: Report | None = None,
    cancel: Cancel | None = None,
) -> ShapValues:
    """The SHAP values of encoded rows, against the training rows or else the test rows."""
    data = study.train or study.test
    assert data is not None
    found = shap_values(
        study.forest,
        study.decoded(rows),
        study.decoded(sample_of(data.X, BACKGROUND_ROWS)),
        toward,
        time_limit=time_limit,
        progress=progress,
        cancel=cancel,
    )
    # A feature can look like one of whole numbers in so small a sample.
    return replace(found, domain=study.forest.domain)


def drivers_of_study(
    study: StudyData,
    time_limit: float | None,
    progress: Report | None = None,
    cancel: Cancel | None = None,
) -> ShapValues:
    """The SHAP values of a sample of the rows."""
    rows = study.test or study.train
    assert rows is not None
    return shap_of_rows(study, sample_of(rows.X, OVERVIEW_ROWS), None, time_limit, progress, cancel)


def reason_of_case(
    study: StudyData, row: np.ndarray, time_limit: float, progress: Report, cancel: Cancel
) -> Reason:
    """The proven reason for the decision on an encoded row."""
    case, data = study.decoded(row[None]), study.frame(study.train or study.test)
    return explain(study.forest, case, data, time_limit, progress=progress, cancel=cancel)


def changes_of_case(
    study: StudyData, row: np.ndarray, asked: dict[str, Any], progress: Report, cancel: Cancel
) -> Change:
    """The cheapest change to an encoded row. `asked` are further arguments of `find_changes`."""
    asked = {"alternatives": _ALTERNATIVES, **asked}
    [change] = find_changes(
        study.forest,
        study.decoded(row[None]),
        data=study.frame(study.train or study.test),
        progress=progress,
        cancel=cancel,
        **asked,
    )
    return change


def rule_holds(
    study: StudyData,
    rule: Rule,
    time_limit: float,
    memory_limit: float,
    progress: Report | None,
    cancel: Cancel | None,
) -> bool | None:
    """Whether the forest provably follows a rule. None if that is undecided."""
    return check_rule(
        study.forest.restated(domain=rule.region.domain),
        dict(enumerate(rule.region.spans)),
        rule.prediction,
        study.frame(study.train or study.test),
        time_limit,
        memory_limit=memory_limit,
        progress=progress,
        cancel=cancel,
    ).equivalent


def survey_study(
    study: StudyData,
    within: Within,
    toward: int | None,
    progress: Report | None = None,
    cancel: Cancel | None = None,
    *,
    most_rows: int = 10_000,
    time_limit: float = 10,
) -> ClaimSurvey:
    """`toward` is a position among the classes, or None for the default of `audit`."""
    survey = audit(
        study.forest,
        toward=None if toward is None else study.forest.classes[toward],
        data=study.frame(study.test or study.train),
        within=within,
        time_limit=time_limit,
        survey=True,
        survey_rows=most_rows,
        progress=progress,
        cancel=cancel,
    ).survey
    assert survey is not None
    kind, region = study.counted_on, study.forest.within(within)[1]
    affected = {claim: replace(counts, rows=kind) for claim, counts in survey.affected.items()}
    return replace(survey, region=region, kind=kind, affected=affected)


def audit_study(
    study: StudyData,
    within: Within,
    claim: Hypothesis,
    time_limit: float,
    memory_limit: float,
    progress: Report | None,
    cancel: Cancel | None,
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
    affected = finding.affected and replace(finding.affected, rows=study.counted_on)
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
