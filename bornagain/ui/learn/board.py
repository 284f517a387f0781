"""The lesson's figures: cells, cuts and marks, drawn large and some of them clickable."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
import streamlit as st

from bornagain.figures.palette import class_colours
from bornagain.lesson.grid import Cell, CellTable, Corners, Cut
from bornagain.lesson.growing import EXTENT
from bornagain.lesson.plan import Plan
from bornagain.questions.slices.plane import Axis, Plane
from bornagain.text.conditions import Wording
from bornagain.ui.learn.slide import asset

Edges = Sequence[float]  # left, right, bottom, top
Margins = Literal["axes", "titled", "table"]

_component = st.components.v2.component(
    "bornagain_board", css=asset("board.css"), js=asset("board.js")
)


class Board:
    """Shapes from (0, 0) to (width, height), later ones on top. A `look` is in board.css."""

    def __init__(self, width: float, height: float, margins: Margins) -> None:
        self._width, self._height, self._margins = width, height, margins
        self._shapes: list[dict[str, Any]] = []
        self._actions: dict[str, Callable[[], object]] = {}

    def rectangle(self, corners: Edges, look: str, colour: str | None = None) -> None:
        left, right, bottom, top = corners
        size = {"width": self._x(right - left), "height": self._y(self._height - top + bottom)}
        self._add("rect", look, {"x": self._x(left), "y": self._y(top), **size}, colour=colour)

    def line(self, corners: Edges, look: str) -> None:
        left, right, bottom, top = corners
        ends = {"x1": self._x(left), "x2": self._x(right)}
        self._add("line", look, ends | {"y1": self._y(bottom), "y2": self._y(top)})

    def dot(self, x: float, y: float, look: str, colour: str | None = None) -> None:
        self._add("circle", look, {"cx": self._x(x), "cy": self._y(y)}, colour=colour)

    def text(self, x: float, y: float, text: str, look: str = "", dx: int = 0, dy: int = 0) -> None:
        """Centred on a point, and then moved right and down by so many pixels."""
        self._add("text", look, {"x": self._x(x), "y": self._y(y), "dx": dx, "dy": dy}, text=text)

    def clickable(self, name: str, action: Callable[[], object]) -> None:
        """Make a button of the last shape. Its name is read out, and must be unique."""
        self._shapes[-1]["pick"] = name
        self._actions[name] = action

    def show(self, title: str, *, key: str, height: int) -> None:
        data = {"title": title, "shapes": self._shapes, "margins": self._margins, "height": height}
        _component(key=key, data=data, on_pick_change=partial(self._picked, key))

    def _picked(self, key: str) -> None:
        # A second click may arrive after the first has removed its shape.
        if action := self._actions.get(st.session_state[key].get("pick")):
            action()

    def _add(self, tag: str, look: str, attributes: dict[str, Any], **more: str | None) -> None:
        self._shapes.append({"tag": tag, "attributes": {"class": look, **attributes}, **more})

    def _x(self, x: float) -> str:
        return f"{x / self._width:.3%}"

    def _y(self, y: float) -> str:
        return f"{1 - y / self._height:.3%}"


class GridBoard(Board):
    """A two-feature grid, coloured by the forest's classes or by others, one per cell."""

    def __init__(
        self, grid: CellTable, classes: np.ndarray | None = None, heading: str | None = None
    ) -> None:
        super().__init__(EXTENT, EXTENT, "titled" if heading else "axes")
        self.grid, self._plane = grid, _plane(grid)
        self._classes = grid.classes if classes is None else classes.reshape(grid.classes.shape)
        self._colours = class_colours(len(grid.forest.classes))
        for cell in grid.whole.cells():
            self.region(Corners(cell, cell), "cell", self._colours[self._classes[cell]])
        self.region(grid.whole, "frame")
        if heading:
            self.text(EXTENT / 2, EXTENT, heading, "small", dy=-13)
        else:
            self._axes()

    def region(self, region: Corners, look: str, colour: str | None = None) -> None:
        self.rectangle(self._corners(region), look, colour)

    def cut(self, region: Corners, cut: Cut, look: str) -> None:
        self._across(region, cut.feature, self.grid.threshold(cut), look)

    def hyperplanes(self) -> None:
        for cut in self.grid.whole.cuts():
            self.cut(self.grid.whole, cut, "hyperplane")

    def dropped_hyperplanes(self) -> None:
        """The forest's hyperplanes that filtering took out of the grid."""
        for feature, levels in enumerate(self.grid.forest.hyperplanes()):
            for level in sorted(set(levels) - set(self.grid.hyperplanes[feature])):
                self._across(self.grid.whole, feature, level, "dropped")

    def plan(self, plan: Plan) -> None:
        for region, cut in plan.cuts.items():
            self.cut(region, cut, "cut")

    def focus(self, region: Corners) -> None:
        """Outline a region, and fade the rest."""
        self.fade(set(self.grid.whole.cells()) - set(region.cells()))
        self.region(region, "region")

    def fade(self, cells: Iterable[Cell]) -> None:
        for region in as_regions(cells):
            self.region(region, "veil")

    def label(self, region: Corners, text: str, look: str = "") -> None:
        self.text(*self.centre(region), text, look)

    def letters(self, regions: Iterable[Corners] | None = None) -> None:
        """Name the class of each cell, or of each of some regions of one class."""
        for region in as_regions(self.grid.whole.cells()) if regions is None else regions:
            self.label(region, str(self.grid.forest.classes[self._classes[region.low]]))

    def ring(self, cell: Cell, look: str = "sample") -> None:
        self.dot(*self.centre(Corners(cell, cell)), look)
        self.letters([Corners(cell, cell)])

    def rows(self, rows: np.ndarray, labels: np.ndarray) -> None:
        for (x, y), label in zip(rows.tolist(), labels, strict=True):
            self.dot(x, y, "row", self._colours[label])

    def cell_buttons(self, action: Callable[[tuple[float, float]], object]) -> None:
        """A click on a cell calls `action` with the cell's centre."""
        for region in as_regions(self.grid.whole.cells()):
            self.region(region, "target")
            self.clickable(
                f"Cell {describe(self.grid, region)}", partial(action, self.centre(region))
            )

    def centre(self, region: Corners) -> tuple[float, float]:
        left, right, bottom, top = self._corners(region)
        return (left + right) / 2, (bottom + top) / 2

    def _across(self, region: Corners, feature: int, threshold: float, look: str) -> None:
        corners = self._corners(region)
        corners[2 * feature] = corners[2 * feature + 1] = threshold
        self.line(corners, look)

    def _corners(self, region: Corners) -> list[float]:
        return list(self._plane.corners(np.array([_steps(region)]))[0])

    def _axes(self) -> None:
        (x_name, y_name), (xs, ys) = self.grid.forest.feature_names, self.grid.forest.hyperplanes()
        for x in xs:
            self.text(x, 0, f"{x:g}", "tick", dy=14)
        for y in ys:
            self.text(0, y, f"{y:g}", "tick", dx=-14)
        self.text(EXTENT, 0, x_name, "axis", dx=-4, dy=14)
        self.text(0, EXTENT, y_name, "axis", dx=-14, dy=4)


def describe(grid: CellTable, region: Corners) -> str:
    """A region in words, such as "3 < x ≤ 8 and y > 2"."""
    conditions = Wording(grid.forest.domain).conditions(_plane(grid).region(_steps(region)))
    return " and ".join(conditions) or "the whole space"


def describe_cut(grid: CellTable, cut: Cut) -> str:
    return Wording(grid.forest.domain).test(cut.feature, grid.threshold(cut), False)


def _plane(grid: CellTable) -> Plane:
    domain = grid.forest.domain
    x, y = (Axis(i, domain.features[i], 0, EXTENT, np.array(grid.hyperplanes[i])) for i in (0, 1))
    return Plane(domain, np.zeros(2), x, y)


def _steps(region: Corners) -> list[int]:
    return [region.low[0], region.high[0] + 1, region.low[1], region.high[1] + 1]


def as_regions(cells: Iterable[Cell]) -> list[Corners]:
    """Each cell as a region of its own."""
    return [Corners(cell, cell) for cell in cells]
