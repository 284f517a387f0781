"""The cheapest change to a case: a first one from the adversary, then the proof or a better one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF
from bornagain.model.splits import FlatForest
from bornagain.model.verdict import StopReason
from bornagain.proof.adversary import Swarm
from bornagain.proof.box import Box
from bornagain.proof.branch_and_bound import FULL, PROVEN, REFUTED, UNDECIDED
from bornagain.proof.levels import Levels
from bornagain.proof.prover import Prover
from bornagain.proof.restricted_forest import WORK, RestrictedForest
from bornagain.questions.changes.bounding import DIAL, SAME_COST, TOLL, Quest, undercut
from bornagain.questions.changes.candidates import Candidates, Menu
from bornagain.questions.changes.descent import Errand, approach
from bornagain.questions.changes.terms import Terms, changed
from bornagain.runtime.budget import Budget, Cancel, Progress

_SHARES = np.array([0.25, 1.0, 0.05])  # of the greatest gain, which each step of a climb must make
_QUICK_STEPS = 1_000_000  # most searches end within these, sooner than a thorough adversary would
# A long search looks below these shares of the best cost in turn. Work grows steeply with the cost,
# so that adds little, and saves much where the best change so far is far too dear.
_RUNGS = (0.6, 1.0)


@dataclass(frozen=True, eq=False)
class BestChange:
    """The cheapest encoded `row` found, if any. Unless a limit `stopped` the search, it is proven
    that no allowed row of a wanted class is cheaper or, without a row, that there is none."""

    row: np.ndarray | None
    stopped: StopReason | None = None


class ChangeFinder(Prover):
    """A forest made ready for the changes of many cases, one at a time, on the same terms."""

    def __init__(self, forest: Forest, terms: Terms) -> None:
        super().__init__(forest)
        self.terms, self._levels = terms, Levels(forest, terms.within)
        self._candidates = Candidates(self._levels, terms)
        self._swarm = Swarm.of(self._levels.trees, 2, 0)
        forks = self._split_of != LEAF
        self._first_right = np.zeros(len(self._mark), np.int64)  # per split on a number: a level
        self._first_right[self._split_of[forks]] = self._levels.trees.nodes["cut"][forks]

    def __call__(self, case: np.ndarray, budget: Budget) -> BestChange:
        return self._cheapest(case, np.zeros(len(case), bool), budget)

    def alternatives(self, case: np.ndarray, most: int, budget: Budget) -> Iterator[BestChange]:
        """The cheapest change, then the cheapest that leaves alone what earlier ones changed.

        Only a feature that has to move, to get inside the bounds, changes in more than one.
        """
        locked, spans = np.zeros(len(case), bool), self.terms.within.spans
        may_stay = np.array([span.contains(case[[i]])[0] for i, span in enumerate(spans)])
        may_stay |= ~np.isin(range(len(case)), self.terms.within.narrowed)
        for left in range(most, 0, -1):
            found = self._cheapest(case, locked, budget.part(0.6 if left > 1 else 1.0))
            yield found
            if found.row is None or not (used := changed(case, found.row) & may_stay).any():
                return
            locked |= used

    def _cheapest(self, case: np.ndarray, locked: np.ndarray, budget: Budget) -> BestChange:
        label = int(self.forest.decide(case[None])[0])
        wanted = self.terms.wanted(label, len(self.forest.classes))
        menu = self._candidates.menu(case, locked)
        if menu is None or not wanted.any():
            return BestChange(None)
        found = self._search(menu, wanted, budget)
        if found.row is None:
            return found
        row = self._without_needless(menu, found.row, wanted)
        return replace(found, row=self._candidates.shortened(case, row))

    def _search(self, menu: Menu, wanted: np.ndarray, budget: Budget) -> BestChange:
        quest, splits = self._quest(menu, wanted, budget)
        below = partial(self._undercut, menu, quest, splits, budget)
        row = self._approach(menu, wanted, None, False, budget)
        row, outcome = below(row, 1.0, _QUICK_STEPS)
        if outcome == UNDECIDED and row is None:
            row = self._approach(menu, wanted, None, True, budget)
            row, outcome = below(None, 1.0) if row is None else (row, UNDECIDED)
        if outcome in (REFUTED, UNDECIDED) and row is not None:
            first = row = self._approach(menu, wanted, row, True, budget)
            for share in _RUNGS:
                row, outcome = below(first, share)
                if row is not first or outcome != PROVEN:
                    break
        if outcome == PROVEN:
            return BestChange(row)
        cut_short: StopReason = "cancelled" if budget.cancelled else "time"
        return BestChange(row, "memory" if outcome == FULL else cut_short)

    def _approach(
        self, menu: Menu, wanted: np.ndarray, row: np.ndarray | None, thorough: bool, budget: Budget
    ) -> np.ndarray | None:
        """The adversary's cheapest row, which is no dearer than `row`."""
        hint = menu.start if row is None else self._levels.of_rows(row[None])[0]
        best, cost, totals = hint.astype(np.int64), np.array([np.inf]), np.empty(len(wanted))
        errand = Errand(menu.prices, menu.start, wanted, best, cost, thorough, totals, budget.stop)
        self._swarm.mask[:] = menu.prices < np.inf
        shares = _SHARES if thorough else _SHARES[:1]
        budget.run(approach, errand, self._swarm, self._levels.trees, self.forest.scoring, shares)
        return menu.values[best] if cost[0] < np.inf else None

    def _undercut(
        self,
        menu: Menu,
        quest: Quest,
        splits: FlatForest,
        budget: Budget,
        row: np.ndarray | None,
        share: float,
        steps: int = 2**62,
    ) -> tuple[np.ndarray | None, int]:
        """The cheapest row below a share of what `row` costs, or else `row`, and the outcome.

        Without a row to undercut, the first one found will do.
        """
        forest, work, least = self.forest, np.zeros(1, WORK), menu.prices[menu.start].sum()
        cost = math.inf if row is None else self.terms.prices(menu.case, row).sum() * SAME_COST
        limit = cost if share == 1 else least + share * (cost - least)
        region = self._candidates.region(menu, limit - least)
        work["steps_left"], quest.limit[0] = steps, limit
        while True:
            scores = forest.scoring.scores
            outcome = budget.run(
                undercut,
                quest._replace(state=self._search_state(budget), first_will_do=row is None),
                RestrictedForest(
                    self._nodes, work, self._split_of, self._mark, self._points, scores
                ),
                self._branching,
                Box.of(region, forest.flat.sets.shape[1]),
                splits,
            )
            needed = int(work["n_nodes"][0]) + 2 * len(self._split_of)
            if outcome != FULL or not self._grow(needed, budget):
                return quest.best.copy() if quest.limit[0] < limit else row, outcome

    def _quest(self, menu: Menu, wanted: np.ndarray, budget: Budget) -> tuple[Quest, FlatForest]:
        case, terms, flat = menu.case, self.terms, self.terms.flat(menu.case)
        dials = np.zeros(len(case), DIAL)
        dials["own"], dials["anchor"] = case, menu.values[menu.anchor]
        dials["rate"] = np.where(flat, 0.0, terms.rate)
        dials["fee"] = np.where(flat, terms.fee, menu.prices[menu.anchor])
        splits, prices = self._candidates.beside(menu, self._splits, self._first_right)
        at = splits.feature
        tolls = np.zeros(len(at), TOLL)
        tolls["feature"], tolls["price"] = at, np.where(flat[at], terms.fee[at], prices)
        tolls["left"] = ~splits.passes(np.arange(len(at)), menu.values[menu.start][at])
        forest, limit, best = self.forest, np.empty(1), np.empty(len(case))
        state = self._search_state(budget)
        quest = Quest(tolls, dials, wanted, limit, best, False, state, forest.flat, forest.scoring)
        return quest, splits

    def _without_needless(self, menu: Menu, row: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Take back what a row changes without need, as it may where changing costs nothing."""
        first = menu.values[menu.start]
        for index in np.flatnonzero(changed(first, row)).tolist():
            back = row.copy()
            back[index] = first[index]
            if wanted[self.forest.decide(back[None])[0]]:
                row = back
        return row


def find_alternatives(
    forest: Forest,
    terms: Terms,
    case: np.ndarray,
    most: int,
    time_limit: float | None,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> list[BestChange]:
    """Up to `most` changes to one encoded case. The last has no row if there were no more."""
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    return list(ChangeFinder(forest, terms).alternatives(case, most, budget))
