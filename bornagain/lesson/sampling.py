"""The paper's heuristic, step by step, with so few samples that they can miss a cell."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from bornagain.lesson.grid import Cell, CellTable, Corners, Cut
from bornagain.lesson.growing import information_gain
from bornagain.lesson.plan import Plan


class Move(Enum):
    SAMPLE = auto()
    COUNTEREXAMPLE = auto()  # the samples agreed, but the check found a cell of another class
    CUT = auto()
    PROOF = auto()  # the samples agreed, and so does every other cell: a leaf


class Draw(NamedTuple):
    """The state just after a move. `proven` holds the leaves so far."""

    move: Move
    region: Corners
    samples: tuple[Cell, ...]
    plan: Plan
    proven: tuple[Corners, ...]
    counterexample: Cell | None = None
    gain: float | None = None


def sample_and_split(grid: CellTable, n_samples: int, seed: int) -> Iterator[Draw]:
    """Grow an identical tree greedily.

    The paper checks a region with an integer program. On a grid this small, looking at every cell
    gives the same answer.
    """
    random = np.random.RandomState(seed)
    plan, pending = Plan(grid), [grid.whole]
    proven: tuple[Corners, ...] = ()
    while pending:
        region = pending.pop()
        cells = list(region.cells())
        samples = tuple(cells[at] for at in random.permutation(len(cells))[:n_samples])
        yield Draw(Move.SAMPLE, region, samples, plan, proven)
        known, odd = samples, None
        if len({grid.classes[cell] for cell in samples}) == 1:
            odd = grid.cell_of_other_class(region, grid.classes[samples[0]])
            if odd is None:
                proven += (region,)
                yield Draw(Move.PROOF, region, samples, plan, proven)
                continue
            known += (odd,)
            yield Draw(Move.COUNTEREXAMPLE, region, samples, plan, proven, odd)
        cut, gain = most_informative_cut(grid, region, known)
        plan = plan.with_cut(region, cut)
        yield Draw(Move.CUT, region, samples, plan, proven, odd, gain)
        pending += reversed(region.split(cut))


def most_informative_cut(
    grid: CellTable, region: Corners, known: tuple[Cell, ...]
) -> tuple[Cut, float]:
    """Of the cuts with known cells on both sides, the one with the best information gain."""
    gains = {}
    for cut in region.cuts():
        left = [int(grid.classes[cell]) for cell in known if cell[cut.feature] <= cut.level]
        right = [int(grid.classes[cell]) for cell in known if cell[cut.feature] > cut.level]
        if left and right:
            gains[cut] = information_gain(left, right)
    return max(gains.items(), key=lambda item: item[1])
