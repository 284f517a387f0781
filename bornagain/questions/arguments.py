"""Checks of the arguments that several public calls share."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.arithmetic import Cutoff
from bornagain.model.features import Label, list_some
from bornagain.model.forest import Forest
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
    """As `label_indices`, for the classes of a tree or of rules."""
    n_rows = None if rows is None else len(rows)
    return label_indices(labels, of.classes, of.claim.cutoff, n_rows, names)


def label_indices(
    labels: Any,
    classes: tuple[Label, ...],
    cutoff: Cutoff | None,
    n_rows: int | None,
    names: tuple[str, str],
) -> np.ndarray:
    """Each label's class index, or -1 for a blank one. `names` are those of the two arguments."""
    given = np.asarray(labels, dtype=object)
    if given.shape != (n_rows,):
        raise BornAgainError(f"`{names[0]}` must hold one true class for each row of `{names[1]}`.")
    indices = class_indices(in_bands(given, cutoff), classes)
    if (unknown := (indices < 0) & pd.notna(given)).any():  # a blank label is only left out
        banded = cutoff is not None and cutoff.bands and not cutoff.regression
        advice = f" Bands of a probability have no true class, so leave `{names[0]}` out."
        raise BornAgainError(
            f"`{names[0]}` holds {given[unknown.argmax()]!r} in row {unknown.argmax() + 1}, "
            f"but the classes are {list_some(classes)}.{advice if banded else ''}"
        )
    return indices


def check_rows_flag(rows: Any) -> None:
    """A table or a word given here by mistake must not count as consent to share rows."""
    if not isinstance(rows, bool | np.bool_):
        raise BornAgainError(
            f"`rows` must be True or False, not a {type(rows).__name__}. It says whether the file "
            "may show rows of the data. Give the table itself as `data`."
        )


def class_index(forest: Forest, label: Label | None) -> int:
    """A class's position, by default the last."""
    if label is None:
        return len(forest.classes) - 1
    index = int(class_indices([label], forest.classes)[0]) if _is_label(label) else -1
    if index < 0:
        raise BornAgainError(
            f"The model has no class {label!r}. Its classes are {list_some(forest.classes)}."
        )
    return index


def _is_label(value: Any) -> bool:
    return isinstance(value, str) or not isinstance(value, Iterable)
