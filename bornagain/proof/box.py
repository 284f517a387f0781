"""A region in the form that kernels use: intervals and bit sets, which are narrowed in place."""

from typing import NamedTuple

import numpy as np

from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.splits import NO_SET, WORD, FlatForest, bits_of, codes_of
from bornagain.runtime.jit import inner

SIDE = np.dtype(
    [
        ("low", np.float64),  # inclusive, like `high`. An empty range is from inf to -inf.
        ("high", np.float64),
        ("n_words", np.int32),  # of `allowed`; 0 for a number
        ("missing", np.bool_),
    ],
    align=True,
)


class Box(NamedTuple):
    """`sides` has an entry per feature, and `allowed` a bit for each category that is left.

    `earlier` is a stack of former rows of `allowed`, from which `restore` undoes a `narrow`.
    """

    sides: np.ndarray
    allowed: np.ndarray  # (features, words) uint64
    earlier: np.ndarray

    @classmethod
    def of(cls, region: Region, words: int) -> "Box":
        sides, allowed = [], np.zeros((len(region.spans), words), np.uint64)
        for index, (feature, span) in enumerate(
            zip(region.domain.features, region.spans, strict=True)
        ):
            ends = (span.low, span.high) if span.has_values else (np.inf, -np.inf)
            sides.append((*ends, -(-feature.n_codes // WORD), span.missing))
            if span.codes:
                allowed[index] = bits_of(span.codes, words)
        # Each narrowing on the stack has removed a category or a missing value.
        height = 1 + sum(len(span.codes) + 1 for span in region.spans if span.codes is not None)
        return cls(np.array(sides, SIDE), allowed, np.empty((height, words), np.uint64))

    def region(self, outer: Region) -> Region:
        spans = [
            Span(missing=missing, codes=codes_of(bits))
            if n_words
            else Span(min(low, LARGEST), max(high, -LARGEST), missing)
            for (low, high, n_words, missing), bits in zip(
                self.sides.tolist(), self.allowed, strict=True
            )
        ]
        return Region(outer.domain, tuple(spans))


@inner
def ways(box: Box, splits: FlatForest, node: int) -> tuple[bool, bool]:
    """Whether some row of the region goes left at a split, and whether some goes right."""
    feature = splits.feature[node]
    side = box.sides[feature]
    if side.n_words == 0:
        left, right = side.low <= splits.threshold[node], side.high > splits.threshold[node]
    else:
        left = right = False
        for word in range(side.n_words):
            allowed, members = box.allowed[feature, word], splits.sets[splits.set[node], word]
            left |= allowed & members != 0
            right |= allowed & ~members != 0
    if side.missing:
        return left or splits.missing_left[node], right or not splits.missing_left[node]
    return left, right


@inner
def narrow(box: Box, splits: FlatForest, node: int, left: bool, height: int) -> int:
    """Keep one side of a split that divides the region. Returns the new height of `earlier`."""
    feature = splits.feature[node]
    side = box.sides[feature]
    side.missing = side.missing and splits.missing_left[node] == left
    if splits.set[node] != NO_SET:
        for word in range(side.n_words):
            members = splits.sets[splits.set[node], word]
            box.earlier[height, word] = box.allowed[feature, word]
            box.allowed[feature, word] &= members if left else ~members
        return height + 1
    if left:
        side.high = min(side.high, splits.threshold[node])
    elif splits.threshold[node] < LARGEST:
        side.low = max(side.low, np.nextafter(splits.threshold[node], np.inf))
    else:
        side.low = np.inf
    if side.low > side.high:
        side.low, side.high = np.inf, -np.inf
    return height


@inner
def restore(box: Box, feature: int, was: tuple[float, float, bool], height: int) -> None:
    """Undo the `narrow` that was called with `height`. `was` holds low, high and missing."""
    side = box.sides[feature]
    side.low, side.high, side.missing = was
    for word in range(side.n_words):
        box.allowed[feature, word] = box.earlier[height, word]
