"""Unfold tests that share their subtrees into a tree, without the branches that no row reaches."""

import math

import numpy as np

from bornagain.model.nodes import LEAF
from bornagain.readers.limits import MOST
from bornagain.runtime.errors import BornAgainError

_Values = tuple[float, float, bool]  # those above one number and up to another, and missing ones
_ANY: _Values = (-math.inf, math.inf, True)
_NONE = -1

# A feature (LEAF, or None for one of categories), threshold, missing_left, and two next links.
Link = tuple[int | None, float, bool, int, int]


def unfolded(links: list[Link], room: int) -> tuple[np.ndarray, np.ndarray]:
    """The tree from the first link on, in preorder: each node's link, and its right child."""
    copies: list[int] = []
    right_child: list[int] = []
    possible: dict[int | None, _Values] = {}
    # Each entry sets a feature's values, and then visits a link as the right child of a node.
    pending: list[tuple[int | None, _Values, int, int]] = [(None, _ANY, 0, _NONE)]
    while pending:
        feature, possible[feature], link, parent = pending.pop()
        if parent != _NONE:
            right_child[parent] = len(copies)
        while link != _NONE:
            feature, threshold, missing_left, left, right = links[link]
            if feature == LEAF:
                copies.append(link)
                right_child.append(LEAF)
                break
            low, high, missing = values = _ANY if feature is None else possible.get(feature, _ANY)
            goes_left = (low, min(high, threshold), missing and missing_left)
            goes_right = (max(low, threshold), high, missing and not missing_left)
            if feature is not None and not (low < goes_left[1] or goes_left[2]):
                link = right
            elif feature is not None and not (goes_right[0] < high or goes_right[2]):
                link = left
            else:
                pending += (
                    (feature, values, _NONE, _NONE),
                    (feature, goes_right, right, len(copies)),
                )
                copies.append(link)
                right_child.append(LEAF)
                possible[feature], link = goes_left, left
        room_left(room, len(copies))
    return np.array(copies), np.array(right_child)


def room_left(room: int, n_nodes: int) -> int:
    if n_nodes > room:
        raise BornAgainError(
            f"Written in the original columns, the model has more than {MOST['nodes']:,} nodes, "
            "which is the limit. It grows because it treats some number as missing, or tests "
            "one-hot bins. Train shallower trees, or do that step to the data beforehand."
        )
    return room - n_nodes
