"""The lesson's two-feature forests: a few presets, and one for every seed."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from bornagain.lesson.grid import CellTable
from bornagain.lesson.growing import Recipe, grow
from bornagain.lesson.optimum import Optimum
from bornagain.model.forest import Forest

# Links name these, so a preset's name and recipe never change.
PRESETS = {
    "first": ("First example", Recipe(17785)),
    "tiny": ("Tiny", Recipe(747)),
    "three-classes": ("Three classes", Recipe(57, n_classes=3)),
    "five-trees": ("Five trees", Recipe(171, n_trees=5, depth=3)),
}
DEFAULT = "first"
N_SEEDS = 100_000

_WORTH_SHOWING = range(5, 10)  # leaves: enough to think about, and few enough for a slide


@dataclass(frozen=True, eq=False)
class Example:
    """A forest with the rows that it was grown on, and their true class indices."""

    name: str
    title: str
    seed: int
    forest: Forest
    rows: np.ndarray
    labels: np.ndarray

    @cached_property
    def grid(self) -> CellTable:
        return CellTable.of(self.forest)

    @cached_property
    def optimum(self) -> Optimum:
        return Optimum(self.grid)


@lru_cache(maxsize=64)
def example(name: str) -> Example | None:
    """A preset by its name, or the example of a seed written in digits."""
    if name in PRESETS:
        title, recipe = PRESETS[name]
    elif re.fullmatch("[0-9]{1,5}", name):
        name = str(int(name))
        title, recipe = f"Example {name}", Recipe(int(name), depth=3)
    else:
        return None
    return Example(name, title, recipe.seed, *grow(recipe))


def find_example(start: int, *, disagreeing: bool = False) -> Example:
    """The first example worth showing from a seed onwards.

    If `disagreeing`, it is one on which no tree has both the least depth and the fewest leaves.
    """
    seeds = ((start + ahead) % N_SEEDS for ahead in range(N_SEEDS))
    return next(
        found
        for found in (example(str(seed)) for seed in seeds)
        if found is not None
        and found.optimum.fewest_leaves(found.grid.whole) in _WORTH_SHOWING
        and (found.optimum.objectives_disagree() or not disagreeing)
    )
