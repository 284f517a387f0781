"""The paper's heuristic: split by information gain on sampled cells, and prove every leaf."""

import math
from array import array
from typing import NamedTuple

import numpy as np

from bornagain.model.splits import FlatForest, number_sets
from bornagain.runtime.budget import Budget
from bornagain.search.grid import Grid, Splits
from bornagain.search.homogeneity import Solver
from bornagain.search.region_sample import (
    HOMOGENEOUS,
    LOOKS_HOMOGENEOUS,
    MIXED,
    N_SAMPLES,
    UNFINISHED,
    new_sample,
    sample_region,
)

_NO_CELL = np.empty(0, np.int64)
_LEAST_TRIAL_SECONDS = 1.0
_SAFETY_FACTOR = 100  # the estimate of the leaves, or the pace so far, may be wrong by this factor

_PROBES = 8
_MOST_ROW_VALUES = 5_000_000


class TooSlowError(Exception):
    """At the pace so far, the tree would take many times the time that is left."""


class Pending(NamedTuple):
    """A region that is yet to be sampled, by its corner cells."""

    first: np.ndarray
    last: np.ndarray
    known_cell: np.ndarray = _NO_CELL  # the solver's counterexample, which a sample would miss
    right_of: int = -1  # the node whose right child this is


class RegionSampler:
    """Samples one region of a grid after another."""

    def __init__(
        self, grid: Grid, seed: int, budget: Budget, data_cells: np.ndarray | None = None
    ) -> None:
        self.sample, self.fixed = new_sample(grid, seed, data_cells), grid.fixed_scores()
        self.whole = Pending(self.sample.first.copy(), self.sample.last.copy())
        self._axis, self._budget = grid.trees.axis, budget
        self._arguments = (self.sample, grid.trees, grid.forest.scoring, self.fixed)
        budget.prepare(sample_region, *self._arguments, _NO_CELL)

    def look(self, region: Pending) -> tuple[int, int, int]:
        """As `sample_region`. The finding is UNFINISHED only if the budget is spent."""
        self.sample.first[:], self.sample.last[:] = region.first, region.last
        self.sample.counts["listing"] = -1
        found = sample_region(*self._arguments, region.known_cell)
        while found[0] == UNFINISHED and not self._budget.spent():
            found = sample_region(*self._arguments, region.known_cell)
        return found

    def sides(self, whole: Pending, cut: int, node: int = -1) -> tuple[Pending, Pending]:
        """The right side, then the left, as a stack wants them."""
        first, last, cell = whole.first.copy(), whole.last.copy(), whole.known_cell
        axis = self._axis[cut]
        first[axis], last[axis] = cut + 1, cut
        goes_left = len(cell) and cell[axis] <= cut
        return (
            Pending(first, whole.last, _NO_CELL if goes_left else cell, node),
            Pending(whole.first, last, cell if goes_left else _NO_CELL),
        )


def sample_tree(
    grid: Grid, seed: int, max_leaves: int, budget: Budget, estimate: int = 0
) -> Splits | None:
    """An identical tree, or None if the budget or `max_leaves` ran out first.

    After a tenth of its time, it raises `TooSlowError` if `estimate` leaves are far out of reach.
    """
    if budget.spent():
        return None
    sampler = RegionSampler(grid, seed, budget)
    began, trial = budget.elapsed, max(_LEAST_TRIAL_SECONDS, budget.remaining / 10)
    cuts, rights, pending = array("i"), array("i"), [sampler.whole]
    with Solver(grid.trees, sampler.fixed, budget) as solver:
        while pending:
            if budget.spent() or len(cuts) >= 2 * max_leaves - 1:
                return None
            if (seconds := budget.elapsed - began) > trial:
                in_reach = len(cuts) / 2 * (1 + budget.remaining / seconds)
                if estimate > _SAFETY_FACTOR * in_reach:
                    raise TooSlowError
            region, finding, label, cut = _settle(pending.pop(), sampler, solver)
            if finding == UNFINISHED:
                return None
            if region.right_of >= 0:
                rights[region.right_of] = len(cuts)
            if finding != HOMOGENEOUS:
                pending += sampler.sides(region, cut, len(cuts))
            cuts.append(~label if finding == HOMOGENEOUS else cut)
            rights.append(-1)
    return Splits(np.array(cuts, np.int32), np.array(rights, np.int32))


def _settle(
    region: Pending, sampler: RegionSampler, solver: Solver
) -> tuple[Pending, int, int, int]:
    """The region with any cell that the solver found, and its finding, class and cut."""
    finding, label, cut = sampler.look(region)
    if finding == LOOKS_HOMOGENEOUS:
        other = solver.other_cell(sampler.sample, label)
        if other is None:
            return region, HOMOGENEOUS, label, cut
        region = region._replace(known_cell=other)
        if len(other):
            _, _, cut = sampler.look(region)
    return region, finding, label, cut


def estimate_leaves(
    grid: Grid,
    enough: int,
    seed: int,
    budget: Budget,
    rows: np.ndarray | None = None,
    large: float = math.inf,
) -> int:
    """The second largest of the descents' estimates. They stop once that is over `enough`.

    They also stop after half their number if it is over `large`, and none has reached `enough`.

    A descent doubles its estimate at each split whose sides are both mixed (Knuth's estimator).
    That is unbiased, so it overshoots k-fold at most one time in k. It sees only the mixing that
    samples show. Random cells of a real table are nearly all of one class, so the encoded `rows`,
    moved into each region, make up half of a sample.
    """
    random = np.random.default_rng(seed)
    sampler = RegionSampler(
        grid, seed, budget, None if rows is None else _data_cells(grid, rows, random)
    )

    def mixed(*regions: Pending) -> list[tuple[Pending, int]]:
        looks = ((region, sampler.look(region)) for region in regions if not budget.spent())
        return [(region, cut) for region, (finding, _, cut) in looks if finding == MIXED]

    top, estimates = mixed(sampler.whole), [1]
    for n_done in range(1, _PROBES + 1):
        estimate, choices = 1, top
        while choices and estimate <= enough:
            choices = mixed(*sampler.sides(*choices[random.integers(len(choices))]))
            estimate *= max(1, len(choices))
        estimates = sorted([*estimates, estimate])
        is_between = large < estimates[-2] and estimates[-1] <= enough
        if estimates[-2] > enough or (is_between and 2 * n_done >= _PROBES):
            break
    return estimates[-2]


def _data_cells(grid: Grid, rows: np.ndarray, random: np.random.Generator) -> np.ndarray | None:
    """The cells of some of the rows: on each axis, a row lies above the cuts that it fails."""
    if not grid.n_cuts:
        return None
    sets = number_sets(grid.forest.domain, grid.feature, grid.threshold, None)
    cuts, starts = np.arange(grid.n_cuts), grid.axis_starts[:-1]
    tests = FlatForest(grid.feature, grid.threshold, grid.missing_left, cuts, cuts[:0], *sets)
    count = min(N_SAMPLES // 2, 1 + _MOST_ROW_VALUES // grid.n_cuts)
    chosen = grid.groups.encode(rows[random.permutation(len(rows))[:count]])
    fails = (~tests.passes(cuts, row[grid.feature]) for row in chosen)
    return np.array([starts + np.add.reduceat(each, starts, dtype=np.int64) for each in fails])
