"""Step 7, the other parts: why the problem is NP-hard, and what that does to the search."""

import statistics
from collections.abc import Callable

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from bornagain.figures.palette import class_colours
from bornagain.lesson.effort import FORESTS_PER_SIZE, MOST_CALLS, Effort, measure_effort
from bornagain.lesson.grid import CellTable, majority, tree_votes
from bornagain.lesson.hardness import FORMULA, TRUE, VARIABLES, formula_forest, spell
from bornagain.lesson.optimum import Optimum
from bornagain.model.forest import Forest
from bornagain.runtime.phrases import counted
from bornagain.ui.learn.board import Board
from bornagain.ui.learn.slide import (
    FIRST,
    ROW,
    SECOND,
    THIRD,
    Slide,
    controls,
    lead,
    number_choice,
    remarks,
    show_chart,
    size,
)
from bornagain.ui.session.progress import show_job

_ASSIGNMENTS = np.array(list(np.ndindex((2,) * len(VARIABLES))), float)


def show_reduction(slide: Slide) -> None:
    lead("A forest can encode any 3-SAT formula. Its smallest tree tells if there is a solution.")
    with controls():
        n_clauses = number_choice("Clauses", list(range(1, len(FORMULA) + 1)), 3, "learn-clauses")
        st.caption("Each column is one choice of true (1) or false (0) for the four variables.")
    forest = formula_forest(FORMULA[:n_clauses])
    smallest = Optimum(CellTable.of(forest)).with_least_depth()
    satisfying = int((majority(forest, _ASSIGNMENTS) == TRUE).sum())
    against = counted(n_clauses - 1, "more tree votes", "more trees vote")
    left, right = st.columns([5, 3], gap="large")
    with left:
        _truth_table(forest, n_clauses).show("The votes", key="learn-truth", height=slide.height)
    with right:
        remarks(
            "**One tree per clause** votes true where its clause holds.",
            f"**{against}** false everywhere, so true wins only where every clause holds.",
            f"The shallowest identical tree has **{size(smallest)}**: the formula "
            + (f"has {satisfying} solutions." if satisfying else "**cannot be satisfied**."),
            "It is the lone leaf *false* exactly if there is no solution. So finding it is at "
            "least as hard as 3-SAT.",
        )


def _truth_table(forest: Forest, n_clauses: int) -> Board:
    votes = tree_votes(forest, _ASSIGNMENTS)
    rows = [(spell(clause), votes[n]) for n, clause in enumerate(FORMULA[:n_clauses])]
    rows += [(f"{counted(n_clauses - 1, 'tree')}: false", votes[-1])] * (n_clauses > 1)
    top = len(FORMULA) + 2.4
    placed = [(top - n - 1, *row) for n, row in enumerate(rows)]
    placed.append((top - len(rows) - 1.4, "the forest", majority(forest, _ASSIGNMENTS)))
    board, colours = Board(len(_ASSIGNMENTS), top, "table"), class_colours(2)
    for line, variable in enumerate(VARIABLES):
        above = 19 * (line - len(VARIABLES)) + 6
        board.text(0, top, variable, "tick end", dx=-10, dy=above)
        for x, value in enumerate(_ASSIGNMENTS[:, line]):
            board.text(x + 0.5, top, f"{value:g}", "tick", dy=above)
    for y, name, said in placed:
        board.text(0, y + 0.5, name, "end", dx=-10)
        for x, label in enumerate(said):
            board.rectangle((x + 0.03, x + 0.97, y + 0.04, y + 0.96), "cell", colours[label])
            board.text(x + 0.5, y + 0.5, "FT"[label], "small")
    board.rectangle((0, len(_ASSIGNMENTS), placed[-1][0], placed[-1][0] + 1), "frame")
    return board


def show_effort(slide: Slide) -> None:
    lead("Each feature multiplies the work of an exact search. That is why a heuristic is needed.")
    seed = slide.example.seed
    job = slide.jobs.run("learn-effort", seed, measure_effort, seed)
    efforts = show_job(job, "Running the program of step 3", key="learn-effort")
    if efforts is None:
        return
    left, right = st.columns([5, 2], gap="large")
    with left:
        most = max(MOST_CALLS, *(effort.regions for effort in efforts))
        show_chart(_lines(efforts), "features", most, key="learn-effort", height=slide.height + ROW)
    with right:
        remarks(
            "The program of step 3, with all its savings, has just run on "
            f"**{len(efforts)} random forests**: {FORESTS_PER_SIZE} of each size, with one tree "
            "of depth 2 per feature.",
            "The scale is logarithmic, so a straight line means exponential growth.",
            ":gray[*New example* runs it on other forests.]",
        )


def _lines(efforts: list[Effort]) -> list[go.Scatter]:
    sizes = sorted({effort.n_features for effort in efforts})
    regions = [statistics.median(e.regions for e in efforts if e.n_features == n) for n in sizes]

    def dots(name: str, kept: Callable[[Effort], bool], colour: str, symbol: str) -> go.Scatter:
        return go.Scatter(
            x=[effort.n_features for effort in filter(kept, efforts)],
            y=[effort.calls or MOST_CALLS for effort in filter(kept, efforts)],
            name=name,
            mode="markers",
            marker={"color": colour, "size": 15, "symbol": symbol, "opacity": 0.85},
        )

    return [
        go.Scatter(
            x=sizes,
            y=regions,
            name="regions (median)",
            mode="lines",
            line={"color": FIRST, "width": 4},
        ),
        dots("calls on one forest", lambda e: e.calls is not None, SECOND, "circle"),
        dots(f"stopped at {MOST_CALLS:,} calls", lambda e: e.calls is None, THIRD, "triangle-up"),
    ]
