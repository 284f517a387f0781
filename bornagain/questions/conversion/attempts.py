"""What was tried and did not give a tree, why not, and what would help."""

from dataclasses import dataclass
from enum import StrEnum

from bornagain.model.verdict import StopReason


class Stage(StrEnum):
    GRID = "grid"
    ESTIMATE = "estimate"
    DIAGRAM = "diagram"
    DEPTH = "depth"  # the search for any tree within `max_depth`
    READOUT = "readout"
    SAMPLING = "sampling"
    VERIFYING = "verifying"


class Obstacle(StrEnum):
    TIME = "time"
    MEMORY = "memory"
    CANCELLED = "cancelled"
    TOO_SLOW = "too slow"  # given up early: at its pace, it would not end within the time limit
    GIVEN_UP = "given up"  # by "auto", after a fixed amount of work
    TOO_LARGE = "too large"
    NOT_FOUND = "not found"  # by a search that cannot prove that there is none


class Remedy(StrEnum):
    MORE_TIME = "more time"
    MORE_MEMORY = "more memory"
    SMALLER_FOREST = "smaller forest"
    REGION = "region"
    FEWER_CATEGORIES = "fewer categories"
    EXACT_METHOD = "exact method"
    LONGER_SEARCH = "longer search"
    DATA = "data"
    APPROXIMATE_METHOD = "approximate method"
    PRUNING = "pruning"


_LIMITS: dict[Obstacle, StopReason] = {
    Obstacle.TIME: "time",
    Obstacle.TOO_SLOW: "time",
    Obstacle.MEMORY: "memory",
    Obstacle.CANCELLED: "cancelled",
}
MORE: dict[StopReason | None, Remedy] = {"time": Remedy.MORE_TIME, "memory": Remedy.MORE_MEMORY}


@dataclass(frozen=True)
class Attempt:
    """A step that failed. `size` is the leaves that were too many, or the depth that was sought."""

    stage: Stage
    obstacle: Obstacle
    size: int | None = None

    @property
    def limit(self) -> StopReason | None:
        """The caller's limit that ended it, if one did."""
        return _LIMITS.get(self.obstacle)


def remedies_for(attempts: tuple[Attempt, ...]) -> tuple[Remedy, ...]:
    more = [MORE[limit] for limit in MORE if any(each.limit == limit for each in attempts)]
    if any(each.obstacle is Obstacle.GIVEN_UP for each in attempts):
        more.append(Remedy.LONGER_SEARCH)
    return (Remedy.SMALLER_FOREST, Remedy.REGION, *more)
