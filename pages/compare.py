"""Compare: the forest beside its exact, pruned and heuristic trees."""

import streamlit as st

from bornagain.ui.compare.details import show_details
from bornagain.ui.compare.options import choose_options
from bornagain.ui.compare.trees import choose_view, show_trees
from bornagain.ui.session.progress import watch
from bornagain.ui.shell import start_page

workspace = start_page(__file__)
with st.container(horizontal=True, vertical_alignment="center", key="compare-top"):
    st.title("Compare the trees", anchor=False, width="stretch")
    view = choose_view(workspace)

study = workspace.study()
workspace.options = choose_options(workspace, study)
panels = workspace.panels()
watch(panels.values())
show_trees(workspace, study, panels, view)
show_details(workspace, study, panels)
