"""A Streamlit script with two viewers and the download panel, and no engine to wait for."""

import numpy as np
import streamlit as st

from bornagain.exports.subject import as_forest
from bornagain.ui.downloads import download_panel
from bornagain.ui.viewer import tree_viewer
from tests.exports import trees

st.set_page_config(layout="wide")
state = st.session_state
state.runs = state.get("runs", 0) + 1
tree = trees.balanced(3).counted(np.arange(8.0)[:, None])
left, right = st.columns([2, 1])
with left:
    leaf = tree_viewer(tree, key="first", highlight=state.get("lit"), height=400)
with right:
    tree_viewer(trees.hostile(), key="second", height=400)
if st.button("Light the last leaf"):
    state.lit = len(tree.nodes) - 1
    st.rerun()
st.text(f"Run {state.runs}, leaf {leaf}")
download_panel(
    {"Parity": tree, "Awkward": trees.hostile()},
    key="downloads",
    forest=as_forest(tree),
    snippets={"Parity": "import bornagain"},
)
