import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bornagain import BornAgainError, check_rule
from tests.exports.trees import iris
from tests.oracles import all_cells, forest_class
from tests.strategies import LEVELS, forests, withins


@settings(max_examples=60)
@given(st.data())
def test_a_rule_is_proven_just_if_it_holds_on_every_cell(data):
    forest = data.draw(forests(categories=True))
    ranges, label = data.draw(withins(forest)), data.draw(st.sampled_from(forest.classes))
    verdict = check_rule(forest, ranges, label, time_limit=None)
    forest, region = forest.within(ranges)
    classes = {forest_class(forest, row) for row in all_cells(region, LEVELS)}
    assert verdict.equivalent is (classes == {label})
    if not verdict:
        row = forest.encode([verdict.counterexample.tolist()])
        assert region.contains(row)[0]
        assert forest_class(forest, row[0]) == verdict.forest_class != label


def test_a_row_of_the_data_is_the_first_choice_of_counterexample():
    model, X, _, _ = iris()
    verdict = check_rule(model, {"sepal length (cm)": (6, None)}, "virginica", X)
    (same,) = (verdict.counterexample == X).all(axis=1).to_numpy().nonzero()
    assert model.predict(X)[same[0]] == verdict.forest_class != "virginica"


def test_a_check_that_is_stopped_is_undecided():
    assert check_rule(iris()[0], {}, "setosa", cancel=lambda: True).equivalent is None


@pytest.mark.parametrize("label", ["rose", None, ["setosa"]])
def test_an_unknown_class_lists_the_known_ones(label):
    with pytest.raises(BornAgainError, match="Give one of 'setosa'"):
        check_rule(iris()[0], {}, label)


def test_a_counterexample_without_data_has_short_numbers():
    for label in ("setosa", "versicolor", "virginica"):
        row = check_rule(iris()[0], {}, label).counterexample.tolist()
        assert row == [round(value, 2) for value in row]
