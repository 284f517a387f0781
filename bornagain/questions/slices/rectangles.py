"""Boxes of a plane's cells: those of each leaf, and those that equal neighbours form.

A box is a row of four steps: x start, x stop, y start, y stop. Grids are indexed [y, x].
"""

from itertools import pairwise, product

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.model.region import Region
from bornagain.model.splits import FlatForest
from bornagain.questions.slices.plane import Axis, Plane


def reached_cuts(trees: FlatForest, plane: Plane) -> tuple[np.ndarray, np.ndarray]:
    """The thresholds on x, and those on y, that the pinned values do not steer round."""
    nodes, reached = trees.roots, []
    while len(nodes := nodes[trees.feature[nodes] != LEAF]):
        free = np.isin(trees.feature[nodes], (plane.x.index, plane.y.index))
        reached.append(nodes[free])
        sides = (nodes[free] + 1, trees.right[nodes[free]], _follow(trees, nodes[~free], plane))
        nodes = np.concatenate(sides)
    tests = np.concatenate([np.empty(0, int), *reached])
    on_x = trees.feature[tests] == plane.x.index
    return trees.threshold[tests[on_x]], trees.threshold[tests[~on_x]]


def leaf_boxes(trees: FlatForest, plane: Plane, region: Region) -> tuple[np.ndarray, np.ndarray]:
    """The boxes (n, 4) into which each tree divides the plane's part of a region, and their leaves.

    A leaf has several boxes where its categories, or its numbers and the missing value, lie apart.
    """
    starts = _boxes_of(region, plane)
    boxes, nodes = np.tile(starts, (len(trees.roots), 1)), np.repeat(trees.roots, len(starts))
    done = [(boxes[:0], nodes[:0])]
    while len(nodes):
        feature = trees.feature[nodes]
        ended, on_x, on_y = (feature == index for index in (LEAF, plane.x.index, plane.y.index))
        pinned = ~(ended | on_x | on_y)
        done.append((boxes[ended], nodes[ended]))
        boxes, nodes = _joined(
            (boxes[pinned], _follow(trees, nodes[pinned], plane)),
            _divide(trees, boxes[on_x], nodes[on_x], plane.x, 0),
            _divide(trees, boxes[on_y], nodes[on_y], plane.y, 2),
        )
    return _joined(*done)


def summed(boxes: np.ndarray, amounts: np.ndarray, plane: Plane) -> np.ndarray:
    """For each cell, the sum of the integer amounts of the boxes that hold it."""
    grid = np.zeros((len(plane.y) + 1, len(plane.x) + 1), np.int64)
    for x_side, y_side in product((0, 1), (2, 3)):
        sign = 1 if x_side + 2 == y_side else -1
        np.add.at(grid, (boxes[:, y_side], boxes[:, x_side]), sign * amounts)
    np.cumsum(grid, axis=1, out=grid)
    for row in range(1, len(grid)):  # several times faster than a cumsum down the columns
        grid[row] += grid[row - 1]
    return grid[:-1, :-1]


def merged(grid: np.ndarray, most: int) -> np.ndarray | None:
    """Boxes of equal cells that cover a grid's non-negative cells, or None if it takes over `most`.

    Each row falls into runs, and a run joins the one below it if the two are alike.
    """
    opens = np.ones(grid.shape, bool)
    opens[:, 1:] = grid[:, 1:] != grid[:, :-1]
    if np.count_nonzero(opens[1:] & (grid[1:] != grid[:-1]) & (grid[1:] >= 0)) > most:
        return None  # each such cell is the corner of a box of its own
    starts = np.flatnonzero(opens)
    y, left = np.divmod(starts, grid.shape[1])
    runs = np.column_stack([left, left + np.diff(starts, append=grid.size), grid[y, left], y])
    runs = runs[runs[:, 2] >= 0]
    runs = runs[np.lexsort(runs.T[::-1])]
    apart = np.ones(len(runs), bool)
    apart[1:] = (np.diff(runs, axis=0) != (0, 0, 0, 1)).any(axis=1)
    firsts = np.flatnonzero(apart)
    if len(firsts) > most:
        return None
    left, right, _, bottom = runs[firsts].T
    return np.column_stack([left, right, bottom, bottom + np.diff(firsts, append=len(runs))])


def _boxes_of(region: Region, plane: Plane) -> np.ndarray:
    """The plane's part of a region, with the missing value's step in boxes of its own."""
    if not all(region.spans[i].contains(plane.case[i : i + 1])[0] for i in plane.pinned):
        return np.empty((0, 4), int)
    runs = [[(0, 1)], [(0, 1)]]
    for side, axis in enumerate(plane.axes):
        inside = region.spans[axis.index].contains(axis.values)
        bounds = np.union1d(np.flatnonzero(np.diff(inside)) + 1, [0, axis.first, len(axis)])
        runs[side] = [run for run in pairwise(bounds.tolist()) if inside[run[0]]]
    return np.array([(*x, *y) for x, y in product(*runs)], int).reshape(-1, 4)


def _follow(trees: FlatForest, nodes: np.ndarray, plane: Plane) -> np.ndarray:
    """The child that the pinned value leads to."""
    passes = trees.passes(nodes, plane.case[trees.feature[nodes]])
    return np.where(passes, nodes + 1, trees.right[nodes])


def _divide(
    trees: FlatForest, boxes: np.ndarray, nodes: np.ndarray, axis: Axis, column: int
) -> tuple[np.ndarray, np.ndarray]:
    """Cut boxes into their runs of steps that go one way at their node."""
    start, stop = boxes[:, column], boxes[:, column + 1]
    if axis.feature.categories:
        sizes = stop - start
        box = np.repeat(np.arange(len(boxes)), sizes)
        step = np.arange(len(box)) - np.repeat(np.cumsum(sizes) - stop, sizes)
    else:  # a run can begin only where its box does, or above the threshold
        above = np.searchsorted(axis.values[axis.first :], trees.threshold[nodes], "right")
        above += axis.first
        cut = np.flatnonzero((start < above) & (above < stop))
        box, step = np.append(np.arange(len(boxes)), cut), np.append(start, above[cut])
        order = np.argsort(box, kind="stable")
        box, step = box[order], step[order]
    passes = trees.passes(nodes[box], axis.values[step])
    opens = np.flatnonzero(np.diff(2 * box + passes, prepend=-1))
    box, step, passes = box[opens], step[opens], passes[opens]
    parts = boxes[box]
    parts[:, column] = step
    followed = np.flatnonzero(box[1:] == box[:-1])
    parts[followed, column + 1] = step[followed + 1]
    return parts, np.where(passes, nodes[box] + 1, trees.right[nodes[box]])


def _joined(*parts: tuple[np.ndarray, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    boxes, nodes = zip(*parts, strict=True)
    return np.concatenate(boxes), np.concatenate(nodes)
