"""Checks of the arguments that several public calls share."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import list_some
from bornagain.model.outputs import in_bands
from bornagain.model.rows import class_indices
from bornagain.model.rules import Rules
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError


def check_choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise BornAgainError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")


def check_count(name: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise BornAgainError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def count_or_none(name: str, value: Any, least: int) -> int | None:
    if value is None:
        return None
    check_count(name, value, least)
    return int(value)


def seed_of(random_state: Any) -> int:
    return (count_or_none("random_state", random_state, 0) or 0) % 2**32


def true_classes(
    of: Tree | Rules,
    labels: Any,
    rows: np.ndarray | None,
    names: tuple[str, str] = ("labels", "data"),
) -> np.ndarray:
    """Each label's class index, or -1 for a blank one. `names` are those of the two arguments."""
    given = np.asarray(labels, dtype=object)
    if rows is None or given.shape != (len(rows),):
        raise BornAgainError(f"`{names[0]}` must hold one true class for each row of `{names[1]}`.")
    classes = of.classes
    indices = class_indices(in_bands(given, of.claim.cutoff), classes)
    if (unknown := (indices < 0) & pd.notna(given)).any():  # a blank label is only left out
        raise BornAgainError(
            f"`{names[0]}` holds {given[unknown.argmax()]!r} in row {unknown.argmax() + 1}, "
            f"but the classes are {list_some(classes)}."
        )
    return indices
