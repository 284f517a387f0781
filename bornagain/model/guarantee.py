"""What is known about a tree's agreement with its forest, and the words for it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from bornagain.model.region import Region
from bornagain.runtime.phrases import percent

Objective = Literal["depth", "leaves", "depth-leaves"]

_SMALLER = {
    "depth": "is shallower",
    "leaves": "has fewer leaves",
    "depth-leaves": "is shallower, or as shallow with fewer leaves",
}


class Status(StrEnum):
    IDENTICAL = "identical"  # the verifier passed it, on the whole of the tree's region
    ON_DATA = "identical on the data"
    APPROXIMATE = "approximate"
    UNVERIFIED = "not verified"


@dataclass(frozen=True)
class Claim:
    """The facts behind a tree's guarantee.

    `smallest` names the objective for which the bounds met, among trees of at most `max_depth`
    levels if that is set. `vote` is set only if it is not the model's own. `agreement` was measured
    on `held_out` rows that the tree was not grown on.
    """

    status: Status = Status.UNVERIFIED
    smallest: Objective | None = None
    max_depth: int | None = None
    vote: str | None = None
    agreement: float | None = None
    held_out: int | None = None

    def label(self, region: Region) -> str:
        """The guarantee in the words that every part of the product uses."""
        label = self.status.capitalize()
        notes = [f"{self.vote} vote"] if self.vote else []
        if self.status is Status.IDENTICAL:
            if region.narrowed:
                label += " within a region"
            if self.smallest:
                label += ", proven smallest"
                notes += self._among(region)
        return f"{label} ({'; '.join(notes)})" if notes else label

    def meaning(self, region: Region) -> str:
        """What the label means and how it was checked, in a sentence or two."""
        forest = f"the forest's {self.vote} vote" if self.vote else "the forest"
        if self.status is Status.ON_DATA:
            return (
                f"The tree gives the same class as {forest} on every row it was pruned with. "
                "Elsewhere it may differ."
            )
        if self.status is Status.UNVERIFIED:
            return f"The tree was built to match {forest}, but the check did not finish."
        if self.status is Status.APPROXIMATE:
            if self.agreement is None:
                return f"The tree may differ from {forest}. Its agreement has not been measured."
            return (
                f"The tree agreed with {forest} on {percent(self.agreement, 1)} of "
                f"{self.held_out:,} rows that it was not grown on."
            )
        where = "every input in its region" if region.narrowed else "every possible input"
        text = f"An independent check proved that the tree matches {forest} on {where}."
        if self.smallest:
            smaller = _SMALLER[self.smallest] + self.scope(region)
            text += f" The search proved that no such tree {smaller}."
        return text

    def scope(self, region: Region) -> str:
        """Among which trees this one is smallest, in brackets, or "" if among all."""
        return "".join(f" ({note})" for note in self._among(region))

    def _among(self, region: Region) -> list[str]:
        limits = []
        if self.max_depth is not None:
            limits.append(f"of depth at most {self.max_depth}")
        if any(span.missing and span.has_values for span in region.spans):
            limits.append("with missing values ordered first")
        if any(len(span.codes or ()) > 1 for span in region.spans):
            limits.append("over the encoded category columns")
        return [f"among trees {', '.join(limits)}"] if limits else []
