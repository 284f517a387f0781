"""A slice's axes for Plotly, and the room that their labels need."""

import math
from dataclasses import dataclass

from bornagain.figures import labels
from bornagain.questions.slices.panels import Spec, literal
from bornagain.questions.slices.plane import Axis, Plane
from bornagain.text.conditions import label_text, one_line

MOST_NAMES = 60  # on one axis; of more categories, only the case's is named

_WIDTH = 570  # pixels, of the figure in a window that is 1280 wide
_AXIS_TITLE = 34
_LONGEST_TITLE = 32  # characters, which fit beside a small panel
_LOWEST = 140  # a plot's height
_NUMBERS = 36  # the pixels that numbers take beside an axis


@dataclass(frozen=True)
class PanelGrid:
    """How panels are laid out. `height` is one plot's, and `under` that of the labels below it."""

    columns: int
    height: float
    under: float
    across: Spec
    up: Spec

    @classmethod
    def of(cls, plane: Plane, n_panels: int) -> "PanelGrid":
        """Two panels abreast, unless the names of the categories need the whole width."""
        names, beside, up = _names(plane, plane.y), float(_NUMBERS), _number_ticks(plane.y)
        if names:
            fitted = labels.labels_up(list(names.values()))
            beside, up = fitted.depth, _named_ticks(names, fitted)
        width = _WIDTH - (0 if plane.is_strip else beside + _AXIS_TITLE)
        columns = 1 if plane.is_strip else min(2, n_panels)
        under, across = float(labels.LINE), _number_ticks(plane.x)
        if names_across := _names(plane, plane.x):
            columns = columns if width / columns / len(names_across) >= labels.LINE else 1
            fitted = labels.labels_across(
                list(names_across.values()), width / columns / len(names_across)
            )
            under, across = fitted.depth, _named_ticks(names_across, fitted)
        usual = 60 if plane.is_strip else 380 if n_panels <= columns else 200
        if not plane.is_strip:  # the labels below have to stay in the window too
            usual = max(_LOWEST, usual - round(under - labels.LINE) // 2)
        return cls(columns, max(usual, labels.LINE * len(names)), under + _AXIS_TITLE, across, up)


def names_all(axis: Axis) -> bool:
    """Whether every category in sight has its name on the axis."""
    return not axis.feature.categories or len(axis) <= MOST_NAMES


def axis_spec(plane: Plane, axis: Axis, ticks: Spec, labelled: bool) -> Spec:
    names = dict(enumerate(labels.shortened(plane.domain.names, _LONGEST_TITLE)))
    title = {"text": literal(names.get(axis.index, "")), "standoff": 10, "font": {"size": 13}}
    return {
        "type": "linear",
        "range": axis.edges[[0, -1]].tolist(),
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
        "showticklabels": labelled,
        "title": title if labelled else None,
        **ticks,
    }


def _names(plane: Plane, axis: Axis) -> dict[float, str]:
    """The categories' names by their place on the plot. A numeric axis has none."""
    if not axis.feature.categories:
        return {}
    codes = axis.values[axis.first :].tolist()
    if not names_all(axis):
        codes = [code for code in codes if code == plane.case[axis.index]] or codes[:1]
    named = {code: one_line(label_text(axis.feature.shown[int(code)])) for code in codes}
    if axis.first and names_all(axis):
        return {axis.low - 0.5: "(missing)" if "missing" in named.values() else "missing"} | named
    return named


def _named_ticks(names: dict[float, str], fitted: labels.AxisLabels) -> Spec:
    return {
        "tickvals": list(names),
        "ticktext": ["<br>".join(map(literal, lines)) for lines in fitted.lines],
        "tickangle": -fitted.angle,
        "tickfont": {"size": 11},
    }


def _number_ticks(axis: Axis) -> Spec:
    """Plotly's own would number the missing value's band, and halve whole numbers."""
    if not (axis.first or axis.feature.kind == "integer"):
        return {}
    width = axis.high - axis.low
    power = 10.0 ** math.floor(math.log10(width / 5))
    step = next(power * times for times in (1, 2, 5, 10) if power * times * 5 >= width)
    step = max(step, 1.0) if axis.feature.kind == "integer" else step
    low = axis.low + 0.12 * width * axis.first  # room for the word "missing"
    values = [n * step for n in range(math.ceil(low / step), math.floor(axis.high / step) + 1)]
    return {
        "tickvals": [axis.edges[:2].mean()] * axis.first + values,
        "ticktext": ["missing"] * axis.first + [f"{value:.12g}" for value in values],
    }
