"""The public calls `convert` and `verify`, which check their arguments."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from bornagain.api.checks import check_choice, check_count, seed_of
from bornagain.conversion.inputs import make_task
from bornagain.conversion.methods import convert_task
from bornagain.conversion.result import Result
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Objective
from bornagain.model.record import Provenance
from bornagain.model.region import Within
from bornagain.model.rules import Rules
from bornagain.model.tree import Tree
from bornagain.proof.verifier import Verdict, compare
from bornagain.questions.audit.versions import compare_models
from bornagain.readers.checks import checked_result, final_check
from bornagain.readers.models import load_as_claimed, load_forest, read_model, with_features_of
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError
from bornagain.search.driver import MAX_DEPTH_LIMIT
from bornagain.study.kinship import as_typed
from bornagain.wording.conditions import region_text
from bornagain.wording.cutoffs import same_class_text
from bornagain.wording.summary import summarise

METHODS = ("auto", "exact", "heuristic", "sampling", "approximate")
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
) -> Result:
    """Turn a forest, or anything that `load_forest` takes, into one tree.

    method: "exact", "heuristic", "sampling" (the paper's heuristic) or "approximate". "auto" gives
        the strongest guarantee that fits the limits.
    objective: "depth", "leaves" or "depth-leaves".
    data: the training rows, for counts per node, missing values and the approximate tree.
    test_data: rows that the forest was not trained on, to count an approximate tree's agreement.
    within: `{feature: value | (low, high) | [categories]}`, to convert that region only.
    time_limit: seconds for the whole call, apart from the one-off compiling of the kernels.
    memory_limit: bytes for the search.
    max_depth: the deepest tree allowed. It is an error if no identical tree fits.
    max_leaves: the size of an approximate tree.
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
    task = replace(
        make_task(forest, data, within, test_data, budget),
        objective=objective,
        max_depth=None if max_depth is None else int(max_depth),
        max_leaves=int(max_leaves),
        seed=seed,
    )
    settings: dict[str, Any] = {"method": method, "objective": objective}
    settings["within"] = region_text(task.region) or None
    settings |= {"time_limit": time_limit, "max_depth": max_depth, "max_leaves": max_leaves}
    record = Provenance.of(
        task.forest, task.rows, task.test_rows, settings | {"random_state": seed}
    )
    one_class = same_class_text(task.forest, task.rows, "training rows")
    result = convert_task(method, task, budget)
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


def verify(forest: Any, tree: Any, time_limit: float | None = 60, *, data: Any = None) -> Verdict:
    """Prove that a tree decides as a forest does on all of its region, or find a row where not.

    Given rules in place of the tree, it proves each of them again. Given a second model, it
    compares the two, and with `data` also counts and describes the decisions that change. A model
    or a file then gets the cut-off that was chosen for the other version.

    A tree of the hard vote is checked against the model's hard vote, and one of a cut-off or bands
    against those. A `Forest` is taken as it is.
    """
    budget = Budget(time_limit)
    if isinstance(tree, Result):
        raise BornAgainError("verify takes a tree such as `result.tree`, not a Result.")
    if not isinstance(tree, Tree | Rules):
        return compare_models(forest, tree, data, budget)
    if data is not None:
        raise BornAgainError("verify takes `data` only to compare two models. Leave it out.")
    as_it_is = isinstance(forest, Forest | Tree)
    forest = read_model(forest, tree.domain)
    forest = load_forest(forest) if as_it_is else load_as_claimed(forest, tree.claim)
    forest = as_typed(with_features_of(forest, tree.domain), tree.domain, tree.claim)
    verdict = compare(forest, tree, budget)
    # The proof has matched the features by name if both sides have names, or else by position.
    by_name = forest.domain.named and tree.domain.named
    gaps = [f.name if by_name else at for at, f in enumerate(tree.domain.features) if f.missing]
    if why := final_check(forest.with_missing(gaps)).why_unchecked:
        warnings.warn(f"This verdict is about the model as read, since {why}.", stacklevel=2)
    return replace(verdict, vote=None if forest.own_vote else forest.vote)
