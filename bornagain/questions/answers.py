"""The answers to one question for all rows of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from bornagain.model.guarantee import Claim
from bornagain.runtime.attached import Pickled

Result = TypeVar("Result")


@dataclass(frozen=True, repr=False, eq=False)
class Answers(Pickled, Sequence[Result]):
    """One result per row, in order, and the rows' `labels` in their table.

    `claim` says which forest is meant. Unless `complete`, the run was stopped before some rows.
    """

    results: tuple[Result, ...]
    labels: tuple[Any, ...]
    claim: Claim
    complete: bool = True

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, place: Any) -> Any:
        return self.results[place]
