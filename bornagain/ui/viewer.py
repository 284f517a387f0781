"""The tree viewer as a Streamlit component, and a study's tree in it."""

import msgspec
import numpy as np
import streamlit as st

from bornagain.figures.templates import asset, viewer_script
from bornagain.figures.tree import Drawing, draw
from bornagain.model.tree import Grade, Tree
from bornagain.study.data import StudyData
from bornagain.text.conditions import Wording, label_text
from bornagain.text.leaves import GRADE_MEANINGS, grade_names
from bornagain.ui.text import escape

_FRAME, _LINE = 100, 22  # pixels for the toolbar and the legend, and for a leaf

_component = st.components.v2.component(
    "bornagain_tree_viewer", css=asset("viewer.css"), js=viewer_script()
)


def tree_viewer(
    tree: Tree,
    *,
    key: str,
    wording: Wording | None = None,
    highlight: int | None = None,
    removed: np.ndarray | None = None,
    height: int = 480,
    graded: bool = True,
) -> int | None:
    """Show a tree. Like a button, returns a leaf only in the run that its click started.

    The path to the node `highlight` lights up. `removed` marks the nodes that no row reaches.
    Zoom and folds last for as long as `key` shows the same tree.
    """
    drawing = draw(tree, wording, highlight=highlight, removed=removed, graded=graded)
    return drawing_viewer(drawing, key, height)


def height_for(tree: Tree, least: int, most: int) -> int:
    """A viewer's height in pixels, with room for a line of text for each leaf if that fits."""
    return min(max(_FRAME + _LINE * tree.n_leaves, least), most)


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


def show_tree(
    study: StudyData, tree: Tree, *, key: str, height: int, removed: np.ndarray | None = None
) -> None:
    """The viewer. A click on a graded leaf tells what is known about that leaf."""
    wording = study.wording
    proof = (tree.leaf_proofs or {}).get(clicked_node(key))
    if proof is not None and proof.counterexample is not None:  # it has to meet the shown tests
        wording = wording.with_case(np.array(proof.counterexample))
    leaf = tree_viewer(tree, key=key, wording=wording, removed=removed, height=height)
    if leaf is not None and (tree.leaf_proofs or tree.clear is not None):
        grade, found = grade_names(tree)[leaf], counterexample_text(study, tree, leaf)
        article = "a " * (grade == Grade.CLOSE_CALL)
        st.caption(f"This leaf is {article}**{grade}**: {GRADE_MEANINGS[grade]}. {escape(found)}")


def counterexample_text(study: StudyData, tree: Tree, leaf: int) -> str:
    """A case in the leaf on which the forest says otherwise, or "" if none is known."""
    proof = (tree.leaf_proofs or {}).get(leaf)
    if proof is None or (row := proof.counterexample) is None:
        return ""
    answer = study.forest.classes[study.forest.decide(np.array([row]))[0]]
    values = (
        f"{name} = {study.wording.value(index, value)}"
        for index, (name, value) in enumerate(zip(study.wording.names, row, strict=True))
    )
    return f"The forest says {label_text(answer)} for {', '.join(values)}."
