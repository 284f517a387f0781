import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

import bornagain
from bornagain.lesson.grid import CellTable
from bornagain.lesson.growing import information_gain
from bornagain.lesson.sampling import Move, sample_and_split
from tests.lesson.forests import forests

LABELS = st.lists(st.integers(0, 2), min_size=1, max_size=8)


@settings(max_examples=50)
@given(forests(), st.integers(1, 6), st.integers(0, 99))
def test_the_tree_is_faithful_however_few_the_samples(forest, n_samples, seed):
    grid = CellTable.of(forest)
    draws = list(sample_and_split(grid, n_samples, seed))
    assert bornagain.verify(forest, draws[-1].plan.tree()).equivalent
    assert draws[-1].proven == tuple(draws[-1].plan.leaves)
    for draw in draws:
        cells = set(draw.region.cells())
        assert len(set(draw.samples) & cells) == min(n_samples, len(cells))
        if draw.move is Move.COUNTEREXAMPLE:
            assert draw.counterexample in cells
            assert grid.classes[draw.counterexample] not in {grid.classes[c] for c in draw.samples}


@settings(max_examples=30)
@given(LABELS, LABELS)
def test_information_gain_is_the_mutual_information_in_bits(left, right):
    nats = mutual_info_score(left + right, [0] * len(left) + [1] * len(right))
    assert information_gain(left, right) == pytest.approx(nats / 0.6931471805599453, abs=1e-8)
