"""The paper's 60 forests, for each objective and heuristic, beside the authors' program.

python -m benchmarks.paper [--reference PROGRAM] [--only depth leaves ...] [--data NAME ...]

With --results it prints the chosen runs of an earlier call, and runs only those that it lacks.
BA_TREES_DATA names the folder with the forests. Exits with 1 if an optimum is not the expected one.
"""

import argparse
import os
import sys
from functools import partial
from itertools import groupby, product
from pathlib import Path

import pandas as pd
from sklearn.metrics import accuracy_score, f1_score

import bornagain
from benchmarks.measure import measure, warm_up
from benchmarks.reference import run_reference
from bornagain.training.paper_data import FOLDS, load_paper_fold, paper_datasets

WORK = {
    "depth": ("exact", "depth"),
    "leaves": ("exact", "leaves"),
    "depth-leaves": ("exact", "depth-leaves"),
    "heuristic-depth": ("heuristic", "depth"),
    "heuristic-leaves": ("heuristic", "leaves"),
    "sampling": ("sampling", "depth"),
}
HARDEST = "Breast-Cancer-Wisconsin"
# The authors' program keeps 4 bytes for each region, which for these folds of it is 16 to 27 GB.
TOO_LARGE_FOLDS = (2, 3, 7)
RUN = ["work", "dataset", "fold"]
RESULTS = Path("build/paper.csv")


def forest_file(name: str, fold: int) -> Path:
    return Path(os.environ["BA_TREES_DATA"], "forests", name, f"{name}.RF{fold}.txt")


def run_one(work: str, name: str, fold: int, options: argparse.Namespace) -> dict:
    forest = bornagain.load_forest(forest_file(name, fold))
    limits = {"time_limit": options.time_limit, "memory_limit": options.memory * 1e9}
    other = forest_file("Pima-Diabetes", 6 if fold == 8 else 8)
    rehearsal = partial(bornagain.convert, other, *WORK[work])
    call = partial(bornagain.convert, forest, *WORK[work], **limits)
    result, seconds, megabytes = measure(call, rehearsal)
    row = {"work": work, "dataset": name, "fold": fold, "seconds": seconds, "megabytes": megabytes}
    row |= {"depth": result.tree.depth, "leaves": result.tree.n_leaves}
    row |= {"faithful": result.faithful, "optimal": result.optimal}
    if work == "depth":
        row |= pruned_figures(result.tree, name, fold)
    if options.reference and not beyond_reference(work, name, fold):
        limits = {"seconds": options.time_limit, "memory": options.reference_memory * 1e9}
        row |= run_reference(options.reference, forest_file(name, fold), *WORK[work], **limits)
    return row


def beyond_reference(work: str, name: str, fold: int) -> bool:
    """Whether the authors' program would take hours in all, or run out of memory."""
    too_large = work == "depth" and fold in TOO_LARGE_FOLDS
    return name == HARDEST and (too_large or work in ("leaves", "depth-leaves"))


def pruned_figures(tree: bornagain.Tree, name: str, fold: int) -> dict:
    data = load_paper_fold(name, fold)
    pruned = bornagain.prune(tree, data.X_train)
    figures = {"pruned_depth": pruned.depth, "pruned_leaves": pruned.n_leaves}
    for prefix, model in (("", tree), ("pruned_", pruned)):
        predicted = model.predict(data.X_test)
        figures[f"{prefix}accuracy"] = accuracy_score(data.y_test, predicted)
        figures[f"{prefix}f1"] = f1_score(data.y_test, predicted, average="macro")
    return figures


def run_all(options: argparse.Namespace) -> pd.DataFrame:
    """The runs that the options choose. Those in `options.results` are not repeated."""
    earlier = pd.read_csv(options.results).to_dict("records") if options.results else []
    rows = {tuple(row[key] for key in RUN): row for row in earlier}
    chosen = list(product(options.only, options.data, options.folds))
    if missing := [run for run in chosen if run not in rows]:
        warm_up()
        options.output.parent.mkdir(parents=True, exist_ok=True)
    for (work, name), runs in groupby(missing, lambda run: run[:2]):
        print(f"{work}: {name}", file=sys.stderr, flush=True)
        rows |= {run: run_one(*run, options) for run in runs}
        pd.DataFrame(rows.values()).to_csv(options.output, index=False)
    return pd.DataFrame([rows[run] for run in chosen])


def with_gaps(results: pd.DataFrame) -> pd.DataFrame:
    """Add how far above each known optimum a tree is, in per cent."""
    results = results.merge(pd.read_csv(Path(__file__).with_name("optima.csv")))
    return results.assign(
        depth_gap=100 * (results.depth / results.least_depth - 1),
        leaf_gap=100 * (results.leaves / results.fewest_leaves - 1),
        gap_at_depth=100 * (results.leaves / results.fewest_leaves_at_least_depth - 1),
    )


def wrong(results: pd.DataFrame) -> pd.DataFrame:
    """The runs that are not faithful, or are exact and not proven at the expected optimum."""
    gaps = {
        "depth": results.depth_gap,
        "leaves": results.leaf_gap,
        "depth-leaves": results.depth_gap.abs() + results.gap_at_depth.abs(),
    }
    faulty = ~results.faithful
    for work, gap in gaps.items():
        faulty |= (results.work == work) & ((gap != 0) | ~results.optimal)
    return results[faulty]


def summary(results: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    table = results.groupby(keys, sort=False).agg(
        seconds=("seconds", "sum"),
        slowest=("seconds", "max"),
        peak_mb=("megabytes", "max"),
        proven=("optimal", "sum"),
        depth_gap=("depth_gap", "mean"),
        leaf_gap=("leaf_gap", "mean"),
        gap_at_depth=("gap_at_depth", "mean"),
    )
    if "reference_seconds" in results:
        ratios = results.assign(ratio=results.reference_seconds / results.seconds)
        both = ratios.dropna(subset="ratio").groupby(keys)
        table["both_finished"] = both.size()
        table["ours"], table["reference"] = both.seconds.sum(), both.reference_seconds.sum()
        table["total_ratio"] = table.reference / table.ours  # which the slowest forests dominate
        table["median_ratio"] = both.ratio.median()
        table["ours_slower"] = both.ratio.agg(lambda ratio: (ratio < 1).sum())
    return table.round(2)


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, help="the authors' built program")
    parser.add_argument("--reference-memory", type=float, default=14, metavar="GB")
    parser.add_argument("--only", nargs="+", choices=WORK, default=list(WORK))
    parser.add_argument("--data", nargs="+", choices=paper_datasets(), default=paper_datasets())
    parser.add_argument("--folds", nargs="+", type=int, choices=FOLDS, default=FOLDS)
    parser.add_argument("--time-limit", type=float, default=900, metavar="SECONDS")
    parser.add_argument("--memory", type=float, default=5, metavar="GB")
    parser.add_argument("--output", type=Path, default=RESULTS, help="where each run is recorded")
    parser.add_argument("--results", type=Path, help="what an earlier call recorded")
    return parser


def main() -> int:
    options = parser().parse_args()
    if not options.data:
        print("Skipped: BA_TREES_DATA does not name the folder with the paper's forests.")
        return 0
    results = with_gaps(run_all(options))
    for keys in (["work", "dataset"], ["work"]):
        print(summary(results, keys).to_string(na_rep=""), end="\n\n")
    if len(faults := wrong(results)):
        print(f"Not as expected:\n{faults.to_string()}")
    return int(len(faults) > 0)


if __name__ == "__main__":
    sys.exit(main())
