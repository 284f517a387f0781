"""Where a forest came from, and so how far its reading has been checked."""

from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from bornagain.runtime.budget import Budget


class Origin(StrEnum):
    """How the reading of a model was checked. Proofs are only about the forest as it was read."""

    MODEL = "model"  # a fitted object, whose own `predict` agreed on and beside the thresholds
    TRAINING = "training"  # trained here, and checked in the same way
    FILE = "file"  # a model file, which is never run
    UNCHECKED = "unchecked"  # anything else, such as an object whose `predict` fails


class Compared(NamedTuple):
    """On how many rows a forest agreed with its model, and why the model could not be asked."""

    n_rows: int = 0
    failure: str | None = None


class ModelLink(Protocol):
    """A forest's link to the model that it was read from. It is never pickled."""

    def for_types(self, columns: Any) -> Any:
        """The whole forest for a DataFrame of the features, if their number types change it."""

    def check(self, forest: Any, data: Any, budget: Budget | None) -> Compared:
        """Compare a forest with the model on users' rows. A difference raises an error."""
