"""Exact answers about one cell of a plane, and about a box of cells."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.outputs import cut_values
from bornagain.model.region import Region, Span
from bornagain.questions.scales import Scale, shortest_in, typical_case
from bornagain.questions.slices.decisions import ForestSlice
from bornagain.questions.slices.plane import Axis, Plane

_ROWS_TRIED = 2000
_CLOSE_CALLS = 0.1  # the share of rows that count as such


@dataclass(frozen=True, eq=False)
class TreeVotes:
    """How a forest decides one row: `scores` is (trees, classes), and `totals` their outcome.

    Totals are shares of the vote, except for a boosted model, whose totals are its scores. With a
    cut-off or bands, `value` is what is cut, and `scores` are for the classes in `forest.scored`.
    """

    label: int
    totals: np.ndarray
    scores: np.ndarray
    value: float | None = None

    @property
    def votes(self) -> np.ndarray:
        """The class that each tree favours, or -1 where it has no single favourite."""
        tops = self.scores == self.scores.max(axis=1, keepdims=True)
        return np.where(tops.sum(axis=1) == 1, tops.argmax(axis=1), -1)

    @property
    def tied(self) -> bool:
        return bool((self.totals == self.totals.max()).sum() > 1)


def tree_votes(forest: Forest, row: np.ndarray) -> TreeVotes:
    labels, totals = forest.evaluate(row[None])
    reached = forest.leaves(row[None])[0] - forest.flat.roots
    scores = np.array([each.scores[at] for each, at in zip(forest.members, reached, strict=True)])
    if forest.cutoff:
        return TreeVotes(int(labels[0]), totals[0], scores, cut_values(forest, row[None]).item())
    if forest.scoring.softmax:
        totals[0] = (forest.scoring.base + scores.sum(axis=0)) / forest.scoring.divisor
    return TreeVotes(int(labels[0]), totals[0], scores)


def typical_close_call(forest: Forest, rows: np.ndarray, scales: tuple[Scale, ...]) -> int:
    """The most ordinary of the encoded rows that are close calls. Its slices show a border."""
    tried = np.arange(0, len(rows), len(rows) // _ROWS_TRIED + 1)
    leads = np.ptp(np.sort(forest.evaluate(rows[tried])[1])[:, -2:], axis=1)
    close = tried[leads <= np.quantile(leads, _CLOSE_CALLS)]
    offsets = np.abs(rows[close] - typical_case(scales)) / [scale.width for scale in scales]
    categorical = [bool(feature.categories) for feature in forest.domain.features]
    oddness = np.nan_to_num(np.where(categorical, np.sign(offsets), offsets), nan=1.0)
    return int(close[oddness.sum(axis=1).argmin()])


def case_at(plane: Plane, scales: tuple[Scale, ...], x: float, y: float) -> np.ndarray:
    """The encoded row at a point of the plot, with the fewest digits that keep it in its cell.

    A feature of whole numbers stays whole, even if that is in the next cell.
    """
    row = plane.case.copy()
    for axis, position in zip(plane.axes, (x, y), strict=False):
        step = int(axis.steps_at([position])[0])
        row[axis.index] = axis.values[step]
        if step >= axis.first and not axis.feature.categories:
            seen = Span(math.nextafter(axis.edges[step], math.inf), float(axis.edges[step + 1]))
            row[axis.index] = shortest_in(seen, position, scales[axis.index].digits)
            if axis.feature.kind == "integer" and row[axis.index] % 1:
                row[axis.index] = _whole_near(position, axis)
    return row


@dataclass(frozen=True, eq=False)
class CellBlock:
    """Whole cells of a plane, by their steps: x start, x stop, y start, y stop."""

    plane: Plane
    steps: tuple[int, int, int, int]

    @classmethod
    def round_case(cls, plane: Plane) -> "CellBlock":
        """The one cell that holds the plane's case."""
        steps = [int(axis.steps_of(plane.case[axis.index])) for axis in plane.axes]
        x, y = [*steps, 0][:2]
        return cls(plane, (x, x + 1, y, y + 1))

    @classmethod
    def covering(
        cls, plane: Plane, left: float, right: float, bottom: float, top: float
    ) -> "CellBlock":
        """The cells that a rectangle on the plot touches."""
        return cls(plane, (*_touched(plane.x, left, right), *_touched(plane.y, bottom, top)))

    @property
    def n_cells(self) -> int:
        left, right, bottom, top = self.steps
        return (right - left) * (top - bottom)

    @cached_property
    def region(self) -> Region:
        """The box, without the pins."""
        return self.plane.region(self.steps)

    @property
    def corners(self) -> list[float]:
        """Left, right, bottom and top on the plot."""
        return self.plane.corners(np.array([self.steps]))[0].tolist()

    @property
    def row(self) -> np.ndarray:
        """An encoded row in the box."""
        return self.plane.rows(np.array(self.steps[:1]), np.array(self.steps[2:3]))[0]

    def corner_cells(self) -> tuple["CellBlock", "CellBlock"]:
        """The bottom left and top right cells, by which the paper names a region."""
        left, right, bottom, top = self.steps
        lower, upper = (left, left + 1, bottom, bottom + 1), (right - 1, right, top - 1, top)
        return CellBlock(self.plane, lower), CellBlock(self.plane, upper)

    def classes(self, forest: Forest) -> list[int] | None:
        """The classes that the forest gives in the box, or None if it has too many cells."""
        sliced = ForestSlice(forest, self.plane.zoomed(*self.corners))
        if not sliced.exact:
            return None
        across, *up = (self.region.spans[a.index].contains(a.values) for a in sliced.grid.axes)
        labels = sliced.label[up[0] if up else slice(None)][:, across]
        return np.flatnonzero(np.bincount(labels.ravel())).tolist()


def within(plane: Plane, region: Region | None = None) -> dict[int, Any]:
    """A plane, or its part of a region, as `convert` takes it."""
    features = plane.domain.features
    pins = {index: features[index].decode(plane.case[index]) for index in plane.pinned}
    return pins | {index: region.spans[index] for index in region.narrowed} if region else pins


def _whole_near(position: float, axis: Axis) -> float:
    return float(min(max(round(position), math.ceil(axis.low)), math.floor(axis.high)))


def _touched(axis: Axis, low: float, high: float) -> tuple[int, int]:
    first, last = sorted(axis.steps_at([low, high]).tolist())
    return first, last + 1
