"""The public call `assess`, and the rows that an assessment is counted on."""

from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.model.fingerprint import rows_fingerprint
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.outputs import classes_and_outputs
from bornagain.model.refusals import Refusals
from bornagain.model.region import Region
from bornagain.model.same_model import is_about
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.arguments import true_classes
from bornagain.questions.assessment.comparison import Rows
from bornagain.questions.assessment.metrics import Answers, paired
from bornagain.questions.assessment.result import (
    Assessment,
    answers_by_leaf,
    grades_against,
    tree_answers,
    unmentioned_features,
)
from bornagain.questions.conversion.approximate import held_back_rows
from bornagain.questions.same_forest import check_alike
from bornagain.readers.models import load_as_claimed, load_forest, read_model, with_features_of
from bornagain.runtime.errors import BornAgainError
from bornagain.text.conditions import Wording


def assess(forest: Any, tree: Tree, X: Any, y: Any = None) -> Assessment:
    """How often a tree gives a forest's answer on the rows `X`: in all, by class and by leaf.

    Give it rows that neither was made with. Their true classes `y` add the accuracy and AUC of
    both, with paired 95% intervals for the gaps. Rows that the tree does not decide are left out,
    and counted. As in `verify`, a tree of the hard vote is set against the model's hard vote, and a
    `Forest` is taken as it is.
    """
    if not isinstance(tree, Tree):
        raise BornAgainError(
            f"assess takes a tree such as `result.tree`, not a {type(tree).__name__}."
        )
    if X is None:
        raise BornAgainError("Agreement is counted on rows, so assess needs X.")
    forest = forest_for(tree, forest)
    refusals = Refusals.by(forest, X)
    seen = refusals.takes
    truth = None if y is None else true_classes(tree, y, seen, ("y", "X"))
    if refusals.some:
        X, truth = refusals.kept(X), None if truth is None else truth[seen]
    forest, encoded = forest.with_data(X)
    rows = Rows.of(_kind_of(encoded, tree), forest, encoded, truth)
    if rows is None or not len(rows := rows.inside(tree.region)):
        raise BornAgainError(
            f"The tree decides none of the {len(seen):,} rows. They lie outside its region, or "
            "have missing values that it was not made for."
        )
    if not tree.domain.named:
        tree = replace(
            tree, region=Region(tree.domain.renamed(forest.domain.names), tree.region.spans)
        )
    report = assess_rows(forest, tree, rows, Wording(tree.domain, rows.X))
    return replace(report, left_out=len(seen) - len(rows))


def _kind_of(rows: np.ndarray, tree: Tree) -> RowKind:
    """The very rows that a tree was grown on are known by the fingerprint in its record."""
    record, is_grown = tree.claim.record, tree.claim.status is not Status.IDENTICAL
    is_same = is_grown and record is not None and record.data == rows_fingerprint(rows)
    return RowKind.TRAINING if is_same else RowKind.GIVEN


def forest_for(tree: Tree, model: Any) -> Forest:
    """A model with the tree's vote and cut-off and, if it has none, the tree's feature names."""
    as_it_is = isinstance(model, Forest | Tree)
    model = read_model(model, tree.domain)
    forest = load_forest(model) if as_it_is else load_as_claimed(model, tree.claim)
    forest = with_features_of(forest, tree.domain)
    check_alike(tree, forest)
    if tree.domain.named and not forest.domain.named:
        return replace(forest, domain=forest.domain.renamed(tree.feature_names))
    return forest


def assess_rows(forest: Forest, tree: Tree, rows: Rows, wording: Wording) -> Assessment:
    """On at least one row, all in the tree's region."""
    scores, against = rows.scores(tree), Claim.about(forest)
    assert scores.agreement is not None
    leaves, answers = answers_by_leaf(tree, rows.X, rows.answers)
    wording = wording.exact_at(tree.region).for_nodes(tree.nodes)
    regions = (tree.nodes.region_of(leaf, tree.region) for leaf in leaves)
    is_own = bool(is_about(tree.claim, forest))
    stated = tree.claim.agreement if is_own else None
    report = Assessment(
        scores.agreement,
        against,
        tree.classes,
        leaves,
        tree.labels[leaves],
        tuple(" and ".join(wording.conditions(region)) or "always" for region in regions),
        answers,
        unmentioned_features(forest, tree),
        scores.accuracy,
        rows.scores().accuracy,
        None if stated == scores.agreement else stated,
        grades=grades_against(tree, leaves, is_own),
        n_leaves=tree.n_leaves,
        identical=is_own and tree.claim.status is Status.IDENTICAL and scores.agreement.value == 1,
    )
    if rows.y is None:
        return report
    theirs = Answers(*classes_and_outputs(forest, rows.X))
    pair = paired(tree_answers(tree, rows.X), theirs, rows.y, (tree.claim.cutoff, forest.cutoff))
    if pair is None:
        return report
    return replace(
        report,
        auc=pair.auc[0],
        forest_auc=pair.auc[1],
        accuracy_gap=(0.0, 0.0, 0.0) if report.identical else pair.accuracy_gap,
        auc_gap=pair.auc_gap,
    )


def rows_of_claim(forest: Forest, tree: Tree, train: Rows | None, test: Rows | None) -> Rows | None:
    """The rows on which a tree counted the agreement that it states, if they are among these."""
    stated, rows = tree.claim.agreement, None
    if stated is None:
        return None
    if stated.rows is RowKind.TEST and test is not None:
        rows = test.inside(tree.region)
    elif stated.rows is not RowKind.TEST and train is not None and train.kind is RowKind.TRAINING:
        X, kind, _ = held_back_rows(train.X, tree.region, 0)
        rows = Rows.of(kind, forest, X)
    if rows is None:
        return None
    # A conversion that ran out of time counted only the first rows.
    rows = rows.only(np.arange(len(rows)) < stated.n_rows)
    return rows if rows.scores(tree).agreement == stated else None
