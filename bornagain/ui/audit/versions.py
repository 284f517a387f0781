"""The forest against another version of it."""

import streamlit as st

from bornagain.figures.shifts import draw_shifts
from bornagain.model.forest import Forest
from bornagain.questions.audit.shifts import Shifts
from bornagain.questions.audit.versions import ModelVerdict
from bornagain.readers.models import read_model_file
from bornagain.study.audits import compare_study, has_columns_for
from bornagain.study.study import Study
from bornagain.ui.audit.claims import BOXES
from bornagain.ui.forest.uploads import kept_upload
from bornagain.ui.progress import show_job
from bornagain.ui.text import escape
from bornagain.ui.viewer import drawing_viewer
from bornagain.ui.workspace import READING, Workspace
from bornagain.wording import versions as words

_SLOT = "new model"
_FILE, _FEWER = "A model file", "Fewer of its trees"


def new_version(workspace: Workspace, study: Study) -> tuple[object, Forest] | None:
    """The model to compare with, after a key that tells it from others."""
    rounds = study.forest.n_trees // study.forest.round_size
    choices = [_FILE, _FEWER] if rounds > 1 else [_FILE]
    choice = st.radio("Compare the forest with", choices, key="versus", persist_state="session")
    if choice == _FEWER:
        key = f"versus-trees-{study.key}"
        kept = st.slider("Keep the first", 1, rounds, rounds // 2, key=key, persist_state="session")
        return kept, study.forest.first(kept)
    upload = kept_upload(workspace, _SLOT, "The new model", None, lambda: _forget(workspace))
    if upload is None:
        return None
    job = workspace.jobs.run(READING + _SLOT, upload, read_model_file, upload.content, upload.name)
    forest = show_job(job, "Reading the model", key="new-model")
    return None if forest is None else (upload, forest)


def _forget(workspace: Workspace) -> None:
    workspace.uploads.pop(_SLOT, None)
    workspace.jobs.clear(READING + _SLOT, "versions")


def show_versions(
    workspace: Workspace, study: Study, chosen: tuple[object, Forest] | None, seconds: float
) -> ModelVerdict | None:
    if chosen is None:
        st.info(
            "Choose a new version in the sidebar. It is proven identical to this forest, or you "
            "get a row on which they differ, and see which decisions change on the data."
        )
        return None
    key, new = chosen
    job = workspace.jobs.run(
        "versions", (study.key, key, seconds), compare_study, study, new, seconds
    )
    verdict = show_job(job, "Comparing", key="versions")
    if verdict is None:
        return None
    sentences = escape(" ".join([words.outcome(verdict), *words.details(verdict)]))
    BOXES[verdict.equivalent](f"**{words.verdict_word(verdict)}.** {sentences}")
    if verdict.agree is None:
        st.button("Search again", icon=":material/refresh:", on_click=job.forget)
    if row := words.row_text(verdict):
        st.caption(escape(row))
    if verdict.shifts is not None:
        _show_shifts(verdict.shifts)
    elif not has_columns_for(study, new):
        st.caption("The rows lack a feature of the new model, so no changes are counted.")
    else:
        st.caption("Add rows on the Forest page to count the decisions that change.")
    return verdict


def _show_shifts(shifts: Shifts) -> None:
    if shifts.tree is None:
        st.markdown(words.shifts_text(shifts))
        return
    counts, picture = st.columns([1, 3], gap="medium")
    with counts:
        st.markdown(f"**{words.shifts_text(shifts)}**")
        st.table(words.shifts_table(shifts).map(escape), hide_index=True)
        st.caption(words.TREE_NOTE)
    with picture:
        drawing_viewer(draw_shifts(shifts.tree), "shifts-viewer", 380)
    st.table(words.groups_table(shifts).map(escape), hide_index=True)
