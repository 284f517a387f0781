"""What a conversion did and what would give more, in plain words."""

from bornagain.conversion.result import Result
from bornagain.conversion.task import Task
from bornagain.model.features import list_some
from bornagain.model.guarantee import Status
from bornagain.runtime.phrases import counted, percent

SMALLER_FOREST = (
    "try fewer or shallower trees, binned features, a region (`within`) or higher limits"
)
READABLE_LEAVES = 2000

_SMALLEST = {
    "depth": "none is shallower",
    "leaves": "none has fewer leaves",
    "depth-leaves": "none is shallower, or as shallow with fewer leaves",
}
_STOPPED = {
    "time": "the time limit ended the search for the smallest, so allow more time or {smaller}",
    "memory": "the memory limit ended the search for the smallest, so allow more or {smaller}",
    "cancelled": "the search for the smallest was cancelled",
    None: "a heuristic does not look for the smallest, which the exact method does",
}


def summarise(result: Result, task: Task, because: str | None = None) -> str:
    """One sentence, and a second for a tree too large to read. `because`: why this method."""
    tree, n_trees = result.tree, task.forest.n_trees
    size = f"depth {tree.depth} and {counted(tree.n_leaves, 'leaf', 'leaves')}"
    one = "an approximate one" if tree.claim.status is Status.APPROXIMATE else "one"
    became = f"{counted(n_trees, 'tree')} became {one} of {size}"
    text = f"{became}{_outcome(result, task, because)}."
    if because:
        text = f"Because {because}, {text}"
    if result.faithful and tree.n_leaves > READABLE_LEAVES:
        text += " That is too large to read: prune it with the training rows."
    return text


def _outcome(result: Result, task: Task, because: str | None) -> str:
    claim = result.tree.claim
    if claim.status is Status.APPROXIMATE:
        measured = (
            f" ({percent(claim.agreement, 1)} agreement on {claim.held_out:,} held-out rows)"
            if claim.agreement is not None
            else " (too few rows to measure its agreement)"
        )
        return f"{measured}; for an identical tree, {SMALLER_FOREST}"
    if claim.status is Status.UNVERIFIED:
        return ", built to match but not verified before the call ended; allow more time"
    where = " within the region" if result.tree.region.narrowed else ""
    identical = f", with identical decisions{where}"
    if result.optimal:
        return f"{identical}; {_SMALLEST[result.objective]}{claim.scope(result.tree.region)}"
    if because:
        return f"{identical}, by the sampling heuristic; to prove a smallest, {SMALLER_FOREST}"
    if result.method != "sampling" and task.grid and task.grid.wide:
        return (
            f"{identical}; to prove a smallest, the forest must test fewer categories of "
            f"{list_some(task.grid.wide)}, so group some or keep a few with a region (`within`)"
        )
    bound = "{} leaves" if result.objective == "leaves" else "depth {}"
    least = f" (any needs at least {bound.format(result.lower_bound)})"
    smaller = "use fewer or shallower trees, binned features or a region"
    reason = _STOPPED[result.stopped].format(smaller=smaller)
    if result.method == "exact" and result.stopped is None:
        reason = "the smallest is too deep or too large to be proven"
    return f"{identical}{least if result.method != 'sampling' else ''}; {reason}"
