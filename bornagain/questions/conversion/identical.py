"""The methods that build an identical tree: search, verify, and only then claim."""

import math
from dataclasses import replace

import numpy as np

from bornagain.model.guarantee import Objective, Orders, Status
from bornagain.model.tree import Tree
from bornagain.model.verdict import StopReason
from bornagain.questions.conversion.attempts import Attempt, Obstacle, Stage
from bornagain.questions.conversion.result import NoTreeError, Result
from bornagain.questions.conversion.task import Task, leaf_limit
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError
from bornagain.search.compiler import compile_diagram
from bornagain.search.driver import Search
from bornagain.search.grid import Grid
from bornagain.search.ordering import better_grid
from bornagain.search.sampling import TooSlowError, estimate_leaves, sample_tree

_AT_ONCE_EFFORT = 8_000_000
_QUICK_EFFORT = 30_000_000
_TOO_MANY_LEAVES = 10**9
_SMALL_ESTIMATE = 1_000  # leaves; such a tree is worth a long search, however large its diagram
_FEW_FEATURES = 3  # the same holds for a slice through so few features
_SHRINKING = 2  # the search never makes its first tree smaller by more than about this factor
_LARGE_GRID = 100_000  # nodes, from which an estimate costs less than setting out to compile


def quick_search(task: Task, budget: Budget) -> Search | None:
    """A search that has its first tree, if the diagram takes little effort to compile."""
    budget.report(phase="compiling the forest")
    grid = task.lay_grid(budget)
    search = _compiled(task, grid, budget, _AT_ONCE_EFFORT) if grid else None
    if search:
        budget.report(phase="finding a first tree")
        search.start(budget)
    return search


def compile_search(task: Task, budget: Budget, most_effort: int | None = None) -> Search:
    """Compile the diagram. If that is not quick, first see whether its tree could be of any use.

    After `most_effort`, it gives up unless the tree is likely to be small.
    """
    budget.report(phase="compiling the forest")
    grid = _grid(task, budget)
    large = len(grid.trees.cut) > _LARGE_GRID
    first_effort = 0 if large else min(_QUICK_EFFORT, most_effort or _QUICK_EFFORT)
    search = _compiled(task, grid, budget, first_effort) if first_effort else None
    if search is None and not budget.spent():
        _refuse_if_too_large(task, grid, budget, _SMALL_ESTIMATE if most_effort else math.inf)
        effort = None if _looks_small(task, grid) else most_effort
        if not budget.spent() and (effort is None or effort > first_effort):
            search = _compiled(task, grid, budget, effort)
        if search is None and effort is not None:
            raise _no_tree(Stage.DIAGRAM, budget, Obstacle.GIVEN_UP)
    if search is None:
        raise _no_tree(Stage.DIAGRAM, budget, Obstacle.MEMORY)
    return search


def _looks_small(task: Task, grid: Grid) -> bool:
    return (task.estimate or 0) <= _SMALL_ESTIMATE or len(set(grid.feature)) <= _FEW_FEATURES


def refuse_far_too_large(search: Search, budget: Budget) -> None:
    """Give up on a diagram whose first tree is far over the limit on leaves."""
    budget.report(phase="finding a first tree")
    search.start(budget)
    if search.fewest_leaves > _SHRINKING * leaf_limit(budget):
        raise _no_tree(Stage.READOUT, budget, Obstacle.GIVEN_UP)


def _grid(task: Task, budget: Budget) -> Grid:
    grid = task.lay_grid(budget)
    if grid is None:
        raise _no_tree(Stage.GRID, budget, Obstacle.MEMORY)
    return grid


def _compiled(task: Task, grid: Grid, budget: Budget, effort: int | None = None) -> Search | None:
    for_depth = task.objective != "leaves"
    compiled = compile_diagram(grid, budget, effort, for_depth)
    if compiled and (better := better_grid(grid, *compiled, budget)):
        del compiled  # two diagrams would not fit under a limit on addresses
        task.grid, compiled = better, compile_diagram(better, budget, effort, for_depth)
    proves = not (grid.wide or grid.groups.in_order)
    return compiled and Search(*compiled, task.objective, task.max_depth, proves)


def _refuse_if_too_large(task: Task, grid: Grid, budget: Budget, large: float = math.inf) -> None:
    if task.estimate is None:
        probing = budget.part(0.7)
        task.estimate = estimate_leaves(
            grid, _TOO_MANY_LEAVES, task.seed, probing, task.rows, large
        )
    if task.estimate > _TOO_MANY_LEAVES:
        raise NoTreeError(Attempt(Stage.ESTIMATE, Obstacle.TOO_LARGE, _TOO_MANY_LEAVES))


def by_diagram(
    task: Task, method: str, search: Search, budget: Budget, first_by: Budget | None = None
) -> Result:
    """The exact search or the heuristic. A first tree is verified before a long search.

    Without a verified tree, the work ends when `first_by` does.
    """
    early = first_by or budget
    budget.report(phase="finding a first tree")
    search.start(early.part(0.5))
    _fit_max_depth(search, early)
    budget.report(phase="searching")
    settled = method == "exact" and search.settled_at_once(early.part(0.5))
    began = budget.elapsed
    best, stopped = best_verified(task, search, None, early), None
    searching = budget.part(keep=0.02 + 2 * (budget.elapsed - began))
    if best is None or best.claim.status is not Status.IDENTICAL:
        budget, searching, settled = early, early.part(0.5), False

    if not (settled or (best and _is_optimal(best, search))):
        if best is not None:
            search.leave_only(task.bytes_beside_search(best), budget)
        budget.report(phase="searching")
        (search.exact if method == "exact" else search.heuristic)(searching)
        stopped = _limit_reached(search, searching)
        best = best_verified(task, search, best, budget)
    stopped = stopped or _limit_reached(search, budget)
    if best is None:
        raise _no_tree(Stage.READOUT, budget, Obstacle.TOO_LARGE, leaf_limit(budget))

    least = _least_size(search) if search.proves else _least_for_classes(best, task.objective)
    result, grid = _result(task, method, best, least, stopped), task.grid
    assert grid is not None
    size = _size(best, task.objective)
    if not (result.optimal or grid.wide) and size <= _least_size(search):
        # These bounds hold only among the trees that keep to the orders, and so that is claimed.
        result = _result(task, method, best, size, stopped, grid.groups.orders)
    return replace(result, wide=grid.wide)


def by_sampling(task: Task, budget: Budget) -> Result:
    budget.report(phase="sampling cells", lower_bound=None, upper_bound=None)
    grid = _grid(task, budget)
    _refuse_if_too_large(task, grid, budget)
    sampling = budget.part(0.9)
    try:
        splits = sample_tree(grid, task.seed, leaf_limit(budget), sampling, task.estimate or 0)
    except TooSlowError:
        raise NoTreeError(Attempt(Stage.SAMPLING, Obstacle.TOO_SLOW)) from None
    if splits is None:
        raise _no_tree(Stage.SAMPLING, sampling, Obstacle.TOO_LARGE, leaf_limit(budget))
    tree = task.verified(task.tree(splits), budget.with_grace())
    least = _least_for_classes(tree, task.objective)
    stopped = budget.stopped_by or "time"
    verified = tree.claim.status is Status.IDENTICAL
    result = _result(task, "sampling", tree, least, None if verified else stopped)
    return result if verified else replace(result, lower_bound=None)


def _fit_max_depth(search: Search, budget: Budget) -> None:
    fitting = budget.part(0.9)
    fits = search.fit_max_depth(fitting)
    if fits is None:
        raise _no_tree(Stage.DEPTH, fitting, Obstacle.MEMORY, search.max_depth)
    if not (fits or search.proves):
        raise NoTreeError(Attempt(Stage.DEPTH, Obstacle.NOT_FOUND, search.max_depth))
    if not fits:
        raise BornAgainError(
            f"No identical tree has depth {search.max_depth} or less: it takes at least "
            f"{search.depth_bounds[0]}. Raise max_depth, or leave it out."
        )


def best_verified(task: Task, search: Search, best: Tree | None, budget: Budget) -> Tree | None:
    """The search's present tree if it is better than `best` and the verifier gets through it."""
    budget = budget.with_grace()
    splits = search.splits(leaf_limit(budget), budget)
    if splits is None:
        return best
    tree = task.tree(splits)
    if best is None:
        return task.verified(tree, budget.part(0.7))
    verified = best.claim.status is Status.IDENTICAL
    if verified and _rank(best, task.objective) <= _rank(tree, task.objective):
        return best
    tree = task.verified(tree, budget)
    return tree if tree.claim.status is Status.IDENTICAL or not verified else best


def _rank(tree: Tree, objective: Objective) -> tuple[int, int]:
    return (tree.n_leaves, tree.depth) if objective == "leaves" else (tree.depth, tree.n_leaves)


def _size(tree: Tree, objective: Objective) -> tuple[int, ...]:
    return _rank(tree, objective)[: 2 if objective == "depth-leaves" else 1]


def _least_size(search: Search) -> tuple[int, ...]:
    if search.objective == "depth-leaves":
        return search.depth_bounds[0], search.leaf_bounds[0]
    return (search.bounds[0],)


def _is_optimal(tree: Tree, search: Search) -> bool:
    least = search.depth_bounds[0], search.leaf_bounds[0]
    return tree.claim.status is Status.IDENTICAL and (tree.depth, tree.n_leaves) == least


def _least_for_classes(tree: Tree, objective: Objective) -> tuple[int, ...]:
    """What is known without a search: each class that occurs needs a leaf."""
    leaves = len(np.unique(tree.labels[tree.nodes.is_leaf]))
    depth = (leaves - 1).bit_length()
    return {"depth": (depth,), "leaves": (leaves,), "depth-leaves": (depth, leaves)}[objective]


def _limit_reached(search: Search, budget: Budget) -> StopReason | None:
    return "memory" if search.out_of_memory else budget.stopped_by


def _result(
    task: Task,
    method: str,
    tree: Tree,
    least: tuple[int, ...],
    stopped: StopReason | None,
    orders: Orders = (),
) -> Result:
    if tree.claim.status is not Status.IDENTICAL:
        stopped = stopped or "time"
    elif _size(tree, task.objective) <= least:
        max_depth = task.max_depth if task.objective == "leaves" else None
        claim = replace(tree.claim, smallest=task.objective, max_depth=max_depth, orders=orders)
        tree, stopped = replace(tree, claim=claim), None
    return Result(tree, method, task.objective, least[0], stopped)


def _no_tree(
    stage: Stage, budget: Budget, obstacle: Obstacle, size: int | None = None
) -> NoTreeError:
    """The stage failed for `obstacle`, unless the budget ended first."""
    return NoTreeError(Attempt(stage, Obstacle(budget.stopped_by or obstacle), size))
