"""A forest's arithmetic: from the leaves that a row reaches to its class."""

from typing import NamedTuple

import numpy as np

from bornagain.model.splits import FlatForest, goes_left
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref


class Scoring(NamedTuple):
    """The source library's arithmetic, which `decide` replays step for step.

    Totals begin at `start`, take each tree's `terms[leaf]` in order, are divided by `divisor` and
    pass through a softmax if asked. The largest wins; of equals the first, or the last. If there
    are `voters`, each adds up its own trees first. If there are `steps`, the class is the number
    of them that the second total has reached.

    Bounds add up `base` and `scores`, in which the voters' weights and the steps are included.
    A lead of more than `tolerance`, however it was summed, survives all that rounding. A tolerance
    of 0 says that every sum is exact, so that ties can be settled from bounds as well.
    """

    scores: np.ndarray  # (nodes, classes) float64
    base: np.ndarray  # (classes,) float64
    divisor: float
    float32: bool
    softmax: bool
    last_wins: bool
    tolerance: float
    terms: np.ndarray  # as `scores`, and the same array unless there are voters
    start: np.ndarray
    voters: np.ndarray  # (voters, 3): the number of trees, the divisor and the weight
    steps: np.ndarray


@inner
def _rounded(scoring: Scoring, value: float) -> float:
    # float64 holds the sum or quotient of two float32s finely enough to round it only once.
    return np.float64(np.float32(value)) if scoring.float32 else value


@inner
def _total_of_voters(scoring: Scoring, leaves: np.ndarray, label: int) -> float:
    total, first = 0.0, 0
    for voter in range(len(scoring.voters)):
        part, stop = 0.0, first + int(scoring.voters[voter, 0])
        for tree in range(first, stop):
            part += scoring.terms[leaves[tree], label]
        share = part / scoring.voters[voter, 1] * scoring.voters[voter, 2]
        total, first = _rounded(scoring, total + share), stop
    return total


@inner
def _class_by_steps(scoring: Scoring, totals: np.ndarray) -> int:
    score, best = totals[1], 0
    for step in range(len(scoring.steps)):
        best += score >= scoring.steps[step]
    for label in range(len(totals)):
        totals[label] += (scoring.base[label] - scoring.start[label]) / scoring.divisor
    return best


@inner
def decide(scoring: Scoring, leaves: np.ndarray, totals: np.ndarray) -> int:
    """The class for one leaf per tree. Leaves the classes' final scores in `totals`."""
    n_classes = len(totals)
    for label in range(n_classes):
        totals[label] = scoring.start[label]
    if len(scoring.voters):
        for label in range(n_classes):
            totals[label] = _total_of_voters(scoring, leaves, i64(label))
    else:
        for tree in range(len(leaves)):
            for label in range(n_classes):
                term = scoring.terms[leaves[tree], label]
                totals[label] = _rounded(scoring, totals[label] + term)
    top = -np.inf
    for label in range(n_classes):
        totals[label] = _rounded(scoring, totals[label] / scoring.divisor)
        top = max(top, totals[label])
    if len(scoring.steps):
        return _class_by_steps(scoring, totals)
    if scoring.softmax:
        whole = 0.0
        for label in range(n_classes):
            gap = totals[label] - top
            totals[label] = np.exp(np.float32(gap)) if scoring.float32 else np.exp(gap)
            whole += totals[label]
        for label in range(n_classes):
            totals[label] = _rounded(scoring, totals[label] / _rounded(scoring, whole))
    best = 0
    for label in range(1, n_classes):
        if totals[label] > totals[best] or (scoring.last_wins and totals[label] == totals[best]):
            best = label
    return best


@kernel
def find_leaves(forest: FlatForest, rows: np.ndarray, leaves: np.ndarray) -> None:
    """Fill `leaves` (rows, trees). One tree at a time, so that it stays in the CPU's cache."""
    trees = ref(forest)
    for tree in range(len(forest.roots)):
        for row in range(len(rows)):
            node = i64(forest.roots[tree])
            while forest.feature[node] >= 0:
                passes = goes_left(trees, node, rows[row, forest.feature[node]])
                node = node + 1 if passes else i64(forest.right[node])
            leaves[row, tree] = node


@kernel
def decide_rows(
    scoring: Scoring, leaves: np.ndarray, totals: np.ndarray, labels: np.ndarray
) -> None:
    for row in range(len(leaves)):
        labels[row] = decide(ref(scoring), leaves[row], totals[row])
