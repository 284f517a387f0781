"""The kernels that choose a small tree's tests, from histograms of binned rows.

A row's `targets` are its weight, then its weight times each of its values, then its weight under
the model's class and zero under the others. A leaf adds these up. Its score is the weight of the
rows that have its class, less the squared error of the values (leaving out a constant):

    rows     weight  value  class 0  class 1
    first      1      0.2      1        0
    second     1      0.4      1        0
    third      1      0.9      0        1
    sums       3      1.5      2        1        score = 1.5² / 3 + max(2, 1) = 2.75

A test has a byte for each bin of its feature, which says whether the rows of that bin pass.
"""

from typing import NamedTuple

import numpy as np

from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

N_BINS = 256
MISSING = 0  # the bin of missing values


class Table(NamedTuple):
    """Binned rows with their targets, and room for the kernels to work in."""

    bins: np.ndarray  # (rows, features) uint8
    targets: np.ndarray  # (rows, 1 + values + classes)
    n_values: int
    n_bins: np.ndarray  # (features,)
    is_category: np.ndarray  # (features,)
    category_cost: float  # of each category that a test names
    histogram: np.ndarray  # (features, N_BINS, 1 + values)
    gains: np.ndarray  # (features, N_BINS)
    order: np.ndarray  # (N_BINS,)
    totals: np.ndarray  # (2, 1 + values)
    spare_rows: np.ndarray  # (rows,)


class FlatTree(NamedTuple):
    """A tree in preorder. A leaf's feature is -1. A node's rows are `rows[start:stop]`."""

    feature: np.ndarray
    passes: np.ndarray  # (nodes, N_BINS) uint8
    children: np.ndarray  # (nodes, 2): where the rows that fail go, and those that pass
    n_leaves: np.ndarray
    sums: np.ndarray  # (nodes, columns of targets)
    slopes: np.ndarray  # as `sums`: a row's targets times these is its score in that leaf
    start: np.ndarray
    stop: np.ndarray


@inner
def _partition(table: Table, rows: np.ndarray, feature: int, passes: np.ndarray) -> int:
    """Move the rows that pass to the front, keeping the order on each side, and count them."""
    n_passed = n_failed = 0
    for at in range(len(rows)):
        row = rows[at]
        passed = i64(passes[table.bins[row, feature]])
        rows[n_passed] = table.spare_rows[n_failed] = row
        n_passed, n_failed = n_passed + passed, n_failed + 1 - passed
    for at in range(n_failed):
        rows[n_passed + at] = table.spare_rows[at]
    return n_passed


@inner
def _add_up(table: Table, rows: np.ndarray, sums: np.ndarray) -> None:
    for column in range(len(sums)):
        total = 0.0
        for row in rows:
            total += table.targets[row, column]
        sums[column] = total


@inner
def _sort_bins(table: Table, feature: int, column: int) -> int:
    """Put the bins with rows into `order`: numbers as they are, and categories by their mean."""
    sums, order, count = table.histogram[feature], table.order, 0
    for each in range(MISSING + 1, table.n_bins[feature]):
        if sums[each, 0] > 0:
            at, mean = count, sums[each, column] / sums[each, 0]
            while table.is_category[feature] and at:
                if sums[order[at - 1], column] / sums[order[at - 1], 0] <= mean:
                    break
                order[at], at = order[at - 1], at - 1
            order[at], count = each, count + 1
    return count


@inner
def _fill_histogram(table: Table, rows: np.ndarray, features: np.ndarray) -> None:
    histogram, width = table.histogram, 1 + table.n_values
    for feature in features:
        for each in range(table.n_bins[feature]):
            for column in range(width):
                histogram[feature, each, column] = 0.0
    for column in range(0, width, 2):  # two at a time, which for two classes is one pass
        other = min(column + 1, width - 1)
        for row in rows:
            first, second = table.targets[row, column], table.targets[row, other] * (other > column)
            for feature in features:
                own = table.bins[row, feature]
                histogram[feature, own, column] += first
                histogram[feature, own, other] += second


@kernel
def split_leaf(
    table: Table, rows: np.ndarray, features: np.ndarray, passes: np.ndarray, sums: np.ndarray
) -> tuple[int, int]:
    """The test on one of `features` that lowers the squared error most, as (feature, rows passed).

    It fills in `passes` and the `sums` of the two sides, and moves the rows that pass to the front.
    Without such a test the feature is -1.
    """
    shared, width = ref(table), 1 + table.n_values
    _fill_histogram(shared, rows, features)
    whole, left = table.totals[0], table.totals[1]
    best, best_feature, sorted_by = 0.0, -1, 1
    for column in range(width):
        whole[column] = 0.0
        for each in range(table.n_bins[features[0]]):
            whole[column] += table.histogram[features[0], each, column]
        best += whole[column] ** 2 / whole[0] if column else 1e-9 * whole[0]
        sorted_by = column if column and whole[column] > whole[sorted_by] else sorted_by
    for feature in features:
        histogram = table.histogram[feature]
        count = _sort_bins(shared, i64(feature), i64(sorted_by))
        for missing_passes in range(1 + (histogram[MISSING, 0] > 0)):
            for column in range(width):
                left[column] = histogram[MISSING, column] * missing_passes
            most, cut = best, -1
            for place in range(count):
                if place or missing_passes:
                    score = 0.0
                    for column in range(1, width):
                        right = (whole[column] - left[column]) ** 2 / (whole[0] - left[0])
                        score += left[column] ** 2 / left[0] + right
                    if table.is_category[feature]:
                        score -= table.category_cost * (min(place, count - place) - 1)
                    if score > most:
                        most, cut = score, place
                for column in range(width):
                    left[column] += histogram[table.order[place], column]
            if cut >= 0:
                best, best_feature = most, feature
                _write_cut(shared, i64(feature), i64(cut), i64(count), passes)
                passes[MISSING] = missing_passes
    if best_feature < 0:
        return -1, 0
    n_passed = _partition(shared, rows, i64(best_feature), passes)
    _add_up(shared, rows[:n_passed], sums[0])
    _add_up(shared, rows[n_passed:], sums[1])
    return best_feature, n_passed


@inner
def _write_cut(table: Table, feature: int, cut: int, count: int, passes: np.ndarray) -> None:
    """Let the first `cut` bins of `order` pass. Categories without rows join the longer side."""
    order = table.order
    for each in range(N_BINS):
        if table.is_category[feature]:
            passes[each] = 2 * cut > count
        else:
            passes[each] = cut > 0 and 2 * each < order[cut - 1] + order[cut]
    for place in range(count):
        passes[order[place]] = place < cut


@inner
def _set_slopes(table: Table, sums: np.ndarray, slopes: np.ndarray) -> None:
    label, slopes[0] = 1 + table.n_values, 0.0
    for column in range(1, len(sums)):
        mean = sums[column] / max(sums[0], 1e-30) * (column <= table.n_values)
        slopes[0], slopes[column] = slopes[0] - mean**2, 2 * mean
        label = column if column > label and sums[column] > sums[label] else label
    slopes[label] = 1.0


@inner
def _compare_sides(table: Table, tree: FlatTree, node: int, rows: np.ndarray) -> float:
    """Add up in `gains` what rows gain by passing. Returns the sum for those that pass now."""
    gains, n_features, present = table.gains, len(table.n_bins), 0.0
    for feature in range(n_features):
        for each in range(table.n_bins[feature]):
            gains[feature, each] = 0.0
    for row in rows:
        bins, failed, passed = table.bins[row], tree.children[node, 0], tree.children[node, 1]
        while tree.feature[failed] >= 0:
            failed = tree.children[failed, tree.passes[failed, bins[tree.feature[failed]]]]
        while tree.feature[passed] >= 0:
            passed = tree.children[passed, tree.passes[passed, bins[tree.feature[passed]]]]
        gain = 0.0
        for column in range(table.targets.shape[1]):
            slope = tree.slopes[passed, column] - tree.slopes[failed, column]
            gain += slope * table.targets[row, column]
        present += gain * tree.passes[node, bins[tree.feature[node]]]
        for feature in range(n_features):
            gains[feature, bins[feature]] += gain
    return present


@inner
def _best_set(table: Table, feature: int, best: float, passes: np.ndarray) -> float:
    """If a set of categories gains more than `best`, write it. Returns the greater gain."""
    gains, n_bins, cost = table.gains[feature], table.n_bins[feature], table.category_cost
    for rest_passes in range(2):
        sign, gain = 1 - 2 * rest_passes, max(gains[MISSING], 0.0) + cost
        for each in range(MISSING + 1, n_bins):
            gain += rest_passes * gains[each] + max(sign * gains[each] - cost, 0.0)
        if gain > best:
            best = gain
            for each in range(N_BINS):
                passes[each] = rest_passes ^ (each < n_bins and sign * gains[each] > cost)
            passes[MISSING] = gains[MISSING] > 0
    return best


@inner
def _best_cut(table: Table, feature: int, best: float, passes: np.ndarray) -> float:
    """As `_best_set`, for a threshold. Of equal thresholds it takes the middle one."""
    gains, n_bins, total = table.gains[feature], table.n_bins[feature], 0.0
    for each in range(MISSING + 1, n_bins):
        total += gains[each]
    below, missing, first, last, low_passes = 0.0, max(gains[MISSING], 0.0), -1, -1, True
    for each in range(n_bins - 1):
        below += gains[each] if each else 0.0
        gain = missing + max(below, total - below)
        if gain > best:
            best, first, last, low_passes = gain, each, each, 2 * below >= total
        elif last == each - 1 and first > 0 and gains[each] == 0:
            last = each
    if first >= 0:
        for each in range(N_BINS):
            passes[each] = (2 * each <= first + last) == low_passes
        passes[MISSING] = gains[MISSING] > 0
    return best


@inner
def _choose_test(table: Table, tree: FlatTree, node: int, present: float, price: float) -> None:
    """Give a node the test that `gains` favours, or send all rows to one side if that is cheap."""
    passes, feature = tree.passes[node], tree.feature[node]
    total, n_passing = 0.0, 0
    for each in range(table.n_bins[feature]):
        total += table.gains[feature, each]
        n_passing += passes[each] * (each != MISSING)
    if table.is_category[feature]:
        n_named = min(n_passing, table.n_bins[feature] - 1 - n_passing)
        present -= table.category_cost * (n_named - 1)
    best = present + 1e-12
    for feature in range(len(table.n_bins)):
        if table.is_category[feature]:
            gain = _best_set(table, i64(feature), best, passes)
        else:
            gain = _best_cut(table, i64(feature), best, passes)
        if gain > best:
            best, tree.feature[node] = gain, feature
    none_pass = price * tree.n_leaves[tree.children[node, 1]]
    all_pass = price * tree.n_leaves[tree.children[node, 0]] + total
    if max(none_pass, all_pass) > best:
        for each in range(N_BINS):
            passes[each] = all_pass > none_pass


@kernel
def refit(table: Table, tree: FlatTree, rows: np.ndarray, price: float) -> None:
    """From the top down, choose each test again with all that is below it held fixed.

    A side is given up if it gains less than `price` for each of its leaves. With a negative price
    the tests stay as they are. Afterwards the nodes have their rows, and the leaves their sums.
    """
    shared, flat = ref(table), ref(tree)
    for node in range(len(tree.feature)):
        _set_slopes(shared, tree.sums[node], tree.slopes[node])
    tree.start[0], tree.stop[0] = 0, len(rows)
    for node in range(len(tree.feature)):
        start, stop = tree.start[node], tree.stop[node]
        here = rows[start:stop]
        if tree.feature[node] < 0:
            _add_up(shared, here, tree.sums[node])
            continue
        if len(here) and price >= 0:
            present = _compare_sides(shared, flat, i64(node), here)
            _choose_test(shared, flat, i64(node), present, price)
        middle = start + _partition(shared, here, i64(tree.feature[node]), tree.passes[node])
        failed, passed = tree.children[node, 0], tree.children[node, 1]
        tree.start[passed], tree.stop[passed] = start, middle
        tree.start[failed], tree.stop[failed] = middle, stop
