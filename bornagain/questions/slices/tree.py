"""The smallest tree of a slice, or of a box in it."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.forest import Forest, Member
from bornagain.model.guarantee import Objective, Status
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.region import LARGEST, Region
from bornagain.questions.conversion.api import convert
from bornagain.questions.conversion.result import Result
from bornagain.questions.conversion.task import Task
from bornagain.questions.conversion.text import summarise
from bornagain.questions.slices.cells import within
from bornagain.questions.slices.decisions import ForestSlice
from bornagain.questions.slices.plane import Axis, Plane
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress

_MANY_CELLS = 20_000  # from here on, adding up the cells beats compiling the forest
_LEAST_CHECK_SECONDS = 5


def slice_tree(
    forest: Forest,
    plane: Plane,
    region: Region | None = None,
    objective: Objective = "depth",
    time_limit: float = 60,
    *,
    memory_limit: float = DEFAULT_MEMORY,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> Result:
    """The exact search on a whole plane, or on its part of a region.

    A plane of very many cells is searched on one large tree that lists them. The result is then
    verified against the forest itself, after the time limit, and keeps its claim only if it passes.
    """

    def search(forest: Forest) -> Result:
        return convert(
            forest,
            "exact",
            objective,
            within=within(plane, region),
            time_limit=time_limit,
            memory_limit=memory_limit,
            progress=progress,
            cancel=cancel,
        )

    one_tree = _as_one_tree(forest, plane) if plane.n_cells >= _MANY_CELLS else None
    if one_tree is None:
        return search(forest)
    result = search(one_tree)
    budget = Budget(max(time_limit, _LEAST_CHECK_SECONDS), memory_limit, progress)
    task = Task(replace(forest, domain=result.tree.domain), result.tree.region)
    found = result.tree.claim
    claim = replace(task.claim, status=found.status, smallest=found.smallest)
    tree = replace(result.tree, claim=claim)
    result = replace(result, tree=tree)
    checked = task.verified(tree, budget)
    if not (result.faithful and checked.claim.status is Status.IDENTICAL):
        unverified = replace(tree, claim=tree.claim.only(Status.UNVERIFIED))
        result = replace(result, tree=unverified, lower_bound=None, stopped="time")
    result = replace(result, seconds=result.seconds + budget.elapsed, n_trees=forest.n_trees)
    return replace(result, summary=summarise(result))


def _as_one_tree(forest: Forest, plane: Plane) -> Forest | None:
    """One tree that decides alike on a plane of numbers, unless there are too many cells."""
    if plane.is_strip or any(axis.feature.categories for axis in plane.axes):
        return None
    sliced = ForestSlice(forest, replace(plane, x=_unbounded(plane.x), y=_unbounded(plane.y)))
    if not sliced.exact:
        return None
    grid, labels = sliced.grid, sliced.label
    table: list[list[float]] = []  # per node: feature, threshold, right child, class

    def halve(axis: Axis, starts: list[int], finish: Callable[[int], object]) -> None:
        """Tell apart the runs of steps that begin at `starts`."""
        if len(starts) == 1:
            finish(starts[0])
            return
        middle, node = len(starts) // 2, len(table)
        below = axis.values[starts[middle] - 1]
        table.append([axis.index, -math.inf if math.isnan(below) else below, LEAF, 0])
        halve(axis, starts[:middle], finish)
        table[node][2] = len(table)
        halve(axis, starts[middle:], finish)

    def add_row(y: int) -> None:
        starts = _run_starts(labels[y, 1:] != labels[y, :-1])
        halve(grid.x, starts, lambda x: table.append([LEAF, 0, LEAF, labels[y, x]]))

    halve(grid.y, _run_starts((labels[1:] != labels[:-1]).any(axis=1)), add_row)
    feature, threshold, right, label = np.array(table, float).T.copy()
    nodes = Nodes(feature.astype(np.int32), threshold, feature != LEAF, right.astype(np.int32))
    member = Member(nodes, np.eye(len(forest.classes))[label.astype(int)])
    return replace(
        forest,
        domain=plane.domain,
        members=(member,),
        arithmetic=Arithmetic(),
        round_size=1,
        link=None,
    )


def _unbounded(axis: Axis) -> Axis:
    """The axis with every cut in sight."""
    return replace(axis, low=-LARGEST / 4, high=LARGEST / 4)


def _run_starts(changes: np.ndarray) -> list[int]:
    return [0, *(np.flatnonzero(changes) + 1).tolist()]
