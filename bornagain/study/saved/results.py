"""Trees, findings and settings in a study file. Each must be about the file's own forest."""

import math
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeVar

import msgspec
import numpy as np
import pandas as pd

from bornagain.model.documents import Count, checked_region
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.region import Region, Span
from bornagain.model.rules import Rule, Rules
from bornagain.model.same_model import is_about
from bornagain.model.tree import Tree
from bornagain.model.verdict import StopReason
from bornagain.questions.audit.claims import Hypothesis, Relation
from bornagain.questions.audit.result import Affected, Finding, Witness
from bornagain.questions.audit.values import as_table
from bornagain.questions.conversion.api import METHODS
from bornagain.questions.conversion.attempts import Attempt
from bornagain.questions.conversion.result import Result
from bornagain.questions.conversion.text import summarise
from bornagain.questions.same_forest import check_alike
from bornagain.runtime.errors import BornAgainError
from bornagain.study.contents import ADDED, SHOWN, Converted, Options, Request, WithinItems
from bornagain.study.rules import RuleLimits
from bornagain.study.saved.forests import check_rows

Settings = TypeVar("Settings", Options, Request)

_IDENTICAL_QUICKLY = ("sampling", "heuristic")
_MOST = 1_000_000


class SavedSearch(msgspec.Struct, forbid_unknown_fields=True):
    """How a tree came about. The tree itself is a part of the archive."""

    slot: Literal["main", "resized", "heuristic", "pruned", "added", "shown"]
    request: Request
    method: Literal["exact", "heuristic", "sampling", "approximate", "pruned"]
    stopped: StopReason | None
    seconds: Annotated[float, msgspec.Meta(ge=0)]
    attempts: tuple[Attempt, ...]
    wide: tuple[str, ...]
    unfinished: bool


class SavedWitness(msgspec.Struct, forbid_unknown_fields=True):
    rows: tuple[list[float | None], list[float | None]]
    n_real: Literal[0, 1, 2]
    values: list[float | None]
    places: tuple[Count, Count]
    classes: list[Count]
    leads: list[float]
    lead_of: Count
    outside: bool = False
    set_together: tuple[str, ...] = ()


class SavedFinding(msgspec.Struct, forbid_unknown_fields=True):
    claim: Hypothesis
    within: WithinItems
    holds: bool | None
    witness: SavedWitness | None
    affected: Affected | None
    stopped: StopReason | None
    made_up: SavedWitness | None = None
    spans: tuple[Span, ...] | None = None  # the region, unless `within` gives exactly that


class SavedRule(msgspec.Struct, forbid_unknown_fields=True):
    label: Count
    spans: tuple[Span, ...]


def save_search(forest: Forest, converted: Converted) -> SavedSearch:
    slot, request, result = converted
    facts = {name: getattr(result, name) for name in SavedSearch.__struct_fields__[2:]}
    return SavedSearch(slot, plain_settings(forest, request), **facts)  # type: ignore[arg-type]


def open_search(forest: Forest, saved: SavedSearch, tree: Tree) -> Converted:
    """No sentence comes from the file, and no bound that a check would not cover."""
    facts = msgspec.structs.asdict(saved)
    slot, request = facts.pop("slot"), plain_settings(forest, facts.pop("request"))
    check_about(forest, tree, None if slot in (ADDED, SHOWN) else request.within)
    size = tree.n_leaves if request.objective == "leaves" else tree.depth
    bound = size if tree.claim.smallest else None
    result = Result(tree, objective=request.objective, lower_bound=bound, **facts)
    result = replace(result, n_trees=forest.n_trees)
    return Converted(slot, request, replace(result, summary=summarise(result)))


def check_about(forest: Forest, result: Any, within: WithinItems | None) -> None:
    """Refuse a tree or rules of another forest, or of less than the region `within`."""
    check_alike(result, forest)
    ours = Claim.about(forest)
    theirs = replace(
        result.claim.only(Status.UNVERIFIED),
        unchecked=ours.unchecked,
        why_unchecked=ours.why_unchecked,
        fingerprint=ours.fingerprint if is_about(result.claim, forest) else None,
    )
    region = result.region
    asked = region if within is None else forest.within(dict(within))[1]
    if theirs != ours or any(asked.spans[at] != region.spans[at] for at in region.narrowed):
        what = "its rules were" if isinstance(result, Rules) else "a tree in it was"
        raise BornAgainError(f"{what} not made for its forest and region")


def save_finding(
    forest: Forest, claim: Hypothesis, within: WithinItems, finding: Finding
) -> SavedFinding:
    within, spans = plain_within(forest, within), finding.region.spans
    return SavedFinding(
        claim,
        within,
        finding.holds,
        _saved_witness(finding.witness),
        finding.affected,
        finding.stopped,
        _saved_witness(finding.made_up),
        None if spans == forest.within(dict(within))[1].spans else spans,
    )


def save_rule(forest: Forest, rule: Rule) -> SavedRule:
    return SavedRule(forest.classes.index(rule.prediction), rule.region.spans)


def open_rule(forest: Forest, saved: SavedRule) -> Rule:
    if saved.label >= len(forest.classes):
        raise BornAgainError("a rule of the user's own has a class that its forest lacks")
    return Rule(forest.classes[saved.label], _region(forest, saved.spans))


def _region(forest: Forest, spans: tuple[Span, ...]) -> Region:
    """On the forest's domain, with whatever missing values the spans add to that."""
    missing = [index for index, span in enumerate(spans[: len(forest.domain)]) if span.missing]
    return checked_region(forest.with_missing(missing).domain, spans)


def _saved_witness(witness: Witness | None) -> SavedWitness | None:
    if witness is None:
        return None
    facts = {name: getattr(witness, name) for name in SavedWitness.__struct_fields__}
    # NaN is written as null.
    return SavedWitness(**{name: np.asarray(each).tolist() for name, each in facts.items()})


def open_finding(
    forest: Forest, saved: SavedFinding
) -> tuple[tuple[Hypothesis, WithinItems], Finding]:
    claim, within, affected = saved.claim, plain_within(forest, saved.within), saved.affected
    if (
        not (0 <= claim.feature < len(forest.domain) and 0 <= claim.toward < len(forest.classes))
        or (saved.witness is not None and saved.holds is not False)
        or (affected and not 0 <= affected.own_value <= affected.any_values <= affected.n_rows)
    ):
        raise BornAgainError("the parts of a finding contradict each other")
    witness = None if saved.witness is None else _witness(forest, claim, saved.witness)
    return (claim, within), Finding(
        forest.domain.names[claim.feature],
        claim.relation,
        None if claim.relation is Relation.IGNORES else forest.classes[claim.toward],
        saved.holds,
        forest.within(dict(within))[1] if saved.spans is None else _region(forest, saved.spans),
        forest.classes,
        Claim.about(forest),
        None if witness is None else as_table(forest.domain, witness.rows),
        witness,
        affected,
        saved.stopped,
        made_up=None if saved.made_up is None else _witness(forest, claim, saved.made_up),
    )


def _witness(forest: Forest, claim: Hypothesis, saved: SavedWitness) -> Witness:
    rows, values = np.array(saved.rows, float), np.array(saved.values, float)
    if not (
        rows.shape == (2, len(forest.domain))
        and max(saved.places) < len(values) == len(saved.classes) == len(saved.leads)
        and max(saved.lead_of, *saved.classes) < len(forest.classes)
    ):
        raise BornAgainError("a finding's pair of rows does not fit its forest")
    line = np.repeat(rows[:1], len(values), axis=0)
    line[:, claim.feature] = values
    check_rows(forest, np.vstack([rows, line]), "a finding")
    first, second = forest.decide(rows).tolist()
    others = np.delete(rows, claim.feature, axis=1)
    alike = np.array_equal(others[0], others[1], equal_nan=True)
    if not (alike and claim.refuted_by(first, second)):
        raise BornAgainError("a finding's pair of rows does not refute its claim")
    classes, leads = np.array(saved.classes), np.array(saved.leads)
    line_facts = values, saved.places, classes, leads, saved.lead_of
    witness = Witness(rows, (first, second), saved.n_real, *line_facts)
    return replace(witness, outside=saved.outside, set_together=saved.set_together)


def plain_within(forest: Forest, within: WithinItems) -> WithinItems:
    """Each limit as a tuple: of categories, or of two bounds. None is the missing value alone."""

    def plain(name: str, limit: Any) -> tuple[Any, ...] | None:
        several = isinstance(limit, list | tuple)
        if forest.domain.features[forest.domain.index(name)].categories:
            return tuple(limit) if several else (limit,)
        if not several and pd.isna(limit):
            return None
        return tuple(
            None if end is None else float(end) for end in (limit if several else [limit] * 2)
        )

    items = msgspec.convert(within, tuple[tuple[str, Any], ...])
    forest.within(dict(items))
    return tuple((name, plain(name, limit)) for name, limit in items)


def plain_settings(forest: Forest, settings: Settings) -> Settings:
    if isinstance(settings, Options):
        fits = settings.heuristic in _IDENTICAL_QUICKLY and settings.prune in ("main", "heuristic")
    else:
        fits = settings.method in METHODS
    fits &= settings.max_leaves is None or 1 <= settings.max_leaves <= _MOST
    if not (fits and 0 < settings.time_limit < math.inf):
        raise BornAgainError("its settings are not ones that a conversion takes")
    return replace(settings, within=plain_within(forest, settings.within))


def checked_limits(limits: RuleLimits) -> RuleLimits:
    counts = [count for count in (limits.max_rules, limits.max_features) if count is not None]
    if not (0 < limits.time_limit < math.inf and all(1 <= count <= _MOST for count in counts)):
        raise BornAgainError("its settings are not ones that a search for rules takes")
    return limits
