"""The cheapest change that gets another decision, and alternatives that use other features."""

from dataclasses import replace

import numpy as np
import streamlit as st

from bornagain.questions.answers import example_notes
from bornagain.questions.changes import text as words
from bornagain.questions.changes.result import Change
from bornagain.runtime.phrases import counted
from bornagain.study.calls import changes_of_case
from bornagain.text.decimals import figure_text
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
    """The cheapest change, with the others behind a click."""
    _show_option(case, changes, 0)
    if others := [
        place for place, change in enumerate(changes) if place and change.row is not None
    ]:
        with st.expander(counted(len(others), "other way"), type="compact"):
            for place in others:
                _show_option(case, changes, place)


def _show_option(case: Case, changes: list[Change], place: int) -> None:
    change = changes[place]
    _show_steps(case, change)
    for note in example_notes(False, change.set_together):
        st.caption(escape(note))
    title = "Proven cheapest" if change.proven else "Best so far, not proven cheapest"
    with st.container(horizontal=True, vertical_alignment="center"):
        row = _encoded(case, change)
        st.button("Try it", key=f"try-change-{place}", on_click=case.move_to, args=(row,))
        icon = ":material/verified:" if change.proven and not place else ":material/info:"
        with st.popover("Its cost" if place else title, type="tertiary", icon=icon):
            cost = f"This change costs {figure_text(change.cost or 0)}."
            confirmed = words.confirmation(change, case.study.forest_text)
            st.markdown(escape(f"{cost} {words.option_standing(changes, place)} {confirmed}"))
            st.markdown(escape(f"{words.scope_text(change)} {words.COSTS} {words.CAUTION}"))


def _show_steps(case: Case, change: Change) -> None:
    lines = [
        f"- {escape(name)}: {escape(words.value_text(old))} "
        f"\N{RIGHTWARDS ARROW} **{escape(words.value_text(new))}**"
        for name, (old, new) in change.changed.items()
    ]
    these = f"these {len(lines)} changes" if lines[1:] else "this change"
    said = class_text(case.forest, case.forest.classes.index(change.prediction))
    st.markdown("\n".join([f"The forest would say {said} after {these}:", *lines]))
