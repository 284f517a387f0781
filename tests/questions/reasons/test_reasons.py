from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier

from bornagain import BornAgainError, convert, explain, find_reasons
from bornagain.model.region import Region
from bornagain.model.rows import decode
from bornagain.questions.reasons import api
from bornagain.runtime.budget import Budget
from tests.oracles import all_cells, class_table, forest_class
from tests.strategies import LEVELS, build_forest, forests, numbers, random_forest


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


def test_the_time_limit_and_a_cancel_cover_the_reading(monkeypatch):
    X, y = load_breast_cancer(return_X_y=True)
    model = RandomForestClassifier(3, random_state=0).fit(X, y)
    monkeypatch.setattr(api, "_READING_SECONDS", 0)
    with pytest.raises(BornAgainError, match="ancel"):
        explain(model, X[3], X, cancel=lambda: True)
    monkeypatch.setattr(Budget, "with_grace", lambda budget: budget)
    with pytest.raises(BornAgainError, match="while the input was being read"):
        explain(model, X[3], X, time_limit=1e-9)


def test_explain_takes_one_row():
    with pytest.raises(BornAgainError, match="one row, not 2"):
        explain(random_forest(0, numbers(2), 3, 2), [[0, 1], [1, 0]])


@settings(max_examples=40)
@given(forests(categories=True), st.integers(0, 10**6))
def test_no_range_of_a_reason_can_be_wider_and_what_is_printed_lies_inside(forest, pick):
    cells = all_cells(Region.whole(forest.domain), LEVELS)
    rows = cells[[pick % len(cells), pick // 7 % len(cells)]]
    reasons = find_reasons(forest, decode(forest.domain, rows), time_limit=None)
    for row, reason in zip(rows, reasons, strict=True):
        assert reason == explain(forest, decode(forest.domain, row[None]), time_limit=None)
        assert reason.rounded.contains(row[None]).all() and reason.rounded.lies_in(reason.region)
        assert sorted(reason.ranking) == reason.region.narrowed
        for index in [index for index in reason.ranking if not np.isnan(row[index])]:
            span = reason.region.spans[index]
            for value in np.unique(cells[~span.contains(cells[:, index]), index]):
                if not np.isnan(value):
                    wider = replace(span, low=min(span.low, value), high=max(span.high, value))
                    wider = (
                        wider
                        if span.codes is None
                        else replace(span, codes=span.codes | {int(value)})
                    )
                    table = class_table(forest, reason.region.with_span(index, wider), LEVELS)
                    assert (table != reason.prediction).any()


def test_the_condition_that_can_turn_the_vote_furthest_comes_first_and_bounds_go_inwards():
    trees = [(0, 0.456, False, [1, 0], [0, 4]), (1, 7.777, False, [0, 9], [1, 0])]
    forest, data = build_forest(numbers(2), trees), [[0.25, 8.5], [0.5, 1.0]]
    reasons = find_reasons(forest, data[:1], data)
    assert list(reasons[0].ranges) == ["f1", "f0"]
    assert reasons.to_frame().loc[0].tolist() == [0, "f1 ≥ 7.8", "f0 ≤ 0.45"]
    assert str(reasons[0]).startswith("The forest provably says 0 if f1 ≥ 7.8 and f0 ≤ 0.45. ")
    assert repr(reasons) == "<Reasons for 1 row>" and "f1 ≥ 7.8" in reasons._repr_html_()
