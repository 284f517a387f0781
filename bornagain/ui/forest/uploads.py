"""Uploads that outlast a page change, and the controls for reading a table."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from bornagain.model.features import Domain
from bornagain.readers.tables import ENDINGS
from bornagain.runtime.files import check_size
from bornagain.runtime.phrases import counted
from bornagain.study.uploads import CHOICES, Reading, Sheet, Upload, peek, read_sheet
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.streamlit_internals import release_upload
from bornagain.ui.session.workspace import READING, Workspace
from bornagain.ui.text import escape

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

_MARKS = {".": "Point, as in 1.5", ",": "Comma, as in 1,5"}
_ENCODINGS = ("utf-8", "cp1250", "cp1251", "cp1252", "shift_jis", "gbk", "big5", "euc_kr")
_PREVIEW_ROWS = 50
_PREVIEW_COLUMNS = 100


def file_line() -> "DeltaGenerator":
    return st.container(horizontal=True, vertical_alignment="center")


def kept_upload(
    workspace: Workspace,
    slot: str,
    label: str,
    endings: tuple[str, ...] | None = ENDINGS,
    remove: Callable[[], None] | None = None,
    line: "DeltaGenerator | None" = None,
) -> Upload | None:
    """An uploader or, once it has been given a file, that file's name and a way to remove it.

    Those two go into `line`, if the caller has a horizontal container for them.
    """
    if slot not in workspace.uploads:
        # The key is the slot's own: a new one would drop a file that is still on its way here.
        file = st.file_uploader(label, endings, key=f"upload-{slot}-{workspace.n_uploads[slot]}")
        if file is None:
            return None
        check_size(file.size, file.name)
        workspace.jobs.check_room(file.size)
        workspace.uploads[slot] = Upload(file.name, file.getvalue())
        workspace.n_uploads[slot] += 1
        release_upload(file)
        st.rerun()
    upload = workspace.uploads[slot]
    with line or file_line():
        st.markdown(f"{label}: **{escape(upload.name)}**", width="content")
        st.button(
            "Remove",
            key=f"remove-{slot}",
            icon=":material/close:",
            type="tertiary",
            on_click=remove or partial(workspace.remove_upload, slot),
        )
    return upload


def chosen_reading(upload: Upload, domain: Domain | None = None) -> Reading:
    chosen: dict[str, Any] = {name: st.session_state.get(upload.key + name) for name in CHOICES}
    return Reading(upload, domain=domain, **chosen)


def read_upload(
    workspace: Workspace,
    slot: str,
    upload: Upload,
    domain: Domain | None = None,
    line: "DeltaGenerator | None" = None,
) -> Sheet | None:
    """The table, once it has been read, and a preview with the choices of how to read it.

    With a `line`, the preview opens from a button there and takes no room on the page.
    """
    reading = chosen_reading(upload, domain)
    job = workspace.jobs.run(f"{READING}{slot}", reading, read_sheet, reading)
    if (sheet := show_job(job, "Reading the table", key=slot)) is None:
        workspace.forest_page.note_reading(job)
    else:
        n_rows, n_columns = sheet.table.frame.shape
        size = f"{counted(n_rows, 'row')} and {counted(n_columns, 'column')}."
        (line or st).caption(escape(" ".join([size, *sheet.table.notes])))
    title = "Preview, header row and sheet"
    with line.popover(title) if line else st.expander(title, expanded=job.error is not None):
        key = (upload, reading.sheet, reading.encoding)
        peeking = workspace.jobs.run(f"{READING}{slot} preview", key, peek, *key)
        # An empty sheet has no preview, and there has to be a way back from it.
        sheets = peeking.value[0] if peeking.value else [reading.sheet] if reading.sheet else []
        _choices(upload, sheets, sheet)
        # Where the file cannot be opened at all, the message above has said so.
        if peeking.error is None and (peeked := show_job(peeking, "Opening", key=f"{slot}-peek")):
            _preview("As saved", peeked[1])
        if sheet is not None:
            _preview("As read", sheet.table.frame.head(_PREVIEW_ROWS).rename(lambda row: row + 1))
    return sheet


def _choices(upload: Upload, sheets: list[str], sheet: Sheet | None) -> None:
    def kept(name: str, placeholder: str = "Automatic") -> dict[str, Any]:
        return {"key": upload.key + name, "persist_state": "session", "placeholder": placeholder}

    found = "" if sheet is None else f" ({sheet.table.header_row or 'none'})"
    with st.container(horizontal=True):
        st.number_input(
            "Header row",
            min_value=0,
            value=None,
            help="The row that names the columns, as numbered below. 0 if there is none.",
            **kept("header_row", f"Automatic{found}"),
        )
        st.selectbox("Decimal mark", list(_MARKS), None, _MARKS.__getitem__, **kept("decimal"))
        st.selectbox("Encoding", _ENCODINGS, None, accept_new_options=True, **kept("encoding"))
        if sheets:
            st.selectbox("Sheet", sheets, None, **kept("sheet", sheets[0]))


def _preview(caption: str, frame: pd.DataFrame) -> None:
    st.caption(caption)
    st.dataframe(frame.iloc[:, :_PREVIEW_COLUMNS], height=210 if len(frame) > 5 else "auto")
