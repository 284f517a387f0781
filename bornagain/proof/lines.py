"""A forest's class along one feature, for rows whose other values stay as they are.

This is the adversary's sweep for many rows, taken one tree at a time so that the tree stays in the
CPU's cache. Each row has a point for each class but the first, which holds its lead over that one.
"""

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF
from bornagain.model.region import Region
from bornagain.model.scoring import Scoring, decide
from bornagain.proof.adversary import Adversary, along_line, among_listed, follow
from bornagain.proof.levels import LevelForest, Levels
from bornagain.runtime.budget import Budget
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

_DRIFT = 1e-8  # of the forest's magnitude: far more than a sweep's running sums can lose
_MOST_LEADS = 2**22
_BYTES_PER_LEAD, _BYTES_PER_WALK = 24, 4  # with the classes, and what callers make of them
_MOST_WALKS = 400_000  # of a point through a tree, between two looks at the clock


class Lines:
    """A forest made ready for many lines through a region, up to `most_rows` at once.

    Several threads may use it at the same time. Each takes a adversary that no other is using.
    """

    def __init__(self, forest: Forest, region: Region) -> None:
        self.forest, self.levels = forest, Levels(forest, region)
        self._n_leads = n_leads = len(forest.classes) - 1
        n_points = min(_MOST_LEADS // int(self.levels.start[-1]), _MOST_WALKS // forest.n_trees)
        self.most_rows = max(1, n_points // max(1, n_leads))
        self._idle: list[Adversary] = []

    def most_threads(self, budget: Budget) -> int:
        """As many as the memory limit has room for."""
        n_values = self.most_rows * max(1, self._n_leads) * int(self.levels.start[-1])
        return max(1, budget.memory // (_BYTES_PER_LEAD * n_values + _BYTES_PER_WALK * _MOST_WALKS))

    def classes(self, at: np.ndarray, feature: int, to: np.ndarray, budget: Budget) -> np.ndarray:
        """The class of each row of levels `at`, with a feature moved to each of the sorted `to`."""
        forest, classes = self.forest, np.zeros((len(at), len(to)), np.int32)
        if self._n_leads and len(to):
            adversary = self._take_adversary()
            adversary.at[: len(at) * self._n_leads] = np.repeat(at, self._n_leads, axis=0)
            margin = forest.scoring.tolerance + _DRIFT * forest.magnitude
            totals, trees = np.empty(len(forest.classes)), self.levels.trees
            arguments = forest.scoring, margin, feature, to.astype(np.int64), totals, classes
            budget.run(classes_along, adversary, trees, *arguments)
            self._idle.append(adversary)
        return classes

    def _take_adversary(self) -> Adversary:
        try:
            return self._idle.pop()
        except IndexError:
            adversary = Adversary.of(self.levels.trees, self.most_rows * self._n_leads, 0)
            adversary.points["label"] = np.tile(1 + np.arange(self._n_leads), self.most_rows)
            return adversary


@inner
def _sweep(
    adversary: Adversary, trees: LevelForest, n_points: int, feature: int, to: np.ndarray
) -> None:
    """Fill the points' profiles at the levels `to`. Numbers lie on a line, the rest are listed."""
    n_on_line = (
        0 if trees.is_category[feature] else len(to) - (to[-1] + 1 == trees.start[feature + 1])
    )
    first, n_listed = to[0], len(to) - n_on_line
    stop = to[n_on_line - 1] + 1 if n_on_line else first
    for point in range(n_points):
        for level in range(first, stop + 1):
            adversary.profile[point, level] = 0.0
    for root in trees.roots:
        for point in range(n_points if n_on_line else 0):
            along_line(adversary, trees, point, feature, i64(root), first, stop)
    for point in range(n_points):
        lead = base = trees.base[adversary.points[point].label] - trees.base[0]
        for level in range(first, stop):
            lead += adversary.profile[point, level]
            adversary.profile[point, level] = lead
        for place in range(n_listed):
            adversary.listed[place] = to[n_on_line + place]
            adversary.profile[point, adversary.listed[place]] = base
    for root in trees.roots:
        for point in range(n_points if n_listed else 0):
            among_listed(adversary, trees, point, feature, i64(root), i64(0), n_listed)


@inner
def _clear_winner(adversary: Adversary, point: int, n_leads: int, level: int, margin: float) -> int:
    """The class that leads all others by over `margin`, or -1. A row's points start at `point`.

    Leads of 2 and 2.5 over class 0 make class 2 the winner, if the margin is below 0.5.
    """
    best, top, second = i64(0), 0.0, -np.inf
    for label in range(1, n_leads + 1):
        lead = adversary.profile[point + label - 1, level]
        if lead > top:
            best, top, second = label, lead, top
        else:
            second = max(second, lead)
    return best if top - second > margin else i64(-1)


@kernel
def classes_along(
    adversary: Adversary,
    trees: LevelForest,
    scoring: Scoring,
    margin: float,
    feature: int,
    to: np.ndarray,
    totals: np.ndarray,
    classes: np.ndarray,
) -> None:
    """Fill `classes` (rows, levels `to`). Near a tie, the library's own arithmetic decides."""
    points, forest, n_leads, leaves = (
        ref(adversary),
        ref(trees),
        len(totals) - 1,
        adversary.leaves[0],
    )
    _sweep(points, forest, len(classes) * n_leads, feature, to)
    for row in range(len(classes)):
        point = row * n_leads
        for place in range(len(to)):
            label = _clear_winner(points, point, n_leads, to[place], margin)
            if label < 0:
                adversary.at[point, feature] = to[place]
                for tree in range(len(leaves)):
                    leaves[tree] = follow(points, forest, point, i64(trees.roots[tree]), i64(LEAF))
                label = decide(ref(scoring), leaves, totals)
            classes[row, place] = label
