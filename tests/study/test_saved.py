"""A study file gives back what was saved, and neither damage nor a lie passes."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier, VotingClassifier

import bornagain
from bornagain.model.tree_file import to_json
from bornagain.questions.audit.text import title
from bornagain.study.contents import Converted, StudyContents
from bornagain.study.data import StudyData
from bornagain.study.saved import archive
from bornagain.study.saved.checking import check_study
from bornagain.study.saved.file import open_study, save_study
from tests.study.works import NAMES, converted, penguin_work


@pytest.fixture
def work():
    return penguin_work()


def edited(content, part, change):
    with zipfile.ZipFile(io.BytesIO(content)) as zipped:
        parts = {name: zipped.read(name) for name in zipped.namelist()}
    if part.endswith(".json"):
        change(document := json.loads(parts[part]))
        return archive.pack(parts | {part: json.dumps(document).encode()})
    return archive.pack(parts | {part: change(parts[part])})


def test_it_opens_as_it_was_saved_and_passes_its_check(work):
    opened = open_study(save_study(work, True), "talk.bornagain")
    assert opened.options == work.options and opened.study.unchecked_file == "talk.bornagain"
    assert opened.study.forest.classes == NAMES
    assert opened.study.own_classes == ("Adelie", "Chinstrap", "Gentoo")
    for ours, theirs in zip(opened.trees, work.trees, strict=True):
        assert ours.request == theirs.request and ours.result.summary == theirs.result.summary
        assert to_json(ours.result.tree) == to_json(theirs.result.tree)
    assert str(opened.rules) == str(work.rules)
    assert [*map(str, opened.findings.values())] == [*map(str, work.findings.values())]
    for name in ("X", "y", "answers", "numbers"):
        np.testing.assert_array_equal(*(getattr(w.study.test, name) for w in (opened, work)))
    checks = check_study(opened, 60)
    assert len(checks) > 8 and [each for each in checks if not each.holds] == []


def test_without_the_rows_it_holds_none_and_their_figures_stay_unchecked(work):
    content = save_study(work, False)
    assert not [n for n in zipfile.ZipFile(io.BytesIO(content)).namelist() if "values" in n]
    opened = open_study(content, "talk.bornagain")
    assert opened.study.train is None and opened.record.data is not None
    pairs = [finding.witness for finding in opened.findings.values() if finding.witness]
    assert pairs and not any(pair.n_real for pair in pairs)
    proofs = opened.trees[1].result.tree.leaf_proofs.values()
    examples = np.array([proof.counterexample for proof in proofs if proof.counterexample])
    real = np.vstack([work.study.train.X, work.study.test.X])
    examples = np.vstack([examples, *(pair.rows for pair in pairs)])
    assert (examples[:, None] != real).mean(axis=2).min() >= 0.25
    refuted = [title(finding) for finding in opened.findings.values() if finding.witness]
    for statement, holds in check_study(opened, 60):
        if "finding" in statement and statement.endswith(tuple(refuted)):
            assert holds is not False  # its count of rows cannot be made again
        else:
            assert holds is (None if "figures" in statement or "cover" in statement else True)


def test_the_users_own_rules_stay_theirs(work):
    opened = open_study(save_study(replace(work, own_rules=work.rules[1:2]), False), "a")
    assert opened.own_rules == (opened.rules[1],)


@pytest.mark.parametrize("kind", ["boosted", "bands", "voting"])
def test_other_kinds_of_forest_decide_as_their_models(kind):
    X, y = load_iris(return_X_y=True)
    y, small = y == 2, {"n_estimators": 3, "random_state": 0}
    voters = [(str(n), RandomForestClassifier(max_depth=n, **small)) for n in (1, 2)]
    voting = VotingClassifier(voters, voting="soft", weights=[1, 3])
    model = (voting if kind == "voting" else GradientBoostingClassifier(**small)).fit(X, y)
    forest = bornagain.load_forest(model, bands=[0.3, 0.5] if kind == "bands" else None)
    opened = open_study(save_study(StudyContents(StudyData("", forest)), True), "a").study.forest
    rows = np.random.default_rng(0).uniform(0, 8, (500, 4))
    bands = np.digitize(model.predict_proba(rows)[:, 1], [0.3, 0.5])
    assert (opened.decide(rows) == (bands if kind == "bands" else model.predict(rows))).all()


def _other_class(tree):
    labels = tree["nodes"]["label"]
    labels[-1] = (labels[-1] + 1) % 3


def _all_proven(tree):
    for proof in tree["leaf_proofs"]:
        proof.update(verdict="proven", counterexample=None)


def _all_disproven(tree):
    for proof in tree["leaf_proofs"]:
        proof.update(verdict="disproven", counterexample=None)


@pytest.mark.parametrize(
    ("part", "lie", "about"),
    [
        ("trees/0.json", _other_class, "is identical"),
        ("trees/1.json", _all_proven, "verdicts"),
        ("trees/1.json", _all_disproven, "verdicts"),
        ("trees/1.json", lambda tree: tree["claim"]["agreement"].update(value=0.123), "figures"),
        (
            "rules.json",
            lambda rules: rules["rules"][0].update(conditions=rules["region"]),
            "proven",
        ),
        (
            "study.json",
            lambda study: [each.update(holds=True, witness=None) for each in study["findings"]],
            "finding",
        ),
    ],
)
def test_the_check_finds_a_lie(work, part, lie, about):
    checks = check_study(open_study(edited(save_study(work, True), part, lie), "a"), 60)
    assert any(about in statement for statement, holds in checks if holds is False)


def test_the_check_finds_a_tree_that_is_not_smallest(work):
    slot, request, result = converted(work.study, "heuristic", "sampling")
    tree = replace(result.tree, claim=replace(result.tree.claim, smallest="depth"))
    assert tree.depth > bornagain.convert(work.study.forest, "exact").tree.depth
    boast = StudyContents(work.study, trees=(Converted(slot, request, replace(result, tree=tree)),))
    assert [holds for _, holds in check_study(boast, 60)] == [True, False, True]


def _facts(**changes):
    return lambda study: study["forest"]["facts"]["arithmetic"].update(changes)


@pytest.mark.parametrize(
    ("part", "damage", "cause"),
    [
        ("study.json", lambda study: study.update(version=3), "upgrade bornagain"),
        ("study.json", lambda study: study["forest"].update(sizes=[10**9]), "5,000,000 nodes"),
        ("study.json", lambda study: study["test"].update(n_rows=10**12), "does not hold"),
        ("study.json", lambda study: study["options"].update(time_limit=-1), "settings"),
        ("study.json", lambda study: study["options"].update(within=[["x", [0, 1]]]), "'x'"),
        ("study.json", lambda study: study.update(class_names=["a", "a", "b"]), "2 times"),
        ("study.json", _facts(voters=[{"n_trees": 9, "divisor": 1, "weight": 1}]), "arithmetic"),
        ("study.json", _facts(divisor=7), "fingerprint"),
        ("forest/left", lambda part: bytes(len(part)), "forest/scores"),
        ("forest/right", lambda part: bytes(len(part)), "tree 0"),
        ("test/values", lambda part: np.full(len(part) // 8, 1e6).tobytes(), "a value in test"),
        ("trees/0.json", lambda tree: tree["claim"].update(fingerprint="0"), "not made for"),
    ],
)
def test_damage_is_named(work, part, damage, cause):
    with pytest.raises(bornagain.BornAgainError, match=cause):
        open_study(edited(save_study(work, True), part, damage), "a")


def test_what_is_no_study_or_too_large_is_refused(work, monkeypatch):
    content = save_study(work, True)
    for bad, cause in ((b"a,b\n", "not a zip"), (content[:-99], "cut short")):
        with pytest.raises(bornagain.BornAgainError, match=cause):
            open_study(bad, "a")
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(bornagain.BornAgainError, match="the limit is"):
        open_study(content, "a")
