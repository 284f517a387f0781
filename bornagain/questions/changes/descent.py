"""A cheap change, found fast with the adversary's sweeps. It proves nothing.

The first point climbs: it takes the step that lowers its class's lead most for its price. Wherever
one more step would reach a wanted class, the second point takes that step and is drawn back
towards the case for as long as its class stays wanted.

Say that the lead is 10, and that steps gain 4 for a price of 1, 7 for 2 and 11 for 9. The last
ends the lead, so 9 is noted. The climb takes the first, after which the second is enough: 3.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.scoring import Scoring, decide
from bornagain.proof.adversary import Swarm, find_ends, settle, sweep
from bornagain.proof.levels import LevelForest
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

_CLIMBER, _SCOUT = 0, 1
_NONE = -1
_SPARE_ROUNDS = 20  # besides one per feature


class Errand(NamedTuple):
    """`best` is the cheapest row so far, as levels, and `cost[0]` its cost or inf."""

    prices: np.ndarray  # per level
    start: np.ndarray  # a row of levels
    wanted: np.ndarray  # per class
    best: np.ndarray
    cost: np.ndarray
    thorough: bool  # whether to draw back from rows that are dearer than the best, too
    totals: np.ndarray  # scratch, per class
    stop: np.ndarray


@inner
def _cost(errand: Errand, row: np.ndarray) -> float:
    cost = 0.0
    for level in row:
        cost += errand.prices[level]
    return cost


@inner
def _arrived(
    errand: Errand, swarm: Swarm, trees: LevelForest, scoring: Scoring, point: int
) -> bool:
    """Whether a point's class is wanted. Its lead becomes that of the strongest unwanted class."""
    settle(swarm, trees, point, i64(-1))
    winner, claim = decide(scoring, swarm.leaves[point], errand.totals), swarm.points[point]
    strongest = i64(_NONE)
    for label in range(len(errand.totals)):
        stronger = strongest == _NONE or errand.totals[label] > errand.totals[strongest]
        if stronger and not errand.wanted[label]:
            strongest = label
    if strongest not in (_NONE, claim.label):
        claim.label = strongest
        settle(swarm, trees, point, i64(0))
    return bool(errand.wanted[winner])


@inner
def _draw_back(errand: Errand, swarm: Swarm, trees: LevelForest, scoring: Scoring) -> None:
    """Take the scout's step that saves most while its class is wanted, and note where it ends."""
    scout = i64(_SCOUT)
    row = swarm.at[scout]
    while _arrived(errand, swarm, trees, scoring, scout):
        if _cost(errand, row) < errand.cost[0]:
            errand.cost[0] = _cost(errand, row)
            for feature in range(len(row)):
                errand.best[feature] = row[feature]
        moved, to, most = i64(_NONE), i64(_NONE), 0.0
        for feature in range(len(row)):
            if errand.prices[row[feature]] > 0:
                sweep(swarm, trees, scout, feature)
                for level in range(trees.start[feature], trees.start[feature + 1]):
                    saving = errand.prices[row[feature]] - errand.prices[level]
                    if saving > most and swarm.profile[scout, level] < 0:
                        moved, to, most = feature, level, saving
        if moved == _NONE:
            return
        row[moved] = to


@inner
def _scout(errand: Errand, swarm: Swarm, trees: LevelForest, scoring: Scoring) -> None:
    """Sweep round the climber, and try each feature's cheapest step that ends the lead."""
    climber = i64(_CLIMBER)
    row = swarm.at[climber]
    for feature in range(len(row)):
        sweep(swarm, trees, climber, feature)
        to, least = i64(_NONE), np.inf
        for level in range(trees.start[feature], trees.start[feature + 1]):
            if errand.prices[level] < least and swarm.profile[climber, level] <= 0:
                to, least = level, errand.prices[level]
        rest = 0.0 if errand.thorough else _cost(errand, row) - errand.prices[row[feature]]
        if least + rest < errand.cost[0]:
            for other in range(len(row)):
                swarm.at[_SCOUT, other] = to if other == feature else row[other]
            _draw_back(errand, swarm, trees, scoring)


@inner
def _step(errand: Errand, swarm: Swarm, trees: LevelForest, share: float) -> bool:
    """Move the climber, if it can afford a step with at least `share` of the greatest gain."""
    row, lead = swarm.at[_CLIMBER], swarm.points[_CLIMBER].lead
    spare = errand.cost[0] - _cost(errand, row)
    moved, to, greatest, best_rate = i64(_NONE), i64(_NONE), 0.0, 0.0
    for choosing in range(2):
        for feature in range(len(row)):
            for level in range(trees.start[feature], trees.start[feature + 1]):
                extra = errand.prices[level] - errand.prices[row[feature]]
                if extra < spare and level != row[feature]:
                    gain = lead - swarm.profile[_CLIMBER, level]
                    greatest, rate = max(greatest, gain), gain / max(extra, 1e-200)
                    if choosing and gain >= share * greatest and rate > best_rate:
                        moved, to, best_rate = feature, level, rate
    if moved != _NONE:
        row[moved] = to
    return moved != _NONE


@kernel
def approach(
    errand: Errand, swarm: Swarm, trees: LevelForest, scoring: Scoring, shares: np.ndarray
) -> None:
    """Improve on `errand.best`, with one climb for each wanted class and each of `shares`."""
    task, points, forest, sums = ref(errand), ref(swarm), ref(trees), ref(scoring)
    n_features = len(errand.start)
    for feature in range(n_features):
        find_ends(points, forest, feature)
    for target in range(len(errand.wanted)):
        if not errand.wanted[target]:
            continue
        swarm.points[_CLIMBER].rival = swarm.points[_SCOUT].rival = target
        for feature in range(n_features):
            swarm.at[_SCOUT, feature] = errand.best[feature]
        _draw_back(task, points, forest, sums)
        for share in shares:
            for feature in range(n_features):
                swarm.at[_CLIMBER, feature] = errand.start[feature]
            for _ in range(n_features + _SPARE_ROUNDS):
                if errand.stop[0] or _arrived(task, points, forest, sums, i64(_CLIMBER)):
                    break
                _scout(task, points, forest, sums)
                if not _step(task, points, forest, share):
                    break
