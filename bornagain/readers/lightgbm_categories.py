"""Which columns of a LightGBM model are categories, and what their names are."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.readers.codings import Coding, set_bits
from bornagain.readers.limits import parse_json, within_limit
from bornagain.readers.stored.records import scalars
from bornagain.runtime.errors import BornAgainError

_LISTS = "\npandas_categorical:"
_Fit = tuple[int, int]  # lists on categorical columns, and lists that fill their column's range


def category_sets(tree: dict[str, str], places: np.ndarray) -> list[frozenset[int]]:
    """The codes that go left at some nodes, whose thresholds are `places` in the tree's sets."""
    ends = np.array(tree["cat_boundaries"].split(), np.int64)
    words = np.array(tree["cat_threshold"].split(), np.uint32)
    in_order = ends[0] == 0 and ends[-1] == len(words) and (np.diff(ends) >= 0).all()
    if not in_order or sorted(places.tolist()) != list(range(len(ends) - 1)):
        raise ValueError("cat_boundaries does not fit the categorical splits")
    return [set_bits(words[ends[at] : ends[at + 1]]) for at in places.astype(int)]


def read_codings(text: str, infos: list[str], tested: dict[int, set[int]]) -> dict[int, Coding]:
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
    for column, names in zip(_columns_of(lists, infos, declared), lists, strict=True):
        # LightGBM takes a name that it does not know for missing.
        coding = Coding.of_names(names, math.nan, "category")
        is_set = column in declared
        codings[column] = coding if is_set else replace(coding, native=False, ordered=True)
    return codings


def _columns_of(lists: list[list[Any]], infos: list[str], declared: set[int]) -> tuple[int, ...]:
    """The file lists the names of pandas' category columns in order, but not which those were.

    An ordered one counts as a number, and a column of numbers may have been declared a category.
    So this looks for the one placing that fits best.
    """
    within_limit(len(lists) * (len(infos) - len(lists) + 1), "preprocessing steps over all columns")
    # For the first so many lists: the best fit, how many placings reach it, and one of those.
    best: dict[int, tuple[_Fit, int, Any]] = {0: ((0, 0), 1, None)}
    for column, info in enumerate(infos if lists else ()):
        fewest = max(0, len(lists) - len(infos) + column)
        for placed in range(min(column, len(lists) - 1), fewest - 1, -1):
            fills = _fills(info, len(lists[placed]))
            if placed in best and fills is not None:
                (on_sets, filled), ways, path = best[placed]
                fit = (on_sets + (column in declared), filled + fills)
                rival, rival_ways, _ = best.get(placed + 1, ((-1, -1), 0, None))
                if fit >= rival:
                    best[placed + 1] = (fit, ways + rival_ways * (fit == rival), (column, path))
    _, ways, path = best.get(len(lists), ((0, 0), 0, None))
    if ways != 1:
        raise BornAgainError(
            "This LightGBM model lists the names of its categories, but does not show which "
            "columns they belong to. Train it with every category column unordered and without "
            "categorical_feature, or behind an OrdinalEncoder."
        )
    columns = []
    while path:
        column, path = path
        columns.append(column)
    return tuple(columns[::-1])


def _fills(info: str, n_names: int) -> bool | None:
    """Whether a column's values reach the last of so many codes. None if they are no such codes."""
    if info == "none":
        return False
    values = [float(value) for value in info.strip("[]").split(":")]
    values = values if info.startswith("[") else [value for value in values if value >= 0]
    if not all(value.is_integer() and 0 <= value < n_names for value in values):
        return None
    return n_names - 1 in values
