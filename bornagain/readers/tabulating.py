"""A small model as one tree, whose leaves hold the model's two probabilities."""

from dataclasses import replace
from functools import cache

import numpy as np

from bornagain.model.arithmetic import Arithmetic, Cutoff
from bornagain.model.curves import through
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import LEAF, Nodes, joined_codes
from bornagain.model.outputs import mean_scores, output_of, path_to
from bornagain.model.region import Region, Span

MOST_LEAVES = 20_000
_MOST_STEPS = 1_000_000


def tabulated(forest: Forest) -> Forest | None:
    """None if the model has no two probabilities, or the tree would be too large."""
    output = output_of(forest)
    if output is None or output.regression or (grafted := _stacked_trees(forest)) is None:
        return None
    copied, right, leaves = grafted
    flat, is_leaf = forest.flat, right == LEAF
    codes = joined_codes([member.nodes for member in forest.members])
    tests = flat.feature[copied], flat.threshold[copied], flat.missing_left[copied]
    nodes = Nodes(*tests, right, codes=None if codes is None else codes[copied])
    means, scores = mean_scores(forest, leaves), np.zeros((len(nodes), 2))
    for label in range(2):
        column, curves = path_to(output, Cutoff(of_first=label == 0))
        scores[is_leaf, label] = through(curves, means[:, column])
    members = (Member(nodes, scores),)
    return replace(forest, members=members, vote="soft", arithmetic=Arithmetic(), round_size=1)


def _stacked_trees(forest: Forest) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Put each tree under every leaf of the one before, and drop the redundant tests.

    In preorder: the forest's node that each node copies, and its right child. Then for each leaf,
    the leaf that it reaches in every tree.
    """
    domain = forest.with_missing(np.flatnonzero(forest.routes_missing).tolist()).domain

    @cache
    def sides_of(tree: int, node: int, span: Span) -> tuple[Span, Span]:
        return forest.members[tree].nodes.test(node, domain).sides(span)

    roots = forest.flat.roots.tolist()
    copied: list[int] = []
    right: list[int] = []
    leaves: list[tuple[int, ...]] = []
    waiting: list[tuple[int, int, tuple[int, ...], tuple[Span, ...]]]
    waiting = [(LEAF, 0, (), Region.whole(domain).spans)]
    for _ in range(_MOST_STEPS):
        if not waiting:
            return np.array(copied), np.array(right, np.int32), np.array(leaves, np.int32)
        parent, node, path, spans = waiting.pop()
        nodes, at = forest.members[len(path)].nodes, roots[len(path)] + node
        if (feature := int(nodes.feature[node])) == LEAF:
            if len(path) + 1 < len(roots):
                waiting.append((parent, 0, (*path, at), spans))
                continue
            leaves.append((*path, at))
        else:
            sides = sides_of(len(path), node, spans[feature])
            children = node + 1, int(nodes.right[node])
            if sides[0].empty or sides[1].empty:
                waiting.append((parent, children[sides[0].empty], path, spans))
                continue
            for side, above in ((1, len(copied)), (0, LEAF)):
                part = (*spans[:feature], sides[side], *spans[feature + 1 :])
                waiting.append((above, children[side], path, part))
        if parent != LEAF:
            right[parent] = len(copied)
        copied.append(at)
        right.append(LEAF)
        if len(leaves) > MOST_LEAVES:
            break
    return None
