"""The user's words for a study: its title, and names for the classes and the features.

Only positions count in any decision. So a study is shown in other words by giving its forest and
each result other names, and everything that draws them follows.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import Any, TypeVar

import pandas as pd

from bornagain.model.features import Domain, Label, list_some
from bornagain.model.naming import LONGEST_NAME
from bornagain.model.region import Region
from bornagain.model.rules import Reason, Rule, Rules
from bornagain.model.tree import Tree
from bornagain.questions.answers import Answers
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.questions.assessment.result import Assessment
from bornagain.questions.audit.result import ClaimSurvey, Finding
from bornagain.questions.changes.result import Change
from bornagain.questions.conversion.result import Result
from bornagain.questions.groups.result import GroupRates
from bornagain.questions.shap.result import ShapValues
from bornagain.questions.versions.result import ModelVerdict
from bornagain.runtime.errors import BornAgainError
from bornagain.study.data import FeatureLabel, StudyData, with_names

Classes = tuple[Label, ...]
Named = TypeVar("Named")

LONGEST_TITLE = 200
LONGEST_UNIT = 30


def checked_title(title: Any) -> str:
    return _one_line("" if title is None else title, LONGEST_TITLE, "The title")


def checked_labels(domain: Domain, labels: Any) -> tuple[FeatureLabel, ...]:
    """A label for each feature, from `{feature: text}` or `{feature: (text, unit)}`.

    The result is empty if no feature would read differently.
    """
    if not isinstance(labels, Mapping):
        raise BornAgainError(
            "`feature_labels` must map features to a label, or to a label and a unit, as in "
            '{"income": ("Yearly income", "EUR")}.'
        )
    checked = [FeatureLabel()] * len(domain)
    for key, label in labels.items():
        index = domain.chosen(key)
        pair = (label, None) if isinstance(label, str | None) else label
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise BornAgainError(f"Give {key!r} a label, or a label and a unit, not {label!r}.")
        text, unit = ("" if each is None else each for each in pair)
        checked[index] = FeatureLabel(
            _one_line(text, LONGEST_NAME, f"The label of {key!r}"),
            _one_line(unit, LONGEST_UNIT, f"The unit of {key!r}"),
        )
    shown = tuple(map(FeatureLabel.shown, checked, domain.names))
    if twice := {name for name in shown if shown.count(name) > 1}:
        raise BornAgainError(f"Two features would both read {list_some(twice)}. Change one label.")
    return () if shown == domain.names else tuple(checked)


def _one_line(text: Any, longest: int, what: str) -> str:
    if not isinstance(text, str):
        raise BornAgainError(f"{what} must be text, not {text!r}.")
    if len(text := " ".join(text.split())) > longest:
        raise BornAgainError(f"{what} can have at most {longest} characters.")
    return text


def renamed_study(
    study: StudyData, classes: Classes, labels: tuple[FeatureLabel, ...] | None = None
) -> StudyData:
    """Its key follows the names, so that no result under other names is taken for its own.

    Without `labels`, the features keep those that they have.
    """
    labels = study.feature_labels if labels is None else labels
    if (classes, labels) == (study.forest.classes, study.feature_labels):
        return study
    own, key = study.own_forest, study.key.partition(":")[0]
    names = tuple(map(FeatureLabel.shown, labels, own.feature_names)) or own.feature_names
    if classes != own.classes or labels:
        key = f"{key}:{hash((classes, names))}"
    return replace(
        study,
        forest=own.restated(classes=classes, domain=with_names(own.domain, names)),
        key=key,
        own_classes=() if classes == own.classes else own.classes,
        own_names=own.feature_names if labels else (),
        feature_labels=labels,
    )


def original_study(study: StudyData) -> StudyData:
    """The study under the model's own names."""
    return renamed_study(study, study.own_forest.classes, ())


@dataclass(frozen=True)
class Renaming:
    """From one study's names to those of another with the same model. Call it on any result."""

    old: StudyData
    new: StudyData

    def __call__(self, result: Named) -> Named:
        return result if result is None else _renamed(result, self)

    @property
    def classes(self) -> Classes:
        return self.new.forest.classes

    @property
    def names(self) -> tuple[str, ...]:
        return self.new.forest.feature_names

    def label(self, label: Any) -> Any:
        return dict(zip(self.old.forest.classes, self.classes, strict=True)).get(label, label)

    def name(self, name: str) -> str:
        old = self.old.forest.domain
        return name if (index := old.find(name)) is None else self.names[index]

    def within(self, items: tuple[tuple[str, Any], ...]) -> tuple[tuple[str, Any], ...]:
        return tuple((self.name(name), limit) for name, limit in items)


@singledispatch
def _renamed(result: Any, to: Renaming) -> Any:
    raise TypeError(f"A {type(result).__name__} cannot be renamed.")


@_renamed.register
def _several(results: tuple | list, to: Renaming) -> tuple[Any, ...]:
    return tuple(map(to, results))


@_renamed.register
def _region(region: Region, to: Renaming) -> Region:
    return replace(region, domain=with_names(region.domain, to.names))


@_renamed.register
def _tree(tree: Tree, to: Renaming) -> Tree:
    if (tree.classes, tree.feature_names) == (to.classes, to.names):
        return tree
    return replace(tree, classes=to.classes, region=to(tree.region))


@_renamed.register
def _result(result: Result, to: Renaming) -> Result:
    return replace(result, tree=to(result.tree), wide=tuple(map(to.name, result.wide)))


@_renamed.register
def _curve(curve: SizeCurve, to: Renaming) -> SizeCurve:
    return replace(curve, results=to(curve.results))


@_renamed.register
def _assessment(assessment: Assessment, to: Renaming) -> Assessment:
    """Its leaves' conditions are text, which the report writes anew from the tree."""
    unmentioned = tuple(map(to.name, assessment.unmentioned))
    return replace(assessment, classes=to.classes, unmentioned=unmentioned)


@_renamed.register
def _rule(rule: Rule, to: Renaming) -> Rule:
    rule = replace(rule, prediction=to.label(rule.prediction), region=to(rule.region))
    return replace(rule, rounded=to(rule.rounded)) if isinstance(rule, Reason) else rule


@_renamed.register
def _rules(rules: Rules, to: Renaming) -> Rules:
    if (rules.classes, rules.domain.names) == (to.classes, to.names):
        return rules
    return replace(rules, rules=to(rules.rules), classes=to.classes, region=to(rules.region))


@_renamed.register
def _finding(finding: Finding, to: Renaming) -> Finding:
    return replace(
        renamed_finding(finding, to.classes),
        feature=to.names[finding.index],
        region=to(finding.region),
        pair=_columns(finding.pair, to),
    )


@_renamed.register
def _survey(survey: ClaimSurvey, to: Renaming) -> ClaimSurvey:
    return replace(survey, region=to(survey.region), classes=to.classes)


@_renamed.register
def _by_its_own_method(result: ShapValues | GroupRates, to: Renaming) -> Any:
    return result.renamed(to.classes, to.names)


@_renamed.register(Answers)
def _answers(answers: Answers[Any], to: Renaming) -> Answers[Any]:
    return replace(answers, results=to(answers.results))


@_renamed.register
def _change(change: Change, to: Renaming) -> Change:
    def keyed(values: dict[str, Any]) -> dict[str, Any]:
        return {to.name(name): value for name, value in values.items()}

    lists = ("locked", "only_up", "only_down", "set_together")
    named: dict[str, Any] = {each: tuple(map(to.name, getattr(change, each))) for each in lists}
    return replace(
        change,
        row=change.row and keyed(change.row),
        was=to.label(change.was),
        prediction=to.label(change.prediction),
        changed=keyed(change.changed),
        within=to(change.within),
        steps=keyed(change.steps),
        alternatives=to(change.alternatives),
        **named,
    )


@_renamed.register
def _verdict(verdict: ModelVerdict, to: Renaming) -> ModelVerdict:
    """The other model may have more features, or other ones, so these are matched by name."""

    def region_of(region: Region) -> Region:
        names = tuple(map(to.name, region.domain.names))
        distinct = len(set(names)) == len(names)
        return replace(region, domain=with_names(region.domain, names)) if distinct else region

    if (shifts := verdict.shifts) is not None:
        table, tree = shifts.table, shifts.tree
        table = table.assign(old=table["old"].map(to.label), new=table["new"].map(to.label))
        tree = tree and replace(tree, region=region_of(tree.region))
        shifts = replace(shifts, table=table, tree=tree)
    return replace(
        verdict,
        forest_class=to.label(verdict.forest_class),
        tree_class=to.label(verdict.tree_class),
        region=verdict.region and region_of(verdict.region),
        row=_columns(verdict.row, to),
        unshared=tuple((to.name(name), value) for name, value in verdict.unshared),
        shifts=shifts,
        classes=tuple(tuple(map(to.label, classes)) for classes in verdict.classes),
        read_apart=tuple(map(to.name, verdict.read_apart)),
    )


def _columns(table: pd.DataFrame | None, to: Renaming) -> pd.DataFrame | None:
    return None if table is None else table.rename(columns=to.name)


def renamed_result(result: Result, classes: Classes) -> Result:
    return replace(result, tree=replace(result.tree, classes=classes))


def renamed_finding(finding: Finding, classes: Classes) -> Finding:
    toward = None if finding.toward is None else classes[finding.classes.index(finding.toward)]
    return replace(finding, toward=toward, classes=classes)


def renamed_rule(rule: Rule, before: Classes, after: Classes) -> Rule:
    return replace(rule, prediction=after[before.index(rule.prediction)])
