"""Audit: claims about features, decisions by group, and two versions of a model compared."""

import streamlit as st

from bornagain.ui.audit.claims import claim_pickers, show_finding, show_survey
from bornagain.ui.audit.controls import clear_button, time_limit
from bornagain.ui.audit.groups import show_groups
from bornagain.ui.audit.state import AuditState
from bornagain.ui.audit.versions import other_version, show_versions
from bornagain.ui.compare.region import region_editor
from bornagain.ui.downloads import keep_for_report
from bornagain.ui.shell import start_page

FEATURES, GROUPS, VERSIONS = "Features", "Groups", "Two versions"
JOBS = {FEATURES: "audit", GROUPS: "groups", VERSIONS: "versions"}

workspace = start_page(__file__)
heading = st.container(horizontal=True, vertical_alignment="bottom")
heading.title("Audit", width="content")
study = workspace.study()
state = AuditState.current(workspace, study)
part = heading.segmented_control(
    "What to audit",
    list(JOBS),
    default=FEATURES,
    required=True,
    label_visibility="collapsed",
    key="audit-part",
    persist_state="session",
)

for other in JOBS.keys() - {part}:
    workspace.jobs.drop(JOBS[other])

if part == FEATURES:
    with st.sidebar:
        claim_pickers(state)
        seconds = time_limit()
        within = region_editor(
            workspace, study, "audit region", "Audit only the inputs within these limits."
        )
    everything, one = st.columns(2, gap="medium")
    with everything:
        keep_for_report(workspace, "survey", show_survey(workspace, state, within))
    with one:
        show_finding(workspace, state, within, seconds)
    with heading:
        clear_button(state)
elif part == GROUPS:
    keep_for_report(workspace, "groups", show_groups(workspace, study))
else:
    with st.sidebar:
        rival = other_version(workspace, study)
        seconds = time_limit()
    compared = show_versions(workspace, study, rival, seconds)
    keep_for_report(workspace, "versions", compared and compared.verdict)
