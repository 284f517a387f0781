"""How large the sampling heuristic's tree would be, from a few random descents."""

import numpy as np

from bornagain.model.splits import FlatForest, number_sets
from bornagain.runtime.budget import Budget
from bornagain.search.grid import Grid
from bornagain.search.sampling import Pending, Surveyor
from bornagain.search.survey import MIXED, N_SAMPLES

_PROBES = 8
_MOST_ANCHOR_VALUES = 5_000_000


def estimate_leaves(
    grid: Grid, enough: int, seed: int, budget: Budget, rows: np.ndarray | None = None
) -> int:
    """The second largest of the descents' estimates. They stop once that is over `enough`.

    A descent doubles its estimate at each split whose sides are both mixed (Knuth's estimator).
    That is unbiased, so it overshoots k-fold at most one time in k. It sees only the mixing that
    samples show. Random cells of a real table are nearly all of one class, so the encoded `rows`,
    moved into each region, make up half of a sample.
    """
    random = np.random.default_rng(seed)
    surveyor = Surveyor(grid, seed, budget, None if rows is None else _anchors(grid, rows, random))

    def mixed(*regions: Pending) -> list[tuple[Pending, int]]:
        looks = ((region, surveyor.look(region)) for region in regions if not budget.spent())
        return [(region, cut) for region, (finding, _, cut) in looks if finding == MIXED]

    top, estimates = mixed(surveyor.whole), [1]
    for _ in range(_PROBES):
        estimate, choices = 1, top
        while choices and estimate <= enough:
            choices = mixed(*surveyor.sides(*choices[random.integers(len(choices))]))
            estimate *= max(1, len(choices))
        estimates = sorted([*estimates, estimate])
        if estimates[-2] > enough:
            break
    return estimates[-2]


def _anchors(grid: Grid, rows: np.ndarray, random: np.random.Generator) -> np.ndarray | None:
    """The cells of some of the rows: on each axis, a row lies above the cuts that it fails."""
    if not grid.n_cuts:
        return None
    sets = number_sets(grid.forest.domain, grid.feature, grid.threshold, None)
    cuts, starts = np.arange(grid.n_cuts), grid.axis_starts[:-1]
    tests = FlatForest(grid.feature, grid.threshold, grid.missing_left, cuts, cuts[:0], *sets)
    count = min(N_SAMPLES // 2, 1 + _MOST_ANCHOR_VALUES // grid.n_cuts)
    chosen = grid.groups.encode(rows[random.permutation(len(rows))[:count]])
    fails = (~tests.passes(cuts, row[grid.feature]) for row in chosen)
    return np.array([starts + np.add.reduceat(each, starts, dtype=np.int64) for each in fails])
