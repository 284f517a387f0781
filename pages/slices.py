"""Slices: the forest and its trees on a plane through the feature space."""

import streamlit as st

from bornagain.ui.explain.case import Case
from bornagain.ui.explain.editor import missing_picker, row_picker, value_inputs
from bornagain.ui.session.progress import show_panel_state
from bornagain.ui.shell import start_page
from bornagain.ui.sizes import size_control
from bornagain.ui.slices import trees
from bornagain.ui.slices.chart import axis_pickers, drawing_options, show_chart, slice_answer
from bornagain.ui.slices.selection import show_cell, show_region
from bornagain.ui.slices.view import View

workspace = start_page(__file__)
heading = st.container(horizontal=True, vertical_alignment="bottom")
heading.title("Slices", width="content")
study = workspace.study()
case = Case.current(workspace, study)
panels = workspace.panels(case.row)
view = View.current(case)
plane = view.plane
selected = view.selected(plane)

with heading:
    st.markdown(slice_answer(view, plane), width="stretch")
    if view.window is not None:
        st.button("Zoom out", icon=":material/zoom_out:", on_click=view.zoom_out)
    with st.popover("Show", icon=":material/tune:"):
        size_control(workspace, panels.get("small", panels["main"]))
        drawing_options(view, {role: panel.title for role, panel in panels.items()})

with st.sidebar:
    axis_pickers(view)
    st.subheader("The other features are fixed" if plane.pinned else "The case")
    row_picker(case, "slices")
    value_inputs(case, plane.pinned, "slices")
    if plane.pinned:
        st.subheader("The case on this slice")
    value_inputs(case, [axis.index for axis in plane.axes], "slices")
    missing_picker(case, "slices")

chosen = trees.SLICE if selected else trees.chosen_tree(view, panels)
drawn = trees.drawn_trees(panels, chosen)
search = (
    trees.RegionSearch.start(workspace, view, plane, selected) if chosen == trees.SLICE else None
)
if search is None:
    workspace.jobs.drop(trees.SLICE)
elif search.result and not selected and len(drawn.keys() - view.hidden) < trees.MOST_DRAWN:
    drawn[trees.SLICE] = search.title, search.result.tree

picture, details = st.columns([2.5, 1])
with picture:
    show_chart(view, plane, drawn)
with details, st.container(border=True, key="slice-details", gap="xsmall"):
    if selected:
        show_region(view, selected)
    else:
        show_cell(view, drawn)

st.subheader("The region's own smallest tree" if selected else "This cell's path in the tree")
if not selected:
    trees.show_tree_choice(view, panels)
if search is not None:
    trees.show_region_tree(view, search)
for role, panel in panels.items():
    if role == chosen:
        trees.show_study_tree(view, panel)
waiting = [panel for role, panel in panels.items() if not panel.final and role != chosen]
if waiting:
    st.subheader("The other trees")
    for column, panel in zip(st.columns(len(waiting), border=True), waiting, strict=True):
        with column:
            st.markdown(f"**{panel.title}**")
            show_panel_state(panel, key=panel.role)
