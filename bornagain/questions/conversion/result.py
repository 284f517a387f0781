"""What a conversion returns, and what it raises when it finds no tree."""

from dataclasses import dataclass

from bornagain.model.guarantee import Objective, Status
from bornagain.model.tree import Tree
from bornagain.model.verdict import StopReason
from bornagain.questions.conversion import text
from bornagain.questions.conversion.attempts import MORE, Attempt, Remedy, remedies_for
from bornagain.runtime.errors import LimitError
from bornagain.runtime.pickling import Pickled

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
    stopped: StopReason | None = None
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


class NoTreeError(LimitError):
    """No identical tree was found. `instead` is what would give an approximate one."""

    def __init__(self, *attempts: Attempt) -> None:
        super().__init__(*attempts)
        self.attempts = attempts
        self.instead: Remedy | None = None

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return remedies_for(self.attempts) + ((self.instead,) if self.instead else ())

    def __str__(self) -> str:
        return text.no_tree_text(self)
