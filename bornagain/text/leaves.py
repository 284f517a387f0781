"""What a leaf says besides its class, in words: its grade, and its probability or mean."""

import numpy as np

from bornagain.model.guarantee import Status
from bornagain.model.tree import Grade, Tree
from bornagain.runtime.phrases import percent
from bornagain.text.conditions import label_text
from bornagain.text.shares import rows_text

NOT_GRADED = "not graded"
GRADE_MEANINGS: dict[str, str] = {
    Grade.PROVEN: "matches the model on every input in the leaf",
    Grade.CLEAR: "estimated to nearly always match, not proven",
    Grade.CLOSE_CALL: "the model may well answer otherwise",
    NOT_GRADED: "neither proven nor estimated",
}
NO_OUTPUTS = (
    "This tree holds no probabilities or means. It was made without data or by an earlier release, "
    "or its model gives none."
)

_MOST_EXTRA_DIGITS = 4


def grade_names(tree: Tree) -> list[str]:
    """For each node its grade, NOT_GRADED if nothing is known about the leaf, or "" at a split."""
    names: dict[Grade | None, str] = {grade: grade.value for grade in Grade}
    names[None] = ""
    if not tree.is_graded:
        names[Grade.CLOSE_CALL] = NOT_GRADED
    return [names[grade] for grade in tree.grades]


def shows_grades(tree: Tree) -> bool:
    """Not if the tree's guarantee says the same of every leaf, as "Identical" does."""
    return bool(tree.leaf_proofs) or tree.claim.status in (Status.APPROXIMATE, Status.ON_DATA)


def grade_lines(tree: Tree) -> list[str]:
    """A sentence for each grade that occurs."""
    names = set(grade_names(tree)) if shows_grades(tree) else set()
    return [
        f"{name.capitalize()}: {words}." for name, words in GRADE_MEANINGS.items() if name in names
    ]


def clear_text(tree: Tree) -> str:
    """Which share of the counted rows is in clear leaves, or "" if that is not known."""
    if (share := tree.clear_share) is None:
        return ""
    of_rows = f"of the {rows_text(share.n_rows, share.rows)}"
    if share.value == 0:
        return f"None {of_rows} is in a clear leaf: all are close calls."
    return (
        f"{percent(share.value)} {of_rows} are in clear leaves, where it is estimated to nearly "
        f"always agree{'; the others are close calls' * (share.value < 1)}."
    )


def leaf_values(tree: Tree) -> np.ndarray | None:
    """For each node, the one number that a leaf shows, which `figure_meaning` describes."""
    if tree.outputs is None:
        return None
    if tree.is_regression or tree.output_classes:
        return tree.outputs[:, _cut_column(tree)]
    return tree.outputs[np.arange(len(tree.nodes)), tree.labels]


def figure_meaning(tree: Tree) -> str:
    """Such as "the model's mean probability of the leaf's class", or "" for a tree without any."""
    if tree.outputs is None:
        return ""
    if tree.is_regression:
        return "the model's mean prediction"
    if tree.output_classes:
        label = tree.output_classes[_cut_column(tree)]
        return f"the model's mean probability of {label_text(label)}"
    return "the model's mean probability of the leaf's class"


def figures(tree: Tree, leaves: list[int]) -> dict[int, str]:
    """Those numbers as text. Digits are added to tell siblings apart, and a value from a cut-off.

    There is none for an identical tree's leaf without rows, whose number is only its class's mean.
    """
    if (values := leaf_values(tree)) is None:
        return {}
    nodes, texts = tree.nodes, {}
    if tree.claim.status is Status.IDENTICAL and tree.counts is not None:
        leaves = [leaf for leaf in leaves if tree.counts[leaf].any()]
    for leaf in leaves:
        parent, value = nodes.parent[leaf], float(values[leaf])
        sibling = nodes.right[parent] if leaf == parent + 1 else parent + 1
        others = _edges(tree, int(tree.labels[leaf]))
        if leaf and tree.labels[sibling] == tree.labels[leaf]:
            others.append(float(values[sibling]))
        for extra in range(_MOST_EXTRA_DIGITS + 1):
            texts[leaf] = text = _written(tree, value, extra)
            if all(other == value or _written(tree, other, extra) != text for other in others):
                break
    return texts


def _cut_column(tree: Tree) -> int:
    return 0 if tree.claim.cutoff is None or tree.claim.cutoff.of_first else -1


def _edges(tree: Tree, label: int) -> list[float]:
    """The values of a leaf's number at which the model's class changes."""
    cutoff = tree.claim.cutoff
    if cutoff is None or cutoff.margin:
        return []
    if cutoff.bands or cutoff.threshold is None:
        return list(cutoff.bands)
    return [cutoff.threshold if label != cutoff.of_first else 1 - cutoff.threshold]


def _written(tree: Tree, value: float, extra_digits: int) -> str:
    if not tree.is_regression:
        return percent(value, extra_digits)
    whole_digits = len(f"{abs(value):.0f}")
    return f"{value:,.{max(3, min(whole_digits, 12)) + extra_digits}g}"
