"""Compare: the forest beside three trees that were made from it."""

import streamlit as st

from bornagain.ui.compare.details import show_details
from bornagain.ui.compare.options import choose_options, choose_region
from bornagain.ui.compare.trees import choose_view, show_heading, show_trees
from bornagain.ui.explain.case import Case
from bornagain.ui.session.progress import watch
from bornagain.ui.shell import start_page
from bornagain.ui.sizes import size_control

workspace = start_page(__file__)
heading = show_heading()
study = workspace.study()
sizes, searching = st.sidebar.container(), st.sidebar.container()
with st.sidebar:
    choose_region(workspace, study)
panels = workspace.panels(Case.current(workspace, study).row)
main = panels["main"]
with sizes:
    size_control(workspace, panels.get("small", main))
with searching.expander("Identical trees", expanded=not main.approximate, type="compact"):
    choose_options(workspace)
with heading:
    view = choose_view(workspace, panels)

watch(panels.values())
show_trees(workspace, study, panels, view)
show_details(workspace, study, panels)
