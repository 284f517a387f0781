"""Step 1: each tree's partition, and then their overlay."""

import math
from functools import partial

import streamlit as st

from bornagain.figures.tree import member_tree
from bornagain.lesson.grid import CellTable, Corners, tree_votes
from bornagain.lesson.plan import Plan
from bornagain.ui.learn.board import GridBoard
from bornagain.ui.learn.slide import Slide, controls, lead, number_choice
from bornagain.ui.viewer import tree_viewer


def show_trees(slide: Slide) -> None:
    forest = slide.example.forest
    lead("Each test cuts the plane along one feature. Each leaf is a region with one class.")
    with controls():
        numbers = list(range(1, forest.n_trees + 1))
        index = number_choice("Tree", numbers, 1, slide.key("member")) - 1
        st.caption("Click a leaf to see its region.")
    left, right = st.columns(2)
    with left:
        leaf = tree_viewer(member_tree(forest, index), key="learn-member", height=slide.height)
    with right:
        board, plan = _member_board(slide.example.grid, index)
        if leaf is not None:
            board.focus([region for region, _ in plan.walk()][leaf])
        board.show(f"The regions of tree {index + 1}", key="learn-regions", height=slide.height)


def show_vote(slide: Slide) -> None:
    grid, forest = slide.example.grid, slide.example.forest
    votes = tree_votes(forest, grid.points()).T.reshape(*grid.classes.shape, -1)
    spelled = {cell: [str(forest.classes[v]) for v in votes[cell]] for cell in grid.whole.cells()}
    most_divided = max(spelled, key=lambda cell: len(set(spelled[cell])))
    point = slide.recall("voter", None)
    cell = most_divided if point is None else grid.cell_at(point)
    chosen = Corners(cell, cell)

    lead(
        "We want one **identical** tree, which draws the picture on the right. "
        "The paper calls it a *faithful* **born-again tree**."
    )
    winner = str(forest.classes[grid.classes[cell]])
    top = spelled[cell].count(winner)
    tied = any(spelled[cell].count(other) == top for other in set(spelled[cell]) - {winner})
    with st.container(key="remarks", height=40, border=False, vertical_alignment="center"):
        st.markdown(
            f"In the marked spot the trees say {', '.join(spelled[cell])}, so the forest says "
            f"**{winner}**{' (a tie goes to the first class)' * tied}. :gray[Click another spot.]"
        )
    left, right = st.columns(2)
    per_row = math.ceil(forest.n_trees / 2)
    places = [*left.columns(per_row), *left.columns(per_row)]
    for index in range(forest.n_trees):
        small, _ = _member_board(grid, index, heading=f"Tree {index + 1}")
        small.region(chosen, "alert")
        with places[index]:
            small.show(
                f"Tree {index + 1}", key=f"learn-small-{index}", height=slide.height // 2 - 14
            )
    board = GridBoard(grid)
    board.hyperplanes()
    for each, letters in spelled.items():
        board.label(Corners(each, each), "".join(letters), "small" * (forest.n_trees > 3))
    board.region(chosen, "alert")
    board.cell_buttons(partial(slide.keep, "voter"))
    with right:
        board.show("The forest's vote", key="learn-overlay", height=slide.height)


def _member_board(
    grid: CellTable, index: int, heading: str | None = None
) -> tuple[GridBoard, Plan]:
    board = GridBoard(grid, tree_votes(grid.forest, grid.points())[index], heading)
    plan = Plan.of_nodes(grid, grid.forest.members[index].nodes)
    board.plan(plan)
    board.letters(plan.leaves)
    return board, plan
