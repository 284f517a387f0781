"""When the search for rules ends, and on which rows. The clock moves only when a test moves it."""

from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from bornagain import check_rule, find_rules, load_rules, verify
from bornagain.model.forest import Forest
from bornagain.model.verdict import Verdict
from bornagain.proof.prover import Outcome, Prover
from bornagain.questions.rules import finding, own_rule, search
from bornagain.questions.rules.coverage import extended, sampling_order
from bornagain.questions.rules.regions import RegionBuilder
from bornagain.readers import checks
from bornagain.runtime import budget
from bornagain.runtime.errors import LimitError
from tests.strategies import build_forest, numbers, random_forest

ROWS = np.random.default_rng(0).uniform(0, 3, (3000, 3))


@pytest.fixture
def clock(monkeypatch):
    """Each attempt of the search is counted, and takes `per_attempt` seconds."""
    clock = SimpleNamespace(now=0.0, attempts=0, per_attempt=0.0, monotonic=lambda: clock.now)
    step = search.RuleSearch.step

    def counted_step(self, *arguments):
        step(self, *arguments)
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
    assert rules.gave_up == (time_limit is not None)


def test_the_user_is_told_that_it_gave_up_and_can_ask_for_the_whole_search(
    chessboard, clock, tmp_path
):
    rules = find_rules(chessboard, ROWS, max_features=1)
    rules.save(tmp_path / "rules.json")
    for each in (rules, load_rules(tmp_path / "rules.json")):
        assert "covering almost no rows" in str(each) and "give_up=False" in str(each)
    clock.attempts = 0
    longer = find_rules(chessboard, ROWS, max_features=1, give_up=False)
    assert (longer.gave_up, clock.attempts) == (False, 60) and "give_up" not in str(longer)


def test_it_does_not_give_up_while_large_regions_are_only_too_hard_to_prove(
    forest, clock, monkeypatch
):
    check, clock.per_attempt = Prover.check_region, 1.0

    def hard_at_first(*arguments):
        return check(*arguments) if clock.now > 30 else Outcome(Verdict.UNDECIDED)

    monkeypatch.setattr(Prover, "check_region", hard_at_first)
    rules = find_rules(forest, ROWS, max_rules=2, time_limit=60)
    assert not rules.gave_up and rules.coverage(ROWS) > 0.1


def test_with_slow_attempts_it_ends_within_a_third_of_the_limit(chessboard, clock, monkeypatch):
    monkeypatch.setattr(finding, "_ATTEMPTS_PER_MINUTE", 200)
    clock.per_attempt = 0.4
    rules = find_rules(chessboard, ROWS, max_features=1, time_limit=60)
    assert (rules.stopped, rules.gave_up) == ("time", True) and 12 <= clock.now <= 20


def test_a_list_that_covers_a_few_rows_gets_more_attempts_before_it_is_given_up(clock, monkeypatch):
    low, high = (1, 1.5, False, [1, 0], [0, 1]), (1, 1.5, False, [0, 1], [1, 0])
    with_a_strip = build_forest(numbers(3), [(0, 0.03, False, [1, 0], (0, 1.5, False, low, high))])
    monkeypatch.setattr(search, "_EARLY_ATTEMPTS", 40)
    monkeypatch.setattr(search, "_PATIENCE", 200)
    rules = find_rules(with_a_strip, ROWS, max_features=1)
    assert 0.005 < rules.coverage(ROWS) < 0.02 and (rules.gave_up, clock.attempts) == (True, 40)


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


def test_nothing_is_prepared_once_reading_has_used_up_the_time(forest, clock, monkeypatch):
    def progress(latest):
        clock.now = max(clock.now, 9 * (latest.phase == "reading the rows"))

    for name in ("Prover", "Levels", "measure"):
        monkeypatch.delattr(finding, name)
    rules = find_rules(forest, ROWS, time_limit=10, progress=progress)
    assert (len(rules), rules.stopped, sum(rules.reach.by_class)) == (0, "time", 3000)


def test_the_final_check_ends_before_the_limit(clock, monkeypatch):
    model = RandomForestClassifier(3, max_depth=2, random_state=0).fit(ROWS, ROWS[:, 0] > 1)
    check_result, clock.per_attempt = checks._check_result, 0.1
    checked = []

    def slowly(result, forest, columns, theirs):
        clock.now += 0.2
        checked.append(len(columns))
        check_result(result, forest, columns, theirs)

    monkeypatch.setattr(checks, "_check_result", slowly)
    monkeypatch.setattr(checks, "_MOST_WORK", 1)
    find_rules(model, np.tile(ROWS, (10, 1)), time_limit=10)
    assert 9 < clock.now <= 10 and 0 < sum(checked) < 30_000


def test_a_rule_that_there_was_no_time_to_shorten_is_kept(forest, clock, monkeypatch):
    tidied = RegionBuilder.tidied

    def too_slowly(*arguments):
        clock.now = 60
        return tidied(*arguments)

    monkeypatch.setattr(RegionBuilder, "tidied", too_slowly)
    rules = find_rules(forest, ROWS, time_limit=60)
    assert len(rules) and rules.stopped == "time" and verify(forest, rules)


def test_when_memory_runs_out_the_rules_so_far_are_kept(forest, clock, monkeypatch):
    def no_room(*_):
        raise MemoryError

    def progress(latest):
        if latest.interim:
            monkeypatch.setattr(RegionBuilder, "peeled", no_room)

    rules = find_rules(forest, ROWS, progress=progress)
    assert len(rules) and rules.stopped == "memory" and "a lack of memory" in str(rules)
    monkeypatch.setattr(finding, "Levels", no_room)
    with pytest.raises(LimitError, match="The memory ran out"):
        find_rules(forest, ROWS)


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
