"""Rewrite trees that test columns into trees that test the features behind those columns."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF, Nodes, flatten, joined_codes
from bornagain.model.region import LARGEST
from bornagain.model.splits import FlatForest
from bornagain.readers.blanks import with_blanks
from bornagain.readers.chains import Tests, chains, moved, on_a_set
from bornagain.readers.columns import Column
from bornagain.readers.limits import MOST, SizeCounter
from bornagain.readers.rounding import with_rounding_steps
from bornagain.runtime.budget import checkpoint
from bornagain.runtime.errors import BornAgainError

_Values = tuple[float, float, bool]  # those above one number and up to another, and missing ones
_ANY: _Values = (-math.inf, math.inf, True)
_NONE = -1

# A feature (LEAF, or None for one of categories), threshold, missing_left, and two next links.
Link = tuple[int | None, float, bool, int, int]


def on_features(
    forest: Forest,
    columns: Sequence[Column | int],
    domain: Domain,
    routes_missing: tuple[bool, ...],
) -> Forest:
    """The forest that decides rows of `domain` as `forest` decides their `columns`.

    A number in place of a column is a feature whose tests stay as they are.
    """
    columns, domain, routes_missing = with_blanks(columns, domain, routes_missing)
    trees = [member.nodes for member in forest.members]
    # The sets of a column hold its own numbers, which are no codes of any domain yet.
    codes = joined_codes(trees)
    bare = [replace(nodes, codes=None) for nodes in trees]
    flat = forest.flat if codes is None else flatten(bare, forest.domain)
    plan, by_column = _Plan(flat, codes), _sorted_by_column(flat, len(columns))
    starts = np.searchsorted(flat.feature[by_column], np.arange(len(columns)))
    for column, at in zip(columns, np.split(by_column, starts)[1:], strict=True):
        if isinstance(column, Column) and len(at):
            plan.replace_tests(at, column, domain.features[column.feature])
    tests = Tests(*map(np.concatenate, zip(*plan.tests, strict=True)))
    sources = np.array([c if isinstance(c, int) else c.feature for c in columns] + [LEAF])
    members, n_nodes = [], 0
    for root, member in zip(flat.roots, forest.members, strict=True):
        part = slice(root, root + len(member.nodes))
        checkpoint()
        if (plan.length[part] == 1).all():
            nodes, origin = _with_sides_swapped(member.nodes, tests, plan.start[part], sources)
        else:
            chained = _Chained(member.nodes, tests, plan.start[part], plan.length[part])
            nodes, origin = chained.tree(sources, domain, MOST["nodes"] - n_nodes)
        SizeCounter(len(forest.classes)).add(n_nodes := n_nodes + len(nodes))
        members.append(Member(nodes, member.scores[origin]))
    return replace(forest, domain=domain, members=tuple(members), routes_missing=routes_missing)


def _sorted_by_column(flat: FlatForest, n_columns: int) -> np.ndarray:
    # NumPy sorts 16-bit integers by radix, which is several times as fast.
    return np.argsort(flat.feature.astype(np.int16 if n_columns < 2**15 else int), kind="stable")


class _Plan:
    """Each node's chain, as a `start` and `length` in the joined `tests`: at first its own test."""

    def __init__(self, flat: FlatForest, codes: np.ndarray | None) -> None:
        self.flat, self.n_tests = flat, len(flat.feature)
        codes = np.full(self.n_tests, None) if codes is None else codes
        self.tests = [Tests(flat.threshold, flat.missing_left, np.ones(self.n_tests, bool), codes)]
        self.start, self.length = np.arange(self.n_tests), np.ones(self.n_tests, np.int64)
        self.room = MOST["nodes"] - self.n_tests

    def replace_tests(self, at: np.ndarray, column: Column, feature: Feature) -> None:
        has_set = self.tests[0].codes[at].astype(bool)
        if has_set.any():
            self._replace_sets(at[has_set], column, feature)
            at = at[~has_set]
        threshold, missing_left = self.flat.threshold[at], self.flat.missing_left[at]
        column = column if feature.categories else with_rounding_steps(column, threshold)
        if not feature.categories and len(column.pieces) == 1:
            if column.steps:
                self.start[at] = self._add(moved(column, threshold, missing_left)) + np.arange(
                    len(at)
                )
            return
        for side in (False, True):
            nodes = at[missing_left == side]
            cuts, which, uses = np.unique(
                threshold[missing_left == side], return_inverse=True, return_counts=True
            )
            starts, lengths = np.zeros((2, len(cuts)), np.int64)
            for index, chain in enumerate(chains(column, feature, cuts, np.full(len(cuts), side))):
                starts[index], lengths[index] = self._add(chain), len(chain.threshold)
                self.room = room_left(self.room, (lengths[index] - 1) * uses[index])
            self.start[nodes], self.length[nodes] = starts[which], lengths[which]

    def _replace_sets(self, at: np.ndarray, column: Column, feature: Feature) -> None:
        if not feature.categories:
            raise BornAgainError(
                f"The model takes a column that is made from the number {feature.name!r} for a "
                "category, which cannot be converted. Do not mark that column as categorical."
            )
        values, starts = column.values(np.array(feature.values, object)), {}
        for node in at.tolist():
            test = self.tests[0].codes[node], bool(self.flat.missing_left[node])
            if test not in starts:
                checkpoint()
                starts[test] = self._add(on_a_set(column, feature, values, *test))
            self.start[node] = starts[test]

    def _add(self, tests: Tests) -> int:
        start, self.n_tests = self.n_tests, self.n_tests + len(tests.threshold)
        self.tests.append(tests)
        return start


def _with_sides_swapped(
    nodes: Nodes, tests: Tests, start: np.ndarray, sources: np.ndarray
) -> tuple[Nodes, np.ndarray]:
    """As `_Chained.tree` where each chain is one test, so that only children change sides."""
    size, exits_left = len(nodes), tests.exits_left[start]
    turned = np.flatnonzero(~exits_left & ~nodes.is_leaf)
    first, middle, end = turned + 1, nodes.right[turned], nodes.end[turned]
    # In preorder, the left subtree moves back by the size of the right one, and that moves forward.
    edges = ((first, end - middle), (middle, first - end), (end, middle - first))
    shifts = sum(np.bincount(at, step, size + 1) for at, step in edges)
    position = np.arange(size) + np.cumsum(shifts)[:-1].astype(np.int64)
    origin = np.empty(size, np.int64)
    origin[position] = np.arange(size)
    at, is_split = start[origin], ~nodes.is_leaf[origin]
    right = position[np.where(exits_left, nodes.right, nodes.left)[origin]]
    threshold = np.where(is_split, np.minimum(tests.threshold[at], LARGEST), 0.0)
    codes = tests.codes[at]
    has_set = codes.astype(bool)
    rewritten = Nodes(
        sources[nodes.feature[origin]].astype(np.int32),
        np.where(has_set, -np.inf, threshold),
        tests.missing_left[at] & is_split,
        np.where(is_split, right, LEAF).astype(np.int32),
        codes if has_set.any() else None,
    )
    return rewritten, origin


class _Chained:
    """A tree with a chain in place of each test. Its links share the subtrees that they exit to."""

    def __init__(self, nodes: Nodes, tests: Tests, start: np.ndarray, length: np.ndarray) -> None:
        self.nodes, self.origin = nodes, np.repeat(np.arange(len(nodes)), length)
        links, first = np.arange(len(self.origin)), np.cumsum(length) - length
        place = links - first[self.origin]
        self.tests = Tests(*(array[start[self.origin] + place] for array in tests))
        left, right = first[nodes.left[self.origin]], first[nodes.right[self.origin]]
        other = np.where(self.tests.exits_left, right, left)
        self.left = np.where(self.tests.exits_left, left, right)
        self.right = np.where(place == length[self.origin] - 1, other, links + 1)

    def tree(self, sources: np.ndarray, domain: Domain, room: int) -> tuple[Nodes, np.ndarray]:
        """The tree in which each exit has its own copy, and the old node behind each new one."""
        feature, tests = sources[self.nodes.feature[self.origin]], self.tests
        numeric = np.array([not each.categories for each in domain.features] + [True])[feature]
        parts = (tests.threshold, tests.missing_left, self.left, self.right)
        links = zip(
            np.where(numeric, feature, np.array(None)), *(p.tolist() for p in parts), strict=True
        )
        copies, right = unfolded(list(links), room)
        nodes, order = Nodes.checked(
            left=np.where(right == LEAF, LEAF, np.arange(len(copies)) + 1),
            right=right,
            feature=feature[copies],
            threshold=tests.threshold[copies],
            missing_left=tests.missing_left[copies],
            codes=tests.codes[copies] if tests.codes.any() else None,
            n_features=len(domain),
            place="A tree, once it is written in the original columns",
        )
        return nodes, self.origin[copies][order]


def unfolded(links: list[Link], room: int) -> tuple[np.ndarray, np.ndarray]:
    """The tree from the first link on, in preorder: each node's link, and its right child."""
    copies: list[int] = []
    right_child: list[int] = []
    possible: dict[int | None, _Values] = {}
    # Each entry sets a feature's values, and then visits a link as the right child of a node.
    pending: list[tuple[int | None, _Values, int, int]] = [(None, _ANY, 0, _NONE)]
    while pending:
        feature, possible[feature], link, parent = pending.pop()
        if parent != _NONE:
            right_child[parent] = len(copies)
        while link != _NONE:
            feature, threshold, missing_left, left, right = links[link]
            if feature == LEAF:
                copies.append(link)
                right_child.append(LEAF)
                break
            low, high, missing = values = _ANY if feature is None else possible.get(feature, _ANY)
            goes_left = (low, min(high, threshold), missing and missing_left)
            goes_right = (max(low, threshold), high, missing and not missing_left)
            if feature is not None and not (low < goes_left[1] or goes_left[2]):
                link = right
            elif feature is not None and not (goes_right[0] < high or goes_right[2]):
                link = left
            else:
                pending += (
                    (feature, values, _NONE, _NONE),
                    (feature, goes_right, right, len(copies)),
                )
                copies.append(link)
                right_child.append(LEAF)
                possible[feature], link = goes_left, left
        room_left(room, len(copies))
    return np.array(copies), np.array(right_child)


def room_left(room: int, n_nodes: int) -> int:
    if n_nodes > room:
        raise BornAgainError(
            f"Written in the original columns, the model has more than {MOST['nodes']:,} nodes, "
            "which is the limit. It grows because it treats some number as missing, or tests "
            "one-hot bins. Train shallower trees, or do that step to the data beforehand."
        )
    return room - n_nodes
