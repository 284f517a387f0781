"""Accuracy and AUC of two models on the same rows, with paired 95% intervals for the gaps.

benchmarks/intervals.py measures how often the intervals cover the truth.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from bornagain.model.arithmetic import Cutoff

Gap = tuple[float, float, float]  # the first model minus the second, then the interval's ends
_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations
_ADDED_SHIFT = 0.5  # how far apart two models rank the rows that an AUC's interval adds


class Answers(NamedTuple):
    """A model's class index for each row, and its `outputs` (rows, columns).

    The outputs are its probabilities or a regressor's prediction. A model that gives only classes
    has no columns.
    """

    labels: np.ndarray
    outputs: np.ndarray


class Ranking(NamedTuple):
    """An AUC, with what its interval needs.

    `influence` is each row's share of the AUC's sampling error. `sides` is (problems, 2): the rows
    on either side of each two-class problem that the AUC is the mean of.
    """

    auc: float
    influence: np.ndarray
    sides: np.ndarray


class Paired(NamedTuple):
    """Two models on the `n_rows` whose true class is known. Each pair is (first, second)."""

    n_rows: int
    accuracy: tuple[float, float]
    accuracy_gap: Gap
    auc: tuple[float | None, float | None]
    auc_gap: Gap | None


def paired(
    first: Answers, second: Answers, truth: np.ndarray | None, cutoffs: tuple[Cutoff | None, ...]
) -> Paired | None:
    """`truth` holds class indices, with -1 for a blank. None if no row has a true class."""
    if truth is None or not (known := truth >= 0).any():
        return None
    truth = truth[known]
    right = [each.labels[known] == truth for each in (first, second)]
    ours, theirs = (
        ranking(each.outputs[known], truth, cutoff)
        for each, cutoff in zip((first, second), cutoffs, strict=True)
    )
    return Paired(
        len(truth),
        (float(right[0].mean()), float(right[1].mean())),
        accuracy_gap(*right),
        (ours.auc if ours else None, theirs.auc if theirs else None),
        auc_gap(ours, theirs) if ours and theirs else None,
    )


def accuracy_gap(first_right: np.ndarray, second_right: np.ndarray) -> Gap:
    """Bonett and Price's interval for paired proportions.

    It adds one row that only the first model gets right, and one that only the second does. That
    keeps it wide enough when the models differ on few rows or on none.
    """
    wins, losses = np.sum(first_right & ~second_right), np.sum(second_right & ~first_right)
    gap, n_rows = (wins - losses) / len(first_right), len(first_right) + 2
    middle = (wins - losses) / n_rows
    half = _Z * np.sqrt(((wins + losses + 2) / n_rows - middle**2) / n_rows)
    return _gap(gap, middle - half, middle + half)


def ranking(outputs: np.ndarray, truth: np.ndarray, cutoff: Cutoff | None) -> Ranking | None:
    """None without outputs, or if all rows have the same true class.

    For more than two classes, the AUC is the mean of each class in `truth` against the rest. For
    bands it is the mean, over their edges, of the rows above the edge against those below.
    """
    present = np.unique(truth)
    if not outputs.shape[1] or len(present) < 2:
        return None
    if cutoff is not None and cutoff.bands:
        value = outputs[:, 0 if cutoff.of_first else -1]
        problems = [(value, truth >= band) for band in present[1:]]
    else:
        wanted = present[1:] if outputs.shape[1] == 2 else present
        problems = [(outputs[:, label], truth == label) for label in wanted]
    aucs, influences = zip(*(_two_class_auc(*problem) for problem in problems), strict=True)
    sides = np.array([(positive.sum(), (~positive).sum()) for _, positive in problems])
    return Ranking(float(np.mean(aucs)), np.mean(influences, axis=0), sides)


def auc_gap(first: Ranking, second: Ranking) -> Gap:
    """DeLong's paired interval, widened for small classes.

    DeLong's variance is zero if the models rank these rows alike, and too small if the few rows
    on which they differ much were not drawn. So each side of each problem gets one more row, which
    the two models place half the ranking apart.
    """
    gap, sides = first.auc - second.auc, first.sides
    variance = np.sum((first.influence - second.influence) ** 2)
    variance += np.sum((_ADDED_SHIFT / sides / len(sides)) ** 2)
    half = _Z * np.sqrt(variance)
    return _gap(gap, gap - half, gap + half)


def wilson_interval(hits: np.ndarray, n_rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval. NaN where there are no rows."""
    middle = (hits + _Z**2 / 2) / (n_rows + _Z**2)
    half = _Z * np.sqrt(ratio(hits * (n_rows - hits), n_rows) + _Z**2 / 4) / (n_rows + _Z**2)
    return np.abs(middle - half) * (hits > 0), 1 - (1 - middle - half) * (hits < n_rows)


def exact_interval(hits: int, n_rows: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval. Wilson's covers too seldom if only a row or two miss."""
    low = special.betaincinv(hits, n_rows - hits + 1, 0.025) if hits else 0
    high = special.betaincinv(hits + 1, n_rows - hits, 0.975) if hits < n_rows else 1
    return float(low), float(high)


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where the whole is zero."""
    return part / np.where(whole > 0, whole, np.nan)


def _two_class_auc(scores: np.ndarray, positive: np.ndarray) -> tuple[float, np.ndarray]:
    """The AUC, and each row's influence on it. Tied rows count as half in the right order."""
    above = _share_below(scores[positive], scores[~positive])
    below = 1 - _share_below(scores[~positive], scores[positive])
    auc, influence = float(above.mean()), np.empty(len(scores))
    for side, in_order in ((positive, above), (~positive, below)):
        influence[side] = (in_order - auc) / np.sqrt(len(in_order) * max(1, len(in_order) - 1))
    return auc, influence


def _share_below(values: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    counts = np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")
    return counts / (2 * len(others))


def _gap(gap: float, low: float, high: float) -> Gap:
    return float(gap), float(max(-1.0, min(low, gap))), float(min(1.0, max(high, gap)))
