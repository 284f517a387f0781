"""Run treecf or OCEAN for changes.py, in an environment of their own with the same scikit-learn.

Prints, for each row, the changed row or null, whether it is proven cheapest, and the seconds.
Setting a model up is not timed.
"""

import json
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Solver = Callable[[np.ndarray], tuple[np.ndarray | None, bool]]


def treecf(model: Any, rates: np.ndarray, search: str, limit: int) -> Solver:
    from treecf import Explainer, Target

    # The raw output is a forest's share of the vote, and a boosted model's score.
    even = 0.0 if hasattr(model, "learning_rate") else 0.5
    explainer = Explainer(model, normalizers=1 / rates)
    target = Target.raw(op=">=", value=even + 1e-9)

    def solve(row: np.ndarray) -> tuple[np.ndarray | None, bool]:
        found = explainer.explain(row, target, "exact", limit, node_budget=2**60, search=search)
        return getattr(found, "x_cf", None), found.proof == "optimal"

    return solve


def ocean(model: Any, rates: np.ndarray, ends: np.ndarray, limit: int) -> Solver:
    """Its CP-SAT back end, since the MIP one needs a licence for Gurobi.

    It has no costs, so it gets each feature and each threshold multiplied by its cost.
    """
    from ocean import ConstraintProgrammingExplainer
    from ocean.abc import Mapper
    from ocean.feature import Feature

    if hasattr(model, "learning_rate"):
        sys.exit("it does not read scikit-learn's gradient boosting")
    for member in model.estimators_:
        member.tree_.threshold[:] *= rates[member.tree_.feature]
    features = {
        name: Feature(Feature.Type.CONTINUOUS, levels=(low - 0.5, high + 0.5))
        for name, low, high in zip(model.feature_names_in_, *(ends * rates), strict=True)
    }
    mapper = Mapper(features, columns=pd.Index(list(features)))
    explainer = ConstraintProgrammingExplainer(model, mapper=mapper)

    def solve(row: np.ndarray) -> tuple[np.ndarray | None, bool]:
        found = explainer.explain(row * rates, y=1, norm=1, max_time=limit)
        proven = explainer.get_solving_status() == "OPTIMAL"
        if found is None:
            return None, proven
        # Scaling back can round a value that lies just past a threshold onto it.
        moved = found.x / rates - row
        return row + np.where(np.abs(moved) < 1e-9, 0.0, moved * (1 + 2e-6)), proven

    return solve


def main(peer: str, task: str, limit: str, clock: str) -> None:
    model, *arrays = pickle.loads(Path(task).read_bytes())
    rates, rows, *ends = map(np.array, arrays)
    if peer == "OCEAN":
        solve = ocean(model, rates, np.array(ends), int(limit))
    else:
        solve = treecf(model, rates, peer.split()[1], int(limit))
    results = []
    for row in rows:
        began = getattr(time, clock)()
        found, proven = solve(row)
        results.append(
            [None if found is None else list(found), proven, getattr(time, clock)() - began]
        )
    print(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
