"""A Streamlit script with two viewers and some download buttons, and no engine to wait for."""

import numpy as np
import streamlit as st

from bornagain.exports.subject import Subject
from bornagain.study.formats import FORMATS
from bornagain.ui.downloads import export_button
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
offered = {"Parity": tree, "Awkward": trees.hostile()}
name = st.radio("Tree to download", list(offered))
for ending in (".sql", ".json", ".tree"):
    export_button(FORMATS[ending], Subject(offered[name]), name.lower() + ending)
