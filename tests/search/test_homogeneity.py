"""The integer program, which small forests never reach through `convert`."""

import numpy as np
import pytest
from hypothesis import given, settings

from bornagain import convert
from bornagain.model.region import Region
from bornagain.runtime.budget import Budget
from bornagain.search import homogeneity
from bornagain.search.grid import make_grid
from bornagain.search.homogeneity import IntegerProgram
from bornagain.search.region_sample import UNFINISHED, new_sample, sample_region
from tests.oracles import class_table
from tests.strategies import LEVELS, build_forest, forests, numbers


def ask_solver(forest, label):
    grid = make_grid(forest, Region.whole(forest.domain), Budget())
    sample, fixed = new_sample(grid, 0), grid.fixed_scores()
    sample_region(sample, grid.trees, grid.forest.scoring, fixed, np.empty(0, np.int64))
    return (
        IntegerProgram(sample, grid.trees, fixed).other_cell(label, Budget())
        if grid.n_cuts
        else "no cuts"
    )


@settings(max_examples=80)
@given(forests())
def test_the_solver_never_hides_a_cell_and_is_exact_for_hard_votes(forest):
    table = class_table(forest, Region.whole(forest.domain), LEVELS)
    cell = ask_solver(forest, table.flat[0])
    homogeneous = (table == table.flat[0]).all()
    if cell is None:
        assert homogeneous
    elif forest.vote == "hard" and not isinstance(cell, str):
        assert not homogeneous


def needle(n_features, lead, n_idle=0):
    """Class 1 wins, by `lead`, in the one cell where every feature is high."""
    stumps = [(index, 0.5, True, [1.0, 0.0], [0.0, 1.0]) for index in range(n_features)]
    return build_forest(
        numbers(n_features), [*stumps, [n_features - lead, 0.0], *[[0.0, 0.0]] * n_idle]
    )


@pytest.mark.parametrize("lead", [1, 1e-7, 1e-12])
def test_a_cell_that_sampling_misses_is_found_by_the_solver(lead, monkeypatch):
    answers = []

    class Recording(IntegerProgram):
        def other_cell(self, label, budget):
            answers.append(super().other_cell(label, budget))
            return answers[-1]

    monkeypatch.setattr(homogeneity, "IntegerProgram", Recording)
    result = convert(needle(24, lead), "sampling")
    assert result.faithful and result.tree.n_leaves == 25
    assert result.tree.predict([[1] * 24, [0] + [1] * 23]).tolist() == [1, 0]
    assert len(answers) == 1  # its counterexample then guides every later split


@pytest.mark.parametrize("seed", range(4))
def test_a_region_that_is_cheaper_to_list_needs_no_solver(seed, monkeypatch):
    monkeypatch.delattr(homogeneity, "IntegerProgram")
    assert convert(needle(11, 1), "sampling", random_state=seed).tree.n_leaves == 12
    assert convert(needle(11, -1), "sampling", random_state=seed).tree.n_leaves == 1


def test_a_long_listing_is_done_in_several_calls(monkeypatch):
    monkeypatch.delattr(homogeneity, "IntegerProgram")
    forest = needle(14, 1, n_idle=200)
    grid = make_grid(forest, Region.whole(forest.domain), Budget())
    arguments = (new_sample(grid, 0), grid.trees, grid.forest.scoring, grid.fixed_scores())
    assert sample_region(*arguments, np.empty(0, np.int64))[0] == UNFINISHED
    assert convert(forest, "sampling").tree.n_leaves == 15


def test_the_solver_proves_what_bounds_cannot():
    opposed = [
        (index, 0.5, True, *leaves)
        for index in range(12)
        for leaves in (([1.0, 0.0], [0.0, 1.0]), ([0.0, 1.0], [1.0, 0.0]))
    ]
    forest = build_forest(numbers(12), opposed, "hard")
    assert ask_solver(forest, 0) is None
    assert convert(forest, "sampling").tree.n_leaves == 1
