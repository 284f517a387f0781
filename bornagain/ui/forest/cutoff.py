"""The sidebar's control for the decision: the model's own, a cut-off, or bands."""

import re
from collections.abc import Sequence
from typing import Any

import streamlit as st

from bornagain.model.features import Label
from bornagain.text.conditions import label_text
from bornagain.ui.text import escape

OWN, CUTOFF, BANDS = "Default", "Cut-off", "Bands"
PROBABILITY_EDGES = "0.2, 0.6"
_HELP = (
    "Cut-off: the answer that you choose is given where its probability is at least that. "
    "Bands: that probability, or a number that is predicted, is cut into ranges."
)
_EDGES_HELP = (
    "Rising numbers with commas between them, such as 0.2, 0.6. "
    "A value on an edge is in the upper band."
)


def cutoff_settings(
    scope: str, edges: str = PROBABILITY_EDGES, ways: Sequence[str] = (OWN, CUTOFF, BANDS)
) -> tuple[float | None, tuple[Any, ...] | None]:
    """The threshold and the bands, of which at most one is set. `edges` are offered at first."""
    way: str | None = ways[0]
    if len(ways) > 1:
        st.session_state.setdefault(f"{scope}:decision", way)
        way = st.segmented_control(
            "Decision",
            ways,
            required=True,
            help=_HELP,
            key=f"{scope}:decision",
            persist_state="session",
        )
    if way == CUTOFF:
        key = f"{scope}:cutoff"
        return st.number_input(
            "Cut-off", 0.0, 1.0, 0.5, 0.05, "%g", key=key, persist_state="session"
        ), None
    if way == BANDS:
        key = f"{scope}:edges:{edges}"
        text = st.text_input(
            "Edges of the bands", edges, help=_EDGES_HELP, key=key, persist_state="session"
        )
        return None, tuple(map(_number, re.findall(r"[^\s,;]+", text)))
    return None, None


def positive_setting(
    scope: str, classes: Sequence[Label], default: Label | None = None
) -> Label | None:
    """The class whose probability is cut, if there are two. At first `default`, or the second."""
    if len(classes) != 2:
        return None
    start = classes.index(default) if default in classes else 1
    index = st.radio(
        "For the probability of",
        (0, 1),
        start,
        lambda index: escape(label_text(classes[index])),
        help="A cut-off gives this class where its probability is at least that, and the other "
        "class elsewhere. Bands are ranges of this probability.",
        key=f"{scope}:positive:{list(classes)!r}",
        persist_state="session",
    )
    return classes[index]


def _number(text: str) -> float | str:
    """What is no number stays as it was typed, for the reader of bands to refuse."""
    try:
        return float(text)
    except ValueError:
        return text
