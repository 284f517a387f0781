"""A forest's class along one feature, for rows whose other values stay as they are."""

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF
from bornagain.model.region import Region
from bornagain.model.scoring import Scoring, decide
from bornagain.proof.adversary import Swarm, find_ends, follow, settle, sweep
from bornagain.proof.levels import N_MARKS, LevelForest, Levels
from bornagain.runtime.budget import Budget
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

_DRIFT = 1e-8  # of the forest's magnitude: far more than a sweep's running sums can lose


class Lines:
    """A forest made ready for many lines through a region."""

    def __init__(self, forest: Forest, region: Region) -> None:
        self.forest, self.region, self.levels = forest, region, Levels(forest, region)
        self._swarm = Swarm.of(self.levels.trees, len(forest.classes), 0)
        self._swarm.points["label"] = np.arange(len(forest.classes))
        self._swarm.mask[:] = self.levels.mask(region)

    def classes(self, at: np.ndarray, feature: int, to: np.ndarray, budget: Budget) -> np.ndarray:
        """The class of each row of levels `at`, with a feature moved to each of the levels `to`."""
        forest, classes = self.forest, np.empty((len(at), len(to)), np.int32)
        margin = forest.scoring.tolerance + _DRIFT * forest.magnitude
        arguments = (
            *(self._swarm, self.levels.trees, forest.scoring, margin),
            *(np.ascontiguousarray(at), feature, to.astype(np.int64)),
            *(np.empty(len(forest.classes)), classes),
        )
        budget.run(classes_along, *arguments)
        return classes


@inner
def _clear_winner(swarm: Swarm, level: int, margin: float) -> int:
    """The class that leads all others by over `margin`, or -1."""
    best, top, second = i64(0), 0.0, -np.inf
    for label in range(1, len(swarm.points)):
        lead = swarm.profile[label, level]
        if lead > top:
            best, top, second = label, lead, top
        else:
            second = max(second, lead)
    return best if top - second > margin else i64(-1)


@kernel
def classes_along(
    swarm: Swarm,
    trees: LevelForest,
    scoring: Scoring,
    margin: float,
    at: np.ndarray,
    feature: int,
    to: np.ndarray,
    totals: np.ndarray,
    classes: np.ndarray,
) -> None:
    """Point k sweeps the lead of class k over class 0. Near a tie, point 0 asks `decide`."""
    points, forest, mark = ref(swarm), ref(trees), 1 << feature % N_MARKS
    find_ends(points, forest, feature)
    for row in range(len(at)):
        for point in range(len(swarm.points)):
            for index in range(at.shape[1]):
                swarm.at[point, index] = at[row, index]
            if point:
                settle(points, forest, point, i64(-1))
                sweep(points, forest, point, feature)
        for place in range(len(to)):
            label = _clear_winner(points, to[place], margin)
            if label < 0:
                swarm.at[0, feature] = to[place]
                for tree in range(len(trees.roots)):
                    leaf = i64(swarm.leaves[1, tree])
                    if trees.asked[leaf] & mark:
                        leaf = follow(points, forest, i64(0), i64(trees.roots[tree]), i64(LEAF))
                    swarm.leaves[0, tree] = leaf
                label = decide(ref(scoring), swarm.leaves[0], totals)
            classes[row, place] = label
