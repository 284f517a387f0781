"""A study that was saved earlier."""

import streamlit as st

from bornagain.study.saved.file import ENDING, SavedSource
from bornagain.ui.forest.uploads import kept_upload
from bornagain.ui.text import escape
from bornagain.ui.workspace import STUDY_SLOT, Workspace
from bornagain.wording.record import record_lines


def saved_study(workspace: Workspace) -> SavedSource | None:
    upload = kept_upload(workspace, STUDY_SLOT, "A saved study", (ENDING,))
    if upload is None:
        st.caption("Save, at the top of a page, writes one. No code in the file is run.")
        return None
    workspace.source = source = SavedSource(upload)
    workspace.study()
    if (record := workspace.carried.record) is not None:
        with st.sidebar:
            for title, text in record_lines(record).items():
                st.caption(f"**{title}:** {escape(text)}")
    return source
