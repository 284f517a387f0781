"""The public call `assess`."""

from dataclasses import replace
from typing import Any

from bornagain.api.checks import true_classes
from bornagain.model.forest import Forest
from bornagain.model.refusals import Refusals
from bornagain.model.region import Region
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.questions.assessment import Assessment
from bornagain.readers.models import load_as_claimed, load_forest, read_model, with_features_of
from bornagain.runtime.errors import BornAgainError
from bornagain.study.assessing import assess_rows
from bornagain.study.kinship import check_alike
from bornagain.study.rows import Rows
from bornagain.wording.conditions import Wording


def assess(forest: Any, tree: Tree, X: Any, y: Any = None) -> Assessment:
    """How often a tree gives a forest's answer on the rows `X`: in all, by class and by leaf.

    Give it rows that neither was made with. Their true classes `y` add the accuracy of both. Rows
    that the tree does not decide are left out, and counted. As in `verify`, a tree of the hard
    vote is set against the model's hard vote, and a `Forest` is taken as it is.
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
    rows = Rows.of(RowKind.GIVEN, forest, encoded, truth)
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
