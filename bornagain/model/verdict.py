"""How a search for a proof ends: with a verdict, and perhaps at one of the caller's limits."""

from enum import Enum

from bornagain.runtime.budget import StopReason

__all__ = ["StopReason", "Verdict"]


class Verdict(Enum):
    """What is known about a claim. Compare it with `is`: it has no truth value.

    Public results give it as True, False or None, in attributes such as `holds` and `equivalent`.
    """

    PROVEN = True
    REFUTED = False
    UNDECIDED = None

    @property
    def holds(self) -> bool | None:
        return self.value

    def __bool__(self) -> bool:
        raise TypeError("A verdict has three values. Compare it with one of them.")
