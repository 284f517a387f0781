"""From a model, rows and a region as users give them, to a task."""

from typing import Any

import numpy as np

from bornagain.conversion.task import Task
from bornagain.model.forest import Forest
from bornagain.model.refusals import taken_rows
from bornagain.model.region import Within
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError


def make_task(
    forest: Any,
    data: Any,
    within: Within | None,
    test_data: Any = None,
    budget: Budget | None = None,
) -> Task:
    """Read the model, the rows and the region, as users give them.

    The reading is checked on the first rows now, so that a misreading does not wait for a search.
    """
    budget, rows, test_rows = budget or Budget(), None, None
    budget.report(phase="reading the model")
    with budget.reading():
        forest = load_forest(read_model(forest, test_data if data is None else data))
    if data is not None:
        budget.report(phase="reading the rows")
        with budget.reading():
            data = taken_rows(forest, data)
            forest, rows = forest.with_data(data, budget.part(0))
    forest, region = forest.within(within)
    if test_data is not None:
        test_data, test_rows = _test_rows(forest, test_data)
    return Task(forest, region, rows, test_rows=test_rows, given=(data, test_data))


def _test_rows(forest: Forest, test_data: Any) -> tuple[Any, np.ndarray]:
    """The rows as given and encoded, less any that the model refuses."""
    try:
        test_data = taken_rows(forest, test_data)
        rows = forest.encode(test_data)
    except BornAgainError as error:
        raise BornAgainError(f"The test rows cannot be used. {error}") from None
    if not len(rows):
        raise BornAgainError("The test data has no rows.")
    return test_data, rows
