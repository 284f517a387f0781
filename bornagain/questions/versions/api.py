"""The public call `verify`, for a tree, for rules, or for a second version of a model."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bornagain.model.forest import Forest
from bornagain.model.rules import Rules
from bornagain.model.tree import Tree
from bornagain.proof.verifier import Verdict, compare
from bornagain.questions.conversion.result import Result
from bornagain.questions.same_forest import as_typed
from bornagain.questions.versions.search import compare_models
from bornagain.readers.checks import final_check
from bornagain.readers.models import load_as_claimed, load_forest, read_model, with_features_of
from bornagain.runtime.budget import DEFAULT_MEMORY, Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError


def verify(
    forest: Any,
    tree: Any,
    time_limit: float | None = 60,
    *,
    data: Any = None,
    y: Any = None,
    new_data: Any = None,
    memory_limit: float | None = DEFAULT_MEMORY,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> Verdict:
    """Prove that a tree decides as a forest does on all of its region, or find a row where not.

    Given rules in place of the tree, it proves each of them again. Given a second model, it
    compares the two, and with `data` also counts and describes the decisions that change. The
    rows' true classes `y` add both models' accuracy and AUC, with paired intervals for the gaps. A
    model or a file gets the cut-off that was chosen for the other version.

    A tree of the hard vote is checked against the model's hard vote, and one of a cut-off or bands
    against those. A `Forest` is taken as it is.

    new_data: the rows of `data` as the second model takes them, if it needs other columns or types.
    memory_limit, progress, cancel: as in `convert`. A proof that is cut short is undecided.
    """
    budget = Budget(time_limit, memory_limit, progress, cancel)
    if new_data is not None and data is None:
        raise BornAgainError("`new_data` holds the rows of `data` in another form, so give both.")
    if isinstance(tree, Result):
        raise BornAgainError("verify takes a tree such as `result.tree`, not a Result.")
    if not isinstance(tree, Tree | Rules):
        if y is not None and data is None:
            raise BornAgainError("`y` holds the true classes of the rows in `data`, so give both.")
        return compare_models(forest, tree, data, data if new_data is None else new_data, y, budget)
    if data is not None or y is not None:
        raise BornAgainError(
            "verify takes `data` only to compare two models, and `y` too. To count how a tree does "
            "on rows, use assess."
        )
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
