"""Tables 2 to 5 of Vidal and Schiffer (2020), ours beside theirs, and plots of the growth.

python -m benchmarks.reproduce [--results build/paper.csv] [--plot build/growth.png]

It runs only the forests that are missing from --results, which by default is what benchmarks.paper
has recorded since the code last changed. published.csv holds the paper's figures.
"""

from pathlib import Path

import pandas as pd

import bornagain
from benchmarks import paper
from benchmarks.growth import plot_growth

# For each table: a column of published.csv, and the run and figure of ours that answers to it.
TABLES = {
    "Table 2: size of the optimal trees": {
        f"{short} {size}": (work, size)
        for short, work in (("D", "depth"), ("L", "leaves"), ("DL", "depth-leaves"))
        for size in ("depth", "leaves")
    },
    "Table 3: the least-depth tree after pruning": {
        "pruned depth": ("depth", "pruned_depth"),
        "pruned leaves": ("depth", "pruned_leaves"),
    },
    "Table 4: test accuracy and F1": {
        "accuracy": ("depth", "accuracy"),
        "F1": ("depth", "f1"),
        "pruned accuracy": ("depth", "pruned_accuracy"),
        "pruned F1": ("depth", "pruned_f1"),
    },
    "Table 5: time, and the sampling heuristic's gaps": {
        "D seconds": ("depth", "seconds"),
        "L seconds": ("leaves", "seconds"),
        "heuristic seconds": ("sampling", "seconds"),
        "depth gap %": ("sampling", "depth_gap"),
        "leaf gap %": ("sampling", "leaf_gap"),
    },
}


def print_tables(results: pd.DataFrame) -> None:
    published = pd.read_csv(Path(__file__).with_name("published.csv"), index_col=0, dtype=str)
    means = results.groupby(["work", "dataset"]).mean(numeric_only=True)
    for title, columns in TABLES.items():
        print(f"### {title}\n\n| Ours (the paper's) | {' | '.join(columns)} |")
        print("| --- " * (len(columns) + 1) + "|")
        for name, theirs in published.iterrows():
            cells = []
            for column, (work, figure) in columns.items():
                digits = len(theirs[column].partition(".")[2])
                ours = means[figure].get((work, name), float("nan"))
                cells.append(f"{ours:.{digits}f} ({theirs[column]})")
            print(f"| {name} | {' | '.join(cells)} |")
        print()


def recent_results() -> Path | None:
    changed = max(path.stat().st_mtime for path in Path(bornagain.__file__).parent.rglob("*.py"))
    is_recent = paper.RESULTS.exists() and paper.RESULTS.stat().st_mtime > changed
    return paper.RESULTS if is_recent else None


def main() -> None:
    parser = paper.parser()
    parser.description = __doc__
    needed = {work: None for columns in TABLES.values() for work, _ in columns.values()}
    parser.set_defaults(only=list(needed), results=recent_results())
    parser.add_argument("--plot", type=Path, default=Path("build/growth.png"))
    options = parser.parse_args()
    if not options.data:
        print("Skipped: BA_TREES_DATA does not name the folder with the paper's forests.")
        return
    print_tables(paper.with_gaps(paper.run_all(options)))
    plot_growth(options.data, options.plot)
    print(f"The growth in trees and in features is plotted in {options.plot}.")


if __name__ == "__main__":
    main()
