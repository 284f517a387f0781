"""The forest in figures, what it became, and what to try next."""

import streamlit as st

from bornagain.model.guarantee import Status
from bornagain.questions.assessment.comparison import size_text
from bornagain.questions.conversion.result import READABLE_LEAVES, Result
from bornagain.runtime.phrases import counted
from bornagain.study.data import StudyData
from bornagain.study.sources import ModelSource
from bornagain.text import guarantee
from bornagain.ui.cut_short import offer_search_again
from bornagain.ui.forest.figures import (
    show_figures,
    show_notes,
    warn_of_one_class,
    warn_of_positions,
)
from bornagain.ui.rules.elsewhere import show_leading_rules
from bornagain.ui.rules.state import RuleState
from bornagain.ui.session.panels import Panel, Role
from bornagain.ui.session.progress import show_panel_state
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape
from bornagain.ui.viewer import show_tree

_MANY_NODES = 3000
_NEXT = {
    "rules": ("Read proven rules", "rule"),
    "compare": ("Compare the trees", "account_tree"),
    "slices": ("See the cells", "grid_view"),
    "explain": ("Explain a decision", "lightbulb"),
    "learn": ("Learn how it works", "school"),
}


def show_overview(workspace: Workspace, study: StudyData, panels: dict[Role, Panel]) -> None:
    """A forest that has no identical tree leads with what is proven of it: its rules."""
    main = panels["main"]
    warn_of_positions(study)
    warn_of_one_class(workspace, study)
    outcome = st.container()
    large = _is_large(study, main, study.train is not None or workspace.carried.rules is not None)
    left, right = st.columns([1, 1] if large else [3, 1], gap="medium")
    if large:
        with left:
            show_leading_rules(RuleState.current(workspace, study))
        outcome, picture, aside = right.container(), right.container(), right.container()
    else:
        picture, aside = left, right
    with aside:
        panel = _chosen(main, panels["pruned"])
        st.markdown("**What to try next**")
        with st.container(gap="xxsmall"):
            for page, (label, icon) in _NEXT.items():
                st.page_link(f"pages/{page}.py", label=label, icon=f":material/{icon}:")
    show_figures(workspace, workspace.comparison(panels), panel.title)
    with st.container(gap="xxsmall"):
        show_notes(study, of_tables=isinstance(workspace.source, ModelSource))
    with outcome:
        if main.result is not None:
            _sentence(main.result, main.interim)
        offer_search_again(workspace, main, key="overview")
    with picture:
        tree = show_panel_state(panel, key="main", bounds_of=workspace.options.bounds_of)
        if tree is not None:
            show_tree(study, tree, key="overview-tree", height=385)
            label = guarantee.label(tree, with_scope=False)  # said just after
            story = (
                panel.result.summary if panel.result and panel.approximate and panel.final else ""
            )
            st.caption(escape(story or f"{label}. {guarantee.meaning(tree)}"))


def _is_large(study: StudyData, main: Panel, has_rules: bool) -> bool:
    """Whether rules can be sought, and an identical tree was not found or is unlikely."""
    if not has_rules or (main.result is not None and main.result.faithful):
        return False
    return main.final or len(study.forest.flat.feature) > _MANY_NODES


def _sentence(result: Result, interim: bool) -> None:
    """What happened. Green is only for a tree that is proven identical."""
    tree, summary = result.tree, escape(result.summary)
    if interim:
        summary = (
            "**An approximate tree, while the search for an identical one goes on.** "
            f"{size_text(tree)}. {escape(guarantee.meaning(tree))}"
        )
    elif tree.claim.status is Status.APPROXIMATE:
        summary = (
            "**No identical tree was found, so this one is approximate.** "
            f"{escape(guarantee.meaning(tree))}"
        )
        summary += " The region is set on the Compare page." * bool(tree.region.narrowed)
    elif tree.region.narrowed:
        summary += " The region is set on the Compare page."
    elif result.optimal and tree.n_leaves <= READABLE_LEAVES:
        proven = f"{guarantee.forest_text(tree.claim)} on {guarantee.domain_text(tree)}"
        summary = (
            f"**{counted(result.n_trees, 'tree')} became one, with identical decisions.** "
            "A forest combines the answers of its trees, which is hard to follow. This single tree "
            f"asks at most {counted(tree.depth, 'question')}, and is proven to give the same "
            f"answer as {escape(proven)}."
        )
    if result.faithful:
        st.success(summary, icon=":material/verified:")
    else:
        (st.info if interim else st.warning)(summary, icon=":material/info:")


def _chosen(main: Panel, pruned: Panel) -> Panel:
    """The tree to draw. One that is too large to read is first shown pruned."""
    if main.tree is None or pruned.tree is None:
        return main
    panels = (main, pruned)
    chosen = st.radio(
        "Tree to show",
        [panel.title for panel in panels],
        index=int(main.too_large),
        captions=[size_text(panel.tree) for panel in panels if panel.tree],
        label_visibility="collapsed",
        key=f"overview-{main.title}-{main.too_large}",
    )
    return main if chosen == main.title else pruned
