"""Limits, cancelling, and what `auto` settles for.

No test here depends on the machine's speed: the clock moves only when a test moves it.
"""

import itertools
import pickle
import threading

import joblib
import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.ensemble import RandomForestClassifier

from bornagain import BornAgainError, convert, load_tree, prune, verify
from bornagain.model.verdict import Verdict
from bornagain.proof.prover import Outcome
from bornagain.questions.conversion import identical, methods, task
from bornagain.questions.conversion.attempts import Attempt, Obstacle, Remedy, Stage
from bornagain.questions.conversion.result import NoTreeError
from bornagain.questions.conversion.task import make_task
from bornagain.runtime import budget as budget_module
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import CancelledError, LimitError
from bornagain.search import homogeneity, sampling
from bornagain.search.sampling import estimate_leaves
from tests.strategies import numbers, random_forest


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def jumps_at(self, phase, to):
        """A progress function that moves the clock when a phase begins."""

        def progress(latest):
            if latest.phase == phase:
                self.now = max(self.now, to)

        return progress


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(budget_module, "time", clock)
    return clock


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


def test_the_time_limit_leaves_a_verified_tree_and_a_bound(hard, clock):
    result = convert(hard, "exact", "leaves", time_limit=3, progress=clock.jumps_at("searching", 3))
    assert_stopped(hard, result, "time")
    assert result.remedies[0] is Remedy.MORE_TIME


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
    work = make_task(huge[0], None, None)
    assert not work.lay_grid(Budget(cancel=lambda: next(asked) >= checks))
    assert work.grid is None
    assert work.lay_grid(Budget())
    assert work.grid.forest.n_trees == 100


def test_ctrl_c_stops_a_running_kernel(clock):
    def kernel(stop):
        clock.now += 1
        while not stop[0]:
            pass
        ended.set()

    def interrupt(progress):
        if progress.elapsed:
            raise KeyboardInterrupt

    ended, budget = threading.Event(), Budget(progress=interrupt)
    with pytest.raises(KeyboardInterrupt):
        budget.run(kernel, budget.stop)
    assert ended.is_set()


def test_reading_a_model_or_its_file_stops_at_cancel_and_at_the_time_limit(hard, clock, tmp_path):
    joblib.dump(hard, tmp_path / "model.joblib")
    for model in (hard, tmp_path / "model.joblib"):
        phases = []
        with pytest.raises(CancelledError):
            convert(model, progress=lambda p, to=phases: to.append(p.phase), cancel=lambda: True)
        assert set(phases) == {"reading the model"}
        late = clock.jumps_at("reading the model", clock.now + 3)
        with pytest.raises(LimitError, match="while the input was being read"):
            convert(model, time_limit=2, progress=late)


def test_encoding_a_large_table_stops_at_cancel():
    phases, forest = [], random_forest(1, numbers(5), 3, 2)
    with pytest.raises(CancelledError):
        convert(
            forest,
            data=np.zeros((300_000, 5)),
            progress=lambda progress: phases.append(progress.phase),
            cancel=lambda: "reading the rows" in phases,
        )
    assert phases[-1] == "reading the rows"


def test_a_solver_that_does_not_return_is_left_behind_at_a_cancel(monkeypatch):
    cancel, release = threading.Event(), threading.Event()
    monkeypatch.setattr(sampling, "sample_region", looks_homogeneous(sampling.sample_region))
    monkeypatch.setattr(
        homogeneity.IntegerProgram, "other_cell", lambda *_: cancel.set() or release.wait()
    )
    try:
        with pytest.raises(CancelledError):
            convert(random_forest(1, numbers(5), 9, 3), "sampling", cancel=cancel)
    finally:
        release.set()


def test_a_program_beyond_the_memory_limit_is_never_built(huge, monkeypatch):
    grid = make_task(huge[0], None, None).lay_grid(Budget())
    sampler = sampling.RegionSampler(grid, 0, Budget())
    sampler.look(sampler.whole)
    monkeypatch.delattr(homogeneity, "IntegerProgram")
    with homogeneity.Solver(grid.trees, sampler.fixed, Budget(memory_limit=1e6)) as solver:
        assert solver.other_cell(sampler.sample, 0).tolist() == []  # undecided, not proven


def looks_homogeneous(sample_region):
    return lambda *arguments: (sampling.LOOKS_HOMOGENEOUS, *sample_region(*arguments)[1:])


@pytest.mark.parametrize("method", ["auto", "exact", "heuristic", "sampling"])
def test_a_forest_beyond_the_limits_says_what_to_try(huge, method):
    with pytest.raises(NoTreeError, match=r"needs data.*fewer or shallower trees.*a region") as e:
        convert(huge[0], method)
    assert e.value.attempts == (Attempt(Stage.ESTIMATE, Obstacle.TOO_LARGE, 10**9),)
    assert e.value.remedies == (Remedy.SMALLER_FOREST, Remedy.REGION, Remedy.DATA)
    assert str(pickle.loads(pickle.dumps(e.value))) == str(e.value)


def test_data_is_not_asked_for_when_it_was_given(huge):
    with pytest.raises(NoTreeError) as caught:
        convert(huge[0], "sampling", data=huge[1])
    assert Remedy.DATA not in caught.value.remedies and "needs data" not in str(caught.value)


def test_a_grid_beyond_the_memory_limit_is_not_laid_unless_the_region_makes_it_fit():
    rows = np.random.default_rng(0).random((600, 6))
    model = RandomForestClassifier(40, random_state=0).fit(rows, np.arange(600) % 2)
    result = convert(model, data=rows, memory_limit=1e6)
    assert result.attempts == (Attempt(Stage.GRID, Obstacle.MEMORY),)
    assert result.stopped == "memory" and Remedy.MORE_MEMORY in result.remedies
    pins = dict(enumerate(rows[0, :5]))
    assert convert(model, "sampling", within=pins, memory_limit=1e6).faithful


def test_rows_show_the_size_of_a_tree_that_random_cells_hide():
    """The rare class needs all of 14 flags to be off, as they are in half of the rows."""
    random = np.random.default_rng(0)
    flags = np.eye(28)[random.integers(28, size=1500), :14]
    rows = np.hstack([flags, random.random((1500, 8))])
    labels = ~flags.any(axis=1) & (random.random(1500) < 0.5)
    work = make_task(RandomForestClassifier(30, random_state=0).fit(rows, labels), rows, None)
    grid = work.lay_grid(Budget())
    assert estimate_leaves(grid, 10**4, 0, Budget(), work.rows) > 10**4
    assert estimate_leaves(grid, 10**4, 0, Budget()) < 10**4


@pytest.mark.parametrize(("estimate", "given_up"), [(10**8, True), (100, False)])
def test_sampling_is_given_up_when_its_pace_is_hopeless(clock, monkeypatch, estimate, given_up):
    def a_tenth_of_the_time_passes(*arguments):
        clock.now = 11
        return settle(*arguments)

    settle = sampling._settle
    monkeypatch.setattr(sampling, "_settle", a_tenth_of_the_time_passes)
    monkeypatch.setattr(identical, "estimate_leaves", lambda *_: estimate)
    try:
        outcome = convert(random_forest(1, numbers(5), 9, 3), "sampling", time_limit=100)
    except NoTreeError as error:
        outcome = error
    assert outcome.attempts == (Attempt(Stage.SAMPLING, Obstacle.TOO_SLOW),) * given_up


@pytest.mark.parametrize("limit", ["time", "cancelled"])
def test_the_approximate_tree_comes_first_and_is_kept_at_a_limit(huge, clock, limit):
    interims = []

    def watch(progress):
        if progress.interim is not None:
            interims.append(progress.interim)
            clock.now = 60 if limit == "time" else 1

    stop = (lambda: bool(interims)) if limit == "cancelled" else None
    result = convert(huge[0], data=huge[1], memory_limit=3e7, progress=watch, cancel=stop)
    assert result.tree.nodes is interims[0].tree.nodes and result.tree.n_leaves > 1
    assert "an approximate one" in interims[0].summary
    assert (result.stopped, result.attempts[-1].limit, result.unfinished) == (limit, limit, True)


@pytest.mark.slow
def test_the_draft_gives_way_to_the_tree_that_the_approximate_method_grows(huge):
    seen, options = [], {"data": huge[1], "memory_limit": 6e7}
    result = convert(huge[0], progress=seen.append, **options)
    direct = convert(huge[0], "approximate", **options).tree
    assert np.array_equal(result.tree.nodes.threshold, direct.nodes.threshold)
    assert result.tree.nodes is not seen[-1].interim.tree.nodes
    assert (result.stopped, result.unfinished) == (None, False)


def test_an_identical_tree_replaces_the_interim_one_or_needs_none(monkeypatch):
    forest = random_forest(1, numbers(5), 9, 3)
    rows = np.random.default_rng(0).uniform(0, 3, (100, 5))
    for quickly_verified, hands_out in ((10**6, False), (0, True)):
        monkeypatch.setattr(methods, "_QUICKLY_VERIFIED", quickly_verified)
        seen = []
        assert convert(forest, data=rows, memory_limit=1e7, progress=seen.append).optimal
        assert any(progress.interim for progress in seen) == hands_out


def test_with_no_time_left_the_approximate_tree_is_still_of_use_and_says_so(huge, clock):
    model, train, test = huge
    late = clock.jumps_at("growing an approximate tree", 2)
    result = convert(model, data=train, time_limit=2, progress=late)
    assert result.tree.n_leaves > 4
    assert (result.tree.predict(test) == model.predict(test)).mean() > 0.9
    assert (result.stopped, result.unfinished) == ("time", True)
    assert "cut the work on this tree short" in result.summary


def test_a_tree_past_the_leaf_limit_is_refused(monkeypatch):
    monkeypatch.setattr(task, "MAX_TREE_LEAVES", 5)
    for method in ("exact", "sampling"):
        with pytest.raises(LimitError, match="over 5 leaves"):
            convert(random_forest(1, numbers(5), 9, 3), method)


def test_an_unfinished_check_is_never_called_identical(monkeypatch):
    monkeypatch.setattr(task, "check_tree", lambda *_: Outcome(Verdict.UNDECIDED))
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
    assert result.attempts == (Attempt(Stage.DIAGRAM, Obstacle.MEMORY),)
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


def test_auto_gives_up_after_counted_work_and_a_longer_search_still_finds_the_tree(monkeypatch):
    forest = random_forest(1, numbers(5), 9, 3)
    rows = np.random.default_rng(0).uniform(0, 3, (100, 5))
    monkeypatch.setattr(identical, "_AT_ONCE_EFFORT", 1)
    monkeypatch.setattr(methods, "_EFFORT_PER_MINUTE", 10)
    options = {"data": rows, "memory_limit": 1e7}
    assert convert(forest, **options).optimal  # its tree looks small, so it is worth the search
    monkeypatch.setattr(identical, "_SMALL_ESTIMATE", 0)
    result = convert(forest, **options)
    assert result.attempts == (Attempt(Stage.DIAGRAM, Obstacle.GIVEN_UP),)
    assert (result.method, result.stopped) == ("approximate", None)
    assert Remedy.LONGER_SEARCH in result.remedies and "given up early" in result.summary
    for longer in ({"method": "exact"}, {"time_limit": 1e7}, {"time_limit": None}, {"data": None}):
        assert convert(forest, **options | longer).optimal
    assert convert(forest, within={0: 1.0, 1: 1.0}, **options).optimal  # three free features


def test_auto_does_not_try_to_shrink_a_tree_that_is_far_too_large(monkeypatch):
    monkeypatch.setattr(task, "MAX_TREE_LEAVES", 5)
    rows = np.random.default_rng(0).uniform(0, 3, (100, 5))
    result = convert(random_forest(1, numbers(5), 9, 3), data=rows, memory_limit=1e7)
    assert result.attempts == (Attempt(Stage.READOUT, Obstacle.GIVEN_UP),)
