"""Results and exports with other names for the classes."""

from dataclasses import replace

from bornagain.exports.subject import Subject
from bornagain.model.features import Label
from bornagain.model.rules import Rule
from bornagain.questions.audit.result import Finding
from bornagain.questions.conversion.result import Result
from bornagain.questions.rules.formats import renamed_listing
from bornagain.study.data import StudyData

Classes = tuple[Label, ...]


def renamed_study(study: StudyData, classes: Classes) -> StudyData:
    """Its key follows the names, so that no result under other names is taken for its own."""
    if classes == study.forest.classes:
        return study
    own, stem = study.own_classes or study.forest.classes, study.key.partition(":")[0]
    forest = study.forest.restated(classes=classes)
    if classes == own:
        return replace(study, forest=forest, own_classes=(), key=stem)
    return replace(study, forest=forest, own_classes=own, key=f"{stem}:{hash(classes)}")


def renamed_result(result: Result, classes: Classes) -> Result:
    return replace(result, tree=replace(result.tree, classes=classes))


def renamed_finding(finding: Finding, classes: Classes) -> Finding:
    toward = None if finding.toward is None else classes[finding.classes.index(finding.toward)]
    return replace(finding, toward=toward, classes=classes)


def renamed_rule(rule: Rule, before: Classes, after: Classes) -> Rule:
    return replace(rule, prediction=after[before.index(rule.prediction)])


def renamed_subject(subject: Subject, classes: Classes) -> Subject:
    assess = subject.assess
    return replace(
        subject,
        tree=replace(subject.tree, classes=classes),
        own_classes=subject.tree.classes,
        forest=subject.forest and subject.forest.restated(classes=classes),
        listing=subject.listing and renamed_listing(subject.listing, classes),
        findings=tuple(renamed_finding(finding, classes) for finding in subject.findings),
        assess=assess and (lambda: (found := assess()) and replace(found, classes=classes)),
    )
