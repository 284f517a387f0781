"""The student's turn: cut until every region is of one class."""

from dataclasses import dataclass, replace

from bornagain.lesson.grid import Corners, Cut
from bornagain.lesson.optimum import Optimum
from bornagain.lesson.plan import Plan
from bornagain.runtime.errors import BornAgainError


@dataclass(frozen=True, eq=False)
class Game:
    optimum: Optimum
    plan: Plan

    @classmethod
    def start(cls, optimum: Optimum) -> "Game":
        return cls(optimum, Plan(optimum.grid))

    @property
    def moves(self) -> list[tuple[Corners, Cut]]:
        """Every cut that may be made now. There is none once the tree is identical."""
        return [(region, cut) for region in self.plan.mixed for cut in region.cuts()]

    def play(self, region: Corners, cut: Cut) -> "Game":
        if (region, cut) not in self.moves:
            raise BornAgainError("Pick a hyperplane inside a region that still has two classes.")
        return replace(self, plan=self.plan.with_cut(region, cut))

    def undo(self) -> "Game":
        return replace(self, plan=replace(self.plan, cuts=dict(list(self.plan.cuts.items())[:-1])))

    def reachable_depth(self) -> int:
        """The least depth of any tree that keeps the cuts made so far."""
        return max(
            depth + self.optimum.least_depth(region) for region, depth in self.plan.leaves.items()
        )

    def reachable_leaves(self) -> int:
        """The fewest leaves of any tree that keeps the cuts made so far."""
        return int(sum(map(self.optimum.fewest_leaves, self.plan.leaves)))

    def hint(self) -> tuple[Corners, Cut]:
        """A move towards the least depth still possible, and then the fewest leaves."""
        region = self.plan.mixed[0]
        cut = self.optimum.best_cut(region, self.reachable_depth() - self.plan.leaves[region])
        assert cut is not None
        return region, cut
