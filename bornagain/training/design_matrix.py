"""The numbers that scikit-learn is trained on, and the way back from its tests to raw features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import Nodes
from bornagain.model.origin import Origin
from bornagain.model.region import LARGEST
from bornagain.runtime.errors import BornAgainError

MAX_MATRIX_CELLS = 250_000_000


@dataclass(frozen=True, eq=False)
class DesignColumn:
    """One column: a feature's number, its bin among `edges`, or whether it is category `code`."""

    feature: int
    edges: np.ndarray | None = None
    code: int | None = None

    def values(self, rows: np.ndarray) -> np.ndarray:
        values = rows[:, self.feature]
        if self.code is not None:
            return values == self.code
        if self.edges is None:
            return values
        return np.where(np.isnan(values), np.nan, np.searchsorted(self.edges, values))

    def raw_thresholds(self, thresholds: np.ndarray) -> np.ndarray:
        """A bin is at most `k` exactly when its number is at most `edges[k]`."""
        if self.code is not None:
            return np.full(len(thresholds), float(self.code))
        if self.edges is None:
            return thresholds
        # The test that parts all numbers from the missing ones has a threshold past every bin.
        return np.append(self.edges, LARGEST)[np.minimum(thresholds, len(self.edges)).astype(int)]


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """Categories are one-hot encoded, and numbers are binned if asked."""

    domain: Domain
    columns: tuple[DesignColumn, ...]

    @classmethod
    def fit(cls, domain: Domain, rows: np.ndarray, bins: int | None) -> Self:
        columns: list[DesignColumn] = []
        for index, feature in enumerate(domain.features):
            if feature.categories:
                columns += [DesignColumn(index, code=code) for code in _codes(feature)]
            elif bins is not None:
                columns.append(DesignColumn(index, edges=bin_edges(rows[:, index], bins)))
            elif (np.abs(rows[:, index]) > np.finfo(np.float32).max).any():
                raise BornAgainError(
                    f"{feature.name!r} holds numbers too large for scikit-learn (over 3e38). "
                    "Rescale it, or bin the features."
                )
            else:
                columns.append(DesignColumn(index))
        if len(rows) * len(columns) > MAX_MATRIX_CELLS:
            raise BornAgainError(
                f"With a column for each category, the {len(rows):,} rows have {len(columns):,} "
                "columns, too many to train on. Leave out the features with the most categories."
            )
        return cls(domain, tuple(columns))

    def of(self, rows: np.ndarray) -> np.ndarray:
        """The matrix of some encoded rows."""
        matrix = np.empty((len(rows), len(self.columns)), np.float32, order="F")
        for index, column in enumerate(self.columns):
            matrix[:, index] = column.values(rows)
        return matrix

    def raw_forest(self, forest: Forest) -> Forest:
        """A forest trained on this matrix, as one that takes raw rows."""
        members = tuple(map(self._raw_member, forest.members))
        routes = (True,) * len(self.domain)
        forest = replace(forest, origin=Origin.TRAINING, link=None)
        return replace(forest, domain=self.domain, members=members, routes_missing=routes)

    def _raw_member(self, member: Member) -> Member:
        nodes = member.nodes
        feature, threshold = nodes.feature.copy(), nodes.threshold.copy()
        one_hot = np.zeros(len(nodes), bool)
        for index in np.unique(nodes.feature[~nodes.is_leaf]):
            column, at = self.columns[index], nodes.feature == index
            feature[at], one_hot[at] = column.feature, column.code is not None
            threshold[at] = column.raw_thresholds(nodes.threshold[at])
        # "The one-hot column is at most 0.5" is the opposite of "is this category".
        raw, order = Nodes.checked(
            left=np.where(one_hot, nodes.right, nodes.left),
            right=np.where(one_hot, nodes.left, nodes.right),
            feature=feature,
            threshold=threshold,
            missing_left=nodes.missing_left & ~one_hot,
            n_features=len(self.domain),
            place="The trained forest",
        )
        return Member(raw, member.scores[order])


def bin_edges(values: np.ndarray, bins: int) -> np.ndarray:
    """At most `bins - 1` cuts into bins of about equal counts, each between two values."""
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) <= bins:
        below = np.arange(len(distinct) - 1)
    else:
        quantiles = np.quantile(values, np.arange(1, bins) / bins, method="inverted_cdf")
        below = np.unique(np.minimum(np.searchsorted(distinct, quantiles), len(distinct) - 2))
    low, high = distinct[below], distinct[below + 1]
    middle = low / 2 + high / 2
    return np.where((low <= middle) & (middle < high), middle, low)


def _codes(feature: Feature) -> range:
    """The categories that get a column. Of just two values, one column says it all."""
    n_categories = len(feature.categories)
    return range(int(n_categories == 2 and not feature.missing), n_categories)
