"""The slice's controls and its linked panels."""

from functools import partial
from pathlib import Path

import numpy as np
import streamlit as st

from bornagain.model.tree import Tree
from bornagain.questions.rules.text import rule_text
from bornagain.questions.slices.axes import MOST_NAMES, names_all
from bornagain.questions.slices.cells import CellBlock
from bornagain.questions.slices.decisions import MOST_RECTANGLES, ForestSlice
from bornagain.questions.slices.figure import MOST_POINTS, Points, slice_figure
from bornagain.questions.slices.panels import (
    SlicePanel,
    forest_panel,
    shows_hyperplanes,
    tree_panel,
)
from bornagain.questions.slices.plane import Plane, outline
from bornagain.runtime.phrases import counted
from bornagain.ui.controls import bound_select, bound_toggle
from bornagain.ui.explain.votes import class_text
from bornagain.ui.slices.view import View
from bornagain.ui.text import escape, option_texts

_POINTER = Path(__file__).with_name("pointer.js").read_text("utf-8")
_CONFIG = {
    "modeBarButtons": [["toImage"]],
    "doubleClick": False,
    "toImageButtonOptions": {"filename": "slice", "scale": 2},
}

_MOST_NAMED = 4  # answers in the page's first sentence
_STRIP = -1  # among the features of the vertical axis


def _forest_slice(view: View, plane: Plane) -> ForestSlice:
    make = partial(ForestSlice, view.case.forest, plane)
    return view.case.memo("slice", (view.key, plane.extent), make)


def slice_answer(view: View, plane: Plane) -> str:
    """Markdown for what the forest decides on the plot, in one sentence."""
    sliced, forest = _forest_slice(view, plane), view.case.forest
    labels = np.flatnonzero(np.bincount(sliced.label.ravel())).tolist()
    if len(labels) == 1:
        where = "everywhere on this plot" if sliced.exact else "at every pixel of this plot"
        return f"The forest says {class_text(forest, labels[0])} {where}."
    *others, last = (class_text(forest, label) for label in labels)
    few = len(labels) <= _MOST_NAMED
    answers = f"{', '.join(others)} or {last}" if few else f"one of {len(labels)} things"
    varied = "this feature varies" if plane.is_strip else "these two features vary"
    return f"As {varied}, the forest says {answers}."


def show_chart(view: View, plane: Plane, trees: dict[str, tuple[str, Tree]]) -> None:
    """A panel for the forest, and one for each tree, by its name in `View.hidden` and its title."""
    case, key = view.case, (view.key, plane.extent)
    sliced = _forest_slice(view, plane)
    draw = partial(forest_panel, sliced, case.data_wording, view.shaded)
    panels = [case.memo("forest panel", (key, view.shaded), draw)]
    for name, (title, tree) in trees.items():
        if name not in view.hidden:
            draw = partial(tree_panel, title, tree, sliced, case.data_wording)
            panels.append(case.memo(f"{name} panel", (key, tree), draw))
    points = None
    if view.points and case.data is not None:
        points = case.memo("points", key, partial(Points.of, plane, case.data.X, case.data.y))
    selected = view.selected(plane)
    marked = (
        [CellBlock.round_case(view.whole_plane)]
        if selected is None
        else [selected, *selected.corner_cells()]
    )
    outlines = [each.corners for each in marked]
    rule = _outlined_rule(view, plane)
    figure = slice_figure(
        plane, panels, case.forest.classes, points=points, outlines=outlines, rule=rule
    )
    st.html(Path(__file__).with_name("chart.css"))
    with st.container(key="slice-chart", gap=None):
        described = "The forest's decisions on the slice, beside its trees'"
        st.plotly_chart(figure, config=_CONFIG, alt=described)
        pointer = st.components.v2.component("bornagain_slice_pointer", js=_POINTER)
        pointer(key="slice-pointer", on_points_change=partial(_follow_pointer, view))
    if cautions := _cautions(view, plane, panels):
        st.caption(" ".join(cautions))
    with st.expander("How to read these plots", type="compact"):
        st.caption(" ".join(_notes(view, plane, panels, points)))


def _outlined_rule(view: View, plane: Plane) -> list[list[float]]:
    """Says which rule is outlined, and returns its rectangles."""
    if view.outlined is None:
        return []
    title, rule = view.outlined
    rectangles = outline(plane, rule.region)
    where = "is outlined in purple" if rectangles else "does not pass through this slice"
    text, button = st.columns([7, 1], vertical_alignment="center", gap="xsmall")
    text.markdown(f"**{title} {where}:** {escape(rule_text(rule))}")
    button.button("Hide", on_click=setattr, args=(view, "outlined", None))
    return rectangles


def _follow_pointer(view: View) -> None:
    points = np.array(st.session_state["slice-pointer"].get("points") or [], float)
    if points.shape in ((2,), (4,)) and np.isfinite(points).all():
        (view.click if len(points) == 2 else view.drag)(*points.tolist())


def _out_of_sight(view: View, plane: Plane) -> list[str]:
    notes, data = [], view.case.data
    for axis in plane.axes:
        name = escape(axis.feature.name)
        if not names_all(axis):
            notes.append(
                f"**{name}** has over {MOST_NAMES} categories, too many to name: point at one, or "
                "drag over some and zoom in."
            )
        if axis.index in view.with_outliers and not view.outliers and view.window is None:
            values = data.X[:, axis.index] if data else axis.cuts
            if n_beyond := int(((values < axis.low) | (values > axis.high)).sum()):
                beyond = counted(n_beyond, "row" if data else "threshold")
                notes.append(
                    f"**{name}** has {beyond} off the plot, which Outliers under Show brings in."
                )
    return notes


def _cautions(view: View, plane: Plane, panels: list[SlicePanel]) -> list[str]:
    """What the plots leave out."""
    notes = _out_of_sight(view, plane)
    if any(panel.images for panel in panels):
        notes.append(
            f"**A raster** stands in for over {MOST_RECTANGLES:,} rectangles and can miss thin "
            "cells. Clicks are still exact. For rectangles, drag over a region and zoom in"
            + (", or turn off the shading under Show." if view.shaded else ".")
        )
    return notes


def _notes(view: View, plane: Plane, panels: list[SlicePanel], points: Points | None) -> list[str]:
    case, notes = view.case, ["Each colour is one answer, and the diamond is the case."]
    lines = [shows_hyperplanes(axis) for axis in plane.axes]
    if any(lines):
        notes.append("Thin lines are the forest's thresholds (hyperplanes).")
    if not all(lines):
        notes.append("Hyperplanes too dense to draw appear when you zoom in.")
    if view.shaded:
        notes.append("The fainter a cell, the closer the forest is to another answer.")
    if any(panel.hatched for panel in panels):
        notes.append("Hatching marks where a tree differs from the forest.")
    if points is not None and case.data is not None:
        kind = "training" if case.study.train else "test"
        sample = (
            f"{MOST_POINTS:,} of the" if len(points.x) == MOST_POINTS < len(case.data) else "the"
        )
        notes.append(f"Dots are {sample} {kind} rows.")
        if not points.inside.all():
            notes.append(
                "The hollow ones differ from the case in a fixed feature, so the colour behind "
                "them need not be their decision."
            )
    return notes


def axis_pickers(view: View) -> None:
    names, key = dict(enumerate(option_texts(view.case.forest.feature_names))), view.case.study.key
    bound_select(f"across-{key}", "Across", names, view.x, view.set_x)
    if len(names) > 1:
        bound_select(
            f"up-{key}",
            "Up",
            names | {_STRIP: "(nothing: a strip)"},
            _STRIP if view.y is None else view.y,
            lambda index: view.set_y(None if index == _STRIP else index),
        )


def drawing_options(view: View, titles: dict[str, str]) -> None:
    """`titles` names the trees that can have a panel."""
    forest = view.case.forest
    lead = "distance from a cut" if forest.cutoff else "the winner's lead"
    shading = "vote share" if forest.shares_votes else lead
    bound_toggle("shaded", f"Shade by {shading}", view.shaded, partial(setattr, view, "shaded"))
    if view.case.data is not None:
        bound_toggle("points", "Data rows", view.points, partial(setattr, view, "points"))
    if view.with_outliers:
        bound_toggle("outliers", "Outliers", view.outliers, view.show_outliers)
    for name, title in titles.items():
        bound_toggle(f"shows-{name}", title, name not in view.hidden, partial(view.show, name))
