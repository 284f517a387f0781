"""Rules in every format. Programs are run, against the source model and a plain reading."""

import csv
import json
import math
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import bornagain
from bornagain import BornAgainError, load_rules
from bornagain.model.guarantee import Claim, Status
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.rules import Reach, Rule, Rules
from bornagain.questions.rules import saved as rules_file
from bornagain.questions.rules.formats import FORMATS
from bornagain.questions.rules.listing import Listing
from tests.exports import trees
from tests.exports.databases import DATABASES
from tests.exports.trees import MIXED, as_values, probes


def leaves_as_rules(tree, step=2):
    """Every other leaf, so that some rows have no rule."""
    leaves = [pair for pair in tree.nodes.walk(tree.region) if tree.nodes.is_leaf[pair[0]]]
    rules = [Rule(tree.classes[tree.labels[n]], at) for n, at in leaves if not at.empty][::step]
    reach = Reach((len(rules),) * len(tree.classes), (1,) * len(rules), (1,) * len(rules))
    return Rules(tuple(rules), tree.classes, tree.region, Claim(Status.IDENTICAL), reach)


@cache
def iris_rules():
    model, X, _, _ = trees.iris(gaps=True)
    return bornagain.find_rules(model, X, 4, 2, time_limit=2)


def text_of(rules, ending):
    return FORMATS[ending].text(Listing.recorded(rules))


@pytest.fixture(params=["predict", "json", "python", *DATABASES])
def run(request, tmp_path):
    if request.param in DATABASES:
        database = request.getfixturevalue(request.param)
        return lambda rules, rows: database.select(text_of(rules, ".sql"), rules.domain.names, rows)

    def answers(rules, rows):
        if request.param == "python":
            exec(text_of(rules, ".py"), module := {})
            return list(map(module["predict"], rows))
        if request.param == "json":
            rules.save(tmp_path / "rules.json")
            rules = load_rules(tmp_path / "rules.json")
        return rules.predict(rows).tolist()

    return answers


def test_what_is_answered_is_scikit_learns_class_on_and_beside_every_threshold(run):
    (model, X, _, tree), rules = trees.iris(gaps=True), iris_rules()
    rows = np.vstack([X, probes(tree, bornagain.load_forest(model), 3000)])
    covered = np.any([rule.region.contains(rows) for rule in rules], axis=0)
    expected = np.where(covered, model.predict(pd.DataFrame(rows, columns=X.columns)), None)
    assert 0 < covered.mean() < 1
    assert run(rules, as_values(rules.domain, rows)) == expected.tolist()


@pytest.mark.parametrize("seed", range(6))
def test_categories_missing_values_and_regions(run, seed):
    within = {"length": (-3.3, 4.1), "island": ["Dream", None]} if seed % 2 else None
    tree = trees.random_tree(seed, within)
    rules, rows = leaves_as_rules(tree), probes(tree, n_rows=1500)
    covered = np.any([rule.region.contains(rows) for rule in rules], axis=0)
    expected = np.where(covered, np.array(tree.classes, object)[tree.decide(rows)], None)
    assert 0 < covered.mean() < 1
    assert run(rules, as_values(MIXED, rows)) == expected.tolist()


@pytest.mark.parametrize(("column", "value"), [(0, None), (3, "Atlantis"), (4, "XS"), (4, None)])
def test_no_answer_for_a_row_outside_the_domain_even_in_a_free_feature(run, column, value):
    rules, row = leaves_as_rules(trees.build(MIXED, 1)), [1.0, None, 2, "Dream", "M", True]
    assert run(rules, [row, [*row[:column], value, *row[column + 1 :]]]) == ["yes", None]


def test_a_list_without_rules_answers_nothing(run):
    rules = leaves_as_rules(trees.build(MIXED, 1))
    rules = replace(rules, rules=(), reach=Reach((1, 1), (), ()))
    assert run(rules, [[1.0, 3.0, 2, "Dream", "M", True]]) == [None]


def test_names_stay_text_in_programs(run):
    tree = trees.hostile()
    rows = probes(tree)
    expected = np.where(tree.region.contains(rows), np.array(tree.classes)[tree.decide(rows)], None)
    assert run(leaves_as_rules(tree, 1), as_values(tree.domain, rows)) == expected.tolist()


def test_names_stay_text_in_what_is_read():
    rules = leaves_as_rules(trees.hostile(), 1)
    for page in (text_of(rules, ".html"), rules._repr_html_(), rules[0]._repr_html_()):
        assert "<script" not in page and "<img" not in page and "&lt;img" in page
    for text in (text_of(rules, ".txt"), str(rules), str(rules[0]), repr(rules[0])):
        assert not any(line.startswith("raise") for line in text.splitlines())
    cells = {cell for row in csv.reader(text_of(rules, ".csv").splitlines(True)) for cell in row}
    assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)


def test_predict_leaves_the_users_table_as_it_was():
    rules = leaves_as_rules(trees.build(MIXED, 1))
    table = pd.DataFrame([[1.0, 2.0, 2, "Atlantis", "M", True]], columns=MIXED.names)
    table = table.astype({"island": "category"})
    before = table.copy()
    assert rules.coverage(table) == 0
    pd.testing.assert_frame_equal(table, before)


def test_figures_are_counted_on_the_given_rows(tmp_path):
    (_, X, y, _), rules = trees.iris(gaps=True), iris_rules()
    X, y = X[::2], y[::2]
    rules.save(tmp_path / "rules.csv", data=X, labels=y)
    table = pd.read_csv(tmp_path / "rules.csv")
    inside = [rule.region.contains(X.to_numpy()) for rule in rules]
    assert table["rows"].tolist() == [each.sum() for each in inside]
    right = [np.mean(y[each] == rule.prediction) for rule, each in zip(rules, inside, strict=True)]
    assert table["accuracy"].tolist() == pytest.approx(right, abs=1e-6)
    assert table["share so far"].iloc[-1] == pytest.approx(rules.coverage(X), abs=1e-6)
    assert set(table["counted on"]) == {"75 rows"}


def test_a_trees_report_has_a_section_for_rules_of_the_same_forest_only(tmp_path):
    (model, X, _, tree), rules = trees.iris(gaps=True), iris_rules()
    tree.save(tmp_path / "report.html", forest=model, data=X, rules=rules)
    assert f"{len(rules)} proven rules cover" in (tmp_path / "report.html").read_text("utf-8")
    with pytest.raises(BornAgainError, match="same forest"):
        trees.iris()[3].save(tmp_path / "other.html", rules=rules)


def test_json_keeps_every_field(tmp_path):
    spans = {1: Span(LARGEST, -LARGEST, True), 3: Span(missing=True, codes=frozenset())}
    odd = leaves_as_rules(trees.build(MIXED, 1, within=spans))
    for rules in (iris_rules(), replace(odd, stopped="time", max_features=3)):
        rules.save(tmp_path / "rules.json")
        assert load_rules(tmp_path / "rules.json") == rules


def saved_with(tmp_path, place, value):
    within = {"length": (0, 9)}
    rule = Rule("yes", Region.parse(MIXED, within | {"visits": (2, None), "size": ["S"]}))
    rules = replace(leaves_as_rules(trees.build(MIXED, 1, within=within)), rules=(rule,))
    part = document = json.loads(text_of(rules, ".json"))
    *steps, last = [int(step) if step.isdigit() else step for step in place.split(".")]
    for step in steps:
        part = part[step]
    part[last] = value
    (tmp_path / "rules.json").write_text(json.dumps(document))
    return tmp_path / "rules.json"


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("format", "bornagain-tree", "has 'bornagain-tree'"),
        ("version", 99, "upgrade bornagain"),
        ("claim.status", "approximate", "not that the rules are proven"),
        ("classes", ["no", "no"], "appears 2 times"),
        ("rows_by_class", [1], "counts of rows"),
        ("stopped", "bored", "$.stopped"),
        ("max_features", 0, "$.max_features"),
        ("rules.0.prediction", "maybe", "rule 1 gives 'maybe'"),
        ("rules.0.added", 2, "counts of rows"),
        ("rules.0.conditions.0.high", 10, "rule 1 reaches outside the region"),
        ("rules.0.conditions.1.hihg", 5, "unknown field `hihg`"),
        ("rules.0.conditions.1.high", 1, "no valid condition on 'visits'"),
        ("rules.0.conditions.1.high", math.inf, "not a JSON number"),
        ("rules.0.conditions.1.categories", [2], "no valid condition on 'visits'"),
        ("rules.0.conditions.1.missing", True, "no valid span of 'visits'"),
        ("rules.0.conditions.1.feature", "length", "names 'length' twice"),
        ("rules.0.conditions.1.feature", "height", "no feature 'height'"),
        ("rules.0.conditions.2.categories", ["XS"], "no category 'XS'"),
        ("rules.0.conditions.2.categories", [], "no valid span of 'size'"),
        ("rules.0.conditions.2.low", 1, "no valid condition on 'size'"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(tmp_path, place, value, cause):
    with pytest.raises(BornAgainError, match=f"rules.json cannot be read.*{re.escape(cause)}"):
        load_rules(saved_with(tmp_path, place, value))


@pytest.mark.parametrize("limit", ["MOST_SPANS", "MOST_BYTES"])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    path = saved_with(tmp_path, "stopped", None)
    assert len(load_rules(path)) == 1
    monkeypatch.setattr(rules_file, limit, 5)
    with pytest.raises(BornAgainError, match="over the limit"):
        load_rules(path)
