"""Categories that no test tells apart, which the search takes as one.

Nothing is lost by that. A tree for one member of each group is a tree for all, once each test
treats a group alike, and any tree for all is one for those members.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from bornagain.model.features import Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import Nodes
from bornagain.model.region import Region, Span
from bornagain.model.splits import Codes, Split, stored
from bornagain.model.tree import Tree

MOST_GROUPS = 10  # of which the search tries every set. More are put in one order, and cut in it.
_MOST_SETS = 2**13  # over all features
_ROUNDS = 30
OUTSIDE = -1


class _Test(NamedTuple):
    threshold: float
    codes: Codes | None
    missing_left: bool
    turned: bool = False


@dataclass(frozen=True, eq=False)
class Groups:
    """`grouped` is the `real` region as the search sees it.

    `of` has, for some features, the group of each code and lastly of the missing value, or OUTSIDE.
    The search cuts the features `in_order` only between groups that follow each other.
    """

    real: Region
    grouped: Region
    of: dict[int, np.ndarray]
    in_order: tuple[int, ...]

    @property
    def orders(self) -> tuple[tuple[int, tuple[int, ...]], ...]:
        """As in a `Claim`."""
        return tuple((index, tuple(self.of[index].tolist())) for index in self.in_order)

    def encode(self, rows: np.ndarray) -> np.ndarray:
        rows = rows.copy()
        for index, groups in self.of.items():
            found = groups[np.nan_to_num(rows[:, index], nan=-1).astype(int)]
            rows[:, index] = np.where(found == OUTSIDE, rows[:, index].clip(0, 0), found)
        return rows

    def real_tree(self, tree: Tree) -> Tree:
        """A tree on the groups as one on the categories."""
        nodes, order = _retested(tree.nodes, set(self.of), cache(self._real_test))
        return replace(tree, nodes=nodes, labels=tree.labels[order], region=self.real)

    def _real_test(self, index: int, test: _Test) -> _Test:
        feature, groups = self.real.domain.features[index], self.of[index]
        split = Split.of(self.grouped.domain.features[index], test.threshold, False, test.codes)
        left = np.isin(groups, list(split.codes or ()))
        left[-1] = left[-1] if feature.native else test.missing_left
        right = ~left & np.append(groups[:-1] != OUTSIDE, self.real.spans[index].missing)
        # The side that is named should be short, and "any other" has no name.
        if feature.other and (left[-2] or right[-2]):
            turned = left[-2] and (feature.native or (feature.unordered and right[:-1].sum() == 1))
        else:
            turned = feature.native and right.sum() < left.sum()
        named = right if turned else left
        codes = frozenset(np.flatnonzero(named[:-1]).tolist())
        return _Test(*stored(feature, codes), bool(named[-1]), bool(turned))

    def grouped_test(self, index: int, test: _Test) -> _Test:
        split = Split.of(self.real.domain.features[index], test.threshold, False, test.codes)
        left = self.of[index][[*(split.codes or ()), *[-1] * test.missing_left]]
        codes = frozenset(left.tolist()) - {OUTSIDE}
        return _Test(*stored(self.grouped.domain.features[index], codes), False)


def grouped(forest: Forest, region: Region) -> tuple[Forest, Groups]:
    """A forest that is cut down to `region` as one on groups. Its nodes keep their places.

    Native categories are grouped, with the missing value. Behind an encoder the search keeps to
    the encoded columns, and only "any other" joins a category that is like it.
    """
    features, spans = list(region.domain.features), list(region.spans)
    of, in_order, spare = {}, [], _MOST_SETS
    for index, feature in enumerate(region.domain.features):
        if not (feature.native or feature.other_code in (spans[index].codes or ())):
            continue
        values, sides, weights = _sides(forest, index, spans[index])
        if not len(sides):
            continue
        groups = np.full(feature.n_codes + 1, OUTSIDE)
        if feature.native:
            groups[values] = _ranks(sides, weights)
            size = int(groups.max()) + 1
            ordered = size > MOST_GROUPS or 2**size > spare
            spare -= 0 if ordered else 2**size
            names = tuple(range(size))
            features[index] = Feature(feature.name, "categorical", names, ordered, native=True)
            spans[index], of[index] = Span.whole(features[index]), groups
            in_order += [index] * (ordered and size > 2)
            continue
        groups[:-1], known = np.arange(feature.n_codes), values[values >= 0][:-1]
        twins = known[(sides[:, : len(known)] == sides[:, [len(known)]]).all(axis=0)]
        if len(twins):
            # The first is where a code of -1 lies. The last is the one least often asked for.
            groups[-2] = twins[0 if feature.ordered and twins[-1] != known[-1] else -1]
            spans[index] = replace(spans[index], codes=frozenset(known.tolist()))
            of[index] = groups
        elif feature.ordered and len(known) > 1:
            of[index] = groups
            in_order.append(index)
    domain = replace(region.domain, features=tuple(features))
    found = Groups(region, Region(domain, tuple(spans)), of, tuple(in_order))
    if native := {index for index in of if features[index].native}:
        test = cache(found.grouped_test)
        members = (Member(_retested(m.nodes, native, test)[0], m.scores) for m in forest.members)
        forest = replace(forest, domain=domain, members=tuple(members), link=None)
    return forest, found


def _sides(forest: Forest, index: int, span: Span) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A span's codes and -1 for missing, which go left at each distinct test, and its weight."""
    flat = forest.flat
    nodes = np.flatnonzero(flat.feature == index)
    depths = np.concatenate([member.nodes.depths for member in forest.members])[nodes]
    keys = 2 * flat.set[nodes] + flat.missing_left[nodes]
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    values = np.array([*sorted(span.codes or ()), *[-1] * span.missing])
    encoded = np.where(values < 0, np.nan, values)
    sides = [flat.passes(np.full(len(values), node), encoded) for node in nodes[first]]
    return values, np.array(sides, bool), np.bincount(which, 0.5**depths)


def _ranks(sides: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each value's group, numbered so that groups which mostly go the same way lie together.

    That is their order along the first principal component, which repeated products approach.
    """
    distinct, group = np.unique(sides, axis=1, return_inverse=True)
    centred = distinct.astype(np.float32) - distinct.mean(axis=1, keepdims=True, dtype=np.float32)
    places = centred[weights.argmax()].astype(np.float64)
    for _ in range(_ROUNDS):
        places = (weights * (centred @ places)) @ centred
        places /= np.abs(places).max() or 1.0
    return places.round(9).argsort(kind="stable").argsort()[group.ravel()]


def _retested(
    nodes: Nodes, features: set[int], new: Callable[[int, _Test], _Test]
) -> tuple[Nodes, np.ndarray]:
    """The nodes with new tests on some features and, for each, its old place."""
    threshold, missing_left = nodes.threshold.copy(), nodes.missing_left.copy()
    codes = np.full(len(nodes), None) if nodes.codes is None else nodes.codes.copy()
    turned = np.zeros(len(nodes), bool)
    for node in np.flatnonzero(np.isin(nodes.feature, list(features))).tolist():
        old = _Test(float(threshold[node]), codes[node], bool(missing_left[node]))
        test = new(int(nodes.feature[node]), old)
        threshold[node], codes[node], missing_left[node], turned[node] = test
    sets = codes if any(codes) else None
    if not turned.any():
        return Nodes(nodes.feature, threshold, missing_left, nodes.right, sets), np.arange(
            len(nodes)
        )
    return Nodes.checked(
        left=np.where(turned, nodes.right, nodes.left),
        right=np.where(turned, nodes.left, nodes.right),
        feature=nodes.feature,
        threshold=threshold,
        missing_left=missing_left,
        codes=sets,
        n_features=int(nodes.feature.max()) + 1,
        place="The tree",
    )
