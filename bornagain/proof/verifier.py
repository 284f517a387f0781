"""The verifier: does a tree decide as a forest does, everywhere in its region?"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bornagain.model.features import Domain, Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.region import Region, Span
from bornagain.model.scoring import FlatForest
from bornagain.model.tree import Tree
from bornagain.proof import branch_and_bound as bnb
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

_ONE_LEAF = Nodes(*(np.array([value]) for value in (np.int32(LEAF), 0.0, False, np.int32(LEAF))))


@dataclass(frozen=True)
class Finding:
    """True: proven. False: the forest gives another class on all of `cell`. None: undecided."""

    holds: bool | None
    cell: Region | None = None


@dataclass(frozen=True)
class Verdict:
    """What `verify` found.

    `equivalent` is True, False, or None if time ran out. When it is False, `counterexample` is a
    row, with one value per feature of the tree, that the two decide as `forest_class` and
    `tree_class`.
    """

    equivalent: bool | None
    counterexample: np.ndarray | None = None
    forest_class: Label | None = None
    tree_class: Label | None = None

    def __bool__(self) -> bool:
        return self.equivalent is True


def check_tree(forest: Forest, tree: Tree, budget: Budget) -> Finding:
    """Check a tree that has the forest's own features and classes."""
    return _run(forest, tree.nodes, tree.labels, tree.region, budget, None)


def check_region(
    forest: Forest, region: Region, label: int, budget: Budget, steps: int | None = None
) -> Finding:
    """Check that the forest gives one class on a region, visiting about `steps` nodes at most."""
    return _run(forest, _ONE_LEAF, np.array([label]), region, budget, steps)


def compare(forest: Forest, tree: Tree, budget: Budget) -> Verdict:
    """Check any tree against any forest, matching features by name and classes by label."""
    places = _places(forest.domain, tree.domain)
    forest = forest.with_missing(places[tree.domain.missing])
    spans = tuple(tree.region.spans[index] for index in np.argsort(places))
    feature = np.append(places, LEAF).astype(np.int32)[tree.nodes.feature]
    labels = np.array(_class_places(forest, tree))[tree.labels]
    nodes = replace(tree.nodes, feature=feature)
    finding = _run(forest, nodes, labels, Region(forest.domain, spans), budget, None)
    if finding.cell is None:
        return Verdict(finding.holds)
    row = finding.cell.example()[None]
    values = [
        f.decode(value) for f, value in zip(tree.domain.features, row[0, places], strict=True)
    ]
    has_categories = any(feature.categories for feature in tree.domain.features)
    return Verdict(
        False,
        np.array([np.nan if v is None else v for v in values], object if has_categories else float),
        forest.classes[forest.decide(row)[0]],
        tree.classes[tree.decide(row[:, places])[0]],
    )


def _places(theirs: Domain, ours: Domain) -> np.ndarray:
    """Where each of the tree's features is among the forest's."""
    by_name = theirs.named and ours.named
    if len(theirs) != len(ours) or (by_name and set(theirs.names) != set(ours.names)):
        raise BornAgainError(
            f"The tree was made for other features: it has {len(ours)} ({list_some(ours.names)}) "
            f"and the model has {len(theirs)} ({list_some(theirs.names)})."
        )
    position = {name: index for index, name in enumerate(theirs.names)}
    places = [position[name] for name in ours.names] if by_name else range(len(ours))
    for feature, place in zip(ours.features, places, strict=True):
        other = theirs.features[place]
        if (feature.categories, feature.by_equality) != (other.categories, other.by_equality):
            raise BornAgainError(
                f"The tree and the model encode {feature.name!r} differently, "
                "so they cannot be compared."
            )
    return np.array(places)


def _class_places(forest: Forest, tree: Tree) -> list[int]:
    if unknown := [label for label in tree.classes if label not in forest.classes]:
        raise BornAgainError(
            f"The tree has classes that the model lacks: {list_some(unknown)}. "
            f"The model's are {list_some(forest.classes)}."
        )
    return [forest.classes.index(label) for label in tree.classes]


def _run(
    forest: Forest, nodes: Nodes, labels: Any, region: Region, budget: Budget, steps: int | None
) -> Finding:
    box = _box(forest, region, budget, steps)
    flat = forest.flat
    tree = FlatForest(
        nodes.feature,
        nodes.threshold,
        nodes.missing_left,
        nodes.right,
        flat.roots,
        flat.by_equality,
    )
    outcome = budget.run(bnb.check, box, flat, forest.scoring, tree, labels.astype(np.int32))
    if outcome == bnb.REFUTED:
        return Finding(False, _region(box, region))
    return Finding(True if outcome == bnb.PROVEN else None)


def _box(forest: Forest, region: Region, budget: Budget, steps: int | None) -> bnb.Box:
    sides: list[tuple[float, float, int, bool]] = []
    allowed: list[bool] = []
    for feature, span in zip(region.domain.features, region.spans, strict=True):
        if span.codes is None:
            sides.append((span.low, span.high, -1, span.missing))
        else:
            sides.append((0, len(feature.categories) - 1, len(allowed), span.missing))
            allowed += [code in span.codes for code in range(len(feature.categories))]
    worst, best = np.zeros((2, forest.n_trees, len(forest.classes)))
    return bnb.Box(
        np.array(sides, bnb.SIDE),
        np.array(allowed, bool),
        forest.flat.roots.copy(),
        np.empty(len(forest.flat.feature), bnb.MOVE),
        worst,
        best,
        np.zeros(len(forest.classes)),
        np.array([(0, steps or 2**62)], bnb.COUNTS),
        budget.stop,
    )


def _region(box: bnb.Box, outer: Region) -> Region:
    spans = []
    for (low, high, first_code, missing), span in zip(box.sides.tolist(), outer.spans, strict=True):
        if span.codes is None:
            spans.append(Span(low, high, missing))
        else:
            codes = (c for c in span.codes if low <= c <= high and box.allowed[first_code + c])
            spans.append(Span(missing=missing, codes=frozenset(codes)))
    return Region(outer.domain, tuple(spans))
