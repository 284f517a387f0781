"""Every export of a tree, and the Python code that makes it again."""

import re
import threading
from dataclasses import replace
from functools import partial
from itertools import cycle

import streamlit as st
from streamlit import runtime

from bornagain.exports.formats import FORMATS, Format
from bornagain.exports.subject import Subject
from bornagain.study.snippet import snippet
from bornagain.study.study import Study
from bornagain.ui.audit.desk import Desk
from bornagain.ui.panels import Panel, Role
from bornagain.ui.text import escape
from bornagain.ui.workspace import Workspace

_GROUPS = {
    "To read": (".html", ".txt", ".csv", ".svg", ".dot"),
    "To run or reload": (".py", ".sql", ".json", ".tree", ".forest"),
}
_HELD_SECONDS = 60
_slots = cycle(range(1000))


def show_downloads(workspace: Workspace, study: Study, panels: dict[Role, Panel]) -> None:
    """A file is made only when its button is clicked, and the click reruns nothing."""
    ready = {panel.title: panel for panel in panels.values() if panel.tree is not None}
    if not ready:
        st.caption("Downloads appear here as soon as a tree is ready.")
        return
    name = st.radio("Tree to download", list(ready), horizontal=True, key="downloads-tree")
    panel = ready[name]
    assert panel.tree is not None and workspace.source is not None
    subject = study.subject(panel.tree, workspace.comparison(panels))
    subject = replace(subject, findings=tuple(Desk.current(workspace, study).kept.values()))
    st.caption(f"Every file states its guarantee: {escape(subject.tree.guarantee)}.")
    stem = "-".join(re.findall(r"\w+", f"{study.name[:40]} {name}".lower()))
    for title, endings in _GROUPS.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{title}**", width=120)
            for ending in endings:
                _button(subject, ending, stem)
    if panel.interim:  # a draft, which no call returns
        return
    options = panel.request.arguments()
    code = snippet(workspace.source, study, options, panel.role == "pruned", panel.tree)
    with st.expander("Python code that makes this tree"):
        st.code(code, language="python")


def _button(subject: Subject, ending: str, stem: str) -> None:
    form = FORMATS[ending]
    refusal = form.refusal(subject)
    st.download_button(
        form.name,
        "" if refusal else partial(_file, form, subject, stem + ending),
        file_name=stem + ending,
        mime=form.mime,
        key=f"downloads-as-{ending[1:]}",
        help=escape(refusal or form.purpose),
        on_click="ignore",
        type="primary" if ending == ".html" else "secondary",
        icon=":material/download:",
        disabled=bool(refusal),
    )


def _file(form: Format, subject: Subject, name: str) -> bytes:
    """Make a file, and hold it on the server for long enough to be fetched.

    Streamlit drops a file made on demand after any two script runs of any visitor. While a progress
    bar is polling, that comes before the browser's request. A file that is also registered stays.
    """
    content = form.text(subject).encode()
    hold = partial(
        runtime.get_instance().media_file_mgr.add,
        mimetype=form.mime,
        coordinates=f"bornagain-download-{next(_slots)}",
        is_for_static_download=True,
    )
    hold(content, file_name=name)
    release = threading.Timer(_HELD_SECONDS, hold, [b""])
    release.daemon = True
    release.start()
    return content
