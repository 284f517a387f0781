"""Columns that the model's own thresholds speak against: in another order, or on another scale.

A tree only cuts between values that it has seen. Rows may be any part of a model's data, though,
so thresholds outside a column's range prove nothing alone. There must be a better explanation too.
"""

import warnings
from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment

from bornagain.model.features import Domain, Label, list_some
from bornagain.model.rows import class_indices
from bornagain.runtime.errors import BornAgainError

_TARGET_NAMES = ("target", "class", "label", "labels", "y", "outcome")
_FEWEST_ROWS = 20
_MOST_FEATURES = 1000  # to try other orders of
_MOST_SWAPPED = 16  # features, to try every swap of
_FEWEST_LABELS, _MOST_LABELS = 12, 200  # of a class, and in all
_CLEAR_GAIN = 0.3
_FAR = 3  # times as large
_FEWEST_CUTS = 3  # to judge one feature alone
_ROWS_FOR_SIZES = 2000
_EXTREME = 100  # times as large, to judge by a few rows
_SCALED = 10  # a scaler's output is seldom larger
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
    inside = [
        c.searchsorted(high, "right") - c.searchsorted(low - _rounding_gap(low)) for c in cuts
    ]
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


def check_scale(domain: Domain, rows: np.ndarray, cuts: Sequence[np.ndarray]) -> None:
    """Refuse encoded rows that are plainly not in the model's units, and warn where they may be."""
    if (mismatch := _other_scale(domain, rows, cuts)) is not None:
        message, plain = mismatch
        if plain:
            raise BornAgainError(
                f"{message} If the rows are right as they are, add some from the training data."
            )
        warnings.warn(message, stacklevel=4)


def scale_warning(domain: Domain, rows: np.ndarray, cuts: Sequence[np.ndarray]) -> str | None:
    """What `check_scale` warns of."""
    mismatch = _other_scale(domain, rows, cuts)
    return None if mismatch is None else mismatch[0]


def _other_scale(
    domain: Domain, rows: np.ndarray, cuts: Sequence[np.ndarray]
) -> tuple[str, bool] | None:
    """The evidence, and whether it is plain: many rows, most features, and one side looks scaled.

    A feature is off if some threshold lies outside its column's range, which the training data
    never shows, and if its values and its thresholds differ in size. A few rows may simply be
    small or large, so they need two features that are off in the same direction, and a value that
    is far too large, or is negative where every threshold is large.
    """
    some = rows[:: 1 + len(rows) // _ROWS_FOR_SIZES]
    low, high = np.fmin.reduce(rows), np.fmax.reduce(rows)
    n_tested, off, scaled = 0, [], []
    too_large, too_small = [], []  # for each feature that looks scaled, whether it is extreme
    for index, feature in enumerate(domain.features):
        own, sizes = cuts[index], np.abs(some[~np.isnan(some[:, index]), index])
        if feature.categories or not (len(own) and len(sizes)):
            continue
        reach, largest = np.abs(own).max(), max(abs(low[index]), abs(high[index]))
        counts = bool((np.abs(2 * own - np.round(2 * own)) < 1e-3).all())  # as of whole numbers
        n_tested += not (counts and reach <= 1)  # a column of 0 and 1 is seldom scaled
        if low[index] - _rounding_gap(low[index]) <= own[0] and own[-1] <= high[index]:
            continue
        if not counts and np.quantile(sizes, 0.75) > _FAR * reach:
            looks_scaled = reach <= _SCALED
            times = sizes.min() / max(1.0, reach)
            too_large += [times > _EXTREME] * bool(looks_scaled and times > _SCALED)
        elif np.median(np.abs(own)) > _FAR * largest > 0 and (sizes % 1).any():
            # Scaled values are centred on 0, or end at 1. Others may be the smallest real rows.
            looks_scaled = largest <= (_SCALED if low[index] < 0 else 1 + 1e-6)
            too_small += [low[index] < 0 and own[0] > _SCALED] * bool(looks_scaled)
        else:
            continue
        off.append(index)
        scaled += [index] * bool(looks_scaled)
    many_rows, most = len(rows) >= _FEWEST_ROWS, 2 * len(scaled) >= max(1, n_tested)
    often_cut = any(len(cuts[index]) >= _FEWEST_CUTS for index in off)
    extreme = any(len(each) > 1 and any(each) for each in (too_large, too_small))
    if not ((most and (many_rows or extreme)) or (many_rows and often_cut)):
        return None
    first = max(scaled or off, key=lambda index: len(cuts[index]))
    others = [domain.names[index] for index in off if index != first]
    message = (
        f"The rows seem to be on another scale than the model's. It tests {domain.names[first]!r} "
        f"from {cuts[first][0]:.4g} to {cuts[first][-1]:.4g}, and in the rows that runs from "
        f"{low[first]:.4g} to {high[first]:.4g}."
        + (f" The same holds for {list_some(others)}." if others else "")
        + " Give rows in the units that the model was fitted on. If its scaler was saved apart, "
        "give make_pipeline(scaler, model) as the model."
    )
    return message, many_rows and most and len(scaled) > 1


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


def _rounding_gap(values: np.ndarray) -> np.ndarray:
    """XGBoost cuts at a value itself, which is then read as just below it."""
    return 1e-6 * np.abs(values) + 1e-30
