"""What the paper's post-pruning removes from a tree on the grid, and what that costs."""

from dataclasses import dataclass

import numpy as np

from bornagain.lesson.grid import Cell, Corners
from bornagain.lesson.plan import Plan
from bornagain.model.pruning import prune_rows, unreached
from bornagain.model.tree import Tree


@dataclass(frozen=True, eq=False)
class Pruning:
    before: Tree
    after: Tree
    removed: np.ndarray  # per node of `before`: no row comes there
    empty: list[Corners]  # the leaves of `before` that hold no row
    changed: list[Cell]  # where `after` differs from the forest
    rows_changed: int


def prune_plan(plan: Plan, rows: np.ndarray) -> Pruning:
    grid, before = plan.grid, plan.tree()
    after, _ = prune_rows(before, rows)
    occupied = {grid.cell_at(row) for row in rows}
    differs = after.decide(grid.points()) != grid.classes.ravel()
    return Pruning(
        before,
        after,
        removed=unreached(before, rows),
        empty=[region for region in plan.leaves if occupied.isdisjoint(region.cells())],
        changed=[cell for cell, wrong in zip(grid.whole.cells(), differs, strict=True) if wrong],
        rows_changed=int((after.decide(rows) != before.decide(rows)).sum()),
    )
