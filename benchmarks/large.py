"""Forests as people bring them: what `convert` gives, and whether it keeps to its limits.

    python -m benchmarks.large [--only defaults targets ...] [--full]

The default run takes under two minutes. `--full` tries more forests, limits and seeds.
"""

import argparse
import time
from functools import cache, partial

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import bornagain
from benchmarks.measure import measure, warm_up
from bornagain.questions.conversion.identical import compile_search
from bornagain.questions.conversion.task import make_task
from bornagain.runtime.budget import Budget
from bornagain.runtime.phrases import counted
from bornagain.training.paper_data import load_paper_fold, paper_datasets

TREE_COUNTS = (3, 5, 7, 10, 15, 20, 30, 50)
# By data and depth, the most of TREE_COUNTS that got an identical tree in a full run.
LARGEST = {
    ("wine", 2): 20,
    ("wine", 3): 15,
    ("wine", None): 7,
    ("breast_cancer", 2): 15,
    ("breast_cancer", 3): 7,
    ("breast_cancer", None): 3,
}


@cache
def data(name: str) -> tuple[np.ndarray, np.ndarray]:
    if name == "synthetic":
        return datasets.make_classification(100_000, 50, n_informative=20, random_state=0)
    if name in paper_datasets():
        fold = load_paper_fold(name, 1)
        return np.vstack([fold.X_train, fold.X_test]), np.append(fold.y_train, fold.y_test)
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def fit(name: str, n_trees: int = 100, depth: int | None = None) -> RandomForestClassifier:
    model = RandomForestClassifier(n_trees, max_depth=depth, random_state=0, n_jobs=-1)
    return model.fit(*data(name))


def available(*names: str) -> list[str]:
    """Leaves out the paper's data sets where BA_TREES_DATA is not set."""
    return [name for name in names if name.islower() or name in paper_datasets()]


def show(title: str, model: object, **options: object) -> bool:
    """Convert and print one line. Returns whether the tree is identical."""

    def attempt() -> tuple[bool, str]:
        try:
            result = bornagain.convert(model, **options)
        except bornagain.BornAgainError as error:
            return False, str(error).partition(". ")[0]
        tree, agreement = result.tree, result.agreement
        leaves = counted(tree.n_leaves, "leaf", "leaves")
        text = f"{result.method}: {tree.guarantee}, depth {tree.depth}, {leaves}"
        return result.faithful, text + (f", {agreement:.1%} agreement" if agreement else "")

    (faithful, text), seconds, megabytes = measure(attempt)
    limit = options.get("time_limit", 60)
    late = "  LATE" if seconds > limit + max(1, limit / 10) else ""
    print(f"{title:<48}{seconds:6.2f} s{megabytes:6.0f} MB  {text}{late}", flush=True)
    return faithful


def defaults(full: bool) -> None:
    """Default forests with `auto`, at several limits, and a proven reason for some rows."""
    for name in ("breast_cancer", "digits", *(("wine", "synthetic") if full else ())):
        model, rows = fit(name), data(name)[0]
        print(f"{name}: {measure(int).megabytes:.0f} MB before converting")
        for seconds, memory in ((60, 2e9), *([(10, 5e8)] if full else []), (2, 2e8)):
            title = f"  limits of {seconds} s and {memory / 1e6:.0f} MB"
            show(title, model, data=rows, time_limit=seconds, memory_limit=memory)
        bornagain.explain(model, rows[0])  # compiles its kernels, which is not to be timed
        cases = rows[: 100 if full else 30 : 10]
        calls = [measure(partial(bornagain.explain, model, row)) for row in cases]
        ranges = np.mean([len(call.value.ranges) for call in calls])
        slowest = max(call.seconds for call in calls)
        print(f"  a reason: {ranges:.1f} of {rows.shape[1]} features, in {slowest:.2f} s at most")


def targets(_full: bool) -> None:
    """Identical trees of forests that are large but within reach."""
    wine, started = fit("wine", 10, 3), time.perf_counter()
    search = compile_search(make_task(wine, None, None), Budget())
    seconds, n_nodes = time.perf_counter() - started, search.diagram.state[0]["n_nodes"]
    print(f"wine, 10 x 3: a diagram of {n_nodes:,} nodes in {seconds:.2f} s")
    for name in available("iris", "COMPAS-ProPublica"):
        for method in ("heuristic", "exact"):
            show(f"{name}, 100 trees, {method}", fit(name), method=method, time_limit=10)
    model, rows = fit("breast_cancer"), data("breast_cancer")[0]
    free = np.argsort(model.feature_importances_)[-2:]
    for row in (13, 40, 73):
        within = {index: value for index, value in enumerate(rows[row]) if index not in free}
        show(f"breast cancer, 100 trees, slice at row {row}", model, within=within, time_limit=2)


def largest(full: bool) -> None:
    """The largest forests that get an identical tree. A full run adds trees until none comes."""
    for (name, depth), most in LARGEST.items():
        for n_trees in TREE_COUNTS if full else [most]:
            title = f"{name}, {n_trees} x {depth or 'unlimited'}"
            if not show(title, fit(name, n_trees, depth), method="heuristic"):
                break


def wide(full: bool) -> None:
    """The sampling heuristic with the paper's settings on 50 features."""
    rows, labels = data("synthetic")
    table = pd.DataFrame(rows[:20_000]).add_prefix("x").assign(label=labels[:20_000])
    for seed in range(3 if full else 1):
        forest = bornagain.train_forest(table, "label", vote="hard", bins=10, seed=seed).forest
        counts = list(map(len, forest.hyperplanes()))
        title = f"{sum(counts)} hyperplanes on {np.count_nonzero(counts)} of 50 features"
        show(title, forest, method="sampling")


def agreement(full: bool) -> None:
    """Approximate trees of 32 leaves on a quarter of the rows that nothing was trained on."""
    splits = range(100, 130 if full else 105)
    for name in available("breast_cancer", *(("wine", "Pima-Diabetes") if full else ())):
        shares = []
        for seed in splits:
            train, test, labels, _ = train_test_split(*data(name), random_state=seed)
            model = RandomForestClassifier(random_state=seed).fit(train, labels)
            ours = bornagain.convert(model, "approximate", data=train).tree
            cart = DecisionTreeClassifier(max_leaf_nodes=32, random_state=seed)
            cart.fit(train, model.predict(train))
            shares.append([np.mean(t.predict(test) == model.predict(test)) for t in (ours, cart)])
        ours, cart = np.mean(shares, axis=0)
        error = np.std(shares, axis=0)[0] / len(splits) ** 0.5
        print(f"{name:<16}{ours:.1%} (standard error {error:.1%}); plain CART {cart:.1%}")


PARTS = {part.__name__: part for part in (targets, agreement, largest, wide, defaults)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    warm_up()
    for part in options.only:
        print(f"\n{PARTS[part].__doc__}")
        PARTS[part](options.full)
