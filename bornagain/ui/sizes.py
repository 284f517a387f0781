"""Choosing the size of the small tree, by a slider or on the size curve."""

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from bornagain.questions.assessment import curve_text
from bornagain.questions.assessment.curve import SizeCurve
from bornagain.ui.controls import bound
from bornagain.ui.session.panels import Panel
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator


def size_control(workspace: Workspace, panel: Panel, place: "DeltaGenerator | None" = None) -> None:
    """A slider over the curve's sizes or, until they are ready, the progress of their search.

    Those two go into `place`, if one is given.
    """
    if (job := panel.curve_job) is None:
        return
    with (place := place or st.container()):
        curve = show_job(job, "Trying other sizes", key="curve")
    if curve is None:
        return
    if panel.awaits_curve:
        st.rerun()  # it ended since the panel was made
    assert panel.tree is not None
    size = panel.tree.n_leaves
    sizes = sorted({size, *(result.tree.n_leaves for result in curve.results)})
    if len(sizes) > 1:
        place.select_slider(
            f"Leaves (suggested: {curve.suggested})",
            sizes,
            size,
            help="The size of the small tree, on every page. The suggestion is the fewest leaves "
            "that follow the model about as well as any size does.",
            **bound(f"size-{hash(tuple(sizes))}", size, partial(_choose, workspace)),
        )
    if any(result.unfinished for result in curve.results):
        st.button(
            "Cut short: search for sizes again",
            key="again-sizes",
            help="The time limit or Cancel cut the search for these sizes short.",
            icon=":material/timer_off:",
            type="tertiary",
            on_click=job.forget,
        )


def show_curve(workspace: Workspace, curve: SizeCurve, size: int) -> None:
    """`size` is that of the tree on screen."""
    key = f"size-curve-{size}"  # a new chart has no selection, so any point can be clicked again

    def on_click() -> None:
        for point in st.session_state[key].selection.points[:1]:
            if isinstance(point.get("x"), int | float) and point["x"] >= 1:
                _choose(workspace, round(point["x"]))

    st.markdown(
        f"**How large should the tree be?** {escape(curve_text.suggestion(curve))} "
        "Click a point to see that tree."
    )
    st.plotly_chart(
        curve.figure(size),
        key=key,
        on_select=on_click,
        selection_mode="points",
        config={"displayModeBar": False},
        alt="How well the small tree does, against its number of leaves",
    )
    st.caption(escape(curve_text.rows_note(curve)))


def _choose(workspace: Workspace, size: int) -> None:
    workspace.set_option("max_leaves", size)
