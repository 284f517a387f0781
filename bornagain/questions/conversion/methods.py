"""Run the method that was asked for, or find the strongest that fits the limits."""

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bornagain.questions.conversion.approximate import (
    GROWING,
    by_approximation,
    bytes_needed,
    report_phase,
)
from bornagain.questions.conversion.attempts import Attempt, Obstacle, Remedy, Stage
from bornagain.questions.conversion.identical import (
    by_diagram,
    by_sampling,
    compile_search,
    quick_search,
    refuse_far_too_large,
)
from bornagain.questions.conversion.leaves import labelled, with_outputs
from bornagain.questions.conversion.pruned import by_growing
from bornagain.questions.conversion.result import NoTreeError, Result
from bornagain.questions.conversion.task import Task
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import CancelledError
from bornagain.runtime.threads import Job, Threads
from bornagain.search.driver import Search

_SMALL_FOREST = 100_000  # nodes
_QUICKLY_VERIFIED = 50_000  # leaves
_SPARE_MEMORY = 0.1  # the share of the limit that the search for an identical tree leaves
# The effort after which "auto" gives up on the diagram, for each minute of its time limit and at
# least once. It is under a second's work. No identical tree in the benchmarks needs half of it.
_EFFORT_PER_MINUTE = 16_000_000


def convert_task(method: str, task: Task, budget: Budget) -> Result:
    """The result, which has no `summary` yet."""
    try:
        result = _finished(_run_method(method, task, budget), task, budget)
    except NoTreeError as error:
        if budget.cancelled:
            raise CancelledError() from None
        error.instead = Remedy.DATA if task.rows is None else Remedy.APPROXIMATE_METHOD
        raise
    budget.report(phase="done")
    return result


def _finished(result: Result, task: Task, budget: Budget) -> Result:
    tree = result.tree
    if task.rows is not None and tree.counts is None:
        tree = tree.counted(task.rows)
    if task.rows is not None and result.method not in ("approximate", "pruned"):
        inside = task.rows[task.region.contains(task.rows)]
        known = labelled(task.forest, inside, budget.with_grace())
        tree = with_outputs(tree, task.forest, known, tree.apply(known.rows))
    return replace(result, tree=tree, seconds=budget.elapsed, n_trees=task.forest.n_trees)


def _run_method(method: str, task: Task, budget: Budget) -> Result:
    if method == "approximate":
        return by_approximation(task, budget)
    if method == "pruned":
        return by_growing(task, budget)
    if method == "sampling":
        return by_sampling(task, budget)
    if method != "auto":
        return by_diagram(task, method, compile_search(task, budget.part(0.9)), budget)
    if task.rows is None:
        return _identical(task, None, budget, budget)
    return _strongest(task, budget)


def _strongest(task: Task, budget: Budget) -> Result:
    """Unless an identical tree comes at once, a draft of an approximate one is handed out first.

    Where the search may take a while, a second core makes the full approximate tree meanwhile.
    """
    promising = task.n_nodes <= _SMALL_FOREST or bool(task.region.narrowed)
    search = quick_search(task, budget.part(0.2)) if promising else None
    draft, began = None, budget.elapsed
    if search is None or search.fewest_leaves > _QUICKLY_VERIFIED:
        drafting = budget.part(0.5 if promising else 0.9)
        draft = _finished(by_approximation(task, drafting, draft=True), task, budget)
        budget.report(interim=draft)
    draft_seconds = budget.elapsed - began
    with Threads(budget, 2) as threads:
        has_room = bytes_needed(task) <= _SPARE_MEMORY * budget.memory
        job = None
        if threads.count > 1 and promising and has_room and draft is not None:
            has_time = budget.remaining > 2 * draft_seconds
            job = threads.submit(partial(by_approximation, task)) if has_time else None
        try:
            # Until there is a verified tree, time is kept back for a full approximate one.
            result = _identical(task, search, budget, budget.part(0.7), _most_effort(budget))
            if result.faithful or (budget.cancelled and draft is None):
                return result
            obstacle = Obstacle(budget.stopped_by or "time")
            attempts = (*result.attempts, Attempt(Stage.VERIFYING, obstacle))
        except NoTreeError as error:
            attempts = error.attempts
        result = _full_approximation(task, budget, draft, draft_seconds, job)
    limits = (attempt.limit for attempt in reversed(attempts))
    stopped = "cancelled" if budget.cancelled else next(filter(None, limits), result.stopped)
    return replace(result, attempts=attempts, stopped=stopped)


def _most_effort(budget: Budget) -> int | None:
    """It is counted work, so that the outcome is the same on every machine."""
    minutes = max(1.0, budget.time_limit / 60)
    return None if minutes == math.inf else int(minutes * _EFFORT_PER_MINUTE)


def _full_approximation(
    task: Task, budget: Budget, draft: Result | None, draft_seconds: float, job: Job[Result] | None
) -> Result:
    """The draft stays if there is no time to better it. A `job` is already at work on that."""
    if draft is None:
        return by_approximation(task, budget)
    if (job or budget.remaining > 2 * draft_seconds) and not budget.cancelled:
        report_phase(GROWING, budget)
        with suppress(CancelledError):
            full = job.result() if job else by_approximation(task, budget)
            if not budget.cancelled:
                return full
    return replace(draft, stopped="time", unfinished=True)


def _identical(
    task: Task,
    search: Search | None,
    budget: Budget,
    first_by: Budget,
    most_effort: int | None = None,
) -> Result:
    """The exact search, or else sampling. Without a verified tree, both end with `first_by`.

    With `most_effort`, it gives up as soon as an identical tree looks out of reach.
    """
    try:
        search = search or compile_search(task, first_by.part(0.6), most_effort)
        if most_effort is not None:
            refuse_far_too_large(search, first_by.part(0.5))
        return by_diagram(task, "exact", search, budget, first_by)
    except NoTreeError as error:
        failed = error.attempts
        hopeless = failed[-1].stage in (Stage.GRID, Stage.ESTIMATE)
        hopeless |= failed[-1].obstacle is Obstacle.GIVEN_UP
        if hopeless or task.max_depth is not None or budget.cancelled:
            raise
    try:
        return replace(by_sampling(task, first_by), attempts=failed)
    except NoTreeError as error:
        raise NoTreeError(*failed, *error.attempts) from None
