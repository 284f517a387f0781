"""A comparison as the table and the notes that the app, the commands and the report all show."""

import pandas as pd

from bornagain.model.shares import RowKind, Share
from bornagain.model.tree import Tree
from bornagain.questions.comparison import Comparison, ScoredTree, Scores
from bornagain.runtime.phrases import counted, percent
from bornagain.wording.conditions import class_word
from bornagain.wording.cutoffs import cutoff_text
from bornagain.wording.guarantee import label, scope
from bornagain.wording.shares import rows_text

NO_VALUE = "\N{EN DASH}"

_ACCURACY = {RowKind.TEST: "Test accuracy", RowKind.TRAINING: "Training accuracy"}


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
