"""The born-again tree."""

import os
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from bornagain.model.features import Domain, Label, label_array
from bornagain.model.guarantee import Claim, Status
from bornagain.model.nodes import Nodes
from bornagain.model.region import Region
from bornagain.model.rows import encode, refuse_near_thresholds
from bornagain.model.shares import Counting, RowKind, Share
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.pickling import Pickled

if TYPE_CHECKING:
    from bornagain.model.rules import Rules
    from bornagain.questions.audit.result import Findings


@dataclass(frozen=True)
class LeafProof(Pickled):
    """Whether the forest gives a leaf's class on all of the leaf, with an encoded row where not.

    Unless that row is known to be `made_up`, it may be one of the data, so files leave it out.
    """

    verdict: Literal["proven", "disproven", "undecided"]
    counterexample: tuple[float, ...] | None = None
    made_up: bool = False


class Grade(StrEnum):
    """How sure a leaf is. Only PROVEN is a proof, and it counts as clear too."""

    PROVEN = "proven"
    CLEAR = "clear"
    CLOSE_CALL = "close call"


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Pickled):
    """One decision tree, which decides on `region` and nowhere else.

    `labels` holds each leaf's index into `classes`, and -1 at splits. `counts` is (nodes, classes):
    the rows that reach each node, if there were any, and `counting` says which rows and by whose
    labels. A tree that is not identical may have `leaf_proofs`, by node, and `clear`, which says
    for each node whether it is a leaf in which the forest is estimated to nearly always agree.

    A tree that was made with data has `outputs` (nodes, columns): in each leaf the forest's mean
    probabilities, or a regressor's mean prediction. If the classes are bands of a probability,
    `output_classes` are the model's own, which the columns then stand for.
    """

    nodes: Nodes
    labels: np.ndarray
    classes: tuple[Label, ...]
    region: Region
    claim: Claim
    counts: np.ndarray | None = None
    leaf_proofs: dict[int, LeafProof] | None = None
    counting: Counting | None = None
    outputs: np.ndarray | None = None
    output_classes: tuple[Label, ...] = ()
    clear: np.ndarray | None = None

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
        from bornagain.text.guarantee import label

        return label(self)

    @property
    def is_regression(self) -> bool:
        """Whether its classes are bands of a regressor's prediction."""
        return self.claim.cutoff is not None and self.claim.cutoff.regression

    @property
    def is_graded(self) -> bool:
        """Whether every leaf is proven or was estimated. Earlier releases made no estimates."""
        return self.clear is not None or self.claim.status is Status.IDENTICAL

    @property
    def grades(self) -> np.ndarray:
        """Each leaf's `Grade`, and None at splits. An ungraded leaf counts as a close call."""
        grades = np.full(len(self.nodes), None)
        identical = self.claim.status is Status.IDENTICAL
        grades[self.nodes.is_leaf] = Grade.PROVEN if identical else Grade.CLOSE_CALL
        if self.clear is not None and not identical:
            grades[self.clear] = Grade.CLEAR
        for node, proof in (self.leaf_proofs or {}).items():
            if proof.verdict == "proven":
                grades[node] = Grade.PROVEN
        return grades

    @property
    def clear_share(self) -> Share | None:
        """The share of the counted rows in proven or clear leaves, if the tree has both."""
        if not self.is_graded or self.counts is None or self.counting is None:
            return None
        rows = self.counts.sum(axis=1)
        n_close, n_rows = int(rows[self.grades == Grade.CLOSE_CALL].sum()), int(rows[0])
        return Share((n_rows - n_close) / n_rows, n_rows, self.counting.rows) if n_rows else None

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row, in the model's own labels. Rows outside the region are refused."""
        return label_array(self.classes)[self.labels[self.leaves_of(X)]]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The model's mean probabilities in each row's leaf, with a column for each class."""
        if self.is_regression:
            raise BornAgainError("A regressor's tree has no probabilities. Use predict_mean.")
        return self._outputs_of(X)

    def predict_mean(self, X: Any) -> np.ndarray:
        """A regressor's mean prediction in each row's leaf."""
        if not self.is_regression:
            raise BornAgainError("This is not a regressor's tree. Use predict_proba.")
        return self._outputs_of(X)[:, 0]

    def is_clear(self, X: Any) -> np.ndarray:
        """Whether each row's leaf is proven or clear, and not a close call or ungraded."""
        return (self.grades != Grade.CLOSE_CALL)[self.leaves_of(X)]

    def _outputs_of(self, X: Any) -> np.ndarray:
        if self.outputs is None:
            raise BornAgainError(
                "This tree holds only classes. It was made without data or by an earlier release, "
                "or its model gives no probabilities. Convert the model again with `data`."
            )
        return self.outputs[self.leaves_of(X)]

    def leaves_of(self, X: Any) -> np.ndarray:
        """The node that each row reaches. `apply` does this for rows that are already encoded."""
        rows = encode(self.domain, X, only=self.required)
        refuse_near_thresholds(self.domain, X, self.nodes.feature, self.nodes.threshold)
        for index in self.region.narrowed:
            outside = ~self.region.spans[index].contains(rows[:, index])
            if outside.any():
                feature, row = self.domain.features[index], outside.argmax()
                raise BornAgainError(
                    f"Row {row + 1} is outside the region that this tree was made for: "
                    f"{feature.name!r} is {feature.decode(rows[row, index])!r}. "
                    "Convert again with a `within` that holds it."
                )
        return self.apply(rows)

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

        The new tree holds only classes, and none of the counts, outputs or grades.

        Returns the new tree and, for each of its nodes, the index here.
        """
        nodes, reached = self.nodes.bypass(keep_left, keep_right)
        nodes, kept = nodes.merged(self.labels[reached])
        kept = reached[kept]
        return Tree(nodes, self.labels[kept], self.classes, self.region, self.claim), kept

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        forest: Any = None,
        data: Any = None,
        labels: Any = None,
        rules: "Rules | None" = None,
        audit: "Findings | None" = None,
        class_names: Any = None,
        rows: bool = False,
        details: bool = False,
    ) -> None:
        """Write the tree in the format that the file's ending names; `load_tree` reads ".json".

        The others are .html (a report), .txt and .csv (leaves), .svg, .png, .pdf, .dot, .py, .sql
        and .tree (the paper's format). `data` and its true `labels` give column names, and rows and
        purity per rule. `forest` gives the report its comparison, and must be the one that the tree
        was made from. `rules` of the same forest, from `find_rules`, get a section of the report,
        as does its `audit`. `class_names`, a list or `{class: name}`, are used in the files that
        are for people to read. No file holds a row of the data, unless `rows` is true: the report
        then plots some and shows an audit's real examples, and the JSON file keeps every
        counterexample. With `details`, SQL also returns the probabilities and the grade.
        """
        from bornagain.study.formats import save

        save(
            self,
            path,
            forest=forest,
            data=data,
            labels=labels,
            rules=rules,
            audit=audit,
            class_names=class_names,
            rows=rows,
            details=details,
        )

    def to_sklearn(self, exact: bool = True) -> Any:
        """This tree as a fitted `DecisionTreeClassifier`, whose input is `sklearn_inputs(X)`.

        scikit-learn rounds its input to float32 and knows no regions. A tree that either would
        change is refused, unless `exact` is false.
        """
        from bornagain.exports.scikit import to_classifier

        return to_classifier(self, exact)

    def sklearn_inputs(self, X: Any) -> Any:
        """Rows as a table for `to_sklearn()`: numbers as they are, categories encoded."""
        from bornagain.exports.scikit import encoded_inputs

        return encoded_inputs(self, X)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> dict[str, str]:
        from bornagain.exports.notebook import mime_bundle

        return mime_bundle(self)
