"""What a page says and offers when a search was cut short."""

import streamlit as st

from bornagain.questions.conversion.attempts import Remedy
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
    """For a search that was cut short or given up, offer the same one again or a longer one."""
    given_up = panel.final and panel.result and Remedy.MORE_TIME in panel.result.remedies
    if panel.stopped is None and not (given_up and panel.role == "main"):
        return
    options = workspace.options
    longer = min(_LONGER * options.time_limit, host().time_limit)
    with st.container(horizontal=True, vertical_alignment="center"):
        if panel.stopped is not None:
            st.badge(_CUT_SHORT[panel.stopped], color="orange")
            st.button("Search again", key=f"again-{key}", on_click=panel.job.forget)
        if panel.stopped in ("time", None) and longer > options.time_limit:
            st.button(
                f"Search longer (up to {longer:g} s)",
                key=f"longer-{key}",
                help="For an identical tree." if panel.approximate else None,
                on_click=workspace.set_option,
                args=("time_limit", longer),
            )
