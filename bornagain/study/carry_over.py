"""Taking what a user has made from one study to the next.

When the forest changes, the user's names, the region, the user's own rules and the findings in the
report become a list of items. The new study takes those that fit it. A rule or a finding fits only
once `recheck` has reached the same verdict on the new forest. The other items stay in the list.
"""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest
from bornagain.model.naming import checked_names
from bornagain.model.region import Region, Span
from bornagain.model.rules import Rule
from bornagain.questions.audit import text as audit
from bornagain.questions.audit.claims import Hypothesis, Relation, has_order
from bornagain.questions.audit.result import Finding
from bornagain.questions.rules.text import rule_text
from bornagain.runtime.budget import Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.study.calls import audit_study, rule_holds
from bornagain.study.contents import StudyContents, WithinItems
from bornagain.study.data import FeatureLabel, StudyData
from bornagain.study.naming import Renaming, checked_labels, original_study
from bornagain.study.saved.results import plain_within
from bornagain.text.conditions import label_text, region_text


@dataclass(frozen=True, eq=False)
class Item:
    """`text` describes it, and `origin` identifies the study that it is known to fit.

    Items refer to features and classes by the model's own names.
    """

    text: str
    origin: str


@dataclass(frozen=True, eq=False)
class ClassName(Item):
    """`subject` says what the classes are of, since 0 and 1 mean something else in each table."""

    subject: Hashable
    label: Label
    name: str


@dataclass(frozen=True, eq=False)
class FeatureName(Item):
    subject: Hashable
    feature: str
    label: FeatureLabel


@dataclass(frozen=True, eq=False)
class Title(Item):
    subject: Hashable
    title: str


@dataclass(frozen=True, eq=False)
class RegionLimit(Item):
    feature: str
    categorical: bool
    limit: tuple[object, ...] | None


@dataclass(frozen=True, eq=False)
class OwnRule(Item):
    rule: Rule


@dataclass(frozen=True, eq=False)
class ReportedFinding(Item):
    """`finding` may quote rows of the data. The other fields are enough to repeat the audit."""

    feature: str
    relation: Relation
    toward: Label | None
    within: WithinItems
    holds: bool | None
    finding: Finding | None


Words = ClassName | FeatureName | Title


def origin_of(study: StudyData) -> str:
    """An identifier of the study that does not depend on the user's names."""
    return study.key.partition(":")[0]


def items_of(contents: StudyContents, subject: Hashable) -> list[Item]:
    study, origin = contents.study, origin_of(contents.study)
    forest, own = study.forest, study.own_forest
    to_own = Renaming(study, original_study(study))
    items: list[Item] = [
        ClassName(f"The name {name} for {label_text(label)}", origin, subject, label, str(name))
        for label, name in zip(own.classes, forest.classes, strict=True)
        if str(name) != str(label)
    ]
    for name, label in zip(own.feature_names, study.feature_labels, strict=False):
        if (shown := label.shown(name)) != name:
            items.append(FeatureName(f"The label {shown} for {name}", origin, subject, name, label))
    if study.title:
        items.append(Title(f"The title {study.title}", origin, subject, study.title))
    for name, limit in plain_within(forest, contents.options.within):
        text = f"The region's limit: {region_text(forest.within({name: limit})[1])}"
        categorical = _is_categorical(forest.domain, name)
        items.append(RegionLimit(text, origin, to_own.name(name), categorical, limit))
    for rule in contents.own_rules:
        items.append(OwnRule(f"Your rule: {rule_text(rule)}", origin, to_own(rule)))
    for (_, within), finding in contents.findings.items():
        text = f"The finding in the report. {audit.verdict_word(finding)}: {audit.title(finding)}"
        found, within = to_own(finding), to_own.within(within)
        claim = found.feature, found.relation, found.toward
        items.append(ReportedFinding(text, origin, *claim, within, found.holds, found))
    return items


def unproven(item: Item) -> Item:
    """The item without a row of the data, and with its verdict to be reached again."""
    item = replace(item, origin="")
    return replace(item, finding=None) if isinstance(item, ReportedFinding) else item


def with_settings(
    contents: StudyContents, items: Sequence[Item], subject: Hashable
) -> tuple[StudyContents, list[Item]]:
    """The contents with the names and the limits that fit, and the items that are left."""
    words = [item for item in items if isinstance(item, Words) and item.subject == subject]
    shown, taken = _with_words(contents, words)
    contents = shown.original()
    within, left = dict(contents.options.within), []
    for item in items:
        if isinstance(item, RegionLimit) and _limit_fits(item, contents.study.forest):
            if contents.record is None:  # a study file has its own region
                within.setdefault(item.feature, item.limit)
            if within.get(item.feature) == item.limit:
                continue
        if item not in taken:
            left.append(item)
    within_shown = Renaming(contents.study, shown.study).within(tuple(within.items()))
    return replace(shown, options=replace(shown.options, within=within_shown)), left


def _with_words(contents: StudyContents, items: Sequence[Item]) -> tuple[StudyContents, list[Item]]:
    """The contents with the names that fit, and the items taken. The newest item is first."""
    study, own = contents.study, contents.study.own_forest
    titles = [item for item in items if isinstance(item, Title)]
    classes = [item for item in items if isinstance(item, ClassName) and item.label in own.classes]
    features = [i for i in items if isinstance(i, FeatureName) and i.feature in own.feature_names]
    contents = contents.titled(titles[0].title) if titles else contents
    taken: list[Item] = [*titles]
    # Either is refused if a new class or feature is called as one of the user's names.
    with suppress(BornAgainError):
        names = dict(zip(own.classes, study.forest.classes, strict=True))
        names |= {item.label: item.name for item in reversed(classes)}
        contents, taken = contents.renamed(checked_names(own.classes, names)), [*taken, *classes]
    with suppress(BornAgainError):
        labels = dict(zip(own.feature_names, study.feature_labels, strict=False))
        labels |= {item.feature: item.label for item in reversed(features)}
        contents = contents.renamed(
            contents.study.forest.classes, checked_labels(own.domain, labels)
        )
        taken += features
    return contents, taken


def with_results(
    contents: StudyContents, items: Sequence[Item]
) -> tuple[StudyContents, list[Item]]:
    """The contents with the rules and findings that are known to hold, and the other items."""
    study, origin = contents.study, origin_of(contents.study)
    to_shown = Renaming(original_study(study), study)
    rules, findings, left = list(contents.own_rules), dict(contents.findings), []
    for item in items:
        if isinstance(item, OwnRule) and item.origin == origin:
            rules.append(to_shown(item.rule))
        elif isinstance(item, ReportedFinding) and item.origin == origin:
            claim = _hypothesis(item, study)
            assert claim is not None and item.finding is not None
            findings.setdefault((claim, to_shown.within(item.within)), to_shown(item.finding))
        else:
            left.append(item)
    return replace(contents, own_rules=tuple(dict.fromkeys(rules)), findings=findings), left


def can_recheck(item: Item, study: StudyData) -> bool:
    """Whether it is a rule or a finding about features and classes that the study has."""
    study = original_study(study)
    if isinstance(item, OwnRule):
        return moved_rule(item.rule, study) is not None
    return isinstance(item, ReportedFinding) and _hypothesis(item, study) is not None


def recheck(
    study: StudyData,
    items: Sequence[Item],
    time_limit: float,
    progress: Callable[[Progress], object],
    cancel: Cancel,
    memory_limit: float,
) -> list[Item]:
    """Each item as one of this study if its verdict is the same here, and otherwise unchanged.

    `time_limit` is for each item. A finding that was undecided takes whatever verdict it gets.
    """
    study, origin = original_study(study), origin_of(study)
    limits = time_limit, memory_limit, progress, cancel

    def checked(item: Item) -> Item:
        if isinstance(item, OwnRule) and (rule := moved_rule(item.rule, study)) is not None:
            if rule_holds(study, rule, *limits):
                return replace(item, origin=origin, rule=rule)
        elif isinstance(item, ReportedFinding) and (claim := _hypothesis(item, study)):
            new = audit_study(study, dict(item.within), claim, *limits)
            if item.holds in (None, new.holds):
                return replace(item, origin=origin, holds=new.holds, finding=new)
        return item

    results = list(items)
    for place, item in enumerate(items):
        with suppress(BornAgainError):  # its region does not fit this forest, or a limit was met
            results[place] = checked(item)
    return results


def moved_rule(rule: Rule, study: StudyData) -> Rule | None:
    """The same conditions on the study's features, if it has them. The rule is not checked."""
    old, new = rule.region.domain, study.forest.domain
    region = Region.whole(new)
    for index in rule.region.narrowed:
        before, span = old.features[index], rule.region.spans[index]
        place = study.own_forest.domain.find(before.name)
        if place is None and (place := new.find(before.name)) is None:
            return None
        after, codes = new.features[place], None
        if bool(before.categories) != bool(after.categories):
            return None
        if span.codes is not None:
            chosen = [before.shown[code] for code in span.codes]
            if not all(category in after.shown for category in chosen):
                return None
            codes = frozenset(map(after.shown.index, chosen))
        missing = span.missing and after.missing
        region = region.with_span(place, Span(span.low, span.high, missing, codes))
    own = _own_classes(study)
    if region.empty or rule.prediction not in own:
        return None
    return Rule(own[own.index(rule.prediction)], region)


def _own_classes(study: StudyData) -> tuple[Label, ...]:
    return study.own_classes or study.forest.classes


def _is_categorical(domain: Domain, name: str) -> bool:
    return bool(domain.features[domain.index(name)].categories)


def _limit_fits(item: RegionLimit, forest: Forest) -> bool:
    try:
        forest.within({item.feature: item.limit})
    except BornAgainError:
        return False
    named = item.feature in forest.domain.names
    return named and _is_categorical(forest.domain, item.feature) == item.categorical


def _hypothesis(item: ReportedFinding, study: StudyData) -> Hypothesis | None:
    domain, own = study.own_forest.domain, _own_classes(study)
    if (index := domain.find(item.feature)) is None:
        return None
    if item.relation is Relation.IGNORES:
        return Hypothesis(item.relation, index, 0)
    if item.toward not in own or not has_order(domain.features[index]):
        return None
    return Hypothesis(item.relation, index, own.index(item.toward))
