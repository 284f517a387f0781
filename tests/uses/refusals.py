"""The refusals that pass. Each names the uses that may get it, and why it is right for them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from tests.uses.strategies import Use


@dataclass(frozen=True)
class Refusal:
    reason: str
    message: str  # a regular expression
    applies: Callable[[Use], object]


def _has_gaps(use):
    if use.rows == "sparse" and use.library == "xgboost":
        return True  # what a sparse matrix leaves out is missing
    return any(column.gaps for column in use.columns)


def _is_native(use, library):
    return use.encoder == "native" and library in (use.library, use.new_library)


def _is_spelled(use, spelling):
    return any(column.spelling == spelling for column in use.columns)


REFUSALS = [
    Refusal(
        "Without data, a tree is made for rows that have no missing values.",
        r" is missing in row ",
        lambda use: not use.data and _has_gaps(use),
    ),
    Refusal(
        "Without data, a tree behind a scaler or a curve is made for float64, not for float32.",
        r"is float32",
        lambda use: not use.data and use.scaler,
    ),
    Refusal(
        "CatBoost stores hashes of categories. Without data, an export has no names to test.",
        r"only a hash of each category",
        lambda use: not use.data and _is_native(use, "catboost"),
    ),
    Refusal(
        "LightGBM stores a space in a name as an underscore. Without data, SQL can only use that "
        "name, and the database says that it has no such column.",
        r"no such column: \w+_",
        lambda use: not use.data and use.library == "lightgbm" and use.names == "spaces",
    ),
    Refusal(
        "An imputer casts the gaps in numbered categories to the lowest integer, and fills none.",
        r"the lowest integer among its categories",
        lambda use: use.imputer and any(c.kind == "numbered category" for c in use.columns),
    ),
    Refusal(
        "loan_amount is cut only between 0 and 1, so it could be a dummy of loan.",
        r"do not stand side by side",
        lambda use: use.names == "prefixes" and use.encoder.startswith("dummies"),
    ),
    Refusal(
        "XGBoost 3.1 to 3.3 save category names damaged unless they are ASCII.",
        r"unless they are ASCII",
        lambda use: _is_native(use, "xgboost") and _is_spelled(use, "accents"),
    ),
    Refusal(
        "A file only names the user's own scorer, whose positive class is a default in its code.",
        r"has a scorer of its own",
        lambda use: use.scorer == "a function" and use.source != "object",
    ),
    Refusal(
        "One version takes a column of integers as a number, and the other as categories.",
        r"is a (number|category) to the old model and a",
        lambda use: (
            use.encoder == "native"
            and use.new_library not in ("", use.library)
            and any(column.kind == "code" for column in use.columns)
        ),
    ),
    Refusal(
        "loan_amount_2 is both a declared feature and the dummy of loan_amount's category 2.",
        r"has a column 'loan_amount_2' already",
        lambda use: use.names == "prefixes" and use.encoder.startswith("dummies"),
    ),
    Refusal(
        "A LightGBM file lists the names of categories but not their columns. Only rows of the "
        "category type settle that, and this test loads the model before it gives any.",
        r"does not show which columns",
        lambda use: _is_native(use, "lightgbm"),
    ),
]


def reason_for(use: Use, message: str) -> str | None:
    for refusal in REFUSALS:
        if refusal.applies(use) and re.search(refusal.message, message):
            return refusal.reason
    return None
