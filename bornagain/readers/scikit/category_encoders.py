"""The encoders of the category_encoders package that look each column's value up in a table.

Most number the categories with an OrdinalEncoder of their own, which gives -1 to an unseen one and
-2 to a missing value that it never met, and then look that number up.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.readers.columns import Column, NoRuleError, Step
from bornagain.readers.limits import within_limit
from bornagain.readers.scikit.encoders import Encodings
from bornagain.readers.scikit.stored_pandas import read_lookup
from bornagain.readers.stored.records import Record, as_record, plain, scalars
from bornagain.runtime.errors import BornAgainError

_UNSEEN, _MISSING = -1.0, -2.0


class _Table(NamedTuple):
    """One output column: the number for each category and for NaN, and for any other value.

    None stands for a refusal. `met_nan` says that the column had gaps in training, and
    `takes_none` that None is known to count as NaN.
    """

    codes: dict[Any, Any]
    unknown: float | None
    met_nan: bool
    takes_none: bool = True


_Tables = dict[Any, _Table]  # by the output column's name


def encode_categories(
    encoder: Record, columns: list[Column], encodings: Encodings
) -> tuple[list[Column], list[Column]]:
    """The columns that the encoder gives, and those that it drops as they never vary."""
    for option in ("composite_cols", "min_group_lumping_"):
        if encoder.get(option):
            raise _unsupported(encoder, option.replace("lumping_", "size"))
    encoded, made = set(scalars(encoder["cols"])), {}
    ordered = bool(encoder.get("mapping_supplied"))
    for name, column in zip(scalars(encoder["feature_names_in_"]), columns, strict=True):
        if name not in encoded:
            made[name] = replace(column, sparse=False)
            continue
        for title, table in READERS[encoder.kind](encoder, name).items():
            refused = {math.nan: None} if encoder.get("handle_missing") == "error" else {}
            step = Step(_none_as_nan if table.takes_none else _refuse_none)
            given = column if column.encoded or column.binned else column.then(step)
            made[title] = encodings.encode(
                encoder, given, table.codes | refused, table.unknown, ordered, table.met_nan
            )
            within_limit(len(made), "features")
    kept = scalars(encoder["feature_names_out_"])
    if len(set(kept)) < len(kept) or not made.keys() >= set(kept):
        raise BornAgainError(
            f"The Pipeline's {encoder.title} gives columns that cannot be traced to its input. "
            "Fit it again with the newest category_encoders."
        )
    return [made.pop(name) for name in kept], list(made.values())


def _none_as_nan(values: np.ndarray) -> np.ndarray:
    return np.where(pd.isna(values), np.nan, values)


def _refuse_none(values: np.ndarray) -> np.ndarray:
    if any(value is None for value in values):
        raise NoRuleError("What the Pipeline makes of None depends on the other rows.")
    return values


def _unsupported(encoder: Record, option: str) -> BornAgainError:
    return BornAgainError(
        f"The Pipeline's {encoder.title} has a {option} that cannot be reproduced exactly. "
        "Leave it at its default."
    )


def _for_column(entries: Any, name: Any) -> Any:
    """An encoder keeps something for each column in a dict, or in a list of dicts."""
    if isinstance(entries, dict):
        return plain(entries[name])
    (found,) = (entry["mapping"] for entry in entries if plain(entry["col"]) == name)
    return found


def _policy(encoder: Record, option: str, otherwise: float) -> float | None:
    """What an OrdinalEncoder's `handle_unknown` or `handle_missing` gives."""
    policy = encoder[option]
    if isinstance(policy, int | float):
        return float(policy)
    if policy not in ("error", "return_nan", "value"):
        raise _unsupported(encoder, option)
    return {"error": None, "return_nan": math.nan, "value": otherwise}[policy]


def _numbering(encoder: Record, name: Any) -> _Table:
    unknown = _policy(encoder, "handle_unknown", _UNSEEN)
    missing = _policy(encoder, "handle_missing", _MISSING)
    numbers = read_lookup(_for_column(encoder["mapping"], name)).column()
    if any(number % 1 > 0 for number in numbers.values()):  # it cuts them off in some batches
        raise _unsupported(encoder, "mapping")
    codes = {
        category: unknown if math.isnan(number) else missing if number == _MISSING else number
        for category, number in numbers.items()
    }
    return _Table(codes, unknown, numbers.get(math.nan, _MISSING) != _MISSING)


def _ordinal(encoder: Record, name: Any) -> _Tables:
    table = _numbering(encoder, name)
    if any(code is None for category, code in table.codes.items() if category == category):
        raise _unsupported(encoder, "mapping")
    return {name: table}


def _by_number(encoder: Record, name: Any) -> _Tables:
    """A number, or several columns, for each of the categories' own numbers."""
    numbers = _numbering(as_record(encoder["ordinal_encoder"]), name)
    lookup, tables = read_lookup(_for_column(encoder["mapping"], name)), {}
    within_limit(len(numbers.codes) * len(lookup.names), "preprocessing steps over all columns")
    refuses = encoder["handle_unknown"] == "error"
    for title in lookup.names:
        values = lookup.column(title)
        codes = {
            category: values.get(_MISSING if number != number else number, math.nan)
            for category, number in numbers.codes.items()
        }
        unknown = None if refuses else values.get(_UNSEEN, math.nan)
        tables[name if title is None else title] = _Table(codes, unknown, numbers.met_nan)
    return tables


def _counts(encoder: Record, name: Any) -> _Tables:
    counts = read_lookup(_for_column(encoder["mapping"], name)).column()
    numbers = _numbering(as_record(encoder["ordinal_encoder"]), name)
    if name in encoder["_min_group_categories"]:  # rare ones share the last count
        shared = list(counts.values())[-1]
        counts |= {c: shared for c, n in numbers.codes.items() if c not in counts and n != _MISSING}
    policy = _for_column(encoder["_handle_unknown"], name)
    keeps_nan = _for_column(encoder["_handle_missing"], name) == "return_nan"
    unknown: float | None = math.nan
    if isinstance(policy, int):
        unknown = float(policy)
    elif policy == "error":
        unknown = None
    elif policy == "value" and not keeps_nan:
        unknown = 0.0
    codes = {each: unknown if math.isnan(count) else count for each, count in counts.items()}
    return {name: _Table(codes, unknown, numbers.met_nan)}


def _means(encoder: Record, name: Any) -> _Tables:
    """LeaveOneOutEncoder and CatBoostEncoder keep each category's sum and count of the target."""
    lookup, mean = read_lookup(_for_column(encoder["mapping"], name)), encoder.number("_mean")
    prior = encoder.number("a") if encoder.name == "CatBoostEncoder" else 0.0
    sums, counts = lookup.column("sum"), lookup.column("count")
    codes: dict[Any, float | None] = {
        category: (sums[category] + mean * prior) / (count + prior) if count > 1 else mean
        for category, count in counts.items()
    }
    if not all(isinstance(encoder[option], str) for option in ("handle_unknown", "handle_missing")):
        raise _unsupported(encoder, "handle_unknown or handle_missing")
    met_nan, keeps = math.nan in codes, encoder["handle_missing"] == "value"
    if not (met_nan and keeps):
        codes[math.nan] = _policy(encoder, "handle_missing", mean)
    takes_none = not (met_nan and keeps)  # pandas finds None under NaN only in some tables
    return {name: _Table(codes, _policy(encoder, "handle_unknown", mean), met_nan, takes_none)}


_BY_NUMBER = """
    Target WOE JamesStein MEstimate GLMM Quantile OneHot BaseN Binary Gray
    Helmert Sum Polynomial BackwardDifference"""
READERS: dict[str, Callable[[Record, Any], _Tables]] = {
    "category_encoders.OrdinalEncoder": _ordinal,
    "category_encoders.CountEncoder": _counts,
    "category_encoders.LeaveOneOutEncoder": _means,
    "category_encoders.CatBoostEncoder": _means,
    **{f"category_encoders.{name}Encoder": _by_number for name in _BY_NUMBER.split()},
}
