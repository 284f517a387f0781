"""The fewest leaves for each depth allowed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from bornagain.model.guarantee import Status
from bornagain.model.region import Within
from bornagain.model.tree import Tree
from bornagain.questions.conversion.identical import best_verified, compile_search
from bornagain.questions.conversion.task import Task, make_task
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress
from bornagain.search.bounds import UNLIMITED
from bornagain.search.driver import Search

_MOST_STEPS = 30


class FrontierPoint(NamedTuple):
    """A verified tree of at most `depth` levels has `upper` leaves; none has under `lower`."""

    depth: int
    lower: int
    upper: int


def leaves_by_depth(
    forest: Any,
    data: Any = None,
    within: Within | None = None,
    time_limit: float | None = 60,
    *,
    memory_limit: float | None = DEFAULT_MEMORY,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> list[FrontierPoint]:
    """From the least depth found up to the depth at which more no longer saves a leaf."""
    budget = Budget(time_limit, memory_limit, progress, cancel)
    task = replace(make_task(forest, data, within, budget=budget), objective="leaves")
    unlimited = compile_search(task, budget.part(0.5))
    budget.report(phase="searching")
    unlimited.start(budget.part(0.2))
    shallowest = unlimited.for_objective("depth")
    shallowest.exact(budget.part(0.3))
    unlimited.heuristic(budget.part(0.2))
    least = shallowest.depth_bounds[1]
    depths = range(least, min(least + _MOST_STEPS, UNLIMITED))
    searches = [unlimited.for_objective("leaves", depth) for depth in depths]
    _until_flat(searches, unlimited, Search.heuristic, budget.part(0.4))
    unlimited.exact(budget.part(0.3))
    _until_flat(searches, unlimited, Search.exact, budget.part(0.8))
    return _verified_steps(task, searches, budget)


def _until_flat(
    searches: list[Search],
    unlimited: Search,
    work: Callable[[Search, Budget], None],
    budget: Budget,
) -> None:
    """Work on each depth in turn. Those beyond the first flat one are left for a later round."""
    for done, search in enumerate(searches):
        work(search, budget.part(max(0.25, 1 / (len(searches) - done))))
        if search.leaf_bounds[1] <= unlimited.leaf_bounds[1]:
            break


def _verified_steps(task: Task, searches: list[Search], budget: Budget) -> list[FrontierPoint]:
    steps: list[FrontierPoint] = []
    best: Tree | None = None
    for search in searches:
        best = best_verified(task, search, best, budget)
        if best is not None and best.claim.status is Status.IDENTICAL:
            lower = search.leaf_bounds[0] if search.proves else 1
            steps.append(FrontierPoint(search.max_depth, lower, best.n_leaves))
    while len(steps) > 1 and steps[-1].upper == steps[-2].upper:
        steps.pop()
    return steps
