"""The adversary for two forests: coordinate descent to a row on which they disagree.

Each forest has a class that it should give, and a shortfall, which is its strongest rival's lead
over that class. Both shortfalls must fall below zero. They usually move in opposite directions, so
a descent on the larger one soon gets stuck. The descent therefore starts on their sum, and gives
the larger one more weight in each round.
"""

import numpy as np

from bornagain.proof.adversary import Adversary, find_ends, settle, sweep
from bornagain.proof.levels import N_MARKS, LevelForest
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

_WEIGHTS = (0.02, 0.2, 1.0)


@inner
def _shortfall(adversary: Adversary, level: int) -> float:
    shortfall = adversary.profile[0, level]
    for point in range(1, len(adversary.points)):
        shortfall = max(shortfall, adversary.profile[point, level])
    return float(shortfall)


@inner
def _cost(one: Adversary, other: Adversary, level: int, weight: float) -> float:
    """With shortfalls of 3 and -5: -2 at a weight of 0, and twice the larger, 6, at 1."""
    first, second = _shortfall(one, level), _shortfall(other, level)
    return first + second + weight * abs(first - second)


@inner
def _move(adversary: Adversary, trees: LevelForest, row: np.ndarray, marks: int) -> None:
    for point in range(len(adversary.points)):
        for feature in range(len(row)):
            adversary.at[point, feature] = row[feature]
        settle(adversary, trees, point, marks)


@inner
def _sweep_all(adversary: Adversary, trees: LevelForest, feature: int) -> None:
    find_ends(adversary, trees, feature)
    for point in range(len(adversary.points)):
        sweep(adversary, trees, point, feature)


@kernel
def descend_pair(
    first: Adversary,
    first_trees: LevelForest,
    second: Adversary,
    second_trees: LevelForest,
    row: np.ndarray,
    order: np.ndarray,
    noise: float,
    stop: np.ndarray,
) -> None:
    """Move a `row` of levels inside the adversaries' mask, by the features in `order`.

    Each adversary has one point for each rival, with that rival's lead over the wanted class.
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
