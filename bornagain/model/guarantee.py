"""What is known about a tree's agreement with its forest. `wording.guarantee` has the words."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from bornagain.model.shares import Share

Objective = Literal["depth", "leaves", "depth-leaves"]


class Status(StrEnum):
    IDENTICAL = "identical"  # the verifier passed it, on the whole of the tree's region
    ON_DATA = "identical on the data"
    APPROXIMATE = "approximate"
    UNVERIFIED = "not verified"


@dataclass(frozen=True)
class Claim:
    """The facts behind a tree's guarantee.

    `smallest` names the objective for which the bounds met, among trees of at most `max_depth`
    levels if that is set. `agreement` is this tree's, if it is approximate.

    The rest says which forest is meant, where that is not simply the user's model: `vote` if it is
    not the model's own, `first_trees` as (kept, all) if some were left out, and `from_file` if the
    model could not be run to check how it was read.
    """

    status: Status = Status.UNVERIFIED
    smallest: Objective | None = None
    max_depth: int | None = None
    vote: str | None = None
    agreement: Share | None = None
    first_trees: tuple[int, int] | None = None
    from_file: bool = False

    def only(self, status: Status) -> "Claim":
        """A claim about the same forest that says no more than `status`."""
        return Claim(status, vote=self.vote, first_trees=self.first_trees, from_file=self.from_file)
