"""The audit: refute each claim on the data if possible, and otherwise put it to the prover."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, permutations
from typing import Any, Literal

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.origin import Origin
from bornagain.model.region import Region, Span
from bornagain.model.shares import RowKind
from bornagain.proof.alignment import moved
from bornagain.proof.pair_prover import PairProver, Parting
from bornagain.proof.prover import Outcome, Prover
from bornagain.questions.audit.findings import Finding, Findings, Hypothesis, Relation, Witness
from bornagain.questions.audit.survey import Auditor
from bornagain.questions.audit.values import as_table, row_in
from bornagain.runtime.budget import Budget

_RANDOM_ROWS = 500
_STEPS_FOR_ONE_CLASS = 3_000_000


def audit_claims(
    surveyor: Auditor,
    claims: Sequence[Hypothesis],
    budget: Budget,
    data: Any = None,
    kind: RowKind = RowKind.GIVEN,
) -> Findings:
    """`data` is the surveyor's rows as the user gave them, for the types of the pairs' columns."""
    about, findings = Claim.about(surveyor.forest), []
    for place, claim in enumerate(claims):
        budget.report(phase="looking through the rows")
        part = budget.part(0.8 / (len(claims) - place))
        findings.append(_on_rows(surveyor, claim, about, kind, part))
    for share in (0.2, 1.0) if len(claims) > 1 else (1.0,):  # the easy ones leave their time
        waiting = [place for place, finding in enumerate(findings) if finding.holds is None]
        for done, place in enumerate(waiting):
            budget.report(phase=f"proving a claim on {findings[place].feature}")
            part = budget.part(share / (len(waiting) - done))
            findings[place] = _by_proof(surveyor, claims[place], findings[place], part)
    return Findings(tuple(_confirmed(surveyor.forest, finding, data) for finding in findings))


def is_whole(forest: Forest) -> bool:
    checks_cutoff = forest.cutoff is None or forest.cutoff.own or forest.origin is Origin.MODEL
    return forest.own_vote and forest.all_trees is None and checks_cutoff


def limit_reached(budget: Budget) -> Literal["time", "memory", "cancelled"]:
    """What ended a search that has no answer."""
    return "cancelled" if budget.cancelled else "memory" if budget.remaining else "time"


def _on_rows(
    surveyor: Auditor, claim: Hypothesis, about: Claim, kind: RowKind, budget: Budget
) -> Finding:
    forest, affected, witness = surveyor.forest, None, None
    if len(surveyor.rows):
        [tally] = surveyor.tally([claim], surveyor.inside, budget)
        affected = tally.affected(kind)
        witness = surveyor.best_witness(claim, tally) if affected.any_values else None
    if witness is None:
        rows = surveyor.random_rows(_RANDOM_ROWS)
        [tally] = surveyor.tally([claim], rows, budget)
        if len(tally.any_values):
            witness = surveyor.witness(claim, rows[tally.any_values[0]])
    return Finding(
        forest.domain.names[claim.feature],
        claim.relation,
        None if claim.relation is Relation.IGNORES else forest.classes[claim.toward],
        None if witness is None else False,
        surveyor.region,
        forest.classes,
        about,
        witness=witness,
        affected=affected,
    )


def _by_proof(surveyor: Auditor, claim: Hypothesis, finding: Finding, budget: Budget) -> Finding:
    outcome = _prove(surveyor, claim, budget)
    if outcome.cell is None:
        stopped = None if outcome.holds else limit_reached(budget)
        return replace(finding, holds=outcome.holds, stopped=stopped)
    cell = Region(surveyor.region.domain, outcome.cell.spans[:-1])
    witness = surveyor.witness(claim, row_in(cell, surveyor.inside))
    return replace(finding, holds=False, witness=witness, stopped=None)


def _prove(surveyor: Auditor, claim: Hypothesis, budget: Budget) -> Outcome:
    """Compare the forest with a copy that reads a twin of the feature, added as the last one."""
    forest, region, index = surveyor.forest, surveyor.region, claim.feature
    values = surveyor.stops(index, claim.relation).values
    if len(forest.classes) == 1 or len(values) < 2 or index not in forest.flat.feature:
        return Outcome(True)
    if budget.spent():
        return Outcome(None)
    label = int(forest.decide(region.example()[None])[0])
    if (
        region.narrowed
        and Prover(forest).check_region(region, label, budget, _STEPS_FOR_ONE_CLASS).holds
    ):
        return Outcome(True)
    twin = replace(forest.domain.features[index], name=max(forest.domain.names, key=len) + "'")
    domain = replace(forest.domain, features=(*forest.domain.features, twin))
    routes = (*forest.routes_missing, forest.routes_missing[index])
    places = np.arange(len(forest.domain))
    first = moved(forest, domain, places, routes)
    second = moved(forest, domain, np.where(places == index, len(places), places), routes)
    doubled = Region(domain, (*region.spans, region.spans[index]))
    partings = _partings(forest, claim, doubled, values)
    return PairProver(first, second, doubled).find(partings, budget)


def _partings(
    forest: Forest, claim: Hypothesis, doubled: Region, values: np.ndarray
) -> Iterator[Parting]:
    """If any two values refute a claim, then two neighbouring levels on the way between them do."""
    flat, index = forest.flat, claim.feature
    nodes = np.flatnonzero(flat.feature == index)
    trees = flat.roots.searchsorted(nodes, "right") - 1
    refuting = [
        two for two in permutations(range(len(forest.classes)), 2) if claim.refuted_by(*two)
    ]
    ways = (flat.passes(nodes, np.full(len(nodes), value)) for value in values)
    for (low, high), (before, after) in zip(pairwise(values), pairwise(ways), strict=True):
        differs = np.bincount(trees[before != after], minlength=forest.n_trees) > 0
        if differs.any():
            region = doubled.with_span(index, _only(doubled.spans[index], low))
            region = region.with_span(len(forest.domain), _only(doubled.spans[index], high))
            yield from (Parting(region, (one, other), differs) for one, other in refuting)


def _only(span: Span, value: float) -> Span:
    """One value of a span."""
    if span.codes is not None:
        codes = frozenset(() if np.isnan(value) else [int(value)])
        return Span(missing=not codes, codes=codes)
    return Span(1.0, 0.0, missing=True) if np.isnan(value) else Span(float(value), float(value))


def _confirmed(forest: Forest, finding: Finding, data: Any) -> Finding:
    """With its pair as a table, on which the model itself has been asked if it can be."""
    witness: Witness | None = finding.witness
    if witness is None:
        return finding
    pair = as_table(forest.domain, witness.rows, data)
    # The model is asked with all its trees and its own vote, which may not be what was audited.
    confirmed = forest.check_rows(pair) == len(pair) and is_whole(forest)
    return replace(finding, pair=pair, witness=replace(witness, confirmed=confirmed))
