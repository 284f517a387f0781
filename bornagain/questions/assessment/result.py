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
from bornagain.model.tree import Tree
from bornagain.questions.assessment import text
from bornagain.runtime.pickling import Pickled

MOST_EMPTY_LEAVES = 1_000  # a tree with more leaves lists only those that a row reaches
_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Pickled):
    """A tree's agreement with a forest, which `against` describes, on the rows of `share`.

    `answers` is (leaves, classes): the rows in each of the `leaves` by the forest's class. `labels`
    holds those leaves' class indices, and `rules` their conditions in words. `stated` is the
    tree's own agreement with this forest, if that was counted on other rows. `left_out` rows were
    given, but the tree does not decide them.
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
    def by_class(self) -> pd.DataFrame:
        """Of the `rows` to which the forest gives each class, the share that the tree does too.

        `precision` is the same the other way round, of the `tree_rows`.
        """
        hits, ours = (
            np.bincount(self.labels, counts, len(self.classes)).astype(np.int64)
            for counts in (self._hits, self.answers.sum(axis=1))
        )
        columns = _agreements(hits, self.answers.sum(axis=0))
        columns |= {"tree_rows": ours, "precision": _ratio(hits, ours)}
        return pd.DataFrame(columns, pd.Index(self.classes, name="class"))

    @property
    def by_leaf(self) -> pd.DataFrame:
        """The agreement in each leaf, those with the most disagreements first."""
        columns = {"rule": self.rules, "class": [self.classes[label] for label in self.labels]}
        figures = _agreements(self._hits, self.answers.sum(axis=1))
        table = pd.DataFrame(columns | figures, pd.Index(self.leaves, name="leaf"))
        return table.sort_values(["disagreements", "rows"], ascending=False, kind="stable")

    @property
    def _hits(self) -> np.ndarray:
        return self.answers[np.arange(len(self.labels)), self.labels]

    def __repr__(self) -> str:
        return text.short_text(self)

    def __str__(self) -> str:
        return text.brief_text(self)

    def _repr_html_(self) -> str:
        return text.assessment_html(self)


def answers_by_leaf(tree: Tree, rows: np.ndarray, answers: np.ndarray) -> tuple[np.ndarray, ...]:
    """The `leaves` and `answers` of an assessment, from encoded rows and the forest's classes."""
    reached = tree.apply(rows)
    few = tree.n_leaves <= MOST_EMPTY_LEAVES
    leaves = np.flatnonzero(tree.nodes.is_leaf) if few else np.unique(reached)
    counts = np.zeros((len(leaves), len(tree.classes)), np.int64)
    np.add.at(counts, (np.searchsorted(leaves, reached), answers), 1)
    return leaves, counts


def unmentioned_features(forest: Forest, tree: Tree) -> tuple[str, ...]:
    """Those that the forest tests in the tree's region and the tree never, most used first."""
    if tree.region.narrowed:
        members = tuple(member.simplified(tree.region) for member in forest.members)
        forest = replace(forest, members=members)
    mentioned = set(np.unique(tree.nodes.feature).tolist())
    return tuple(forest.domain.names[at] for at in tested_features(forest) if at not in mentioned)


def wilson_interval(hits: Any, n_rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% interval, which stays honest near 0 and 1. NaN where there are no rows."""
    middle = (hits + _Z**2 / 2) / (n_rows + _Z**2)
    half = _Z * np.sqrt(_ratio(hits * (n_rows - hits), n_rows) + _Z**2 / 4) / (n_rows + _Z**2)
    return np.abs(middle - half) * (hits > 0), 1 - (1 - middle - half) * (hits < n_rows)


def _agreements(hits: np.ndarray, n_rows: np.ndarray) -> dict[str, Any]:
    low, high = wilson_interval(hits, n_rows)
    counts = {"rows": n_rows, "disagreements": n_rows - hits}
    return counts | {"agreement": _ratio(hits, n_rows), "low": low, "high": high}


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.where(whole > 0, whole, np.nan)
