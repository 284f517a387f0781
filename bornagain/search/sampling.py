"""The paper's heuristic: split by information gain on sampled cells, and prove every leaf."""

from array import array
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bornagain.runtime.budget import Budget
from bornagain.search.grid import Grid, Splits
from bornagain.search.homogeneity import IntegerProgram
from bornagain.search.survey import HOMOGENEOUS, LOOKS_HOMOGENEOUS, MIXED, new_survey, survey_region

_PROBES = 8
_NO_CELL = np.empty(0, np.int64)


class _Pending(NamedTuple):
    first: np.ndarray
    last: np.ndarray
    known_cell: np.ndarray  # the solver's counterexample, which sampling would miss again
    right_of: int  # the node whose right child this is, or -1


def sample_tree(grid: Grid, seed: int, max_leaves: int, budget: Budget) -> Splits | None:
    """A faithful tree, or None if the budget or `max_leaves` ran out first."""
    survey, ballot = new_survey(grid, seed), grid.ballot()
    arguments = (survey, grid.trees, grid.forest.scoring, ballot)
    budget.prepare(survey_region, *arguments, _NO_CELL)
    cuts, rights = array("i"), array("i")
    pending = [_Pending(survey.first.copy(), survey.last.copy(), _NO_CELL, -1)]
    while pending:
        if budget.spent() or len(cuts) >= 2 * max_leaves - 1:
            return None
        survey.first[:], survey.last[:], known_cell, right_of = pending.pop()
        finding, label, cut = survey_region(*arguments, known_cell)
        if finding == LOOKS_HOMOGENEOUS:
            other = IntegerProgram(survey, grid.trees, ballot).other_cell(label, budget)
            if other is None:
                finding = HOMOGENEOUS
            else:
                known_cell = other
                _, _, cut = survey_region(*arguments, known_cell)
        if right_of >= 0:
            rights[right_of] = len(cuts)
        if finding != HOMOGENEOUS:
            whole = _Pending(survey.first.copy(), survey.last.copy(), known_cell, len(cuts))
            pending += _sides(whole, int(grid.trees.axis[cut]), cut)
        cuts.append(~label if finding == HOMOGENEOUS else cut)
        rights.append(-1)
    return Splits(np.array(cuts, np.int32), np.array(rights, np.int32))


def seems_larger_than(grid: Grid, n_leaves: int, seed: int, budget: Budget) -> bool:
    """Whether two of a few random descents estimate the heuristic's tree at over `n_leaves`.

    A descent doubles its estimate at each split whose sides are both mixed (Knuth's estimator).
    That is unbiased, so it overshoots k-fold at most one time in k.
    """
    survey, random = new_survey(grid, seed), np.random.default_rng(seed)
    arguments = (survey, grid.trees, grid.forest.scoring, grid.ballot(), _NO_CELL)
    budget.prepare(survey_region, *arguments)

    def mixed(*regions: _Pending) -> Iterator[tuple[_Pending, int]]:
        for region in regions:
            survey.first[:], survey.last[:] = region.first, region.last
            finding, _, cut = survey_region(*arguments)
            if finding == MIXED:
                yield region, cut

    top = list(mixed(_Pending(survey.first.copy(), survey.last.copy(), _NO_CELL, -1)))
    n_larger = 0
    for _ in range(_PROBES):
        estimate, choices = 1, top
        while choices and estimate <= n_leaves and not budget.spent():
            region, cut = choices[random.integers(len(choices))]
            choices = list(mixed(*_sides(region, int(grid.trees.axis[cut]), cut)))
            estimate *= max(1, len(choices))
        n_larger += estimate > n_leaves
        if n_larger == 2:
            return True
    return False


def _sides(whole: _Pending, axis: int, cut: int) -> tuple[_Pending, _Pending]:
    """The right side, then the left, as a stack wants them."""
    first, last, cell = whole.first.copy(), whole.last.copy(), whole.known_cell
    first[axis], last[axis] = cut + 1, cut
    goes_left = len(cell) and cell[axis] <= cut
    return (
        _Pending(first, whole.last, _NO_CELL if goes_left else cell, whole.right_of),
        _Pending(whole.first, last, cell if goes_left else _NO_CELL, -1),
    )
