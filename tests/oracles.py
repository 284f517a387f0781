"""Slow and obvious answers, which share no code with the engine."""

import itertools
import math
from functools import cache

import numpy as np


def member_leaf(nodes, features, row):
    node = 0
    while nodes.feature[node] >= 0:
        value, threshold = row[nodes.feature[node]], nodes.threshold[node]
        if math.isnan(value):
            passes = nodes.missing_left[node]
        elif nodes.codes is not None and nodes.codes[node] is not None:
            passes = value in nodes.codes[node]
        elif features[nodes.feature[node]].unordered:
            passes = value == threshold
        else:
            passes = value <= threshold
        node = node + 1 if passes else nodes.right[node]
    return node


def forest_class(forest, row):
    """scikit-learn's arithmetic, one row at a time."""
    totals = np.zeros(len(forest.classes)) + (forest.arithmetic.base or 0)
    for member in forest.members:
        totals += member.scores[member_leaf(member.nodes, forest.domain.features, row)]
    totals /= forest.arithmetic.divisor
    winners = np.flatnonzero(totals == totals.max())
    return winners[-1 if forest.arithmetic.last_wins else 0]


def axis_values(region, levels):
    """A value in every cell of each feature, for forests whose thresholds are 0.5, 1.5, ..."""
    axes = []
    for span in region.spans:
        values = range(levels) if span.codes is None else sorted(span.codes)
        inside = [float(v) for v in values if span.low <= v <= span.high]
        axes.append([math.nan] * span.missing + inside)
    return axes


def all_cells(region, levels):
    return np.array(list(itertools.product(*axis_values(region, levels))))


def class_table(forest, region, levels):
    classes = [forest_class(forest, row) for row in all_cells(region, levels)]
    return np.reshape(classes, [len(axis) for axis in axis_values(region, levels)])


class Optima:
    """The smallest trees for a table of classes, by trying every split of every box.

    A split of a `one_hot` axis sets one value against the rest, and of an `any_set` axis any set.
    """

    def __init__(self, table, one_hot=(), any_set=()):
        def splits(axis, values):
            if axis in any_set:
                sizes = range(1, len(values))
                sets = [part for size in sizes for part in itertools.combinations(values[1:], size)]
                return [(part, tuple(v for v in values if v not in part)) for part in sets]
            if axis in one_hot and len(values) > 1:
                return [((v,), tuple(other for other in values if other != v)) for v in values]
            return [(values[:cut], values[cut:]) for cut in range(1, len(values))]

        @cache
        def is_mixed(box):
            part = table[np.ix_(*box)]
            return (part != part.flat[0]).any()

        @cache
        def fewest(box, depth):
            if not is_mixed(box):
                return 1
            best = math.inf
            for axis, values in enumerate(box if depth else ()):
                for sides in splits(axis, values):
                    boxes = [(*box[:axis], side, *box[axis + 1 :]) for side in sides]
                    best = min(best, sum(fewest(each, depth - 1) for each in boxes))
            return best

        whole = tuple(tuple(range(size)) for size in table.shape)
        self.leaves_within = lambda depth: fewest(whole, depth)
        self.leaves = self.leaves_within(math.inf)
        self.depth = next(d for d in itertools.count() if self.leaves_within(d) < math.inf)
        self.leaves_at_depth = self.leaves_within(self.depth)


def rows_at_thresholds(model, X, random):
    """Rows of X with one value put on a threshold of the model, or on a float beside it."""
    rows = []
    for estimator in model.estimators_:
        for feature, threshold in zip(
            estimator.tree_.feature, estimator.tree_.threshold, strict=True
        ):
            if feature < 0 or not np.isfinite(threshold):
                continue
            single = np.float32(threshold)
            singles = [float(np.nextafter(single, np.float32(to))) for to in (-np.inf, np.inf)]
            centres = [threshold, float(single), *singles]
            centres += [(float(single) + beside) / 2 for beside in singles]
            for centre in centres:
                for value in (np.nextafter(centre, -np.inf), centre, np.nextafter(centre, np.inf)):
                    row = np.array([random.choice(column) for column in X.T])
                    row[feature] = value
                    rows.append(row)
    return np.vstack([X, *rows])
