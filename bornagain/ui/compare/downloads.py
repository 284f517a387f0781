"""Every export of a tree, and the Python code that makes it again."""

from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from bornagain.exports.formats import FORMATS
from bornagain.exports.subject import Subject
from bornagain.study.saved.file import SavedSource
from bornagain.study.snippet import snippet
from bornagain.study.study import Study
from bornagain.ui.audit_desk import Desk
from bornagain.ui.compare.answers import show_answers
from bornagain.ui.compare.choices import PageChoices
from bornagain.ui.controls import bound
from bornagain.ui.downloads import file_stem, held
from bornagain.ui.panels import Panel, Role
from bornagain.ui.rules.desk import RuleDesk
from bornagain.ui.text import escape
from bornagain.ui.workspace import Workspace

_GROUPS = {
    "To read": (".html", ".txt", ".csv", ".svg", ".png", ".pdf", ".dot"),
    "To run or reload": (".py", ".sql", ".json", ".tree", ".forest"),
}


@dataclass
class _Consent:
    with_rows: bool = False


def show_downloads(workspace: Workspace, study: Study, panels: dict[Role, Panel]) -> None:
    """A file is made only when its button is clicked, and the click reruns nothing."""
    panel = _chosen(PageChoices.of(workspace), panels)
    if panel.tree is None:
        st.caption(f"There is no {panel.title.lower()} to download: {panel.state.lower()}.")
        return
    assert panel.tree is not None and workspace.source is not None
    subject = study.subject(panel.tree, workspace.comparison(panels))
    subject = replace(subject, findings=tuple(Desk.current(workspace, study).kept.values()))
    desk = RuleDesk.current(workspace, study)
    subject = replace(subject, listing=None if desk.searching else desk.listing)
    subject = replace(subject, with_rows=_with_rows(workspace, study))
    st.caption(f"Every file states its guarantee: {escape(subject.tree.guarantee)}.")
    stem = file_stem(study, panel.title, panel.tree.region)
    for title, endings in _GROUPS.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{title}**", width=120)
            for ending in endings:
                export_button(subject, ending, stem)
    show_answers(study, panels.values())
    if panel.interim or isinstance(workspace.source, SavedSource):  # no call returns those
        return
    options = panel.request.arguments()
    code = snippet(workspace.source, study, options, panel.role == "pruned", panel.tree)
    with st.expander("Python code that makes this tree"):
        st.code(code, language="python")


def _chosen(choices: PageChoices, panels: dict[Role, Panel]) -> Panel:
    """The choice is of a role, so it outlasts a tree's being made again under another title."""
    titles = {role: panel.title for role, panel in panels.items()}
    role = choices.download
    binding = bound(f"downloads-{titles['main']}", role, choices.setter("download"))
    index = list(titles).index(role)
    st.radio(
        "Tree to download", list(titles), index, titles.__getitem__, horizontal=True, **binding
    )
    return panels[role]


def _with_rows(workspace: Workspace, study: Study) -> bool:
    """The tick holds for one study, so that it never passes on the rows of the next table."""
    if study.train is None and study.test is None:
        return False
    consent = workspace.memo("rows in files", study.key.partition(":")[0], _Consent)
    st.checkbox(
        "Include rows of the data in the report and the JSON file",
        consent.with_rows,
        help="The report then plots up to 400 rows, and examples may be real rows. "
        "Leave this off for files that you pass on.",
        **bound("downloads-with-rows", consent.with_rows, partial(setattr, consent, "with_rows")),
    )
    return consent.with_rows


def export_button(subject: Subject, ending: str, stem: str) -> None:
    form = FORMATS[ending]
    refusal = form.refusal(subject)
    st.download_button(
        form.name,
        "" if refusal else partial(held, partial(form.content, subject), form.mime, stem + ending),
        file_name=stem + ending,
        mime=form.mime,
        key=f"downloads-as-{ending[1:]}",
        help=escape(refusal or form.purpose),
        on_click="ignore",
        type="primary" if ending == ".html" else "secondary",
        icon=":material/download:",
        disabled=bool(refusal),
    )
