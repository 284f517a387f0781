"""A forest and its trees side by side, as the app and the report show them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import counted, percent

NO_VALUE = "\N{EN DASH}"

# The other columns of numbers are shares.
_FORMATS: dict[str, Callable[[Any], str]] = {
    "Depth": "{:,.0f}".format,
    "Leaves": "{:,.0f}".format,
    "Time": lambda seconds: f"{seconds:.2f} s" if seconds >= 0.005 else "< 0.01 s",
    "F1": "{:.3f}".format,
    "Rows": "{:,.0f}".format,
}


def comparison_table(
    forest: Forest,
    trees: Mapping[str, Tree],
    rows: np.ndarray | None = None,
    labels: np.ndarray | None = None,
    seconds: Mapping[str, float] | None = None,
    *,
    accuracy: str = "Test accuracy",
) -> pd.DataFrame:
    """One line for the forest (its deepest tree, all its leaves), then one per tree.

    Scores are measured on the encoded `rows`, whose true class indices are `labels`. `accuracy`
    heads that score's column. F1 is the mean over classes. "Rows" counts those that a tree decides,
    and "Agreement" is the share of them on which it matches the forest. Empty columns are left out.
    """
    rows = np.empty((0, len(forest.domain))) if rows is None else rows
    theirs = forest.decide(rows) if len(rows) else np.empty(0, int)
    lines = [
        {
            "Model": f"Forest of {counted(forest.n_trees, 'tree')}",
            "Guarantee": "The original"
            if forest.own_vote
            else f"The original ({forest.vote} vote)",
            "Depth": max(int(member.nodes.depths.max()) for member in forest.members),
            "Leaves": sum(int(member.nodes.is_leaf.sum()) for member in forest.members),
            "Time": np.nan,
            **_scores(theirs, theirs, labels),
        }
    ]
    for name, tree in trees.items():
        at = _decided(tree, rows)
        lines.append(
            {
                "Model": name,
                "Guarantee": tree.guarantee,
                "Depth": tree.depth,
                "Leaves": tree.n_leaves,
                "Time": (seconds or {}).get(name, np.nan),
                **_scores(
                    tree.decide(rows[at]), theirs[at], None if labels is None else labels[at]
                ),
            }
        )
    table = pd.DataFrame(lines).dropna(axis=1, how="all")
    return table.rename(columns={"Accuracy": accuracy})


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """A comparison table as it is shown. "Rows" appears only if it differs between the lines."""
    text = table.drop(columns="Rows") if "Rows" in table and _same(table["Rows"]) else table.copy()
    for column in text.select_dtypes("number"):
        write = _FORMATS.get(column, lambda share: percent(share, 1))
        text[column] = [NO_VALUE if pd.isna(value) else write(value) for value in table[column]]
    return text


def _same(column: pd.Series) -> bool:
    return column.nunique(dropna=False) == 1


def _decided(tree: Tree, rows: np.ndarray) -> np.ndarray:
    return tree.region.contains(rows) & ~np.isnan(rows[:, ~tree.domain.missing]).any(axis=1)


def _scores(ours: np.ndarray, theirs: np.ndarray, truth: np.ndarray | None) -> dict[str, float]:
    scores = dict.fromkeys(("Accuracy", "F1", "Agreement", "Rows"), np.nan)
    if len(ours):
        scores |= {"Agreement": (ours == theirs).mean(), "Rows": len(ours)}
    if len(ours) and truth is not None:
        from sklearn.metrics import f1_score  # takes a second, which the first page should not wait

        scores["Accuracy"] = (ours == truth).mean()
        scores["F1"] = f1_score(truth, ours, average="macro", zero_division=0)
    return scores
