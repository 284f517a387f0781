"""The results of a seed do not depend on the number of threads."""

import threading

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier

from bornagain import convert, size_curve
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
