"""Explain: the decision on one case, why it was made, and what would change it."""

import streamlit as st

from bornagain.questions.slices.cells import tree_votes
from bornagain.ui.downloads import keep_for_report
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.change import show_change
from bornagain.ui.explain.editor import missing_picker, row_picker, value_inputs
from bornagain.ui.explain.factors import show_factors
from bornagain.ui.explain.path import show_lit_tree, show_path, tree_picker
from bornagain.ui.explain.reason import show_reason
from bornagain.ui.explain.votes import show_decision
from bornagain.ui.rules.previews import show_covering_rule
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.progress import show_panel_state
from bornagain.ui.shell import start_page
from bornagain.ui.sizes import size_control

workspace = start_page(__file__)
st.title("Explain one decision")
study = workspace.study()
case, forest = Case.current(workspace, study), study.forest

with st.sidebar:
    st.subheader("The case")
    row_picker(case, "explain")
    value_inputs(case, range(len(forest.domain)), "explain")
    missing_picker(case, "explain")

cast = tree_votes(forest, case.row)
show_decision(forest, case.row, cast)
factors, change = st.columns(2, border=True)
enough, path = st.columns(2, border=True)

with factors:
    st.markdown("##### What pushed it there?", anchors=False)
    show_factors(workspace, case, cast.label)

with change:
    st.markdown("##### What would change it?", anchors=False)
    nearest = show_change(case, cast.label)

with enough:
    st.markdown("##### What is enough to decide it?", anchors=False)
    reason = show_reason(case, cast.label)

changes = () if nearest is None else workspace.remembered("changes")
keep_for_report(workspace, "case", (*([] if reason is None else [reason]), *changes) or None)

with enough:
    show_covering_rule(RuleState.current(workspace, study), case)

wording = case.wording() if nearest is None else case.wording(nearest)
with path:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("##### What does a tree say?", anchors=False)
        panels = workspace.panels(case.row)
        panel = tree_picker(panels)
    tree = show_panel_state(panel, key=panel.role)
    if tree is not None:
        show_path(case, panel.title, tree, cast.label, wording)
    if panel is panels.get("small", panels["main"]):
        size_control(workspace, panel)

if tree is not None:
    st.subheader(f"The path in the {panel.title.lower()}")
    st.caption("Click a leaf to see the nearest case that ends there.")
    show_lit_tree(case, tree, wording, "explain-viewer")
