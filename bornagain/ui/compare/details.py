"""The tabs below the trees. Only the open one does any work."""

import streamlit as st

from bornagain.study.study import Study
from bornagain.ui.compare.assessment import show_assessment
from bornagain.ui.compare.downloads import show_downloads
from bornagain.ui.compare.frontier import show_frontier
from bornagain.ui.compare.leaves import show_leaf_proofs
from bornagain.ui.compare.pruning import show_pruning
from bornagain.ui.panels import Panel, Role
from bornagain.ui.workspace import Workspace

DOWNLOADS, PRUNING, FRONTIER = "Download", "What pruning removes", "Leaves against depth"
LEAVES, AGREEMENT = "Proofs, leaf by leaf", "Where it agrees"


def show_details(workspace: Workspace, study: Study, panels: dict[Role, Panel]) -> None:
    sections = {
        DOWNLOADS: lambda: show_downloads(workspace, study, panels),
        PRUNING: lambda: show_pruning(study, panels, workspace.options.prune),
        FRONTIER: lambda: show_frontier(workspace, study, panels["main"]),
    }
    tree = panels["main"].tree
    if tree is not None and tree.leaf_proofs:
        sections[AGREEMENT] = lambda: show_assessment(workspace, study, tree)
        sections[LEAVES] = lambda: show_leaf_proofs(workspace, study, tree)
    tabs = st.tabs(list(sections), key="details", on_change="rerun")
    for tab, show in zip(tabs, sections.values(), strict=True):
        if tab.open:
            with tab:
                show()
