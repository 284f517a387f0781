"""The menu at the top of every page that shows a study."""

import streamlit as st

from bornagain.study.data import StudyData
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.studies.files import show_files
from bornagain.ui.studies.names import show_names

_CHECKED = "The results in the study's file were checked here, and hold."


def show_menu(workspace: Workspace, study: StudyData) -> None:
    """The contents of a menu are only made while it is open."""
    with st.container(
        key="study-menu",
        horizontal=True,
        gap="xsmall",
        width="content",
        vertical_alignment="center",
    ):
        if workspace.opened is not None and workspace.opened.holds:
            st.badge("Checked", icon=":material/verified:", color="green", help=_CHECKED)
        for label, show in (("Names", show_names), ("Download", show_files)):
            menu = st.popover(label, key=f"{label.lower()}-menu", on_change="rerun")
            if menu.open:
                with menu, st.container(width=560, gap="small"):
                    show(workspace, study)
