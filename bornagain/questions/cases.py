"""The rows that a question about single cases is asked of, read with their model."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.model.features import Domain
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.hashed_categories import UNNAMED
from bornagain.model.refusals import taken_rows
from bornagain.model.rows import feature_columns
from bornagain.questions.scales import Scale, measure
from bornagain.readers.checks import final_check
from bornagain.readers.models import load_forest, read_model
from bornagain.runtime.budget import Budget, checkpoint

CHECK_SECONDS = 0.5  # for comparing the reading with the model on `data`


class Cases(NamedTuple):
    forest: Forest
    rows: np.ndarray
    scales: tuple[Scale, ...]
    table: pd.DataFrame  # the features' columns as they were given
    given: tuple[Any, Any]  # the cases and the data, for the final check


def _with_category_names(domain: Domain, seen: Domain) -> Domain:
    """Names in place of CatBoost's hashes, and no further categories."""
    for index, feature in enumerate(domain.features):
        if feature.has_unnamed and feature.categories != (UNNAMED,):
            names = seen.features[index].categories[: len(feature.categories)]
            domain = domain.changed([index], categories=names)
    return domain


def as_rows(X: Any) -> Any:
    """A flat list of values becomes a table of one row. Anything else stays as it is."""
    is_flat = isinstance(X, list | tuple | np.ndarray) and all(map(pd.api.types.is_scalar, X))
    return [list(X)] if is_flat and len(X) else X


def read_cases(model: Any, X: Any, data: Any, budget: Budget, take_names: bool = True) -> Cases:
    """The cases give names and types only, so that no row's answer depends on the other rows."""
    given = as_rows(X)
    forest, known = load_forest(read_model(model, given if data is None else data)), None
    if data is not None:
        data = taken_rows(forest, data)
        forest, known = forest.with_data(data, budget)
    rows, table = forest.encode(given), feature_columns(forest.domain, given)
    if len(rows):
        seen, before = forest.with_data(given)[0], forest.domain
        domain = before.renamed(seen.feature_names) if take_names and seen.domain.named else before
        domain = _with_category_names(domain, seen.domain)
        if known is None and (isinstance(X, pd.DataFrame | np.ndarray) or hasattr(X, "to_pandas")):
            kinds = [dtype.kind for dtype in table.dtypes]
            numbers = [at for at, each in enumerate(domain.features) if not each.categories]
            domain = domain.changed([at for at in numbers if kinds[at] in "biu"], kind="integer")
            domain = domain.changed([at for at in numbers if kinds[at] == "b"], boolean=True)
        forest = seen.restated(domain=replace(domain, input_types=seen.domain.input_types))
    tables = [table] if data is None else [table, feature_columns(forest.domain, data)]
    narrow = np.any([[dtype == np.float32 for dtype in each.dtypes] for each in tables], axis=0)
    checkpoint()
    pairs = zip(measure(forest, known), narrow.tolist(), strict=True)
    scales = tuple(replace(scale, float32=is_narrow) for scale, is_narrow in pairs)
    return Cases(forest, rows, scales, table, (given if len(rows) else None, data))


def checked_claim(forest: Forest, given: tuple[Any, Any]) -> Claim:
    """The final check of a run, on all its cases and on as much of the data as is quick."""
    cases, data = given
    forest = final_check(forest, cases)
    if data is not None:
        forest = final_check(forest, data, budget=Budget(CHECK_SECONDS))
    return Claim.about(forest)
