"""Categories that a model knows only by a hash, as CatBoost does, until rows show their names.

CatBoost hashes text exactly as it is, spaces included, a whole number as its digits, and true and
false as "1" and "0". So 1, "1" and True are one category, and "01" and "True" are two others.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from bornagain.model.cityhash import city_hash

UNNAMED = "unnamed category"  # alone, it is all that a feature has which no tree tests
_MOST = 63  # with "any other", one word of a set's bits, so that a forest's arrays stay as they are


def stand_in(hashed: int) -> str:
    return f"{UNNAMED} {hashed % 2**32}"


def stand_in_for(value: Any) -> str:
    """The stand-in for a value's hash. A stand-in is its own."""
    if is_unnamed(value):
        return str(value)
    value = _as_name(value)
    text = str(int(value) if isinstance(value, bool) else value)
    return stand_in(city_hash(text.encode(errors="replace")))


def is_unnamed(category: Any) -> bool:
    return isinstance(category, str) and category.startswith(UNNAMED)


def codes_by_hash(categories: tuple[Any, ...]) -> dict[str, int]:
    return {stand_in_for(category): code for code, category in enumerate(categories)}


def find_by_hash(codes: Mapping[str, int], value: Any, other: int | None) -> int | None:
    """A value's code among `codes_by_hash`, or else `other`.

    CatBoost refuses floats, so in training 3.0 was either the integer 3 or the text "3.0".
    If the model knows both, the float has no code.
    """
    found = {codes.get(stand_in_for(name)) for name in _possible_names(value)} - {None}
    return other if not found else found.pop() if len(found) == 1 else None


def with_names(categories: tuple[Any, ...], values: Iterable[Any]) -> tuple[Any, ...]:
    """The categories under the names of those values that they stand for, in the values' types.

    The first values that a feature meets also add the categories which no tree tests. These come
    last, and no code of a tested category changes.
    """
    codes, values = codes_by_hash(categories), [each for each in values if not is_unnamed(each)]
    floats = [each for each in values if len(_possible_names(each)) > 1]
    as_text = any(stand_in_for(str(each)) in codes for each in floats)
    given = [_possible_names(each)[-1 if as_text else 0] for each in values]
    truths = [False, True] if any(isinstance(each, bool) for each in given) else []
    names = {stand_in_for(name): name for name in (*truths, *given)}
    named = []
    for category in categories:
        if category != UNNAMED:
            name = names.pop(stand_in_for(category), category)
            named.append(name if isinstance(category, str) else category)
    if all(map(is_unnamed, categories)) or truths:
        named += list(names.values())[: max(0, _MOST - len(named))]
    return tuple(named) or categories


def _as_name(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _possible_names(value: Any) -> tuple[Any, ...]:
    is_whole_float = isinstance(value, float | np.floating) and float(value).is_integer()
    return (_as_name(value), str(value)) if is_whole_float else (_as_name(value),)
