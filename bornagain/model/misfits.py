"""Columns that were matched by position, and that the model's own thresholds speak against.

A tree only cuts between values that it has seen. Rows may be any part of a model's data, though,
so thresholds outside a column's range prove nothing alone. There must be a better explanation too.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from bornagain.model.features import Label, list_some
from bornagain.model.rows import class_indices
from bornagain.runtime.errors import BornAgainError

_TARGET_NAMES = ("target", "class", "label", "labels", "y", "outcome")
_FEWEST_ROWS = 20
_MOST_FEATURES = 1000  # to try other orders of
_OVERRIDE = (
    "If the columns are right as they are, name them 'feature 0', 'feature 1' and so on, "
    "or give an array."
)


def refuse_target(
    titles: Sequence[str],
    rows: np.ndarray,
    cuts: Sequence[np.ndarray],
    classes: tuple[Label, ...],
    random_cuts: bool,
) -> None:
    """Refuse a column of the model's classes that stands in for a feature."""
    for index, title in enumerate(titles):
        named_so = title.strip().lower() in _TARGET_NAMES
        if not (named_so or (index in (0, len(titles) - 1) and len(rows) >= _FEWEST_ROWS)):
            continue
        values = np.unique(rows[:, index])
        if len(values) != len(classes) or (class_indices(values, classes) < 0).any():
            continue
        if named_so or _never_cut_so(values, cuts[index], random_cuts):
            raise BornAgainError(
                f"The model has {len(titles)} features without names, so columns are matched by "
                f"position. But {title!r} holds the model's classes ({list_some(classes)}), not "
                f"its feature {index}, so a feature seems to be missing. {_OVERRIDE}"
            )


def _never_cut_so(values: np.ndarray, cuts: np.ndarray, random_cuts: bool) -> bool:
    """Whether most cuts are such as no tree makes in a column of these whole numbers."""
    off_grid = np.abs(2 * cuts - np.round(2 * cuts)) > 1e-3
    outside = (cuts < values[0] - 1e-3) | (cuts > values[-1] + 1)
    return 2 * (outside | (off_grid & (not random_cuts))).sum() > len(cuts)


def refuse_other_order(titles: Sequence[str], rows: np.ndarray, cuts: Sequence[np.ndarray]) -> None:
    """Refuse columns whose ranges miss many thresholds, where another order misses almost none."""
    if len(rows) < _FEWEST_ROWS or len(titles) > _MOST_FEATURES:
        return
    low, high = np.fmin.reduce(rows), np.fmax.reduce(rows)
    # Of each feature's cuts (down), how many lie outside each column's range (across).
    sizes = np.array([len(c) for c in cuts])[:, None]
    inside = [c.searchsorted(high, "right") - c.searchsorted(low - _hair(low)) for c in cuts]
    counts = sizes - inside
    shares = counts / np.maximum(1, sizes)
    order = linear_sum_assignment(shares - 1e-6 * np.eye(len(titles)))[1]
    stay = np.arange(len(titles))
    moved = stay[order != stay]
    now, then = shares[moved, moved], shares[moved, order[moved]]
    if counts[moved, moved].sum() < 3 or now.max() < 0.75 or then.max() > 0.25:
        return
    worst = moved[now.argmax()]
    raise BornAgainError(
        "The model's features have no names, so columns are matched by position, but these seem "
        f"to be in another order. The model tests feature {worst} from {cuts[worst][0]:.6g} to "
        f"{cuts[worst][-1]:.6g}, and {titles[worst]!r} runs from {low[worst]:.6g} to "
        f"{high[worst]:.6g}. Put the columns in the order that the model was fitted on. {_OVERRIDE}"
    )


def _hair(values: np.ndarray) -> np.ndarray:
    """XGBoost cuts at a value itself, which is then read as just below it."""
    return 1e-6 * np.abs(values) + 1e-30
