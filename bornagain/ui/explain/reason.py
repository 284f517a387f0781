"""The proven reason for a case, which needs no converted tree."""

import streamlit as st

from bornagain.model.rules import Reason
from bornagain.questions.rules.text import scope_text
from bornagain.runtime.phrases import counted
from bornagain.study.calls import reason_of_case
from bornagain.text.conditions import Wording
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.path import show_conditions
from bornagain.ui.explain.votes import class_text
from bornagain.ui.session.progress import show_job
from bornagain.ui.text import escape

_SECONDS = 3


def show_reason(case: Case, label: int) -> Reason | None:
    """`label` is the forest's class for the case. Returns the reason, once it is known."""
    forest = case.forest
    job = case.jobs.run("reason", case.key, reason_of_case, case.study, case.row, _SECONDS)
    reason = show_job(job, "Proving", key="reason")
    if reason is None:
        return None
    region, features, said = (
        reason.rounded or reason.region,
        reason.ranking,
        class_text(forest, label),
    )
    notes = [scope_text(reason)]
    if not region.narrowed:
        st.markdown(f"The forest says {said} for every case that it takes.")
    else:
        these = f"these {len(features)} conditions hold" if features[1:] else "this condition holds"
        st.markdown(f"The forest always says {said} when {these}:")
        show_conditions(case.row, region, Wording(region.domain).exact_at(region), list(features))
        if n_free := len(forest.domain) - len(features):
            others = counted(n_free, "feature") if n_free > 1 else "feature"
            notes.append(f"The other {others} may be anything.")
        notes.append("The condition that matters most comes first.")
        notes += [] if reason.stopped else ["A shorter reason may exist."]
    title = "Proven, but cut short" if reason.stopped else "Proven for all valid inputs"
    with st.popover(title, type="tertiary", icon=":material/verified:"):
        st.markdown(escape(" ".join(notes)))
    return reason
