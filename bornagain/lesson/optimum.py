"""The smallest identical trees of a grid, for each of the paper's objectives."""

import math

from bornagain.lesson.grid import CellTable, Corners, Cut
from bornagain.lesson.plan import Plan


class Optimum:
    """The recursion for leaves, memoised on the region and on the depth that is still allowed.

    It gives both objectives, since the least depth is the smallest limit that any tree fits.
    """

    def __init__(self, grid: CellTable) -> None:
        self.grid = grid
        self._memo: dict[tuple[Corners, float], tuple[float, Cut | None]] = {}

    def fewest_leaves(self, region: Corners, allowed: float = math.inf) -> float:
        """The fewest leaves of a tree at most `allowed` deep. Infinite if there is no such tree."""
        return self._best(region, allowed)[0]

    def least_depth(self, region: Corners, most_leaves: float = math.inf) -> int:
        """The least depth of a tree with at most so many leaves, which must be possible."""
        depth = 0
        while (leaves := self.fewest_leaves(region, depth)) > most_leaves or leaves == math.inf:
            depth += 1
        return depth

    def best_cut(self, region: Corners, allowed: float = math.inf) -> Cut | None:
        return self._best(region, allowed)[1]

    def with_least_depth(self) -> Plan:
        """The least depth, and then the fewest leaves."""
        return self.plan(self.least_depth(self.grid.whole))

    def with_fewest_leaves(self) -> Plan:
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
            region, allowed = pending.pop()
            if cut := self.best_cut(region, allowed):
                cuts[region] = cut
                pending += [(side, allowed - 1) for side in region.split(cut)]
        return Plan(self.grid, cuts)

    def _best(self, region: Corners, allowed: float) -> tuple[float, Cut | None]:
        if (region, allowed) not in self._memo:
            self._memo[region, allowed] = self._search(region, allowed)
        return self._memo[region, allowed]

    def _search(self, region: Corners, allowed: float) -> tuple[float, Cut | None]:
        if self.grid.homogeneous(region):
            return 1, None
        fewest, best = math.inf, None
        for cut in region.cuts() if allowed else ():
            leaves = sum(self.fewest_leaves(side, allowed - 1) for side in region.split(cut))
            if leaves < fewest:
                fewest, best = leaves, cut
        return fewest, best
