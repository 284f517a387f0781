"""When the search for rules ends, and on which rows. The clock moves only when a test moves it."""

from types import SimpleNamespace

import numpy as np
import pytest

from bornagain import check_rule, find_rules, load_rules, verify
from bornagain.model.forest import Forest
from bornagain.questions.rules import finding, own_rule, search
from bornagain.questions.rules.coverage import extended, sampling_order
from bornagain.runtime import budget
from bornagain.runtime.errors import LimitError
from tests.strategies import build_forest, numbers, random_forest

ROWS = np.random.default_rng(0).uniform(0, 3, (3000, 3))


@pytest.fixture
def clock(monkeypatch):
    """Each attempt of the search is counted, and takes `per_attempt` seconds."""
    clock = SimpleNamespace(now=0.0, attempts=0, per_attempt=0.0, monotonic=lambda: clock.now)
    step = search.RuleSearch.step

    def counted_step(self):
        step(self)
        clock.attempts += 1
        clock.now += clock.per_attempt

    monkeypatch.setattr(budget, "time", clock)
    monkeypatch.setattr(search.RuleSearch, "step", counted_step)
    monkeypatch.setattr(search, "_PATIENCE", 60)
    monkeypatch.setattr(finding, "_ATTEMPTS_PER_MINUTE", 20)
    monkeypatch.setattr(finding, "_LEAST_ROWS", 600)
    return clock


@pytest.fixture(scope="module")
def forest():
    return random_forest(2, numbers(3), n_trees=5, depth=3, n_classes=3)


@pytest.fixture(scope="module")
def chessboard():
    """No rule of one feature holds."""
    low, high = (1, 1.5, False, [1, 0], [0, 1]), (1, 1.5, False, [0, 1], [1, 0])
    return build_forest(numbers(3), [(0, 1.5, False, low, high)])


@pytest.mark.parametrize(("time_limit", "attempts"), [(60, 20), (120, 40), (None, 60)])
def test_a_search_that_covers_nothing_ends_after_counted_attempts(
    chessboard, clock, time_limit, attempts
):
    rules = find_rules(chessboard, ROWS, max_features=1, time_limit=time_limit)
    assert (len(rules), rules.stopped, clock.attempts) == (0, None, attempts)


def test_with_slow_attempts_it_ends_within_a_third_of_the_limit(chessboard, clock, monkeypatch):
    monkeypatch.setattr(finding, "_ATTEMPTS_PER_MINUTE", 200)
    clock.per_attempt = 0.4
    assert find_rules(chessboard, ROWS, max_features=1, time_limit=60).stopped == "time"
    assert 12 <= clock.now <= 20


def test_a_search_that_covers_rows_is_not_given_up(forest, clock):
    clock.per_attempt = 1.0
    rules = find_rules(forest, ROWS, max_rules=2, time_limit=60)
    assert rules.coverage(ROWS) > 0.1 and clock.now > 50


def test_a_table_too_large_for_the_limit_is_sampled_and_the_figures_say_so(
    forest, clock, monkeypatch, tmp_path
):
    evaluate = Forest.evaluate

    def slowly(self, rows):
        clock.now += len(rows) / 150
        return evaluate(self, rows)

    with monkeypatch.context() as patch:
        patch.setattr(Forest, "evaluate", slowly)
        patch.setattr(finding, "_DESCENTS_AT_ONCE", 1)
        rules = find_rules(forest, ROWS, max_rules=2, time_limit=15)
    sample = ROWS[sampling_order(3000)[:1000]]
    assert clock.now < 15 and rules.stopped == "time" and len(rules) and verify(forest, rules)
    assert f"{rules.coverage(sample):.1%} of a sample of 1,000 of the 3,000 rows" in str(rules)
    assert rules.reach.by_class == tuple(np.bincount(forest.decide(sample), minlength=3))
    assert extended(rules, (), ROWS).reach == rules.reach
    rules.save(tmp_path / "rules.json")
    assert load_rules(tmp_path / "rules.json").reach == rules.reach


def test_the_limit_covers_the_reading_of_the_rows(forest, clock):
    def progress(latest):
        clock.now += 20 * (latest.phase == "reading the rows")

    with pytest.raises(LimitError, match="while the input was being read"):
        find_rules(forest, np.zeros((400_000, 3)), time_limit=10, progress=progress)


@pytest.mark.parametrize(("seconds_per_batch", "position"), [(0, 2500), (4, None)])
def test_a_check_tries_the_rows_as_long_as_time_allows_and_then_asks_the_prover(
    chessboard, clock, monkeypatch, seconds_per_batch, position
):
    decide, rows = Forest.decide, np.zeros((3000, 3))
    rows[2500, 0] = 2

    def slowly(self, rows):
        clock.now += seconds_per_batch * (len(rows) == 1000)
        return decide(self, rows)

    monkeypatch.setattr(Forest, "decide", slowly)
    monkeypatch.setattr(own_rule, "_DESCENTS_AT_ONCE", 1)
    verdict = check_rule(chessboard, {}, 0, rows, time_limit=10)
    assert (verdict.equivalent, verdict.position) == (False, position)
    assert chessboard.predict(verdict.row).tolist() == [1]
