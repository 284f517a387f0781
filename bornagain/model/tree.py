"""The born-again tree."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from bornagain.model.features import Domain, Label, label_array
from bornagain.model.guarantee import Claim, Status
from bornagain.model.nodes import Nodes
from bornagain.model.region import Region
from bornagain.model.rows import encode, refuse_doubtful
from bornagain.model.shares import Counting, RowKind
from bornagain.runtime.attached import Attached, Pickled
from bornagain.runtime.errors import BornAgainError


@dataclass(frozen=True)
class LeafProof(Pickled):
    """Whether the forest gives a leaf's class on all of the leaf, with an encoded row where not.

    Unless that row is known to be `made_up`, it may be one of the data, so files leave it out.
    """

    verdict: Literal["proven", "disproven", "undecided"]
    counterexample: tuple[float, ...] | None = None
    made_up: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Pickled):
    """One decision tree, which decides on `region` and nowhere else.

    `labels` holds each leaf's index into `classes`, and -1 at splits. `counts` is (nodes, classes):
    the rows that reach each node, if there were any, and `counting` says which rows and by whose
    labels. An approximate tree has `leaf_proofs`, by node.
    """

    nodes: Nodes
    labels: np.ndarray
    classes: tuple[Label, ...]
    region: Region
    claim: Claim
    counts: np.ndarray | None = None
    leaf_proofs: dict[int, LeafProof] | None = None
    counting: Counting | None = None

    def __repr__(self) -> str:
        return f"<Tree: depth {self.depth}, {self.n_leaves:,} leaves, {self.guarantee}>"

    @property
    def domain(self) -> Domain:
        return self.region.domain

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.domain.names

    @property
    def tested(self) -> list[int]:
        """The positions of the features that the tree or its region tests."""
        return sorted({*self.nodes.feature[~self.nodes.is_leaf].tolist(), *self.region.narrowed})

    @property
    def required(self) -> list[int]:
        """The positions of the `required_features`."""
        approximate = self.claim.status is Status.APPROXIMATE
        return self.tested if approximate else list(range(len(self.domain)))

    @property
    def required_features(self) -> tuple[str, ...]:
        """The columns that rows need. For an approximate tree, those that it or its region tests.

        Any other tree needs all, since a gap or a new category in one can change the model's class.
        """
        return tuple(self.domain.names[index] for index in self.required)

    @property
    def depth(self) -> int:
        """The most tests on any path. A single leaf has depth 0."""
        return int(self.nodes.depths.max())

    @property
    def n_leaves(self) -> int:
        return (len(self.nodes) + 1) // 2

    @property
    def guarantee(self) -> str:
        """How this tree is known to relate to its forest, such as "Identical, proven smallest"."""
        return self._label()

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row, in the model's own labels. Rows outside the region are refused."""
        rows = encode(self.domain, X, only=self.required)
        refuse_doubtful(self.domain, X, self.nodes.feature, self.nodes.threshold)
        for index in self.region.narrowed:
            outside = ~self.region.spans[index].contains(rows[:, index])
            if outside.any():
                feature, row = self.domain.features[index], outside.argmax()
                raise BornAgainError(
                    f"Row {row + 1} is outside the region that this tree was made for: "
                    f"{feature.name!r} is {feature.decode(rows[row, index])!r}. "
                    "Convert again with a `within` that holds it."
                )
        return label_array(self.classes)[self.decide(rows)]

    def apply(self, rows: np.ndarray) -> np.ndarray:
        """The leaf that each encoded row reaches."""
        return self.nodes.apply(self.domain, rows)

    def decide(self, rows: np.ndarray) -> np.ndarray:
        """The index of the class of each encoded row."""
        return self.labels[self.apply(rows)]

    def counted(
        self, rows: np.ndarray, labels: np.ndarray | None = None, kind: RowKind = RowKind.TRAINING
    ) -> "Tree":
        """This tree with counts of the encoded rows in its region, by `labels` or its own class."""
        inside = self.region.contains(rows)
        leaves = self.apply(rows if inside.all() else rows[inside])
        counts = np.zeros((len(self.nodes), len(self.classes)), np.int64)
        np.add.at(counts, (leaves, self.labels[leaves] if labels is None else labels[inside]), 1)
        counting = Counting(kind, true_labels=labels is not None)
        return replace(self, counts=self.nodes.subtree_sums(counts), counting=counting)

    def bypassed(self, keep_left: np.ndarray, keep_right: np.ndarray) -> tuple["Tree", np.ndarray]:
        """Drop sides of splits, then merge subtrees of one class. The claim is left to the caller.

        Returns the new tree and, for each of its nodes, the index here.
        """
        nodes, reached = self.nodes.bypass(keep_left, keep_right)
        nodes, kept = nodes.merged(self.labels[reached])
        kept = reached[kept]
        return Tree(nodes, self.labels[kept], self.classes, self.region, self.claim), kept

    _label = Attached[Callable[[], str]]()
    save = Attached[Callable[..., None]]()
    to_sklearn = Attached[Callable[..., Any]]()
    sklearn_inputs = Attached[Callable[[Any], Any]]()
    _repr_mimebundle_ = Attached[Callable[..., dict[str, str]]]()
