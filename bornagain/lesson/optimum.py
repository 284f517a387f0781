"""The smallest faithful trees of a grid, for each of the paper's objectives."""

import math

from bornagain.lesson.grid import CellTable, Corners, Cut
from bornagain.lesson.plan import Plan


class Optimum:
    """The recursion for leaves, memoised on the region and on the depth that is still allowed.

    Both objectives come out of it: the least depth is the least allowance that any tree fits.
    """

    def __init__(self, grid: CellTable) -> None:
        self.grid = grid
        self._memo: dict[tuple[Corners, float], tuple[float, Cut | None]] = {}

    def fewest_leaves(self, box: Corners, allowed: float = math.inf) -> float:
        """The fewest leaves of a tree at most `allowed` deep. Infinite if there is no such tree."""
        return self._best(box, allowed)[0]

    def least_depth(self, box: Corners, most_leaves: float = math.inf) -> int:
        """The least depth of a tree with at most so many leaves, which must be possible."""
        depth = 0
        while (leaves := self.fewest_leaves(box, depth)) > most_leaves or leaves == math.inf:
            depth += 1
        return depth

    def best_cut(self, box: Corners, allowed: float = math.inf) -> Cut | None:
        return self._best(box, allowed)[1]

    def shallowest(self) -> Plan:
        """The least depth, and then the fewest leaves."""
        return self.plan(self.least_depth(self.grid.whole))

    def leanest(self) -> Plan:
        """The fewest leaves, and then the least depth."""
        whole = self.grid.whole
        return self.plan(self.least_depth(whole, self.fewest_leaves(whole)))

    def objectives_disagree(self) -> bool:
        """Whether no tree has both the least depth and the fewest leaves."""
        whole = self.grid.whole
        return self.fewest_leaves(whole, self.least_depth(whole)) > self.fewest_leaves(whole)

    def plan(self, allowed: int) -> Plan:
        cuts, pending = {}, [(self.grid.whole, allowed)]
        while pending:
            box, allowed = pending.pop()
            if cut := self.best_cut(box, allowed):
                cuts[box] = cut
                pending += [(side, allowed - 1) for side in box.split(cut)]
        return Plan(self.grid, cuts)

    def _best(self, box: Corners, allowed: float) -> tuple[float, Cut | None]:
        if (box, allowed) not in self._memo:
            self._memo[box, allowed] = self._search(box, allowed)
        return self._memo[box, allowed]

    def _search(self, box: Corners, allowed: float) -> tuple[float, Cut | None]:
        if self.grid.homogeneous(box):
            return 1, None
        fewest, best = math.inf, None
        for cut in box.cuts() if allowed else ():
            leaves = sum(self.fewest_leaves(side, allowed - 1) for side in box.split(cut))
            if leaves < fewest:
                fewest, best = leaves, cut
        return fewest, best
