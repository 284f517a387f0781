"""What a conversion returns."""

from dataclasses import dataclass

from bornagain.conversion.attempts import MORE, Attempt, Limit, Remedy, remedies_for
from bornagain.model.guarantee import Objective, Status
from bornagain.model.tree import Tree
from bornagain.runtime.attached import Pickled

READABLE_LEAVES = 2000


@dataclass(frozen=True)
class Result(Pickled):
    """A tree, and what is known about it.

    `lower_bound` is on the first objective: no identical tree does better. `method` is the one that
    made the tree, and `attempts` are the stronger ones that failed. `stopped` is the limit that cut
    the conversion short, if any. `convert` puts all this into words in `summary`.

    `n_trees` were converted. The `wide` features have too many categories for a proof of
    "smallest". An `unfinished` approximate tree was stopped while it was grown or checked.
    """

    tree: Tree
    method: str
    objective: Objective
    lower_bound: int | None = None
    stopped: Limit | None = None
    seconds: float = 0.0
    summary: str = ""
    attempts: tuple[Attempt, ...] = ()
    n_trees: int = 0
    wide: tuple[str, ...] = ()
    unfinished: bool = False

    @property
    def faithful(self) -> bool:
        """Whether the tree is proven identical, on the whole space or on all of `within`."""
        return self.tree.claim.status is Status.IDENTICAL

    @property
    def optimal(self) -> bool:
        """Whether it is also proven smallest for the objective."""
        return self.tree.claim.smallest is not None

    @property
    def agreement(self) -> float | None:
        """For an approximate tree, the share of rows on which it matches the forest.

        They are the test rows, or else training rows that the tree was not grown on.
        """
        share = self.tree.claim.agreement
        return None if share is None else share.value

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        """What would give a stronger result, or a tree that can be read."""
        too_large = self.faithful and self.tree.n_leaves > READABLE_LEAVES
        return self._for_a_stronger_claim() + ((Remedy.PRUNING,) if too_large else ())

    def _for_a_stronger_claim(self) -> tuple[Remedy, ...]:
        if self.optimal:
            return ()
        if self.tree.claim.status is Status.UNVERIFIED:
            return (Remedy.MORE_TIME,)
        if self.attempts or not self.faithful:
            late = self.unfinished and self.stopped == "time"
            return tuple(dict.fromkeys(remedies_for(self.attempts) + (Remedy.MORE_TIME,) * late))
        if self.wide:
            return Remedy.FEWER_CATEGORIES, Remedy.REGION
        if self.stopped is None and self.method != "exact":
            return (Remedy.EXACT_METHOD,)
        more = (MORE[self.stopped],) if self.stopped in MORE else ()
        return (*more, Remedy.SMALLER_FOREST, Remedy.REGION)
