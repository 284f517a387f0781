"""The claims that can be made about one feature."""

from enum import StrEnum
from typing import Any, NamedTuple

from bornagain.model.features import Feature


class Relation(StrEnum):
    IGNORES = "ignores"
    RISES = "rises_with"
    FALLS = "falls_with"


class Hypothesis(NamedTuple):
    """A claim to audit. `feature` and `toward` are positions among the forest's own."""

    relation: Relation
    feature: int
    toward: int

    def refuted_by(self, lower: Any, higher: Any) -> Any:
        """Whether the classes at a lower and at a higher value of the feature refute it."""
        if self.relation is Relation.IGNORES:
            return lower != higher
        before, after = (lower, higher) if self.relation is Relation.RISES else (higher, lower)
        return (before == self.toward) & (after != self.toward)


def has_order(feature: Feature) -> bool:
    """Whether "more" means something: a number, ordinal categories, or false and true."""
    return not feature.unordered or feature.categories in ((False, True), ("False", "True"))
