"""The terms of a change: which class it must reach, what may move, and what that costs."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from bornagain.model.features import Domain, list_some
from bornagain.model.forest import Forest
from bornagain.model.outputs import is_regressor
from bornagain.model.region import Region, Within
from bornagain.model.rows import class_indices
from bornagain.questions.scales import Scale
from bornagain.runtime.errors import BornAgainError

_DEAREST = 1e100  # so that no sum of costs overflows
_LEAST_MARGIN = 1e-4  # of a probability, which libraries round to about a hundredth of that


@dataclass(frozen=True, eq=False)
class Terms:
    """The changed row lies in `within`. A new value has its scale's decimals, and is never missing.

    `to` are class indices, or None for any other class. The arrays have an entry per feature.
    Moving a number costs its `rate` times the distance. Another category, or a missing value filled
    in, costs the `fixed_cost`. A number whose `step` is not 0 moves by whole steps, whatever its
    scale's decimals. The new decision must pass its boundary by `margin`.
    """

    scales: tuple[Scale, ...]
    within: Region
    to: tuple[int, ...] | None
    may_rise: np.ndarray
    may_fall: np.ndarray
    rate: np.ndarray
    fixed_cost: np.ndarray
    step: np.ndarray
    margin: float = 0.0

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
        steps: Mapping[Any, float] | None = None,
        margin: float | None = 0.0,
    ) -> "Terms":
        domain = forest.domain
        fixed, rising, falling = (_named(domain, each) for each in (locked, only_up, only_down))
        for index in np.flatnonzero((rising | falling) & domain.unordered).tolist():
            raise BornAgainError(
                f"The categories of {domain.names[index]!r} have no order, so it cannot go only up "
                "or down. Lock it, or list the categories that it may take."
            )
        rate, fixed_cost = np.array([1 / scale.spread for scale in scales]), np.ones(len(domain))
        for index, cost in _costs(domain, costs).items():
            rate[index] = fixed_cost[index] = cost
        region, targets = Region.parse(domain, within), _targets(forest, to)
        may_rise, may_fall = ~(fixed | falling), ~(fixed | rising)
        step, least = _steps(domain, steps), _margin(forest, margin)
        return cls(scales, region, targets, may_rise, may_fall, rate, fixed_cost, step, least)

    def wanted(self, label: int, n_classes: int) -> np.ndarray:
        """Per class, whether it is a goal for a case of the class `label`."""
        classes = np.arange(n_classes)
        return classes != label if self.to is None else np.isin(classes, self.to)

    def flat(self, case: np.ndarray) -> np.ndarray:
        """The features whose every change costs the same."""
        return np.isnan(case) | [bool(each.categories) for each in self.within.domain.features]

    def prices(self, case: np.ndarray, row: np.ndarray) -> np.ndarray:
        """What each feature adds to the cost of changing an encoded case into a row."""
        prices = np.where(self.flat(case), self.fixed_cost, self.rate * np.abs(row - case))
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


def _steps(domain: Domain, steps: Any) -> np.ndarray:
    if steps is not None and not hasattr(steps, "items"):
        raise BornAgainError("`steps` must map features to the size of a step, as {'months': 6}.")
    sizes = np.zeros(len(domain))
    for key, step in () if steps is None else steps.items():
        index = domain.chosen(key)
        name = domain.names[index]
        if sizes[index]:
            raise BornAgainError(f"The step of {name!r} is given twice.")
        if domain.features[index].categories:
            raise BornAgainError(
                f"{name!r} holds categories, so it cannot move in steps. "
                "List the categories that it may take in `within`."
            )
        if not (_is_number(step) and step > 0):
            raise BornAgainError(f"The step of {name!r} must be a number above 0, not {step!r}.")
        sizes[index] = step
    return sizes


def _margin(forest: Forest, margin: Any) -> float:
    if margin is None or (_is_number(margin) and margin == 0):
        return 0.0
    if is_regressor(forest):
        if not (_is_number(margin) and margin > 0):
            raise BornAgainError(
                f"The margin must be 0 or more, in the unit of the prediction, not {margin!r}."
            )
    elif not (_is_number(margin) and _LEAST_MARGIN <= margin < 1):
        raise BornAgainError(
            f"The margin is a probability, such as 0.05. It must be 0, or from {_LEAST_MARGIN} to "
            f"below 1, not {margin!r}."
        )
    return float(margin)


def _is_number(value: Any) -> bool:
    is_real: bool = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and bool(abs(value) <= _DEAREST)
