"""The forest's own trees: some at a glance, and one to read."""

from collections.abc import Callable

import streamlit as st

from bornagain.figures.tree import Drawing, draw, member_tree
from bornagain.model.outputs import is_regressor
from bornagain.model.tree import Tree
from bornagain.questions.assessment.comparison import size_text
from bornagain.runtime.phrases import counted
from bornagain.study.data import StudyData
from bornagain.text.cutoffs import cutoff_text
from bornagain.ui.compare.choices import PageChoices
from bornagain.ui.compare.sketches import show_sketches
from bornagain.ui.controls import bound
from bornagain.ui.session.workspace import Workspace
from bornagain.ui.text import escape
from bornagain.ui.viewer import show_tree

AT_A_GLANCE = 12
_MOST_ENDS = 40


def show_members(
    workspace: Workspace,
    study: StudyData,
    *,
    key: str,
    height: str,
    then: Callable[[], object] = lambda: None,
    chosen: int | None = None,
) -> None:
    """The first trees, or those round the `chosen` one. A click chooses one, and calls `then`."""
    first = (chosen or 0) // AT_A_GLANCE * AT_A_GLANCE
    indices = range(first, min(first + AT_A_GLANCE, study.forest.n_trees))

    def drawings() -> dict[str, Drawing]:
        return {
            f"Tree {index + 1}": draw(_member(study, index), study.wording, most_leaves=_MOST_ENDS)
            for index in indices
        }

    def pick(position: int) -> None:
        PageChoices.of(workspace).member = first + position + 1
        then()

    show_sketches(
        workspace.memo("members", (study, first), drawings),
        key=key,
        height=height,
        on_pick=pick,
        chosen=None if chosen is None else chosen - first,
    )


def show_forest(workspace: Workspace, study: StudyData, height: int) -> None:
    n_trees = study.forest.n_trees
    choices = PageChoices.of(workspace)
    number = min(choices.member, n_trees)
    tree = _member(study, number - 1)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"Tree {number} of {n_trees:,}", anchor=False, width="content")
        st.caption(f"{size_text(tree)}. The decision is the {escape(vote_text(study))}.")
        binding = bound(f"member-of-{n_trees}", number, choices.setter("member"))
        st.number_input(
            "Tree number", 1, n_trees, number, label_visibility="collapsed", width=130, **binding
        )
    with st.container(gap="xsmall"):
        if n_trees > 1:
            show_members(workspace, study, key="members", height="70px", chosen=number - 1)
        show_tree(study, tree, key="member-tree", height=height - 60)


def vote_text(study: StudyData) -> str:
    forest = study.forest
    vote = "summed score" if forest.vote == "boosted" else f"{forest.vote} vote"
    text = f"{'prediction' if is_regressor(forest) else vote} of {counted(forest.n_trees, 'tree')}"
    return f"{text}, with {cutoff_text(forest.cutoff, forest.classes)}" if forest.cutoff else text


def _member(study: StudyData, index: int) -> Tree:
    tree, cutoff = member_tree(study.forest, index), study.forest.cutoff
    if study.train and cutoff and cutoff.bands:  # the rows' true bands are none of its answers
        return tree.counted(study.train.X, kind=study.train.kind)
    return study.counted(tree)
