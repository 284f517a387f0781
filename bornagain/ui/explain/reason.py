"""The proven reason for a case, which needs no converted tree."""

import streamlit as st

from bornagain.api.conversion import explain
from bornagain.model.rows import decode
from bornagain.questions.changes.moves import rounded_inwards
from bornagain.runtime.phrases import counted
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.path import show_conditions
from bornagain.ui.explain.votes import class_text
from bornagain.ui.progress import show_job
from bornagain.wording.conditions import Wording


def show_reason(case: Case, label: int) -> None:
    """`label` is the forest's class for the case."""
    forest = case.forest
    job = case.jobs.run("reason", case.key, explain, forest, decode(forest.domain, case.row[None]))
    reason = show_job(job, "Proving", key="reason")
    if reason is None:
        return
    # Rounded outwards, or to the nearest, a range would claim values that were not proven.
    region = rounded_inwards(reason.region, case.row, case.scales)
    if not region.narrowed:
        st.markdown(f"The forest says {class_text(forest, label)} for every case that it takes.")
        return
    st.markdown(f"The forest always says {class_text(forest, label)} when:")
    features = [index for index in case.ranking if index in region.narrowed]
    show_conditions(case, region, Wording(region.domain, case=case.row), features)
    n_free = len(forest.domain) - len(features)
    free = f", whatever the other {counted(n_free, 'feature') if n_free > 1 else 'feature'} may be"
    st.caption(
        f"Proven on {case.study.forest_text}{free * bool(n_free)}. A shorter reason may exist."
    )
