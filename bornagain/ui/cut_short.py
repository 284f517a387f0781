"""What a page says and offers when a search was cut short."""

import streamlit as st

from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.panels import Panel
from bornagain.ui.session.workspace import Workspace

_CUT_SHORT = {
    "time": "Cut short by the time limit",
    "memory": "Cut short by the memory limit",
    "cancelled": "Cut short by Cancel",
}
_LONGER = 4


def offer_search_again(workspace: Workspace, panel: Panel, *, key: str) -> None:
    """For a result that was cut short: say so, and offer the same search, or a longer one."""
    if panel.stopped is None:
        return
    options = workspace.options
    longer = min(_LONGER * options.time_limit, host().time_limit)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.badge(_CUT_SHORT[panel.stopped], color="orange")
        st.button("Search again", key=f"again-{key}", on_click=panel.job.forget)
        if panel.stopped == "time" and longer > options.time_limit:
            st.button(
                f"Search longer (up to {longer:g} s)",
                key=f"longer-{key}",
                on_click=workspace.set_option,
                args=("time_limit", longer),
            )
