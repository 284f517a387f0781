"""The members of `Tree` that need more than the model: saving, drawing and wording."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from bornagain.api.checks import true_classes
from bornagain.api.rule_members import check_rows_flag, listing_on
from bornagain.exports.columns import as_in_table
from bornagain.exports.formats import check_ending, write
from bornagain.exports.notebook import mime_bundle
from bornagain.exports.scikit import encoded_inputs, to_classifier
from bornagain.exports.subject import Subject
from bornagain.model.naming import checked_names
from bornagain.model.region import Region
from bornagain.model.rows import encode
from bornagain.model.rules import Rules
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.audit.findings import Findings
from bornagain.study.kinship import check_same_forest, findings_for, forest_of
from bornagain.study.naming import renamed_subject
from bornagain.study.rows import Rows
from bornagain.study.study import Study


def save(
    tree: Tree,
    path: str | os.PathLike[str],
    *,
    forest: Any = None,
    data: Any = None,
    labels: Any = None,
    rules: Rules | None = None,
    audit: Findings | None = None,
    class_names: Any = None,
    rows: bool = False,
) -> None:
    """Write the tree in the format that the file's ending names; `load_tree` reads ".json".

    The others are .html (a report), .txt and .csv (leaves), .svg, .png, .pdf, .dot, .py, .sql and
    .tree (the paper's format).
    `data` and its true `labels` give column names, and rows and purity per rule.
    `forest` gives the report its comparison, and must be the one that the tree was made from.
    `rules` of the same forest, from `find_rules`, get a section of the report, as does its `audit`.
    `class_names`, a list or `{class: name}`, are used in the files that are for people to read.
    No file holds a row of the data, unless `rows` is true: the report then plots some and shows
    an audit's real examples, and the JSON file keeps every counterexample.
    """
    check_ending(path)
    check_rows_flag(rows)
    encoded, given = None, list(range(len(tree.domain)))
    if data is not None:
        if forest is None:  # only the forest needs every column
            given = tree.required
        encoded = encode(tree.domain, data, only=given)
    y = None if labels is None else true_classes(tree, labels, encoded)
    if forest is not None:
        forest = forest_of(tree, forest, encoded)
    if rules is not None:
        check_same_forest(tree, rules, forest)
    listing = None if rules is None else listing_on(rules, data, labels)
    findings = () if audit is None else findings_for(tree, audit, forest)
    if encoded is not None and len(encoded) and Path(path).suffix.lower() != ".json":
        domain = as_in_table(tree.domain, data, given)
        tree = replace(tree, region=Region(domain, tree.region.spans))
        forest = None if forest is None else replace(forest, domain=domain)
    subject = Subject(tree, None, encoded, y)
    if forest is not None:
        counted = None if encoded is None else Rows.of(RowKind.GIVEN, forest, encoded, y)
        subject = Study("", forest, counted).subject(tree)
    subject = replace(subject, listing=listing, findings=findings, with_rows=bool(rows))
    if class_names is not None:
        subject = renamed_subject(subject, checked_names(tree.classes, class_names))
    write(subject, path)


def to_sklearn(tree: Tree, exact: bool = True) -> Any:
    """This tree as a fitted `DecisionTreeClassifier`, whose input is `sklearn_inputs(X)`.

    scikit-learn rounds its input to float32 and knows no regions. A tree that either would
    change is refused, unless `exact` is false.
    """
    return to_classifier(tree, exact)


def sklearn_inputs(tree: Tree, X: Any) -> Any:
    """Rows as a table for `to_sklearn()`: numbers as they are, categories encoded."""
    return encoded_inputs(tree, X)


def _repr_mimebundle_(tree: Tree, include: Any = None, exclude: Any = None) -> dict[str, str]:
    return mime_bundle(tree)
