"""The cheapest change to a case: a first one from the adversary, then the proof or a better one."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF
from bornagain.model.splits import NO_SET, FlatForest
from bornagain.proof.adversary import Swarm
from bornagain.proof.branch_and_bound import FULL, PROVEN, REFUTED
from bornagain.proof.extent import Extent
from bornagain.proof.levels import Levels
from bornagain.proof.prover import Prover
from bornagain.proof.remnant import WORK, Remnant
from bornagain.questions.changes.bounding import DIAL, SAME_COST, TOLL, Quest, undercut
from bornagain.questions.changes.candidates import Candidates, Menu
from bornagain.questions.changes.descent import Errand, approach
from bornagain.questions.changes.terms import Terms, changed
from bornagain.runtime.budget import Budget, Cancel, Progress

Limit = Literal["time", "memory", "cancelled"]

_SHARES = np.array([0.25, 1.0, 0.05])  # of the greatest gain, which each step of a climb must make
# Shares of the first change's cost to search below. Work grows steeply with the cost, so these add
# little, and save much where that change is far too dear.
_RUNGS = (0.6, 1.0)


@dataclass(frozen=True, eq=False)
class Attainment:
    """The cheapest encoded `row` found, if any. Unless a limit `stopped` the search, it is proven
    that no allowed row of a wanted class is cheaper or, without a row, that there is none."""

    row: np.ndarray | None
    stopped: Limit | None = None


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

    def __call__(self, case: np.ndarray, budget: Budget) -> Attainment:
        return self._cheapest(case, np.zeros(len(case), bool), budget)

    def alternatives(self, case: np.ndarray, most: int, budget: Budget) -> Iterator[Attainment]:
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

    def _cheapest(self, case: np.ndarray, locked: np.ndarray, budget: Budget) -> Attainment:
        label = int(self.forest.decide(case[None])[0])
        wanted = self.terms.wanted(label, len(self.forest.classes))
        menu = self._candidates.menu(case, locked)
        if menu is None or not wanted.any():
            return Attainment(None)
        found = self._search(menu, wanted, budget)
        if found.row is None:
            return found
        row = self._without_needless(menu, found.row, wanted)
        return replace(found, row=self._candidates.shortened(case, row))

    def _search(self, menu: Menu, wanted: np.ndarray, budget: Budget) -> Attainment:
        row, outcome = self._approach(menu, wanted, menu.start, budget), REFUTED
        quest, splits = self._quest(menu, wanted, budget)
        if row is None:
            row, outcome = self._undercut(menu, quest, splits, math.inf, budget)
            if row is not None:
                row = self._approach(menu, wanted, self._levels.of_rows(row[None])[0], budget)
        if row is not None:
            least = menu.prices[menu.start].sum()
            cost = self.terms.prices(menu.case, row).sum() * SAME_COST
            for share in _RUNGS:
                limit = least + share * (cost - least)
                cheaper, outcome = self._undercut(menu, quest, splits, limit, budget)
                if cheaper is not None or outcome != PROVEN:
                    row = row if cheaper is None else cheaper
                    break
        if outcome == PROVEN:
            return Attainment(row)
        cut_short: Limit = "cancelled" if budget.cancelled else "time"
        return Attainment(row, "memory" if outcome == FULL else cut_short)

    def _approach(
        self, menu: Menu, wanted: np.ndarray, hint: np.ndarray, budget: Budget
    ) -> np.ndarray | None:
        best, cost = hint.astype(np.int64), np.array([np.inf])
        errand = Errand(
            menu.prices, menu.start, wanted, best, cost, np.empty(len(wanted)), budget.stop
        )
        self._swarm.mask[:] = menu.prices < np.inf
        budget.run(approach, errand, self._swarm, self._levels.trees, self.forest.scoring, _SHARES)
        return menu.values[best] if cost[0] < np.inf else None

    def _undercut(
        self, menu: Menu, quest: Quest, splits: FlatForest, limit: float, budget: Budget
    ) -> tuple[np.ndarray | None, int]:
        """The cheapest row below a limit, and the kernel's outcome. Without a limit, any row."""
        forest, work = self.forest, np.zeros(1, WORK)
        region = self._candidates.region(menu, limit - menu.prices[menu.start].sum())
        work["steps_left"], quest.limit[0] = 2**62, limit
        while True:
            scores = forest.scoring.scores
            outcome = budget.run(
                undercut,
                quest._replace(inquiry=self._inquiry(budget), first_will_do=limit == math.inf),
                Remnant(self._nodes, work, self._split_of, self._mark, self._points, scores),
                self._wishes,
                Extent.of(region, forest.flat.sets.shape[1]),
                splits,
            )
            needed = int(work["n_nodes"][0]) + 2 * len(self._split_of)
            if outcome != FULL or not self._grow(needed, budget):
                return quest.best.copy() if quest.limit[0] < limit else None, outcome

    def _quest(self, menu: Menu, wanted: np.ndarray, budget: Budget) -> tuple[Quest, FlatForest]:
        case, terms, flat = menu.case, self.terms, self.terms.flat(menu.case)
        dials = np.zeros(len(case), DIAL)
        dials["own"], dials["anchor"] = case, menu.values[menu.anchor]
        dials["rate"] = np.where(flat, 0.0, terms.rate)
        dials["fee"] = np.where(flat, terms.fee, menu.prices[menu.anchor])
        splits, prices = self._beside_candidates(menu)
        at = splits.feature
        tolls = np.zeros(len(at), TOLL)
        tolls["feature"], tolls["price"] = at, np.where(flat[at], terms.fee[at], prices)
        tolls["left"] = ~splits.passes(np.arange(len(at)), menu.values[menu.start][at])
        forest, limit, best = self.forest, np.empty(1), np.empty(len(case))
        inquiry = self._inquiry(budget)
        quest = Quest(
            tolls, dials, wanted, limit, best, False, inquiry, forest.flat, forest.scoring
        )
        return quest, splits

    def _beside_candidates(self, menu: Menu) -> tuple[FlatForest, np.ndarray]:
        """The splits, each moved up to the first candidate beyond it, and that candidate's price.

        They part the allowed values as before, but now a region's nearest corner is always allowed.
        """
        splits, feature = self._splits, self._candidates.feature
        held = np.flatnonzero((menu.prices < np.inf) & ~np.isnan(menu.values))
        rising = menu.anchor[splits.feature] < self._first_right
        place = np.searchsorted(held, self._first_right) - ~rising
        beyond = np.append(held, LEAF)[place]
        exists = (beyond != LEAF) & (feature[beyond] == splits.feature)
        values = np.where(exists, menu.values[beyond], np.where(rising, np.inf, -np.inf))
        moved = np.where(rising, np.nextafter(values, -np.inf), values)
        threshold = np.where(splits.set == NO_SET, moved, splits.threshold)
        return splits._replace(threshold=threshold), np.where(exists, menu.prices[beyond], np.inf)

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
) -> list[Attainment]:
    """Up to `most` changes to one encoded case. The last has no row if there were no more."""
    budget = Budget(time_limit, progress=progress, cancel=cancel)
    return list(ChangeFinder(forest, terms).alternatives(case, most, budget))
