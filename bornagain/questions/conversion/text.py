"""What a conversion did and what would give more, in plain words.

The sentences name no argument, flag or control, so that Python, the command line and the app can
all show them as they are.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bornagain.model.features import list_some
from bornagain.model.guarantee import Status
from bornagain.questions.conversion.attempts import Attempt, Obstacle, Remedy, Stage, remedies_for
from bornagain.runtime.phrases import counted
from bornagain.text.cutoffs import cutoff_text
from bornagain.text.guarantee import reading_text, scope
from bornagain.text.leaves import clear_text
from bornagain.text.shares import share_text

if TYPE_CHECKING:
    from bornagain.questions.conversion.result import NoTreeError, Result

_SMALLEST = {
    "depth": "none is shallower",
    "leaves": "none has fewer leaves",
    "depth-leaves": "none is shallower, or as shallow with fewer leaves",
}
_STOPPED = {
    "time": "the time limit ended the search for the smallest",
    "memory": "the memory limit ended the search for the smallest",
    "cancelled": "the search for the smallest was cancelled",
}
_STAGES = {
    Stage.GRID: "the forest's grid of cells",
    Stage.ESTIMATE: "an identical tree",
    Stage.DIAGRAM: "the forest's decision diagram",
    Stage.DEPTH: "the search for a tree of depth {size}",
    Stage.READOUT: "the smallest identical tree that was found",
    Stage.SAMPLING: "the sampling heuristic's tree",
    Stage.VERIFYING: "the check of a tree built to be identical",
}
_OBSTACLES = {
    Obstacle.TIME: "was not finished within the time limit",
    Obstacle.MEMORY: "does not fit the memory limit",
    Obstacle.CANCELLED: "was not finished when the search was cancelled",
    Obstacle.TOO_SLOW: "was growing too slowly to be finished within the time limit",
    Obstacle.GIVEN_UP: "was given up early, because it grew too fast to be of use",
    Obstacle.TOO_LARGE: "has over {size:,} leaves",
    Obstacle.NOT_FOUND: "found none, though one may exist",
}
_SEARCH_ENDED = {
    Obstacle.TIME: "the search ran out of time",
    Obstacle.MEMORY: "the search needs more memory than it was allowed",
    Obstacle.CANCELLED: "the search was cancelled",
    Obstacle.TOO_SLOW: "the search was too slow to end within the time limit",
    Obstacle.GIVEN_UP: "the search was given up early, because it grew too fast to be of use",
    Obstacle.TOO_LARGE: "the search's tree grew past {size:,} leaves",
    Obstacle.NOT_FOUND: "the search found none, though one may exist",
}
_TO_TRY = {
    Remedy.SMALLER_FOREST: "fewer or shallower trees, numbers grouped into bins",
    Remedy.REGION: "only some of the cases (a region)",
    Remedy.LONGER_SEARCH: "the longer search of the exact or the sampling method",
    Remedy.MORE_TIME: "more time",
    Remedy.MORE_MEMORY: "more memory",
}
_INSTEAD: dict[Remedy | None, str] = {
    Remedy.DATA: " An approximate tree needs data: the forest's training rows.",
    Remedy.APPROXIMATE_METHOD: " This method does not settle for an approximate tree.",
}


def summarise(result: Result) -> str:
    """One sentence, and one more for each thing that the reader should also know."""
    tree, claim = result.tree, result.tree.claim
    size = f"depth {tree.depth} and {counted(tree.n_leaves, 'leaf', 'leaves')}"
    trees = counted(result.n_trees, "tree")
    if claim.first_trees:
        trees = "the first {:,} of {:,} trees".format(*claim.first_trees)
    if reading := reading_text(claim):
        trees += f", {reading},"
    if claim.status is Status.APPROXIMATE:
        text = f"{trees} became an approximate one of {size}, {' '.join(_approximation(result))}"
    elif claim.status is Status.ON_DATA:
        text = f"{trees} became one of {size}, {' '.join(_on_data(result))}"
    else:
        text = f"{trees} became one of {size}{_outcome(result)}."
        if result.attempts:
            text = f"because {attempt_text(result.attempts[-1])}, {text}"
    if Remedy.PRUNING in result.remedies:
        text += " That is too large to read: prune it with the training rows."
    return text[0].upper() + text[1:]


def _on_data(result: Result) -> Iterator[str]:
    where = " in the region" if result.tree.region.narrowed else ""
    yield f"with identical decisions on every training row{where}."
    if share := result.tree.claim.agreement:
        yield f"On other rows it may differ: it has {share_text(share, 'agreement')}."
    else:
        yield "On other rows it may differ, and how often was not measured."
    yield from _cut_short(result)


def _approximation(result: Result) -> Iterator[str]:
    """How far the tree can be trusted. Then, if an identical one was sought, why there is none."""
    share = result.tree.claim.agreement
    yield (
        f"with {share_text(share, 'agreement')}." if share else "whose agreement was not measured."
    )
    yield from filter(None, [clear_text(result.tree)])
    yield from _cut_short(result)
    if result.attempts:
        yield f"No identical tree was found: {_plain_cause(result.attempts[-1])}."
        yield f"For an identical tree, {_try(remedies_for(result.attempts))}."


def _cut_short(result: Result) -> Iterator[str]:
    if result.unfinished:
        cause = "Cancelling" if result.stopped == "cancelled" else "The time limit"
        yield f"{cause} cut the work on this tree short."


def _plain_cause(attempt: Attempt) -> str:
    """As `attempt_text`, for a reader who does not know the steps of a conversion."""
    if attempt.stage is Stage.ESTIMATE:
        return "by an estimate, it would have over a billion leaves"
    if attempt.stage is Stage.VERIFYING:
        return "a tree was built to match, but its check did not finish"
    if attempt.stage is Stage.DEPTH:
        return attempt_text(attempt)
    return _SEARCH_ENDED[attempt.obstacle].format(size=attempt.size)


def attempt_text(attempt: Attempt) -> str:
    """Why a step gave no tree, as a clause."""
    if attempt.stage is Stage.ESTIMATE:
        return "an identical tree is estimated at over a billion leaves"
    return f"{_STAGES[attempt.stage]} {_OBSTACLES[attempt.obstacle]}".format(size=attempt.size)


def no_tree_text(error: NoTreeError) -> str:
    return (
        f"There is no identical tree to return, because {attempt_text(error.attempts[-1])}."
        f"{_INSTEAD.get(error.instead, '')} For an identical tree, {_try(error.remedies)}."
    )


def _try(remedies: tuple[Remedy, ...]) -> str:
    *others, last = (_TO_TRY[remedy] for remedy in remedies if remedy in _TO_TRY)
    return f"try {', '.join(others)} or {last}" if others else f"try {last}"


def _outcome(result: Result) -> str:
    tree, remedies = result.tree, result.remedies
    if tree.claim.status is Status.UNVERIFIED:
        return ", built to match but not verified before the call ended; allow more time"
    identical = ", with identical decisions"
    if tree.claim.vote:
        identical += f" by their {tree.claim.vote} vote"
    if tree.claim.cutoff:
        identical += f" ({cutoff_text(tree.claim.cutoff, tree.classes)})"
    if tree.region.narrowed:
        identical += " within the region"
    if result.optimal:
        return f"{identical}; {_SMALLEST[result.objective]}{scope(tree)}"
    if result.attempts:
        return f"{identical}, by the sampling heuristic; to prove a smallest, {_try(remedies)}"
    if Remedy.FEWER_CATEGORIES in remedies:
        return (
            f"{identical}; to prove a smallest, the forest must test fewer categories of "
            f"{list_some(result.wide)}, so group some or keep a few with a region"
        )
    if result.method != "sampling" and result.lower_bound is not None:
        bound = "{} leaves" if result.objective == "leaves" else "depth {}"
        identical += f" (any needs at least {bound.format(result.lower_bound)})"
    return f"{identical}; {_why_not_smallest(result)}"


def _why_not_smallest(result: Result) -> str:
    if result.stopped == "cancelled":
        return _STOPPED[result.stopped]
    if result.stopped:
        return f"{_STOPPED[result.stopped]}, so {_try(result.remedies)}"
    if Remedy.EXACT_METHOD in result.remedies:
        return "a heuristic does not look for the smallest, which the exact method does"
    return "the smallest is too deep or too large to be proven"
