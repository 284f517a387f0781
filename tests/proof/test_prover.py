import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bornagain.model.features import Feature
from bornagain.model.region import Region
from bornagain.proof.prover import Prover
from bornagain.runtime.budget import Budget
from tests.oracles import all_cells, forest_class
from tests.strategies import LEVELS, build_forest, forests, numbers, random_forest, withins


def assert_as_brute_force(forest, region, levels=LEVELS):
    classes = {forest_class(forest, row) for row in all_cells(region, levels)}
    prover = Prover(forest)
    for label in range(len(forest.classes)):
        outcome = prover.check_region(region, label, Budget())
        assert outcome.holds == (classes == {label})
        if not outcome.holds:
            cells = np.vstack([outcome.cell.example(), *all_cells(outcome.cell, levels)])
            assert region.contains(cells).all()
            assert label not in {forest_class(forest, row) for row in cells}


@settings(max_examples=200)
@given(st.data())
def test_a_region_is_proven_exactly_if_every_cell_has_the_class(data):
    forest = data.draw(forests(categories=True))
    assert_as_brute_force(*forest.within(data.draw(withins(forest))))


@pytest.mark.parametrize("seed", range(6))
def test_sets_of_more_categories_than_a_word_has_bits(seed):
    town = Feature("town", "categorical", tuple(range(150)), ordered=seed % 2, missing=True)
    forest = random_forest(seed, [town, *numbers(1)], n_trees=9, depth=3, soft=True)
    cells = all_cells(Region.whole(forest.domain), LEVELS)
    cells = cells[cells[:, 1] == 2]
    towns = [row[0] for row in cells if forest_class(forest, row) == 0 and row[0] >= 0]
    for chosen in (towns or [0], towns[-3:] or [0], [*towns, 149, 64, None]):
        chosen = [None if town is None else int(town) for town in chosen]
        assert_as_brute_force(*forest.within({"town": chosen, "f0": 2}))


def opposed_stumps(count):
    """On each feature two trees cancel out, which the bound sees only once it is split there."""
    one, other = [1.0, 0.0], [0.0, 1.0]
    pairs = [[(i, 0.5, False, one, other), (i, 0.5, False, other, one)] for i in range(count)]
    return build_forest(numbers(count), [one, *(stump for pair in pairs for stump in pair)])


def test_a_search_deeper_than_the_first_stack_grows_it_or_stays_undecided():
    forest = opposed_stumps(400)
    region = Region.whole(forest.domain)
    assert Prover(forest).check_region(region, 1, Budget()).holds is False
    assert Prover(forest).check_region(region, 1, Budget(memory_limit=1e6)).holds is None


def test_a_proof_takes_the_same_steps_whether_or_not_the_stack_has_to_grow():
    forest = opposed_stumps(400)
    region, prover = Region.whole(forest.domain), Prover(forest)
    other, small = prover.copy(), prover.stack_bytes
    growing = prover.check_region(region, 1, Budget())
    assert prover.stack_bytes > small == other.stack_bytes
    assert growing == prover.check_region(region, 1, Budget())
    assert growing == other.check_region(region, 1, Budget())


def test_a_limit_of_steps_proves_nothing():
    forest = opposed_stumps(12)
    prover, region = Prover(forest), Region.whole(forest.domain)
    assert prover.check_region(region, 0, Budget(), steps=500).holds is None
    assert prover.check_region(region, 0, Budget()).holds is True
