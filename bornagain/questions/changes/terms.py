"""The terms of a change: which class it must reach, what may move, and what that costs."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from bornagain.model.features import Domain, list_some
from bornagain.model.forest import Forest
from bornagain.model.region import Region, Within
from bornagain.model.rows import class_indices
from bornagain.questions.scales import Scale
from bornagain.runtime.errors import BornAgainError

_DEAREST = 1e100  # so that no sum of costs overflows


@dataclass(frozen=True, eq=False)
class Terms:
    """The changed row lies in `within`. A new value has its scale's decimals, and is never missing.

    `to` are class indices, or None for any other class. The arrays have an entry per feature.
    Moving a number costs its `rate` times the distance. Another category, or a missing value filled
    in, costs the `fee`.
    """

    scales: tuple[Scale, ...]
    within: Region
    to: tuple[int, ...] | None
    may_rise: np.ndarray
    may_fall: np.ndarray
    rate: np.ndarray
    fee: np.ndarray

    @classmethod
    def parse(
        cls,
        forest: Forest,
        scales: tuple[Scale, ...],
        to: Any = None,
        locked: Any = (),
        only_up: Any = (),
        only_down: Any = (),
        within: Within | None = None,
        costs: Mapping[Any, float] | None = None,
    ) -> "Terms":
        domain = forest.domain
        fixed, rising, falling = (_named(domain, each) for each in (locked, only_up, only_down))
        for index in np.flatnonzero((rising | falling) & domain.unordered).tolist():
            raise BornAgainError(
                f"The categories of {domain.names[index]!r} have no order, so it cannot go only up "
                "or down. Lock it, or list the categories that it may take."
            )
        rate, fee = np.array([1 / scale.spread for scale in scales]), np.ones(len(domain))
        for index, cost in _costs(domain, costs).items():
            rate[index] = fee[index] = cost
        region, targets = Region.parse(domain, within), _targets(forest, to)
        return cls(scales, region, targets, ~(fixed | falling), ~(fixed | rising), rate, fee)

    def wanted(self, label: int, n_classes: int) -> np.ndarray:
        """Per class, whether it is a goal for a case of the class `label`."""
        classes = np.arange(n_classes)
        return classes != label if self.to is None else np.isin(classes, self.to)

    def flat(self, case: np.ndarray) -> np.ndarray:
        """The features whose every change costs the fee."""
        return np.isnan(case) | [bool(each.categories) for each in self.within.domain.features]

    def prices(self, case: np.ndarray, row: np.ndarray) -> np.ndarray:
        """What each feature adds to the cost of changing an encoded case into a row."""
        prices = np.where(self.flat(case), self.fee, self.rate * np.abs(row - case))
        return np.where(changed(case, row), prices, 0.0)


def changed(case: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Which values of an encoded row are not the case's."""
    return (row != case) & ~np.isnan(row)


def _listed(given: Any) -> list[Any]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return list(given) if several else [] if given is None else [given]


def _named(domain: Domain, features: Any) -> np.ndarray:
    return np.isin(range(len(domain)), [domain.chosen(key) for key in _listed(features)])


def _targets(forest: Forest, to: Any) -> tuple[int, ...] | None:
    if to is None:
        return None
    labels = _listed(to)
    indices = [int(class_indices([label], forest.classes)[0]) for label in labels]
    if not indices or min(indices) < 0:
        unknown = labels[indices.index(-1)] if indices else to
        raise BornAgainError(
            f"The model has no class {unknown!r}. Give one of {list_some(forest.classes)}."
        )
    return tuple(indices)


def _costs(domain: Domain, costs: Any) -> dict[int, float]:
    if costs is not None and not hasattr(costs, "items"):
        raise BornAgainError("`costs` must map features to the cost of one unit of change.")
    parsed: dict[int, float] = {}
    for key, cost in () if costs is None else costs.items():
        index = domain.chosen(key)
        if index in parsed:
            raise BornAgainError(f"The cost of {domain.names[index]!r} is given twice.")
        if not (isinstance(cost, Real) and 0 <= float(cost) <= _DEAREST):
            advice = " Lock a feature that must not change." if cost == math.inf else ""
            raise BornAgainError(
                f"The cost of {domain.names[index]!r} must be a number from 0 to {_DEAREST:g}, "
                f"not {cost!r}.{advice}"
            )
        parsed[index] = float(cost)
    return parsed
