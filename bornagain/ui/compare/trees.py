"""The forest beside its three trees."""

import streamlit as st

from bornagain.figures.tree import member_tree
from bornagain.figures.tree_dot import tree_dot
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import counted
from bornagain.study.study import Study
from bornagain.ui.cut_short import offer_search_again
from bornagain.ui.panels import Panel, Role
from bornagain.ui.progress import show_panel_state
from bornagain.ui.text import escape
from bornagain.ui.trees import show_tree
from bornagain.ui.workspace import Workspace
from bornagain.wording.comparison import size_text

_VIEWS = {
    "all": "Side by side",
    "forest": "Forest",
    "main": "Born-again",
    "pruned": "Pruned",
    "heuristic": "Heuristic",
}
_PRUNED_MEANING = (
    "Without the branches that no training row reaches. Those rows keep their class; elsewhere "
    "the decision may change."
)
_SMALL_LEAVES = 12  # Graphviz has no zoom, so larger trees go to the viewer
_TREES_PER_PAGE = 10
_HEIGHT, _FULL_HEIGHT = 340, 520


def show_trees(workspace: Workspace, study: Study, panels: dict[Role, Panel]) -> None:
    view = st.segmented_control(
        "View",
        list(_VIEWS),
        default="all",
        required=True,
        format_func=_VIEWS.__getitem__,
        label_visibility="collapsed",
        key="view",
        persist_state="session",
    )
    if view == "forest":
        _whole_forest(study)
    elif view in panels:
        _panel(workspace, study, panels[view], _FULL_HEIGHT)
    else:
        first, *others = *st.columns(2), *st.columns(2)
        with first:
            _one_member(study, _HEIGHT)
        for column, panel in zip(others, panels.values(), strict=True):
            with column:
                _panel(workspace, study, panel, _HEIGHT)


def _panel(workspace: Workspace, study: Study, panel: Panel, height: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center", height=40, border=False):
        st.subheader(panel.title, anchor=False, width="content")
        if panel.tree is not None:
            st.caption(size_text(panel.tree), width="content")
        if panel.interim:
            st.badge("So far", color="blue")
    tree = show_panel_state(panel, key=panel.role, bounds_of=workspace.options.bounds_of)
    if tree is None:
        return
    show_tree(study, tree, key=f"tree-{panel.role}-{height}", height=height)
    if panel.result is None:
        st.caption(_PRUNED_MEANING)
        return
    st.caption(escape(panel.result.summary))
    offer_search_again(workspace, panel, key=panel.role)
    if panel.too_large and study.train is not None and workspace.options.prune != panel.role:
        st.button(
            "Prune this tree",
            key=f"prune-{panel.role}",
            on_click=lambda: st.session_state.update(prune=panel.role),
        )


def _one_member(study: Study, height: int) -> None:
    n_trees = study.forest.n_trees
    with st.container(horizontal=True, vertical_alignment="center", height=40, border=False):
        st.subheader("Forest", anchor=False, width="content")
        st.caption(f"Which of {counted(n_trees, 'tree')}?", text_alignment="right")
        number = st.number_input(
            "Tree", 1, n_trees, label_visibility="collapsed", key=f"member-{n_trees}", width=130
        )
    tree = _member(study, number - 1)
    show_tree(study, tree, key=f"member-tree-{height}", height=height)
    st.caption(f"{size_text(tree)}. The forest's decision is the {_vote(study)} of all its trees.")


def _whole_forest(study: Study) -> None:
    forest = study.forest
    if max(len(member.nodes) for member in forest.members) > 2 * _SMALL_LEAVES:
        _one_member(study, _FULL_HEIGHT)
        return
    st.caption(f"The decision is the {_vote(study)} of {counted(forest.n_trees, 'tree')}.")
    first = 0
    if forest.n_trees > _TREES_PER_PAGE:
        first = st.select_slider(
            "Trees",
            range(0, forest.n_trees, _TREES_PER_PAGE),
            format_func=lambda at: f"{at + 1} to {min(at + _TREES_PER_PAGE, forest.n_trees)}",
        )
    dark = st.context.theme.type == "dark"
    for index in range(first, min(first + _TREES_PER_PAGE, forest.n_trees)):
        if index % 2 == 0:
            columns = st.columns(2, border=True)
        with columns[index % 2]:
            st.markdown(f"**Tree {index + 1}**")
            st.graphviz_chart(tree_dot(_member(study, index), study.wording, dark=dark))


def _member(study: Study, index: int) -> Tree:
    return study.counted(member_tree(study.forest, index))


def _vote(study: Study) -> str:
    vote = study.forest.vote
    return "summed score" if vote == "boosted" else f"{vote} vote"
