"""Rules: regions in which a forest provably gives one class."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np

from bornagain.model.features import Domain, Label
from bornagain.model.guarantee import Claim
from bornagain.model.region import LARGEST, Region
from bornagain.model.rows import encode
from bornagain.runtime.attached import Pickled
from bornagain.runtime.errors import BornAgainError

NO_RULE = -1


@dataclass(frozen=True)
class Rule(Pickled):
    """The forest is proven to give `prediction` on all of `region`."""

    prediction: Label
    region: Region

    @property
    def ranges(self) -> dict[str, Any]:
        """The features that matter, as `within` takes them. All others may take any value."""
        ranges: dict[str, Any] = {}
        for index in self.region.narrowed:
            feature, span = self.region.domain.features[index], self.region.spans[index]
            if not span.has_values:
                ranges[feature.name] = math.nan
            elif span.codes is not None:
                categories = [feature.categories[code] for code in sorted(span.codes)]
                ranges[feature.name] = categories + [math.nan] * span.missing
            else:
                ends = (span.low, span.high)
                ranges[feature.name] = tuple(None if abs(end) == LARGEST else end for end in ends)
        return ranges


@dataclass(frozen=True)
class Reach:
    """How many rows of the data that rules were made for lie where. Only their region counts."""

    by_class: tuple[int, ...]  # all those rows, by the forest's class
    inside: tuple[int, ...]  # per rule
    added: tuple[int, ...]  # per rule: inside it, and inside no rule before it


@dataclass(frozen=True, repr=False)
class Rules(Pickled):
    """A list of rules inside `region`, each adding the most rows to those before it.

    Rules can overlap, but never disagree. `claim` says which forest is meant. `stopped` names the
    limit that ended the search for a better list, if one did: every rule is proven all the same.
    """

    rules: tuple[Rule, ...]
    classes: tuple[Label, ...]
    region: Region
    claim: Claim
    reach: Reach
    max_features: int | None = None
    stopped: Literal["time", "cancelled"] | None = None

    def __repr__(self) -> str:
        added, n_rows = sum(self.reach.added), sum(self.reach.by_class)
        return f"<Rules: {len(self)} proven, covering {added:,} of {n_rows:,} rows of the data>"

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    @overload
    def __getitem__(self, place: int) -> Rule: ...
    @overload
    def __getitem__(self, place: slice) -> tuple[Rule, ...]: ...
    def __getitem__(self, place: int | slice) -> Rule | tuple[Rule, ...]:
        return self.rules[place]

    @property
    def domain(self) -> Domain:
        return self.region.domain

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class, as objects in the model's labels. None where no rule applies."""
        answers = np.array([*(rule.prediction for rule in self), None], object)
        return answers[self.apply(self._encode(X))]

    def coverage(self, X: Any) -> float:
        """The share of the rows of `X` to which a rule applies."""
        if not len(rows := self._encode(X)):
            raise BornAgainError("The data has no rows.")
        return float(np.mean(self.apply(rows) != NO_RULE))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        """The position of the first rule that covers each encoded row, or NO_RULE."""
        places = np.full(len(rows), NO_RULE)
        for place, rule in reversed(list(enumerate(self))):
            places[rule.region.contains(rows)] = place
        places[np.isnan(rows[:, ~self.domain.missing]).any(axis=1)] = NO_RULE
        return places

    def _encode(self, X: Any) -> np.ndarray:
        return encode(self.domain, X, np.ones(len(self.domain), bool))
