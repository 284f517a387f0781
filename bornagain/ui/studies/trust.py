"""How far the results of an opened study have been checked."""

from dataclasses import replace

import streamlit as st

from bornagain.study.contents import StudyContents
from bornagain.study.data import StudyData
from bornagain.study.saved.checking import Recheck, check_study
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.studies.gathering import gather
from bornagain.ui.text import escape

_JOB = "check the study"
_SECONDS = 300


def show_trust(workspace: Workspace, study: StudyData) -> None:
    opened = workspace.opened
    if opened is None or opened.work.record is None:
        return
    name, checks = escape(opened.work.study.unchecked_file), opened.checks
    if checks is None and opened.asked:
        _check(workspace, study)
    elif false := _statements(checks, False):
        st.error(
            f"**{name} says what is false of its forest,** so its results were set aside and are "
            f"computed afresh. False: {false}."
        )
    elif study.unchecked_file:
        text = (
            f"**These results come from {name},** saved on {opened.work.record.date}. "
            "They have not been checked here."
        )
        if checks is not None:
            n_held = sum(bool(each.holds) for each in checks)
            text = (
                f"**{n_held} of the {len(checks)} statements in {name} were checked here.** These "
                f"remain unchecked, for lack of time or rows: {_statements(checks, None)}."
            )
        with st.container(horizontal=True, vertical_alignment="center", key="study-word"):
            st.markdown(text, width="stretch")
            st.button("Check them again", on_click=_ask, args=(workspace,))


def _statements(checks: list[Recheck] | None, holds: bool | None) -> str:
    return escape("; ".join(dict.fromkeys(c.statement for c in checks or () if c.holds is holds)))


def _ask(workspace: Workspace) -> None:
    assert workspace.opened is not None
    workspace.jobs.clear(_JOB)
    workspace.opened.asked, workspace.opened.checks = True, None


def _check(workspace: Workspace, study: StudyData) -> None:
    opened = workspace.opened
    assert opened is not None
    seconds = min(_SECONDS, host().time_limit)
    job = workspace.jobs.run(_JOB, opened.work, check_study, opened.work, seconds)
    opened.checks = show_job(job, "Checking the file's results", key="check")
    if opened.checks is None:
        st.caption("Until the check has ended, these results are taken from the file as they are.")
        return
    outcomes = {each.holds for each in opened.checks}
    contents, own = gather(workspace, study), replace(study, unchecked_file="")
    if False in outcomes:
        workspace.jobs.clear(*workspace.jobs.names() - {"study"})
        workspace.doubt_own_results()
        settings = StudyContents(
            own, contents.options, limits=contents.limits, made_with=contents.made_with
        )
        workspace.take(replace(settings, record=contents.record))
    elif None not in outcomes:
        workspace.take(replace(contents, study=own))
    st.rerun()
