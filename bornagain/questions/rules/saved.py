"""The saved form of a list of rules: versioned JSON, described in docs/reference.md."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from bornagain.model import tree_file
from bornagain.model.documents import (
    Count,
    Schema,
    checked_claim,
    checked_domain,
    checked_region,
    read_document,
)
from bornagain.model.features import Feature, Label, as_labels, list_some
from bornagain.model.guarantee import Claim, Status
from bornagain.model.input_types import InputTypes
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.rules import Reach, Rule, Rules
from bornagain.model.tree import Tree
from bornagain.model.verdict import StopReason
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import read_bytes

SCHEMA = Schema("bornagain-rules", 2)
MOST_SPANS = 2_000_000  # rules times features
MOST_BYTES = 100 * 10**6


# A misspelt bound must not pass for no bound, so unknown fields are refused.
class _Condition(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    feature: str
    low: float | None = None
    high: float | None = None
    categories: list[Label] | None = None
    missing: bool | Literal["only"] = False


class _SavedRule(msgspec.Struct, forbid_unknown_fields=True):
    prediction: Label
    conditions: list[_Condition]
    rows: Count
    added: Count


class _RulesDocument(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: int
    rules: list[_SavedRule]
    region: list[_Condition]
    claim: Claim
    classes: list[Label]
    rows_by_class: list[Count]
    max_features: Annotated[int, msgspec.Meta(ge=1)] | None
    stopped: StopReason | None
    named: bool
    features: list[Feature]
    intake: InputTypes
    sampled_from: Count | None = None
    gave_up: bool = False


def to_json(rules: Rules) -> str:
    domain, reach = rules.domain, rules.reach
    _check_size(len(rules), len(domain))
    saved = [
        _SavedRule(rule.prediction, _conditions(rule.region), inside, added)
        for rule, inside, added in zip(rules, reach.inside, reach.added, strict=True)
    ]
    document = _RulesDocument(
        *SCHEMA,
        saved,
        _conditions(rules.region),
        rules.claim,
        list(rules.classes),
        list(reach.by_class),
        rules.max_features,
        rules.stopped,
        domain.named,
        list(domain.features),
        domain.input_types,
        reach.sampled_from,
        rules.gave_up,
    )
    return msgspec.json.format(msgspec.json.encode(document)).decode() + "\n"


def load_rules(path: str | os.PathLike[str]) -> Rules:
    """Read what `Rules.save` wrote. The file's claim is not checked until `verify` is called."""
    return from_json(read_bytes(path), Path(path).name)


def from_json(content: bytes, name: str) -> Rules:
    if len(content) > MOST_BYTES:
        raise BornAgainError(f"{name} is over the limit of {MOST_BYTES // 10**6} MB for rules.")
    return read_document(content, name, "saved rules", {SCHEMA: _rules})


def holds_tree_or_rules(path: str | os.PathLike[str]) -> bool:
    """Whether a file names either format, even if it is damaged."""
    content = read_bytes(path)
    text = content.decode(json.detect_encoding(content), errors="ignore")
    return any(f'"{schema.format}"' in text for schema in (tree_file.SCHEMA, SCHEMA))


def load_tree_or_rules(path: str | os.PathLike[str]) -> Tree | Rules:
    builders: dict[Schema, Callable[[dict[str, Any]], Tree | Rules]]
    builders = {tree_file.SCHEMA: tree_file.from_document, SCHEMA: _rules}
    return read_document(read_bytes(path), Path(path).name, "a saved tree or rules", builders)


def _conditions(region: Region) -> list[_Condition]:
    return [_condition(region.domain.features[i], region.spans[i]) for i in region.narrowed]


def _condition(feature: Feature, span: Span) -> _Condition:
    if not span.has_values:
        return _Condition(feature.name, missing="only")
    low, high = (None if abs(end) == LARGEST else float(end) for end in (span.low, span.high))
    categories = [feature.values[code] for code in sorted(span.codes or ())]
    return _Condition(feature.name, low, high, categories or None, bool(span.missing))


def _check_size(n_rules: int, n_features: int) -> None:
    if n_rules * n_features > MOST_SPANS:
        raise BornAgainError(
            f"{n_rules:,} rules times {n_features:,} features is over the limit of {MOST_SPANS:,}."
        )


def _rules(raw: dict[str, Any]) -> Rules:
    document = msgspec.convert(raw, _RulesDocument)
    _check_size(len(document.rules), len(document.features))
    whole = Region.whole(checked_domain(document.features, document.named, document.intake))
    classes, claim = as_labels(document.classes, "classes"), checked_claim(document.claim)
    if claim != claim.only(Status.IDENTICAL):
        raise BornAgainError("its claim is not that the rules are proven")
    region, rules = _region(whole, document.region, "the region"), []
    for number, saved in enumerate(document.rules, 1):
        if saved.prediction not in classes:
            known = list_some(classes)
            raise BornAgainError(f"rule {number} gives {saved.prediction!r}, not one of {known}")
        own = _region(whole, saved.conditions, f"rule {number}")
        if not own.lies_in(region):
            raise BornAgainError(f"rule {number} reaches outside the region")
        rules.append(Rule(classes[classes.index(saved.prediction)], own))
    reach = _reach(document)
    ending = document.stopped, document.gave_up
    return Rules(tuple(rules), classes, region, claim, reach, document.max_features, *ending)


def _region(whole: Region, conditions: list[_Condition], what: str) -> Region:
    domain, spans = whole.domain, {}
    for condition in conditions:
        index = domain.index(condition.feature)
        if index in spans:
            raise BornAgainError(f"{what} names {condition.feature!r} twice")
        spans[index] = _span(domain.features[index], condition, what)
    return checked_region(domain, [spans.get(*each) for each in enumerate(whole.spans)], what)


def _span(feature: Feature, condition: _Condition, what: str) -> Span:
    low, high, listed = condition.low, condition.high, condition.categories
    only_missing, bounded = condition.missing == "only", (low, high) != (None, None)
    if (
        (bounded and (only_missing or feature.categories))
        or (listed is not None and (only_missing or not feature.categories))
        or (low is not None and high is not None and low > high)
    ):
        raise BornAgainError(f"{what} holds no valid condition on {feature.name!r}")
    missing = bool(condition.missing)
    if feature.categories:
        listed = [] if only_missing else list(feature.values) if listed is None else listed
        return Span(missing=missing, codes=frozenset(map(feature.listed_code, listed)))
    if only_missing:
        return Span(LARGEST, -LARGEST, True)
    return Span(-LARGEST if low is None else low, LARGEST if high is None else high, missing)


def _reach(document: _RulesDocument) -> Reach:
    saved, by_class = document.rules, tuple(document.rows_by_class)
    inside, added = tuple(r.rows for r in saved), tuple(r.added for r in saved)
    reach = Reach(by_class, inside, added, document.sampled_from)
    if (
        len(by_class) != len(document.classes)
        or not all(rule.added <= rule.rows <= sum(by_class) for rule in saved)
        or sum(reach.added) > sum(by_class)
        or (reach.sampled_from is not None and reach.sampled_from <= sum(by_class))
    ):
        raise BornAgainError("its counts of rows contradict each other")
    return reach
