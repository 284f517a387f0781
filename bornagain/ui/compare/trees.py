"""The forest and its three trees: all four at once, or one enlarged."""

from pathlib import Path
from typing import TYPE_CHECKING

import streamlit as st

from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import (
    NO_VALUE,
    comparison_notes,
    comparison_table,
    size_text,
)
from bornagain.study.data import StudyData
from bornagain.text.conditions import region_text
from bornagain.text.guarantee import label
from bornagain.ui.compare.choices import PageChoices
from bornagain.ui.compare.members import show_forest
from bornagain.ui.compare.tiles import freedom_text, show_tiles
from bornagain.ui.controls import bound
from bornagain.ui.cut_short import offer_search_again
from bornagain.ui.session.panels import Panel, Role
from bornagain.ui.session.progress import show_panel_state
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape
from bornagain.ui.viewer import show_tree

if TYPE_CHECKING:
    from streamlit.delta_generator import DeltaGenerator

_VIEWS = {
    "all": "Side by side",
    "forest": "Forest",
    "main": "Born-again",
    "pruned": "Pruned",
    "heuristic": "Heuristic",
    "region": "Near this case",
    "small": "Small",
}
_PRUNED_MEANING = (
    "Without the branches that no training row reaches. Those rows keep their answer; elsewhere "
    "the decision may change."
)
_HEIGHT = 520


def choose_view(workspace: Workspace, panels: dict[Role, Panel]) -> str:
    """In the page's top line, beside its title."""
    choices = PageChoices.of(workspace)
    names = {name: _VIEWS[name] for name in ("all", "forest", *panels)}
    if panels["main"].approximate:
        names["main"] = _VIEWS["small"]
    view = choices.view if choices.view in names else "all"
    st.segmented_control(
        "View",
        list(names),
        default=view,
        required=True,
        format_func=names.__getitem__,
        label_visibility="collapsed",
        **bound("-".join(["compare-view", *names]), view, choices.setter("view")),
    )
    return view


def show_heading() -> "DeltaGenerator":
    st.html(Path(__file__).with_name("page.css"))
    line = st.container(horizontal=True, vertical_alignment="center", key="compare-top")
    line.title("Compare the trees", anchor=False, width="stretch")
    return line


def show_trees(
    workspace: Workspace, study: StudyData, panels: dict[Role, Panel], view: str
) -> None:
    """The view, over the table that compares all four."""
    if view == "forest":
        show_forest(workspace, study, _HEIGHT)
    elif view in panels:
        _enlarged(workspace, study, panels[view])
    else:
        show_tiles(workspace, study, panels, PageChoices.of(workspace).setter("view"))
    show_table(workspace, study, panels)
    if view == "all":
        for panel in panels.values():
            _next_steps(workspace, study, panel)


def _enlarged(workspace: Workspace, study: StudyData, panel: Panel) -> None:
    with st.container(horizontal=True, vertical_alignment="center", height=40, border=False):
        st.subheader(panel.title, anchor=False, width="content")
        if panel.tree is not None:
            guarantee = escape(label(panel.tree, with_scope=False))
            st.caption(f"**{guarantee}.** {size_text(panel.tree)}", width="content")
        if panel.interim:
            st.badge("So far", color="blue")
    tree = show_panel_state(panel, key=panel.role, bounds_of=workspace.options.bounds_of)
    if tree is not None:
        show_tree(study, tree, key=f"tree-{panel.role}", height=_HEIGHT)
        if panel.role != "main" or not _is_identical(panel):  # that one's is below the table
            st.caption(_outcome(panel))
        if panel.role == "region":
            _show_region(tree)
        _next_steps(workspace, study, panel)


def _is_identical(panel: Panel) -> bool:
    return panel.result is not None and panel.result.faithful


def _outcome(panel: Panel) -> str:
    return _PRUNED_MEANING if panel.result is None else escape(panel.result.summary)


def _show_region(tree: Tree) -> None:
    with st.expander(f"The region, in which {freedom_text(tree)}"):
        st.markdown(escape(region_text(tree.region) or "It is the whole space."))
        st.page_link("pages/explain.py", label="Choose another case", icon=":material/lightbulb:")


def _next_steps(workspace: Workspace, study: StudyData, panel: Panel) -> None:
    """What can be done about a search that was cut short, or a tree that is too large."""
    if panel.tree is None:
        return
    offer_search_again(workspace, panel, key=panel.role)
    prunable = panel.role in ("main", "heuristic") and study.train is not None
    if prunable and panel.too_large and workspace.options.prune != panel.role:
        st.button(
            "Prune this tree",
            key=f"prune-{panel.role}",
            on_click=workspace.set_option,
            args=("prune", panel.role),
        )


def show_table(workspace: Workspace, study: StudyData, panels: dict[Role, Panel]) -> None:
    comparison = workspace.comparison(panels)
    text = comparison_table(comparison).set_index("Model")
    text = text.reindex([text.index[0], *(panel.title for panel in panels.values())])
    for panel in panels.values():
        if panel.tree is None:
            text.loc[panel.title, "Guarantee"] = panel.state
    st.table(text.fillna(NO_VALUE).reset_index().map(escape), border="horizontal", hide_index=True)
    notes = comparison_notes(comparison)
    if comparison.kind is None:
        notes[0] += " Add rows on the Forest page."
    st.caption(f"**{escape(study.title or study.name)}.** {escape(notes[0])}")
    if region := region_text(comparison.region):
        st.caption(escape(f"Region: {region}."))
    main = panels["main"]
    if _is_identical(main):
        st.markdown(f"**{main.title}.** {_outcome(main)}")
    with st.expander("How the trees were made"):
        for panel in panels.values():
            if panel.tree is not None and (panel is not main or not _is_identical(main)):
                st.markdown(f"**{panel.title}.** {_outcome(panel)}")
                if panel.role == "region" and (where := region_text(panel.tree.region)):
                    st.caption(escape(f"It decides only where {where}."))
        if notes[1:]:
            st.caption(escape(" ".join(notes[1:])))
