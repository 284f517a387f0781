"""The public call `convert`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from bornagain.model.guarantee import Objective
from bornagain.model.record import Provenance
from bornagain.model.region import Within
from bornagain.questions.arguments import check_choice, check_count, seed_of
from bornagain.questions.conversion.around import task_around
from bornagain.questions.conversion.methods import convert_task
from bornagain.questions.conversion.result import Result
from bornagain.questions.conversion.task import make_task
from bornagain.questions.conversion.text import summarise
from bornagain.readers.checks import checked_result
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.search.driver import MAX_DEPTH_LIMIT
from bornagain.text.conditions import region_text
from bornagain.text.cutoffs import same_class_text

METHODS = ("auto", "exact", "heuristic", "sampling", "approximate", "pruned")
OBJECTIVES: tuple[Objective, ...] = get_args(Objective)


def convert(
    forest: Any,
    method: str = "auto",
    objective: Objective = "depth",
    data: Any = None,
    within: Within | None = None,
    time_limit: float | None = 60,
    *,
    memory_limit: float | None = DEFAULT_MEMORY,
    max_depth: int | None = None,
    max_leaves: int = 32,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
    random_state: int | None = 0,
    test_data: Any = None,
    around: Any = None,
) -> Result:
    """Turn a forest, or anything that `load_forest` takes, into one tree.

    method: "exact", "heuristic", "sampling" (the paper's heuristic), "approximate" (a small tree)
        or "pruned" (identical on `data`). "auto" gives an identical tree if one fits the limits,
        and otherwise a small one. With data it gives up early on an identical tree that looks out
        of reach, whereas "exact" and "sampling" search for the whole time limit.
    objective: "depth", "leaves" or "depth-leaves".
    data: the training rows, for counts, probabilities and missing values, and to grow a tree on.
    test_data: rows that the forest was not trained on, to count a tree's agreement on.
    within: `{feature: value | (low, high) | [categories]}`, to convert that region only.
    around: one row. The result is an identical tree of at most `max_leaves` leaves, for as wide a
        region round that row as is found in time: `tree.region`. It needs `data`.
    time_limit: seconds for the whole call, apart from the one-off compiling of the kernels.
    memory_limit: bytes for the search.
    max_depth: the deepest tree allowed. It is an error if no identical tree fits.
    max_leaves: the size of an approximate tree, or of a tree `around` a row.
    progress: called with a `Progress` several times a second, on the calling thread.
    cancel: an event, or a function that returns true to stop. The best tree so far is returned.
    """

    def finished(result: Result) -> Result:
        tree = replace(result.tree, claim=replace(result.tree.claim, record=record))
        sentences = summarise(result), one_class
        return replace(result, tree=tree, summary=" ".join(filter(None, sentences)))

    budget = Budget(time_limit, memory_limit, progress and _finishing(progress, finished), cancel)
    check_choice("method", method, METHODS)
    check_choice("objective", objective, OBJECTIVES)
    check_count("max_depth", 0 if max_depth is None else max_depth, 0)
    check_count("max_leaves", max_leaves, 1)
    seed = seed_of(random_state)
    if max_depth is not None and max_depth > MAX_DEPTH_LIMIT:
        raise BornAgainError(
            f"max_depth can be at most {MAX_DEPTH_LIMIT}. Leave it out for no limit."
        )
    if method == "sampling" and max_depth is not None:
        raise BornAgainError("The sampling heuristic cannot keep to max_depth. Use method='exact'.")
    if method == "pruned" and max_depth is not None:
        raise BornAgainError(
            "A tree that is identical on the data cannot keep to max_depth. "
            "Use method='approximate'."
        )
    task = replace(
        make_task(forest, data, within, test_data, budget),
        objective=objective,
        max_depth=None if max_depth is None else int(max_depth),
        max_leaves=int(max_leaves),
        seed=seed,
    )
    searching = budget
    if around is not None:
        task, searching = task_around(task, around, method, budget)
        method, objective = "exact", task.objective
    settings: dict[str, Any] = {"method": method, "objective": objective}
    settings["within"] = region_text(task.region) or None
    settings |= {"time_limit": time_limit, "max_depth": max_depth, "max_leaves": max_leaves}
    record = Provenance.of(
        task.forest, task.rows, task.test_rows, settings | {"random_state": seed}
    )
    one_class = same_class_text(task.forest, task.rows, "training rows")
    result = convert_task(method, task, searching)
    tree = checked_result(result.tree, task.forest, *task.given, budget=budget)
    return finished(replace(result, tree=tree, seconds=budget.elapsed))


def _finishing(
    progress: Callable[[Progress], object], finished: Callable[[Result], Result]
) -> Callable[[Progress], object]:
    """The caller's function, given one and the same finished result for each interim result."""
    bare = worded = None

    def report(latest: Progress) -> object:
        nonlocal bare, worded
        if latest.interim is not bare:
            bare, worded = latest.interim, finished(latest.interim)
        return progress(replace(latest, interim=worded))

    return report
