"""The best test for a set of labelled rows, among a forest's hyperplanes."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from bornagain.model.forest import Forest

_MOST_THRESHOLDS = 127


class BinTest(NamedTuple):
    """Bin 0 holds the missing values. Of the rest, those up to `bin` pass, or that bin alone."""

    feature: int
    bin: int
    missing_left: bool


class BinnedRows:
    """Encoded rows as bins between hyperplanes. A tree that cuts where the forest does can have
    leaves that are provably right."""

    def __init__(self, forest: Forest, rows: np.ndarray) -> None:
        self.unordered = forest.domain.unordered
        self.thresholds = [
            np.arange(float(len(feature.categories))) if feature.categories else _thinned(cuts)
            for feature, cuts in zip(forest.domain.features, forest.hyperplanes(), strict=True)
        ]
        self.n_bins = max(map(len, self.thresholds)) + 2
        self.bins = np.empty((rows.shape[1], len(rows)), np.min_scalar_type(self.n_bins))
        for index, values in enumerate(rows.T):
            bins = 1 + np.searchsorted(self.thresholds[index], values)
            self.bins[index] = np.where(np.isnan(values), 0, bins)
        self.has_missing = forest.domain.missing.any()
        sizes = np.array([len(thresholds) for thresholds in self.thresholds])
        self.is_test = np.arange(self.n_bins) <= sizes[:, None]

    def threshold(self, test: BinTest) -> float:
        return float(self.thresholds[test.feature][test.bin - 1]) if test.bin else -np.inf

    def passes(self, test: BinTest, rows: np.ndarray) -> np.ndarray:
        bins = self.bins[test.feature, rows]
        passes = bins == test.bin if self.unordered[test.feature] else bins <= test.bin
        return np.where(bins == 0, test.missing_left, passes)

    def purest(self, rows: np.ndarray, labels: np.ndarray) -> tuple[BinTest, float]:
        """The test with the most information gain, and that gain summed over the rows."""
        labels = np.unique(labels, return_inverse=True)[1]
        left = self._left_counts(rows, labels, labels.max() + 1)
        whole = np.bincount(labels)
        return self._best(_entropy(whole) - _entropy(left) - _entropy(whole - left))

    def most_obliging(self, rows: np.ndarray, wants_left: np.ndarray) -> tuple[BinTest, float]:
        """The test that sends the most rows the way they want, and their number."""
        left = self._left_counts(rows, wants_left.astype(int), 2)
        return self._best(left[..., 1] - left[..., 0] + (~wants_left).sum())

    def _left_counts(self, rows: np.ndarray, labels: np.ndarray, n_labels: int) -> np.ndarray:
        """The rows that pass each test: (missing goes left or right, features, bins, labels)."""
        offsets = labels * self.n_bins
        counts = [
            np.bincount(bins[rows] + offsets, minlength=self.n_bins * n_labels)
            for bins in self.bins
        ]
        values = np.reshape(counts, (-1, n_labels, self.n_bins)).transpose(0, 2, 1)
        missing = values[:, :1].copy()
        values[:, 0] = 0
        left = np.where(self.unordered[:, None, None], values, values.cumsum(axis=1))
        return np.array([left + missing, left] if self.has_missing else [left])

    def _best(self, scores: np.ndarray) -> tuple[BinTest, float]:
        scores = np.where(self.is_test, scores, -np.inf)
        way, feature, place = np.unravel_index(scores.argmax(), scores.shape)
        return BinTest(int(feature), int(place), bool(way == 0)), float(scores.max())


def _thinned(thresholds: np.ndarray) -> np.ndarray:
    count = min(len(thresholds), _MOST_THRESHOLDS)
    return thresholds[np.linspace(0, len(thresholds) - 1, count).round().astype(int)]


def _entropy(counts: np.ndarray) -> np.ndarray:
    total = counts.sum(axis=-1)
    return xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)
