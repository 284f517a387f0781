"""The tree that a forest became, its one sentence, and how far it can be trusted."""

from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from bornagain.model.shares import RowKind
from bornagain.questions.assessment import gap_text
from bornagain.questions.assessment import text as words
from bornagain.questions.assessment.comparison import size_text
from bornagain.questions.assessment.result import Assessment
from bornagain.questions.conversion.result import Result
from bornagain.runtime.phrases import counted
from bornagain.study.contents import Role
from bornagain.study.data import StudyData
from bornagain.study.sources import ModelSource
from bornagain.text import guarantee
from bornagain.ui.cut_short import offer_search_again
from bornagain.ui.drivers import show_drivers
from bornagain.ui.forest.figures import (
    show_accuracy,
    show_notes,
    show_size,
    warn_of_one_class,
    warn_of_positions,
)
from bornagain.ui.rules.previews import show_leading_rules
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.panels import Panel
from bornagain.ui.session.progress import show_panel_state, watch
from bornagain.ui.session.trees import leading_role
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.sizes import show_curve, size_control
from bornagain.ui.text import escape
from bornagain.ui.viewer import height_for, show_tree

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

# The viewer's height in pixels. A tree of up to 24 leaves stays within a window of 720.
_LEAST_HEIGHT, _FIRST_SCREEN, _TALLEST = 400, 455, 700
_FIRST_SCREEN_LEAVES = 24
_NEXT = {
    "compare": ("Compare the trees", "account_tree"),
    "explain": ("Explain a decision", "lightbulb"),
    "audit": ("Check whom it affects", "groups"),
    "learn": ("Learn how it works", "school"),
}
_SHIPPING = {
    "close": "**As far as accuracy goes, yes:** the tree is about as accurate as the model.",
    "better": "**As far as accuracy goes, yes:** the tree is more accurate than the model.",
    "worse": "**Only at a cost:** the tree is less accurate than the model.",
    "unknown": "**It cannot be said yet:** there are too few rows to tell which is more accurate.",
}


def show_heading() -> "DeltaGenerator":
    """Returns the title's line, which has room for the forest's size."""
    st.html(Path(__file__).with_name("page.css"))
    line = st.container(key="forest-title", horizontal=True, vertical_alignment="center")
    line.title("From a forest to one tree", anchor=False, width="stretch")
    return line


def show_overview(
    workspace: Workspace, study: StudyData, panels: dict[Role, Panel], heading: "DeltaGenerator"
) -> None:
    main, comparison = panels["main"], workspace.comparison(panels)
    small = panels.get("small", main)
    with heading:
        show_size(comparison)
    warn_of_positions(study)
    warn_of_one_class(workspace, study)
    if wide := main.approximate:  # a small tree's leaves say more, so it gets the whole width
        top, slider = st.columns([3, 1])
        verdict, picture = top.container(key="verdict"), st.container()
        aside = st.container(key="beside-tree", gap="xsmall")
    else:
        verdict = st.container(key="verdict")
        picture, column = st.columns([3, 1])
        aside, slider = column.container(key="beside-tree", gap="xsmall"), None
    with aside:
        panel = _chosen(panels)
        if panel is small or small.awaits_curve:
            size_control(workspace, small, slider)
        if not wide:  # the sentence on a small tree has its accuracy
            show_accuracy(comparison, panel.title)
        with st.container(horizontal=wide, gap="medium" if wide else None):
            for page, (label, icon) in _NEXT.items():
                st.page_link(f"pages/{page}.py", label=label, icon=f":material/{icon}:")
    with picture:
        if panel.tree is not None:
            is_tall = wide and panel.tree.n_leaves > _FIRST_SCREEN_LEAVES
            height = height_for(panel.tree, _LEAST_HEIGHT, _TALLEST if is_tall else _FIRST_SCREEN)
            show_tree(study, panel.tree, key="overview-tree", height=height)
        show_panel_state(panel, key="main", bounds_of=workspace.options.bounds_of)
    if (tree := panel.tree) is not None:
        report = None
        if panel.result is None or not panel.result.faithful:
            report = workspace.memo("assessment", (study, tree), lambda: study.assess(tree))
        with verdict:
            _show_sentence(panel, report)
        with picture:
            _show_guarantee(workspace, main, panel)
        if panel is small and (curve := workspace.curve) is not None and panel.approximate:
            # Directly below the tree, so that the effect of a click can be seen.
            show_curve(workspace, curve, tree.n_leaves)
        if report is not None:
            _show_shipping(report)
    # Other searches would take the processor from the trees, so they wait for them.
    settled = main.final and not (small.curve_job is not None and small.curve_job.active)
    has_rules = study.train is not None or workspace.carried.rules is not None
    if settled and small.approximate and has_rules:
        show_leading_rules(RuleState.current(workspace, study))
    if settled and (study.train or study.test):
        st.subheader("What drives the model", anchor=False)
        show_drivers(workspace, study)
    with st.container(gap="xxsmall"):
        show_notes(study, of_tables=isinstance(workspace.source, ModelSource))
        watch([main] if panel is not main else [])


def _chosen(panels: dict[Role, Panel]) -> Panel:
    ready = {panel.title: panel for panel in panels.values() if panel.tree is not None}
    first = panels[leading_role(panels)]
    if len(ready) < 2 or first.tree is None:
        return first
    title = st.radio(
        "Tree to show",
        list(ready),
        index=list(ready).index(first.title),
        captions=[size_text(panel.tree) for panel in ready.values() if panel.tree],
        label_visibility="collapsed",
        key="-".join(["overview", first.role, *ready]),
    )
    return ready[title]


def _show_sentence(panel: Panel, report: Assessment | None) -> None:
    """Green is only for a tree that is proven identical."""
    tree, result = panel.tree, panel.result
    assert tree is not None
    region = " The region is set on the Compare page." * bool(tree.region.narrowed)
    if result is not None and result.faithful:
        st.success(_identical_text(result) + region, icon=":material/verified:")
        return
    sentence = escape(words.verdict_sentence(report) if report else guarantee.meaning(tree))
    if result is not None and not panel.approximate:
        sentence = escape(result.summary)  # its check did not finish, and that comes first
    lead = "**A first tree, while the search goes on.** " if _is_draft(panel) else ""
    st.info(lead + sentence + region, icon=":material/account_tree:")


def _is_draft(panel: Panel) -> bool:
    return panel.awaits_curve and panel.curve_job is not None and panel.curve_job.active


def _identical_text(result: Result) -> str:
    tree = result.tree
    return (
        f"**{counted(result.n_trees, 'tree')} became one, with identical decisions"
        f"{' within the region' * bool(tree.region.narrowed)}.** It asks at most "
        f"{counted(tree.depth, 'question')}, and is proven to give the same answer as "
        f"{escape(guarantee.forest_text(tree.claim, tree.classes))} on all valid inputs."
    )


def _show_guarantee(workspace: Workspace, main: Panel, panel: Panel) -> None:
    """The conditions of the sentence. A search that ended early is in plain view if it matters."""
    tree = panel.tree
    assert tree is not None
    title = "Why is it not identical?" if main.approximate else "What exactly is guaranteed?"
    with st.expander(title, type="compact"):
        st.markdown(f"**{escape(tree.guarantee)}.** {escape(guarantee.meaning(tree))}")
        if main.result is not None and main.final and not (main.result.optimal and panel is main):
            st.markdown(escape(main.result.summary))
        if main.approximate:
            offer_search_again(workspace, main, key="overview")
    if not main.approximate:
        offer_search_again(workspace, main, key="overview")


def _show_shipping(report: Assessment) -> None:
    st.subheader("Could I ship this tree instead?", anchor=False)
    table, gap = words.accuracy_table(report), report.accuracy_gap
    counted_on = report.accuracy_share
    if table is None or gap is None or counted_on is None or counted_on.rows is not RowKind.TEST:
        st.markdown(
            "**It cannot be said yet:** that takes test rows with their true outcomes, on which "
            "the tree's accuracy can be compared with the model's."
        )
    else:
        auc = report.auc_gap and gap_text.outcome(report.auc_gap, counted_on.n_rows)
        ranking = " It ranks cases worse, which matters if you use its probabilities."
        st.markdown(
            _SHIPPING[gap_text.outcome(gap, counted_on.n_rows)] + ranking * (auc == "worse")
        )
        st.table(table.map(escape), border="horizontal", hide_index=True)
        st.caption(escape(f"{words.accuracy_title(report)}."))
    with st.expander("Where the tree and the model differ", type="compact"):
        st.markdown("\n".join(f"- {escape(line)}" for line in words.findings(report)))
        st.caption(escape(" ".join(words.caveats(report))))
