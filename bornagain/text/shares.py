"""Agreements, accuracies and counts, each with the rows that it was counted on."""

from bornagain.model.shares import RowKind, Share
from bornagain.model.tree import Tree
from bornagain.runtime.phrases import counted, percent
from bornagain.text.conditions import class_word

_ROWS = {
    RowKind.TRAINING: ("training row", ""),
    RowKind.HELD_BACK: ("training row", " that the tree was not grown on"),
    RowKind.MOVED: ("training row", " moved into the region, which the tree was not grown on"),
    RowKind.TEST: ("test row", ""),
    RowKind.GIVEN: ("row", ""),
}


def rows_text(n_rows: int, rows: RowKind) -> str:
    """Such as "250 test rows"."""
    noun, rest = _ROWS[rows]
    return counted(n_rows, noun) + rest


def share_text(share: Share, what: str) -> str:
    """Such as "89.2% agreement on 250 test rows", where `what` is "agreement"."""
    return f"{percent(share.value, 1)} {what} on {rows_text(share.n_rows, share.rows)}"


def counts_text(tree: Tree) -> str:
    """What a tree's counts are, such as "120 training rows, by their true class", or ""."""
    if tree.counts is None or tree.counting is None:
        return ""
    word = class_word(tree.claim.cutoff)
    whose = f"their true {word}" if tree.counting.true_labels else f"the tree's {word}"
    return f"{rows_text(int(tree.counts[0].sum()), tree.counting.rows)}, by {whose}"
