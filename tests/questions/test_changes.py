from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from bornagain.questions.changes.smallest import smallest_change

from bornagain import BornAgainError, convert
from bornagain.model.region import Region, Span
from bornagain.questions.changes.moves import rounded_into, rounded_inwards
from bornagain.questions.scales import measure
from tests.questions.forests import DOMAIN, random_forest, random_rows, random_tree

TENTHS = np.arange(11) / 10
GRID = [TENTHS, np.arange(5.0), TENTHS, np.arange(3.0), np.arange(3.0)]
WIDTHS = np.array([1, 4, 1, np.inf, np.inf])
ROWS = random_rows(0, 300)


def cost_of(rows, case):
    changed = ~((rows == case) | (np.isnan(rows) & np.isnan(case)))
    flat = np.isinf(WIDTHS) | np.isnan(case)
    return np.where(changed, np.where(flat, 1, np.abs(rows - case) / WIDTHS), 0).sum(axis=1)


def least_cost(forest, case, locked, target):
    """By trying every row that the case may become."""
    choices = [[own, *([] if i in locked else GRID[i])] for i, own in enumerate(case)]
    rows = np.array(list(product(*choices)))
    labels = forest.decide(rows)
    flipped = labels != forest.decide(case[None]) if target is None else labels == target
    return cost_of(rows[flipped], case).min() if flipped.any() else None


def question(seed):
    forest, rng = random_forest(seed), np.random.default_rng(seed)
    case = ROWS[seed] + [0.013 * (seed % 2), 0, 0, 0, 0]
    locked = np.flatnonzero(rng.random(5) < 0.3).tolist()
    target = None if seed % 4 else int(forest.decide(case[None])[0] + 1) % 3
    return forest, case, locked, target


def assert_allowed_and_confirmed(flip, forest, case, locked, target):
    assert flip.label == forest.decide(flip.row[None]) != forest.decide(case[None])
    assert target in (None, flip.label)
    assert flip.cost == pytest.approx(cost_of(flip.row[None], case)[0])
    for index, value in enumerate(flip.row):
        if index in flip.changed:
            assert index not in locked and value in GRID[index]
        else:
            np.testing.assert_equal(value, case[index])


@pytest.mark.parametrize("seed", range(60))
def test_an_identical_tree_gives_the_least_cost(seed):
    forest, case, locked, target = question(seed)
    tree = convert(forest, method="heuristic").tree
    flip = smallest_change(
        forest, case, measure(forest, ROWS), tree=tree, locked=locked, target=target
    )
    assert flip.proven
    assert flip.cost == pytest.approx(least_cost(forest, case, locked, target))
    if flip.row is not None:
        assert_allowed_and_confirmed(flip, forest, case, locked, target)


def test_without_an_identical_tree_changes_are_confirmed_but_not_called_smallest():
    least_found = possible = 0
    for seed in range(60):
        forest, case, locked, target = question(seed)
        tree, rows = (random_tree(seed), ROWS) if seed % 2 else (None, None)
        scales = measure(forest, ROWS)
        flip = smallest_change(
            forest, case, scales, tree=tree, rows=rows, locked=locked, target=target
        )
        least = least_cost(forest, case, locked, target)
        assert not flip.proven
        possible += least is not None
        if flip.row is not None:
            assert_allowed_and_confirmed(flip, forest, case, locked, target)
            least_found += flip.cost == pytest.approx(least)
    assert least_found >= 0.85 * possible > 20


def test_a_tree_of_a_region_proves_only_what_stays_inside():
    forest, case = random_forest(1), np.array([0.4, 2, 0.5, 1, 1])
    scales = measure(forest, ROWS)
    tree = convert(forest, within={"rooms": 2}).tree
    assert not smallest_change(forest, case, scales, tree=tree).proven
    assert smallest_change(forest, case, scales, tree=tree, locked=[1]).proven
    assert not smallest_change(forest, case + 1, scales, tree=tree, locked=[1]).proven


def test_the_forest_overrules_a_tree_that_is_wrongly_called_identical():
    forest, case = random_forest(1), np.array([0.4, 2, 0.5, 1, 1])
    tree = convert(forest).tree
    wrong = replace(tree, labels=(tree.labels + 1) % 3)
    flip = smallest_change(forest, case, measure(forest, ROWS), tree=wrong)
    assert not flip.proven and flip.label != forest.decide(case[None])


def test_locking_everything_leaves_no_change():
    forest = random_forest(1)
    flip = smallest_change(forest, ROWS[0], measure(forest), locked=range(5))
    assert flip.proven and flip.row is None


def test_the_present_class_is_no_target():
    forest = random_forest(1)
    with pytest.raises(BornAgainError, match="already"):
        smallest_change(forest, ROWS[0], measure(forest), target=forest.decide(ROWS[:1])[0])


@pytest.mark.parametrize(
    ("span", "value", "digits", "expected"),
    [
        (Span(low=np.nextafter(1.65, 2)), 1.0, 2, 1.66),
        (Span(high=1.65), 2.0, 2, 1.65),
        (Span(high=0.29999999), 2.0, 1, 0.2),
        (Span(2.1, 2.9), 0.0, 0, None),
        (Span(high=-2.5), 0.0, 0, -3.0),
    ],
)
def test_rounding_stays_inside_the_span(span, value, digits, expected):
    assert rounded_into(span, value, digits) == expected


def test_rounding_inwards_claims_no_new_value_and_keeps_the_case():
    case = np.array([0.2503, 2, np.nan, 1, 1])
    region = Region.parse(
        DOMAIN, {"length": (0.25001, 0.787), "rooms": (0.5, None), "income": None}
    )
    length, rooms, income, *_ = rounded_inwards(region, case, measure(random_forest(0), ROWS)).spans
    assert (length, rooms, income) == (Span(0.2501, 0.7), Span(low=1), region.spans[2])
