"""The best test for a set of labelled rows: a forest's hyperplane, or a set of categories."""

from typing import NamedTuple

import numpy as np

from bornagain.approximate.tallies import tally
from bornagain.model.forest import Forest
from bornagain.model.splits import Codes, stored

_MOST_THRESHOLDS = 127


class BinTest(NamedTuple):
    """`left` has a byte for each bin of the feature: whether its rows pass."""

    feature: int
    left: bytes


class BinnedRows:
    """Encoded rows as bins between hyperplanes, or one for each category. Bin 0 holds the missing
    values. A tree that cuts where the forest does can have leaves that are provably right.

    `work` counts the steps that choosing tests has taken.
    """

    def __init__(self, forest: Forest, rows: np.ndarray) -> None:
        self.features = forest.domain.features
        self.thresholds = [
            np.arange(feature.n_codes - 1.0) if feature.categories else _thinned(cuts)
            for feature, cuts in zip(self.features, forest.hyperplanes(), strict=True)
        ]
        self.categorical = np.flatnonzero([bool(each.categories) for each in self.features])
        self.n_bins = max(map(len, self.thresholds)) + 2
        self.bins = np.empty(rows.shape, np.uint8 if self.n_bins <= 256 else np.uint32)
        for index, values in enumerate(rows.T):
            bins = 1 + np.searchsorted(self.thresholds[index], values)
            self.bins[:, index] = np.where(np.isnan(values), 0, bins)
        self.has_missing = forest.domain.missing.any()
        sizes = np.array([len(thresholds) for thresholds in self.thresholds])
        self.is_test = np.arange(self.n_bins) <= sizes[:, None]
        self.work = 0
        counts = np.arange(len(rows) + 1.0)
        self._n_log_n = counts * np.log(np.maximum(counts, 1))

    def passes(self, test: BinTest, rows: np.ndarray | slice) -> np.ndarray:
        return np.frombuffer(test.left, bool).take(self.bins[:, test.feature][rows])

    def as_stored(self, test: BinTest) -> tuple[float, bool, Codes | None]:
        """The threshold, `missing_left` and codes of a node that has this test."""
        feature, passing = self.features[test.feature], np.flatnonzero(bytearray(test.left[1:]))
        if feature.categories:
            threshold, codes = stored(feature, frozenset(passing.tolist()))
        else:
            threshold = self.thresholds[test.feature][passing[-1]] if len(passing) else -np.inf
            codes = None
        return threshold, bool(test.left[0]), codes

    def shortest_set(self, test: BinTest, rows: np.ndarray) -> tuple[BinTest, bool]:
        """A test that parts these rows alike and is short to say, and whether its sides swapped.

        It names the side with fewer categories, and only those that occur. An ordered category
        that does not occur goes with its neighbours.
        """
        feature, left = self.features[test.feature], np.frombuffer(test.left, bool).copy()
        occurs = np.bincount(self.bins[rows, test.feature], minlength=self.n_bins) > 0
        if not len(seen := 1 + np.flatnonzero(occurs[1:])):
            return test, False
        swapped = bool(not left[seen[0]] if feature.ordered else 2 * left[seen].sum() > len(seen))
        left ^= swapped
        if feature.ordered:
            before = np.searchsorted(seen, np.arange(1, self.n_bins), "right") - 1
            left[1:] = left[seen[np.maximum(before, 0)]]
        else:
            left[1:] &= occurs[1:]
        left[1 + feature.n_codes :] = False
        return BinTest(test.feature, left.tobytes()), swapped

    def purest(
        self, rows: np.ndarray, labels: np.ndarray, allowed: np.ndarray | None = None
    ) -> tuple[BinTest, float]:
        """The test with the most information gain, and that gain summed over the rows.

        Categories are put in order of the commonest label's share, and cut like numbers. For two
        labels that finds the best of all sets. `allowed` is a mask of the features to choose from.
        """
        whole = np.bincount(labels)
        labels, whole = (np.cumsum(whole > 0) - 1)[labels], whole[whole > 0]
        counts = self._counts(rows, labels, len(whole))
        order = self._by_share(counts[:, self.categorical], int(whole.argmax()))
        left = self._left_counts(counts, order)
        right = whole[:, None, None, None] - left
        gains = self._entropy(whole) - self._entropy(left) - self._entropy(right)
        if allowed is not None:
            gains[:, ~allowed] = 0
        return self._best(gains, order)

    def most_obliging(self, rows: np.ndarray, wants_left: np.ndarray) -> tuple[BinTest, float]:
        """The test that sends the most rows the way they want, and their number."""
        counts = self._counts(rows, wants_left.astype(np.int64), 2)
        order = self._by_share(counts[:, self.categorical], 1)
        left = self._left_counts(counts[1:] - counts[:1], order)[0]
        return self._best(left + (len(rows) - np.count_nonzero(wants_left)), order)

    def _counts(self, rows: np.ndarray, labels: np.ndarray, n_labels: int) -> np.ndarray:
        counts = np.zeros((n_labels, len(self.features), self.n_bins), np.int64)
        tally(self.bins, rows, labels, counts)
        self.work += len(rows) * len(self.features) + 10 * counts.size
        return counts

    def _by_share(self, counts: np.ndarray, label: int) -> np.ndarray:
        """For each feature of these counts, its bins from the highest share of a label down.

        Bin 0 stays in its place, and bins without rows come last.
        """
        n_rows = counts.sum(axis=0)
        shares = np.where(n_rows > 0, counts[label] / np.maximum(n_rows, 1), -1)
        shares[:, 0] = 2
        return np.argsort(-shares, kind="stable")

    def _left_counts(self, counts: np.ndarray, order: np.ndarray) -> np.ndarray:
        """The rows that pass each test: (labels, missing goes left or right, features, bins)."""
        left = counts.cumsum(axis=2)
        if len(order):
            left[:, self.categorical] = counts[:, self.categorical[:, None], order].cumsum(axis=2)
        return np.stack([left, left - counts[..., :1]], 1) if self.has_missing else left[:, None]

    def _entropy(self, counts: np.ndarray) -> np.ndarray:
        return self._n_log_n[counts.sum(axis=0)] - self._n_log_n[counts].sum(axis=0)

    def _best(self, scores: np.ndarray, order: np.ndarray) -> tuple[BinTest, float]:
        scores = np.where(self.is_test, scores, -np.inf)
        way, feature, place = np.unravel_index(scores.argmax(), scores.shape)
        left = np.arange(self.n_bins) <= place
        if self.features[feature].categories:
            left[order[np.searchsorted(self.categorical, feature)]] = left.copy()
        left[0] = way == 0
        return BinTest(int(feature), left.tobytes()), float(scores[way, feature, place])


def _thinned(thresholds: np.ndarray) -> np.ndarray:
    count = min(len(thresholds), _MOST_THRESHOLDS)
    return thresholds[np.linspace(0, len(thresholds) - 1, count).round().astype(int)]
