"""Forest: choose or upload a forest, and see what it became."""

from functools import partial

from bornagain.ui.forest.choose import choose_source, control_values
from bornagain.ui.forest.overview import show_heading, show_overview
from bornagain.ui.shell import start_page

workspace = start_page(__file__)
heading = show_heading()

with workspace.forest_page.applying(partial(control_values, workspace)):
    workspace.source = choose_source(workspace)
if workspace.source is None:
    workspace.stop_converting()
else:
    study = workspace.study()
    workspace.forest_controls = workspace.forest_page.applied
    show_overview(workspace, study, workspace.first_panels(), heading)
