"""The tabs below the trees. Only the open one does any work."""

import streamlit as st

from bornagain.model.tree import Tree
from bornagain.questions.assessment import text as words
from bornagain.study.data import StudyData
from bornagain.ui.compare.frontier import show_frontier
from bornagain.ui.compare.pruning import show_pruning
from bornagain.ui.session.panels import Panel, Role
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape

PRUNING, FRONTIER = "What pruning removes", "Leaves against depth"
AGREEMENT = "Where the small tree agrees"

_MOST_LEAVES = 64


def show_details(workspace: Workspace, study: StudyData, panels: dict[Role, Panel]) -> None:
    main, sections = panels["main"], {}
    if not main.approximate:
        sections[PRUNING] = lambda: show_pruning(study, panels, workspace.options.prune)
        sections[FRONTIER] = lambda: show_frontier(workspace, study, main)
    if (small := panels.get("small", main)).approximate and (tree := small.tree) is not None:
        sections[AGREEMENT] = lambda: show_assessment(workspace, study, tree)
    tabs = st.tabs(list(sections), key="details", on_change="rerun")
    for tab, show in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                show()


def show_assessment(workspace: Workspace, study: StudyData, tree: Tree) -> None:
    report = workspace.memo("assessment", (study, tree), lambda: study.assess(tree))
    if report is None:
        st.info("No row lies in the tree's region, so there is nothing to count.")
        return
    headline, *findings = map(escape, words.findings(report))
    st.markdown(f"**{headline}**")
    with st.expander("More about these figures"):
        st.markdown("\n".join(f"- {finding}" for finding in findings))
        st.caption(escape(" ".join(words.caveats(report))))
    for title, table in (
        (words.class_title(report), words.class_table(report)),
        (words.leaf_title(report, _MOST_LEAVES), words.leaf_table(report, _MOST_LEAVES)),
    ):
        with st.expander(escape(title)):
            st.table(table.map(escape), border="horizontal", hide_index=True)
