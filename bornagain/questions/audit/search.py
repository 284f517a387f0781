"""The audit: refute each claim on the data if possible, and otherwise put it to the prover."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise, permutations
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.region import Region, Span
from bornagain.model.shares import RowKind
from bornagain.model.verdict import StopReason, Verdict
from bornagain.proof.alignment import moved
from bornagain.proof.pair_prover import Disagreement, PairProver
from bornagain.proof.prover import Outcome, Prover
from bornagain.questions.audit.claims import Hypothesis, Relation
from bornagain.questions.audit.result import Finding, Findings, Witness, is_fixed
from bornagain.questions.audit.survey import Auditor, Evidence, as_affected, is_among
from bornagain.questions.audit.values import as_table, row_in
from bornagain.questions.examples import (
    Groups,
    confirmed_as,
    data_ranges,
    dummy_groups,
    set_together,
)
from bornagain.readers.checks import early_check, final_check
from bornagain.runtime.budget import Budget
from bornagain.runtime.threads import Threads

_RANDOM_ROWS = 500
_MADE_UP_TRIED = 5
_STEPS_FOR_ONE_CLASS = 3_000_000


def audit_claims(
    auditor: Auditor,
    claims: Sequence[Hypothesis],
    budget: Budget,
    data: Any = None,
    kind: RowKind = RowKind.GIVEN,
) -> Findings:
    """`data` is the auditor's rows as the user gave them, for the final check and the pairs."""
    about, findings, checked = Claim.about(auditor.forest), [], None
    # The model's predict and the compiler both change the warning filters for a while. On two
    # threads at once they could leave them changed, so the filters are put back here.
    with warnings.catch_warnings(), Threads(budget, auditor.lines.most_threads(budget)) as threads:
        # Each claim's time ends later than the one's before, so it gets what that one leaves.
        parts = [budget.part(0.8 * (place + 1) / len(claims)) for place in range(len(claims))]
        tallies = [
            auditor.begin_tally([claim], auditor.inside, threads, part)
            if len(auditor.rows) and not is_fixed(auditor.region, claim.feature, claim.relation)
            else None
            for claim, part in zip(claims, parts, strict=True)
        ]
        if claims:
            budget.report(phase="looking through the rows")
        if threads.count > 1 and any(tallies):
            checked = early_check(auditor.forest, data, budget=parts[0].part(0.3))
        for claim, tally, part in zip(claims, tallies, parts, strict=True):
            findings.append(_on_rows(auditor, claim, tally, about, kind, part))
    for share in (0.2, 1.0) if len(claims) > 1 else (1.0,):  # the easy ones leave their time
        waiting = [
            place
            for place, finding in enumerate(findings)
            if finding.holds is None and not finding.nothing_to_test
        ]
        for done, place in enumerate(waiting):
            budget.report(phase=f"proving a claim on {findings[place].feature}")
            part = budget.part(share / (len(waiting) - done))
            findings[place] = _by_proof(auditor, claims[place], findings[place], part)
    refuted = [place for place, finding in enumerate(findings) if finding.holds is False]
    examples = _Examples(auditor)
    for done, place in enumerate(refuted):
        part = budget.part(1 / (len(refuted) - done))
        findings[place] = examples.improved(claims[place], findings[place], part)
    findings = _confirmed(auditor.forest, findings, data)
    about = Claim.about(checked or final_check(auditor.forest, data, budget=budget))
    return Findings(tuple(replace(finding, about=about) for finding in findings))


def limit_reached(budget: Budget) -> StopReason:
    """What ended a search that has no answer."""
    return budget.stopped_by or "memory"


def _on_rows(
    auditor: Auditor,
    claim: Hypothesis,
    tallied: Callable[[], list[Evidence]] | None,
    about: Claim,
    kind: RowKind,
    budget: Budget,
) -> Finding:
    forest, affected, witness = auditor.forest, None, None
    testable = not is_fixed(auditor.region, claim.feature, claim.relation)
    if tallied is not None:
        [tally] = tallied()
        affected = as_affected(claim, tally.counts, tally.n_rows, kind)
        witness = auditor.best_witness(claim, tally) if affected.any_values else None
    if testable and witness is None:
        witness = next(_witnesses(auditor, claim, auditor.random_rows(_RANDOM_ROWS), budget), None)
    return Finding(
        forest.domain.names[claim.feature],
        claim.relation,
        None if claim.relation is Relation.IGNORES else forest.classes[claim.toward],
        None if witness is None else False,
        auditor.region,
        forest.classes,
        about,
        witness=witness,
        affected=affected,
    )


def _witnesses(
    auditor: Auditor, claim: Hypothesis, rows: np.ndarray, budget: Budget
) -> Iterator[Witness]:
    """A refutation on the line of each of some encoded rows that has one."""
    [tally] = auditor.tally([claim], rows, budget)
    return (auditor.witness(claim, rows[at]) for at in tally.any_values)


class _Examples:
    """Makes the refutations of one audit believable, and notes where that was not possible."""

    def __init__(self, auditor: Auditor) -> None:
        self._auditor, self._forest = auditor, auditor.forest
        self._blind = Auditor(auditor.forest, auditor.region, None, auditor.lines)

    def improved(self, claim: Hypothesis, finding: Finding, budget: Budget) -> Finding:
        witness = finding.witness
        assert witness is not None
        if not self._ranges.contains(witness.rows).all():
            part = budget.part(0.5 if self._groups else 1.0)
            witness = self._within(self._ranges, claim, finding, part) or witness
        if self._noted(witness).set_together:
            regions = [self._ranges] * (self._ranges != self._auditor.region) + [
                self._auditor.region
            ]
            others = (self._with_one_dummy(each, claim, finding, budget) for each in regions)
            witness = next(filter(None, others), witness)
        made_up = self._without_data(claim, budget) if len(self._auditor.rows) else None
        return replace(finding, witness=self._noted(witness), made_up=made_up)

    @cached_property
    def _ranges(self) -> Region:
        return data_ranges(self._auditor.region, self._auditor.rows)

    @cached_property
    def _groups(self) -> Groups:
        return dummy_groups(self._forest, self._auditor.rows)

    def _within(
        self, region: Region, claim: Hypothesis, finding: Finding, budget: Budget
    ) -> Witness | None:
        """A refutation inside a part of the audited region, if one is found in time."""
        if is_fixed(region, claim.feature, claim.relation):
            return None
        narrow = Auditor(self._forest, region, self._auditor.rows)
        made_up = self._plausible_first(narrow.random_rows(_RANDOM_ROWS), region, claim)
        rows = np.vstack([narrow.inside[:_RANDOM_ROWS], made_up])
        witness = next(_witnesses(narrow, claim, rows, budget), None)
        return witness or _by_proof(narrow, claim, replace(finding, witness=None), budget).witness

    def _with_one_dummy(
        self, region: Region, claim: Hypothesis, finding: Finding, budget: Budget
    ) -> Witness | None:
        """A refutation in which no group has two dummies set.

        If the one that is found has two, each dummy of that group is tried as its only one.
        """
        witness = self._within(region, claim, finding, budget)
        if witness is None:
            return None
        crowded = [g for g in self._groups if ((witness.rows[:, g] > 0).sum(axis=1) > 1).any()]
        if not crowded:
            return witness
        for kept in [claim.feature] if claim.feature in crowded[0] else crowded[0]:
            narrow = _at_zero(region, [index for index in crowded[0] if index != kept])
            if narrow is not None and not budget.spent():
                found = self._with_one_dummy(narrow, claim, finding, budget)
                if found is not None:
                    return found
        return None

    def _plausible_first(self, rows: np.ndarray, region: Region, claim: Hypothesis) -> np.ndarray:
        """Random rows, led by copies with one dummy of each group, and by those in the ranges."""
        single, random = rows.copy(), np.random.default_rng(0)
        for group in self._groups:
            is_audited = claim.feature in group
            kept = (
                np.full(len(rows), claim.feature) if is_audited else random.choice(group, len(rows))
            )
            for index in group:
                single[kept != index, index] = 0.0
        parts = [single[region.contains(single)], rows] if self._groups else [rows]
        return np.vstack(
            [part[np.argsort(~self._ranges.contains(part), kind="stable")] for part in parts]
        )

    def _without_data(self, claim: Hypothesis, budget: Budget) -> Witness | None:
        """Its values come from the forest's thresholds, and neither row is one of the data."""
        blind = self._blind
        rows = self._plausible_first(blind.random_rows(_RANDOM_ROWS), blind.region, claim)
        found = islice(_witnesses(blind, claim, rows, budget), _MADE_UP_TRIED)
        usable = [
            self._noted(witness)
            for witness in found
            if not any(is_among(row, self._auditor.rows) for row in witness.rows)
        ]
        return min(usable, key=lambda each: (len(each.set_together), each.outside), default=None)

    def _noted(self, witness: Witness) -> Witness:
        return replace(
            witness,
            outside=not self._ranges.contains(witness.rows).all(),
            set_together=set_together(self._forest.feature_names, self._groups, witness.rows),
        )


def _at_zero(region: Region, features: list[int]) -> Region | None:
    """The part of a region in which some features are 0, if it has such a part."""
    for index in features:
        if not region.spans[index].contains(np.zeros(1))[0]:
            return None
        region = region.with_span(index, Span(0.0, 0.0))
    return region


def _by_proof(auditor: Auditor, claim: Hypothesis, finding: Finding, budget: Budget) -> Finding:
    outcome = _prove(auditor, claim, budget)
    if outcome.cell is None:
        stopped = None if outcome.holds else limit_reached(budget)
        return replace(finding, holds=outcome.holds, stopped=stopped)
    cell = Region(auditor.region.domain, outcome.cell.spans[:-1])
    witness = auditor.witness(claim, row_in(cell, auditor.inside))
    return replace(finding, holds=False, witness=witness, stopped=None)


def _prove(auditor: Auditor, claim: Hypothesis, budget: Budget) -> Outcome:
    """Compare the forest with a copy that reads a twin of the feature, added as the last one."""
    forest, region, index = auditor.forest, auditor.region, claim.feature
    values = auditor.stops(index, claim.relation).values
    if len(forest.classes) == 1 or len(values) < 2 or index not in forest.flat.feature:
        return Outcome(Verdict.PROVEN)
    if budget.spent():
        return Outcome(Verdict.UNDECIDED)
    label = int(forest.decide(region.example()[None])[0])
    if (
        region.narrowed
        and Prover(forest).check_region(region, label, budget, _STEPS_FOR_ONE_CLASS).holds
    ):
        return Outcome(Verdict.PROVEN)
    twin = replace(forest.domain.features[index], name=max(forest.domain.names, key=len) + "'")
    domain = replace(forest.domain, features=(*forest.domain.features, twin))
    routes = (*forest.routes_missing, forest.routes_missing[index])
    places = np.arange(len(forest.domain))
    first = moved(forest, domain, places, routes)
    second = moved(forest, domain, np.where(places == index, len(places), places), routes)
    doubled = Region(domain, (*region.spans, region.spans[index]))
    disagreements = _disagreements(forest, claim, doubled, values)
    return PairProver(first, second, doubled).find(disagreements, budget)


def _disagreements(
    forest: Forest, claim: Hypothesis, doubled: Region, values: np.ndarray
) -> Iterator[Disagreement]:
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
            yield from (Disagreement(region, (one, other), differs) for one, other in refuting)


def _only(span: Span, value: float) -> Span:
    """One value of a span."""
    if span.codes is not None:
        codes = frozenset(() if np.isnan(value) else [int(value)])
        return Span(missing=not codes, codes=codes)
    return Span(1.0, 0.0, missing=True) if np.isnan(value) else Span(float(value), float(value))


def _confirmed(forest: Forest, findings: list[Finding], data: Any) -> list[Finding]:
    """Each with its pair as a table, on which the model itself has been asked if it can be."""
    witnesses = [each for f in findings for each in (f.witness, f.made_up) if each is not None]
    pairs = {id(each): as_table(forest.domain, each.rows, data) for each in witnesses}
    # A call to a model's predict is slow, so it gets all pairs at once if that keeps their types.
    together = len({tuple(pair.dtypes) for pair in pairs.values()}) == 1 and confirmed_as(
        forest,
        pd.concat([pairs[id(each)] for each in witnesses], ignore_index=True),
        [label for each in witnesses for label in each.labels],
    )

    def asked(witness: Witness) -> Witness:
        confirmed = together or confirmed_as(forest, pairs[id(witness)], witness.labels)
        return replace(witness, confirmed=confirmed)

    return [
        finding
        if finding.witness is None
        else replace(
            finding,
            pair=pairs[id(finding.witness)],
            witness=asked(finding.witness),
            made_up=finding.made_up and asked(finding.made_up),
        )
        for finding in findings
    ]
