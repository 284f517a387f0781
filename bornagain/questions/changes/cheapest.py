"""The cheapest change to a case: a first one from the adversary, then the proof or a better one."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF
from bornagain.model.splits import FlatForest
from bornagain.model.verdict import StopReason
from bornagain.proof.adversary import Adversary
from bornagain.proof.box import Box
from bornagain.proof.branch_and_bound import FULL, PROVEN, REFUTED, UNDECIDED
from bornagain.proof.levels import Levels
from bornagain.proof.prover import Prover
from bornagain.proof.restricted_forest import WORK, RestrictedForest
from bornagain.questions.changes.bounding import (
    FEATURE_COST,
    PENALTY,
    SAME_COST,
    CostSearch,
    find_cheaper,
)
from bornagain.questions.changes.candidates import Candidates, CaseOptions
from bornagain.questions.changes.descent import LocalSearch, local_search
from bornagain.questions.changes.terms import Terms, changed
from bornagain.runtime.budget import Budget

_SHARES = np.array([0.25, 1.0, 0.05])  # of the greatest gain, which each step of a climb must make
_QUICK_STEPS = 1_000_000  # most searches end within these, sooner than a thorough adversary would
# A long search looks below these shares of the best cost in turn. Work grows steeply with the cost,
# so that adds little, and saves much where the best change so far is far too dear.
_COST_SHARES = (0.6, 1.0)


@dataclass(frozen=True, eq=False)
class BestChange:
    """The cheapest encoded `row` found, if any. Unless a limit `stopped` the search, it is proven
    that no allowed row of a wanted class is cheaper or, without a row, that there is none."""

    row: np.ndarray | None
    stopped: StopReason | None = None


class Finder(ABC):
    """A forest made ready for the changes of many cases, one at a time, on the same terms."""

    forest: Forest
    terms: Terms

    @abstractmethod
    def cheapest(
        self, case: np.ndarray, locked: np.ndarray, wanted: np.ndarray, budget: Budget
    ) -> BestChange:
        """The cheapest change to a `wanted` class. `locked` adds to the terms' own locks."""

    def alternatives(self, case: np.ndarray, most: int, budget: Budget) -> list[BestChange]:
        """The cheapest change, then the cheapest that leaves alone what earlier ones changed.

        Only a feature that has to move, to get inside the bounds, changes in more than one.
        """
        label = int(self.forest.decide(case[None])[0])
        wanted = self.terms.wanted(label, len(self.forest.classes))
        locked, within = np.zeros(len(case), bool), self.terms.within
        may_stay = np.ones(len(case), bool)
        for index in within.narrowed if most > 1 else ():
            may_stay[index] = within.spans[index].contains(case[[index]])[0]
        changes = []
        for left in range(most, 0, -1):
            found = self.cheapest(case, locked, wanted, budget.part(0.6 if left > 1 else 1.0))
            changes.append(found)
            if found.row is None or not (used := changed(case, found.row) & may_stay).any():
                break
            locked |= used
        return changes


class ChangeFinder(Prover, Finder):
    """Finds changes that reach a class, however narrowly. `margins` builds on it."""

    def __init__(self, forest: Forest, terms: Terms) -> None:
        super().__init__(forest)
        self.terms, self._levels = terms, Levels(forest, terms.within)
        self._candidates = Candidates(self._levels, terms)
        self._adversary = Adversary.of(self._levels.trees, 2, 0)
        forks = self._split_of != LEAF
        self._first_right = np.zeros(len(self._mark), np.int64)  # per split on a number: a level
        self._first_right[self._split_of[forks]] = self._levels.trees.nodes["cut"][forks]

    def cheapest(
        self, case: np.ndarray, locked: np.ndarray, wanted: np.ndarray, budget: Budget
    ) -> BestChange:
        options = self._candidates.options_for(case, locked)
        if options is None or not wanted.any():
            return BestChange(None)
        found = self._search(options, wanted, budget)
        if found.row is None:
            return found
        row = self._without_needless(options, found.row, wanted)
        return replace(found, row=self._candidates.shortened(case, row))

    def _search(self, options: CaseOptions, wanted: np.ndarray, budget: Budget) -> BestChange:
        search, splits = self._cost_search(options, wanted, budget)
        below = partial(self._find_cheaper, options, search, splits, budget)
        row = self._local_search(options, wanted, None, False, budget)
        row, outcome = below(row, 1.0, _QUICK_STEPS)
        if outcome == UNDECIDED and row is None:
            row = self._local_search(options, wanted, None, True, budget)
            row, outcome = below(None, 1.0) if row is None else (row, UNDECIDED)
        if outcome in (REFUTED, UNDECIDED) and row is not None:
            first = row = self._local_search(options, wanted, row, True, budget)
            for share in _COST_SHARES:
                row, outcome = below(first, share)
                if row is not first or outcome != PROVEN:
                    break
        if outcome == PROVEN:
            return BestChange(row)
        return BestChange(row, "memory" if outcome == FULL else budget.stopped_by or "time")

    def _local_search(
        self,
        options: CaseOptions,
        wanted: np.ndarray,
        row: np.ndarray | None,
        thorough: bool,
        budget: Budget,
    ) -> np.ndarray | None:
        """The adversary's cheapest row, which is no dearer than `row`."""
        hint = options.start if row is None else self._levels.of_rows(row[None])[0]
        best, cost, totals = hint.astype(np.int64), np.array([np.inf]), np.empty(len(wanted))
        search = LocalSearch(
            options.prices, options.start, wanted, best, cost, thorough, totals, budget.stop
        )
        self._adversary.mask[:] = options.prices < np.inf
        shares = _SHARES if thorough else _SHARES[:1]
        budget.run(
            local_search, search, self._adversary, self._levels.trees, self.forest.scoring, shares
        )
        return options.values[best] if cost[0] < np.inf else None

    def _find_cheaper(
        self,
        options: CaseOptions,
        search: CostSearch,
        splits: FlatForest,
        budget: Budget,
        row: np.ndarray | None,
        share: float,
        steps: int = 2**62,
    ) -> tuple[np.ndarray | None, int]:
        """The cheapest row below a share of what `row` costs, or else `row`, and the outcome.

        Without a `row`, the first one found will do.
        """
        forest, work, least = self.forest, np.zeros(1, WORK), options.prices[options.start].sum()
        cost = math.inf if row is None else self.terms.prices(options.case, row).sum() * SAME_COST
        limit = cost if share == 1 else least + share * (cost - least)
        region = self._candidates.region(options, limit - least)
        work["steps_left"], search.limit[0] = steps, limit
        while True:
            scores = forest.scoring.scores
            outcome = budget.run(
                find_cheaper,
                search._replace(state=self._search_state(budget), stop_at_first=row is None),
                RestrictedForest(
                    self._nodes, work, self._split_of, self._mark, self._points, scores
                ),
                self._branching,
                Box.of(region, forest.flat.sets.shape[1]),
                splits,
            )
            needed = int(work["n_nodes"][0]) + 2 * len(self._split_of)
            if outcome != FULL or not self._grow(needed, budget):
                return search.best.copy() if search.limit[0] < limit else row, outcome

    def _cost_search(
        self, options: CaseOptions, wanted: np.ndarray, budget: Budget
    ) -> tuple[CostSearch, FlatForest]:
        case, terms, flat = options.case, self.terms, self.terms.flat(options.case)
        choices = np.zeros(len(case), FEATURE_COST)
        choices["own"], choices["anchor"] = case, options.values[options.anchor]
        choices["rate"] = np.where(flat, 0.0, terms.rate)
        choices["fixed_cost"] = np.where(flat, terms.fixed_cost, options.prices[options.anchor])
        splits, prices = self._candidates.beside(options, self._splits, self._first_right)
        at = splits.feature
        penalties = np.zeros(len(at), PENALTY)
        penalties["feature"], penalties["price"] = (
            at,
            np.where(flat[at], terms.fixed_cost[at], prices),
        )
        penalties["left"] = ~splits.passes(np.arange(len(at)), options.values[options.start][at])
        forest, limit, best = self.forest, np.empty(1), np.empty(len(case))
        state = self._search_state(budget)
        search = CostSearch(
            penalties, choices, wanted, limit, best, False, state, forest.flat, forest.scoring
        )
        return search, splits

    def _without_needless(
        self, options: CaseOptions, row: np.ndarray, wanted: np.ndarray
    ) -> np.ndarray:
        """Take back what a row changes without need, as it may where changing costs nothing."""
        first = options.values[options.start]
        for index in np.flatnonzero(changed(first, row)).tolist():
            back = row.copy()
            back[index] = first[index]
            if wanted[self.forest.decide(back[None])[0]]:
                row = back
        return row
