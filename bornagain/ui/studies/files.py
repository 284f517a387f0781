"""The one place to download: the report, the study, and each tree, list of rules and table."""

import datetime
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import streamlit as st

from bornagain.exports.tables import TABLE_FORMATS, TableFormat
from bornagain.model.tree import Tree
from bornagain.questions.changes.result import Change
from bornagain.questions.changes.text import alternatives_csv
from bornagain.questions.rules.formats import FORMATS as RULE_FORMATS
from bornagain.runtime.phrases import counted
from bornagain.study.answers import answers_table
from bornagain.study.api import Study
from bornagain.study.calls import curve_of_study, drivers_of_study
from bornagain.study.carry_over import origin_of
from bornagain.study.contents import ADDED, StudyContents
from bornagain.study.data import StudyData
from bornagain.study.formats import FORMATS, TO_READ, TO_RUN
from bornagain.study.naming import Renaming, original_study
from bornagain.study.reporting import sections_of
from bornagain.study.rules import listing_of
from bornagain.study.saved.file import ENDING, SavedSource
from bornagain.study.snippet import snippet
from bornagain.ui.controls import bound
from bornagain.ui.downloads import export_button, file_button, file_stem
from bornagain.ui.drivers import table_download
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.jobs.host import host
from bornagain.ui.session.panels import Panel
from bornagain.ui.session.progress import show_job
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.studies.gathering import as_shown
from bornagain.ui.text import escape

_SECONDS = 60  # for each part of the summary that no page has made yet
_NO_TREE = "There is no tree yet. The Forest page makes one."
_SECTIONS = {
    "trees": "Trees of other sizes",
    "rules": "Proven rules",
    "drivers": "Drivers",
    "groups": "Groups",
    "audit": "Audit",
    "versions": "Two versions",
    "case": "The case on Explain",
}


@dataclass
class _Choices:
    """The menu's choices. Each forest has its own, so consent to share rows ends with it."""

    part: str = "Report"
    tree: str = ""  # its title
    left_out: frozenset[str] = frozenset({"case"})
    with_rows: bool = False
    with_model: bool = False

    def binding(self, name: str) -> dict[str, Any]:
        return bound(f"download-{name}", getattr(self, name), partial(setattr, self, name))

    def include(self, section: str, chosen: bool) -> None:
        self.left_out = self.left_out - {section} if chosen else self.left_out | {section}


def show_files(workspace: Workspace, study: StudyData) -> None:
    """A file is made only when its button is clicked."""
    choices = workspace.memo("download choices", origin_of(study), _Choices)
    parts: dict[str, Callable[[Workspace, StudyData, _Choices], None]] = {
        "Report": _report,
        "Study": _study,
        "Tree": _tree,
        "Rules": _rules,
        "Tables": _tables,
    }
    st.segmented_control(
        "What to download",
        list(parts),
        default=choices.part,
        required=True,
        label_visibility="collapsed",
        **choices.binding("part"),
    )
    parts[choices.part](workspace, study, choices)


def _report(workspace: Workspace, study: StudyData, choices: _Choices) -> None:
    st.markdown("One page for stakeholders. It opens offline, and lets them try a case.")
    panel = _chosen_tree(workspace, choices, "It leads with")
    contents = as_shown(workspace, study, panel.tree if panel else None)
    if not (contents.trees or contents.curve or study.train):
        st.caption(_NO_TREE)
        return
    if contents.figures is None:  # leave out the trees of earlier settings
        shown = [each.tree.nodes for each in workspace.shown_trees().values() if each.tree]
        trees = [t for t in contents.trees if t.slot == ADDED or t.result.tree.nodes in shown]
        lead = (
            None
            if contents.lead is None
            else [*map(id, trees)].index(id(contents.trees[contents.lead]))
        )
        contents = replace(contents, trees=tuple(trees), lead=lead)
    sections = _chosen_sections(contents, choices)
    with st.container(horizontal=True):
        _rows_box(study, choices, "The report then plots some rows, and examples may be real.")
        st.checkbox(
            "Include the model",
            choices.with_model,
            help="The form then gives the model's own answer too. Whoever has the file has it.",
            **choices.binding("with_model"),
        )
    complete = _completed(workspace, contents, sections)
    arguments = ".html", choices.with_rows, choices.with_model, sections
    make = partial(_content, complete or contents, *arguments)
    name = file_stem(study, "report") + ".html"
    file_button("Download the report", make, name, "text/html", primary=True, waits=not complete)


def _chosen_sections(contents: StudyContents, choices: _Choices) -> frozenset[str]:
    offered, columns = sections_of(contents), st.columns(3, gap="xsmall")
    for place, (section, label) in enumerate(_SECTIONS.items()):
        chosen = section in offered and section not in choices.left_out
        why = "It shows that row of the data." if section == "case" else None
        columns[place % 3].checkbox(
            label,
            chosen,
            disabled=section not in offered,
            help=why if section in offered else None,
            **bound(f"download-{section}", chosen, partial(choices.include, section)),
        )
    if len(offered) < len(_SECTIONS):
        st.caption("A grey section can be chosen once its page has a result.")
    return offered - choices.left_out


def _completed(
    workspace: Workspace, contents: StudyContents, sections: frozenset[str]
) -> StudyContents | None:
    """The contents with the size curve and the drivers, or None while a worker makes them."""
    study, within, jobs = contents.study, contents.options.within, workspace.jobs
    seconds = min(_SECONDS, host().time_limit)
    if study.train and contents.curve is None and ("trees" in sections or not contents.trees):
        job = jobs.run("report curve", (study.key, within), curve_of_study, study, within, seconds)
        if (curve := show_job(job, "Growing trees of each size", key="report-curve")) is None:
            return None
        contents = replace(contents, curve=curve)
    if (study.train or study.test) and contents.shap is None and "drivers" in sections:
        drivers = jobs.run("report drivers", study.key, drivers_of_study, study, seconds)
        if (shap := show_job(drivers, "Finding the drivers", key="report-drivers")) is None:
            return None
        contents = replace(contents, shap=shap)
    return contents


def _content(
    contents: StudyContents,
    ending: str,
    rows: bool,
    model: bool = False,
    sections: frozenset[str] | None = None,
) -> bytes:
    return Study(contents).to_bytes(ending, rows, model, sections, make_missing=False)


def _study(workspace: Workspace, study: StudyData, choices: _Choices) -> None:
    st.markdown(
        "The model, your names, the settings and the results, to go on from later. "
        "To open it, choose **A study** on the Forest page."
    )
    if workspace.jobs.active().keys() - {"report curve", "report drivers"}:
        st.caption("A search is still running. Only those that have ended are saved.")
    contents = as_shown(workspace, study)
    with st.container():
        buttons = st.container(horizontal=True)
        complete = _completed(workspace, contents, frozenset({"trees", "drivers"}))
    if study.train or study.test:
        # With the rows, the drivers are found again and need not be taken on trust.
        whole = replace(contents, shap=workspace.carried.shap)
        with buttons:
            file_button(
                "With the rows",
                partial(_content, whole, ENDING, True),
                study_file_name(contents, True),
                "application/zip",
                "Everything works as it does now. Whoever has the file can read the rows.",
            )
    with buttons:
        file_button(
            "Without the rows",
            partial(_content, complete or contents, ENDING, False),
            study_file_name(contents, False),
            "application/zip",
            "The report stays whole, but nothing new can be counted. The model's thresholds and "
            "categories still come from the data.",
            waits=not complete,
        )


def study_file_name(contents: StudyContents, with_rows: bool) -> str:
    """The data, the forest's size and the day, then a checksum that differs for other work."""
    study, rules = contents.study, (*(contents.rules or ()), *contents.own_rules)
    searches = sorted(repr(each.request) for each in contents.trees)
    state = (
        study.key,
        study.title,
        contents.options,
        searches,
        [*map(str, rules)],
        [*contents.findings],
    )
    words = [counted(study.forest.n_trees, "tree").replace(",", ""), str(datetime.date.today())]
    words += [f"{zlib.crc32(ascii(state).encode()):08x}", *["without rows"] * (not with_rows)]
    return file_stem(study, " ".join(words)) + ENDING


def _tree(workspace: Workspace, study: StudyData, choices: _Choices) -> None:
    if (panel := _chosen_tree(workspace, choices, "Tree")) is None or panel.tree is None:
        st.caption(_NO_TREE)
        return
    own = original_study(study)
    to_own = Renaming(study, own)
    subject, program = study.subject(panel.tree), own.subject(to_own(panel.tree))
    st.caption(f"Every file states its guarantee: {escape(subject.tree.guarantee)}.")
    stem = file_stem(study, panel.title, panel.tree.region)
    for title, endings, written in (("To read", TO_READ, subject), ("To run", TO_RUN, program)):
        st.markdown(f"**{title}**")
        with st.container(horizontal=True, gap="xsmall"):
            for ending in endings:
                export_button(FORMATS[ending], written, stem + ending)
    source = workspace.source
    if source is not None and not panel.interim and not isinstance(source, SavedSource):
        options = replace(panel.request, within=to_own.within(panel.request.within)).arguments()
        code = snippet(source, own, options, panel.result is None, panel.tree, panel.from_curve)
        with st.expander("Python code that makes this tree"):
            st.code(code, language="python")


def _chosen_tree(workspace: Workspace, choices: _Choices, label: str) -> Panel | None:
    panels = workspace.shown_trees()
    title = choices.tree if choices.tree in panels else next(iter(panels), None)
    if title is not None and len(panels) > 1:
        titles, store = list(panels), partial(setattr, choices, "tree")
        binding = bound(f"download-tree-{'-'.join(titles)}", title, store)
        st.radio(label, titles, titles.index(title), horizontal=True, **binding)
    return None if title is None else panels[title]


def _rows_box(study: StudyData, choices: _Choices, consequence: str) -> None:
    if study.train or study.test:
        st.checkbox(
            "Include rows of the data",
            choices.with_rows,
            help=f"{consequence} Leave this off for files that you pass on.",
            **choices.binding("with_rows"),
        )


def _rules(workspace: Workspace, study: StudyData, _: _Choices) -> None:
    state = RuleState.current(workspace, study)
    if state.searching or (listing := state.listing) is None:
        st.caption("Files appear when the search on the Rules page ends. Cancel keeps its rules.")
        return
    own = original_study(study)
    program = listing_of(own, Renaming(study, own)(listing.rules))
    stem = file_stem(study, "rules", listing.rules.region)
    st.markdown(escape(listing.headline))
    with st.container(horizontal=True, gap="xsmall"):
        for ending, form in RULE_FORMATS.items():
            export_button(form, program if ending in TO_RUN else listing, stem + ending)


def _tables(workspace: Workspace, study: StudyData, _: _Choices) -> None:
    if (rows := study.test or study.train) is None:
        st.caption("Tables need rows. Add some on the Forest page.")
        return
    trees = {title: each.tree for title, each in workspace.shown_trees().items() if each.tree}
    st.markdown(f"**The {rows.kind} rows,** with the answers of the model and of each tree")
    with st.container(horizontal=True, gap="xsmall"):
        for ending, form in TABLE_FORMATS.items():
            region = next((tree.region for tree in trees.values()), None)
            name = file_stem(study, "answers", region) + ending
            file_button(form.name, partial(_answers, form, study, trees), name, form.mime)
    st.markdown("**Each row's main factors,** with its SHAP values")
    table_download(workspace, study)
    changes = [each for each in as_shown(workspace, study).cases if isinstance(each, Change)]
    if any(change.row is not None for change in changes):
        st.markdown("**The changes** that would alter the decision on the Explain page")
        make = partial(alternatives_csv, changes)
        file_button("Changes as CSV", make, "changes.csv", "text/csv")


def _answers(form: TableFormat, study: StudyData, trees: dict[str, Tree]) -> bytes:
    return form.content(answers_table(study, trees))
