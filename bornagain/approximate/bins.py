"""Rows as bins between the forest's own thresholds, and tests on those bins.

A tree that cuts where the forest does can have leaves that are provably right.
"""

from typing import NamedTuple

import numpy as np

from bornagain.approximate.splitting import MISSING, N_BINS
from bornagain.model.forest import Forest
from bornagain.model.splits import Codes, stored

_MOST_THRESHOLDS = 127


class BinTest(NamedTuple):
    """`passes` has a byte for each bin of the feature, which says whether its rows pass."""

    feature: int
    passes: bytes


class Binning:
    """A bin for missing values, and one for each range of a number or for each category.

    If a feature has more categories than there are bins, the rarest in `rows` share one.
    """

    def __init__(self, forest: Forest, rows: np.ndarray) -> None:
        self.features, self.n_classes = forest.domain.features, len(forest.classes)
        self.is_category = np.array([bool(feature.categories) for feature in self.features])
        self._thresholds, self._bin_of_code, n_bins = {}, {}, []
        for index, (feature, cuts) in enumerate(
            zip(self.features, forest.hyperplanes(), strict=True)
        ):
            if feature.categories:
                self._bin_of_code[index] = _category_bins(rows[:, index], feature.n_codes)
                n_bins.append(1 + self._bin_of_code[index].max())
            else:
                self._thresholds[index] = _thinned(cuts, forest, index)
                n_bins.append(2 + len(self._thresholds[index]))
        self.n_bins = np.array(n_bins, np.int64)

    def bins(self, rows: np.ndarray) -> np.ndarray:
        """The bin of each value of some encoded rows."""
        bins = np.full(rows.shape, MISSING, np.uint8)
        for index, values in enumerate(rows.T):
            known = ~np.isnan(values)
            if self.is_category[index]:
                bins[known, index] = self._bin_of_code[index][values[known].astype(np.intp)]
            else:
                bins[known, index] = 1 + np.searchsorted(self._thresholds[index], values[known])
        return bins

    def as_stored(
        self, test: BinTest, weights: np.ndarray
    ) -> tuple[tuple[float, bool, Codes | None], bool]:
        """A node's threshold, `missing_left` and codes, and whether the rows that pass go right.

        `weights` are those of the node's rows in each bin. A set names the side with fewer
        categories, and only those that occur. An ordered category that does not occur goes with
        its neighbours, and missing values that do not occur go with most of the rows.
        """
        feature, n_bins = self.features[test.feature], self.n_bins[test.feature]
        left, occurs = np.frombuffer(test.passes, bool)[:n_bins].copy(), weights[:n_bins] > 0
        if not occurs[MISSING]:
            left[MISSING] = 2 * weights[:n_bins][left].sum() > weights.sum()
        seen = 1 + np.flatnonzero(occurs[1:])
        if not feature.categories:
            swapped = bool(left[-1])
            n_below = np.count_nonzero(left[1:] ^ swapped)
            threshold = self._thresholds[test.feature][n_below - 1] if n_below else -np.inf
            return (float(threshold), bool(left[MISSING] ^ swapped), None), swapped
        if feature.ordered and len(seen):
            swapped = not left[seen[0]]
            before = np.searchsorted(seen, np.arange(1, n_bins), "right") - 1
            left[1:] = left[seen[np.maximum(before, 0)]]
            left ^= swapped
        else:
            swapped = bool(2 * left[seen].sum() > len(seen))
            left ^= swapped
            left[1:] &= occurs[1:]
        passing = np.flatnonzero(left[self._bin_of_code[test.feature]])
        threshold, codes = stored(feature, frozenset(passing.tolist()))
        return (threshold, bool(left[MISSING]), codes), swapped


def _category_bins(codes: np.ndarray, n_codes: int) -> np.ndarray:
    if n_codes < N_BINS:
        return 1 + np.arange(n_codes)
    counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=n_codes)
    commonest = np.sort(np.argsort(-counts, kind="stable")[: N_BINS - 2])
    bins = np.full(n_codes, N_BINS - 1)
    bins[commonest] = 1 + np.arange(len(commonest))
    return bins


def _thinned(cuts: np.ndarray, forest: Forest, feature: int) -> np.ndarray:
    """At most so many of a feature's thresholds, densest where the forest tests it most often."""
    if len(cuts) <= _MOST_THRESHOLDS:
        return cuts
    tested = forest.flat.threshold[forest.flat.feature == feature]
    places = np.sort(np.append(np.searchsorted(cuts, tested), np.arange(len(cuts))))
    chosen = places[np.linspace(0, len(places) - 1, _MOST_THRESHOLDS).round().astype(int)]
    return cuts[np.unique(np.minimum(chosen, len(cuts) - 1))]
