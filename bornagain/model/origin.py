"""Where a forest came from, and so how far its reading has been checked."""

from enum import StrEnum
from typing import Any, Protocol

from bornagain.runtime.budget import Budget


class Origin(StrEnum):
    """The verifier proves a tree against the forest as it was read. This speaks for the reading."""

    MODEL = "model"  # a fitted object, whose own `predict` agreed on and beside the thresholds
    TRAINING = "training"  # trained here, and checked in the same way
    FILE = "file"  # a model file, which is never run
    UNCHECKED = "unchecked"  # anything else, such as an object whose `predict` fails


class ModelLink(Protocol):
    """A forest's way back to the model that it was read from. It is never pickled."""

    def for_types(self, columns: Any) -> Any:
        """The whole forest for a DataFrame of the features, if their number types change it."""

    def check(self, domain: Any, data: Any, budget: Budget | None) -> int:
        """Compare the reading with the model on users' rows. Returns how many were compared."""
