"""The cheapest change that gets another decision, and alternatives that use other features."""

from dataclasses import replace

import numpy as np
import streamlit as st

from bornagain.questions.changes import text as words
from bornagain.questions.changes.result import Change
from bornagain.study.audits import changes_of_case
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.terms import terms_editor
from bornagain.ui.explain.votes import class_text
from bornagain.ui.session.progress import show_job
from bornagain.ui.text import escape


def show_change(case: Case, label: int) -> np.ndarray | None:
    """`label` is the forest's class for the case. Returns the changed row, once it is known."""
    answer = st.container()
    asked = terms_editor(case, label)
    with answer:
        key = case.key, repr(asked)
        job = case.jobs.run("change", key, changes_of_case, case.study, case.row, asked)
        first = show_job(job, "Searching", key="change")
        if first is None:
            return None
        changes = case.memo(
            "changes", job, lambda: [replace(first, alternatives=()), *first.alternatives]
        )
        if first.row is None:
            st.info(escape(words.standing(first)))
        else:
            _show_options(case, changes)
        if not all(change.proven for change in changes) and job.state == "stopped":
            st.button("Search again", key="again-change", on_click=job.forget)
    costs = {case.forest.feature_names[index]: cost for index, cost in asked["costs"].items()}
    if limits := words.limits_text(first, costs):  # they are out of sight otherwise
        st.caption(escape(limits))
    return None if first.row is None else _encoded(case, first)


def _encoded(case: Case, change: Change) -> np.ndarray:
    """The case's own row, with the new values."""
    row, domain = case.row.copy(), case.forest.domain
    for name, (_, new) in change.changed.items():
        feature = domain.features[index := domain.index(name)]
        row[index] = feature.code(new) if feature.categories else new
    return row


def _show_options(case: Case, changes: list[Change]) -> None:
    options = [change for change in changes if change.row is not None]
    tabs = st.tabs([words.option_title(options, place) for place in range(len(options))])
    for place, (tab, change) in enumerate(zip(tabs, options, strict=True)):
        with tab:
            _show_steps(case, change)
            with st.container(horizontal=True, vertical_alignment="center"):
                confirmed = words.confirmation(change, case.study.forest_text)
                details = f"{confirmed} {words.scope_text(change)} {words.COSTS} {words.CAUTION}"
                standing = words.option_standing(changes, place)
                st.caption(escape(standing), help=escape(details), width="stretch")
                row = _encoded(case, change)
                st.button("Try it", key=f"try-change-{place}", on_click=case.move_to, args=(row,))


def _show_steps(case: Case, change: Change) -> None:
    lines = [
        f"- {escape(name)}: {escape(words.value_text(old))} "
        f"\N{RIGHTWARDS ARROW} **{escape(words.value_text(new))}**"
        for name, (old, new) in change.changed.items()
    ]
    said = class_text(case.forest, case.forest.classes.index(change.prediction))
    st.markdown("\n".join([f"The forest would say {said} with:", *lines]))
