"""The axes of the report's slice. The picture grows until every label has room."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bornagain.figures.labels import shortened
from bornagain.figures.tree_svg import text_width
from bornagain.questions.slices.plane import Axis, Plane
from bornagain.wording.conditions import label_text, one_line
from bornagain.wording.decimals import number_text

MOST_NAMES = 50  # of categories on an axis: more would not fit on a page

_LEAST_SIZE = (250, 220)
_LINE = 15  # the room for a label, across its text
_TITLE = 22
_LONGEST = 48  # characters


@dataclass(frozen=True)
class SliceFrame:
    """In pixels from the top left of the plot. Pairs are for the x axis, then the y axis."""

    plane: Plane

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = (
            max(least, _LINE * min(len(axis), MOST_NAMES)) if axis.feature.categories else least
            for axis, least in zip((self.plane.x, self.plane.y), _LEAST_SIZE, strict=True)
        )
        return width, height

    @cached_property
    def ticks(self) -> list[list[tuple[float, str]]]:
        """Each label with its place. One that would touch the one before it is left out."""
        ticks: list[list[tuple[float, str]]] = [[], []]
        for side, axis in enumerate(self.plane.axes):
            values, texts = _labels(axis)
            places = self.place(share_of(axis, axis.positions(values)), side).round(1)
            for place, text in zip(places.tolist(), texts, strict=True):
                last = ticks[side][-1][0] if ticks[side] else np.inf
                if abs(place - last) >= _LINE - 1:  # false for NaN, which is out of sight
                    ticks[side].append((place, text))
        return ticks

    @cached_property
    def upright(self) -> bool:
        """Whether the labels of the x axis are turned, as they do not fit beside each other."""
        places = [-_TITLE, *(place for place, _ in self.ticks[0]), self.size[0] + 8]
        widths = np.array([0, *(_width(text) for _, text in self.ticks[0]), 0])
        return bool((np.diff(places) < (widths[1:] + widths[:-1]) / 2 + 2).any())

    @cached_property
    def margins(self) -> tuple[int, int]:
        """Below the plot, and to its left."""
        x, y = (max((_width(text) for _, text in ticks), default=0) for ticks in self.ticks)
        return (x if self.upright else _LINE) + _TITLE + 8, y + _TITLE

    @property
    def view(self) -> tuple[int, int, int, int]:
        """The SVG `viewBox`."""
        (width, height), (below, left) = self.size, self.margins
        return -left, -8, left + width + 8, height + below + 8

    def place(self, shares: np.ndarray, side: int) -> np.ndarray:
        return (1 - shares if side else shares) * self.size[side]


def share_of(axis: Axis, positions: np.ndarray) -> np.ndarray:
    return (positions - axis.edges[0]) / np.ptp(axis.edges)


def _labels(axis: Axis) -> tuple[np.ndarray, list[str]]:
    if axis.feature.categories:
        texts = shortened([one_line(label_text(name)) for name in axis.feature.shown], _LONGEST)
        values = np.arange(float(len(texts)))
    else:
        rough = max((axis.high - axis.low) / 6, axis.feature.kind == "integer")
        steps = 10.0 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
        step = steps[steps >= rough][0]
        values = np.arange(np.ceil(axis.low / step), np.floor(axis.high / step) + 1) * step
        texts = [number_text(float(f"{value:.12g}")) for value in values]
    if axis.feature.missing:
        return np.append(np.nan, values), ["n/a", *texts]
    return values, texts


def _width(text: str) -> int:
    return round(text_width(text) * 12 / 14)
