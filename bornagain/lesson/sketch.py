"""Small trees written as nested tuples, and the real models that they stand for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF, Nodes


class SketchSplit(NamedTuple):
    """`left` if the feature is at most `threshold`, else `right`."""

    feature: int
    threshold: float
    left: "Sketch"
    right: "Sketch"


Sketch = SketchSplit | int  # a leaf is its class index


def flatten(sketch: Sketch) -> tuple[Nodes, np.ndarray]:
    """A sketch's nodes, and each node's class index (-1 at a split)."""
    preorder: list[Sketch] = []
    right: list[int] = []

    def visit(node: Sketch) -> None:
        at = len(preorder)
        preorder.append(node)
        right.append(LEAF)
        if isinstance(node, SketchSplit):
            visit(node.left)
            right[at] = len(preorder)
            visit(node.right)

    visit(sketch)
    nodes = Nodes(
        np.array([n.feature if isinstance(n, SketchSplit) else LEAF for n in preorder], np.int32),
        np.array([n.threshold if isinstance(n, SketchSplit) else 0 for n in preorder], np.float64),
        np.zeros(len(preorder), bool),
        np.array(right, np.int32),
    )
    return nodes, np.array([-1 if isinstance(n, SketchSplit) else n for n in preorder], np.int32)


def forest_of(
    sketches: Iterable[Sketch], features: Sequence[str], classes: Sequence[str]
) -> Forest:
    """The forest in which each sketch has one vote."""
    votes = np.eye(len(classes))
    members = tuple(Member(nodes, votes[labels]) for nodes, labels in map(flatten, sketches))
    domain = Domain(tuple(map(Feature, features)))
    return Forest(domain, tuple(classes), members, "hard", (False,) * len(features))
