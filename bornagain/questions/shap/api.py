"""The public call `shap_values`."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from bornagain.model.curves import through
from bornagain.model.features import Label
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.outputs import is_regressor, mean_scores
from bornagain.model.refusals import taken_rows
from bornagain.questions.arguments import seed_of
from bornagain.questions.cases import read_cases
from bornagain.questions.shap.compute import BACKGROUND_ROWS, sample_of, values_of
from bornagain.questions.shap.result import ShapValues
from bornagain.readers.checks import final_check
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.budget import Budget, Cancel, Progress
from bornagain.runtime.errors import BornAgainError

_CHECK_SECONDS = 0.5  # for the last comparison with the model, which has seen all of X before


def shap_values(
    forest: Any,
    X: Any,
    data: Any = None,
    toward: Label | None = None,
    *,
    random_state: int | None = 0,
    n_jobs: int = -1,
    time_limit: float | None = None,
    progress: Callable[[Progress], object] | None = None,
    cancel: Cancel | None = None,
) -> ShapValues:
    """How far each feature moves the model's output for each row of `X` from its average.

    The values are exact interventional Shapley values, with one value for each of the user's own
    features. They describe the model and prove nothing. A regressor needs no bands.

    data: the background, which rows are compared with. Of more than 100 rows, 100 are drawn with
        `random_state`. By default it is `X`.
    toward: the class that positive values push toward, by default the last.
    n_jobs: the number of threads; -1 is every core. The values do not depend on it.
    time_limit: seconds for the whole call.
    progress: called with a `Progress`, whose `done` and `total` count rows.
    cancel: an event, or a function that returns true to stop. That, the time limit and Ctrl-C keep
        the finished rows. The others are NaN, and the result is not `complete`.
    """
    budget, seed = Budget(time_limit, progress=progress, cancel=cancel), seed_of(random_state)
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise BornAgainError(f"n_jobs must be 1 or more, or -1 for every core, not {n_jobs!r}.")
    reference = X if data is None else data
    with budget.reading():
        forest = read_model(forest, reference)
        lacks_bands = is_regressor(forest) and forest.cutoff is None
        if lacks_bands:
            forest = cut_at_median(forest, reference)
        forest, rows, _, table, (X, data) = read_cases(forest, X, data, budget.part(0.0))
        known = rows if data is None else forest.encode(data)
    if not len(rows):
        raise BornAgainError("X has no rows.")
    if data is None and len(rows) == 1:
        raise BornAgainError(
            "SHAP values compare a row with other rows. Give some as `data`, such as the "
            "training rows."
        )
    found = values_of(forest, rows, known, toward, budget, seed=seed, n_jobs=int(n_jobs))
    about = Claim.about(final_check(forest, X, budget=Budget(_CHECK_SECONDS)))
    found = replace(
        found, about=about, labels=tuple(table.index), label_names=tuple(table.index.names)
    )
    return found.without_bands() if lacks_bands else found


def cut_at_median(forest: Forest, data: Any) -> Forest:
    """A regressor with two bands, since a reading is compared with its model by their decisions."""
    rows = sample_of(forest.encode(taken_rows(forest, data)), BACKGROUND_ROWS)
    output, scores = forest.arithmetic.output, mean_scores(forest, forest.leaves(rows))[:, 1]
    assert output is not None
    median = np.median(through(output.curves, scores)) if len(rows) else 0.0
    return load_forest(forest, bands=[float(f"{median:.5g}")])
