"""What a split means. Every other part asks here.

A number goes left if it is at most the threshold. A category goes left if it is in the split's
set. A missing value goes left if `missing_left`, so "is missing" is a split that nothing else
passes: a threshold of -inf.

The commonest sets are stored in short, as a threshold: the category with that code, or for an
ordered feature all those up to it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bornagain.model.features import Domain, Feature
from bornagain.model.region import Span
from bornagain.runtime.jit import inner

NO_SET = -1
WORD = 64

Codes = frozenset[int]


class Split(NamedTuple):
    """One test of a feature. `codes` is its set of categories, or None for a number."""

    threshold: float
    missing_left: bool
    codes: Codes | None = None

    @classmethod
    def of(
        cls, feature: Feature, threshold: float, missing_left: bool, codes: Codes | None = None
    ) -> "Split":
        """The split that a node stores, with a set in short written out."""
        if feature.categories and codes is None:
            codes = frozenset(_set_in_short(feature, threshold))
        return cls(float(threshold), bool(missing_left), codes)

    def sides(self, span: Span) -> tuple[Span, Span]:
        """The values of a span that go left, and those that go right. Either may be empty."""
        left, right = span.missing and self.missing_left, span.missing and not self.missing_left
        if span.codes is None or self.codes is None:
            above = math.nextafter(self.threshold, math.inf)
            return (
                Span(span.low, min(span.high, self.threshold), left),
                Span(max(span.low, above), span.high, right),
            )
        return (
            Span(missing=left, codes=span.codes & self.codes),
            Span(missing=right, codes=span.codes - self.codes),
        )


class FlatForest(NamedTuple):
    """Trees' `Nodes` end to end, for kernels and arrays. `right` and `roots` index the whole.

    `set` is NO_SET, or for a split on a category its row of `sets`, which has a bit per code.
    """

    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray
    right: np.ndarray
    roots: np.ndarray
    set: np.ndarray  # int32
    sets: np.ndarray  # (distinct sets, words) uint64

    def split(self, node: int) -> Split:
        codes = None if self.set[node] == NO_SET else codes_of(self.sets[self.set[node]])
        return Split(float(self.threshold[node]), bool(self.missing_left[node]), codes)

    def passes(self, nodes: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Whether each encoded value goes left at its node."""
        missing = np.isnan(values)
        passes = values <= self.threshold[nodes]
        if len(self.sets):
            at = np.flatnonzero((self.set[nodes] != NO_SET) & ~missing)
            word, bit = np.divmod(values[at].astype(np.uint64), np.uint64(WORD))
            passes[at] = self.sets[self.set[nodes[at]], word] >> bit & np.uint64(1)
        return np.where(missing, self.missing_left[nodes], passes)

    def reaches(self, nodes: np.ndarray, span: Span) -> tuple[np.ndarray, np.ndarray]:
        """For nodes of one feature, whether some value of a span goes left, and some right."""
        if span.codes is None:
            threshold = self.threshold[nodes]
            left = (span.low <= threshold) & span.has_values
            right = (span.high > threshold) & span.has_values
        else:
            used, which = np.unique(self.set[nodes], return_inverse=True)
            sets, allowed = self.sets[used], bits_of(span.codes, self.sets.shape[1])
            left, right = (allowed & sets).any(axis=1)[which], (allowed & ~sets).any(axis=1)[which]
        missing_left = self.missing_left[nodes]
        return left | (missing_left & span.missing), right | (~missing_left & span.missing)


@inner
def goes_left(forest: FlatForest, node: int, value: float) -> bool:
    """`FlatForest.passes` for one value, in a kernel."""
    if np.isnan(value):
        return bool(forest.missing_left[node])
    if forest.set[node] == NO_SET:
        return bool(value <= forest.threshold[node])
    return has_code(forest.sets, forest.set[node], int(value))


@inner
def has_code(sets: np.ndarray, row: int, code: int) -> bool:
    return bool(sets[row, code // WORD] >> np.uint64(code % WORD) & np.uint64(1))


def number_sets(
    domain: Domain, feature: np.ndarray, threshold: np.ndarray, codes: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The `set` and `sets` of a `FlatForest`, from what its nodes store."""
    sizes = [each.n_codes for each in domain.features]
    words, numbers = max(1, -(-max(sizes) // WORD)), np.full(len(feature), NO_SET, np.int32)
    if not any(sizes):
        return numbers, np.empty((0, words), np.uint64)
    rows: dict[bytes, int] = {}

    def number(members: Codes | range) -> int:
        return rows.setdefault(bits_of(members, words).tobytes(), len(rows))

    on_categories = np.flatnonzero(np.append(sizes, 0)[feature])
    for index in np.unique(feature[on_categories]):
        at = on_categories[feature[on_categories] == index]
        cuts, which = np.unique(threshold[at], return_inverse=True)
        in_short = [number(_set_in_short(domain.features[index], cut)) for cut in cuts.tolist()]
        numbers[at] = np.array(in_short)[which]
    if codes is not None:
        written_out = {members: number(members) for members in dict.fromkeys(codes) if members}
        at = np.flatnonzero(codes)
        numbers[at] = [written_out[members] for members in codes[at]]
    return numbers, np.frombuffer(b"".join(rows), np.uint64).reshape(-1, words).copy()


def bits_of(codes: Codes | range, words: int) -> np.ndarray:
    members = np.zeros(words * WORD, bool)
    members[list(codes)] = True
    return np.packbits(members, bitorder="little").view(np.uint64)


def codes_of(bits: np.ndarray) -> Codes:
    return frozenset(np.flatnonzero(np.unpackbits(bits.view(np.uint8), bitorder="little")).tolist())


def stored(feature: Feature, codes: Codes) -> tuple[float, Codes | None]:
    """The threshold and the codes that a node stores for a set: in short, if it has such a form."""
    threshold = float(max(codes, default=-math.inf))
    in_short = codes == frozenset(_set_in_short(feature, threshold))
    return (threshold, None) if in_short else (-math.inf, codes)


def as_chain(
    feature: Feature, codes: Codes, among: Sequence[int] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """A set as a chain of splits in short: their thresholds, and whether each exits into the set.

    A category that passes a link exits there. One that passes none takes the side that the last
    link does not. So {0, 1, 4} of five ordered categories is: at most 1, in; at most 3, out.
    The chain is right for the sorted codes `among`, by default all.
    """
    possible = np.array(range(feature.n_codes) if among is None else among)
    inside = np.isin(possible, list(codes))
    if feature.ordered:
        links = np.flatnonzero(inside[:-1] != inside[1:])
    else:
        links = np.flatnonzero(inside != (2 * inside.sum() > len(inside)))
    if not len(links):
        return np.array([-np.inf]), np.array([not inside.any()])
    return possible[links].astype(np.float64), inside[links]


def _set_in_short(feature: Feature, threshold: float) -> range:
    if feature.ordered:
        return range(math.floor(min(max(threshold, -1), feature.n_codes - 1)) + 1)
    is_code = 0 <= threshold < feature.n_codes and threshold % 1 == 0
    return range(int(threshold), int(threshold) + 1) if is_code else range(0)
