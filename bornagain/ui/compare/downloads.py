"""Every export of a tree, and the Python code that makes it again."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st

from bornagain.exports.subject import Subject
from bornagain.exports.tables import TABLE_FORMATS, TableFormat
from bornagain.model.tree import Tree
from bornagain.study.answers import answers_table
from bornagain.study.data import StudyData
from bornagain.study.formats import FORMATS
from bornagain.study.saved.file import SavedSource
from bornagain.study.snippet import snippet
from bornagain.ui.audit.state import AuditState
from bornagain.ui.compare.choices import PageChoices
from bornagain.ui.controls import bound
from bornagain.ui.downloads import file_stem, held
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.panels import Panel, Role
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape

_GROUPS = {
    "To read": (".html", ".txt", ".csv", ".svg", ".png", ".pdf", ".dot"),
    "To run or reload": (".py", ".sql", ".json", ".tree", ".forest"),
}


@dataclass
class _Consent:
    with_rows: bool = False


def show_downloads(workspace: Workspace, study: StudyData, panels: dict[Role, Panel]) -> None:
    """A file is made only when its button is clicked, and the click reruns nothing."""
    panel = _chosen(PageChoices.of(workspace), panels)
    if panel.tree is None:
        st.caption(f"There is no {panel.title.lower()} to download: {panel.state.lower()}.")
        return
    assert panel.tree is not None and workspace.source is not None
    subject = study.subject(panel.tree, workspace.comparison(panels))
    subject = replace(subject, findings=tuple(AuditState.current(workspace, study).kept.values()))
    state = RuleState.current(workspace, study)
    subject = replace(subject, listing=None if state.searching else state.listing)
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


def _with_rows(workspace: Workspace, study: StudyData) -> bool:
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


def show_answers(study: StudyData, panels: Iterable[Panel]) -> None:
    if (rows := study.test or study.train) is None:
        return
    trees = {panel.title: panel.tree for panel in panels if panel.tree is not None}
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**The answers**", width=120)
        for ending, form in TABLE_FORMATS.items():
            name = file_stem(study, "answers", next(iter(trees.values())).region) + ending
            st.download_button(
                f"{rows.kind.capitalize()} rows as {form.name}",
                partial(held, partial(_content, form, study, trees), form.mime, name),
                file_name=name,
                mime=form.mime,
                help="Each row with the true answer, the forest's answer and every tree's.",
                on_click="ignore",
                icon=":material/download:",
            )


def _content(form: TableFormat, study: StudyData, trees: dict[str, Tree]) -> bytes:
    return form.content(answers_table(study, trees))
