"""A forest with its rows. Every figure that is shown or exported is counted here."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.exports.subject import Subject, with_counts
from bornagain.model.features import Domain, Label
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.matching import Matching
from bornagain.model.pruning import prune_rows
from bornagain.model.record import Provenance
from bornagain.model.region import Region
from bornagain.model.rows import class_indices, decode
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.assessment.api import assess_rows, rows_of_claim
from bornagain.questions.assessment.comparison import Comparison, Rows, ScoredTree, Scores
from bornagain.questions.assessment.result import Assessment
from bornagain.text.conditions import Wording
from bornagain.text.guarantee import forest_text
from bornagain.training.forests import Trained


class FeatureLabel(NamedTuple):
    """What people read for a feature. A blank `text` keeps the model's name."""

    text: str = ""
    unit: str = ""

    def shown(self, name: str) -> str:
        return f"{self.text or name} ({self.unit})" if self.unit else self.text or name


@dataclass(frozen=True, eq=False)
class StudyData:
    """`train` rows grow, prune and count trees; `test` rows only measure. Either may be None.

    `table_notes` say how files were read, and `notes` what was done with them. A model that was
    given its rows has their `matchings`, by kind. No two studies share a `key`.

    Once the user has named the classes, the forest has those names, and `own_classes` the model's.
    Likewise, once there are `feature_labels`, `own_names` are the model's names for its features.
    `others` are the tables' columns that the model does not see, indexed by the rows' numbers.
    `unchecked_file` names the file that the results came from, until they are checked again.
    """

    name: str
    forest: Forest
    train: Rows | None = None
    test: Rows | None = None
    notes: tuple[str, ...] = ()
    table_notes: tuple[str, ...] = ()
    matchings: Mapping[RowKind, Matching] = field(default_factory=dict)
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    own_classes: tuple[Label, ...] = ()
    unchecked_file: str = ""
    title: str = ""
    feature_labels: tuple[FeatureLabel, ...] = ()
    own_names: tuple[str, ...] = ()
    others: Mapping[RowKind, pd.DataFrame] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        name: str,
        trained: Trained,
        table_notes: tuple[str, ...] = (),
        table: pd.DataFrame | None = None,
    ) -> "StudyData":
        """`table` is the one that the forest was trained from, without its target."""
        forest = trained.forest
        train, test = (
            Rows.of(kind, forest, forest.encode(X), class_indices(y, forest.classes), X.index)
            for kind, X, y in (
                (RowKind.TRAINING, trained.X_train, trained.y_train),
                (RowKind.TEST, trained.X_test, trained.y_test),
            )
        )
        others = {}
        for rows in (train, test):
            if table is not None and rows is not None:
                spare = table.drop(columns=trained.X_train.columns, errors="ignore")
                others[rows.kind] = spare.loc[rows.numbers - 1].set_axis(rows.numbers)
        return cls(name, forest, train, test, trained.notes, table_notes, others=others)

    def __getstate__(self) -> dict[str, Any]:
        # Leaves what is cached out of what is sent to a worker.
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def wording(self) -> Wording:
        """Conditions in words that none of the rows contradicts."""
        known = [rows.X for rows in (self.train, self.test) if rows is not None]
        return Wording(self.forest.domain, np.vstack(known) if known else None)

    @cached_property
    def forest_text(self) -> str:
        """What a proof is about, such as "the forest's hard vote as read from the file"."""
        return forest_text(Claim.about(self.forest))

    @cached_property
    def own_forest(self) -> Forest:
        """The forest with the model's own names for its classes and its features."""
        if not (self.own_classes or self.own_names):
            return self.forest
        domain = with_names(self.forest.domain, self.own_names or self.forest.feature_names)
        return self.forest.restated(classes=self.own_classes or self.forest.classes, domain=domain)

    @property
    def remarks(self) -> tuple[str, ...]:
        """The notes of a report."""
        word = f"The results opened from {self.unchecked_file} have not all been checked again."
        return (*self.table_notes, *self.notes, *[word] * bool(self.unchecked_file))

    @property
    def counted_on(self) -> RowKind:
        """The kind of rows that figures are counted on: the test rows, if there are any."""
        rows = self.test or self.train
        return RowKind.GIVEN if rows is None else rows.kind

    def record(self, settings: Mapping[str, Any]) -> Provenance:
        train, test = (None if rows is None else rows.X for rows in (self.train, self.test))
        return Provenance.of(self.forest, train, test, settings)

    def frame(self, rows: Rows | None) -> pd.DataFrame | None:
        """Rows as the public calls take them, for `data` and `test_data`."""
        return None if rows is None else self.decoded(rows.X)

    def decoded(self, rows: np.ndarray) -> pd.DataFrame:
        """As `frame`, for any encoded rows."""
        return _as_frame(self.forest.domain, rows)

    def own_frame(self, rows: Rows | None) -> pd.DataFrame | None:
        """As `frame`, for `own_forest`."""
        return None if rows is None else _as_frame(self.own_forest.domain, rows.X)

    def other_columns(self, rows: Rows) -> pd.DataFrame:
        """The columns that are neither features nor the target, with a line for each of `rows`."""
        if rows.kind not in self.others:
            return pd.DataFrame(index=range(len(rows)))
        return self.others[rows.kind].loc[rows.numbers].reset_index(drop=True)

    def counted(self, tree: Tree) -> Tree:
        """The tree with counts of the training rows, by their true class if that is known."""
        train = self.train
        return tree if train is None else with_counts(tree, train.X, train.y, train.kind)

    def pruned(self, tree: Tree) -> tuple[Tree, np.ndarray]:
        """Pruned with the training rows, and each remaining node's index in `tree`."""
        assert self.train is not None
        pruned, kept = prune_rows(tree, self.train.X)
        before = tree.claim.agreement
        if before is not None and before.rows is RowKind.HELD_BACK:  # those rows keep their class
            pruned = replace(pruned, claim=replace(pruned.claim, agreement=before))
        return self.counted(self._measured(pruned)), kept

    def compare(
        self,
        trees: Mapping[str, Tree],
        region: Region,
        seconds: Mapping[str, float] | None = None,
    ) -> Comparison:
        """The forest and its trees for `region`, on the test rows or else the training rows."""
        rows = self._scored_on(region)
        scored = {}
        for title, tree in trees.items():
            scores = rows.scores(tree) if rows else Scores()
            scores = replace(scores, agreement=tree.claim.agreement or scores.agreement)
            scored[title] = ScoredTree(tree, scores, (seconds or {}).get(title))
        kind = None if rows is None else rows.kind
        return Comparison(self.forest, region, kind, rows.scores() if rows else Scores(), scored)

    def assess(self, tree: Tree) -> Assessment | None:
        """On the rows of the agreement that the tree states, or else on those of `compare`."""
        rows = rows_of_claim(self.forest, tree, self.train, self.test)
        rows = rows or self._scored_on(tree.region)
        return assess_rows(self.forest, tree, rows, self.wording) if rows else None

    def subject(self, tree: Tree) -> Subject:
        """What the exports of a tree are made from."""
        tree, train = self._measured(tree), self.train
        if train is None:
            return Subject(tree, self.forest, own_classes=self.own_classes)
        return Subject(tree, self.forest, train.X, train.y, train.kind, self.own_classes)

    def _scored_on(self, region: Region) -> Rows | None:
        rows = self.test or self.train
        return None if rows is None else rows.inside(region)

    def _measured(self, tree: Tree) -> Tree:
        """An approximate tree states its agreement, so that every export gives the same one."""
        if tree.claim.status is not Status.APPROXIMATE or tree.claim.agreement is not None:
            return tree
        rows = self._scored_on(tree.region)
        agreement = rows.scores(tree).agreement if rows else None
        return replace(tree, claim=replace(tree.claim, agreement=agreement))


def with_names(domain: Domain, names: tuple[str, ...]) -> Domain:
    """With other names to show. A model that matches columns by position goes on doing so."""
    return domain if names == domain.names else replace(domain.renamed(names), named=domain.named)


def _as_frame(domain: Domain, rows: np.ndarray) -> pd.DataFrame:
    frame = decode(domain, rows)
    return frame if domain.named else frame.set_axis(range(len(domain)), axis=1)
