"""The controls that several parts of the Audit page have."""

import streamlit as st

from bornagain.runtime.phrases import counted
from bornagain.ui.audit.state import AuditState
from bornagain.ui.session.jobs.host import host

_SECONDS = (2, 10, 30, 60, 180, 600)


def time_limit() -> float:
    most = host().time_limit
    choices = sorted({min(seconds, most) for seconds in _SECONDS})
    return st.selectbox(
        "Time limit",
        choices,
        choices.index(min(30, most)),
        "{:g} s".format,
        key="audit-seconds",
        persist_state="session",
    )


def clear_button(state: AuditState) -> None:
    if state.kept:
        st.space("stretch")
        label = f"Clear {counted(len(state.kept), 'finding')}"
        st.button(
            label, type="tertiary", help="Take them out of the report", on_click=state.kept.clear
        )
