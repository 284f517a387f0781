"""The proven reason for a case, which needs no converted tree."""

import streamlit as st

from bornagain.questions.reasons.search import find_reason
from bornagain.questions.rules.text import scope_text
from bornagain.runtime.phrases import counted
from bornagain.text.conditions import Wording
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.path import show_conditions
from bornagain.ui.explain.votes import class_text
from bornagain.ui.session.progress import show_job
from bornagain.ui.text import escape

_SECONDS = 2


def show_reason(case: Case, label: int) -> None:
    """`label` is the forest's class for the case."""
    forest = case.forest
    job = case.jobs.run("reason", case.key, find_reason, forest, case.row, case.scales, _SECONDS)
    reason = show_job(job, "Proving", key="reason")
    if reason is None:
        return
    region = reason.rounded or reason.region
    if not region.narrowed:
        st.markdown(f"The forest says {class_text(forest, label)} for every case that it takes.")
        return
    st.markdown(f"The forest always says {class_text(forest, label)} when:")
    features = list(reason.ranking)
    show_conditions(case.row, region, Wording(region.domain).exact_at(region), features)
    n_free = len(forest.domain) - len(features)
    free = f"The other {counted(n_free, 'feature') if n_free > 1 else 'feature'} may be anything. "
    st.caption(
        f"{escape(scope_text(reason))} {free * bool(n_free)}"
        "The condition that matters most comes first."
        + ("" if reason.stopped else " A shorter reason may exist.")
    )
