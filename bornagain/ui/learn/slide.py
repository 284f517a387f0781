"""What every slide is given, and the pieces that slides share."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any, TypeVar, cast

import plotly.graph_objects as go
import streamlit as st

from bornagain.figures.palette import class_colours
from bornagain.lesson.examples import Example
from bornagain.lesson.plan import Plan
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import counted
from bornagain.ui.session.jobs.scheduler import Jobs

Value = TypeVar("Value")

ROW = 49  # pixels that a row of controls takes from a figure

# Not the first three, which stand for the lesson's classes.
FIRST, SECOND, THIRD = class_colours(6)[3:]

_FONT = {"size": 17}


@dataclass(frozen=True)
class Slide:
    """`height` is what the window leaves for a figure under the lead and one row of controls."""

    example: Example
    height: int
    jobs: Jobs

    def key(self, name: str) -> str:
        """A widget's key that starts afresh with each example."""
        return f"learn-{name}-{self.example.name}"

    def recall(self, name: str, default: Value) -> Value:
        """What was last kept under a name, for as long as the example stays the same."""
        example, value = self._kept().get(name, (None, None))
        return cast(Value, value) if example == self.example.name else default

    def keep(self, name: str, value: object) -> None:
        self._kept()[name] = self.example.name, value

    @staticmethod
    def _kept() -> dict[str, Any]:
        return st.session_state.setdefault("learn-kept", {})


def lead(text: str) -> None:
    """The one sentence above the figure."""
    st.container(key="lead").markdown(text)


def remarks(*paragraphs: str) -> None:
    """Large text beside the figure."""
    st.container(key="remarks").markdown("\n\n".join(paragraphs))


def controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="center")


def number_choice(label: str, options: list[int], default: int, key: str) -> int:
    """A few numbers side by side, after their label."""
    st.markdown(label, width="content")
    chosen = st.segmented_control(
        label, options, default=default, required=True, key=key, label_visibility="collapsed"
    )
    return default if chosen is None else chosen


def controlled(name: str, value: Value, on_choice: Callable[[Value], object]) -> dict[str, Any]:
    """The arguments of a widget that has to show `value`, which other controls change as well.

    Such a change makes a new widget, and the old one is ignored. A browser that lags behind would
    otherwise send the old value back, and that would pass for the visitor's choice.
    """
    state, counter = st.session_state, f"learn-{name}"
    if state.get(f"{counter}-{state.get(counter)}") != value:
        state[counter] = state.get(counter, 0) + 1
        state[f"{counter}-{state[counter]}"] = value
    key = f"{counter}-{state[counter]}"

    def changed() -> None:
        if key == f"{counter}-{state[counter]}":
            on_choice(state[key])

    return {"key": key, "on_change": changed, "label_visibility": "collapsed"}


def size(tree: Plan | Tree) -> str:
    return f"depth {tree.depth}, {counted(tree.n_leaves, 'leaf', 'leaves')}"


@cache
def asset(name: str) -> str:
    return (resources.files("bornagain.ui.learn") / "assets" / name).read_text(encoding="utf-8")


def show_chart(lines: list[go.Scatter], across: str, most: int, *, key: str, height: int) -> None:
    decades = math.log10(most) + 0.4
    axis = {"tickfont": _FONT, "title_font": _FONT, "fixedrange": True}
    figure = go.Figure(lines)
    figure.update_xaxes(axis, title_text=across, dtick=1 if len(set(lines[0].x)) < 12 else 5)
    figure.update_yaxes(
        axis,
        type="log",
        range=[-0.15, decades],
        dtick=math.ceil(decades / 8),
        exponentformat="power",
    )
    figure.update_layout(
        margin={"l": 70, "r": 0, "t": 0, "b": 60},
        legend={"x": 0.02, "y": 0.98, "font": _FONT, "itemclick": False, "itemdoubleclick": False},
    )
    st.plotly_chart(figure, key=key, height=height, config={"displayModeBar": False})
