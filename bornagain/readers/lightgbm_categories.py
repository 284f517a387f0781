"""Which columns of a LightGBM model are categories, and what their names are."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from itertools import repeat
from operator import contains
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, list_some
from bornagain.model.rows import feature_columns
from bornagain.readers.codings import Coding, set_bits
from bornagain.readers.limits import parse_json, within_limit
from bornagain.readers.stored.records import scalars
from bornagain.runtime.errors import BornAgainError

_LISTS = "\npandas_categorical:"

Rows = Callable[[], Any]  # gives the user's rows or None, and is called only if they are needed
_ROWS: ContextVar[Rows] = ContextVar("rows", default=lambda: None)


def category_sets(tree: dict[str, str], places: np.ndarray) -> list[frozenset[int]]:
    """The codes that go left at some nodes, whose thresholds are `places` in the tree's sets."""
    ends = np.array(tree["cat_boundaries"].split(), np.int64)
    words = np.array(tree["cat_threshold"].split(), np.uint32)
    in_order = ends[0] == 0 and ends[-1] == len(words) and (np.diff(ends) >= 0).all()
    if not in_order or sorted(places.tolist()) != list(range(len(ends) - 1)):
        raise ValueError("cat_boundaries does not fit the categorical splits")
    return [set_bits(words[ends[at] : ends[at + 1]]) for at in places.astype(int)]


def read_codings(
    text: str, infos: list[str], tested: dict[int, set[int]], domain: Domain
) -> dict[int, Coding]:
    """`infos` has each column's range as "[low:high]", its codes as "-1:2:0:1", or "none"."""
    known = {
        column: {code for code in map(int, info.split(":")) if code >= 0}
        for column, info in enumerate(infos)
        if info != "none" and not info.startswith("[")
    }
    for column, codes in tested.items():
        known.setdefault(column, set()).update(codes)
    codings = {column: Coding.of_numbers(codes) for column, codes in known.items()}
    if _LISTS not in text:
        return codings
    lists = [scalars(names) for names in parse_json(text.rpartition(_LISTS)[2]) or ()]
    listed = re.search(r"^\[categorical_feature: ([0-9]{1,9}(,[0-9]{1,9})*)\]", text, re.M)
    declared = {*known, *map(int, listed[1].split(",") if listed else ())}
    for column, names in zip(_columns_of(lists, infos, declared, domain), lists, strict=True):
        # LightGBM takes a name that it does not know for missing.
        coding = Coding.of_names(names, math.nan, "category")
        is_set = column in declared
        codings[column] = coding if is_set else replace(coding, native=False, ordered=True)
    return codings


@contextmanager
def placing_by(rows: Rows) -> Iterator[None]:
    """Let the user's rows show which columns are categories, for any model that is read inside."""
    token = _ROWS.set(rows)
    try:
        yield
    finally:
        _ROWS.reset(token)


def _columns_of(
    lists: list[list[Any]], infos: list[str], declared: set[int], domain: Domain
) -> tuple[int, ...]:
    """The file lists the names of pandas' category columns in order, but not which those were.

    LightGBM gives the lists to the columns that have the category type in the rows. By default
    those are the `declared` ones. But an ordered one counts as a number, and a column of numbers
    may have been declared. So rows decide if there are any, and else the columns' ranges must.
    """
    within_limit(len(lists) * len(infos), "preprocessing steps over all columns")
    fills = [[_fills(info, len(names)) for info in infos] for names in lists]
    places = _possible([[each is not None for each in row] for row in fills])
    if (only := _only(places)) is not None:
        return only
    rows = _feature_columns(domain)
    if rows is not None:
        typed = [at for at, kind in enumerate(rows.dtypes) if isinstance(kind, pd.CategoricalDtype)]
        if len(typed) == len(lists) and all(map(contains, places, typed)):
            return tuple(typed)
    usual = _possible(
        [[at in declared and at in each for at in range(len(infos))] for each in places]
    )
    if (default := _only(usual)) is not None:
        has_rows = repeat(rows is not None or _ROWS.get()() is not None)
        ambiguous = map(_is_ambiguous, lists, fills, places, default, has_rows)
        foreign = rows is not None and any(
            _share_named(rows.iloc[:, at], names) == 0
            for at, names in zip(default, lists, strict=True)
        )
        if not (foreign or any(ambiguous)):
            return default
    if rows is not None:
        holds = [
            [at in each and _share_named(rows.iloc[:, at], names) == 1 for at in range(len(infos))]
            for each, names in zip(places, lists, strict=True)
        ]
        if (only := _only(_possible(holds))) is not None:
            return only
    # With an ordered column: each list must fill one column's range, and no other column's.
    exact = _only(_possible([[bool(each) for each in row] for row in fills]))
    if rows is None and default is None and exact is not None and declared <= set(exact):
        return exact
    candidates = [domain.names[at] for at in sorted(set().union(*places))]
    raise BornAgainError(
        "This LightGBM model lists the names of its categories, but does not show which columns "
        f"they belong to{f' among {list_some(candidates)}' if candidates else ''}. Give its "
        "training rows as data, with the category type that they had: load_forest(model, data=X). "
        "Or train it behind an OrdinalEncoder."
    )


def _is_ambiguous(
    names: list[Any], fills: list[bool | None], places: set[int], usual: int, has_rows: bool
) -> bool:
    """Whether another column has exactly the range of these names' codes, and that matters.

    It does not matter if the names are their own codes. Rows settle it for names that are text,
    since a forest refuses text in a column that it takes for numbers.
    """
    if not any(fills[at] for at in places - {usual}) or names == list(range(len(names))):
        return False
    return not (has_rows and fills[usual] and all(isinstance(name, str) for name in names))


def _possible(fits: list[list[bool]]) -> list[set[int]]:
    """For each list, the columns that it fits and that leave room for the others, in order."""
    places = [[at for at, fit in enumerate(row) if fit] for row in fits]
    for index in range(1, len(places)):
        first = min(places[index - 1], default=math.inf)
        places[index] = [at for at in places[index] if at > first]
    for index in reversed(range(len(places) - 1)):
        last = max(places[index + 1], default=-1)
        places[index] = [at for at in places[index] if at < last]
    return list(map(set, places))


def _only(places: list[set[int]]) -> tuple[int, ...] | None:
    return tuple(map(min, places)) if all(len(each) == 1 for each in places) else None


def _feature_columns(domain: Domain) -> pd.DataFrame | None:
    """None without rows, or if they are not the model's own input, as behind a Pipeline."""
    try:
        rows = _ROWS.get()()
        return None if rows is None else feature_columns(domain, rows)
    except BornAgainError:
        return None


def _share_named(column: pd.Series, names: list[Any]) -> float:
    """The share of a column's distinct values that are among the names. NaN if it has none."""
    known, values = {*names, *(str(name).strip() for name in names)}, column.dropna().unique()
    found = [value in known or str(value).removesuffix(".0") in known for value in values]
    return sum(found) / len(found) if found else math.nan


def _fills(info: str, n_names: int) -> bool | None:
    """Whether a column's values reach the last of so many codes. None if they are no such codes."""
    if info == "none":
        return False
    values = [float(value) for value in info.strip("[]").split(":")]
    values = values if info.startswith("[") else [value for value in values if value >= 0]
    if not all(value.is_integer() and 0 <= value < n_names for value in values):
        return None
    return n_names - 1 in values
