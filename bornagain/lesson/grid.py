"""A small forest written out in full: its hyperplanes, its cells and the class of each."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bornagain.model.forest import Forest

Cell = tuple[int, ...]  # per feature, how many hyperplanes lie below the cell


class Cut(NamedTuple):
    """The hyperplane between the cells `level` and `level + 1` of a feature."""

    feature: int
    level: int


class Corners(NamedTuple):
    """The paper's region: all cells from the corner `low` to the corner `high`, both included."""

    low: Cell
    high: Cell

    @classmethod
    def spanning(cls, one: Cell, other: Cell) -> "Corners":
        return cls(tuple(map(min, one, other)), tuple(map(max, one, other)))

    def split(self, cut: Cut) -> tuple["Corners", "Corners"]:
        feature, level = cut
        left_high = (*self.high[:feature], level, *self.high[feature + 1 :])
        right_low = (*self.low[:feature], level + 1, *self.low[feature + 1 :])
        return Corners(self.low, left_high), Corners(right_low, self.high)

    def cuts(self) -> list[Cut]:
        return [
            Cut(feature, level)
            for feature, (low, high) in enumerate(zip(self.low, self.high, strict=True))
            for level in range(low, high)
        ]

    def cells(self) -> Iterator[Cell]:
        return itertools.product(*map(range, self.low, (high + 1 for high in self.high)))


@dataclass(frozen=True, eq=False)
class CellTable:
    """`classes[cell]` is the class index that `forest` gives on all of a cell."""

    forest: Forest
    hyperplanes: tuple[tuple[float, ...], ...]  # per feature, ascending
    classes: np.ndarray

    @classmethod
    def of(cls, forest: Forest) -> "CellTable":
        """The grid of a forest of numeric features with a hard vote."""
        hyperplanes = tuple(tuple(levels.tolist()) for levels in forest.hyperplanes())
        shape = [len(levels) + 1 for levels in hyperplanes]
        return cls(forest, hyperplanes, majority(forest, _points(hyperplanes)).reshape(shape))

    @property
    def whole(self) -> Corners:
        return Corners((0,) * len(self.hyperplanes), tuple(map(len, self.hyperplanes)))

    def points(self) -> np.ndarray:
        """One encoded row inside each cell, in the order of `classes.ravel()`."""
        return _points(self.hyperplanes)

    def threshold(self, cut: Cut) -> float:
        return self.hyperplanes[cut.feature][cut.level]

    def cell_at(self, point: Sequence[float]) -> Cell:
        pairs = zip(self.hyperplanes, point, strict=True)
        return tuple(int(np.searchsorted(levels, value)) for levels, value in pairs)

    def cell_of_other_class(self, region: Corners, label: int) -> Cell | None:
        """A cell of the region whose class is not `label`, or None if there is none."""
        return next((cell for cell in region.cells() if self.classes[cell] != label), None)

    def homogeneous(self, region: Corners) -> bool:
        return self.cell_of_other_class(region, self.classes[region.low]) is None

    def filtered(self) -> "CellTable":
        """This grid without the hyperplanes across which no two neighbouring cells differ."""
        classes, kept = self.classes, []
        for feature, levels in enumerate(self.hyperplanes):
            slabs = np.moveaxis(classes, feature, 0)
            needed = [at for at in range(len(levels)) if (slabs[at] != slabs[at + 1]).any()]
            classes = classes.take([*needed, len(levels)], axis=feature)
            kept.append(tuple(levels[at] for at in needed))
        return CellTable(self.forest, tuple(kept), classes)


class Size(NamedTuple):
    hyperplanes: int
    cells: int
    regions: int


def size_of(forest: Forest) -> Size:
    """The grid's size, without building it. A row of n cells has n (n + 1) / 2 intervals."""
    runs = [len(levels) + 1 for levels in forest.hyperplanes()]
    return Size(sum(runs) - len(runs), math.prod(runs), math.prod(n * (n + 1) // 2 for n in runs))


def tree_votes(forest: Forest, rows: np.ndarray) -> np.ndarray:
    """The class index that each tree votes for, as (trees, rows)."""
    return np.array(
        [m.scores[m.nodes.apply(forest.domain, rows)].argmax(axis=1) for m in forest.members]
    )


def tally(forest: Forest, rows: np.ndarray) -> np.ndarray:
    """The votes for each class, as (rows, classes)."""
    return np.eye(len(forest.classes), dtype=int)[tree_votes(forest, rows)].sum(axis=0)


def majority(forest: Forest, rows: np.ndarray) -> np.ndarray:
    """The hard vote. A tie goes to the first class."""
    return tally(forest, rows).argmax(axis=1)


def _points(hyperplanes: tuple[tuple[float, ...], ...]) -> np.ndarray:
    # A test is `value <= threshold`, so a hyperplane belongs to the cell below it.
    values = [(*levels, max(levels, default=0.0) + 1) for levels in hyperplanes]
    return np.array(list(itertools.product(*values)))
