"""The members of `Tree` that need more than the model: saving, drawing and wording."""

import os
from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.api.conversion import verify
from bornagain.exports.formats import check_ending, write
from bornagain.exports.notebook import mime_bundle
from bornagain.exports.scikit import encoded_inputs, to_classifier
from bornagain.model.features import list_some
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Status
from bornagain.model.rows import class_indices, encode
from bornagain.model.tree import Tree
from bornagain.readers.models import load_forest
from bornagain.runtime.errors import BornAgainError


def save(
    tree: Tree,
    path: str | os.PathLike[str],
    *,
    forest: Any = None,
    data: Any = None,
    labels: Any = None,
) -> None:
    """Write the tree in the format that the file's ending names; `load_tree` reads ".json".

    The others are .html (a report), .txt and .csv (rules), .svg, .dot, .py, .sql and .tree (the
    paper's format). `data` and its true `labels` give rows and purity per rule, and `forest`
    the report's comparison.
    """
    check_ending(path)
    rows = None if data is None else encode(tree.domain, data)
    write(
        tree,
        path,
        forest=None if forest is None else _forest_of(tree, forest),
        rows=rows,
        labels=None if labels is None else _true_classes(tree, labels, rows),
    )


def to_sklearn(tree: Tree, exact: bool = True) -> Any:
    """This tree as a fitted `DecisionTreeClassifier`, whose input is `sklearn_inputs(X)`.

    scikit-learn rounds its input to float32 and knows no regions. A tree that either would
    change is refused, unless `exact` is false.
    """
    return to_classifier(tree, exact)


def sklearn_inputs(tree: Tree, X: Any) -> Any:
    """Rows as a table for `to_sklearn()`: numbers as they are, categories encoded."""
    return encoded_inputs(tree.domain, X)


def _repr_mimebundle_(tree: Tree, include: Any = None, exclude: Any = None) -> dict[str, str]:
    return mime_bundle(tree)


def _forest_of(tree: Tree, model: Any) -> Forest:
    """The model with the vote and the missing values that the tree was made for."""
    forest = load_forest(model, vote=tree.claim.vote)
    ours, theirs = tree.domain, forest.domain
    renamed = ours.named and theirs.named and ours.names != theirs.names
    recoded = [f.categories for f in ours.features] != [f.categories for f in theirs.features]
    if renamed or recoded or forest.classes != tree.classes:
        raise BornAgainError("The forest has other features or classes than the tree.")
    # A report must not print "identical" above a forest that the tree was not made from.
    if tree.claim.status is Status.IDENTICAL and verify(forest, tree, 1).equivalent is False:
        raise BornAgainError("The tree was not made from this forest: their decisions differ.")
    return replace(forest, domain=ours)


def _true_classes(tree: Tree, labels: Any, rows: np.ndarray | None) -> np.ndarray:
    given = np.asarray(labels, dtype=object)
    if rows is None or given.shape != (len(rows),):
        raise BornAgainError("`labels` must hold one true class for each row of `data`.")
    indices = class_indices(given, tree.classes)
    if (indices < 0).any():
        raise BornAgainError(
            f"`labels` holds {given[indices.argmin()]!r} in row {indices.argmin() + 1}, but the "
            f"tree's classes are {list_some(tree.classes)}."
        )
    return indices
