"""Calls that between them reach every kernel, and are small enough to run with the JIT off.

Each returns JSON values, which must be the same with the JIT on.
"""

from dataclasses import replace
from functools import partial
from unittest.mock import patch

import numba
import numpy as np

import bornagain
from bornagain.model.arithmetic import Arithmetic, Cutoff, Steps, Voter
from bornagain.model.features import Feature
from bornagain.model.region import Region
from bornagain.proof import pair_prover
from bornagain.questions.audit import search as claims
from bornagain.questions.changes import cheapest
from bornagain.questions.conversion import approximate
from bornagain.questions.rules import finding, search
from bornagain.readers import xgboost
from bornagain.runtime.budget import Budget
from bornagain.search import compiler, diagram, driver, region_sample
from bornagain.search.grid import make_grid
from bornagain.search.sampling import estimate_leaves
from tests.strategies import build_forest, numbers, random_forest

MIXED = [Feature("town", "categorical", tuple("abcd"), missing=True), *numbers(2)]
ROWS = np.random.default_rng(0).integers(0, 4, (40, 3)).astype(float)
TOWNS = [["abcd"[int(town)], *rest] for town, *rest in ROWS]


def mixed_forest():
    return random_forest(1, MIXED, n_trees=5, depth=3, soft=True)


def native_forest():
    town = Feature("town", "categorical", tuple("abcd"), native=True)
    return random_forest(1, [town, *numbers(1)], n_trees=5, depth=3, soft=True)


def numeric_forest():
    return random_forest(2, numbers(3), n_trees=5, depth=3, n_classes=3)


def converted(make_forest, *arguments, **options):
    result = bornagain.convert(make_forest(), *arguments, time_limit=None, **options)
    tree = result.tree
    return [tree.nodes.feature.tolist(), tree.labels.tolist(), result.lower_bound, tree.guarantee]


def refuted():
    forest = numeric_forest()
    tree = bornagain.prune(bornagain.convert(forest, time_limit=None).tree, ROWS[:3])
    return bornagain.verify(forest, tree, time_limit=None).counterexample.tolist()


def odd_cell_forest():
    """One cell of 16 has another class."""
    shape = [0.0, 1.0]
    for feature in range(4):
        shape = (feature, 0.5, False, [1.0, 0.0], shape)
    return build_forest(numbers(4), [shape])


def small_samples():
    """With the JIT off, a sample is too small to list 16 cells."""
    size = 2 if numba.config.DISABLE_JIT else region_sample.N_SAMPLES
    return patch.object(region_sample, "N_SAMPLES", size)


def odd_cell():
    with small_samples():
        result = bornagain.convert(odd_cell_forest(), "sampling", time_limit=None)
    return [result.faithful, result.tree.n_leaves]


def estimated():
    forest = odd_cell_forest()
    grid = make_grid(forest, Region.whole(forest.domain), Budget())
    with small_samples():
        return estimate_leaves(grid, 9, 0, Budget(), np.ones((1, 4)))


def rules():
    with patch.object(finding, "_LEAST_ROWS", 0), patch.object(search, "_PATIENCE", 1):
        found = bornagain.find_rules(mixed_forest(), TOWNS, 2, time_limit=None)
    return [[rule.prediction, repr(rule.ranges)] for rule in found]


def audited():
    """With few steps the adversary has a turn, and without it the prover has to refute."""
    answers = []
    for effort in ({"_FIRST_STEPS": 1}, {"_MOST_DESCENTS": 0}):
        with patch.multiple(pair_prover, **effort), patch.object(claims, "_RANDOM_ROWS", 0):
            found = bornagain.audit(mixed_forest(), "town", "f0", time_limit=None)
        answers += [[finding.holds, *finding.decisions] for finding in found]
    [counted] = bornagain.audit(numeric_forest(), "f0", data=ROWS[:9], time_limit=None)
    return [*answers, counted.rows_affected]


def changes():
    """Without the adversary's first change, so that the search has to branch."""
    forest, found = mixed_forest(), []
    for shares in (cheapest._SHARES, np.empty(0)):
        with patch.object(cheapest, "_SHARES", shares):
            found += bornagain.find_changes(forest, TOWNS[:4], data=TOWNS, time_limit=None)
    return list(map(repr, found))


def polled_in_bands():
    forest = numeric_forest()
    steps = Steps((0.2, 0.6), 1, 1, forest.classes, Cutoff(bands=(0.2, 0.6)))
    arithmetic = Arithmetic(steps=steps, voters=(Voter(forest.n_trees, forest.n_trees, 1),))
    return replace(forest, classes=(0, 1, 2), arithmetic=arithmetic).decide(ROWS).tolist()


# The table of nodes starts so small that it has to grow.
small_table = patch.object(diagram, "_FIRST_TABLE", 4)
with_fooling_sets = patch.object(driver, "_LEAVES_FOR_SETS", 0)
short_runs = patch.object(compiler, "LONG_RUN", 2)
few_rows = patch.object(approximate, "FULL", approximate.Effort(100, 60, 20, 1e5))

CASES = {
    "shap": lambda: (
        bornagain.shap_values(mixed_forest(), TOWNS[:4], TOWNS[:9])
        .table.round(9)
        .to_numpy()
        .tolist()
    ),
    "predict": lambda: numeric_forest().predict(ROWS).tolist(),
    "predict categories": lambda: mixed_forest().decide(ROWS).tolist(),
    "depth": partial(converted, numeric_forest, "exact", "depth"),
    "leaves": small_table(lambda: converted(numeric_forest, "exact", "leaves")),
    "fooling sets": with_fooling_sets(lambda: converted(numeric_forest, "exact", "leaves")),
    "categories": partial(converted, mixed_forest, "exact", "depth-leaves"),
    "sets": partial(converted, native_forest, "exact", "depth-leaves"),
    "runs": short_runs(lambda: converted(numeric_forest, "exact", "depth-leaves")),
    "sampling": partial(converted, numeric_forest, "sampling"),
    "odd cell": odd_cell,
    "estimate": estimated,
    "approximate": few_rows(lambda: converted(numeric_forest, "approximate", data=ROWS)),
    "approximate sets": few_rows(lambda: converted(mixed_forest, "approximate", data=TOWNS)),
    "logarithm": lambda: round(xgboost._c_logf(np.float32(2)), 5),
    "voters and bands": polled_in_bands,
    "refuted": refuted,
    "audit": audited,
    "rules": rules,
    "changes": changes,
    "reasons": lambda: str(bornagain.find_reasons(mixed_forest(), TOWNS[:3], time_limit=None)),
    "explain": lambda: repr(bornagain.explain(numeric_forest(), ROWS[0], time_limit=None).ranges),
}
