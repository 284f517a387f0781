"""Audit: claims about features proven or refuted, and two versions of a model compared."""

import streamlit as st

from bornagain.questions.audit.text import PROXIES
from bornagain.ui.audit.claims import claim_pickers, show_finding, show_survey
from bornagain.ui.audit.controls import report_button, time_limit
from bornagain.ui.audit.state import AuditState
from bornagain.ui.audit.versions import other_version, show_versions
from bornagain.ui.compare.region import region_editor
from bornagain.ui.shell import start_page

FEATURES, VERSIONS = "Features", "Two versions"

workspace = start_page(__file__)
heading = st.container(horizontal=True, vertical_alignment="bottom")
heading.title("Audit", width="content")
study = workspace.study()
state = AuditState.current(workspace, study)
part = heading.segmented_control(
    "What to audit",
    [FEATURES, VERSIONS],
    default=FEATURES,
    required=True,
    label_visibility="collapsed",
    key="audit-part",
    persist_state="session",
)

if part == FEATURES:
    workspace.jobs.drop("versions")
    with st.sidebar:
        claim_pickers(state)
        seconds = time_limit()
        within = region_editor(workspace, study, "audit region", "Audit only a part of the space.")
    everything, one = st.columns(2, gap="medium")
    with everything:
        survey = show_survey(workspace, state, within)
        st.caption(PROXIES)
    with one:
        show_finding(workspace, state, within, seconds)
    with heading:
        report_button(state, seconds, survey=survey)
else:
    workspace.jobs.drop("audit")
    with st.sidebar:
        rival = other_version(workspace, study)
        seconds = time_limit()
    compared = show_versions(workspace, study, rival, seconds)
    with heading:
        report_button(state, seconds, compared=compared)
