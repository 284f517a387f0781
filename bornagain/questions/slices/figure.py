"""Panels of one slice side by side on shared axes, with the data, the case and the selection."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from bornagain.figures.labels import shortened
from bornagain.figures.palette import NEUTRAL, class_colours
from bornagain.model.features import Label
from bornagain.questions.slices.axes import PanelGrid, axis_spec
from bornagain.questions.slices.panels import CLEAR, HATCHED, SlicePanel, Spec, literal
from bornagain.questions.slices.plane import Axis, Plane
from bornagain.text.conditions import label_text

MOST_POINTS = 800

_INK, _PAPER = "#14161A", "#FFFFFF"  # always drawn one on the other, so that either theme shows one
_OUTLINE = ({"color": _PAPER, "width": 4.5}, {"color": _INK, "width": 2.5})
_FAINT_OUTLINE = ({"color": _PAPER, "width": 2}, {"color": _INK, "width": 1.5, "dash": "3px,3px"})
_RULE_OUTLINE = ({"color": _PAPER, "width": 7}, {"color": "#5B21B6", "width": 4})
_GAP_ACROSS = 0.035  # of the figure's width
_TITLE_PIXELS = 42
_LEGEND_PIXELS = 44
_LEGEND_CLASSES = 12


@dataclass(frozen=True, eq=False)
class Points:
    """Data rows on the plot, projected unless `inside` the plane. `label` is -1 if unknown."""

    x: np.ndarray
    y: np.ndarray
    label: np.ndarray
    inside: np.ndarray

    @classmethod
    def of(cls, plane: Plane, rows: np.ndarray, labels: np.ndarray | None) -> "Points":
        """The encoded rows in sight or, of too many, a sample that favours those in the plane."""
        rng, inside = np.random.default_rng(0), plane.holds(rows)
        x = _scattered(plane.x, rows, rng)
        y = rng.uniform(0.15, 0.85, len(x)) if plane.is_strip else _scattered(plane.y, rows, rng)
        seen = rng.permutation(np.flatnonzero(~np.isnan(x + y)))
        shown = seen[np.argsort(~inside[seen], kind="stable")[:MOST_POINTS]]
        label = np.full(len(shown), -1) if labels is None else labels[shown]
        return cls(x[shown], y[shown], label, inside[shown])


def slice_figure(
    plane: Plane,
    panels: list[SlicePanel],
    classes: tuple[Label, ...],
    *,
    points: Points | None = None,
    outlines: Sequence[list[float]] = (),
    rule: Sequence[list[float]] = (),
) -> go.Figure:
    """`outlines` are rectangles (left, right, bottom, top) to mark, the first most strongly.

    `rule` holds the rectangles of a proven rule.
    """
    grid = PanelGrid.of(plane, len(panels))
    columns, rows = grid.columns, math.ceil(len(panels) / grid.columns)
    # Panels in one column are too far from the lowest to share its labels.
    all_labelled = columns == 1 and not plane.is_strip
    row_pixels = _TITLE_PIXELS + grid.height + grid.under * all_labelled
    pixels = rows * row_pixels - grid.under * all_labelled
    overlay = [*_point_traces(points, len(classes)), *_frames(rule), *_marks(plane, outlines)]
    traces, layout = _legend(classes, panels, points), _layout(plane, round(pixels + grid.under))
    for place, panel in enumerate(panels):
        row, column = divmod(place, columns)
        x, y = (f"{name}{place + 1 if place else ''}" for name in "xy")
        left = column * (1 + _GAP_ACROSS) / columns
        across = left, min(1.0, left + (1 + _GAP_ACROSS) / columns - _GAP_ACROSS)
        top = pixels - row * row_pixels - _TITLE_PIXELS
        up = max(0.0, (top - grid.height) / pixels), top / pixels
        labelled = all_labelled or place + columns >= len(panels)
        layout[f"xaxis{x[1:]}"] = axis_spec(plane, plane.x, grid.across, labelled) | {
            "domain": across,
            "anchor": y,
            "matches": "x" if place else None,
        }
        layout[f"yaxis{y[1:]}"] = axis_spec(plane, plane.y, grid.up, column == 0) | {
            "domain": up,
            "anchor": x,
            "matches": "y" if place else None,
            "visible": not plane.is_strip,
        }
        layout["annotations"].append(_title(panel, left, up[1]))
        layout["images"] += [image | {"xref": x, "yref": y} for image in panel.images]
        on_axes = {"xaxis": x, "yaxis": y, "showlegend": False}
        traces += [trace | on_axes for trace in (*panel.traces, *overlay)]
    return go.Figure(traces, layout)


def _layout(plane: Plane, pixels: int) -> Spec:
    legend = {
        "orientation": "h",
        "font": {"size": 12},
        "itemclick": False,
        "itemdoubleclick": False,
    }
    under = {"x": 0, "xref": "container", "y": 0, "yref": "container", "yanchor": "bottom"}
    return {
        "height": pixels + _LEGEND_PIXELS,
        "margin": {"l": 4, "r": 4, "t": 2, "b": 4},
        "barmode": "overlay",
        "bargap": 0,
        "hovermode": "closest",
        "hoverlabel": {"align": "left", "bgcolor": _INK, "font": {"size": 13, "color": _PAPER}},
        "dragmode": "select",
        "selectdirection": "h" if plane.is_strip else "d",
        "legend": legend | under,
        "annotations": [],
        "images": [],
    }


def _title(panel: SlicePanel, x: float, y: float) -> Spec:
    note = f'<span style="font-size:12px">{literal(panel.note)}</span>'
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "left"}
    style = {"yanchor": "bottom", "align": "left", "showarrow": False, "font": {"size": 14}}
    return {"text": f"<b>{literal(panel.title)}</b><br>{note}", **place, **style}


def _scattered(axis: Axis, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Positions, spread across a category's band or the missing value's so as not to pile up."""
    values = rows[:, axis.index]
    banded = np.isnan(values) | bool(axis.feature.categories)
    spread = 0.35 * (axis.edges[1] - axis.edges[0])
    return axis.positions(values) + banded * rng.uniform(-spread, spread, len(values))


def _point_traces(points: Points | None, n_classes: int) -> list[Spec]:
    if points is None:
        return []
    colours, traces = [*class_colours(n_classes), NEUTRAL], []
    for inside in (False, True):
        for label in np.unique(points.label[points.inside == inside]):
            own = (points.inside == inside) & (points.label == label)
            traces.append(_scatter(points.x[own], points.y[own], **_dots(colours[label], inside)))
    return traces


def _dots(colour: str, inside: bool) -> Spec:
    if inside:
        marker = {"color": colour, "size": 6, "line": {"color": _PAPER, "width": 0.7}}
        return {"name": "data row", "marker": marker}
    marker = {"color": colour, "size": 4.5, "symbol": "circle-open", "line": {"width": 1}}
    return {"name": "row off this slice", "marker": marker}


def _frames(rectangles: Sequence[list[float]]) -> list[Spec]:
    return [
        _scatter(*_round(corners), mode="lines", line=line, name="rule")
        for line in _RULE_OUTLINE
        for corners in rectangles
    ]


def _round(corners: list[float]) -> tuple[list[float], list[float]]:
    left, right, bottom, top = corners
    return [left, right, right, left, left], [bottom, bottom, top, top, bottom]


def _marks(plane: Plane, outlines: Sequence[list[float]]) -> list[Spec]:
    """The outlines, the borders of the missing value's bands, and the case."""
    marks, (left, right, bottom, top) = [], plane.extent
    border = {"mode": "lines", "line": {"color": NEUTRAL, "width": 1.5, "dash": "dot"}}
    if plane.x.first:
        marks.append(_scatter([plane.x.low] * 2, [bottom, top], **border))
    if plane.y.first:
        marks.append(_scatter([left, right], [plane.y.low] * 2, **border))
    for rank, corners in reversed(list(enumerate(outlines))):
        for line in _FAINT_OUTLINE if rank else _OUTLINE:
            marks.append(_scatter(*_round(corners), mode="lines", line=line, name="selection"))
    at = [axis.positions(plane.case[[axis.index]]) for axis in plane.axes]
    return [*marks, _scatter(*[*at, [0.5]][:2], **_CASE)]


_CASE: Spec = {
    "name": "case",
    "marker": {
        "symbol": "diamond",
        "size": 10,
        "color": _PAPER,
        "line": {"color": _INK, "width": 2},
    },
}


def _legend(
    classes: tuple[Label, ...], panels: list[SlicePanel], points: Points | None
) -> list[Spec]:
    names = shortened([label_text(label) for label in classes[:_LEGEND_CLASSES]], 24)
    keys: list[Spec] = [
        {
            "name": literal(name),
            "marker": {"symbol": "square", "size": 12, "color": colour, "line": {"color": CLEAR}},
        }
        for name, colour in zip(names, class_colours(len(classes)), strict=False)
    ]
    if points is not None:
        keys += [_dots(NEUTRAL, inside) for inside in (True, False) if inside in points.inside]
    traces = [_scatter([None], [None], **key) for key in (*keys, _CASE)]
    if any(panel.hatched for panel in panels):
        traces.append(
            {"type": "bar", "x": [None], "y": [None], "name": "differs", "marker": HATCHED}
        )
    return [trace | {"showlegend": True} for trace in traces]


def _scatter(x: object, y: object, **style: object) -> Spec:
    plain = {"mode": "markers", "hoverinfo": "skip", "unselected": {"marker": {"opacity": 1}}}
    return {"type": "scatter", "x": x, "y": y, **plain, **style}
