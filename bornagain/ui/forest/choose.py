"""Where the forest comes from."""

from typing import Any

import pandas as pd
import streamlit as st

from bornagain.model.features import list_some
from bornagain.runtime.phrases import counted
from bornagain.study.saved.file import ENDING, SavedSource
from bornagain.study.sources import PaperSource, SampleSource, Source, TableSource
from bornagain.text.guarantee import record_lines
from bornagain.training import paper_data
from bornagain.training.advice import likely_target
from bornagain.training.forests import TrainSettings
from bornagain.training.samples import SAMPLES
from bornagain.ui.forest.own_model import own_model
from bornagain.ui.forest.settings import training_settings
from bornagain.ui.forest.uploads import file_line, kept_upload, read_upload
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.workspace import STUDY_SLOT, Workspace
from bornagain.ui.text import escape

SAMPLE, TABLE, MODEL, PAPER = "A sample", "Your table", "Your model", "The paper"
STUDY = "A study"


def choose_source(workspace: Workspace) -> Source | SavedSource | None:
    """Show the choices, in the sidebar and, for uploads, on the page. None until they suffice."""
    choices = {SAMPLE: _sample, TABLE: _own_table, MODEL: own_model, STUDY: saved_study}
    if paper_data.paper_datasets():
        choices[PAPER] = _paper_forest
    choice = st.sidebar.pills(
        "Start from",
        list(choices),
        default=STUDY if host().study else SAMPLE,
        required=True,
        key="start-from",
        persist_state="session",
    )
    return choices[choice or SAMPLE](workspace)


def control_values(workspace: Workspace) -> dict[str, Any]:
    """The values of all controls that the forest depends on, by their keys."""
    starts = (
        *("start-from", "sample", "paper-", "training-target-", "test-target-"),
        *(f"{sample.key}:" for sample in SAMPLES),
        *(upload.key for upload in workspace.uploads.values()),
    )
    state = st.session_state.to_dict()
    return {key: value for key, value in state.items() if key.startswith(starts)}


def _sample(workspace: Workspace) -> Source | None:
    samples = {sample.name: sample for sample in SAMPLES}
    name = st.sidebar.selectbox("Sample", list(samples), key="sample", persist_state="session")
    sample = samples[name]
    st.markdown(f"**{escape(name)}.** {escape(sample.description)}", help=escape(sample.credit))
    table = workspace.memo("sample", name, sample.load)
    return SampleSource(sample, training_settings(sample.key, table, sample.preset))


def _own_table(workspace: Workspace) -> Source | None:
    with st.container(gap="xsmall"):
        line = file_line()
        label = "Table" if "table" in workspace.uploads else "A table to train a forest on"
        upload = kept_upload(workspace, "table", label, line=line)
        sheet = read_upload(workspace, "table", upload, line=line) if upload else None
        if sheet is None:
            return None
        columns = list(sheet.table.frame.columns)
        frame, scope = sheet.table.frame, f"{sheet.reading.upload.key}{hash(tuple(columns))}"
        guess = workspace.memo("likely target", sheet, lambda: likely_target(frame))
        target = ask_for_target(scope, frame, guess)
        if target is None:
            return None
        usable = tuple(name for name in columns if name not in sheet.poor_features)
        settings = training_settings(scope, frame, TrainSettings(guess or target, usable), target)
        for name, warning in sheet.poor_features.items():
            if name in (settings.features or ()):
                st.warning(escape(warning))
            elif name != settings.target:
                st.sidebar.caption(f"{escape(warning)} It is left out of the features.")
        if settings.target in sheet.poor_targets and settings.bands is None:
            st.warning(escape(sheet.poor_targets[settings.target]))
    return TableSource(sheet, settings)


def _paper_forest(workspace: Workspace) -> Source | None:
    with st.sidebar:
        names = paper_data.paper_datasets()
        dataset = st.selectbox("Data set", names, key="paper-dataset", persist_state="session")
        fold = st.select_slider("Fold", paper_data.FOLDS, key="paper-fold", persist_state="session")
    st.markdown(f"**{escape(dataset)}, fold {fold}.** {escape(paper_data.CREDIT)}")
    return PaperSource(dataset, fold)


def ask_for_target(scope: str, frame: pd.DataFrame, guess: str | None) -> str | None:
    """On the page itself, since everything below it depends on the answer."""
    key = f"{scope}:target"
    st.session_state.setdefault(key, guess)
    line = file_line()
    line.markdown("Column to predict:", width="content")
    target: str | None = line.selectbox(
        "Target: the column to predict",
        list(frame.columns),
        index=None,
        placeholder="Choose a column",
        label_visibility="collapsed",
        width=220,
        key=key,
        persist_state="session",
    )
    if target is None:
        st.info("Choose the target" + ("." if guess else ": no column looks like classes."))
        return None
    values = frame[target].dropna().unique()
    held = f"It holds {counted(len(values), 'value')}: {list_some(values.tolist())}."
    guessed = "**This is a guess: check it.** " if target == guess else ""
    line.caption(guessed + (escape(held) if len(values) else "It is empty."))
    return target


def saved_study(workspace: Workspace) -> SavedSource | None:
    upload = kept_upload(workspace, STUDY_SLOT, "A saved study", (ENDING,))
    if upload is None:
        st.caption("Download, at the top of a page, saves one. No code in the file is run.")
        return None
    workspace.source = source = SavedSource(upload)
    workspace.study()
    if (record := workspace.carried.record) is not None:
        with st.sidebar:
            for title, text in record_lines(record).items():
                st.caption(f"**{title}:** {escape(text)}")
    return source
