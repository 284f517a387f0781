"""One panel of a slice, as Plotly traces and images: the cells of a forest or a tree."""

import base64
import io
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from bornagain.figures.palette import NEUTRAL, class_colours
from bornagain.model.region import Span
from bornagain.model.tree import Tree
from bornagain.questions.slices.decisions import (
    NOTHING,
    Drawing,
    ForestSlice,
    Raster,
    Rectangles,
    tree_slice,
)
from bornagain.questions.slices.plane import Axis, Plane
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import Wording, label_text
from bornagain.text.direction import in_reading_order, plain, wrapped

HATCH = "#E0245E"  # stands out on every class colour, in light and dark themes
PALEST, PLAIN, DEEPEST = 0.16, 0.42, 0.66  # opacities: a tie, no shading, a unanimous vote

_HATCH_PERIOD, _HATCH_WIDTH = 12, 4  # pixels

Spec = dict[str, Any]

MOST_HYPERPLANES = 50  # along one axis; more would grey the panel out
CLEAR = "rgba(0,0,0,0)"
HATCHED: Spec = {
    "color": CLEAR,
    "line": {"color": HATCH, "width": 1},
    "pattern": {"shape": "/", "fgcolor": HATCH, "bgcolor": CLEAR, "size": 6, "solidity": 0.3},
}

_WHOLE_RULES = 200  # with more leaves in sight, hover leaves out the pinned features' conditions
_RULE_LINES = 10
_OUTLINES = ((200, 1.0), (1000, 0.4))  # rectangles and line width; more would grey the panel out
_ENTITIES = str.maketrans({character: f"&#{ord(character)};" for character in "&<>$#%"})


def confidence(support: np.ndarray, n_classes: int, boosted: bool) -> np.ndarray:
    """A forest's support on a scale from 0, for a tie, to 1."""
    if boosted:
        return support / max(float(support.max()), 0.01)
    return np.clip((support * n_classes - 1) / max(n_classes - 1, 1), 0, 1)


def raster_png(raster: Raster, colours: list[str], strength: np.ndarray | None = None) -> str:
    """A data URI. `strength` is each pixel's `confidence`."""
    opacity = PLAIN if strength is None else PALEST + (DEEPEST - PALEST) * strength
    return _png(_channels(colours)[raster.label], (raster.label != NOTHING) * opacity)


def hatching_png(raster: Raster) -> str:
    """A data URI of stripes over the pixels that hold a class."""
    y, x = np.indices(raster.label.shape)
    stripes = np.where((x - y) % _HATCH_PERIOD < _HATCH_WIDTH, 1.0, 0.25)
    colour = _channels([HATCH])[np.zeros_like(raster.label)]
    return _png(colour, (raster.label != NOTHING) * stripes)


def _channels(colours: list[str]) -> np.ndarray:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


def _png(colour: np.ndarray, opacity: np.ndarray) -> str:
    pixels = np.dstack([colour, (255 * opacity).astype(np.uint8)])[::-1]
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


@dataclass(eq=False)
class SlicePanel:
    """`title` and `note` are raw text. The traces and images are not yet tied to any axes."""

    title: str
    note: str = ""
    traces: list[Spec] = field(default_factory=list)
    images: list[Spec] = field(default_factory=list)
    hatched: bool = False


def literal(text: str) -> str:
    """Text that Plotly shows as it is."""
    return in_reading_order(text).translate(_ENTITIES)


def forest_panel(sliced: ForestSlice, wording: Wording, shaded: bool = True) -> SlicePanel:
    forest, plane, drawing = sliced.forest, sliced.plane, sliced.drawing(shaded)
    boosted, colours = not forest.shares_votes, class_colours(len(forest.classes))
    support = drawing.support
    strength = None if support is None else confidence(support, len(colours), boosted)
    panel = SlicePanel("Forest", counted(plane.n_cells, "cell"))
    if isinstance(drawing, Raster):
        _add_raster(panel, plane, raster_png(drawing, colours, strength))
    else:
        heads = _class_heads(forest.classes, drawing)
        if support is not None:
            lead = "score {:.2f} from the nearest cut" if forest.cutoff else "ahead by {:.2f}"
            heads = [
                f"{head}, {lead.format(value)}"
                if boosted
                else f"{head}, {percent(value)} of the vote"
                for head, value in zip(heads, support.tolist(), strict=True)
            ]
        hover = _hover(heads, _box_rules(drawing, wording))
        panel.traces += _class_bars(drawing, colours, hover, strength, outline=0)
    panel.traces.append(_hyperplanes(plane))
    return panel


def tree_panel(title: str, tree: Tree, sliced: ForestSlice, wording: Wording) -> SlicePanel:
    plane, colours = sliced.plane, class_colours(len(tree.classes))
    drawing, panel = tree_slice(tree, plane), SlicePanel(title)
    if not drawing.area:
        panel.note = "its region lies outside this slice"
        panel.traces.append(_cover(plane, "Outside the region that this tree was made for"))
        return panel
    differences = sliced.differences(tree)
    panel.note, panel.hatched = _verdict(differences), differences.area > 0
    if isinstance(drawing, Raster):
        _add_raster(panel, plane, raster_png(drawing, colours))
    else:
        assert drawing.leaf is not None
        panel.note = f"{counted(len(set(drawing.leaf)), 'leaf', 'leaves')} here · {panel.note}"
        hover = _hover(_class_heads(tree.classes, drawing), _leaf_rules(tree, drawing, wording))
        outline = next((width for most, width in _OUTLINES if len(drawing) <= most), 0)
        panel.traces += _class_bars(drawing, colours, hover, None, outline)
    if panel.hatched and isinstance(differences, Raster):
        panel.images.append(_image(plane, hatching_png(differences), "above"))
    elif panel.hatched and isinstance(differences, Rectangles):
        panel.traces.append(_bars(differences.corners, name="differences", marker=HATCHED))
    return panel


def _verdict(differences: Drawing) -> str:
    if isinstance(differences, Raster):
        return f"differs on {percent(differences.area, 1)} of a raster"
    return (
        f"differs on {percent(differences.area, 1)}" if len(differences) else "same as the forest"
    )


def _add_raster(panel: SlicePanel, plane: Plane, png: str) -> None:
    panel.title += " (raster)"
    panel.images.append(_image(plane, png, "below"))
    panel.traces.append(_cover(plane, "A raster. Click for the exact cell."))


def _image(plane: Plane, png: str, layer: str) -> Spec:
    left, right, bottom, top = plane.extent
    size = {"sizex": right - left, "sizey": top - bottom, "sizing": "stretch"}
    return {"source": png, "x": left, "y": top, "layer": layer, **size}


def _cover(plane: Plane, hover: str) -> Spec:
    marker = {"color": CLEAR, "line": {"width": 0}}
    return _bars(np.array([plane.extent]), marker=marker, hovertext=[hover], hoverinfo="text")


def _bars(corners: np.ndarray, **style: Any) -> Spec:
    """Rectangles as bars: unlike shapes, thousands are quick, and each has a hover text."""
    left, right, bottom, top = corners.T
    place = {"x": (left + right) / 2, "width": right - left, "base": bottom, "y": top - bottom}
    undimmed = {"marker": {"opacity": 1}}
    return {"type": "bar", "hoverinfo": "skip", "unselected": undimmed, **place, **style}


def _class_bars(
    drawing: Rectangles,
    colours: list[str],
    hover: np.ndarray,
    strength: np.ndarray | None,
    outline: float,
) -> list[Spec]:
    traces, corners = [], drawing.corners
    for label in np.unique(drawing.label):
        own, colour = drawing.label == label, colours[label]
        marker: Spec = {"color": _rgba(colour, PLAIN), "line": {"color": NEUTRAL, "width": outline}}
        if strength is not None:
            scale = [[0, _rgba(colour, PALEST)], [1, _rgba(colour, DEEPEST)]]
            marker |= {"color": strength[own], "colorscale": scale, "cmin": 0, "cmax": 1}
        traces.append(_bars(corners[own], marker=marker, hovertext=hover[own], hoverinfo="text"))
    return traces


def _rgba(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def _hyperplanes(plane: Plane) -> Spec:
    left, right, bottom, top = plane.extent
    x_cuts, y_cuts = (
        axis.visible_cuts[: len(axis.visible_cuts) * shows_hyperplanes(axis)]
        for axis in (plane.x, plane.y)
    )
    ends = [((x, bottom), (x, top)) for x in x_cuts] + [((left, y), (right, y)) for y in y_cuts]
    x, y = np.array([(*pair, (np.nan, np.nan)) for pair in ends]).reshape(-1, 2).T
    line = {"color": _rgba(NEUTRAL, 0.6), "width": 0.6}
    style = {"mode": "lines", "line": line, "hoverinfo": "skip", "name": "hyperplanes"}
    return {"type": "scatter", "x": x, "y": y, **style}


def shows_hyperplanes(axis: Axis) -> bool:
    return len(axis.visible_cuts) <= MOST_HYPERPLANES


def _class_heads(classes: tuple[Any, ...], drawing: Rectangles) -> list[str]:
    names = [f"<b>{literal(label_text(label))}</b>" for label in classes]
    return [names[label] for label in drawing.label]


def _hover(heads: list[str], rules: list[list[str]]) -> np.ndarray:
    lines = ("<br>".join([head, *rule]) for head, rule in zip(heads, rules, strict=True))
    return np.array(list(lines), object)


def _line(condition: str) -> str:
    lines = wrapped(condition, 60) if len(plain(condition)) > 60 else [condition]
    return "<br>".join(map(literal, lines))


def _box_rules(drawing: Rectangles, wording: Wording) -> list[list[str]]:
    @cache
    def condition(axis: Axis, start: int, stop: int) -> list[str]:
        span = axis.span(start, stop)
        whole = span == Span.whole(axis.feature)
        return [] if whole else [_line(wording.condition(axis.index, span))]

    plane = drawing.plane
    return [
        condition(plane.x, *box[:2]) + condition(plane.y, *box[2:])
        for box in drawing.boxes.tolist()
    ]


def _leaf_rules(tree: Tree, drawing: Rectangles, wording: Wording) -> list[list[str]]:
    if drawing.leaf is None or len(drawing) > _WHOLE_RULES:
        return _box_rules(drawing, wording)
    rules = []
    for leaf in drawing.leaf.tolist():
        rule = wording.conditions(tree.nodes.region_of(leaf, tree.region), given=tree.region)
        rest = [f"and {len(rule) - _RULE_LINES} more"] * (len(rule) > _RULE_LINES)
        rules.append([*map(_line, rule[:_RULE_LINES]), *rest])
    return rules
