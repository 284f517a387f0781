"""Limits, cancelling, and what `auto` settles for. No test here depends on the machine's speed."""

import itertools
import threading

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import RandomForestClassifier

from bornagain import BornAgainError, convert, load_tree, prune, verify
from bornagain.conversion import identical, task
from bornagain.proof.prover import Outcome
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import CancelledError, LimitError
from tests.strategies import numbers, random_forest


@pytest.fixture(scope="module")
def hard():
    """A forest whose first tree comes at once, and whose smallest is far out of reach."""
    X, y = load_wine(return_X_y=True)
    return RandomForestClassifier(7, max_depth=3, random_state=0).fit(X, y)


@pytest.fixture(scope="module")
def huge():
    X, y = load_breast_cancer(return_X_y=True)
    return RandomForestClassifier(random_state=0).fit(X[::2], y[::2]), X[::2], X[1::2]


def assert_stopped(model, result, limit):
    assert (result.faithful, result.optimal, result.stopped) == (True, False, limit)
    assert result.tree.guarantee == "Identical"
    size = result.tree.n_leaves if result.objective == "leaves" else result.tree.depth
    assert 1 < result.lower_bound <= size
    assert verify(model, result.tree).equivalent


def test_the_time_limit_leaves_a_verified_tree_and_a_bound(hard):
    assert_stopped(hard, convert(hard, "exact", "leaves", time_limit=3), "time")


@pytest.mark.parametrize("objective", ["depth", "leaves", "depth-leaves"])
def test_the_memory_limit_leaves_a_verified_tree_and_a_bound(hard, objective):
    result = convert(hard, "exact", objective, time_limit=None, memory_limit=30e6)
    assert_stopped(hard, result, "memory")


def test_cancel_keeps_the_best_tree_and_progress_brackets_it(hard):
    cancel, seen = threading.Event(), []

    def watch(progress):
        seen.append(progress)
        if progress.phase == "searching":
            cancel.set()

    result = convert(hard, "exact", "leaves", time_limit=None, progress=watch, cancel=cancel)
    assert_stopped(hard, result, "cancelled")
    bounds = [(p.lower_bound, p.upper_bound) for p in seen if p.upper_bound]
    assert bounds and all(lower <= result.tree.n_leaves <= upper for lower, upper in bounds)


@pytest.mark.parametrize("method", ["auto", "exact", "sampling", "approximate"])
def test_cancel_before_any_tree_is_an_error(huge, method):
    with pytest.raises(CancelledError):
        convert(huge[0], method, data=huge[1], cancel=lambda: True)


@pytest.mark.parametrize("checks", [3, 110])
def test_laying_the_grid_stops_among_the_trees_or_the_features(huge, checks):
    asked = itertools.count()
    work = task.make_task(huge[0], None, None)
    assert not work.lay_grid(Budget(cancel=lambda: next(asked) >= checks))
    assert work.grid is None
    assert work.lay_grid(Budget())
    assert work.grid.forest.n_trees == 100


def test_an_error_in_the_progress_callback_stops_the_kernel(hard):
    def interrupt(progress):
        if progress.phase == "searching" and len(set(threading.enumerate()) - threads):
            raise KeyboardInterrupt

    threads = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        convert(hard, "exact", "leaves", time_limit=None, progress=interrupt)
    for thread in set(threading.enumerate()) - threads:
        thread.join(60)
        assert not thread.is_alive()


@pytest.mark.parametrize("method", ["auto", "exact", "heuristic", "sampling"])
def test_a_forest_beyond_the_limits_says_what_to_try(huge, method):
    with pytest.raises(LimitError, match=r"needs data.*fewer or shallower trees.*a region"):
        convert(huge[0], method, time_limit=2)


def test_a_tree_past_the_leaf_limit_is_refused(monkeypatch):
    monkeypatch.setattr(task, "MAX_TREE_LEAVES", 5)
    for method in ("exact", "sampling"):
        with pytest.raises(LimitError, match="over 5 leaves"):
            convert(random_forest(1, numbers(5), 9, 3), method)


def test_an_unfinished_check_is_never_called_identical(monkeypatch):
    monkeypatch.setattr(task, "check_tree", lambda *_: Outcome(None))
    forest, rows = random_forest(1, numbers(3), 5, 3), np.eye(3)
    for method in ("auto", "exact", "heuristic", "sampling"):
        result = convert(forest, method)
        assert (result.faithful, result.optimal) == (False, False)
        assert result.tree.guarantee == prune(result.tree, rows).guarantee == "Not verified"
    assert convert(forest, data=rows).tree.guarantee == "Approximate"


def test_auto_samples_when_the_diagram_does_not_fit(monkeypatch):
    monkeypatch.setattr(identical, "compile_diagram", lambda *_: None)
    result = convert(random_forest(1, numbers(5), 9, 3))
    assert (result.method, result.faithful, result.optimal) == ("sampling", True, False)
    assert result.summary.startswith("Because the forest's decision diagram does not fit")


def test_auto_approximates_a_default_forest_and_says_so(huge, tmp_path):
    model, train, test = huge
    result = convert(model, data=train, time_limit=None)
    tree = result.tree
    assert (result.method, result.faithful, result.optimal) == ("approximate", False, False)
    assert tree.guarantee == "Approximate" and tree.n_leaves <= 32
    assert (
        f"{result.agreement:.1%} agreement on 57 training rows that the tree was not"
        in result.summary
    )
    assert (tree.predict(test) == model.predict(test)).mean() > 0.94
    refuting = np.array([p.counterexample for p in tree.leaf_proofs.values() if p.counterexample])
    assert (tree.predict(refuting) != model.predict(refuting)).all()
    tree.save(tmp_path / "tree.json")
    assert load_tree(tmp_path / "tree.json").leaf_proofs == tree.leaf_proofs


def test_two_free_features_of_a_default_forest_give_an_identical_tree(huge):
    model, train, _ = huge
    free = [22, 27]
    within = {index: value for index, value in enumerate(train[20]) if index not in free}
    result = convert(model, "heuristic", within=within)
    rows = np.tile(train[20], (len(train), 1))
    rows[:, free] = train[:, free]
    assert result.faithful and result.tree.n_leaves > 2
    assert (result.tree.predict(rows) == model.predict(rows)).all()


def test_auto_never_approximates_its_way_round_max_depth():
    with pytest.raises(BornAgainError, match="No identical tree has depth 1"):
        convert(random_forest(1, numbers(5), 9, 3), data=np.eye(5), max_depth=1)
