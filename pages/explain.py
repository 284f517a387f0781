"""Explain: the decision on one case, why it was made, and what would change it."""

import streamlit as st

from bornagain.questions.slices.cells import ballots
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.change import show_change
from bornagain.ui.explain.editor import missing_picker, row_picker, value_inputs
from bornagain.ui.explain.path import show_lit_tree, show_path
from bornagain.ui.explain.reason import show_reason
from bornagain.ui.explain.votes import class_text, show_votes
from bornagain.ui.rules.elsewhere import show_covering_rule
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.progress import show_panel_state
from bornagain.ui.shell import start_page

workspace = start_page(__file__)
st.title("Explain one decision")
study = workspace.study()
panels = workspace.panels()
case, forest = Case.current(workspace, study), study.forest

with st.sidebar:
    st.subheader("The case")
    row_picker(case, "explain")
    value_inputs(case, range(len(forest.domain)), "explain")
    missing_picker(case, "explain")

cast = ballots(forest, case.row)
covering = st.container()
left, right = st.columns(2)
decision, change = left.container(border=True), left.container(border=True)
reason, path = right.container(border=True), right.container(border=True)

with decision:
    st.markdown(f"#### The forest says {class_text(forest, cast.label)}", anchors=False)
    show_votes(forest, case.row, cast)

with change:
    st.markdown("##### What would change it?", anchors=False)
    nearest = show_change(case, cast.label)

with reason:
    st.markdown("##### What is enough to decide it?", anchors=False)
    show_reason(case, cast.label)

with covering:
    show_covering_rule(RuleState.current(workspace, study), case)

wording = case.wording() if nearest is None else case.wording(nearest)
with path:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("##### Why?", anchors=False)
        role = st.selectbox(
            "Tree",
            list(panels),
            format_func=lambda role: panels[role].title,
            key=f"explain-tree-{panels['main'].title}",
            label_visibility="collapsed",
            width=180,
        )
    panel = panels[role]
    tree = show_panel_state(panel, key=role)
    if tree is not None:
        show_path(case, panel.title, tree, cast.label, wording)

if tree is not None:
    st.subheader(f"The path in the {panel.title.lower()}")
    st.caption("Click a leaf to see the nearest case that ends there.")
    show_lit_tree(case, tree, wording, "explain-viewer")
