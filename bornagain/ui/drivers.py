"""What drives the model: the SHAP values of many rows, as figures and as a file."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from bornagain.exports.tables import TABLE_FORMATS
from bornagain.model.features import Label
from bornagain.questions.shap import text
from bornagain.questions.shap.compute import OVERVIEW_ROWS, sample_of
from bornagain.questions.shap.effects import effect_sentence
from bornagain.questions.shap.result import ShapValues
from bornagain.runtime.phrases import counted
from bornagain.study.calls import shap_of_rows
from bornagain.study.data import StudyData
from bornagain.text.conditions import label_text
from bornagain.ui.downloads import file_stem, held, keep_for_report
from bornagain.ui.session.jobs.job import Job
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape, option_texts

NEEDS_ROWS = (
    "Finding what drives a decision needs rows to compare with. Add some on the Forest page."
)


def start_job(
    workspace: Workspace,
    study: StudyData,
    name: str,
    key: Any,
    rows: np.ndarray,
    toward: Label | None = None,
) -> Job[ShapValues]:
    """The job for some encoded rows, which `key` identifies. The study must have rows."""
    return workspace.jobs.run(name, (study.key, key, toward), shap_of_rows, study, rows, toward)


def show_figure(figure: Any, description: str, key: str) -> None:
    config = {"displayModeBar": False}
    st.plotly_chart(figure, height=figure.layout.height, config=config, key=key, alt=description)


def show_drivers(workspace: Workspace, study: StudyData) -> None:
    """Which features matter most, and how a chosen one pushes along its range."""
    if (rows := study.test or study.train) is None:
        st.info("Finding what drives the model needs rows. Add its training rows in the sidebar.")
        return
    answer, toward = st.container(), _class_picker(study)
    job = start_job(workspace, study, "drivers", None, sample_of(rows.X, OVERVIEW_ROWS), toward)
    with answer:
        if (shap := show_job(job, "Weighing the features", key="drivers")) is None:
            return
        keep_for_report(workspace, "drivers", shap)
        headline = text.headline(shap, f"{rows.kind} row")
        st.markdown(escape(headline))
    _offer_to_finish(job, shap, "drivers")
    if not (found := text.drivers(shap)):
        return
    left, right = st.columns(2)
    with left:
        show_figure(shap.figure(), headline, "drivers-importance")
        with st.popover("How this is measured", type="tertiary", icon=":material/info:"):
            st.markdown(escape(" ".join(text.notes(shap))))
    with right:
        feature = st.selectbox(
            "How one feature pushes along its range",
            [driver.feature for driver in found],
            format_func=option_texts(study.forest.feature_names).__getitem__,
            key=f"drivers-feature-{study.key}",
            persist_state="session",
        )
        sentence = effect_sentence(shap, feature)
        st.markdown(escape(sentence))
        show_figure(shap.figure(feature), sentence, "drivers-effect")


def _class_picker(study: StudyData) -> Label | None:
    """With two classes or with bands, the values for the other side are only mirrored."""
    classes = study.forest.classes
    if len(study.forest.scored) <= 2:
        return None
    chosen = st.selectbox(
        "Toward the class",
        range(len(classes)),
        len(classes) - 1,
        format_func=option_texts(map(label_text, classes)).__getitem__,
        key=f"drivers-class-{study.key}",
        persist_state="session",
        width=220,
    )
    return classes[chosen]


def _offer_to_finish(job: Job[ShapValues], shap: ShapValues, key: str) -> None:
    if not shap.complete:
        st.warning(f"This was stopped after {text.tally(shap)}.")
        st.button("Start again", key=f"again-{key}", on_click=job.forget)


def table_download(workspace: Workspace, study: StudyData) -> None:
    """A button that computes the values of all the study's rows, and then one for their file."""
    if not (tables := [rows for rows in (study.train, study.test) if rows]):
        return
    what, asked = f"main factors of all {counted(sum(map(len, tables)), 'row')}", "drivers-asked"
    if st.session_state.get(asked) != study.key:
        ask = partial(st.session_state.update, {asked: study.key})
        st.button(f"Find the {what}", icon=":material/table:", on_click=ask)
        return
    rows = workspace.memo("all rows", study.key, lambda: np.vstack([each.X for each in tables]))
    job = start_job(workspace, study, "all drivers", None, rows)
    if (shap := show_job(job, "Weighing the features", key="all-drivers")) is None:
        return
    _offer_to_finish(job, shap, "all-drivers")
    name, csv = f"{file_stem(study, 'SHAP values')}.csv", TABLE_FORMATS[".csv"]
    st.download_button(
        f"Download the {what if shap.complete else 'main factors of the finished rows'}",
        partial(held, lambda: table_file(study, shap), csv.mime, name),
        name,
        csv.mime,
        icon=":material/download:",
        help="A CSV file with each row's decision, its four main factors and its SHAP values.",
        on_click="ignore",
    )


def table_file(study: StudyData, shap: ShapValues) -> bytes:
    """`shap` is for the training rows and then the test rows."""
    tables = [rows for rows in (study.train, study.test) if rows]
    labels = [(str(rows.kind), number) for rows in tables for number in rows.numbers.tolist()]
    table = replace(shap, labels=tuple(labels)).to_frame().rename_axis(["rows", "row"])
    return TABLE_FORMATS[".csv"].content(table.reset_index())
