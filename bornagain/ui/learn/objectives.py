"""Step 5: the least depth against the fewest leaves."""

import streamlit as st

from bornagain.lesson.plan import Plan
from bornagain.runtime.phrases import counted
from bornagain.ui.learn.board import GridBoard
from bornagain.ui.learn.place import new_example
from bornagain.ui.learn.slide import Slide, lead, size
from bornagain.ui.viewer import tree_viewer


def show_objectives(slide: Slide) -> None:
    optimum = slide.example.optimum
    shallowest, fewest = optimum.with_least_depth(), optimum.with_fewest_leaves()
    title = "Least depth"
    if optimum.objectives_disagree():
        lead(
            "Both trees are identical to the forest, and no tree wins on both counts: saving "
            f"**{counted(fewest.depth - shallowest.depth, 'level')}** costs "
            f"**{counted(shallowest.n_leaves - fewest.n_leaves, 'leaf', 'leaves')}**."
        )
        left, right = st.columns(2, gap="medium")
        with right:
            _show_plan("Fewest leaves", fewest, slide.height)
    else:
        lead("On this example one tree has both the least depth and the fewest leaves.")
        left, right = st.columns(2, gap="medium")
        title = "Best on both counts"
        right.button(
            "Find an example where they disagree",
            type="primary",
            on_click=new_example,
            args=(True,),
        )
    with left:
        _show_plan(title, shallowest, slide.height)


def _show_plan(title: str, plan: Plan, height: int) -> None:
    st.subheader(f"{title}: {size(plan)}", anchor=False)
    board = GridBoard(plan.grid)
    board.plan(plan)
    board.letters(plan.leaves)
    left, right = st.columns([2, 3], vertical_alignment="center")
    with left:
        board.show(title, key=f"learn-{title}-cuts", height=height * 2 // 3)
    with right:
        tree_viewer(plan.tree(), key=f"learn-{title}", height=height)
