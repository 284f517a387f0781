"""The menu at the top of every page that shows a study."""

import datetime
import zlib
from contextlib import suppress
from functools import partial

import streamlit as st

from bornagain.model.features import Label
from bornagain.model.naming import LONGEST_NAME, checked_names
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.phrases import counted
from bornagain.study.data import StudyData
from bornagain.study.saved.file import ENDING, save_study
from bornagain.study.work import Work
from bornagain.text.conditions import class_word, label_text
from bornagain.ui.downloads import file_stem, held
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.studies.gathering import gather
from bornagain.ui.text import escape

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


def show_menu(workspace: Workspace, study: StudyData) -> None:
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
            word = class_word(study.forest.cutoff).capitalize()
            with st.popover(f"{word} names", key="class-names"):
                _names(workspace, study)
        with st.popover("Save", key="save-study"):
            _saving(workspace, study)


def _saving(workspace: Workspace, study: StudyData) -> None:
    st.markdown("**Save the study:** the forest, the settings and the results, in one file.")
    if workspace.jobs.active():
        st.caption("A search is still running. Only those that have ended are saved.")
    work = gather(workspace, study)
    with st.container(horizontal=True):
        for with_rows in (True, False) if study.train or study.test else (False,):
            label, explanation = _ROWS[with_rows]
            name = file_name(work, with_rows)
            st.download_button(
                label,
                partial(held, partial(save_study, work, with_rows), _MIME, name),
                file_name=name,
                mime=_MIME,
                key=f"save-study-{with_rows}",
                help=explanation,
                on_click="ignore",
                icon=":material/download:",
            )
    st.caption("To open it, choose **A study** on the Forest page.")


def file_name(work: Work, with_rows: bool) -> str:
    """The data, the forest's size and the day, then a checksum that differs for other work."""
    study, rules = work.study, work.rules or ()
    searches = sorted(repr(each.request) for each in work.trees)
    state = study.key, work.options, searches, [*map(str, rules)], [*work.findings]
    words = [counted(study.forest.n_trees, "tree").replace(",", ""), str(datetime.date.today())]
    words += [f"{zlib.crc32(ascii(state).encode()):08x}", *["without rows"] * (not with_rows)]
    return file_stem(study, " ".join(words)) + ENDING


def _names(workspace: Workspace, study: StudyData) -> None:
    own = study.own_classes or study.forest.classes
    keys = [f"name-{study.key}-{place}" for place in range(len(own))]

    def checked() -> tuple[Label, ...]:
        return checked_names(own, [st.session_state.get(key, "") for key in keys])

    def rename() -> None:
        # A callback, since any rerun before the end of the page would lose the click.
        if workspace.has(study):
            with suppress(BornAgainError):  # it is shown below
                workspace.take(gather(workspace, study).renamed(checked()))

    with st.form(f"names-{study.key}", border=False):
        for key, label, name in zip(keys, own, study.forest.classes, strict=True):
            st.text_input(
                f"Name of {escape(label_text(label))}",
                str(name) if study.own_classes else "",
                LONGEST_NAME,
                key=key,
                placeholder=label_text(label),
            )
        st.caption("Python, SQL and JSON files keep the original names.")
        st.form_submit_button("Use these names", type="primary", on_click=rename)
        try:
            checked()
        except BornAgainError as error:
            st.error(escape(error))
