"""A model's trees on its own input columns, and the parts that its readers share."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.input_types import InputTypes
from bornagain.model.nodes import Nodes
from bornagain.model.outputs import VALUE, is_regressor
from bornagain.readers.codings import Coding, closed_where_needed, coded
from bornagain.readers.columns import Column, Step
from bornagain.readers.limits import within_limit
from bornagain.readers.rewriting import on_features
from bornagain.readers.stored.records import scalars
from bornagain.readers.thresholds import last_passing
from bornagain.runtime.errors import BornAgainError


@dataclass(frozen=True)
class Ensemble:
    """A forest, and what its library does to the input before any tree sees it.

    `missing_ranges` gives, for some columns, the lowest and highest number that counts as missing.
    Except in a CSR matrix, a number no further from zero than `dense_zero` counts as zero.
    The flags are about a sparse matrix, which a Pipeline may pass on: whether the zeros that it
    leaves out count as missing, and whether it may hold NaN. `rounds_integers` says that an array
    of integers becomes float32.

    `codings` number the columns that the model takes for categories. The sets in the forest's nodes
    hold those numbers, and become categories only in `alone` or `behind`.
    """

    forest: Forest
    missing_ranges: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    dense_zero: float = 0.0
    absent_is_missing: bool = False
    sparse_missing: bool = False
    rounds_integers: bool = False
    codings: Mapping[int, Coding] = field(default_factory=dict)

    def alone(self) -> Forest:
        """The forest of a model that takes the user's rows as they are."""
        input_types = InputTypes(
            "missing" if self.absent_is_missing else "zero",
            "float32" if self.rounds_integers else "exact",
        )
        domain = replace(self.forest.domain, input_types=input_types)
        if not (self.missing_ranges or self.codings):
            return replace(self._on_dense_rows(), domain=domain)
        return self._rewritten(*self._coded([Column(i) for i in range(len(domain))], domain))

    def behind(self, columns: Sequence[Column], domain: Domain) -> Forest:
        """The forest of this model behind preprocessing that turns `domain` into `columns`."""
        if (n_columns := sum(not column.unused for column in columns)) != len(self.forest.domain):
            raise BornAgainError(
                f"The Pipeline's steps give {n_columns} columns, but its model takes "
                f"{len(self.forest.domain)}. Fit the Pipeline as a whole."
            )
        return self._rewritten(
            *self._coded(columns, replace(domain, input_types=self._input_types(columns)))
        )

    def _coded(self, given: Sequence[Column], domain: Domain) -> tuple[list[Column], Domain]:
        """The columns after the model's own numbering of categories, and their features."""
        columns, features = list(given), list(domain.features)
        for index, coding in self.codings.items():
            at = columns[index].feature
            if columns[index].steps:  # the user's own column does not reach the model
                coding = replace(coding, held_as=None)
            columns[index], features[at] = coded(columns[index], features[at], coding, "model")
        return columns, replace(domain, features=tuple(features))

    def _input_types(self, columns: Sequence[Column]) -> InputTypes:
        scaled = [column for column in columns if column.scaled and not column.encoded]
        offsets = {c.feature: c.offset for c in sorted(scaled, key=lambda column: column.offset)}
        floors = [(c.feature, c.floor) for c in columns if c.floor is not None]
        keeps_integers = not any(column.floats for column in columns if not column.unused)
        return InputTypes(
            "unknown" if self.absent_is_missing or any(c.skips_absent for c in columns) else "zero",
            "unknown" if self.rounds_integers and keeps_integers else "exact",
            tuple(sorted(offsets.items())),
            floors=tuple(dict(sorted(floors)).items()),
        )

    def _rewritten(self, columns: Sequence[Column], domain: Domain) -> Forest:
        routes, seen, routed, with_gaps = [True] * len(domain), [], [], set()
        for index, column in enumerate(columns):
            if column.unused:  # these come last
                routes[column.feature] &= column.takes_missing()
                routed.append(True)
                continue
            takes_nan = self.forest.routes_missing[index] and (
                self.sparse_missing or not column.sparse
            )
            value = column.missing_value
            routed.append(takes_nan)
            routes[column.feature] &= value is not None and (takes_nan or not math.isnan(value))
            reaches_trees = value is not None and math.isnan(value)
            zeros_count = column.sparse and self.absent_is_missing
            if self.forest.domain.features[index].missing and reaches_trees and not zeros_count:
                with_gaps.add(column.feature)
            if column.floor is not None and not takes_nan:
                column = column.then(Step(_lowest_if_undefined))
            if zeros_count:
                column = column.missing_between(0.0, 0.0)
            if index in self.missing_ranges:
                column = column.missing_between(*self.missing_ranges[index])
            seen.append(column)
        domain = domain.changed(with_gaps, missing=True)
        domain = domain.changed(np.flatnonzero(np.logical_not(routes)).tolist(), missing=False)
        is_csr = columns[0].sparse and not columns[0].csc
        forest = self.forest if is_csr else self._on_dense_rows()
        return on_features(
            forest, seen, closed_where_needed(domain, columns, routed), tuple(routes)
        )

    def _on_dense_rows(self) -> Forest:
        if not self.dense_zero:
            return self.forest
        members = []
        for member in self.forest.members:
            nodes, zero = member.nodes, self.dense_zero
            beside = np.where(nodes.threshold < 0, math.nextafter(-zero, -1), zero)
            threshold = np.where(np.abs(nodes.threshold) <= zero, beside, nodes.threshold)
            members.append(Member(replace(nodes, threshold=threshold), member.scores))
        return replace(self.forest, members=tuple(members))

    def as_regressor(self) -> "Ensemble":
        """This model with its one output as a value, even if that is a probability."""
        arithmetic = self.forest.arithmetic
        if arithmetic.output is None:
            raise BornAgainError(
                "This regressor has the objective of a classifier. Train it with the default one."
            )
        arithmetic = replace(arithmetic, output=replace(arithmetic.output, regression=True))
        return replace(self, forest=replace(self.forest, classes=VALUE, arithmetic=arithmetic))

    def as_classifier(self, objective: str) -> "Ensemble":
        if is_regressor(self.forest):
            raise BornAgainError(
                f"This classifier has the objective {objective[:40]}, which is a regressor's. "
                "Train it with the default one, or train a regressor and cut it in bands."
            )
        return self

    def labelled(self, classes: Any) -> "Ensemble":
        """This model with its wrapper's labels for the classes 0, 1, ..."""
        labels = tuple(scalars(classes))
        if len(labels) != len(self.forest.classes):
            raise BornAgainError(
                f"The model scores {len(self.forest.classes)} classes, but was fitted on "
                f"{len(labels)}. Fit it on data with at least two, and the default objective."
            )
        return replace(self, forest=replace(self.forest, classes=labels))


def _lowest_if_undefined(values: np.ndarray) -> np.ndarray:
    """The model refuses a row with an undefined value, so it needs no test of its own."""
    return np.where(np.isnan(values), -np.inf, values)


def make_domain(n_features: int, names: Any = None) -> Domain:
    within_limit(n_features, "features")
    if names is None:
        return Domain.unnamed(n_features)
    if len(names) != n_features:
        raise ValueError(f"{n_features} features have {len(names)} names")
    return Domain(tuple(Feature(str(name)) for name in scalars(names)))


def boosted_member(nodes: Nodes, values: np.ndarray, output: int, n_outputs: int) -> Member:
    """A tree that adds to one output. A lone output is the score of the second of two classes."""
    if not 0 <= output < n_outputs:
        raise ValueError("a tree belongs to no class")
    scores = np.zeros((len(nodes), max(2, n_outputs)))
    scores[:, output + (n_outputs == 1)] = np.where(nodes.is_leaf, values, 0.0)
    return Member(nodes, scores)


def sigmoid_bar(sigmoid: Callable[[float], float]) -> float:
    """The largest score whose probability is not above a half, once it has been rounded.

    As the first class's starting score, it makes comparing scores the same as comparing
    probabilities.
    """
    return last_passing(lambda score: np.array([sigmoid(score.item()) <= 0.5]), 0.0, 1.0).item()
