"""Rules: regions in which a forest provably gives one class."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np

from bornagain.model.dummies import dummy_positions
from bornagain.model.features import Domain, Label
from bornagain.model.guarantee import Claim
from bornagain.model.matching import has_names
from bornagain.model.region import LARGEST, Region
from bornagain.model.rows import (
    as_frame,
    encode,
    feature_columns,
    refuse_near_thresholds,
    unseen_in,
)
from bornagain.model.verdict import StopReason
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.pickling import Pickled

NO_RULE = -1
UNSEEN = -1.0  # in place of a category's code


@dataclass(frozen=True, repr=False)
class Rule(Pickled):
    """The forest is proven to give `prediction` on all of `region`."""

    prediction: Label
    region: Region

    def __repr__(self) -> str:
        from bornagain.questions.rules.text import rule_repr

        return rule_repr(self)

    def __str__(self) -> str:
        from bornagain.questions.rules.text import rule_str

        return rule_str(self)

    @property
    def ranges(self) -> dict[str, Any]:
        """The features that matter, as `within` takes them. All others may take any value."""
        ranges: dict[str, Any] = {}
        for index in self.region.narrowed:
            feature, span = self.region.domain.features[index], self.region.spans[index]
            if not span.has_values:
                ranges[feature.name] = math.nan
            elif span.codes is not None:
                categories = [feature.values[code] for code in sorted(span.codes)]
                ranges[feature.name] = categories + [math.nan] * span.missing
            else:
                ends = (span.low, span.high)
                ranges[feature.name] = tuple(None if abs(end) == LARGEST else end for end in ends)
        return ranges

    def _repr_html_(self) -> str:
        from bornagain.questions.rules.html import rule_in_notebook

        return rule_in_notebook(self)


@dataclass(frozen=True)
class Reach:
    """The counts of the rows that rules were chosen for. Only rows in their region are counted.

    If there was no time for all those rows, the counts are of a sample of `sampled_from` rows.
    """

    by_class: tuple[int, ...]  # all those rows, by the forest's class
    inside: tuple[int, ...]  # per rule
    added: tuple[int, ...]  # per rule: inside it, and inside no rule before it
    sampled_from: int | None = None


@dataclass(frozen=True, repr=False)
class Rules(Pickled):
    """A list of rules inside `region`, each adding the most rows to those before it.

    Rules can overlap, but never disagree. `claim` says which forest is meant. `stopped` names the
    limit that ended the search for a better list, if one did: every rule is proven all the same.
    `gave_up` says that the search ended early because it was covering almost no rows.
    """

    rules: tuple[Rule, ...]
    classes: tuple[Label, ...]
    region: Region
    claim: Claim
    reach: Reach
    max_features: int | None = None
    stopped: StopReason | None = None
    gave_up: bool = False

    def __repr__(self) -> str:
        added, n_rows = sum(self.reach.added), sum(self.reach.by_class)
        rows = "sampled rows" if self.reach.sampled_from else "rows of the data"
        return f"<Rules: {len(self)} proven, covering {added:,} of {n_rows:,} {rows}>"

    def __str__(self) -> str:
        from bornagain.questions.rules.text import rules_str

        return rules_str(self)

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

    @property
    def required(self) -> list[int]:
        """The positions of the `required_features`."""
        regions = (self.region, *(rule.region for rule in self))
        return sorted({index for region in regions for index in region.narrowed})

    @property
    def required_features(self) -> tuple[str, ...]:
        """The columns that rows need: those that the rules test. Others are checked if given."""
        return tuple(self.domain.names[index] for index in self.required)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class, as objects. None where no rule applies, as outside the domain."""
        answers = np.array([*(rule.prediction for rule in self), None], object)
        return answers[self.apply(self.encode(X))]

    def coverage(self, X: Any) -> float:
        """The share of the rows of `X` to which a rule applies."""
        if not len(rows := self.encode(X)):
            raise BornAgainError("The data has no rows.")
        return float(np.mean(self.apply(rows) != NO_RULE))

    def apply(self, rows: np.ndarray) -> np.ndarray:
        """The position of the first rule that covers each encoded row, or NO_RULE."""
        places = np.full(len(rows), NO_RULE)
        for place, rule in reversed(list(enumerate(self))):
            places[rule.region.contains(rows)] = place
        places[np.isnan(rows[:, ~self.domain.missing]).any(axis=1)] = NO_RULE
        categorical = [bool(feature.categories) for feature in self.domain.features]
        places[(rows[:, categorical] == UNSEEN).any(axis=1)] = NO_RULE
        return places

    def encode(self, X: Any) -> np.ndarray:
        """Encoded rows, in which a category that the forest refuses is UNSEEN.

        A feature that no rule tests is 0 if the table lacks it.
        """
        domain, given = self.domain, sorted({*self.required, *features_in(self.domain, X)})
        frame, allowed = feature_columns(domain, X, given), np.ones(len(domain), bool)
        unseen = {
            index: found
            for index, (_, column) in zip(given, frame.items(), strict=True)
            if domain.features[index].categories
            and (found := unseen_in(domain.features[index], column)).any()
        }
        rows = encode(domain, X, allowed, set(given) - set(unseen))
        for index, found in unseen.items():
            rows[~found, index] = encode(domain, frame[~found], allowed, [index])[:, index]
            rows[found, index] = UNSEEN
        spans = [
            (index, rule.region.spans[index]) for rule in self for index in rule.region.narrowed
        ]
        bounds = np.array([(i, end) for i, span in spans for end in (span.low, span.high)])
        refuse_near_thresholds(domain, X, *bounds.reshape(-1, 2).T)
        return rows

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        data: Any = None,
        labels: Any = None,
        class_names: Any = None,
        rows: bool = False,
    ) -> None:
        """Write the rules in the format that the file's ending names; `load_rules` reads ".json".

        The others are .html (a report), .txt, .csv, .py and .sql. Figures are counted on `data`, or
        else on the rows that the rules were chosen for. True `labels` add the accuracy of each
        rule. `class_names` are as in `Tree.save`. So is `rows`, but no format of rules shows a row.
        """
        from bornagain.questions.rules.formats import save

        save(self, path, data=data, labels=labels, class_names=class_names, rows=rows)

    def _repr_html_(self) -> str:
        from bornagain.questions.rules.html import rules_in_notebook

        return rules_in_notebook(self)


def features_in(domain: Domain, data: Any) -> list[int]:
    """The features that some rows have columns for. Rows without names must have all."""
    titles = as_frame(data).columns if domain.named and not hasattr(data, "tocsr") else ()
    if not has_names(titles):
        return list(range(len(domain)))
    by_name = (index for title in titles if (index := domain.find(title)) is not None)
    return sorted({*by_name, *dummy_positions(domain, titles)})


@dataclass(frozen=True, repr=False)
class Reason(Rule):
    """A rule around one row: the forest is proven to give `prediction` on all of `region`.

    It is short, but not proven shortest. `ranking` lists its features, first the one without whose
    condition the adversary turned the vote furthest. `rounded` is the part of `region` that is
    printed: it holds the row, and its bounds have few digits. `stopped` names the limit that cut
    the search short, and so may have left the reason longer. `about` says which forest is meant.
    """

    ranking: tuple[int, ...] = field(default=(), compare=False)
    rounded: Region | None = field(default=None, compare=False)
    stopped: StopReason | None = field(default=None, compare=False)
    about: Claim | None = field(default=None, compare=False)

    @property
    def ranges(self) -> dict[str, Any]:
        """The features that matter, the most first, as `within` takes them."""
        ranges, names = super().ranges, self.region.domain.names
        return {names[index]: ranges[names[index]] for index in self.ranking} or ranges
