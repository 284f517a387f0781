"""The paper's integer program: is there a cell of another class in this region?

One unit of flow runs down each tree. A binary variable per live cut says whether the cell is below
it, and closes the other branch of every node that tests it. The flow into the leaves then gives
the rival's lead.

Scores are rounded to small integers in the rival's favour, and the threshold is half a unit lower
than it needs to be. So the solver's tolerance can raise a false alarm, which costs a split, but it
cannot hide a cell.
"""

import math
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Self

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from bornagain.runtime.budget import Budget
from bornagain.search.grid import FixedScores, GridForest
from bornagain.search.region_sample import RegionSample

_SCORE_BITS = 12
_SOLVER_SECONDS = 1.0
_MOST_NODES = 20_000  # in reach. Larger programs are not solved in that time.
_BYTES_PER_NODE = 3_000  # that the solver takes
_POLL_SECONDS = 0.02
_INFEASIBLE = 2


class Solver:
    """Runs the programs on a thread, because HiGHS can neither be interrupted nor keep to a time.

    At a limit the caller leaves, and the program in hand ends by itself a moment later.
    """

    def __init__(self, trees: GridForest, fixed: FixedScores, budget: Budget) -> None:
        self._trees, self._fixed, self._budget = trees, fixed, budget
        self._most_nodes = min(_MOST_NODES, budget.memory // 2 // _BYTES_PER_NODE)
        self._thread, self._left = ThreadPoolExecutor(1), threading.Event()
        self._until_left = Budget(cancel=self._left)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._left.set()
        self._thread.shutdown(wait=False)

    def other_cell(self, sample: RegionSample, label: int) -> np.ndarray | None:
        """As `IntegerProgram.other_cell`. A program that is too large is given up unbuilt."""
        if sample.counts[0]["n_reached"] <= self._most_nodes:
            program = IntegerProgram(sample, self._trees, self._fixed)
            answer = self._thread.submit(program.other_cell, label, self._until_left)
            while not self._budget.spent():
                if wait([answer], _POLL_SECONDS).done:
                    return answer.result()
        return np.empty(0, np.int64)


class IntegerProgram:
    """The constraints for the region that `sample` was last taken from."""

    def __init__(self, sample: RegionSample, trees: GridForest, fixed: FixedScores) -> None:
        self.sample, self.trees, self.fixed = sample, trees, fixed
        reached = sample.reached[: sample.counts[0]["n_reached"]]
        self.splits = np.sort(reached[trees.cut[reached] >= 0])
        self.cuts = np.unique(trees.cut[self.splits])
        # The variables: one per cut, then the flow on each low branch, then on each high branch.
        self.heads = self._skip_decided(np.append(trees.low[self.splits], trees.high[self.splits]))
        self.n_variables = len(self.cuts) + len(self.heads)
        self.structure = self._structure()

    def other_cell(self, label: int, budget: Budget) -> np.ndarray | None:
        """None if the region is proven to be all `label`. Otherwise a cell that may not be.

        The cell is empty if the solver gave up.
        """
        sample = self.sample
        for rival in np.argsort(-sample.most[0], kind="stable"):
            cannot_win = sample.least[0, label] - sample.most[0, rival] > self.fixed.tolerance
            if rival == label or cannot_win:
                continue
            gains, bar = self._lead(int(rival), label)
            found = milp(
                -gains,
                constraints=[self.structure, LinearConstraint(gains, lb=bar - 0.5)],
                integrality=np.arange(self.n_variables) < len(self.cuts),
                bounds=Bounds(0, 1),
                options={"time_limit": _SOLVER_SECONDS, "mip_rel_gap": 0.1},
            )
            if found.status != _INFEASIBLE:
                return np.empty(0, np.int64) if found.x is None else self._cell(found.x)
            if budget.spent():
                return np.empty(0, np.int64)
        return None

    def _skip_decided(self, nodes: np.ndarray) -> np.ndarray:
        trees, sample = self.trees, self.sample
        while True:
            cut = trees.cut[nodes]
            below = (cut >= 0) & (sample.last[trees.axis[cut]] <= cut)
            above = (cut >= 0) & (sample.first[trees.axis[cut]] > cut)
            if not (below | above).any():
                return nodes
            nodes = np.select([below, above], [trees.low[nodes], trees.high[nodes]], nodes)

    def _structure(self) -> LinearConstraint:
        n_splits, n_cuts = len(self.splits), len(self.cuts)
        each = np.arange(n_splits)
        low_flow, high_flow = n_cuts + each, n_cuts + n_splits + each
        is_below = np.searchsorted(self.cuts, self.trees.cut[self.splits])
        inflow = np.flatnonzero(self.trees.cut[self.heads] >= 0)
        chained = np.flatnonzero(np.diff(self.trees.axis[self.cuts]) == 0)
        links = 3 * n_splits + np.arange(len(chained))
        terms = [  # rows, variables, coefficient
            (each, low_flow, 1),  # what leaves a node is what enters it
            (each, high_flow, 1),
            (np.searchsorted(self.splits, self.heads[inflow]), n_cuts + inflow, -1),
            (n_splits + each, low_flow, 1),  # low flow <= below
            (n_splits + each, is_below, -1),
            (2 * n_splits + each, high_flow, 1),  # high flow <= 1 - below
            (2 * n_splits + each, is_below, 1),
            (links, chained, 1),  # below one cut, below the next
            (links, chained + 1, -1),
        ]
        rows, variables = (np.concatenate([term[part] for term in terms]) for part in (0, 1))
        values = np.concatenate([np.full(len(term[0]), float(term[2])) for term in terms])
        source = np.isin(self.splits, self.sample.tops).astype(float)
        upper = np.concatenate([source, np.zeros(n_splits), np.ones(n_splits), 0 * links])
        lower = np.append(source, np.full(len(upper) - n_splits, -np.inf))
        matrix = coo_array((values, (rows, variables)), (len(upper), self.n_variables))
        return LinearConstraint(matrix, lower, upper)

    def _lead(self, rival: int, label: int) -> tuple[np.ndarray, int]:
        """What each variable adds to the rival's lead, and the least sum with which it may win."""
        fixed, tops = self.fixed, self.sample.tops
        leads, is_leaf = np.zeros(len(self.heads), np.int64), self.trees.cut[self.heads] < 0
        scores = fixed.scores[self.heads[is_leaf]]
        leads[is_leaf] = scores[:, rival] - scores[:, label]
        settled = fixed.scores[tops[self.trees.cut[tops] < 0]].sum(axis=0) + fixed.base
        loses_ties = fixed.tolerance == 0 and (rival > label) != fixed.last_wins
        needed = int(settled[label] - settled[rival]) - fixed.tolerance + loses_ties
        coarsest = 1 << max(0, int(np.abs(leads).max()).bit_length() - _SCORE_BITS)
        unit = max(coarsest, math.gcd(*leads.tolist()))
        gains = np.append(np.zeros(len(self.cuts)), -(-leads // unit))
        return gains, -(-needed // unit)

    def _cell(self, solution: np.ndarray) -> np.ndarray:
        cell = self.sample.first.copy()
        passed = self.cuts[solution[: len(self.cuts)] < 0.5]
        np.maximum.at(cell, self.trees.axis[passed], passed + 1)
        return cell
