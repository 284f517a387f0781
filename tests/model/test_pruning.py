import numpy as np
import pytest
from hypothesis import given, settings

from bornagain import BornAgainError, convert, prune
from bornagain.model.region import Region
from bornagain.model.rows import decode
from tests.oracles import all_cells, forest_class, member_leaf
from tests.strategies import LEVELS, forests, numbers, random_forest


@settings(max_examples=60)
@given(forests(categories=True))
def test_a_pruned_tree_keeps_every_row_and_nothing_else(forest):
    cells = all_cells(Region.whole(forest.domain), LEVELS)
    rows = cells[np.random.default_rng(0).integers(len(cells), size=12)]
    whole = convert(forest).tree
    tree = prune(whole, decode(forest.domain, rows))
    nodes, counts = tree.nodes, np.zeros_like(tree.counts)
    for row in rows:
        leaf = member_leaf(nodes, forest.domain.features, row)
        assert tree.labels[leaf] == forest_class(forest, row)
        counts[nodes.path(leaf), tree.labels[leaf]] += 1
    removed = tree.n_leaves < whole.n_leaves
    assert tree.guarantee == ("Identical on the data" if removed else whole.guarantee)
    assert (tree.counts == counts).all() and counts.any(axis=1).all()
    assert ((counts > 0).sum(axis=1)[~nodes.is_leaf] > 1).all()


def test_pruning_again_with_other_rows_loses_the_guarantee():
    rows = np.random.default_rng(0).uniform(0, 3, (60, 4))
    pruned = prune(convert(random_forest(1, numbers(4), 7, 3)).tree, rows)
    assert prune(pruned, rows).guarantee == "Identical on the data"
    assert prune(pruned, rows[:3]).guarantee == "Approximate"
    assert prune(pruned, rows[:3]).claim.agreement is None
    more = np.random.default_rng(1).uniform(0, 3, (600, 4))
    assert prune(pruned, np.vstack([rows, more])).guarantee == "Approximate"


def test_only_rows_in_the_region_count():
    tree = convert(random_forest(1, numbers(2), 5, 3), within={0: (0, 1)}).tree
    assert prune(tree, [[0, 0], [1, 3], [2, 0]]).counts[0].sum() == 2
    with pytest.raises(BornAgainError, match="No row of the data lies in the tree's region"):
        prune(tree, [[2, 0]])


@settings(max_examples=60)
@given(forests(categories=True))
def test_a_leaf_stays_proven_just_if_the_forest_agrees_on_all_of_it(forest):
    cells = all_cells(Region.whole(forest.domain), LEVELS)
    rows = cells[np.random.default_rng(0).integers(len(cells), size=12)]
    tree = prune(convert(forest).tree, decode(forest.domain, rows))
    leaves = tree.apply(cells)
    differing = {
        leaf
        for leaf, cell in zip(leaves, cells, strict=True)
        if tree.labels[leaf] != forest_class(forest, cell)
    }
    assert set(np.flatnonzero(tree.grades == "proven")) == set(leaves) - differing
    assert tree.clear is None
