"""Whole trees at a glance, as a Streamlit component."""

from collections.abc import Callable

import msgspec
import streamlit as st

from bornagain.figures.templates import asset
from bornagain.figures.tree import Drawing

_component = st.components.v2.component(
    "bornagain_sketches", css=asset("sketch.css"), js=asset("sketch.js")
)


def show_sketches(
    drawings: dict[str, Drawing],
    *,
    key: str,
    height: str,
    on_pick: Callable[[int], object],
    chosen: int | None = None,
) -> None:
    """Drawings by name, in a grid of this CSS `height`. A click gives `on_pick` a position."""

    def picked() -> None:
        position = st.session_state[key].get("picked")
        if isinstance(position, int) and 0 <= position < len(drawings):
            on_pick(position)

    data = {
        "names": list(drawings),
        "drawings": msgspec.to_builtins(list(drawings.values())),
        "height": height,
        "chosen": chosen,
    }
    _component(key=key, data=data, on_picked_change=picked)
