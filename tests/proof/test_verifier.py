from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bornagain import BornAgainError, convert, verify
from bornagain.model.features import Domain, Feature
from bornagain.model.guarantee import Claim
from bornagain.model.region import Region
from bornagain.model.tree import Tree
from tests.oracles import all_cells, class_table
from tests.strategies import LEVELS, build_forest, forests, numbers, random_forest, withins


@settings(max_examples=50)
@given(st.data())
def test_flipping_any_leaf_gives_a_valid_counterexample(data):
    forest = data.draw(forests(categories=True))
    tree = convert(forest, within=data.draw(withins(forest))).tree
    assert verify(forest, tree).equivalent is True
    for leaf in np.flatnonzero(tree.nodes.is_leaf):
        labels = tree.labels.copy()
        labels[leaf] = (labels[leaf] + 1) % len(tree.classes)
        flipped = replace(tree, labels=labels)
        verdict = verify(forest, flipped)
        assert verdict.equivalent is False and not verdict
        row = [verdict.counterexample]
        assert (
            verdict.forest_class
            == forest.predict(row)
            != flipped.predict(row)
            == verdict.tree_class
        )


@settings(max_examples=150)
@given(st.data())
def test_the_verdict_on_any_tree_equals_a_check_of_every_cell(data):
    forest = data.draw(forests(categories=True))
    forest, region = forest.within(data.draw(withins(forest)))
    first = forest.members[0]
    labels = np.where(first.nodes.is_leaf, first.scores.argmax(axis=1), -1)
    tree = Tree(first.nodes, labels, forest.classes, region, Claim())
    same = tree.decide(all_cells(region, LEVELS)) == class_table(forest, region, LEVELS).ravel()
    assert verify(forest, tree).equivalent == same.all()


def test_a_difference_of_one_float_is_found():
    forest = build_forest(numbers(1), [(0, 1.65, True, [1.0, 0.0], [0.0, 1.0])])
    above = np.nextafter(1.65, 2)
    other = build_forest(numbers(1), [(0, above, True, [1.0, 0.0], [0.0, 1.0])])
    assert verify(forest, convert(other).tree).counterexample.tolist() == [above]


def test_running_out_of_time_is_undecided():
    forest = random_forest(0, numbers(3), 5, 3)
    assert verify(forest, convert(forest).tree, time_limit=1e-9).equivalent is None


def test_features_are_matched_by_name():
    a, b = Feature("a"), Feature("b")
    forest = build_forest([a, b], [(0, 0.5, True, [1.0, 0.0], [0.0, 1.0])])
    swapped = build_forest([b, a], [(1, 0.5, True, [1.0, 0.0], [0.0, 1.0])])
    tree = convert(forest).tree
    assert verify(swapped, tree).equivalent
    assert verify(replace(forest, domain=swapped.domain), tree).equivalent is False
    with pytest.raises(BornAgainError, match="other features"):
        verify(forest, replace(tree, region=Region.whole(Domain((a, Feature("c"))))))
    with pytest.raises(BornAgainError, match="classes that the model lacks: 'no', 'yes'"):
        verify(forest, replace(tree, classes=("no", "yes")))


def test_a_wrong_tree_from_the_search_is_an_internal_error(monkeypatch):
    from bornagain.questions.conversion.task import Task

    honest = Task.tree

    def wrong(task, splits):
        tree = honest(task, splits)
        return replace(tree, labels=np.where(tree.nodes.is_leaf, 1 - tree.labels, -1))

    monkeypatch.setattr(Task, "tree", wrong)
    for method in ("auto", "exact", "heuristic", "sampling"):
        with pytest.raises(RuntimeError, match="Internal error"):
            convert(random_forest(0, numbers(3), 5, 3), method)
