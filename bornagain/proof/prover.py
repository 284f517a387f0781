"""The prover: does a forest keep its answer everywhere in a region?"""

import copy
import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF, ONE_LEAF, flatten
from bornagain.model.region import Region
from bornagain.model.splits import FlatForest
from bornagain.model.verdict import Verdict
from bornagain.proof import branch_and_bound as search
from bornagain.proof.box import Box
from bornagain.proof.branching import BITS, BranchScores
from bornagain.proof.restricted_forest import NODE, WORK, RestrictedForest
from bornagain.runtime.budget import Budget
from bornagain.runtime.memory import most_memory

_N_MARKS = 63


@dataclass(frozen=True)
class Outcome:
    """How a proof ended, and the `steps` that it took.

    If the claim is refuted, every row of `cell` is a counterexample.
    """

    verdict: Verdict
    cell: Region | None = None
    steps: int = 0

    @property
    def holds(self) -> bool | None:
        return self.verdict.holds


class Prover:
    """A forest that is prepared once for many proofs. It runs one proof at a time.

    Regions may be of any domain with the forest's features, such as one with more missing values.
    """

    def __init__(self, forest: Forest) -> None:
        self.forest, scoring = forest, forest.scoring
        self._splits, self._split_of, self._mark = _distinct_splits(forest.flat)
        self._first_split = np.searchsorted(self._splits.feature, np.arange(len(forest.domain) + 1))
        # Leads are added in fixed point, so no bound depends on the order of adding. The unit is
        # far below the tolerance and, where that is 0, divides every score.
        scale = 2.0 ** (58 - math.frexp(max(forest.magnitude, scoring.tolerance, 1e-200))[1])
        self._scale, self._points = scale, np.rint(scoring.scores * scale).astype(np.int64)
        self._base = np.rint(scoring.base * scale).astype(np.int64)
        self._tolerance = math.ceil(scoring.tolerance * scale)
        n_splits, on_line = len(self._mark), ~forest.domain.unordered
        on_line[self._splits.feature[(self._splits.set >= 0) & (self._splits.threshold < 0)]] = (
            False
        )
        self._branching = BranchScores(
            np.zeros((n_splits, 2)),
            np.zeros(n_splits // BITS + 1, np.int64),
            np.empty(n_splits, np.int64),
            on_line,
        )
        self._one_leaf = flatten([ONE_LEAF], forest.domain)
        n_nodes = len(self._split_of)
        has_room = 4 * n_nodes * NODE.itemsize <= most_memory()  # it may not under `ulimit -v`
        self._nodes = np.empty((4 if has_room else 2) * n_nodes + 2**12, NODE)
        self._roots = np.empty((2**8, forest.n_trees), np.int32)

    def copy(self) -> Self:
        """A prover for another thread. It shares the prepared forest, and has its own stacks."""
        other = copy.copy(self)
        other._branching = self._branching._replace(
            regret=np.zeros(self._branching.regret.shape),
            is_candidate=np.zeros_like(self._branching.is_candidate),
            candidates=np.empty_like(self._branching.candidates),
        )
        other._nodes, other._roots = np.empty_like(self._nodes), np.empty_like(self._roots)
        return other

    @property
    def stack_bytes(self) -> int:
        return self._nodes.nbytes + self._roots.nbytes

    def check_region(
        self, region: Region, label: int, budget: Budget, steps: int | None = None
    ) -> Outcome:
        """Check that the forest gives one class on a region, in about `steps` visits of nodes."""
        return self.check(self._one_leaf, np.array([label]), region, budget, steps)

    def check(
        self,
        tree: FlatForest,
        labels: np.ndarray,
        region: Region,
        budget: Budget,
        steps: int | None = None,
    ) -> Outcome:
        """Check that the forest gives each leaf's class on that leaf's part of a region."""
        forest, work = self.forest, np.zeros(1, WORK)
        allowed = steps or 2**62
        while True:
            # Steps are counted afresh, so that the outcome does not depend on earlier proofs.
            work["steps_left"] = allowed
            box = Box.of(region, forest.flat.sets.shape[1])
            outcome = budget.run(
                search.check,
                self._search_state(budget),
                RestrictedForest(
                    self._nodes,
                    work,
                    self._split_of,
                    self._mark,
                    self._points,
                    forest.scoring.terms,
                ),
                self._branching,
                box,
                self._splits,
                forest.scoring,
                forest.flat,
                tree,
                labels.astype(np.int32),
            )
            if outcome != search.FULL or not self._grow(int(work["n_nodes"][0]), budget):
                break
        used = allowed - int(work["steps_left"][0])
        if outcome == search.REFUTED:
            return Outcome(Verdict.REFUTED, box.region(region), used)
        verdict = Verdict.PROVEN if outcome == search.PROVEN else Verdict.UNDECIDED
        return Outcome(verdict, None, used)

    def _search_state(self, budget: Budget) -> search.SearchState:
        leaves, totals = np.empty(self.forest.n_trees, np.int32), np.empty(len(self._base))
        return search.SearchState(
            self._roots, self._first_split, self._base, self._tolerance, leaves, totals, budget.stop
        )

    def _grow(self, n_nodes: int, budget: Budget) -> bool:
        """Enlarge whichever stack is full, if the memory limit allows."""
        name = "_nodes" if n_nodes + len(self._split_of) > len(self._nodes) else "_roots"
        full: np.ndarray = getattr(self, name)
        if 4 * full.nbytes > min(budget.memory // 2, 2**31 * NODE.itemsize):
            return False
        setattr(self, name, np.empty((4 * len(full), *full.shape[1:]), full.dtype))
        return True


def _distinct_splits(flat: FlatForest) -> tuple[FlatForest, np.ndarray, np.ndarray]:
    """The distinct splits in order, each node's place among them, and each one's mark."""
    keys = (flat.missing_left, flat.set, flat.threshold, flat.feature)
    nodes = np.flatnonzero(flat.feature != LEAF)
    nodes = nodes[np.lexsort([key[nodes] for key in keys])]
    is_new = np.arange(len(nodes)) == 0
    for key in keys:
        is_new[1:] |= key[nodes[1:]] != key[nodes[:-1]]
    split_of = np.full(len(flat.feature), LEAF, np.int32)
    split_of[nodes] = np.cumsum(is_new) - 1
    # About as many nodes have each mark.
    mark, first = 1 << np.flatnonzero(is_new) * _N_MARKS // max(1, len(nodes)), nodes[is_new]
    fields = ("feature", "threshold", "missing_left", "set")
    return flat._replace(**{name: getattr(flat, name)[first] for name in fields}), split_of, mark
