"""Rows moved along one feature at a time: how many refute a claim, and by which two values."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise, takewhile
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.outputs import cut_values, is_regressor
from bornagain.model.region import Region
from bornagain.model.shares import RowKind
from bornagain.proof.lines import Lines
from bornagain.questions.audit.claims import Hypothesis, Relation, has_order
from bornagain.questions.audit.result import Affected, ClaimSurvey, Witness, is_fixed
from bornagain.questions.audit.values import Stops
from bornagain.runtime.budget import Budget
from bornagain.runtime.threads import Job, Threads

_FIRST_ROWS = 250  # counted even without time, so few that one feature cannot use up the others'
_LEAST_BATCH, _MOST_BATCH = 50, 2000  # rows that a survey takes through all features at a time


@dataclass(frozen=True)
class Evidence:
    """What some rows say of one claim. The arrays hold their positions: see `Affected`."""

    any_values: np.ndarray
    own_value: np.ndarray
    moved: np.ndarray
    n_rows: int

    @property
    def counts(self) -> tuple[int, int, int]:
        return len(self.any_values), len(self.own_value), len(self.moved)


def as_affected(claim: Hypothesis, counts: Sequence[int], n_rows: int, kind: RowKind) -> Affected:
    """From the `counts` of some evidence, or their sum."""
    any_values, own_value, moved = counts
    directed = claim.relation is not Relation.IGNORES
    return Affected(any_values, own_value, n_rows, kind, moved if directed else None)


class Auditor:
    """A forest and a region, with those of some encoded rows that lie inside."""

    def __init__(
        self, forest: Forest, region: Region, rows: np.ndarray | None, lines: Lines | None = None
    ) -> None:
        self.forest, self.region, self.lines = forest, region, lines or Lines(forest, region)
        self.rows = np.empty((0, len(forest.domain))) if rows is None else rows
        self.inside = self.rows[region.contains(self.rows)]
        self._stops: dict[tuple[int, bool], Stops] = {}

    def stops(self, index: int, relation: Relation = Relation.IGNORES) -> Stops:
        """A missing value or an unseen category is neither more nor less: only "ignores" has it."""
        key = index, relation is Relation.IGNORES
        if key not in self._stops and relation is Relation.IGNORES:
            self._stops[key] = Stops.of(self.lines.levels, self.region, index, self.rows[:, index])
        elif key not in self._stops:
            stops, unseen = self.stops(index), self.forest.domain.features[index].other_code
            self._stops[key] = stops.only(~np.isnan(stops.values) & (stops.values != unseen))
        return self._stops[key]

    def random_rows(self, n_rows: int) -> np.ndarray:
        random, columns = np.random.default_rng(0), []
        for stops in map(self.stops, range(len(self.forest.domain))):
            values = stops.values[stops.usual] if stops.usual.any() else stops.values
            columns.append(random.choice(values, n_rows))
        return np.column_stack(columns)

    def tally(
        self, claims: Sequence[Hypothesis], rows: np.ndarray, budget: Budget
    ) -> list[Evidence]:
        """Claims on one feature, on as many of the first rows as time allows, at usual values."""
        with Threads(budget, self.lines.most_threads(budget)) as threads:
            return self.begin_tally(claims, rows, threads, budget)()

    def begin_tally(
        self, claims: Sequence[Hypothesis], rows: np.ndarray, threads: Threads, budget: Budget
    ) -> Callable[[], list[Evidence]]:
        """Submit the work of `tally`, and return a function that waits for its result."""
        found = np.zeros((len(claims), 3, len(rows)), bool)

        def count(part: slice, budget: Budget) -> bool:
            if part.start and budget.spent():
                return False
            at = self.lines.levels.of_rows(rows[part])
            found[..., part] = self.refutations(claims, at, budget)
            return True

        def result() -> list[Evidence]:
            finished = takewhile(lambda each: each[1].result(), jobs)
            n_rows = max((part.stop for part, _ in finished), default=0)
            return [
                Evidence(np.flatnonzero(some), np.flatnonzero(own), np.flatnonzero(moved), n_rows)
                for some, own, moved in found[..., :n_rows]
            ]

        parts = _parts(len(rows), self.lines.most_rows, threads.count)
        jobs = [(part, threads.submit(partial(count, part), budget)) for part in parts]
        return result

    def refutations(
        self, claims: Sequence[Hypothesis], at: np.ndarray, budget: Budget
    ) -> np.ndarray:
        """Whether each row refutes each claim on one feature, in each of the ways of `Evidence`.

        `at` holds the levels of at most `lines.most_rows` rows. The result is (claims, 3, rows).
        """
        index = claims[0].feature
        stops = self.stops(index).only(self.stops(index).usual)
        classes = self.lines.classes(at, index, stops.levels, budget)
        own = stops.levels.searchsorted(at[:, index])
        found = np.zeros((len(claims), 3, len(at)), bool)
        # Most rows have one class all along the line, and refute nothing.
        varied = np.flatnonzero((classes != classes[:, :1]).any(axis=1))
        for claim, hits in zip(claims, found, strict=True):
            on_line = len(self.stops(index, claim.relation).levels)
            line = classes[varied, : self.stops(index).usual[:on_line].sum()]
            hits[0, varied] = claim.refuted_by(line[:, :-1], line[:, 1:]).any(axis=1)
            kept = hits[0, varied] & (own[varied] < line.shape[1])
            rows, line = varied[kept], line[kept]
            hits[1, rows] = _with_own(claim, line, own[rows]).any(axis=1)
            # Whatever refutes the claim with the row's own value then takes its class away.
            hits[2, rows] = hits[1, rows] & (classes[rows, own[rows]] == claim.toward)
        return found

    def best_witness(self, claim: Hypothesis, tally: Evidence) -> Witness:
        """From a tally of the rows inside: two of them if possible, or else one."""
        if (real := _real_pair(claim, self.forest, self.inside[tally.own_value])) is not None:
            return self.witness(claim, *real)
        first = next(at[0] for at in (tally.moved, tally.own_value, tally.any_values) if len(at))
        return self.witness(claim, self.inside[first])

    def witness(
        self, claim: Hypothesis, row: np.ndarray, other: np.ndarray | None = None
    ) -> Witness:
        """The pair on a row's line, which must have one. It is `row` and `other`, if both given."""
        index, stops = claim.feature, self.stops(claim.feature, claim.relation)
        line = np.tile(row, (len(stops.levels), 1))
        line[:, index] = stops.values
        given = np.array([row] if other is None else [row, other])
        places = stops.levels.searchsorted(self.lines.levels.of_rows(given)[:, index]).tolist()
        for place, each in zip(places, given, strict=True):
            line[place : place + 1] = each  # a missing value may be beyond the line
        classes, totals = self.forest.evaluate(line)
        if other is None:
            places = _two_places(claim, classes, stops.usual, places[0])
        low, high = classes[places].tolist()
        lead_of = max(low, high) if claim.relation is Relation.IGNORES else claim.toward
        leads = totals[:, lead_of] - np.delete(totals, lead_of, axis=1).max(axis=1)
        pair, values = line[places], line[:, index].copy()
        n_real = sum(is_among(each, self.inside) for each in pair)
        found = Witness(pair, (low, high), n_real, values, tuple(places), classes, leads, lead_of)
        if is_regressor(self.forest):
            return replace(found, predictions=cut_values(self.forest, line))
        return found


def _parts(n_rows: int, most: int, n_threads: int) -> list[slice]:
    """A few first rows, and then equal parts of at most so many rows, as many for each thread."""
    first = min(_FIRST_ROWS, most, n_rows)
    n_parts = n_threads * math.ceil((n_rows - first) / (most * n_threads))
    ends = [first + (n_rows - first) * part // n_parts for part in range(1, n_parts + 1)]
    return [slice(start, stop) for start, stop in pairwise([0, first, *ends]) if start < stop]


def _with_own(claim: Hypothesis, classes: np.ndarray, own: np.ndarray) -> np.ndarray:
    """For each row and place, whether that place and the row's own refute a claim."""
    here = classes[np.arange(len(own)), own][:, None]
    is_lower = np.arange(classes.shape[1]) < own[:, None]
    return np.where(is_lower, claim.refuted_by(classes, here), claim.refuted_by(here, classes))


def _two_places(claim: Hypothesis, classes: np.ndarray, usual: np.ndarray, own: int) -> list[int]:
    """Two places on a line that refute a claim: usual ones if possible, the row's own if so."""
    for allowed in (usual, np.ones_like(usual)):
        if own < len(classes) and allowed[own]:
            others = np.flatnonzero(_with_own(claim, classes[None], np.array([own]))[0] & allowed)
            if len(others):
                return sorted([own, int(others[np.abs(others - own).argmin()])])
        places = np.flatnonzero(allowed)
        steps = np.flatnonzero(claim.refuted_by(classes[places[:-1]], classes[places[1:]]))
        if len(steps):
            return [int(places[steps[0]]), int(places[steps[0] + 1])]
    raise RuntimeError("Internal error: a refutation did not hold. Please report this.")


def _real_pair(claim: Hypothesis, forest: Forest, rows: np.ndarray) -> np.ndarray | None:
    """Two of these rows that differ in the claim's feature alone, and refute it."""
    others = pd.DataFrame(rows).assign(same=0).drop(columns=claim.feature)
    groups = others.groupby(list(others.columns), dropna=False, sort=False).ngroup().to_numpy()
    order = np.lexsort([rows[:, claim.feature], groups])
    at = np.flatnonzero(groups[order[:-1]] == groups[order[1:]])
    hits = at[claim.refuted_by(forest.decide(rows[order[at]]), forest.decide(rows[order[at + 1]]))]
    return rows[order[hits[0] : hits[0] + 2]] if len(hits) else None


def is_among(row: np.ndarray, rows: np.ndarray) -> bool:
    return bool(((rows == row) | (np.isnan(rows) & np.isnan(row))).all(axis=1).any())


def survey(
    auditor: Auditor, kind: RowKind, toward: int | None, most_rows: int | None, budget: Budget
) -> ClaimSurvey:
    """Rows are taken through all features a batch at a time, and an unfinished batch is dropped.

    Without `toward`, the moves out of both of two classes are counted, or else out of the last.
    """
    classes, rows = auditor.forest.classes, auditor.inside[:most_rows]
    usual = (0, 1) if len(classes) == 2 else (len(classes) - 1,)
    towards = usual if toward is None else (toward,)
    groups = [_claims_on(auditor.region, index, towards) for index in range(rows.shape[1])]
    claims = [claim for group in groups for claim in group]
    totals, n_counted = np.zeros((len(claims), 3), int), 0
    budget.report(phase=f"row 1 of {len(rows):,}")
    with Threads(budget, auditor.lines.most_threads(budget)) as threads:
        batches = _submit_batches(auditor, [group for group in groups if group], rows, threads)
        # The next batch is submitted before this one is awaited, so that no thread is left idle.
        for (size, jobs), _ in pairwise(chain(batches, [(0, [])])):
            counts = list(takewhile(lambda each: each is not None, (job.result() for job in jobs)))
            if len(counts) < len(jobs):
                break
            totals += np.vstack([totals[:0], *counts])
            n_counted += size
            budget.report(phase=f"row {min(n_counted + 1, len(rows)):,} of {len(rows):,}")
    affected = {
        claim: as_affected(claim, total, n_counted, kind)
        for claim, total in zip(claims, totals.tolist(), strict=True)
    }
    sizes = len(auditor.inside), n_counted
    return ClaimSurvey(
        auditor.region, classes, towards, *sizes, kind, affected, n_counted < len(rows)
    )


def _claims_on(region: Region, index: int, towards: tuple[int, ...]) -> list[Hypothesis]:
    claims = [Hypothesis(Relation.IGNORES, index, 0)]
    if has_order(region.domain.features[index]):
        directions = Relation.RISES, Relation.FALLS
        claims += [Hypothesis(way, index, toward) for toward in towards for way in directions]
    return [claim for claim in claims if not is_fixed(region, index, claim.relation)]


def _submit_batches(
    auditor: Auditor, groups: list[list[Hypothesis]], rows: np.ndarray, threads: Threads
) -> Iterator[tuple[int, list[Job[Any]]]]:
    """For each batch, its number of rows and a job for each group of claims on one feature."""

    def count(claims: list[Hypothesis], at: np.ndarray, budget: Budget) -> np.ndarray | None:
        """Each claim's three counts, or None if a limit came first."""
        counts, step = np.zeros((len(claims), 3), int), auditor.lines.most_rows
        for start in range(0, len(at), step):
            if budget.spent():
                return None
            counts += auditor.refutations(claims, at[start : start + step], budget).sum(axis=2)
        return counts

    start = 0
    while start < len(rows):
        batch = rows[start:][: np.clip(start // 2, _LEAST_BATCH, _MOST_BATCH)]
        at, start = auditor.lines.levels.of_rows(batch), start + len(batch)
        yield len(batch), [threads.submit(partial(count, claims, at)) for claims in groups]
