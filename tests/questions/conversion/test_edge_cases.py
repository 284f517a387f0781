import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain import BornAgainError, convert
from tests.strategies import build_forest, numbers, random_forest

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(300, 3))
NOISE = RANDOM.integers(2, size=300)
CASES = {
    "one tree": (X, NOISE, {"n_estimators": 1, "max_depth": 4}),
    "one feature": (X[:, :1], NOISE, {"n_estimators": 5, "max_depth": 3}),
    "one class": (X, np.full(300, "only"), {"n_estimators": 3}),
    "no splits": (X, NOISE, {"n_estimators": 3, "min_samples_split": 1000}),
    "11 classes": (
        X[:, :2],
        np.digitize(X[:, 0] + X[:, 1] / 4, np.linspace(-2, 2, 10)),
        {"n_estimators": 3, "max_depth": 4},
    ),
}


@pytest.mark.parametrize("method", ["exact", "heuristic", "sampling", "approximate"])
@pytest.mark.parametrize("case", CASES)
def test_unusual_forests(case, method):
    rows, labels, settings = CASES[case]
    model = RandomForestClassifier(random_state=0, **settings).fit(rows, labels)
    result = convert(model, method, data=rows)
    fresh = np.random.default_rng(1).normal(size=(2000, rows.shape[1]))
    agreement = (result.tree.predict(fresh) == model.predict(fresh)).mean()
    assert result.faithful == (method != "approximate")
    assert agreement == 1 if result.faithful else agreement > 0.8
    assert result.optimal or method != "exact"


@pytest.mark.parametrize(
    ("objective", "size"), [("depth", 9), ("leaves", 301), ("depth-leaves", 9)]
)
def test_300_hyperplanes_that_all_matter(objective, size):
    def stripes(low, high):
        middle = (low + high) // 2
        if low == high:
            return [low % 2, 1 - low % 2]
        return (0, middle + 0.5, True, stripes(low, middle), stripes(middle + 1, high))

    result = convert(build_forest(numbers(1), [stripes(0, 300)]), "exact", objective)
    assert result.optimal and result.lower_bound == size and result.tree.n_leaves == 301


def test_a_tree_deeper_than_the_search_counts_is_not_called_smallest():
    chain = [0.0, 1.0]
    for feature in range(258):
        chain = (feature, 0.5, True, [1.0, 0.0], chain)
    result = convert(build_forest(numbers(258), [chain]), "exact", "depth")
    assert result.faithful and not result.optimal
    assert (result.tree.depth, result.lower_bound) == (258, 255)
    assert "too deep" in result.summary


@pytest.mark.parametrize("method", ["exact", "heuristic", "sampling", "approximate"])
def test_the_same_input_and_seed_give_the_same_tree(method):
    forest = random_forest(1, numbers(7), 9, 3, levels=6)
    rows = np.random.default_rng(0).uniform(0, 5, (200, 7))
    one, other = (convert(forest, method, data=rows, random_state=3).tree.nodes for _ in range(2))
    assert len(one) > 20
    assert np.array_equal(one.feature, other.feature)
    assert np.array_equal(one.threshold, other.threshold)


SECOND_PROCESS = """
import bornagain
from bornagain.search.leaves import settle_leaves
from tests.strategies import numbers, random_forest
forest = random_forest(1, numbers(5), 9, 3)
for method in ("exact", "sampling"):
    print(bornagain.convert(forest, method, "depth-leaves").tree.n_leaves)
print(sum(settle_leaves.stats.cache_hits.values()))
"""


def test_a_second_process_runs_from_the_filled_cache():
    forest = random_forest(1, numbers(5), 9, 3)
    sizes = [convert(forest, m, "depth-leaves").tree.n_leaves for m in ("exact", "sampling")]
    root = Path(bornagain.__file__).parents[1]
    output = subprocess.check_output([sys.executable, "-c", SECOND_PROCESS], cwd=root, text=True)
    assert list(map(int, output.split())) == [*sizes, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "best"}, "method must be one of"),
        ({"objective": "size"}, "objective must be one of"),
        ({"time_limit": -1}, "positive number of seconds"),
        ({"time_limit": float("nan")}, "positive number of seconds"),
        ({"memory_limit": 2}, "in bytes"),
        ({"max_depth": 1.5}, "max_depth must be a whole number"),
        ({"max_depth": 255}, "at most 254"),
        ({"max_leaves": 0}, "max_leaves must be a whole number"),
        ({"method": "sampling", "max_depth": 3}, "cannot keep to max_depth"),
        ({"method": "approximate"}, "needs data"),
        ({"within": {"age": 1}}, "no feature 'age'"),
        ({"within": {0: (2, 1)}}, "No value of 'f0'"),
        ({"within": {0: "tall"}}, "needs a number"),
        ({"within": {0: 1, "f0": 2}}, "twice"),
        ({"data": np.zeros((0, 2))}, "no rows"),
        ({"data": np.zeros((3, 5))}, "2 features, but the data has 5"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(BornAgainError, match=message):
        convert(random_forest(0, numbers(2), 3, 2), **arguments)
