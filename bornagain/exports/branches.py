"""A tree as a program that nests very little, for the Python and SQL exports.

From any node, the smaller side of each split becomes a branch of its own and the larger side simply
follows. Every level of nesting halves the leaves, so a million nest at most 20 levels, however deep
the tree is.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from bornagain.exports.columns import check_categories_known
from bornagain.model.features import Feature, Label
from bornagain.model.hashed_categories import is_unnamed
from bornagain.model.region import LARGEST, Span
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError


class ValueTest(NamedTuple):
    """Which values pass, by `operator` and `operands`, and whether the missing value does too."""

    feature: Feature
    operator: Literal["<=", ">", ">=", "in", "not in", "any", "none"]
    operands: tuple[Label, ...]
    missing: bool

    def passes(self, category: Label | None) -> bool:
        """Whether a value passes a test of categories. None is the missing value."""
        if category is None:
            return self.missing
        return (category in self.operands) != (self.operator in ("not in", "any"))


def chain(tree: Tree, node: int) -> tuple[list[tuple[ValueTest, int]], int]:
    """Tests to try in order, each with the node that it leads to, and the leaf if none passes."""
    nodes, branches = tree.nodes, []
    while not nodes.is_leaf[node]:
        left, right = node + 1, int(nodes.right[node])
        left_is_smaller = right - left <= nodes.end[right] - right
        branches.append((_test(tree, node, left_is_smaller), left if left_is_smaller else right))
        node = right if left_is_smaller else left
    return branches, int(node)


def check_names_known(tree: Tree) -> None:
    """Refuse a tree that tests a category which the model knows only by a position or a hash."""
    check_categories_known(tree.domain, tree.tested)
    hashed = [index for index, feature in enumerate(tree.domain.features) if feature.has_unnamed]
    for node in np.flatnonzero(np.isin(tree.nodes.feature, hashed)).tolist():
        _test(tree, node, left=True)


def categories_in(feature: Feature, codes: frozenset[int]) -> tuple[Label, ...]:
    """The known ones. "Any other" has no name, so a test says what it is not."""
    names = tuple(feature.categories[code] for code in sorted(codes - {feature.other_code}))
    if feature.has_unnamed and any(map(is_unnamed, names)):
        raise BornAgainError(
            f"CatBoost keeps only a hash of each category of {feature.name!r}, and a program needs "
            "their names. Convert with data that has every category."
        )
    return names


def categories_outside(feature: Feature, codes: frozenset[int]) -> tuple[Label, ...]:
    return categories_in(feature, frozenset(range(feature.n_codes)) - codes)


def comparisons(feature: Feature, span: Span) -> list[ValueTest]:
    """One or two tests that a value of the domain passes, all of them, just if it is in `span`."""
    if not span.has_values:
        return [ValueTest(feature, "none", (), span.missing)]
    tests = []
    if span.codes is None:
        if span.low > -LARGEST:
            below = math.nextafter(span.low, -math.inf)
            tests.append(ValueTest(feature, ">", (below,), span.missing))
        if span.high < LARGEST:
            tests.append(ValueTest(feature, "<=", (float(span.high),), span.missing))
    elif others := frozenset(range(feature.n_codes)) - span.codes:
        shorter = len(span.codes) <= len(others)
        if feature.other_code in others or (shorter and not feature.other):
            return [ValueTest(feature, "in", categories_in(feature, span.codes), span.missing)]
        return [ValueTest(feature, "not in", categories_in(feature, others), span.missing)]
    return tests or [ValueTest(feature, "any", (), span.missing)]


def _test(tree: Tree, node: int, left: bool) -> ValueTest:
    feature = tree.domain.features[tree.nodes.feature[node]]
    sides = tree.nodes.test(node, tree.domain).sides(Span.whole(feature))
    (test,) = comparisons(feature, sides[0 if left else 1])
    return test
