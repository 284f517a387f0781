"""The public call `audit`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

from bornagain.model.features import Label
from bornagain.model.forest import Forest
from bornagain.model.refusals import taken_rows
from bornagain.model.region import Within
from bornagain.model.shares import RowKind
from bornagain.questions.arguments import class_index, count_or_none
from bornagain.questions.audit.claims import Hypothesis, Relation, has_order
from bornagain.questions.audit.result import Findings
from bornagain.questions.audit.search import audit_claims
from bornagain.questions.audit.survey import Auditor
from bornagain.questions.audit.survey import survey as survey_features
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError

Features = str | int | Iterable[str | int] | None


def audit(
    forest: Any,
    ignores: Features = (),
    rises_with: Features = (),
    falls_with: Features = (),
    toward: Label | None = None,
    data: Any = None,
    within: Within | None = None,
    time_limit: float | None = 60,
    *,
    survey: bool = False,
    survey_rows: int | None = None,
    memory_limit: float | None = DEFAULT_MEMORY,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> Findings:
    """Prove or refute claims on how features bear on a forest's decisions: a finding for each.

    ignores: features whose value alone never changes the class.
    rises_with: features of which a higher value never turns the class `toward` into another.
    falls_with: features of which a lower value never does.
    toward: a class, by default the last.
    data: rows to look for refutations in first, and to count the rows affected.
    within: `{feature: value | (low, high) | [categories]}`, to audit that region only.
    time_limit: seconds for the whole call, apart from the one-off compiling of the kernels.
    survey: also move every feature through its values in the rows of `data`, or in the first
        `survey_rows`, and count the decisions that change. Then no claim is needed.
    memory_limit, progress, cancel: as in `convert`. A claim that is cut short is undecided.
    """
    budget, rows = Budget(time_limit, memory_limit, progress, cancel), None
    survey_rows = count_or_none("survey_rows", survey_rows, 1)
    if survey and data is None:
        raise BornAgainError("A survey counts rows, so it needs `data`.")
    forest = load_forest(read_model(forest, data))
    if data is not None:
        data = taken_rows(forest, data)
        forest, rows = forest.with_data(data, budget.part(most=0))  # the final check does the rest
    forest, region = forest.within(within)
    claims = hypotheses(forest, ignores, rises_with, falls_with, toward)
    if not (claims or survey):
        raise BornAgainError(
            "Name a feature to audit in ignores, rises_with or falls_with, or give survey=True."
        )
    auditor, surveyed = Auditor(forest, region, rows), None
    if survey:
        label = None if toward is None else class_index(forest, toward)
        part = budget.part(0.5 if claims else 1.0)
        surveyed = survey_features(auditor, RowKind.GIVEN, label, survey_rows, part)
    return replace(audit_claims(auditor, claims, budget, data), survey=surveyed)


def hypotheses(
    forest: Forest, ignores: Features, rises: Features, falls: Features, toward: Label | None
) -> list[Hypothesis]:
    label, claims = class_index(forest, toward), []
    for relation, named in zip(Relation, (ignores, rises, falls), strict=True):
        keys: Any = () if named is None else [named] if isinstance(named, str | Integral) else named
        if not isinstance(keys, Iterable):
            raise BornAgainError(f"{relation} takes features by name or position, not {named!r}.")
        for index in map(forest.domain.chosen, keys):
            if relation is not Relation.IGNORES and not has_order(forest.domain.features[index]):
                raise BornAgainError(
                    f"The categories of {forest.domain.names[index]!r} have no order, so there is "
                    "no higher or lower value. Ask whether the decision ignores it."
                )
            claims.append(Hypothesis(relation, index, label))
    return claims
