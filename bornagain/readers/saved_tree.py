"""A born-again tree as a model in its own right: a forest of one tree."""

import math

import numpy as np

from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.region import Span
from bornagain.model.tree import Tree
from bornagain.readers.columns import Column, Step
from bornagain.readers.limits import SizeCounter
from bornagain.readers.rewriting import on_features

OUTSIDE = "outside the region"


def tree_as_forest(tree: Tree) -> Forest:
    """The tree's own decisions. Its guarantee stays behind, with the forest that it was about.

    A forest decides everywhere, so a tree that was made for a region gets the extra class OUTSIDE
    for the rest of the space, in place of decisions that were never made.
    """
    domain, narrowed = tree.domain, tree.region.narrowed
    classes = tree.classes + (OUTSIDE,) * (bool(narrowed) and OUTSIDE not in tree.classes)
    SizeCounter(len(classes)).add(len(tree.nodes))
    routes = tuple(domain.missing.tolist())
    if not narrowed:
        return Forest(domain, classes, (_member(tree.nodes, tree.labels, classes),), "hard", routes)

    # One more column for each narrowed feature says whether a row is inside on that feature.
    guards = [
        _inside(index, domain.features[index], tree.region.spans[index]) for index in narrowed
    ]
    n_columns = len(domain) + len(guards)
    labels = np.append(np.tile([LEAF, classes.index(OUTSIDE)], len(guards)), tree.labels)
    member = _member(_guarded(tree.nodes, len(domain), len(guards)), labels, classes)
    wide = Forest(Domain.unnamed(n_columns), classes, (member,), "hard", (True,) * n_columns)
    return on_features(wide, [*range(len(domain)), *guards], domain, routes)


def _member(nodes: Nodes, labels: np.ndarray, classes: tuple[object, ...]) -> Member:
    return Member(nodes, (labels[:, None] == np.arange(len(classes))).astype(np.float64))


def _inside(index: int, feature: Feature, span: Span) -> Column:
    def apply(values: np.ndarray) -> np.ndarray:
        if feature.categories:
            values = np.array(
                [feature.code(value) if value == value else value for value in values]
            )
        return span.contains(values.astype(np.float64))

    return Column(index, (Step(apply, (math.nextafter(span.low, -math.inf), span.high)),))


def _guarded(nodes: Nodes, first_column: int, n_guards: int) -> Nodes:
    """The nodes below a chain of tests, each with a leaf on its left."""
    is_test = np.tile([True, False], n_guards)
    position = np.arange(2 * n_guards)
    right = np.where(nodes.is_leaf, LEAF, nodes.right + 2 * n_guards)
    return Nodes(
        np.append(np.where(is_test, first_column + position // 2, LEAF), nodes.feature),
        np.append(is_test * 0.5, nodes.threshold),
        np.append(np.zeros(2 * n_guards, bool), nodes.missing_left),
        np.append(np.where(is_test, position + 2, LEAF), right).astype(np.int32),
        None if nodes.codes is None else np.append(np.full(2 * n_guards, None), nodes.codes),
    )
