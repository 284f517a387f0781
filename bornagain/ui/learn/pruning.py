"""Step 6: which regions hold no data, and what is lost by pruning them."""

import streamlit as st

from bornagain.lesson.grid import Corners
from bornagain.lesson.plan import Plan
from bornagain.lesson.pruning import prune_plan
from bornagain.runtime.phrases import counted
from bornagain.ui.learn.board import GridBoard
from bornagain.ui.learn.slide import Slide, lead, size
from bornagain.ui.viewer import tree_viewer


def show_empty_leaves(slide: Slide) -> None:
    example, plan = slide.example, slide.example.optimum.with_least_depth()
    pruning = prune_plan(plan, example.rows)
    empty = counted(len(pruning.empty), "hatched leaf", "hatched leaves")
    lead(
        f"The dots are the {len(example.rows)} training rows. "
        + (
            f"Pruning removes the **{empty}**, which no row reaches."
            if pruning.empty
            else "They reach every leaf, so nothing is pruned."
        )
    )
    board = GridBoard(plan.grid)
    for region in pruning.empty:
        board.region(region, "hatched")
    board.plan(plan)
    board.rows(example.rows, example.labels)
    left, right = st.columns(2)
    with left:
        st.subheader("A split with no rows on one side is removed", anchor=False)
        board.show("Leaves without data", key="learn-pruning", height=slide.height)
    with right:
        tree = pruning.before.counted(example.rows)
        st.subheader(f"{tree.guarantee}: {size(tree)}", anchor=False)
        tree_viewer(tree, key="learn-pruned", removed=pruning.removed, height=slide.height)


def show_loss(slide: Slide) -> None:
    example, grid = slide.example, slide.example.grid
    pruning = prune_plan(example.optimum.with_least_depth(), example.rows)
    tree = pruning.after
    lead(
        f"Pruning changes the class of **{pruning.rows_changed} of {len(example.rows)} rows**, and "
        f"of **{len(pruning.changed)} of {counted(grid.classes.size, 'cell')}**. "
        + "A new case there no longer gets the forest's answer."
        * bool(pruning.changed)
    )
    board = GridBoard(grid, tree.decide(grid.points()))
    board.plan(Plan.of_nodes(grid, tree.nodes))
    for cell in pruning.changed:
        board.region(Corners(cell, cell), "alert")
        board.label(
            Corners(cell, cell), f"was {example.forest.classes[grid.classes[cell]]}", "small"
        )
    board.rows(example.rows, example.labels)
    left, right = st.columns(2)
    with left:
        st.subheader("A neighbouring leaf takes the empty space", anchor=False)
        board.show("The pruned tree's regions", key="learn-pruning", height=slide.height)
    with right:
        st.subheader(f"{tree.guarantee}: {size(tree)}", anchor=False)
        tree_viewer(tree, key="learn-pruned", height=slide.height, graded=False)
