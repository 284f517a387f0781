"""The menu at the top of every page that shows a study."""

from functools import partial

import streamlit as st

from bornagain.model.naming import LONGEST_NAME, checked_names
from bornagain.runtime.errors import BornAgainError
from bornagain.study.saved.file import ENDING, save_study
from bornagain.study.study import Study
from bornagain.ui.downloads import file_stem, held
from bornagain.ui.studies.gathering import gather
from bornagain.ui.text import escape
from bornagain.ui.workspace import Workspace
from bornagain.wording.conditions import label_text

_MIME = "application/zip"
_MOST_NAMED = 30
_CHECKED = "The results in the study's file were checked here, and hold."
_ROWS = {
    True: ("With the rows", "Whoever has the file can read the rows."),
    False: (
        "Without the rows",
        "No pruned tree, no accuracy and no new rules. The forest's thresholds and categories "
        "still come from the data.",
    ),
}


def show_menu(workspace: Workspace, study: Study) -> None:
    with st.container(
        key="study-menu",
        horizontal=True,
        gap="xsmall",
        width="content",
        vertical_alignment="center",
    ):
        if workspace.opened is not None and workspace.opened.holds:
            st.badge("Checked", icon=":material/verified:", color="green", help=_CHECKED)
        if len(study.forest.classes) <= _MOST_NAMED:
            with st.popover("Class names", key="class-names"):
                _names(workspace, study)
        with st.popover("Save", key="save-study"):
            _saving(workspace, study)


def _saving(workspace: Workspace, study: Study) -> None:
    st.markdown("**Save the study:** the forest, the settings and the results, in one file.")
    if workspace.jobs.active():
        st.caption("A search is still running. Only those that have ended are saved.")
    work, name = gather(workspace, study), file_stem(study, "") + ENDING
    with st.container(horizontal=True):
        for with_rows in (True, False) if study.train or study.test else (False,):
            label, explanation = _ROWS[with_rows]
            st.download_button(
                label,
                partial(held, partial(save_study, work, with_rows), _MIME, name),
                file_name=name,
                mime=_MIME,
                help=explanation,
                on_click="ignore",
                icon=":material/download:",
            )
    st.caption("To open it, choose **A study** on the Forest page.")


def _names(workspace: Workspace, study: Study) -> None:
    own = study.own_classes or study.forest.classes
    with st.form(f"names-{study.key}", border=False):
        typed = [
            st.text_input(
                f"Name of {escape(label_text(label))}",
                str(name) if study.own_classes else "",
                LONGEST_NAME,
                key=f"name-{study.key}-{place}",
                placeholder=label_text(label),
            )
            for place, (label, name) in enumerate(zip(own, study.forest.classes, strict=True))
        ]
        st.caption("Python, SQL and JSON files keep the model's own classes.")
        if not st.form_submit_button("Use these names", type="primary"):
            return
        try:
            names = checked_names(own, typed)
        except BornAgainError as error:
            st.error(escape(error))
            return
    workspace.take(gather(workspace, study).renamed(names))
    st.rerun()
