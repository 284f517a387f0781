"""The errors that are raised when a forest or a result differs from the user's own model."""

from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest
from bornagain.model.matching import prediction_column
from bornagain.model.outputs import output_of
from bornagain.model.rows import as_frame, class_indices, decode
from bornagain.runtime.errors import BornAgainError

_MOST_VALUES_SHOWN = 30
_MOST_CATEGORIES_TRIED = 256


def wrong_result_error(
    what: str, domain: Domain, given: pd.DataFrame, ours: Any, theirs: Label
) -> BornAgainError:
    """`what` is "tree" or "rules", and `given` holds the one row that it answers wrongly."""
    return BornAgainError(
        f"The {what} failed the final check. The model gives {theirs!r} and the {what} "
        f"{_plain(ours)!r} for {_shown(domain, given)}. This is a fault in "
        "bornagain, so please report it, with the model."
    )


def misread_error(
    forest: Forest, given: pd.DataFrame, row: np.ndarray, theirs: Any, where: str
) -> BornAgainError:
    """`given` holds the one row that is encoded as `row`."""
    return BornAgainError(
        f"This model cannot be read exactly. For {where}, its own predict gives "
        f"{_plain(theirs)!r}, and its trees as they were read give {_decision(forest, row)!r}: "
        f"{_shown(forest.domain, given)}. {_likely_cause(forest, given, row, theirs)}"
    )


def _likely_cause(forest: Forest, given: pd.DataFrame, row: np.ndarray, theirs: Any) -> str:
    """Name a cell that the model may take for another value, which would explain its answer."""
    wanted = class_indices([theirs], forest.classes)[0]
    for index, feature in enumerate(forest.domain.features):
        value = _plain(given.iloc[0, index])
        if feature.categories:
            others = [*range(min(feature.n_codes, _MOST_CATEGORIES_TRIED))]
        else:
            others = [0] if np.isnan(row[index]) else []
        is_usual = any(type(value) is type(each) and value == each for each in feature.categories)
        if is_usual or not others:
            continue
        rows = np.repeat(row[None], len(others) + 1, axis=0)
        rows[:, index] = [*others, np.nan]
        if (forest.decide(rows) == wanted).any():
            is_unseen = row[index] == feature.other_code
            what = "empty cell" if pd.isna(value) else "unseen category" if is_unseen else "value"
            return (
                f"The model seems to take the {what} {value!r} in {feature.name!r} for something "
                "else than it was read as. Give that column with the type, the spelling and the "
                "empty cells that the model was fitted on. If it has them, please report this."
            )
    return (
        "If it was changed after fitting, or loaded under another version of its library, fit it "
        "again. Otherwise please report this, with the model."
    )


def prediction_column_error(
    forest: Forest, data: Any, index: int, row: np.ndarray, theirs: Any
) -> BornAgainError:
    name = prediction_column(forest.domain, as_frame(data).columns)
    has_cutoff = output_of(forest) is not None
    return BornAgainError(
        f"The column {name!r} was taken for the model's own predictions, but in row {index + 1} "
        f"it says {_plain(theirs)!r}, and the model as read from the file says "
        f"{_decision(forest, row)!r}: {_shown(forest.domain, decode(forest.domain, row[None]))}. "
        + "If the column was made at a cut-off, give the model that same cut-off. "
        * has_cutoff
        + "If it is this model's own decision, the file is misread or lacks a setting, so give the "
        "fitted object or its joblib file. If it is something else, rename the column."
    )


def _decision(forest: Forest, row: np.ndarray) -> Label:
    return forest.classes[forest.decide(row[None])[0]]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _shown(domain: Domain, row: pd.DataFrame) -> str:
    values = {
        name: _plain(row.iloc[0, at]) for at, name in enumerate(domain.names[:_MOST_VALUES_SHOWN])
    }
    n_hidden = len(domain) - len(values)
    return f"{values}" + (f" and {n_hidden:,} more" if n_hidden else "")
