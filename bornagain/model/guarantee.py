"""What is known about a tree's agreement with its forest. `text.guarantee` has the words."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal

from bornagain.model.arithmetic import Cutoff
from bornagain.model.fingerprint import fingerprint
from bornagain.model.forest import Forest
from bornagain.model.origin import Origin
from bornagain.model.record import Provenance
from bornagain.model.shares import Share

Objective = Literal["depth", "leaves", "depth-leaves"]
Orders = tuple[tuple[int, tuple[int, ...]], ...]


class Status(StrEnum):
    IDENTICAL = "identical"  # the verifier passed it, on the whole of the tree's region
    ON_DATA = "identical on the data"
    APPROXIMATE = "approximate"
    UNVERIFIED = "not verified"


@dataclass(frozen=True)
class Claim:
    """The facts behind a tree's guarantee.

    `smallest` names the objective for which the bounds met, among trees of at most `max_depth`
    levels if that is set, and that cut each feature in `orders` only in the order given there: a
    rank for each code, and lastly for the missing value. `agreement` is this tree's, if it is
    approximate.

    The rest says which forest is meant: its `fingerprint`, `vote` if that is not the model's own,
    `first_trees` as (kept, all) if some were left out, and its `cutoff` if it has one.
    The reading was not compared with the model's own `predict` if it is `from_file`, or is
    `unchecked` for another reason, which `why_unchecked` gives if `predict` failed.
    """

    status: Status = Status.UNVERIFIED
    smallest: Objective | None = None
    max_depth: int | None = None
    vote: str | None = None
    agreement: Share | None = None
    first_trees: tuple[int, int] | None = None
    from_file: bool = False
    unchecked: bool = False
    fingerprint: str | None = None
    cutoff: Cutoff | None = None
    orders: Orders = ()
    record: Provenance | None = field(default=None, compare=False)  # what it was made from
    why_unchecked: str | None = None

    @classmethod
    def about(cls, forest: Forest) -> "Claim":
        """A claim that names its forest, and says nothing yet."""
        return cls(
            vote=None if forest.own_vote else forest.vote,
            first_trees=(forest.n_trees, forest.all_trees) if forest.all_trees else None,
            from_file=forest.origin is Origin.FILE,
            unchecked=bool(forest.why_unchecked)
            or (forest.origin is Origin.UNCHECKED and not forest.checked_rows),
            why_unchecked=forest.why_unchecked,
            fingerprint=fingerprint(forest),
            cutoff=forest.cutoff,
        )

    def only(self, status: Status) -> "Claim":
        """A claim about the same forest that says no more than `status`."""
        return replace(
            self, status=status, smallest=None, max_depth=None, agreement=None, orders=()
        )
