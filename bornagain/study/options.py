"""The choices with which a study is converted."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from bornagain.model.guarantee import Objective

Role = Literal["main", "pruned", "heuristic"]
WithinItems = tuple[tuple[str, Any], ...]  # the items of `within`


@dataclass(frozen=True)
class Options:
    """The visitor's choices for converting. `prune` names the tree that is pruned."""

    objective: Objective = "depth"
    heuristic: str = "sampling"
    prune: Role = "main"
    time_limit: float = 30
    max_leaves: int = 32
    within: WithinItems = ()

    @property
    def bounds_of(self) -> str:
        """What a search's live bounds count."""
        return "leaves" if self.objective == "leaves" else "depth"


@dataclass(frozen=True)
class Request:
    """All that one conversion of a study depends on."""

    method: str
    objective: Objective
    time_limit: float
    within: WithinItems
    max_leaves: int = Options.max_leaves

    def arguments(self) -> dict[str, Any]:
        """As `convert` takes them."""
        arguments = asdict(self)
        within = arguments.pop("within")
        return arguments | ({"within": dict(within)} if within else {})
