"""Look for a better order of the features, before a search that is long enough to repay it.

An order is judged by the leaves of its diagram, read as a tree. Of the measures that were tried,
this one best predicts how many nodes the search will make.
"""

from bornagain.runtime.budget import Budget
from bornagain.search.compiler import compile_diagram
from bornagain.search.diagram import Diagram
from bornagain.search.grid import Grid, in_order

_LONG_SEARCH = 3_000  # leaves
_EFFORT = 10_000_000  # for all trials together
_LEAST_TRIALS, _MOST_TRIALS = 20, 100
_MOST_NODES = 2_000  # of the forest, which each trial lays out afresh
_TRIAL_MEMORY = 16_000_000


def better_grid(grid: Grid, diagram: Diagram, root: int, budget: Budget) -> Grid | None:
    """Swap neighbouring features while that helps. None if it does not, or would take too long."""
    fewest, effort = _leaves(diagram, root), 2 * int(diagram.state[0]["effort"]) + 1
    n_trials = min(_MOST_TRIALS, _EFFORT // effort)
    costly = n_trials < _LEAST_TRIALS or len(grid.trees.cut) > _MOST_NODES
    if fewest < _LONG_SEARCH or costly or grid.wide:
        return None
    budget = budget.part(0.2)
    budget.memory = min(_TRIAL_MEMORY, budget.memory // 4)
    order, best, failures = list(dict.fromkeys(grid.feature.tolist())), None, 0
    for trial in range(n_trials):
        if failures >= len(order) - 1:
            break
        at, failures = trial % (len(order) - 1), failures + 1
        swapped = [*order[:at], order[at + 1], order[at], *order[at + 2 :]]
        other = in_order(grid.forest, grid.groups, swapped, budget)
        compiled = other and not other.wide and compile_diagram(other, budget, effort)
        if compiled and _leaves(*compiled) < fewest:
            order, best, fewest, failures = swapped, other, _leaves(*compiled), 1
    return best


def _leaves(diagram: Diagram, root: int) -> int:
    return int(diagram.nodes[root]["leaves_upper"])
