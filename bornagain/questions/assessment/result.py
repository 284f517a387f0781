"""Where a tree gives its forest's answers and where not, counted on rows. It proves nothing."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Label
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.outputs import tested_features
from bornagain.model.shares import Share
from bornagain.model.tree import Grade, Tree
from bornagain.questions.assessment import text
from bornagain.questions.assessment.metrics import (
    Answers,
    Gap,
    exact_interval,
    ratio,
    wilson_interval,
)
from bornagain.runtime.pickling import Pickled
from bornagain.text.leaves import NOT_GRADED, grade_names

MOST_EMPTY_LEAVES = 1_000  # a tree with more leaves lists only those that a row reaches


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Pickled):
    """A tree's agreement with a forest, which `against` describes, on the rows of `share`.

    `answers` is (leaves, classes): the rows in each of the `leaves` by the forest's class. `labels`
    holds those leaves' class indices, and `rules` their conditions in words. `stated` is the
    tree's own agreement with this forest, if that was counted on other rows. `left_out` rows were
    given, but the tree does not decide them.

    `grades` says how sure each of the `leaves` is, and the tree has `n_leaves` in all. A gap is
    (the tree's figure minus the forest's, low, high), with a paired 95% interval. The tree is
    `identical` if it is proven to give this forest's class.
    """

    share: Share
    against: Claim
    classes: tuple[Label, ...]
    leaves: np.ndarray
    labels: np.ndarray
    rules: tuple[str, ...]
    answers: np.ndarray
    unmentioned: tuple[str, ...]
    accuracy_share: Share | None = None
    forest_accuracy_share: Share | None = None
    stated: Share | None = None
    left_out: int = 0
    grades: tuple[str, ...] = ()
    n_leaves: int = 0
    identical: bool = False
    auc: float | None = None
    forest_auc: float | None = None
    accuracy_gap: Gap | None = None
    auc_gap: Gap | None = None

    @property
    def agreement(self) -> float:
        return self.share.value

    @property
    def n_rows(self) -> int:
        return self.share.n_rows

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the agreement on further rows that are drawn as these were."""
        low, high = wilson_interval(self._hits.sum(), self.answers.sum())
        return float(low), float(high)

    @property
    def commonest(self) -> Label:
        return self.classes[self.answers.sum(axis=0).argmax()]

    @property
    def baseline(self) -> float:
        """The agreement of always giving the forest's commonest answer on these rows."""
        return float(self.answers.sum(axis=0).max() / self.n_rows)

    @property
    def accuracy(self) -> float | None:
        return self.accuracy_share.value if self.accuracy_share else None

    @property
    def forest_accuracy(self) -> float | None:
        return self.forest_accuracy_share.value if self.forest_accuracy_share else None

    @property
    def clear_share(self) -> float:
        """The share of the rows that reach a leaf that is proven or graded clear."""
        return float(self.answers[self._clear].sum() / self.n_rows)

    @property
    def clear_agreement(self) -> float | None:
        """The agreement on those rows, if there are any."""
        n_rows = self.answers[self._clear].sum()
        return float(self._hits[self._clear].sum() / n_rows) if n_rows else None

    @property
    def clear_interval(self) -> tuple[float, float] | None:
        """The 95% interval of `clear_agreement`."""
        n_rows = self.answers[self._clear].sum()
        return exact_interval(self._hits[self._clear].sum(), n_rows) if n_rows else None

    @property
    def by_class(self) -> pd.DataFrame:
        """Of the `rows` to which the forest gives each class, the share that the tree does too.

        `precision` is the same the other way round, of the `tree_rows`.
        """
        hits, ours = (
            np.bincount(self.labels, counts, len(self.classes)).astype(np.int64)
            for counts in (self._hits, self.answers.sum(axis=1))
        )
        columns = _agreements(hits, self.answers.sum(axis=0))
        columns |= {"tree_rows": ours, "precision": ratio(hits, ours)}
        return pd.DataFrame(columns, pd.Index(self.classes, name="class"))

    @property
    def by_leaf(self) -> pd.DataFrame:
        """The agreement in each leaf, those with the most disagreements first."""
        columns = {"rule": self.rules, "class": [self.classes[label] for label in self.labels]}
        figures = _agreements(self._hits, self.answers.sum(axis=1))
        table = pd.DataFrame(columns | figures, pd.Index(self.leaves, name="leaf"))
        table["grade"] = self._grades
        return table.sort_values(["disagreements", "rows"], ascending=False, kind="stable")

    @property
    def _grades(self) -> np.ndarray:
        return np.array(self.grades or [NOT_GRADED] * len(self.leaves), object)

    @property
    def _clear(self) -> np.ndarray:
        return np.isin(self._grades, [Grade.PROVEN.value, Grade.CLEAR.value])

    @property
    def _hits(self) -> np.ndarray:
        return self.answers[np.arange(len(self.labels)), self.labels]

    def __repr__(self) -> str:
        return text.short_text(self)

    def __str__(self) -> str:
        return text.brief_text(self)

    def _repr_html_(self) -> str:
        return str(text.assessment_html(self))


def answers_by_leaf(tree: Tree, rows: np.ndarray, answers: np.ndarray) -> tuple[np.ndarray, ...]:
    """The `leaves` and `answers` of an assessment, from encoded rows and the forest's classes."""
    reached = tree.apply(rows)
    few = tree.n_leaves <= MOST_EMPTY_LEAVES
    leaves = np.flatnonzero(tree.nodes.is_leaf) if few else np.unique(reached)
    counts = np.zeros((len(leaves), len(tree.classes)), np.int64)
    np.add.at(counts, (np.searchsorted(leaves, reached), answers), 1)
    return leaves, counts


def grades_against(tree: Tree, leaves: np.ndarray, is_own_forest: bool) -> tuple[str, ...]:
    """A proof is about the tree's own forest, so against another a proven leaf is only clear."""
    names = np.array(grade_names(tree), object)[leaves]
    if not is_own_forest:
        names[names == Grade.PROVEN.value] = Grade.CLEAR.value
    return tuple(names)


def tree_answers(tree: Tree, rows: np.ndarray) -> Answers:
    leaves = tree.apply(rows)
    outputs = np.empty((len(rows), 0)) if tree.outputs is None else tree.outputs[leaves]
    return Answers(tree.labels[leaves], outputs)


def unmentioned_features(forest: Forest, tree: Tree) -> tuple[str, ...]:
    """Those that the forest tests in the tree's region and the tree never, most used first."""
    if tree.region.narrowed:
        members = tuple(member.simplified(tree.region) for member in forest.members)
        forest = replace(forest, members=members)
    mentioned = set(np.unique(tree.nodes.feature).tolist())
    return tuple(forest.domain.names[at] for at in tested_features(forest) if at not in mentioned)


def _agreements(hits: np.ndarray, n_rows: np.ndarray) -> dict[str, Any]:
    low, high = wilson_interval(hits, n_rows)
    counts = {"rows": n_rows, "disagreements": n_rows - hits}
    return counts | {"agreement": ratio(hits, n_rows), "low": low, "high": high}
