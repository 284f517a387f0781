"""What pages pass to the Download menu, and files that are made when their button is clicked."""

import re
import threading
import zlib
from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any, Literal

import streamlit as st

from bornagain.exports.endings import Format, Written
from bornagain.model.region import Region
from bornagain.study.data import StudyData
from bornagain.text.conditions import region_text
from bornagain.ui.session.streamlit_internals import hold_download
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape

_HELD_SECONDS = 60
_slots = cycle(range(1000))


def keep_for_report(
    workspace: Workspace,
    kind: Literal["drivers", "groups", "survey", "versions", "case"],
    result: Any,
) -> None:
    """Note the result that a page shows, which replaces the last of its kind. None removes that.

    A case is a tuple of reasons and changes.
    """
    if workspace.shown is not None:
        kept_results(workspace, workspace.shown)[kind] = result


def kept_results(workspace: Workspace, study: StudyData) -> dict[str, Any]:
    return workspace.memo("results for the report", study.key, dict)


def file_stem(study: StudyData, title: str, region: Region | None = None) -> str:
    """A region is named by the start of its text, and told from similar ones by a checksum."""
    words = f"{(study.title or study.name)[:40]} {title}"
    if region is not None and (text := region_text(region)):
        words += f" where {text[:30]} {zlib.crc32(text.encode()):08x}"
    return "-".join(re.findall(r"\w+", words.lower()))


def file_button(
    label: str,
    make: Callable[[], str | bytes],
    name: str,
    mime: str,
    purpose: str | None = None,
    *,
    primary: bool = False,
    waits: bool = False,
) -> None:
    """The click makes the file and reruns nothing. A button that `waits` is disabled."""
    st.download_button(
        label,
        "" if waits else partial(held, make, mime, name),
        file_name=name,
        mime=mime,
        key=f"download-{label}",
        help=purpose and escape(purpose),
        on_click="ignore",
        type="primary" if primary else "secondary",
        icon=":material/download:",
        disabled=waits,
    )


def export_button(form: Format[Written], written: Written, name: str) -> None:
    """If the format cannot hold the result, the button is disabled and says why."""
    refusal, make = form.refusal(written), partial(form.content, written)
    file_button(form.name, make, name, form.mime, refusal or form.purpose, waits=bool(refusal))


def held(make: Callable[[], str | bytes], mime: str, name: str) -> bytes:
    """Make a file, and hold it on the server for long enough to be fetched."""
    made = make()
    content = made.encode() if isinstance(made, str) else made
    slot = f"bornagain-download-{next(_slots)}"
    hold_download(slot, content, mime, name)
    release = threading.Timer(_HELD_SECONDS, hold_download, [slot, b"", mime])
    release.daemon = True
    release.start()
    return content
