"""How often the 95% intervals of `assess` and `verify` cover the truth.

python -m benchmarks.intervals [--draws 2000] [--population 200000]

Each case is a forest and its small tree on a made-up population. The truth is counted on the whole
population, with scikit-learn's metrics. Test sets of each size are then drawn from it.
"""

import argparse
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

import bornagain
from bornagain.questions.assessment.metrics import Answers, exact_interval, paired, wilson_interval

SIZES = (30, 100, 300, 1000, 3000)
_TRAINING_ROWS = 3000


class Case(NamedTuple):
    """`starts` are the classes' log-odds at the centre, and `signal` how far features move them."""

    starts: tuple[float, ...]
    signal: float
    max_leaves: int


CASES = {
    "two even classes, 32 leaves": Case((0, 0), 1, 32),
    "two even classes, 4 leaves": Case((0, 0), 1, 4),
    "a rare class, 16 leaves": Case((0, -4), 1, 16),
    "nearly separable, 32 leaves": Case((0, -2), 6, 32),
    "four classes, 16 leaves": Case((0, 0, -1, -2), 1, 16),
}


class Population(NamedTuple):
    tree: Answers
    model: Answers
    truth: np.ndarray
    clear: np.ndarray


def population(case: Case, n_rows: int, n_trees: int = 50) -> Population:
    random = np.random.default_rng(0)
    X = random.normal(size=(_TRAINING_ROWS + n_rows, 5))
    effects = np.column_stack(
        [np.zeros(len(X)), X[:, :3] + X[:, 1:4] * X[:, 2:] / 2 + X[:, 3:4] / 2]
    )
    chances = softmax(case.starts + case.signal * effects[:, : len(case.starts)], axis=1)
    y = (random.random((len(X), 1)) > chances.cumsum(axis=1)[:, :-1]).sum(axis=1)
    train, rest = X[:_TRAINING_ROWS], X[_TRAINING_ROWS:]
    model = RandomForestClassifier(n_trees, max_depth=6, random_state=0)
    model.fit(train, y[:_TRAINING_ROWS])
    tree = bornagain.convert(model, "approximate", data=train, max_leaves=case.max_leaves).tree
    ours, theirs = (Answers(each.predict(rest), each.predict_proba(rest)) for each in (tree, model))
    return Population(ours, theirs, y[_TRAINING_ROWS:], tree.is_clear(rest))


def coverage(whole: Population, sizes: Iterable[int], draws: int) -> pd.DataFrame:
    """By the size of the test set, the share of draws whose interval holds the true value.

    Draws that have no interval, such as those without a row of the rare class, are not counted.
    """
    truths, random, lines = _true_values(whole), np.random.default_rng(1), {}
    for size in sizes:
        drawn = (
            _intervals(whole, random.integers(len(whole.truth), size=size)) for _ in range(draws)
        )
        covered = [
            {name: float(low <= truths[name] <= high) for name, (low, high) in intervals.items()}
            for intervals in drawn
        ]
        lines[size] = pd.DataFrame(covered).mean()
    return pd.DataFrame(lines).T.rename_axis("test rows")


def _true_values(whole: Population) -> dict[str, float]:
    def gap(measure: Callable[[Answers], float]) -> float:
        return measure(whole.tree) - measure(whole.model)

    def auc(answers: Answers) -> float:
        scores = answers.outputs if answers.outputs.shape[1] > 2 else answers.outputs[:, 1]
        return roc_auc_score(whole.truth, scores, multi_class="ovr")

    same = whole.tree.labels == whole.model.labels
    return {
        "agreement": same.mean(),
        "clear agreement": same[whole.clear].mean() if whole.clear.any() else np.nan,
        "accuracy gap": gap(lambda answers: np.mean(answers.labels == whole.truth)),
        "AUC gap": gap(auc),
    }


def _intervals(whole: Population, rows: np.ndarray) -> dict[str, tuple[float, float]]:
    ours, theirs = (Answers(*(part[rows] for part in each)) for each in (whole.tree, whole.model))
    same, clear = ours.labels == theirs.labels, whole.clear[rows]
    pair = paired(ours, theirs, whole.truth[rows], (None, None))
    intervals = {"agreement": wilson_interval(same.sum(), len(same))}
    if clear.any():
        intervals["clear agreement"] = exact_interval(same[clear].sum(), clear.sum())
    intervals["accuracy gap"] = pair.accuracy_gap[1:]
    return intervals | ({"AUC gap": pair.auc_gap[1:]} if pair.auc_gap else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=2000)
    parser.add_argument("--population", type=int, default=200_000)
    options = parser.parse_args()
    tables = {
        name: coverage(population(case, options.population), SIZES, options.draws)
        for name, case in CASES.items()
    }
    table = pd.concat(tables, names=["case"])
    summary = table.groupby("test rows").agg(["mean", "min"])
    for each in (table, summary):
        print(each.to_string(float_format="{:.1%}".format), end="\n\n")


if __name__ == "__main__":
    main()
