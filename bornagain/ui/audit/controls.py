"""The controls that both parts of the Audit page have."""

from functools import partial

import streamlit as st

from bornagain.questions.audit.html import audit_html
from bornagain.questions.audit.survey import ClaimSurvey
from bornagain.questions.versions.html import versions_section
from bornagain.runtime.phrases import counted
from bornagain.study.audits import Compared
from bornagain.ui.audit.state import AuditState
from bornagain.ui.downloads import held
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


def report_button(
    state: AuditState,
    seconds: float,
    survey: ClaimSurvey | None = None,
    compared: Compared | None = None,
) -> None:
    def page() -> str:
        records = {"the audit": state.study.record({"time_limit": seconds})}
        if compared is not None:
            records["the other model"] = compared.record
        versions = None if verdict is None else versions_section(verdict, with_rows)
        return audit_html(state.study.name, findings, survey, versions, records, rows=with_rows)

    study, findings = state.study, list(state.kept.values())
    verdict = None if compared is None else compared.verdict
    with_rows = (study.train or study.test) is not None and st.sidebar.checkbox(
        "Include rows of the data in the download",
        help="Otherwise its examples are made up, or left out.",
        key=f"audit-with-rows-{study.key}",
        persist_state="session",
    )
    st.space("stretch")
    if findings:
        st.button(
            f"Clear {counted(len(findings), 'finding')}", type="tertiary", on_click=state.kept.clear
        )
    st.download_button(
        "Download the audit",
        partial(held, page, "text/html", "audit.html"),
        file_name="audit.html",
        mime="text/html",
        help="What this page shows of the data, and the findings that you added. "
        "Those also go into a tree's report on the Compare page.",
        on_click="ignore",
        icon=":material/download:",
        disabled=not findings and survey is None and verdict is None,
    )
