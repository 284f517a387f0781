"""Run the method that was asked for, or find the strongest that fits the limits."""

from dataclasses import replace

from bornagain.conversion.approximate import by_approximation
from bornagain.conversion.identical import HopelessError, by_diagram, by_sampling, compile_search
from bornagain.conversion.result import Result
from bornagain.conversion.summary import SMALLER_FOREST, summarise
from bornagain.conversion.task import Task
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import LimitError


def convert_task(method: str, task: Task, budget: Budget) -> Result:
    result, because = run_method(method, task, budget)
    if task.rows is not None:
        result = replace(result, tree=result.tree.counted(task.rows))
    budget.report(phase="done")
    summary = summarise(result, task, because)
    return replace(result, seconds=budget.elapsed, summary=summary)


def run_method(method: str, task: Task, budget: Budget) -> tuple[Result, str | None]:
    """The result and, if `auto` had to settle for a weaker method, the reason."""
    if method == "approximate":
        return by_approximation(task, budget), None
    try:
        if method == "auto":
            return _strongest(task, budget)
        if method == "sampling":
            return by_sampling(task, budget), None
        return by_diagram(task, method, compile_search(task, budget.part(0.9)), budget), None
    except LimitError as error:
        raise LimitError(
            f"There is no identical tree to return, because {error}. An approximate tree needs "
            f"data (method 'auto' or 'approximate'). For an identical one, {SMALLER_FOREST}."
        ) from None


def _strongest(task: Task, budget: Budget) -> tuple[Result, str | None]:
    # Until a verified tree is in hand, each attempt leaves time for the ones after it.
    attempts = budget.part(1.0 if task.rows is None else 0.7)
    reason = None
    try:
        try:
            search = compile_search(task, attempts.part(0.6))
            result = by_diagram(task, "exact", search, budget, first_by=attempts)
        except HopelessError:
            raise
        except LimitError as error:
            if task.max_depth is not None or task.grid is None:
                raise
            reason = str(error)
            result = by_sampling(task, attempts, probed=True)
        if result.faithful or task.rows is None or budget.cancelled:
            return result, reason
        reason = "no identical tree was verified within the time limit"
    except LimitError as error:
        if task.rows is None:
            raise
        reason = str(error)
    return by_approximation(task, budget), reason
