"""Columns that were matched by position, and that the model's own thresholds speak against.

A tree only cuts between values that it has seen. Rows may be any part of a model's data, though,
so thresholds outside a column's range prove nothing alone. There must be a better explanation too.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment

from bornagain.model.features import Label, list_some
from bornagain.model.rows import class_indices
from bornagain.runtime.errors import BornAgainError

_TARGET_NAMES = ("target", "class", "label", "labels", "y", "outcome")
_FEWEST_ROWS = 20
_MOST_FEATURES = 1000  # to try other orders of
_MOST_SWAPPED = 16  # features, to try every swap of
_FEWEST_LABELS, _MOST_LABELS = 12, 200  # of a class, and in all
_CLEAR_GAIN = 0.3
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
    now, then = counts[stay, stay].sum(), counts[stay, order].sum()
    # The more columns there are, the more orders, and so the more evidence one of them needs.
    if now < max(5, len(titles) / 2, sizes.sum() / 4) or then > now / 10:
        return
    worst = counts[stay, stay].argmax()
    raise _other_order(
        f"The model tests feature {worst} from {cuts[worst][0]:.6g} to {cuts[worst][-1]:.6g}, "
        f"and {titles[worst]!r} runs from {low[worst]:.6g} to {high[worst]:.6g}."
    )


def refuse_better_order(
    titles: Sequence[str],
    rows: np.ndarray,
    labels: np.ndarray,
    numeric: Sequence[int],
    decide: Callable[[np.ndarray], np.ndarray],
) -> None:
    """Refuse columns on which the model is wrong often, and far less so once some are swapped."""
    known = np.flatnonzero(labels >= 0)
    chosen = np.random.default_rng(0).permutation(known)[:_MOST_LABELS]
    rows, labels = rows[chosen], labels[chosen]
    sizes = np.bincount(labels)
    common = np.flatnonzero(sizes >= _FEWEST_LABELS)
    if len(common) < 2 or not 2 <= len(numeric) <= _MOST_SWAPPED:
        return

    def score(order: np.ndarray) -> float:
        """The mean over classes, so that always giving one class earns nothing."""
        hits = np.bincount(labels, decide(rows[:, order]) == labels)
        return float((hits[common] / sizes[common]).mean())

    order = np.arange(len(titles))
    given = best = score(order)
    for _ in numeric if given < 1 - _CLEAR_GAIN else ():
        better = max((_swapped(order, *pair) for pair in combinations(numeric, 2)), key=score)
        if score(better) <= best:
            break
        order, best = better, score(better)
    if best >= max(given + _CLEAR_GAIN, 0.8):
        reordered = [titles[index] for index in order.tolist()]
        raise _other_order(
            f"On {len(rows)} of the rows, the model gets {given:.0%} of each class right on "
            f"average, and {best:.0%} in the order {list_some(reordered, 20)}."
        )


def _swapped(order: np.ndarray, one: int, other: int) -> np.ndarray:
    order = order.copy()
    order[[one, other]] = order[[other, one]]
    return order


def _other_order(evidence: str) -> BornAgainError:
    return BornAgainError(
        "The model's features have no names, so columns are matched by position, but these seem "
        f"to be in another order. {evidence} Put the columns in the order that the model was "
        f"fitted on. {_OVERRIDE}"
    )


def _hair(values: np.ndarray) -> np.ndarray:
    """XGBoost cuts at a value itself, which is then read as just below it."""
    return 1e-6 * np.abs(values) + 1e-30
