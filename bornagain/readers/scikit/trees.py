"""What all of scikit-learn's tree models share: their features, classes and node arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bornagain.model.features import Domain, Label
from bornagain.model.nodes import Nodes
from bornagain.model.outputs import VALUE
from bornagain.readers.ensemble import make_domain
from bornagain.readers.known import refuse_unknown
from bornagain.readers.limits import SizeCounter, within_limit
from bornagain.readers.scikit.categories import category_sets, refuse_own_categories
from bornagain.readers.stored.records import Record, as_record, scalars
from bornagain.readers.thresholds import from_float32_test
from bornagain.runtime.errors import BornAgainError

CLASSIFIERS = ("sklearn.DecisionTreeClassifier", "sklearn.ExtraTreeClassifier")


def input_domain(model: Record) -> Domain:
    names = model.get("feature_names_in_")
    if isinstance(names, list) and not all(isinstance(name, str) for name in scalars(names)):
        names = None  # category_encoders lists an array's column numbers
    return make_domain(model.count("n_features_in_"), names)


def domain_and_classes(model: Record, fitted: str) -> tuple[Domain, tuple[Label, ...]]:
    """`fitted` is an attribute that only a fitted model has."""
    model.require_fitted(fitted)
    if model.has("n_outputs_") and model.count("n_outputs_") != 1:
        raise BornAgainError(
            f"This {model.title} is multi-output: it predicts several targets. Train one for each."
        )
    if model.name.endswith("Regressor"):
        return input_domain(model), VALUE
    within_limit(len(model["classes_"]), "classes")
    domain = input_domain(model)
    return domain, tuple(scalars(model["classes_"]))


def positions(array: np.ndarray, size: int) -> np.ndarray:
    if array.ndim != 1 or array.dtype.kind not in "iu" or ((array < 0) | (array >= size)).any():
        raise ValueError("a member's classes or features are out of range")
    return array


def cuts_at_random(trees: Sequence[Record]) -> bool:
    return any(tree.get("splitter") == "random" for tree in trees)


def member_trees(
    model: Record, estimators: Any, n_classes: int, kinds: Sequence[str] = CLASSIFIERS
) -> list[Record]:
    """An ensemble's members, once they are known to be trees and within the limits."""
    counter, trees = SizeCounter(n_classes), []
    within_limit(len(estimators), "trees")
    for tree in map(as_record, estimators):
        if tree.kind not in kinds:
            raise BornAgainError(
                f"This {model.title} is made of {tree.title} models. "
                f"Train it with estimator={kinds[0].removeprefix('sklearn.')}()."
            )
        refuse_own_categories(model, tree)
        counter.add(len(tree.part("tree_")["nodes"]))
        trees.append(tree)
    return trees


def read_nodes(
    estimator: Record, number: int, n_features: int, n_values: int
) -> tuple[Nodes, np.ndarray]:
    """A tree's nodes, and their values as (nodes, `n_values`)."""
    tree = estimator.part("tree_")
    table, values = tree["nodes"], tree["values"]
    if values.shape != (len(table), 1, n_values) or values.dtype.kind != "f":
        raise BornAgainError(f"Tree {number} lacks one value per node and class.")
    refuse_unknown(tree.state, "a scikit-learn tree")
    refuse_unknown(table.dtype.names, "a scikit-learn tree's nodes")
    routes = "missing_go_to_left" in table.dtype.names
    nodes, order = Nodes.checked(
        left=table["left_child"],
        right=table["right_child"],
        feature=table["feature"],
        threshold=from_float32_test(table["threshold"]),
        missing_left=table["missing_go_to_left"] if routes else np.zeros(len(table), bool),
        n_features=n_features,
        place=f"Tree {number}",
        codes=category_sets(estimator, table),
    )
    return nodes, values[order, 0].astype(np.float64, copy=False)


def probabilities(estimator: Record, values: np.ndarray) -> np.ndarray:
    """A tree's `predict_proba`. Dividing fractions by their sum again would move ties."""
    if estimator.version >= (1, 4):
        return values
    totals = values.sum(axis=1, keepdims=True)
    return values / np.where(totals == 0, 1.0, totals)


def takes_missing(estimator: Record) -> bool:
    """Whether a tree's own `predict` accepts NaN."""
    if estimator.has("monotonic_cst") and estimator.version < (1, 9):
        return False
    if estimator.text("splitter") == "random":
        return estimator.version >= (1, 6)
    return estimator.name.startswith("DecisionTree") and estimator.version >= (1, 3)
