"""A plane through the feature space: one or two free features, and a case that pins the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, product

import numpy as np

from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest
from bornagain.model.region import LARGEST, Region, Span
from bornagain.questions.scales import Scale, measure, typical_case
from bornagain.runtime.errors import BornAgainError

NO_FEATURE = -2  # the index of a strip's second axis, which no node tests

_MARGIN = 0.04  # of a feature's range, left free on each side
_MISSING_BAND = 0.1  # of the window, added before it for the missing value


@dataclass(frozen=True, eq=False)
class Axis:
    """A free feature, seen from `low` to `high` and divided into steps.

    The steps are the missing value (if it is in the domain), then each category in sight or each
    interval between `cuts`. On the plot a number sits at itself, a category at its code, and the
    missing value in a band before `low`. `cuts` is sorted, and includes those outside the window.
    """

    index: int
    feature: Feature
    low: float
    high: float
    cuts: np.ndarray = field(default_factory=lambda: np.empty(0))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def first(self) -> int:
        """The first step that is not the missing value."""
        return int(self.feature.missing)

    @cached_property
    def visible_cuts(self) -> np.ndarray:
        """Where on the plot one step of real values ends and the next begins."""
        if self.feature.categories:
            return np.arange(self.low + 1, self.high)
        return self.cuts[(self.low <= self.cuts) & (self.cuts < self.high)]

    @cached_property
    def edges(self) -> np.ndarray:
        """Step `i` is drawn from `edges[i]` to `edges[i + 1]`."""
        band = 1.0 if self.feature.categories else _MISSING_BAND * (self.high - self.low)
        start = [self.low - band] * self.first
        return np.concatenate([start, [self.low], self.visible_cuts, [self.high]])

    @cached_property
    def values(self) -> np.ndarray:
        """An encoded value in each step, ascending after the missing one."""
        uppers = self.edges[self.first + 1 :]
        real = uppers - 0.5 if self.feature.categories else uppers
        return np.concatenate([[np.nan] * self.first, real])

    def cut_at(self, thresholds: np.ndarray) -> "Axis":
        """This axis with other cuts."""
        return replace(self, cuts=np.unique(thresholds[np.abs(thresholds) < LARGEST]))

    def steps_at(self, positions: np.ndarray | Sequence[float]) -> np.ndarray:
        """The step drawn at each position on the plot, or the nearest one."""
        return np.searchsorted(self.edges[1:-1], positions)

    def steps_of(self, values: np.ndarray) -> np.ndarray:
        """The step that holds each encoded value, or the nearest one."""
        real = self.first + np.searchsorted(self.visible_cuts, values)
        return np.where(np.isnan(values), 0, real)

    def positions(self, values: np.ndarray) -> np.ndarray:
        """Where encoded values are drawn: NaN for those that are out of sight."""
        band = self.edges[:2].mean() if self.first else np.nan
        seen = np.where((self.low <= values) & (values <= self.high), values, np.nan)
        return np.where(np.isnan(values), band, seen)

    def span(self, start: int, stop: int) -> Span:
        """All values of the steps from `start` to `stop - 1`, including numbers out of sight."""
        missing = start < self.first
        start, stop = max(0, start - self.first), stop - self.first
        if self.feature.categories:
            codes = self.values[self.first :][start:stop].astype(int)
            return Span(missing=missing, codes=frozenset(codes.tolist()))
        if stop == 0:
            return Span(LARGEST, -LARGEST, missing=True)
        hidden = int(np.searchsorted(self.cuts, self.low))
        below, top = hidden + start - 1, hidden + stop - 1
        low = math.nextafter(self.cuts[below], math.inf) if below >= 0 else -LARGEST
        return Span(low, float(self.cuts[top]) if top < len(self.cuts) else LARGEST, missing)


_STRIP = Axis(NO_FEATURE, Feature(""), 0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Plane:
    """The rows that equal the encoded `case` on every feature but those of `x` and `y`."""

    domain: Domain
    case: np.ndarray
    x: Axis
    y: Axis

    @classmethod
    def through(
        cls,
        forest: Forest,
        x: str | int,
        y: str | int | None = None,
        *,
        case: np.ndarray | None = None,
        scales: tuple[Scale, ...] | None = None,
    ) -> "Plane":
        """The plane of two features, or the strip of one, cut by all the forest's hyperplanes."""
        scales = scales or measure(forest)
        case = typical_case(scales) if case is None else np.array(case, float)
        # A forest may have a rule for a missing value that its reference rows never showed.
        domain = forest.domain.changed(np.flatnonzero(np.isnan(case)), missing=True)
        indices = [domain.index(key) for key in (x, y) if key is not None]
        if len(set(indices)) < len(indices):
            raise BornAgainError("A slice needs two different features. For one, leave `y` out.")
        flat = forest.flat
        axes = [
            _axis(domain, i, scales[i], case[i]).cut_at(flat.threshold[flat.feature == i])
            for i in indices
        ]
        return cls(domain, case, *[*axes, _STRIP][:2])

    @property
    def is_strip(self) -> bool:
        return self.y.index == NO_FEATURE

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The axes that stand for a feature."""
        return (self.x,) if self.is_strip else (self.x, self.y)

    @property
    def pinned(self) -> list[int]:
        return [i for i in range(len(self.domain)) if i not in (self.x.index, self.y.index)]

    @property
    def n_cells(self) -> int:
        return len(self.x) * len(self.y)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """The plot's left, right, bottom and top."""
        x, y = self.x.edges, self.y.edges
        return float(x[0]), float(x[-1]), float(y[0]), float(y[-1])

    def cut_at(self, x_cuts: np.ndarray, y_cuts: np.ndarray) -> "Plane":
        return replace(self, x=self.x.cut_at(x_cuts), y=self.y.cut_at(y_cuts))

    def zoomed(self, left: float, right: float, bottom: float, top: float) -> "Plane":
        """This plane seen through a smaller window. A category that it touches stays whole."""
        y = self.y if self.is_strip else _zoomed(self.y, bottom, top)
        return replace(self, x=_zoomed(self.x, left, right), y=y)

    def rows(self, x_steps: np.ndarray, y_steps: np.ndarray) -> np.ndarray:
        """An encoded row in each of some cells."""
        rows = np.tile(self.case, (len(x_steps), 1))
        for axis, steps in zip(self.axes, (x_steps, y_steps), strict=False):
            rows[:, axis.index] = axis.values[steps]
        return rows

    def region(self, box: Sequence[int] | np.ndarray) -> Region:
        """A box of steps (x start, x stop, y start, y stop), without the pins."""
        region = Region.whole(self.domain)
        for axis, (start, stop) in zip(self.axes, (box[:2], box[2:]), strict=False):
            region = region.with_span(axis.index, axis.span(int(start), int(stop)))
        return region

    def corners(self, boxes: np.ndarray) -> np.ndarray:
        """Boxes of steps (n, 4) as left, right, bottom and top on the plot."""
        return np.hstack([self.x.edges[boxes[:, :2]], self.y.edges[boxes[:, 2:]]])

    def holds(self, rows: np.ndarray) -> np.ndarray:
        """Which encoded rows lie in the plane. The others can only be projected onto it."""
        values, pins = rows[:, self.pinned], self.case[self.pinned]
        return ((values == pins) | (np.isnan(values) & np.isnan(pins))).all(axis=1)


def _axis(domain: Domain, index: int, scale: Scale, value: float) -> Axis:
    feature = domain.features[index]
    if feature.categories:
        return Axis(index, feature, -0.5, feature.n_codes - 0.5)
    margin = max(_MARGIN * scale.width, 0.5 if feature.kind == "integer" else 0.0)
    low, high = scale.low - margin, scale.high + margin
    # A case typed beyond the data widens the window. One clicked in the margin leaves it be.
    low = value - margin if value < low else low
    high = value + margin if value > high else high
    return Axis(index, feature, float(low), float(high))


def _zoomed(axis: Axis, low: float, high: float) -> Axis:
    low, high = max(low, axis.low), min(high, axis.high)
    if axis.feature.categories:
        low, high = math.floor(low + 0.5) - 0.5, math.ceil(high - 0.5) + 0.5
    return axis if low >= high else replace(axis, low=low, high=high)


def outline(plane: Plane, region: Region) -> list[list[float]]:
    """Rectangles (left, right, bottom, top) on the plot. Empty if a pinned value lies outside."""
    if not all(region.spans[i].contains(plane.case[i : i + 1])[0] for i in plane.pinned):
        return []
    across, up = (
        [(axis.low, axis.high)]
        if axis.index == NO_FEATURE
        else _stretches(axis, region.spans[axis.index])
        for axis in (plane.x, plane.y)
    )
    return [[*x, *y] for x, y in product(across, up)]


def _stretches(axis: Axis, span: Span) -> list[tuple[float, float]]:
    parts = [(float(axis.edges[0]), axis.low)] if axis.first and span.missing else []
    if span.codes is None:
        low, high = max(span.low, axis.low), min(span.high, axis.high)
        parts += [(low, high)] * (low <= high)
    else:
        seen = sorted(code for code in span.codes if axis.low < code < axis.high)
        for _, pairs in groupby(enumerate(seen), lambda pair: pair[1] - pair[0]):
            run = [code for _, code in pairs]
            parts.append((run[0] - 0.5, run[-1] + 0.5))
    if len(parts) > 1 and parts[0][1] == parts[1][0]:  # the missing value's band adjoins
        parts[:2] = [(parts[0][0], parts[1][1])]
    return parts
