import math
import pickle
import threading
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from bornagain import BornAgainError, find_rules, verify
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.rows import decode
from bornagain.questions.rules import finding, search
from tests.oracles import all_cells, forest_class
from tests.strategies import LEVELS, forests, numbers, random_forest, withins


@pytest.fixture(autouse=True, scope="module")
def brief_search():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_PATIENCE", 30)
        patch.setattr(finding, "_LEAST_ROWS", 600)
        yield


def classes_in(forest, region):
    return {forest_class(forest, row) for row in all_cells(region, LEVELS)}


def without_a_bound(region, given):
    for index, (span, outer) in enumerate(zip(region.spans, given.spans, strict=True)):
        wider = {outer}
        if span.codes is None and span.has_values:
            wider |= {replace(span, low=outer.low), replace(span, high=outer.high)}
        yield from (region.with_span(index, each) for each in wider - {span})


@settings(max_examples=60)
@given(st.data())
def test_every_rule_holds_on_every_cell_and_needs_each_bound(data):
    forest = data.draw(forests(categories=True))
    within = data.draw(withins(forest) | st.none())
    max_rules, max_features = data.draw(st.integers(1, 5)), data.draw(st.integers(1, 3))
    forest, region = forest.within(within)
    cells = all_cells(Region.whole(forest.domain), LEVELS)
    table = decode(forest.domain, cells)
    rules = find_rules(forest, table, max_rules, max_features, within, None)

    assert len(rules) <= max_rules and rules.stopped is None and verify(forest, rules)
    for rule in rules:
        assert classes_in(forest, rule.region) == {rule.prediction}
        assert len(set(rule.ranges) - set(within or ())) <= max_features
        assert Region.parse(rule.region.domain, rule.ranges) == rule.region
        assert not (rule.region.contains(cells) & ~region.contains(cells)).any()
        for wider in without_a_bound(rule.region, region):
            assert classes_in(forest, wider) != {rule.prediction}
    answers = rules.predict(table)
    covered = np.not_equal(answers, None)
    assert list(answers[covered]) == [forest_class(forest, row) for row in cells[covered]]
    assert rules.coverage(table) == covered.mean() and sum(rules.reach.added) == covered.sum()
    assert list(rules.reach.added) == sorted(rules.reach.added, reverse=True)


@settings(max_examples=25)
@given(forests(categories=True))
def test_without_limits_the_rules_cover_every_row(forest):
    cells = all_cells(Region.whole(forest.domain), LEVELS)
    # A rule cannot rest on a tie that only the library's rounding settles.
    assume(forest.scoring.tolerance == 0)
    table = decode(forest.domain, cells)
    assert find_rules(forest, table, None, None, time_limit=None).coverage(table) == 1


def rows_inside(rule, X, random, count=400):
    """Values from the data, from anywhere in the range, and from its very ends."""
    rows = X.sample(count, replace=True, random_state=0).reset_index(drop=True)
    for name in X:
        low, high = rule.ranges.get(name, (None, None))
        low, high = (-1e6 if low is None else low), (1e6 if high is None else high)
        choices = [rows[name].clip(low, high), random.uniform(low, high, count), low, high]
        rows[name] = np.choose(random.integers(4, size=count), choices)
    return rows


@pytest.mark.parametrize(
    ("load", "model"),
    [
        (load_wine, RandomForestClassifier(30, max_depth=4, random_state=0)),
        (load_wine, GradientBoostingClassifier(n_estimators=15, random_state=0)),
        (load_breast_cancer, RandomForestClassifier(20, random_state=0)),
    ],
)
def test_the_model_itself_agrees_inside_each_rule_and_each_class_has_one(load, model):
    X, y = load(return_X_y=True, as_frame=True)
    rules = find_rules(model.fit(X, y), X, max_rules=3, max_features=None, time_limit=None)
    assert {rule.prediction for rule in rules} == set(y)
    for rule in rules:
        assert set(model.predict(rows_inside(rule, X, np.random.default_rng(0)))) == {
            rule.prediction
        }
        ends = [end for ends in rule.ranges.values() for end in ends if end is not None]
        assert all(len(repr(end)) <= 9 for end in ends)


@pytest.fixture(scope="module")
def small():
    forest = random_forest(2, numbers(3), n_trees=5, depth=3, n_classes=3)
    cells = all_cells(Region.whole(forest.domain), LEVELS)
    return forest, cells, find_rules(forest, cells, time_limit=None)


def test_verify_finds_the_rule_that_was_tampered_with(small):
    forest, _, rules = small
    loose = replace(rules[1], region=rules.region)
    verdict = verify(forest, replace(rules, rules=(rules[0], loose)))
    assert (verdict.equivalent, verdict.rule, verdict.tree_class) == (False, 1, loose.prediction)
    assert forest_class(forest, verdict.counterexample) == verdict.forest_class != loose.prediction


def test_the_same_seed_gives_the_same_rules_and_they_pickle(small):
    forest, cells, rules = small
    assert find_rules(forest, cells, time_limit=None) == rules == pickle.loads(pickle.dumps(rules))


def test_the_rules_do_not_depend_on_the_number_of_threads(monkeypatch):
    X, y = load_wine(return_X_y=True)
    model = RandomForestClassifier(15, max_depth=4, random_state=0).fit(X, y)
    found = {}
    for n_threads, seed in [(1, 0), (2, 0), (5, 0), (2, 1)]:
        monkeypatch.setenv("BORNAGAIN_THREADS", str(n_threads))
        found[n_threads, seed] = find_rules(model, X, 4, 5, time_limit=None, random_state=seed)
    assert len(found[1, 0]) == 4 and found[1, 0] == found[2, 0] == found[5, 0]
    assert found[2, 0].rules != found[2, 1].rules


def test_two_attempts_are_made_at_the_same_time(small, monkeypatch):
    make, together = search.RuleSearch._make, threading.Barrier(2, timeout=60)
    first_two = [together, together]

    def meeting(*arguments):
        with suppress(IndexError):
            first_two.pop().wait()
        return make(*arguments)

    monkeypatch.setenv("BORNAGAIN_THREADS", "2")
    monkeypatch.setattr(search.RuleSearch, "_make", meeting)
    forest, cells, rules = small
    assert find_rules(forest, cells, time_limit=None) == rules and not first_two


def test_a_cancelled_search_returns_the_proven_rules_that_it_has_shown(small):
    forest, cells, _ = small
    shown = []

    def note(progress):
        if progress.interim is not None:
            shown.append(progress.interim)

    rules = find_rules(forest, cells, progress=note, cancel=lambda: bool(shown))
    assert (len(rules), rules.stopped, rules.rules) == (1, "cancelled", shown[0].rules)
    assert classes_in(forest, rules[0].region) == {rules[0].prediction}


def test_no_rule_speaks_for_a_missing_value_outside_its_domain(small):
    _, cells, rules = small
    row = cells[rules[0].region.contains(cells)][0]
    assert rules.predict([row]).tolist() == [rules[0].prediction]
    for index in range(3):
        assert rules.predict([np.where(np.arange(3) == index, math.nan, row)]).tolist() == [None]


def test_a_bound_of_the_region_is_kept_as_it_was_given(small):
    forest, cells, _ = small
    rules = find_rules(forest, cells, within={"f0": (0.123456789, None)}, time_limit=None)
    assert rules.region.spans[0] == Span(0.123456789, LARGEST)
    assert min(rule.ranges["f0"][0] for rule in rules) == 0.123456789


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_rules": 0}, "max_rules must be a whole number of at least 1"),
        ({"max_features": 2.5}, "max_features must be a whole number"),
        ({"within": {"f0": (50, 60)}}, "No row of the data lies in the region"),
        ({"data": None}, "need data"),
    ],
)
def test_bad_arguments_are_named(small, options, message):
    with pytest.raises(BornAgainError, match=message):
        find_rules(**{"forest": small[0], "data": small[1], **options})
