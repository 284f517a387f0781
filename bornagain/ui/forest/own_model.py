"""An uploaded model, and the rows that may be added to it."""

from typing import TYPE_CHECKING, Any

import streamlit as st

from bornagain.model.features import Label
from bornagain.model.forest import Forest
from bornagain.model.outputs import is_regressor, output_of
from bornagain.readers.dummies import likely_dummies, with_dummies
from bornagain.study.assembly import ModelRows
from bornagain.study.sources import ModelSource, Source, read_uploaded_model
from bornagain.study.uploads import Reading, Upload
from bornagain.text.cutoffs import cutoff_text
from bornagain.ui.forest.cutoff import BANDS, cutoff_settings, positive_setting
from bornagain.ui.forest.settings import VOTE_HELP
from bornagain.ui.forest.uploads import chosen_reading, file_line, kept_upload, read_upload
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import READING, Workspace
from bornagain.ui.text import escape

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

_FORMATS = (
    "A scikit-learn model made of trees (.joblib, .pkl or .skops, also in a Pipeline), "
    "XGBoost's JSON, LightGBM's text, CatBoost's JSON or .cbm, "
    "the paper's text format or a saved born-again tree. "
    "The file is only read: no code in it is run."
)
_MATCHING = {
    True: "Columns are matched by name, in any order, or by position if there is no header.",
    False: "This model's features have no names, so columns are matched by position: keep the "
    "order that it was fitted on.",
}
_PREDICTIONS = "A column named 'prediction' is checked against the model as read from the file."
_ROLES = {
    "training": (
        "Training rows",
        "The model learnt from these. The small and pruned trees need them.",
    ),
    "test": ("Test rows", "The model never saw these. They only measure agreement and accuracy."),
}


def own_model(workspace: Workspace) -> Source | None:
    with st.container(gap="xsmall"):
        line = file_line()
        label = "Model" if "model" in workspace.uploads else "A trained model"
        upload = kept_upload(workspace, "model", label, None, lambda: _remove(workspace), line)
        if upload is None:
            st.caption(_FORMATS)
            return None
        forest, read_with, rounds = _read(workspace, upload)
        if forest is None:
            return None
        vote, n_trees = _model_settings(upload, forest, rounds)
        threshold, bands, positive = _decision(upload, forest)
        forest, dummies = dummies_setting(workspace, upload.key, forest)
        if bands == ():
            st.info("Give the edges of the bands in the sidebar, such as 100, 200.")
            return None
        said = line.container(width="stretch")
        kind: Any = "secondary" if "training" in workspace.uploads else "primary"
        with line.popover("Add data", icon=":material/table:", type=kind, key="add-data"):
            st.caption(f"Give either or both. {_MATCHING[forest.domain.named]} {_PREDICTIONS}")
            train, test = (
                _model_rows(workspace, role, forest, column)
                for role, column in zip(_ROLES, st.columns(2, gap="medium"), strict=True)
            )
        with said:
            _name_rows(workspace)
        for role, rows in zip(_ROLES, (train, test), strict=True):
            if rows is None and role in workspace.uploads:
                if f"{READING}{role}" in workspace.jobs.active():
                    return None
                st.warning(f"The {role} rows were not read, and are not used. See **Add data**.")
    return ModelSource(
        upload, vote, n_trees, train, test, threshold, bands, dummies, positive, read_with
    )


def _read(workspace: Workspace, upload: Upload) -> tuple[Forest | None, Reading | None, int | None]:
    """The model once it is read. If its file alone is refused, also the rows and rounds given."""
    name, rows, rounds = f"{READING}model", None, None
    job = alone = workspace.jobs.run(name, upload, read_uploaded_model, upload, None, None)
    outcome = st.container()
    if refused := alone.refused:
        with (more := st.expander("If the model needs its training rows or its number of rounds")):
            rounds = st.number_input(
                "Rounds that decide",
                min_value=1,
                value=None,
                help="For an XGBoost model that stopped early.",
                key=f"{upload.key}:rounds",
                persist_state="session",
            )
        if "training" in workspace.uploads:
            rows = chosen_reading(workspace.uploads["training"])
        if rows or rounds:
            key = upload, rows, rounds
            job = workspace.jobs.run(f"{name} again", key, read_uploaded_model, *key)
    with outcome:
        forest = show_job(job, "Reading the model", key="model")
    if forest is None:
        workspace.forest_page.note_reading(job)
    if alone.refused != refused:
        st.rerun()  # the job has just ended
    if forest is None and refused:  # otherwise the rows are under "Add data"
        with more:
            if table := kept_upload(workspace, "training", _ROLES["training"][0]):
                read_upload(workspace, "training", table)
    return forest, rows, rounds


def _remove(workspace: Workspace) -> None:
    """The rows go with their model."""
    for slot in ("model", *_ROLES):
        workspace.remove_upload(slot)


def _name_rows(workspace: Workspace) -> None:
    """Outside the popover, so that no file is in use unseen."""
    files = [(label, workspace.uploads.get(role)) for role, (label, _) in _ROLES.items()]
    if given := [f"{label} are from **{escape(file.name)}**." for label, file in files if file]:
        st.caption(" ".join(given))
    else:
        st.caption("With its training rows, any model gets a small tree.")


def _decision(
    upload: Upload, forest: Forest
) -> tuple[float | None, tuple[float, ...] | None, Label | None]:
    """The threshold, the bands and their class, where the model has one output to cut."""
    with st.sidebar:
        if is_regressor(forest):
            return *cutoff_settings(upload.key, "", [BANDS]), None
        if forest.cutoff:
            own = escape(cutoff_text(forest.cutoff, forest.classes))
            st.caption(f"By default it decides with its own {own}.")
        threshold, bands = cutoff_settings(upload.key) if output_of(forest) else (None, None)
        if threshold is None and bands is None:
            return None, None, None
        default = forest.cutoff.positive if forest.cutoff else None
        return threshold, bands, positive_setting(upload.key, forest.scored, default)


def _model_settings(
    upload: Upload, forest: Forest, given: int | None
) -> tuple[str | None, int | None]:
    """The vote and the number of trees, each None where it is the model's own and not `given`."""
    vote: str | None = forest.vote
    n_trees = rounds = forest.n_trees // forest.round_size
    with st.sidebar:
        if given is None and rounds > 1 and not forest.arithmetic.voters:
            n_trees = st.slider(
                "Rounds to keep" if forest.vote == "boosted" else "Trees to keep",
                1,
                rounds,
                rounds,
                help="The first ones. With fewer it is a different, smaller model.",
                key=f"{upload.key}:n_trees",
                persist_state="session",
            )
        if forest.vote == "soft" and not (forest.arithmetic.voters or forest.arithmetic.output):
            vote = st.segmented_control(
                "Vote",
                ["soft", "hard"],
                default="soft",
                required=True,
                help=VOTE_HELP,
                key=f"{upload.key}:vote",
                persist_state="session",
            )
    return None if vote == forest.vote else vote, given or (None if n_trees == rounds else n_trees)


def _model_rows(
    workspace: Workspace, role: str, forest: Forest, column: "DeltaGenerator"
) -> ModelRows | None:
    label, use = _ROLES[role]
    with column:
        upload = kept_upload(workspace, role, label)
        st.caption(use)
        sheet = read_upload(workspace, role, upload, forest.domain) if upload else None
        if sheet is None:
            return None
        table = ModelRows(sheet)
        choices = [None, *table.other_columns(forest.domain)]
        target = st.selectbox(
            "Column of true values" if is_regressor(forest) else "Column of true classes",
            choices,
            index=choices.index(table.likely_target(forest.domain, forest.classes)),
            format_func=lambda name: "(none)" if name is None else name,
            key=f"{role}-target-{hash(sheet.reading)}",
            persist_state="session",
        )
    return ModelRows(sheet, target)


def dummies_setting(
    workspace: Workspace, key: str, forest: Forest
) -> tuple[Forest, tuple[str, ...]]:
    """The names that were chosen, and a forest with the features that rows are then read for."""
    if not forest.domain.named:
        return forest, ()
    if not (likely := workspace.memo("likely dummies", forest, lambda: likely_dummies(forest))):
        return forest, ()
    chosen = st.sidebar.multiselect(
        "Columns that are one feature",
        likely,
        format_func=lambda name: f"{name}_…",
        help="For 0/1 columns from pandas.get_dummies. The tree then speaks of categories, and no "
        "example has two at once. Rows may come in either form.",
        key=f"{key}:dummies",
        persist_state="session",
    )
    if not chosen:
        return forest, ()
    joined = workspace.memo(
        "dummies", (forest, chosen), lambda: with_dummies(forest, dict.fromkeys(chosen))
    )
    return joined, tuple(chosen)
