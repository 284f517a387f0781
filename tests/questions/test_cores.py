"""The results of a seed do not depend on the number of threads."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier

from bornagain import BornAgainError, audit, convert, size_curve
from bornagain.model.tree import LeafProof
from bornagain.model.verdict import Verdict
from bornagain.proof import lines, pair_prover
from bornagain.proof.prover import Outcome
from bornagain.questions.audit import search
from bornagain.questions.conversion import approximate, identical, leaves, methods

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
X = X.iloc[:, :6]
TRAIN, TEST = X[::2], X[1::2]


@pytest.fixture(scope="module")
def model():
    return RandomForestClassifier(9, max_depth=4, random_state=0).fit(TRAIN, y[::2])


@pytest.fixture(autouse=True)
def little_work_in_many_parts(monkeypatch):
    monkeypatch.setattr(approximate, "FULL", approximate.Effort(1000, 2000, 1000, 1e7))
    monkeypatch.setattr(approximate, "_CHUNK", 500)
    monkeypatch.setattr(leaves, "_DESCENTS_AT_ONCE", 1)


@pytest.fixture
def on_threads(monkeypatch):
    def results(call):
        for count in (1, 2, 5):
            monkeypatch.setenv("BORNAGAIN_THREADS", str(count))
            yield call()

    return results


def contents(tree):
    nodes = tree.nodes
    arrays = nodes.feature, nodes.threshold, tree.labels, tree.outputs, tree.clear, tree.counts
    return [np.asarray(array).tolist() for array in arrays], tree.leaf_proofs, tree.claim.agreement


def test_the_size_curve(model, on_threads):
    callers = set()

    def curve():
        def note_thread(*_):
            callers.add(threading.current_thread())

        limits = {"time_limit": None, "progress": note_thread, "cancel": note_thread}
        found = size_curve(model, TRAIN, TEST, y[1::2], 12, **limits)
        return [contents(each.tree) for each in found.results], found.suggested, found.aucs

    one, *others = on_threads(curve)
    assert len(one[0]) > 4 and others == [one, one]
    assert callers == {threading.current_thread()}


@pytest.mark.parametrize("n_threads", ["1", "2"])
def test_a_curve_notices_a_model_that_differs_on_one_late_row(model, monkeypatch, n_threads):
    monkeypatch.setenv("BORNAGAIN_THREADS", n_threads)
    rows, predict = pd.concat([TRAIN, TRAIN, TEST[:1], TRAIN], ignore_index=True), model.predict
    monkeypatch.setattr(
        type(model), "predict", lambda _, some: predict(some) ^ (some == TEST.iloc[0]).all(axis=1)
    )
    with pytest.raises(BornAgainError, match=f"row {2 * len(TRAIN) + 1}"):
        size_curve(model, rows, max_leaves=2, time_limit=None)


def test_a_wrong_proof_of_a_leaf_is_noticed_on_the_test_rows(model, monkeypatch):
    def all_proven(tree, *_):
        leaves = np.flatnonzero(tree.nodes.is_leaf).tolist()
        return replace(tree, leaf_proofs=dict.fromkeys(leaves, LeafProof("proven")))

    monkeypatch.setattr(approximate, "with_proofs", all_proven)
    with pytest.raises(RuntimeError, match="a proven leaf differs"):
        size_curve(model, TRAIN, TEST, max_leaves=2, time_limit=None)


def test_the_small_tree_that_auto_makes_during_its_search(model, on_threads, monkeypatch):
    monkeypatch.setattr(identical, "_AT_ONCE_EFFORT", 1)
    monkeypatch.setattr(identical, "_SMALL_ESTIMATE", 0)
    monkeypatch.setattr(methods, "_most_effort", lambda _: 10)
    in_background, make = [], methods.by_approximation

    def noted(task, budget, draft=False):
        in_background.extend([] if draft else [budget.is_for_task])
        return make(task, budget, draft)

    monkeypatch.setattr(methods, "by_approximation", noted)
    trees = list(on_threads(lambda: contents(convert(model, data=TRAIN, time_limit=None).tree)))
    assert in_background == [False, True, True]
    assert trees == [contents(convert(model, "approximate", data=TRAIN, time_limit=None).tree)] * 3


def test_an_identical_tree_ends_the_work_on_the_small_one(monkeypatch):
    monkeypatch.setenv("BORNAGAIN_THREADS", "2")
    monkeypatch.setattr(methods, "_QUICKLY_VERIFIED", 0)
    begun, make, search = threading.Event(), methods.by_approximation, methods._identical
    ended = []

    def endless(task, budget, draft=False):
        if draft:
            return make(task, budget, draft)
        begun.set()
        while not budget.spent():
            threading.Event().wait(0.001)
        return ended.append(budget.stopped_by)

    monkeypatch.setattr(methods, "by_approximation", endless)
    monkeypatch.setattr(methods, "_identical", lambda *given: begun.wait(60) and search(*given))
    small = RandomForestClassifier(3, max_depth=2, random_state=0).fit(X, y)
    result = convert(small, data=X, time_limit=None)
    assert result.faithful and result.stopped is None and ended == ["cancelled"]


def verdicts(findings):
    pairs = [each.witness and each.witness.rows.tolist() for each in findings]
    return [(each.holds, each.stopped, each.affected) for each in findings], pairs


def test_a_survey_and_claims_that_rows_refute(model, on_threads, monkeypatch):
    monkeypatch.setattr(lines, "_MOST_WALKS", 400)

    def audited():
        found = audit(model, list(X), list(X), data=X, survey=True, time_limit=None)
        return verdicts(found), found.survey.affected

    one, *others = on_threads(audited)
    assert others == [one, one]
    assert {each.n_rows for each in one[1].values()} == {len(X)}
    assert any(each.any_values for each in one[1].values())


@pytest.mark.parametrize("first_steps", [20, 300_000])
def test_claims_that_go_to_the_prover(on_threads, monkeypatch, first_steps):
    monkeypatch.setattr(search, "_RANDOM_ROWS", 0)
    monkeypatch.setattr(pair_prover, "_FIRST_STEPS", first_steps)
    settings = {"max_depth": 3, "monotonic_cst": [-1, -1, 0, 0, 0, 0], "random_state": 0}
    monotone = RandomForestClassifier(7, **settings).fit(X, y)
    claims = {"rises_with": list(X)[:2], "falls_with": list(X), "time_limit": None}
    one, *others = on_threads(lambda: verdicts(audit(monotone, **claims)))
    assert others == [one, one]
    assert [holds for holds, *_ in one[0][:4]] == [False, False, True, True]


def test_a_proof_that_needs_all_the_memory_gets_it(monkeypatch):
    monkeypatch.setenv("BORNAGAIN_THREADS", "2")
    check = pair_prover.PairProver.check_disagreement

    def short_of_memory(prover, disagreement, budget, steps):
        fits = budget.memory > 60_000_000
        return check(prover, disagreement, budget, steps) if fits else Outcome(Verdict.UNDECIDED)

    monkeypatch.setattr(pair_prover.PairProver, "check_disagreement", short_of_memory)
    settings = {"max_depth": 3, "monotonic_cst": [0, -1, 0, 0, 0, 0], "random_state": 0}
    monotone = RandomForestClassifier(7, **settings).fit(X, y)
    for limit, expected in ((1e8, (True, None)), (5e7, (None, "memory"))):
        [finding] = audit(monotone, falls_with=1, memory_limit=limit, time_limit=None)
        assert (finding.holds, finding.stopped) == expected
