"""Categories that a model knows only by a hash, as CatBoost does, until rows show their names."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bornagain.model.cityhash import city_hash

UNNAMED = "unnamed category"  # alone, it is all that a feature has which no tree tests
_MOST = 63  # with "any other", one word of a set's bits, so that a forest's arrays stay as they are


def stand_in(hashed: int) -> str:
    return f"{UNNAMED} {hashed % 2**32}"


def stand_in_for(value: Any) -> str:
    """CatBoost hashes text, and a whole number as its digits."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        value = int(value)
    return stand_in(city_hash(str(value).encode(errors="replace")))


def is_unnamed(category: Any) -> bool:
    return isinstance(category, str) and category.startswith(UNNAMED)


def with_names(categories: tuple[Any, ...], values: Iterable[Any]) -> tuple[Any, ...]:
    """The categories under the names of those values that they stand for.

    The first values that a feature meets also add the categories which no tree tests.
    """
    names = {stand_in_for(value): value for value in values if not is_unnamed(value)}
    named = [names.pop(category, category) for category in categories if category != UNNAMED]
    if all(map(is_unnamed, categories)):
        named += list(names.values())[: max(0, _MOST - len(named))]
    return tuple(named) or categories
