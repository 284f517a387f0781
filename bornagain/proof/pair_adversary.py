"""The adversary for two forests: coordinate descent to a row on which they disagree.

Each forest has a class that it should give, and a shortfall, which is its strongest rival's lead
over that class. Both shortfalls must fall below zero. They usually move in opposite directions, so
a descent on the larger one soon gets stuck. The descent therefore starts on their sum, and gives
the larger one more weight in each round.
"""

import numpy as np

from bornagain.proof.adversary import Swarm, find_ends, settle, sweep
from bornagain.proof.levels import N_MARKS, LevelForest
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

_WEIGHTS = (0.02, 0.2, 1.0)


@inner
def _shortfall(swarm: Swarm, level: int) -> float:
    shortfall = swarm.profile[0, level]
    for point in range(1, len(swarm.points)):
        shortfall = max(shortfall, swarm.profile[point, level])
    return float(shortfall)


@inner
def _cost(one: Swarm, other: Swarm, level: int, weight: float) -> float:
    """With shortfalls of 3 and -5: -2 at a weight of 0, and twice the larger, 6, at 1."""
    first, second = _shortfall(one, level), _shortfall(other, level)
    return first + second + weight * abs(first - second)


@inner
def _move(swarm: Swarm, trees: LevelForest, row: np.ndarray, marks: int) -> None:
    for point in range(len(swarm.points)):
        for feature in range(len(row)):
            swarm.at[point, feature] = row[feature]
        settle(swarm, trees, point, marks)


@inner
def _sweep_all(swarm: Swarm, trees: LevelForest, feature: int) -> None:
    find_ends(swarm, trees, feature)
    for point in range(len(swarm.points)):
        sweep(swarm, trees, point, feature)


@kernel
def descend_pair(
    first: Swarm,
    first_trees: LevelForest,
    second: Swarm,
    second_trees: LevelForest,
    row: np.ndarray,
    order: np.ndarray,
    noise: float,
    stop: np.ndarray,
) -> None:
    """Move a `row` of levels inside the swarms' mask, by the features in `order`.

    Each swarm has one point for each rival, with that rival's lead over the wanted class.
    """
    one, other, trees, others = ref(first), ref(second), ref(first_trees), ref(second_trees)
    _move(one, trees, row, i64(-1))
    _move(other, others, row, i64(-1))
    for weight in _WEIGHTS:
        turn = n_unchanged = 0
        while n_unchanged < len(order) and not stop[0]:
            feature = order[turn % len(order)]
            _sweep_all(one, trees, feature)
            _sweep_all(other, others, feature)
            here = i64(row[feature])
            least = _cost(one, other, here, weight) - noise
            for level in range(trees.start[feature], trees.start[feature + 1]):
                if one.mask[level] and _cost(one, other, level, weight) < least:
                    row[feature], least = level, _cost(one, other, level, weight)
            if row[feature] != here:
                _move(one, trees, row, 1 << feature % N_MARKS)
                _move(other, others, row, 1 << feature % N_MARKS)
                n_unchanged = 0
            if max(_shortfall(one, i64(row[feature])), _shortfall(other, i64(row[feature]))) < 0:
                return
            turn, n_unchanged = turn + 1, n_unchanged + 1
