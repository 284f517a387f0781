"""The notice of a visitor's work that does not fit the forest as it is now, with its Undo."""

import streamlit as st

from bornagain.runtime.phrases import counted
from bornagain.study.carry_over import can_recheck, origin_of, recheck
from bornagain.study.data import StudyData
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape

_JOB = "recheck"
_SECONDS_EACH = 60
_MOST_LISTED = 5


def show_set_aside(workspace: Workspace) -> None:
    """Rules and findings are first checked against the new forest. Those that hold are kept."""
    study, items = workspace.shown, workspace.set_aside
    if not items:
        workspace.jobs.drop(_JOB)
        return
    if study is None:
        if workspace.source is not None:  # the next forest is on its way
            return
        lead = "**Kept for the next forest,** where they hold:"
    elif _is_rechecking(workspace, study):
        return
    else:
        verb = "does" if len(items) == 1 else "do"
        lead = (
            f"**{counted(len(items), 'part')} of your work {verb} not fit this forest,** or could "
            "not be confirmed for it. What is listed comes back when it holds again."
        )
    lines = [f"- {escape(item.text)}" for item in items[:_MOST_LISTED]]
    if len(items) > _MOST_LISTED:
        lines.append(f"- and {len(items) - _MOST_LISTED:,} more")
    with st.container(key="set-aside", gap="xsmall"):
        st.warning("\n".join([lead, *lines]))
        with st.container(horizontal=True, gap="xsmall"):
            if workspace.can_undo():
                st.button("Undo the change", icon=":material/undo:", on_click=workspace.undo)
            st.button("Discard these", on_click=workspace.discard_set_aside)


def _is_rechecking(workspace: Workspace, study: StudyData) -> bool:
    items = tuple(item for item in workspace.set_aside if can_recheck(item, study))
    if not items or workspace.rechecked == origin_of(study):
        return False
    seconds = min(_SECONDS_EACH, host().time_limit / len(items))
    job = workspace.jobs.run(_JOB, (origin_of(study), items), recheck, study, items, seconds)
    checked = show_job(job, "Checking your rules and findings on this forest", key=_JOB)
    if checked is not None:
        workspace.take_rechecked(dict(zip(items, checked, strict=True)))
        workspace.jobs.clear(_JOB)
        st.rerun()
    return job.active or job.value is not None
