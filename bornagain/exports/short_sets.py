"""A tree without sets of categories written out, for formats that test one column at a time."""

from dataclasses import replace

import numpy as np

from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.splits import as_chain, stored
from bornagain.model.tree import Tree
from bornagain.runtime.errors import BornAgainError

_MOST_NODES = 1_000_000


def other_comes_first(tree: Tree) -> list[int]:
    """The ordered features whose "any other" always goes with the first category, as -1 would."""
    nodes, found = tree.nodes, []
    for index, feature in enumerate(tree.domain.features):
        if feature.ordered and feature.other:
            at = np.flatnonzero(nodes.feature == index).tolist()
            sets = {nodes.test(node, tree.domain).codes or frozenset() for node in at}
            found += [index] * all((0 in each) == (feature.other_code in each) for each in sets)
    return found


def _without_other(tree: Tree, indices: list[int]) -> Tree:
    nodes, domain = tree.nodes, tree.domain.changed(indices, other=False, other_blank=None)
    if nodes.codes is None or not indices:
        return tree
    threshold, codes = nodes.threshold.copy(), nodes.codes.copy()
    for node in np.flatnonzero(np.isin(nodes.feature, indices) & codes.astype(bool)):
        feature = domain.features[nodes.feature[node]]
        threshold[node], codes[node] = stored(feature, codes[node] - {feature.n_codes})
    nodes = replace(nodes, threshold=threshold, codes=codes if any(codes) else None)
    return replace(tree, nodes=nodes, region=replace(tree.region, domain=domain))


def with_sets_in_short(tree: Tree) -> Tree:
    """The same decisions, by a chain of tests for each set. Each link has its own copy of a side.

    Which copy a row reaches is not known, so a tree that changes loses its counts.
    """
    tree = _without_other(tree, other_comes_first(tree))
    nodes = tree.nodes
    if nodes.codes is None:
        return tree
    rows: list[list[float]] = []  # feature, threshold, missing_left, right, label
    pending = [(0, 0, LEAF)]  # a node, a link of its chain, and the row whose right child it is
    while pending:
        node, link, parent = pending.pop()
        if parent != LEAF:
            rows[parent][3] = len(rows)
        index, missing_left = nodes.feature[node], nodes.missing_left[node]
        thresholds, inside = [nodes.threshold[node]], [True]
        if nodes.codes[node] is not None:
            chain = as_chain(tree.domain.features[index], nodes.codes[node])
            thresholds, inside = (part.tolist() for part in chain)
        if index != LEAF:
            exit, other = (node + 1, int(nodes.right[node]))[:: 1 if inside[link] else -1]
            rest = (node, link + 1) if link + 1 < len(inside) else (other, 0)
            pending += [(*rest, len(rows)), (exit, 0, LEAF)]
        rows.append(
            [index, thresholds[link], inside[link] == missing_left, LEAF, tree.labels[node]]
        )
        if len(rows) > _MOST_NODES:
            raise BornAgainError(
                f"With one category a test, this tree has over {_MOST_NODES:,} nodes, the limit. "
                "JSON, Python and SQL hold its sets of categories as they are."
            )
    types = (np.int32, np.float64, np.bool_, np.int32, np.int32)
    columns: list[np.ndarray] = list(map(np.array, zip(*rows, strict=True), types))
    return replace(
        tree,
        nodes=Nodes(*columns[:4]),
        labels=columns[4],
        counts=None,
        leaf_proofs=None,
        outputs=None,
        clear=None,
    )
