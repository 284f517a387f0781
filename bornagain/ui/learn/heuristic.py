"""Step 7, first part: the paper's heuristic."""

from functools import partial

import streamlit as st

from bornagain.lesson.sampling import Draw, Move, sample_and_split
from bornagain.runtime.phrases import counted
from bornagain.ui.learn.board import GridBoard, describe_cut
from bornagain.ui.learn.player import Player
from bornagain.ui.learn.slide import ROW, Slide, controls, lead, number_choice, size
from bornagain.ui.viewer import tree_viewer


def show_heuristic(slide: Slide) -> None:
    stage = st.container()
    seed = slide.recall("draw", 0)
    with controls():
        n_samples = number_choice("Cells drawn per region", [2, 3, 4, 6], 3, "learn-samples")
        st.button(
            "Draw again", icon=":material/shuffle:", on_click=slide.keep, args=("draw", seed + 1)
        )
        st.caption(
            "The paper draws 1,000 cells, and checks a region with an integer program. "
            "Here we check every cell."
        )
    draws = list(sample_and_split(slide.example.grid, n_samples, seed))
    player = Player(slide, "heuristic", (n_samples, seed), len(draws))
    with stage:
        player.play(partial(_show_draw, slide, player, draws))


def _show_draw(slide: Slide, player: Player, draws: list[Draw], at: int) -> None:
    draw, last, height = draws[at], len(draws) - 1, slide.height - ROW
    plan = draw.plan
    tree = plan.tree(undecided=[region for region in plan.leaves if region not in draw.proven])
    if at < last:
        lead(_narrate(draw))
    else:
        optimum = slide.example.optimum
        lead(
            f"Every leaf is proven. **{tree.guarantee}**, with {size(tree)}. The least depth is "
            f"{optimum.with_least_depth().depth}, and the fewest leaves are "
            f"{optimum.with_fewest_leaves().n_leaves}."
        )
    misses = (n for n in range(at + 1, last) if draws[n].move is Move.COUNTEREXAMPLE)
    player.show_controls({"Next miss": next(misses, at), "Result": last})
    left, right = st.columns(2)
    with left:
        _board(draw, at == last).show("The drawn cells", key="learn-drawn", height=height)
    with right:
        lit = plan.node_of(draw.region) if at < last else None
        tree_viewer(tree, key="learn-greedy", highlight=lit, height=height, graded=False)


def _board(draw: Draw, finished: bool) -> GridBoard:
    """The heuristic knows only the cells that it has drawn or proven, so the others are faded."""
    board = GridBoard(draw.plan.grid)
    if draw.move is not Move.PROOF:
        board.fade(set(draw.region.cells()) - {*draw.samples, draw.counterexample})
    board.plan(draw.plan)
    board.letters(region for region in draw.proven if finished or region != draw.region)
    if finished:
        return board
    board.hyperplanes()
    board.focus(draw.region)
    if draw.move is Move.CUT:
        board.cut(draw.region, draw.plan.cuts[draw.region], "trying")
    for cell in draw.samples:
        board.ring(cell)
    if draw.counterexample is not None:
        board.ring(draw.counterexample, "sample odd")
    return board


def _narrate(draw: Draw) -> str:
    grid = draw.plan.grid
    first, *others = sorted({str(grid.forest.classes[grid.classes[c]]) for c in draw.samples})
    match draw.move:
        case Move.SAMPLE:
            drawn = f"Draw **{counted(len(draw.samples), 'cell')}** of the region at random."
            if others:
                return f"{drawn} Their classes differ, so it needs a cut."
            return f"{drawn} Only {first} turns up, but is the whole region {first}?"
        case Move.COUNTEREXAMPLE:
            return f"No. The check finds a **counterexample**: a cell that is not {first}."
        case Move.CUT:
            cut = describe_cut(grid, draw.plan.cuts[draw.region])
            return (
                f"Cut at **{cut}**, the best information gain on these cells: {draw.gain:.2f} bits."
            )
        case Move.PROOF:
            return f"Yes. The check **proves** that every cell is {first}, so this is a leaf."
