from collections import Counter
from itertools import product

import numpy as np
import pytest

from bornagain.lesson.examples import PRESETS, example
from bornagain.lesson.grid import tree_votes
from bornagain.lesson.rules import UNSURE, GridRule, choose_rules, prove

NAMES = [*PRESETS, *map(str, range(12))]


@pytest.mark.parametrize("name", NAMES)
def test_rules_give_the_forests_class_and_count_each_row_once(name):
    shown = example(name)
    grid, left = shown.grid, [shown.grid.cell_at(row) for row in shown.rows]
    decided = shown.forest.decide(grid.points()).reshape(grid.classes.shape)
    for rule in choose_rules(grid, shown.rows):
        cells = set(rule.region.cells())
        assert {decided[cell] for cell in cells} == {rule.label}
        assert rule.n_rows == sum(cell in cells for cell in left) > 0
        left = [cell for cell in left if cell not in cells]
    assert left == []


@pytest.mark.parametrize("name", NAMES)
def test_the_pieces_fill_the_rule_and_no_unsure_vote_can_overturn_one(name):
    shown = example(name)
    grid, classes = shown.grid, range(len(shown.forest.classes))
    votes = tree_votes(shown.forest, grid.points()).T.reshape(*grid.classes.shape, -1)
    for rule in choose_rules(grid, shown.rows):
        pieces = prove(grid, rule)
        cells = Counter(cell for piece in pieces for cell in piece.region.cells())
        assert cells == Counter(rule.region.cells())
        for piece in pieces:
            possible = list(product(*(classes if v == UNSURE else [v] for v in piece.votes)))
            assert all(tuple(votes[cell]) in possible for cell in piece.region.cells())
            assert {np.bincount(cast).argmax() for cast in possible} == {rule.label}


def test_a_false_rule_has_no_proof():
    grid = example("first").grid
    with pytest.raises(ValueError, match="another class"):
        prove(grid, GridRule(grid.whole, 0, 0))
