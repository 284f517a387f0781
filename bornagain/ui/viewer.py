"""The tree viewer as a Streamlit component."""

import msgspec
import numpy as np
import streamlit as st

from bornagain.figures.templates import asset
from bornagain.figures.tree import Drawing, draw
from bornagain.model.tree import Tree
from bornagain.wording.conditions import Wording

_component = st.components.v2.component(
    "bornagain_tree_viewer", css=asset("viewer.css"), js=asset("viewer.js")
)


def tree_viewer(
    tree: Tree,
    *,
    key: str,
    wording: Wording | None = None,
    highlight: int | None = None,
    removed: np.ndarray | None = None,
    height: int = 480,
) -> int | None:
    """Show a tree. Like a button, returns a leaf only in the run that its click started.

    The path to the node `highlight` lights up. `removed` marks the nodes that no row reaches.
    Zoom and folds last for as long as `key` shows the same tree.
    """
    drawing = draw(tree, wording, highlight=highlight, removed=removed)
    return drawing_viewer(drawing, key, height)


def clicked_node(key: str) -> int:
    """The leaf whose click started this run, or -1. It is known before the viewer is drawn."""
    clicked = st.session_state.get(key, {}).get("leaf")
    node = clicked.get("node") if isinstance(clicked, dict) else None
    return node if isinstance(node, int) else -1


def drawing_viewer(drawing: Drawing, key: str, height: int) -> int | None:
    data = {"key": key, "drawing": msgspec.to_builtins(drawing), "height": height}
    clicked = _component(key=key, data=data, on_leaf_change=lambda: None).get("leaf")
    # The tree may have been replaced while the click was on its way.
    if not isinstance(clicked, dict) or clicked.get("identity") != drawing.identity:
        return None
    leaves = (card.node for card in drawing.cards if card.leaves == 1)
    return next((node for node in leaves if node == clicked.get("node")), None)
