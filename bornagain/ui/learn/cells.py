"""Step 2: hyperplanes, cells and regions, and how many of them there are."""

from functools import lru_cache

import plotly.graph_objects as go
import streamlit as st

from bornagain.lesson.effort import MOST_FEATURES, MOST_TREES, growth
from bornagain.lesson.grid import CellTable, Corners, Size, size_of
from bornagain.runtime.phrases import counted
from bornagain.ui.learn.board import GridBoard
from bornagain.ui.learn.slide import (
    FIRST,
    SECOND,
    Slide,
    controls,
    lead,
    number_choice,
    remarks,
    show_chart,
)
from bornagain.ui.text import magnitude

_FIRST_CORNERS = ((4.5, 0.5), (9.5, 6.5))

_growth = lru_cache(maxsize=64)(growth)


def show_grid(slide: Slide) -> None:
    forest = slide.example.forest
    lead("Extend every cut across the plane. No tree changes its vote inside a cell.")
    with controls():
        numbers = list(range(1, forest.n_trees + 1))
        n_trees = number_choice("Trees", numbers, forest.n_trees, slide.key("trees"))
        st.caption("Click two cells to make them the corners of a region.")
    grid = CellTable.of(forest.first(n_trees))
    points = slide.recall("corners", _FIRST_CORNERS)
    corners = [grid.cell_at(point) for point in points]
    region = Corners.spanning(corners[0], corners[-1])

    board = GridBoard(grid)
    board.hyperplanes()
    board.letters()
    board.region(region, "alert")
    for cell in corners:
        board.ring(cell, "sample odd")
    board.cell_buttons(lambda new: slide.keep("corners", (*points[: len(points) % 2], new)))
    left, right = st.columns(2, gap="large")
    with left:
        board.show("Hyperplanes and cells", key="learn-grid", height=slide.height)
    size = size_of(grid.forest)
    with right:
        remarks(
            f"### {counted(size.hyperplanes, 'hyperplane')}",
            "A hyperplane is a threshold that some tree tests.",
            f"### {counted(size.cells, 'cell')}",
            "A cell lies between hyperplanes, so it has one class.",
            f"### {counted(size.regions, 'region')}",
            "A region is a block of cells, named by two corner cells. The marked one has "
            f"{counted(len(list(region.cells())), 'cell')}, of "
            f"{'one class' if grid.homogeneous(region) else 'different classes'}.",
        )


def show_growth(slide: Slide) -> None:
    sentence = st.empty()
    left, right = st.columns(2, gap="large")
    n_trees = left.slider("Trees", 1, MOST_TREES, 10, key="learn-many-trees")
    n_features = right.slider("Features", 1, MOST_FEATURES, 4, key="learn-many-features")
    forests = [_growth(slide.example.seed, n) for n in range(1, MOST_FEATURES + 1)]
    size = forests[n_features - 1][n_trees - 1]
    with sentence:
        lead(
            f"{counted(n_trees, 'tree')} of depth 3 on {counted(n_features, 'feature')} "
            f"{'makes' if n_trees == 1 else 'make'} "
            f"{counted(size.hyperplanes, 'hyperplane')}, **{magnitude(size.cells)} cells** and "
            f"**{magnitude(size.regions)} regions**."
        )
    most = max(sizes[-1].regions for sizes in forests)
    with left:
        _show_counts(forests[n_features - 1], n_trees, "trees", most, slide.height - 30)
    with right:
        by_features = [sizes[n_trees - 1] for sizes in forests]
        _show_counts(by_features, n_features, "features", most, slide.height - 30)


def _show_counts(sizes: list[Size], chosen: int, across: str, most: int, height: int) -> None:
    numbers = list(range(1, len(sizes) + 1))
    lines = [
        go.Scatter(
            x=numbers,
            y=[getattr(size, name) for size in sizes],
            name=name,
            mode="lines+markers",
            line={"color": colour, "width": 4},
            marker={"size": [18 * (n == chosen) for n in numbers], "opacity": 1},
        )
        for name, colour in (("regions", FIRST), ("cells", SECOND))
    ]
    show_chart(lines, across, most, key=f"learn-growth-{across}", height=height)
