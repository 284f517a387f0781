"""A tree of a study on a page."""

import numpy as np
import streamlit as st

from bornagain.model.tree import Tree
from bornagain.study.study import Study
from bornagain.ui.text import escape
from bornagain.ui.viewer import clicked_node, tree_viewer
from bornagain.wording.conditions import label_text


def show_tree(
    study: Study, tree: Tree, *, key: str, height: int, removed: np.ndarray | None = None
) -> None:
    """The viewer. A click on a leaf of an approximate tree tells what is known about that leaf."""
    wording = study.wording
    proof = (tree.leaf_proofs or {}).get(clicked_node(key))
    if proof is not None and proof.counterexample is not None:  # it has to meet the shown tests
        wording = wording.with_case(np.array(proof.counterexample))
    leaf = tree_viewer(tree, key=key, wording=wording, removed=removed, height=height)
    if leaf is not None and tree.leaf_proofs:
        proof = tree.leaf_proofs[leaf]
        found = counterexample_text(study, tree, leaf)
        st.caption(f"This leaf is **{proof.verdict}**. {escape(found)}")


def counterexample_text(study: Study, tree: Tree, leaf: int) -> str:
    """A case in the leaf on which the forest says otherwise, or "" if none is known."""
    row = (tree.leaf_proofs or {})[leaf].counterexample
    if row is None:
        return ""
    answer = study.forest.classes[study.forest.decide(np.array([row]))[0]]
    values = (
        f"{name} = {study.wording.value(index, value)}"
        for index, (name, value) in enumerate(zip(study.wording.names, row, strict=True))
    )
    return f"The forest says {label_text(answer)} for {', '.join(values)}."
