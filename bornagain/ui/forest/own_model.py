"""An uploaded model, and the rows that may be added to it."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bornagain.model.forest import Forest
from bornagain.model.rows import class_indices
from bornagain.readers.models import read_model_file
from bornagain.study.sources import ModelRows, ModelSource, Source
from bornagain.study.uploads import Sheet, Upload
from bornagain.ui.forest.settings import VOTE_HELP
from bornagain.ui.forest.uploads import kept_upload, read_upload
from bornagain.ui.progress import show_job
from bornagain.ui.workspace import READING, Workspace

_FORMATS = (
    "A scikit-learn classifier made of trees (.joblib, .pkl or .skops, also in a Pipeline), "
    "XGBoost's JSON, LightGBM's text, the paper's text format or a saved born-again tree. "
    "The file is only read: no code in it is run."
)
_ROLES = {
    "training": ("Training rows", "The model learnt from these. They prune the tree."),
    "held-out": ("Held-out rows", "The model never saw these. They only measure accuracy."),
}
_PEEK = 1000


def own_model(workspace: Workspace) -> Source | None:
    with st.container(border=True):
        upload = kept_upload(workspace, "model", "A trained model", endings=None)
        if upload is None:
            st.caption(_FORMATS)
            return None
        job = workspace.jobs.run(
            f"{READING}model", upload, read_model_file, upload.content, upload.name
        )
        forest = show_job(job, "Reading the model", key="model")
        if forest is None:
            return None
        vote, n_trees = _model_settings(upload, forest)
        with st.expander("Add data: for pruning, accuracy and an approximate tree"):
            st.caption(
                "Did the model learn from your rows, or were they held out? Give either or both. "
                "Columns are matched by name, in any order."
            )
            train, test = (
                _model_rows(workspace, role, forest, column)
                for role, column in zip(_ROLES, st.columns(2, gap="medium"), strict=True)
            )
        for role, rows in zip(_ROLES, (train, test), strict=True):
            if rows is None and role in workspace.uploads:
                if f"{READING}{role}" in workspace.jobs.active():
                    return None
                st.warning(f"The {role} rows have not been read, and are not used. See above.")
    return ModelSource(upload, forest, vote, n_trees, train, test)


def _model_settings(upload: Upload, forest: Forest) -> tuple[str | None, int | None]:
    """The vote and the number of trees, each None where it is the model's own."""
    vote: str | None = forest.vote
    n_trees = rounds = forest.n_trees // forest.round_size
    with st.sidebar:
        if rounds > 1:
            n_trees = st.slider(
                "Rounds to keep" if forest.vote == "boosted" else "Trees to keep",
                1,
                rounds,
                rounds,
                help="The first ones. With fewer it is a different, smaller model.",
                key=f"{upload.key}:n_trees",
                persist_state="session",
            )
        if forest.vote == "soft":
            vote = st.segmented_control(
                "Vote",
                ["soft", "hard"],
                default="soft",
                required=True,
                help=VOTE_HELP,
                key=f"{upload.key}:vote",
                persist_state="session",
            )
    return None if vote == forest.vote else vote, None if n_trees == rounds else n_trees


def _model_rows(
    workspace: Workspace, role: str, forest: Forest, column: DeltaGenerator
) -> ModelRows | None:
    label, use = _ROLES[role]
    with column:
        upload = kept_upload(workspace, role, label)
        st.caption(use)
        sheet = read_upload(workspace, role, upload, forest.domain) if upload else None
        if sheet is None:
            return None
        others = [name for name in sheet.table.frame.columns if name not in forest.feature_names]
        target = st.selectbox(
            "Column of true classes",
            [None, *others],
            index=[None, *others].index(_likely_target(forest, sheet, others)),
            format_func=lambda name: "(none)" if name is None else name,
            key=f"{role}-target-{hash(sheet.reading)}",
            persist_state="session",
        )
    return ModelRows(sheet, target)


def _likely_target(forest: Forest, sheet: Sheet, others: list[str]) -> str | None:
    """The last spare column that holds the model's classes or, failing that, the only one."""
    frame = sheet.table.frame.head(_PEEK)
    n_spare = frame.shape[1] - len(forest.domain)
    if n_spare < 1:
        return None
    fitting = [name for name in others if (class_indices(frame[name], forest.classes) >= 0).all()]
    return (fitting or others)[-1] if fitting or n_spare == 1 else None
