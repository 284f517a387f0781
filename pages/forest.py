"""Forest: choose or upload a forest, and see what it became."""

import streamlit as st

from bornagain.ui.forest.choose import choose_source, control_values
from bornagain.ui.forest.overview import show_overview
from bornagain.ui.shell import start_page

workspace = start_page(__file__)
st.title("From a forest to one tree")

workspace.source = choose_source(workspace)
if workspace.source is None:
    workspace.stop_converting()
else:
    study = workspace.study()
    workspace.forest_controls = control_values(workspace)
    show_overview(workspace, study, workspace.panels())
