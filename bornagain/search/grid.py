"""The forest on its grid of cells, where every test is an integer comparison."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF, Nodes, end_to_end, joined_codes
from bornagain.model.outputs import tested_features
from bornagain.model.region import Region, Span
from bornagain.model.splits import Codes, FlatForest, as_chain, number_sets
from bornagain.runtime.budget import Budget
from bornagain.runtime.jit import i64, inner
from bornagain.search.groups import Groups, grouped

MAX_CUTS = 2**16 - 1
_MOST_SETS = 2**13  # of one feature's values. The search may visit every one.

_NODES_AT_ONCE = 20_000


class Choice(NamedTuple):
    """A one-hot feature of over two values, each of which has a cut. Those that the forest tests
    start at `first`, and the others come just before.

    With `any_set`, the values are groups of native categories, and all count as tested. Before them
    comes a cut for each set of them that lacks the last, in the order of its bits.
    """

    first: int
    n_tested: int
    n_untested: int
    any_set: bool = False

    @property
    def n_sets(self) -> int:
        return (self.n_untested + 1) << self.n_tested


class FixedScores(NamedTuple):
    """Scores in fixed point, so that bounds on their sums do not depend on the order of adding."""

    scores: np.ndarray  # (forest nodes, classes) int64
    base: np.ndarray
    tolerance: int
    last_wins: bool


class GridForest(NamedTuple):
    """The trees with numbered hyperplanes, called cuts, for tests.

    An axis is a numeric or ordered feature, or one column of a one-hot feature. Its cuts are
    numbered consecutively, upwards. A cell's coordinate on an axis is the number of the first cut
    above it, so it goes `low` at a node if `cell[axis[cut]] <= cut`.

    Leaves have a cut of LEAF, and keep their index in `Forest.flat`. Children can be shared.
    """

    cut: np.ndarray
    low: np.ndarray
    high: np.ndarray
    roots: np.ndarray
    axis: np.ndarray  # per cut


class Splits(NamedTuple):
    """A tree on the grid, in preorder: each node's cut, or `~class` at a leaf, and right child."""

    cut: np.ndarray
    right: np.ndarray


@dataclass(frozen=True, eq=False)
class Grid:
    """A forest on a region's grid, with the real test that each cut stands for.

    The `wide` features have too many values to be `choices`. Their columns count as independent,
    so the search's trees are identical, but its lower bounds are not those of the real problem.

    `forest` and the tests are on the `groups` of categories. Some cuts test a set, in `codes`.
    """

    forest: Forest
    trees: GridForest
    feature: np.ndarray
    threshold: np.ndarray
    missing_left: np.ndarray
    choices: tuple[Choice, ...]
    wide: tuple[str, ...]
    groups: Groups
    codes: dict[int, Codes]

    @property
    def n_cuts(self) -> int:
        return len(self.feature)

    @property
    def axis_starts(self) -> np.ndarray:
        """Each axis's first cut, and last of all the number of cuts."""
        return np.append(np.unique(self.trees.axis, return_index=True)[1], self.n_cuts)

    @property
    def n_labels(self) -> int:
        """How many different tests the diagram's nodes can have."""
        return self.n_cuts + sum(choice.n_sets for choice in self.choices)

    def fixed_scores(self) -> FixedScores:
        scoring = self.forest.scoring
        scale = 2.0 ** (59 - math.frexp(max(self.forest.magnitude, scoring.tolerance, 1e-200))[1])
        return FixedScores(
            np.rint(scoring.scores * scale).astype(np.int64),
            np.rint(scoring.base * scale).astype(np.int64),
            math.ceil(scoring.tolerance * scale),
            scoring.last_wins,
        )

    def tree(self, splits: Splits) -> tuple[Nodes, np.ndarray]:
        """The nodes, with their cuts' tests, and the leaves' classes."""
        is_leaf = splits.cut < 0
        cut = np.where(is_leaf, self.n_cuts, splits.cut)
        on_sets = self.codes and np.isin(cut, list(self.codes)).any()
        nodes = Nodes(
            np.append(self.feature, LEAF).astype(np.int32)[cut],
            np.append(self.threshold, 0.0)[cut],
            np.append(self.missing_left, False)[cut],
            np.where(is_leaf, LEAF, splits.right).astype(np.int32),
            np.array(list(map(self.codes.get, cut.tolist())), object) if on_sets else None,
        )
        return nodes, np.where(is_leaf, ~splits.cut, LEAF).astype(np.int32)


def make_grid(forest: Forest, region: Region, budget: Budget) -> Grid | None:
    """Simplify a forest to `region` and number its hyperplanes. None if the budget ends first.

    The features that move the scores most come first, because they settle the vote soonest.
    """
    members = tuple(takewhile(lambda _: not budget.spent(), simplified(forest.members, region)))
    if len(members) < forest.n_trees:
        return None
    forest, groups = grouped(replace(forest, members=members), region)
    return in_order(forest, groups, tested_features(forest), budget)


def in_order(forest: Forest, groups: Groups, features: list[int], budget: Budget) -> Grid | None:
    """The grid of a simplified and grouped forest, given the features that it tests."""
    builder = _Builder(forest, groups.grouped)
    for index in features:
        if budget.spent():
            return None
        builder.add_feature(index, groups.grouped.spans[index])
    return builder.grid(groups)


def _in_short(forest: Forest, region: Region) -> tuple[FlatForest, np.ndarray]:
    """The forest with a chain for each set that is written out, and each node's left child.

    A chain starts in its split's place. Its other links come after all trees, and share children.
    """
    flat, codes = forest.flat, joined_codes([member.nodes for member in forest.members])
    left = np.arange(1, len(flat.feature) + 1, dtype=np.int32)
    if codes is None:
        return flat, left
    columns = (flat.feature, flat.threshold, flat.missing_left, left, flat.right)
    nodes = list(zip(*(column.tolist() for column in columns), strict=True))
    for node in np.flatnonzero(codes).tolist():
        index, _, missing_left, *children = nodes[node]
        among = sorted(region.spans[index].codes or ())
        links = list(zip(*as_chain(region.domain.features[index], codes[node], among), strict=True))
        after = children[bool(links[-1][1])]
        for threshold, inside in reversed(links):
            nodes.append((index, threshold, inside == missing_left, children[not inside], after))
            after = len(nodes) - 1
        nodes[node] = nodes.pop()
    feature, threshold, missing_left, left, right = (
        np.array(values, column.dtype)
        for values, column in zip(zip(*nodes, strict=True), columns, strict=True)
    )
    sets = number_sets(forest.domain, feature, threshold, None)
    return FlatForest(feature, threshold, missing_left, right, flat.roots, *sets), left


class _Builder:
    def __init__(self, forest: Forest, region: Region) -> None:
        self.forest = forest
        self.flat, self.low = _in_short(forest, region)
        flat = self.flat
        self.cut = np.full(len(flat.feature), LEAF, np.int32)
        self.high = flat.right.copy()
        self.by_feature = np.argsort(flat.feature, kind="stable")
        self.sorted_features = flat.feature[self.by_feature]
        self.moved: list[np.ndarray] = []  # rows of cut, low and high for nodes added at the end
        self.n_nodes = len(flat.feature)
        self.cuts: list[tuple[int, float, bool, int]] = []  # feature, threshold, missing_left, axis
        self.choices: list[Choice] = []
        self.wide: list[str] = []
        self.codes: dict[int, Codes] = {}

    def add_feature(self, index: int, span: Span) -> None:
        flat, feature = self.flat, self.forest.domain.features[index]
        nodes = self.by_feature[slice(*np.searchsorted(self.sorted_features, [index, index + 1]))]
        threshold, missing_left = flat.threshold[nodes], flat.missing_left[nodes]
        values = Span(span.low, span.high, False, span.codes)
        parts_values = np.logical_and(*flat.reaches(nodes, values))
        if span.codes is not None:
            threshold = self._canonical(nodes, threshold, sorted(span.codes), index, span.missing)
        thresholds = np.unique(threshold[parts_values])
        rank = thresholds.searchsorted(threshold[parts_values])

        # On the grid a missing value lies below all numbers, and equals no category.
        missing_low = not feature.unordered
        detour = span.missing & parts_values & (missing_left != missing_low)
        asks_missing = bool(detour.any() or not parts_values.all())
        if feature.unordered and feature.native and feature.n_codes > 2:
            thresholds, rank = np.arange(float(feature.n_codes)), threshold.astype(np.int64)
            self._add_sets(index, feature.n_codes)
        elif feature.unordered:
            self._add_choice(index, span, thresholds.tolist(), asks_missing)
        missing_cut, axis = len(self.cuts), self._next_axis
        if asks_missing:
            self.cuts.append((index, -math.inf, True, axis))
        self.cut[nodes[parts_values]] = len(self.cuts) + rank
        for value in thresholds.tolist():
            axis += feature.unordered and len(self.cuts) > missing_cut
            self.cuts.append((index, value, missing_low, axis))

        self.cut[nodes[~parts_values]] = missing_cut
        if asks_missing:
            self._swap(nodes[~parts_values & ~missing_left])
            self._ask_missing_first(nodes[detour], missing_cut, missing_left[detour])

    @property
    def _next_axis(self) -> int:
        return self.cuts[-1][3] + 1 if self.cuts else 0

    def _add_sets(self, index: int, n_groups: int) -> None:
        for bits in range(1, 2 ** (n_groups - 1) - 1):
            self.codes[len(self.cuts)] = frozenset(at for at in range(n_groups) if bits >> at & 1)
            self.cuts.append((index, -math.inf, False, self._next_axis))
        self.choices.append(Choice(len(self.cuts), n_groups, 0, any_set=True))

    def _add_choice(self, index: int, span: Span, codes: list[float], asks_missing: bool) -> None:
        """Add cuts for the values that are not tested: a smallest tree may ask for those too."""
        untested = [(float(code), False) for code in sorted({*(span.codes or ())} - {*codes})]
        untested += [(-math.inf, True)] * (span.missing and not asks_missing)
        choice = Choice(len(self.cuts) + len(untested), len(codes) + asks_missing, len(untested))
        if choice.n_tested + choice.n_untested <= 2:
            return
        spare = MAX_CUTS // 2 - sum(other.n_sets for other in self.choices)
        if choice.n_sets > min(_MOST_SETS, spare):
            self.wide.append(self.forest.domain.names[index])
            return
        self.choices.append(choice)
        for test in untested:
            self.cuts.append((index, *test, self._next_axis))

    def _canonical(
        self, nodes: np.ndarray, threshold: np.ndarray, codes: list[int], index: int, missing: bool
    ) -> np.ndarray:
        """One threshold for all tests that part the categories alike."""
        if not codes:
            return threshold
        if not self.forest.domain.features[index].unordered:
            return np.array(codes, float)[np.searchsorted(codes, threshold, "right") - 1]
        if len(codes) == 2 and not missing:
            self._swap(nodes[threshold == codes[1]])
            return np.full(len(nodes), float(codes[0]))
        return threshold

    def _swap(self, nodes: np.ndarray) -> None:
        self.low[nodes], self.high[nodes] = self.high[nodes], self.low[nodes]

    def _ask_missing_first(self, nodes: np.ndarray, missing_cut: int, left: np.ndarray) -> None:
        """Put "is missing?" in front of tests that send a missing value against the grid."""
        self.moved.append(np.array([self.cut[nodes], self.low[nodes], self.high[nodes]]))
        self.cut[nodes] = missing_cut
        self.low[nodes] = np.where(left, self.low[nodes], self.high[nodes])
        self.high[nodes] = self.n_nodes + np.arange(len(nodes))
        self.n_nodes += len(nodes)

    def grid(self, groups: Groups) -> Grid:
        cut, low, high = np.hstack([np.array([self.cut, self.low, self.high]), *self.moved])
        feature, threshold, missing_left, axis = np.array(self.cuts, float).reshape(-1, 4).T
        trees = GridForest(cut, low, high, self.forest.flat.roots, axis.astype(np.int32))
        tests = feature.astype(int), threshold, missing_left.astype(bool)
        return Grid(
            self.forest, trees, *tests, tuple(self.choices), tuple(self.wide), groups, self.codes
        )


@inner
def may_beat(fixed: FixedScores, rival: int, best_case: int, label: int, worst_case: int) -> bool:
    """Whether `rival`, scoring at most `best_case`, may win against `label`'s `worst_case`."""
    if worst_case == best_case and fixed.tolerance == 0:
        return (rival > label) == fixed.last_wins
    return worst_case - best_case <= fixed.tolerance


@inner
def sure_winner(fixed: FixedScores, least: np.ndarray, most: np.ndarray) -> int:
    """The class that wins for all totals between `least` and `most`, or -1 if that is open."""
    label = i64(0)
    for rival in range(1, len(least)):
        if least[rival] > least[label] or (fixed.last_wins and least[rival] == least[label]):
            label = rival
    for rival in range(len(least)):
        if rival != label and may_beat(fixed, rival, most[rival], label, least[label]):
            return -1
    return label


def simplified(members: Sequence[Member], region: Region) -> Iterator[Member]:
    """`Member.simplified` of each. Small trees go together, as numpy's cost is in its calls."""
    first = n_nodes = 0
    for last, member in enumerate(members, 1):
        n_nodes += len(member.nodes)
        if n_nodes >= _NODES_AT_ONCE or last == len(members):
            yield from _together(members[first:last], region)
            first, n_nodes = last, 0


def _together(members: Sequence[Member], region: Region) -> Iterator[Member]:
    nodes = end_to_end([member.nodes for member in members])
    scores = np.concatenate([member.scores for member in members])
    nodes, reached = nodes.bypass(*nodes.reaches(region))
    nodes, kept = nodes.merged(scores[reached])
    kept = reached[kept]
    roots = np.searchsorted(kept, np.cumsum([0, *(len(member.nodes) for member in members)]))
    for root, end in pairwise(roots.tolist()):
        yield Member(nodes.subtree(root, end), scores[kept[root:end]])
