"""A cheap change, found fast with the adversary's sweeps. It proves nothing.

The first point climbs: it takes the step that lowers its class's lead most for its price. Wherever
one more step would reach a wanted class, the second point takes that step and moves back
towards the case for as long as its class stays wanted.

Say that the lead is 10, and that steps gain 4 for a price of 1, 7 for 2 and 11 for 9. The last
ends the lead, so 9 is noted. The climb takes the first, after which the second is enough: 3.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.scoring import Scoring, decide
from bornagain.proof.adversary import Adversary, find_ends, settle, sweep
from bornagain.proof.levels import LevelForest
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

_FORWARD, _BACKWARD = 0, 1
_NONE = -1
_SPARE_ROUNDS = 20  # besides one per feature


class LocalSearch(NamedTuple):
    """`best` is the cheapest row so far, as levels, and `cost[0]` its cost or inf."""

    prices: np.ndarray  # per level
    start: np.ndarray  # a row of levels
    wanted: np.ndarray  # per class
    best: np.ndarray
    cost: np.ndarray
    thorough: bool  # whether to move back from rows that are dearer than the best, too
    totals: np.ndarray  # scratch, per class
    stop: np.ndarray


@inner
def _cost(search: LocalSearch, row: np.ndarray) -> float:
    cost = 0.0
    for level in row:
        cost += search.prices[level]
    return cost


@inner
def _is_wanted(
    search: LocalSearch, adversary: Adversary, trees: LevelForest, scoring: Scoring, point: int
) -> bool:
    """Whether a point's class is wanted. Its lead becomes that of the strongest unwanted class."""
    settle(adversary, trees, point, i64(-1))
    winner, claim = decide(scoring, adversary.leaves[point], search.totals), adversary.points[point]
    strongest = i64(_NONE)
    for label in range(len(search.totals)):
        stronger = strongest == _NONE or search.totals[label] > search.totals[strongest]
        if stronger and not search.wanted[label]:
            strongest = label
    if strongest not in (_NONE, claim.label):
        claim.label = strongest
        settle(adversary, trees, point, i64(0))
    return bool(search.wanted[winner])


@inner
def _move_back(
    search: LocalSearch, adversary: Adversary, trees: LevelForest, scoring: Scoring
) -> None:
    """Move the second point towards the case while its class is wanted, and note where it ends."""
    backward = i64(_BACKWARD)
    row = adversary.at[backward]
    while _is_wanted(search, adversary, trees, scoring, backward):
        if _cost(search, row) < search.cost[0]:
            search.cost[0] = _cost(search, row)
            for feature in range(len(row)):
                search.best[feature] = row[feature]
        moved, to, most = i64(_NONE), i64(_NONE), 0.0
        for feature in range(len(row)):
            if search.prices[row[feature]] > 0:
                sweep(adversary, trees, backward, feature)
                for level in range(trees.start[feature], trees.start[feature + 1]):
                    saving = search.prices[row[feature]] - search.prices[level]
                    if saving > most and adversary.profile[backward, level] < 0:
                        moved, to, most = feature, level, saving
        if moved == _NONE:
            return
        row[moved] = to


@inner
def _try_last_steps(
    search: LocalSearch, adversary: Adversary, trees: LevelForest, scoring: Scoring
) -> None:
    """From the first point, try each feature's cheapest step that ends the lead."""
    forward = i64(_FORWARD)
    row = adversary.at[forward]
    for feature in range(len(row)):
        sweep(adversary, trees, forward, feature)
        to, least = i64(_NONE), np.inf
        for level in range(trees.start[feature], trees.start[feature + 1]):
            if search.prices[level] < least and adversary.profile[forward, level] <= 0:
                to, least = level, search.prices[level]
        rest = 0.0 if search.thorough else _cost(search, row) - search.prices[row[feature]]
        if least + rest < search.cost[0]:
            for other in range(len(row)):
                adversary.at[_BACKWARD, other] = to if other == feature else row[other]
            _move_back(search, adversary, trees, scoring)


@inner
def _step(search: LocalSearch, adversary: Adversary, trees: LevelForest, share: float) -> bool:
    """Move the first point, if it can afford a step with at least `share` of the greatest gain."""
    row, lead = adversary.at[_FORWARD], adversary.points[_FORWARD].lead
    remaining = search.cost[0] - _cost(search, row)
    moved, to, greatest, best_rate = i64(_NONE), i64(_NONE), 0.0, 0.0
    for choosing in range(2):
        for feature in range(len(row)):
            for level in range(trees.start[feature], trees.start[feature + 1]):
                extra = search.prices[level] - search.prices[row[feature]]
                if extra < remaining and level != row[feature]:
                    gain = lead - adversary.profile[_FORWARD, level]
                    greatest, rate = max(greatest, gain), gain / max(extra, 1e-200)
                    if choosing and gain >= share * greatest and rate > best_rate:
                        moved, to, best_rate = feature, level, rate
    if moved != _NONE:
        row[moved] = to
    return moved != _NONE


@kernel
def local_search(
    search: LocalSearch,
    adversary: Adversary,
    trees: LevelForest,
    scoring: Scoring,
    shares: np.ndarray,
) -> None:
    """Improve on `search.best`, with one climb for each wanted class and each of `shares`."""
    task, points, forest, sums = ref(search), ref(adversary), ref(trees), ref(scoring)
    n_features = len(search.start)
    for feature in range(n_features):
        find_ends(points, forest, feature)
    for target in range(len(search.wanted)):
        if not search.wanted[target]:
            continue
        adversary.points[_FORWARD].rival = adversary.points[_BACKWARD].rival = target
        for feature in range(n_features):
            adversary.at[_BACKWARD, feature] = search.best[feature]
        _move_back(task, points, forest, sums)
        for share in shares:
            for feature in range(n_features):
                adversary.at[_FORWARD, feature] = search.start[feature]
            for _ in range(n_features + _SPARE_ROUNDS):
                if search.stop[0] or _is_wanted(task, points, forest, sums, i64(_FORWARD)):
                    break
                _try_last_steps(task, points, forest, sums)
                if not _step(task, points, forest, share):
                    break
