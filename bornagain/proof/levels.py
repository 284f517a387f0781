"""Each feature's values, divided into levels: intervals in which no split changes its answer."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.splits import NO_SET

N_MARKS = 63
SPLIT = np.dtype(
    [
        ("feature", np.int32),
        ("cut", np.int32),  # the first level that goes right, or ~row of `sets` for a category
        ("right", np.int32),
        ("missing_left", np.bool_),
    ],
    align=True,
)


class LevelForest(NamedTuple):
    """The forest for kernels. Levels are numbered through all features, from `start[feature]`.

    A feature's last level is its missing value.
    """

    nodes: np.ndarray
    roots: np.ndarray
    sets: np.ndarray
    asked: np.ndarray  # per node: the bit `feature % N_MARKS` of each split above it
    scores: np.ndarray
    base: np.ndarray
    start: np.ndarray
    is_category: np.ndarray


class Levels:
    """A forest's levels, divided further at the bounds of `within`.

    A region is then a mask with one entry per level, and a row is one level per feature.
    """

    def __init__(self, forest: Forest, within: Region) -> None:
        self.domain = within.domain
        self.cuts = [
            np.arange(feature.n_codes - 1.0) if feature.categories else _with_bounds(cuts, span)
            for feature, cuts, span in zip(
                self.domain.features, forest.hyperplanes(), within.spans, strict=True
            )
        ]
        self.start = np.cumsum([0, *(len(cuts) + 2 for cuts in self.cuts)])
        self.parts = [slice(*ends) for ends in pairwise(self.start.tolist())]
        self.trees = self._trees(forest)

    def of_rows(self, rows: np.ndarray) -> np.ndarray:
        levels = np.empty(rows.shape, np.int32)
        for index, (cuts, values) in enumerate(zip(self.cuts, rows.T, strict=True)):
            place = np.where(np.isnan(values), len(cuts) + 1, np.searchsorted(cuts, values))
            levels[:, index] = self.start[index] + place
        return levels

    def mask(self, region: Region) -> np.ndarray:
        """The levels that a region touches."""
        mask = np.zeros(self.start[-1], bool)
        for cuts, part, span in zip(self.cuts, self.parts, region.spans, strict=True):
            if span.codes is not None:
                mask[part][list(span.codes)] = True
            elif span.has_values:
                low, high = np.searchsorted(cuts, [span.low, span.high])
                mask[part][low : high + 1] = True
            mask[part][-1] = span.missing
        return mask

    def region(self, mask: np.ndarray) -> Region:
        return Region(self.domain, tuple(self.span(i, mask) for i in range(len(self.domain))))

    def span(self, index: int, mask: np.ndarray) -> Span:
        cuts, own = self.cuts[index], mask[self.parts[index]]
        held, missing = np.flatnonzero(own[:-1]), bool(own[-1])
        if self.domain.features[index].categories:
            return Span(missing=missing, codes=frozenset(held.tolist()))
        if not len(held):
            return Span(LARGEST, -LARGEST, missing)
        low = float(np.nextafter(cuts[held[0] - 1], np.inf)) if held[0] else -LARGEST
        return Span(low, float(cuts[held[-1]]) if held[-1] < len(cuts) else LARGEST, missing)

    def _trees(self, forest: Forest) -> LevelForest:
        flat = forest.flat
        nodes = np.zeros(len(flat.feature), SPLIT)
        nodes["feature"], nodes["right"] = flat.feature, flat.right
        nodes["missing_left"] = flat.missing_left
        order = np.argsort(flat.feature, kind="stable")
        firsts = np.searchsorted(flat.feature[order], np.arange(len(self.cuts)))
        for index, at in enumerate(np.split(order, firsts)[1:]):
            place = np.searchsorted(
                np.append(self.cuts[index], LARGEST), flat.threshold[at], "right"
            )
            nodes["cut"][at] = np.where(
                flat.set[at] == NO_SET, self.start[index] + place, ~flat.set[at]
            )
        asked, tier = np.zeros(len(nodes), np.int64), flat.roots
        while len(tier := tier[flat.feature[tier] != LEAF]):
            below = asked[tier] | 1 << flat.feature[tier].astype(np.int64) % N_MARKS
            tier = np.append(tier + 1, flat.right[tier])
            asked[tier] = np.tile(below, 2)
        is_category = np.array([bool(feature.categories) for feature in self.domain.features])
        scores, base = forest.scoring.scores, forest.scoring.base
        return LevelForest(
            nodes, flat.roots, flat.sets, asked, scores, base, self.start, is_category
        )


def _with_bounds(cuts: np.ndarray, span: Span) -> np.ndarray:
    bounds = [np.nextafter(span.low, -LARGEST), span.high] if span.has_values else []
    return np.union1d(cuts, [bound for bound in bounds if abs(bound) < LARGEST])
