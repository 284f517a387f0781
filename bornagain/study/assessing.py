"""A tree's assessment, and the rows that it is counted on."""

from dataclasses import replace

from bornagain.conversion.approximate import held_back_rows
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.same_model import is_about
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.assessment import Assessment, answers_by_leaf, unmentioned_features
from bornagain.study.rows import Rows
from bornagain.wording.conditions import Wording


def assess_rows(forest: Forest, tree: Tree, rows: Rows, wording: Wording) -> Assessment:
    """On at least one row, all in the tree's region."""
    scores, against = rows.scores(tree), Claim.about(forest)
    assert scores.agreement is not None
    leaves, answers = answers_by_leaf(tree, rows.X, rows.answers)
    wording = wording.exact_at(tree.region).for_nodes(tree.nodes)
    regions = (tree.nodes.region_of(leaf, tree.region) for leaf in leaves)
    stated = tree.claim.agreement if is_about(tree.claim, forest) else None
    return Assessment(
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
    first = slice(stated.n_rows)  # a conversion that ran out of time counted only these
    rows = replace(rows, X=rows.X[first], y=None, answers=rows.answers[first])
    return rows if rows.scores(tree).agreement == stated else None
