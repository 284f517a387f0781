import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier

from bornagain import BornAgainError, convert, explain
from bornagain.model.region import Region
from bornagain.model.rows import decode
from tests.oracles import all_cells, class_table, forest_class
from tests.strategies import LEVELS, forests, numbers, random_forest


@settings(max_examples=80)
@given(forests(categories=True), st.integers(0, 10**6))
def test_a_reason_holds_on_every_cell_and_needs_each_of_its_features(forest, pick):
    whole = Region.whole(forest.domain)
    cells = all_cells(whole, LEVELS)
    row = cells[[pick % len(cells)]]
    reason = explain(forest, decode(forest.domain, row), time_limit=None)
    assert reason.prediction == forest_class(forest, row[0])
    assert reason.region.contains(row).all()
    assert (class_table(forest, reason.region, LEVELS) == reason.prediction).all()
    for index in reason.region.narrowed:
        without = reason.region.with_span(index, whole.spans[index])
        assert (class_table(forest, without, LEVELS) != reason.prediction).any()
    assert convert(forest, within=reason.ranges).tree.n_leaves == 1


@pytest.mark.parametrize("time_limit", [None, 1e-9])
def test_a_reason_for_a_default_forest_holds_for_scikit_learn(time_limit):
    X, y = load_breast_cancer(return_X_y=True)
    model = RandomForestClassifier(random_state=0).fit(X, y)
    reason = explain(model, X[3], time_limit=time_limit)
    lows, highs = np.array([(span.low, span.high) for span in reason.region.spans]).T
    random = np.random.default_rng(0)
    rows = np.clip(np.array([random.choice(column, 5000) for column in X.T]).T, lows, highs)
    assert (model.predict(rows) == reason.prediction).all()
    assert time_limit or len(reason.ranges) < 20


def test_explain_takes_one_row():
    with pytest.raises(BornAgainError, match="one row, not 2"):
        explain(random_forest(0, numbers(2), 3, 2), [[0, 1], [1, 0]])
