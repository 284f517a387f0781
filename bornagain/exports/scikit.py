"""A tree as a real scikit-learn DecisionTreeClassifier."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier
from sklearn.tree._tree import NODE_DTYPE, TREE_UNDEFINED
from sklearn.tree._tree import Tree as NodeTable

from bornagain.model.features import ANY_OTHER, Domain, label_array
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.region import LARGEST
from bornagain.model.rows import encode
from bornagain.model.rules import features_in
from bornagain.model.splits import as_chain, stored
from bornagain.model.tree import Tree
from bornagain.readers.thresholds import from_float32_test
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.phrases import counted
from bornagain.text.direction import plain
from bornagain.text.guarantee import guarantee_lines

_HAS_CATEGORIES = "split_kind" in NODE_DTYPE.names  # from scikit-learn 1.10 on
_LEAST_LEAD = 1e-6  # of the probability of a leaf's class over the others
_EMPTY_LEAF_WEIGHT = 1e-9  # tools such as shap divide by every leaf's weight

_MOST_NODES = 1_000_000


def encoded_inputs(tree: Tree, data: Any) -> pd.DataFrame:
    """A 0/1 column per unordered category, positions for ordered ones, NaN where missing.

    The columns of a feature that the tree does not require are filled in if the data lacks it.
    """
    domain, columns = tree.domain, []
    given = {*tree.required, *features_in(domain, data)}
    rows = encode(domain, data, only=tree.required)
    for index in given - set(tree.required):
        with suppress(BornAgainError):  # a value that the tree never looks at cannot stop it
            rows[:, index] = encode(domain, data, np.ones(len(domain), bool), [index])[:, index]
    for index in other_comes_first(tree):
        rows[rows[:, index] == domain.features[index].other_code, index] = -1
    for feature, values in zip(domain.features, rows.T, strict=True):
        if feature.unordered:
            codes = range(feature.n_codes)
            columns += [np.where(np.isnan(values), np.nan, values == code) for code in codes]
        else:
            columns.append(values)
    return pd.DataFrame(np.column_stack(columns), columns=_column_names(domain))


def to_classifier(tree: Tree, exact: bool) -> DecisionTreeClassifier:
    changes = _changes(tree)
    if changes and exact:
        raise BornAgainError(f"{' '.join(changes)} Pass exact=False to accept that.")
    guarantee = plain(" ".join(guarantee_lines(tree) + changes + _probability_notes(tree)))
    tree, names = with_sets_in_short(tree), _column_names(tree.domain)
    rows, weights, shares = _rows_weights_and_shares(tree)
    table = _tests(tree)
    table["n_node_samples"], table["weighted_n_node_samples"] = rows, weights
    table["impurity"] = 1 - (shares**2).sum(axis=1)
    model = DecisionTreeClassifier()
    model.n_features_in_ = model.max_features_ = len(names)
    if tree.domain.named:
        model.feature_names_in_ = np.array(names, object)
    if _HAS_CATEGORIES:
        model.is_categorical_ = model._categorical_counts = None
        model._categorical_encoder = model._preprocessor = None
        table["split_kind"] = np.where(tree.nodes.is_leaf, -1, 0)
    model.n_outputs_, model.n_classes_ = 1, len(tree.classes)
    model.classes_ = label_array(tree.classes)
    model.tree_ = _empty_table(len(names), len(tree.classes))
    state = {"nodes": table, "values": np.ascontiguousarray(shares[:, None, :])}
    model.tree_.__setstate__(state | {"max_depth": tree.depth, "node_count": len(table)})
    model.guarantee_ = guarantee
    return model


def _empty_table(n_features: int, n_classes: int) -> NodeTable:
    sizes = [n_features, np.array([n_classes], np.intp), 1]
    if _HAS_CATEGORIES:
        sizes.append(np.full(n_features, -1, np.intp))  # the categories of each feature: none
    return NodeTable(*sizes)


def _changes(tree: Tree) -> list[str]:
    """How the classifier would differ from the tree."""
    nodes, changes = tree.nodes, []
    numeric = np.array([not feature.categories for feature in tree.domain.features])
    cuts = nodes.threshold[~nodes.is_leaf & numeric[nodes.feature]]
    cuts = cuts[np.abs(cuts) < LARGEST]
    if (from_float32_test(cuts) != cuts).any():
        changes.append(
            "scikit-learn rounds its input to float32, and this tree's thresholds are finer, so a "
            "value that equals a threshold to about seven digits may get another class."
        )
    if tree.region.narrowed:
        changes.append("scikit-learn also answers outside the region that this tree was made for.")
    return changes


def _column_names(domain: Domain) -> list[str]:
    names = []
    for feature in domain.features:
        by_number = feature.other and feature.holds_numbers
        values = (*feature.categories, ANY_OTHER) if by_number else feature.values
        one_hot = [f"{feature.name}_{value}" for value in values]
        names += one_hot if feature.unordered else [feature.name]
    if len(set(names)) < len(names):
        raise BornAgainError(
            "Two columns would get the same name of the form feature_category. Rename a feature."
        )
    return names


def _tests(tree: Tree) -> np.ndarray:
    nodes, features = tree.nodes, tree.domain.features
    widths = [feature.n_codes if feature.unordered else 1 for feature in features]
    first_column = np.cumsum([0, *widths])[nodes.feature]
    unordered = ~nodes.is_leaf & tree.domain.unordered[nodes.feature]
    is_code = (nodes.threshold >= 0) & (nodes.threshold < np.array(widths)[nodes.feature])
    # "Is this category" becomes "its column is at most 0.5", whose yes and no are the other way.
    one_hot = unordered & is_code
    threshold = np.where(unordered, np.where(one_hot, 0.5, -np.inf), nodes.threshold)
    column = first_column + np.where(one_hot, nodes.threshold, 0).astype(int)
    table = np.zeros(len(nodes), NODE_DTYPE)
    table["left_child"] = np.where(one_hot, nodes.right, nodes.left)
    table["right_child"] = np.where(one_hot, nodes.left, nodes.right)
    table["feature"] = np.where(nodes.is_leaf, TREE_UNDEFINED, column)
    table["threshold"] = np.where(threshold == LARGEST, np.inf, threshold)
    table["threshold"][nodes.is_leaf] = TREE_UNDEFINED
    table["missing_go_to_left"] = nodes.missing_left ^ one_hot
    return table


def _rows_weights_and_shares(tree: Tree) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's rows, weight and probabilities. Without counts, a leaf is one row."""
    nodes = tree.nodes
    at_leaves = nodes.is_leaf * (1 if tree.counts is None else tree.counts.sum(axis=1))
    rows, n_empty = map(nodes.subtree_sums, (at_leaves, nodes.is_leaf & (at_leaves == 0)))
    weights, shares = rows + _EMPTY_LEAF_WEIGHT * n_empty, _leaf_shares(tree)
    splits = np.flatnonzero(~nodes.is_leaf)
    splits = splits[np.argsort(-nodes.depths[splits], kind="stable")]
    for level in np.split(splits, np.flatnonzero(np.diff(nodes.depths[splits])) + 1):
        sides = (weights[side, None] * shares[side] for side in (level + 1, nodes.right[level]))
        shares[level] = sum(sides) / weights[level, None]
    return rows, weights, shares


def _class_probabilities(tree: Tree) -> np.ndarray | None:
    """None if the classes are bands, which have no probabilities of their own."""
    return None if tree.is_regression or tree.output_classes else tree.outputs


def _leaf_shares(tree: Tree) -> np.ndarray:
    """scikit-learn predicts the likeliest class, so a leaf's own is raised until it is that."""
    certain = (tree.labels[:, None] == np.arange(len(tree.classes))).astype(float)
    if (shares := _class_probabilities(tree)) is None:
        return certain
    gap = shares.max(axis=1) - (shares * certain).sum(axis=1)
    moved = np.where(shares.argmax(axis=1) == tree.labels, 0, (gap + _LEAST_LEAD) / (1 + gap))
    return shares + moved[:, None] * (certain - shares)


def _probability_notes(tree: Tree) -> list[str]:
    if (shares := _class_probabilities(tree)) is None:
        return ["Its predict_proba is 1 for a leaf's class, and is not the model's probability."]
    if n_moved := np.count_nonzero(tree.nodes.is_leaf & (shares.argmax(axis=1) != tree.labels)):
        leaves = counted(int(n_moved), "leaf", "leaves")
        return [
            f"scikit-learn predicts the likeliest class, so in {leaves} the probability of the "
            "leaf's class was raised just above the others."
        ]
    return []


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
    rows: list[list[float]] = []  # feature, threshold, missing_left, right, node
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
        rows.append([index, thresholds[link], inside[link] == missing_left, LEAF, node])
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
        labels=tree.labels[columns[4]],
        counts=None,
        leaf_proofs=None,
        outputs=None if tree.outputs is None else tree.outputs[columns[4]],
        clear=None,
    )
