"""The cheapest change that gets another decision, and alternatives that use other features."""

import numpy as np
import streamlit as st

from bornagain.questions.changes import text as words
from bornagain.questions.changes.cheapest import BestChange, find_alternatives
from bornagain.questions.changes.result import Change, as_changes
from bornagain.questions.changes.text import alternatives_csv
from bornagain.ui.explain.case import Case
from bornagain.ui.explain.terms import terms_editor
from bornagain.ui.explain.votes import class_text
from bornagain.ui.session.progress import show_job
from bornagain.ui.text import escape

_MOST_CHANGES = 3
_SECONDS = 10


def show_change(case: Case, label: int) -> np.ndarray | None:
    """`label` is the forest's class for the case. Returns the changed row, once it is known."""
    answer = st.container()
    terms, asked = terms_editor(case, label)
    forest, key = case.forest, (case.key, asked)
    question = (forest, terms, case.row, _MOST_CHANGES, _SECONDS)
    with answer:
        job = case.jobs.run("change", key, find_alternatives, *question)
        found = show_job(job, "Searching", key="change")
        if found is None:
            return None
        # Here, because the fitted model that confirms them does not travel to a worker.
        cases = np.tile(case.row, (len(found), 1))
        changes = case.memo("changes", job, lambda: as_changes(forest, terms, cases, found))
        if changes[0].row is None:
            st.info(escape(f"{words.standing(changes[0])} {words.scope_text(changes[0])}"))
        else:
            _show_options(case, found, changes)
        if not all(change.proven for change in changes) and job.state == "stopped":
            st.button("Search again", key="again-change", on_click=job.forget)
    return found[0].row


def _show_options(case: Case, found: list[BestChange], changes: list[Change]) -> None:
    options = [change for change in changes if change.row is not None]
    tabs = st.tabs([words.option_title(options, place) for place in range(len(options))])
    for place, (tab, change) in enumerate(zip(tabs, options, strict=True)):
        with tab:
            _show_steps(case, change)
            with st.container(horizontal=True, vertical_alignment="center"):
                confirmed = words.confirmation(change, case.study.forest_text)
                note = f"{confirmed} {words.option_standing(changes, place)}"
                terms = f"{words.scope_text(change)} {words.COSTS} {words.CAUTION}"
                st.caption(escape(note), help=escape(terms), width="stretch")
                row = found[place].row
                st.button("Try it", key=f"try-change-{place}", on_click=case.move_to, args=(row,))
                st.download_button(
                    "Download",
                    alternatives_csv(changes),
                    "changes.csv",
                    "text/csv",
                    key=f"download-change-{place}",
                    help="All of these changes, as CSV",
                    on_click="ignore",
                )


def _show_steps(case: Case, change: Change) -> None:
    lines = [
        f"- {escape(name)}: {escape(words.value_text(old))} "
        f"\N{RIGHTWARDS ARROW} **{escape(words.value_text(new))}**"
        for name, (old, new) in change.changed.items()
    ]
    said = class_text(case.forest, case.forest.classes.index(change.prediction))
    st.markdown("\n".join([f"The forest would say {said} with:", *lines]))
