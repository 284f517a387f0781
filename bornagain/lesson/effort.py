"""Two experiments on random forests: how the grid grows, and how the search's effort does."""

from collections.abc import Callable
from typing import NamedTuple

from bornagain.lesson.grid import CellTable, Size, size_of
from bornagain.lesson.growing import Recipe, grow
from bornagain.lesson.program import Switches, count_calls
from bornagain.runtime.budget import Progress

MOST_TREES = 30
MOST_FEATURES = 8
FORESTS_PER_SIZE = 5
MOST_CALLS = 50_000


def growth(seed: int, n_features: int) -> list[Size]:
    """The size of the grid after each tree of a forest of depth 3."""
    forest, _, _ = grow(Recipe(seed, MOST_TREES, depth=3, n_features=n_features, n_clusters=20))
    return [size_of(forest.first(n_trees)) for n_trees in range(1, MOST_TREES + 1)]


class Effort(NamedTuple):
    n_features: int
    regions: int
    calls: int | None  # None if the run was stopped at the limit


def measure_effort(
    seed: int,
    most_features: int = 7,
    most_calls: int = MOST_CALLS,
    progress: Callable[[Progress], object] | None = None,
) -> list[Effort]:
    """Run the program, with all its savings, on forests with one tree of depth 2 per feature."""
    efforts = []
    for n_features in range(1, most_features + 1):
        if progress is not None:
            progress(Progress(f"size {n_features} of {most_features}"))
        for repeat in range(FORESTS_PER_SIZE):
            recipe = Recipe(seed * FORESTS_PER_SIZE + repeat, n_features, n_features=n_features)
            forest, _, _ = grow(recipe)
            calls = count_calls(CellTable.of(forest), Switches(), most_calls)
            efforts.append(Effort(n_features, size_of(forest).regions, calls))
    return efforts
