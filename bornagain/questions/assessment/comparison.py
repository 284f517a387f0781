"""The figures of a forest and its trees on the same rows, side by side."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bornagain.model.features import Label
from bornagain.model.forest import Forest
from bornagain.model.region import Region
from bornagain.model.shares import RowKind, Share
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import class_word
from bornagain.text.cutoffs import cutoff_text
from bornagain.text.guarantee import label, scope
from bornagain.text.shares import rows_text

NO_VALUE = "\N{EN DASH}"

_ACCURACY = {RowKind.TEST: "Test accuracy", RowKind.TRAINING: "Training accuracy"}


@dataclass(frozen=True)
class Scores:
    """`accuracy` and `f1`, the mean over classes, are counted on the rows whose class is known."""

    agreement: Share | None = None
    accuracy: Share | None = None
    f1: float | None = None

    @classmethod
    def of(
        cls, ours: np.ndarray, theirs: np.ndarray, truth: np.ndarray | None, kind: RowKind
    ) -> "Scores":
        """From a class index per row: a model's, the forest's, and the true one or else -1."""
        agreement = Share.of(ours == theirs, kind)
        if truth is None or not (known := truth >= 0).any():
            return cls(agreement)
        ours, truth = ours[known], truth[known]
        size = max(ours.max(), truth.max()) + 1
        right = np.bincount(truth[ours == truth], minlength=size)
        seen = np.bincount(ours, minlength=size) + np.bincount(truth, minlength=size)
        f1 = float(np.mean(2 * right[seen > 0] / seen[seen > 0]))
        return cls(agreement, Share.of(ours == truth, kind), f1)


@dataclass(frozen=True, eq=False)
class ScoredTree:
    tree: Tree
    scores: Scores
    seconds: float | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """The forest's `scores` and its `trees`, by title, all on the same rows of `region`.

    `kind` says which rows those are, and is None if there were none to choose from. Only an
    approximate tree's agreement may be on others: it is the one that the tree itself states.
    """

    forest: Forest
    region: Region
    kind: RowKind | None
    scores: Scores
    trees: dict[str, ScoredTree]

    @property
    def depth(self) -> int:
        """Of the forest's deepest tree."""
        return max(int(member.nodes.depths.max()) for member in self.forest.members)

    @property
    def n_leaves(self) -> int:
        """Of all the forest's trees together."""
        return sum((len(member.nodes) + 1) // 2 for member in self.forest.members)


@dataclass(frozen=True, eq=False)
class Rows:
    """Encoded rows `X` of one `kind`, with their `numbers` in their table.

    `answers` holds the forest's class index for each row, and `y` the true one, or -1 where that
    is unknown. Without any true class, `y` is None.
    """

    kind: RowKind
    X: np.ndarray
    y: np.ndarray | None
    answers: np.ndarray
    numbers: np.ndarray

    @classmethod
    def of(
        cls,
        kind: RowKind,
        forest: Forest,
        X: np.ndarray,
        y: np.ndarray | None = None,
        index: pd.Index | None = None,
    ) -> "Rows | None":
        """None if there are no rows. `index` counts from 0 in their table, if they are a part."""
        if not len(X):
            return None
        numbers = (np.arange(len(X)) if index is None else index.to_numpy()) + 1
        return cls(kind, X, None if y is None or (y < 0).all() else y, forest.decide(X), numbers)

    def __len__(self) -> int:
        return len(self.X)

    def only(self, keep: np.ndarray) -> "Rows":
        y = None if self.y is None else self.y[keep]
        return replace(
            self, X=self.X[keep], y=y, answers=self.answers[keep], numbers=self.numbers[keep]
        )

    def inside(self, region: Region) -> "Rows":
        # A tree from the first release lacks "any other", even if its forest has it now.
        sizes = [feature.n_codes or np.inf for feature in region.domain.features]
        return self.only(region.contains(self.X) & ~(np.array(sizes) <= self.X).any(axis=1))

    def true_labels(self, classes: tuple[Label, ...]) -> list[Label | None] | None:
        """`y` as the public calls take it."""
        return None if self.y is None else [classes[at] if at >= 0 else None for at in self.y]

    def scores(self, tree: Tree | None = None) -> Scores:
        """Of a tree that decides all these rows, or else of the forest."""
        ours = self.answers if tree is None else tree.decide(self.X)
        return Scores.of(ours, self.answers, self.y, self.kind)

    def differing(self, tree: Tree, other: Tree) -> "Rows":
        """The rows to which two trees give different classes."""
        return self.only(tree.decide(self.X) != other.decide(self.X))


def accuracy_title(kind: RowKind | None) -> str:
    return _ACCURACY.get(kind or RowKind.GIVEN, "Accuracy")


def size_text(tree: Tree) -> str:
    return f"Depth {tree.depth}, {counted(tree.n_leaves, 'leaf', 'leaves')}"


def comparison_table(comparison: Comparison) -> pd.DataFrame:
    """Text: a line for the forest, then one per tree. Columns without a value are left out."""
    lines = [_forest_line(comparison) | _figures(comparison.scores, comparison.kind)]
    for title, scored in comparison.trees.items():
        lines.append(_tree_line(title, scored) | _figures(scored.scores, comparison.kind))
    return pd.DataFrame(lines).dropna(axis=1, how="all").fillna(NO_VALUE)


def comparison_notes(comparison: Comparison) -> list[str]:
    """Which rows each figure was counted on, and the small print of "smallest"."""
    notes = _rows_notes(comparison)
    for title, scored in comparison.trees.items():
        own = scored.scores.agreement
        if own is not None and _rows(own) != _rows(comparison.scores.agreement):
            notes.append(f"{title}: agreement is on {_rows(own)}.")
    scopes = dict.fromkeys(scope(scored.tree) for scored in comparison.trees.values())
    return notes + [f"* Smallest{text}." for text in scopes if text]


def _rows_notes(comparison: Comparison) -> list[str]:
    agreement, accuracy = comparison.scores.agreement, comparison.scores.accuracy
    if comparison.kind is None:
        return ["Accuracy, F1 and agreement need data."]
    if agreement is None:
        rows = "row" if comparison.kind is RowKind.GIVEN else f"{comparison.kind} row"
        return [f"No {rows} lies in the region, so there is no accuracy to measure."]
    on = _rows(agreement) + (" in the region" if comparison.region.narrowed else "")
    word, words = (class_word(comparison.forest.cutoff, plural) for plural in (False, True))
    if accuracy is None:
        return [f"Agreement with the forest is on {on}. Accuracy and F1 need their true {words}."]
    if accuracy.n_rows == agreement.n_rows:
        return [f"Accuracy, F1 (mean over {words}) and agreement with the forest are on {on}."]
    return [
        f"Agreement with the forest is on {on}. Accuracy and F1 (mean over {words}) are on the "
        f"{accuracy.n_rows:,} of them whose {word} is known."
    ]


def _rows(share: Share | None) -> str:
    return "" if share is None else rows_text(share.n_rows, share.rows)


def _forest_line(comparison: Comparison) -> dict[str, str | None]:
    forest = comparison.forest
    changes = [] if forest.own_vote else [f"{forest.vote} vote"]
    changes += [cutoff_text(forest.cutoff, forest.classes)] if forest.cutoff else []
    changes += (
        [f"first {forest.n_trees:,} of {forest.all_trees:,} trees"] if forest.all_trees else []
    )
    return {
        "Model": f"Forest of {counted(forest.n_trees, 'tree')}",
        "Guarantee": f"The original ({'; '.join(changes)})" if changes else "The original",
        "Depth": f"{comparison.depth:,}",
        "Leaves": f"{comparison.n_leaves:,}",
        "Time": None,
    }


def _tree_line(title: str, scored: ScoredTree) -> dict[str, str | None]:
    tree, seconds = scored.tree, scored.seconds
    return {
        "Model": title,
        # The small print would crowd out the figures, so it is a footnote.
        "Guarantee": label(tree, with_scope=False) + ("*" if scope(tree) else ""),
        "Depth": f"{tree.depth:,}",
        "Leaves": f"{tree.n_leaves:,}",
        "Time": None if seconds is None else f"{seconds:.2f} s" if seconds >= 0.005 else "< 0.01 s",
    }


def _figures(scores: Scores, kind: RowKind | None) -> dict[str, str | None]:
    return {
        accuracy_title(kind): _percent(scores.accuracy),
        "F1": None if scores.f1 is None else f"{scores.f1:.3f}",
        "Agreement": _percent(scores.agreement),
    }


def _percent(share: Share | None) -> str | None:
    return None if share is None else percent(share.value, 1)
