"""The one table that compares the forest and its trees."""

import re

import pandas as pd
import streamlit as st

from bornagain.exports.comparison import NO_VALUE, as_text, comparison_table
from bornagain.runtime.phrases import counted
from bornagain.study.study import Rows, Study
from bornagain.ui.panels import Panel, Role
from bornagain.ui.text import escape
from bornagain.ui.workspace import Workspace
from bornagain.wording.conditions import region_text

_AMONG = re.compile(r" \((among [^)]*)\)|; (among [^)]*)")


def comparison(workspace: Workspace, study: Study, panels: dict[Role, Panel]) -> pd.DataFrame:
    """The figures of the forest and of the trees that are ready."""
    trees = {panel.title: panel.tree for panel in panels.values() if panel.tree is not None}
    seconds = {panel.title: panel.result.seconds for panel in panels.values() if panel.result}

    def measure() -> pd.DataFrame:
        rows = _measured_on(workspace, study)
        X, y = (None, None) if rows is None else (rows.X, rows.y)
        accuracy = "Test accuracy" if study.test else "Training accuracy"
        return comparison_table(study.forest, trees, X, y, seconds, accuracy=accuracy)

    return workspace.memo("comparison", (study, trees, workspace.options.within), measure)


def show_table(workspace: Workspace, study: Study, panels: dict[Role, Panel]) -> None:
    text = as_text(comparison(workspace, study, panels)).set_index("Model")
    text = text.reindex([text.index[0], *(panel.title for panel in panels.values())])
    for panel in panels.values():
        if panel.tree is None:
            state = "running" if panel.job.state == "done" else panel.job.state
            text.loc[panel.title, "Guarantee"] = (
                "Needs data" if panel.why_not else state.capitalize()
            )
    # The small print of "smallest" would crowd out the figures, so it becomes a footnote.
    among = {a or b for label in text["Guarantee"] for a, b in _AMONG.findall(label)}
    text["Guarantee"] = text["Guarantee"].str.replace(_AMONG, "*", regex=True)
    st.table(text.fillna(NO_VALUE).reset_index().map(escape), border="horizontal", hide_index=True)
    notes = [_what_was_measured(workspace, study), *(f"* Smallest {note}." for note in among)]
    st.caption(f"**{escape(study.name)}.** {escape(' '.join(notes))}")
    if within := dict(workspace.options.within):
        st.caption(escape(f"Region: {region_text(study.forest.within(within)[1])}."))


def _measured_on(workspace: Workspace, study: Study) -> Rows | None:
    """The test rows or, without any, the training rows: those of them in the region."""
    rows = study.test or study.train
    region = study.forest.within(dict(workspace.options.within))[1]
    return rows.only(region.contains(rows.X)) if rows else None


def _what_was_measured(workspace: Workspace, study: Study) -> str:
    rows = _measured_on(workspace, study)
    if rows is None:
        return "Accuracy, F1 and agreement need data: add rows on the Forest page."
    kind = "test row" if study.test else "training row"
    if not rows:
        return f"No {kind} lies in the region, so there is no accuracy or agreement to measure."
    where = " in the region" if workspace.options.within else ""
    on = f"{counted(len(rows), kind)}{where}"
    if rows.y is None:
        return f"Agreement with the forest is on {on}. Accuracy and F1 need their true classes."
    return f"Accuracy, F1 (mean over classes) and agreement with the forest are on {on}."
