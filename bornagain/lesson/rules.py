"""Proven rules on a small grid: a few regions of one class, each proven piece by piece."""

import itertools
from dataclasses import dataclass

import numpy as np

from bornagain.lesson.grid import CellTable, Corners, tree_votes

UNSURE = -1


@dataclass(frozen=True)
class GridRule:
    """The forest gives the class `label` in all of `region`. `n_rows` are in no earlier rule."""

    region: Corners
    label: int
    n_rows: int


@dataclass(frozen=True)
class Piece:
    """A part of a rule's region. A tree's vote is UNSURE if it is not the same in all of it."""

    region: Corners
    votes: tuple[int, ...]


def choose_rules(grid: CellTable, rows: np.ndarray) -> list[GridRule]:
    """Rules for all the rows. Each is the widest region that covers most of the rows left."""
    uncovered = np.zeros(grid.classes.shape, int)
    for row in rows:
        uncovered[grid.cell_at(row)] += 1
    sizes: tuple[int, ...] = uncovered.shape
    stretches = (itertools.combinations_with_replacement(range(size), 2) for size in sizes)
    regions = (Corners(*zip(*ends, strict=True)) for ends in itertools.product(*stretches))
    candidates, rules = [region for region in regions if grid.homogeneous(region)], []
    while uncovered.any():
        best = max(candidates, key=lambda r: (uncovered[_box(r)].sum(), uncovered[_box(r)].size))
        rules.append(GridRule(best, int(grid.classes[best.low]), int(uncovered[_box(best)].sum())))
        uncovered[_box(best)] = 0
    return rules


def prove(grid: CellTable, rule: GridRule) -> list[Piece]:
    """Cut a rule's region until its class wins in each piece, however the unsure trees vote."""
    votes = tree_votes(grid.forest, grid.points()).reshape(-1, *grid.classes.shape)

    def piece(region: Corners) -> Piece:
        cast = (np.unique(tree[_box(region)]) for tree in votes)
        return Piece(region, tuple(int(each[0]) if len(each) == 1 else UNSURE for each in cast))

    def lead(region: Corners) -> int:
        return least_lead(piece(region), rule.label, len(grid.forest.classes))

    def pieces(region: Corners) -> list[Piece]:
        if lead(region) >= 0:
            return [piece(region)]
        if not region.cuts():
            raise ValueError(f"The forest gives another class in the cell {region.low}.")
        sides = max(map(region.split, region.cuts()), key=lambda pair: sum(map(lead, pair)))
        return [each for side in sides for each in pieces(side)]

    return pieces(rule.region)


def least_lead(piece: Piece, label: int, n_classes: int) -> int:
    """How many votes a class is ahead by if all unsure trees vote for one rival.

    A tie goes to the first class, so it takes one vote more to beat an earlier one.
    """
    count = piece.votes.count
    rivals = (count(rival) + (rival < label) for rival in range(n_classes) if rival != label)
    return count(label) - count(UNSURE) - max(rivals, default=0)


def _box(region: Corners) -> tuple[slice, ...]:
    return tuple(slice(low, high + 1) for low, high in zip(*region, strict=True))
