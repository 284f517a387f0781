"""Which columns had missing values in training, as far as scikit-learn's trees show it.

Where a node met no missing value, it sends one to its larger child. So a node that sends them to
the smaller child, or that parts them from all numbers, did meet some.
"""

import numpy as np

from bornagain.model.forest import Forest
from bornagain.readers.scikit.categories import marked_columns
from bornagain.readers.stored.records import Record, as_record, plain


def with_trained_gaps(forest: Forest, model: Record) -> Forest:
    """The forest that was read from `model`, with those columns' missing values in its domain."""
    if not any(forest.routes_missing):
        return forest
    columns, found = np.arange(len(forest.domain)), set()
    if model.has("_predictors"):
        marked = marked_columns(model)  # which the model moves to the front
        columns = np.append(marked, np.delete(columns, marked)).astype(np.int64)
        for predictors in model["_predictors"]:
            for predictor in predictors:
                found.update(columns[_in_histogram_tree(as_record(predictor)["nodes"])].tolist())
        return forest.with_missing(sorted(found))
    trees = model["estimators_"] if model.has("estimators_") else [model]
    for number, tree in enumerate(map(as_record, trees[: forest.n_trees])):
        if model.has("estimators_features_"):
            columns = plain(model["estimators_features_"][number])
        found.update(columns[_in_tree(tree)].tolist())
    return forest.with_missing(sorted(found))


def _in_tree(tree: Record) -> np.ndarray:
    table = tree.part("tree_")["nodes"]
    splits, sizes = table[table["left_child"] >= 0], table["n_node_samples"]
    met = splits["threshold"] == np.inf
    if tree.get("splitter") != "random":  # which may draw the side as well
        left, right = sizes[splits["left_child"]], sizes[splits["right_child"]]
        met |= _to_smaller(splits["missing_go_to_left"], left, right)
    return splits["feature"][met]


def _in_histogram_tree(table: np.ndarray) -> np.ndarray:
    splits = table[table["is_leaf"] == 0]
    left, right = table["count"][splits["left"]], table["count"][splits["right"]]
    met = (splits["num_threshold"] == np.inf) & (splits["is_categorical"] == 0)
    return splits["feature_idx"][met | _to_smaller(splits["missing_go_to_left"], left, right)]


def _to_smaller(goes_left: np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.where(goes_left != 0, left < right, right < left)
