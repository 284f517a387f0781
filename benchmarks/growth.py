"""How the least-depth tree and its search grow with the number of trees and of features."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from sklearn.ensemble import RandomForestClassifier

import bornagain
from benchmarks.measure import warm_up
from bornagain.figures.palette import class_colours
from bornagain.training.paper_data import load_paper_fold

FOLDS = (1, 4, 7)
FIGURES = {"depth": "Least depth", "leaves": "Its leaves", "seconds": "Seconds"}


def forests(name: str, fold: int) -> Iterator[tuple[str, int, bornagain.Forest]]:
    """The first trees of the paper's forest, then forests like it on the first features."""
    data = load_paper_fold(name, fold)
    for count in range(1, 11):
        yield "Trees", count, bornagain.load_forest(data.forest, n_trees=count)
    for count in range(1, data.X_train.shape[1] + 1):
        model = RandomForestClassifier(10, max_depth=3, max_features=0.5, random_state=fold)
        model.fit(data.X_train.iloc[:, :count], data.y_train)
        yield "Features", count, bornagain.load_forest(model, vote="hard")


def measure_growth(names: list[str]) -> pd.DataFrame:
    warm_up()
    rows = []
    for name in names:
        for fold in FOLDS:
            for axis, count, forest in forests(name, fold):
                result = bornagain.convert(forest, "exact", time_limit=None)
                assert result.optimal, result.summary
                sizes = (result.tree.depth, result.tree.n_leaves, result.seconds)
                rows.append((axis, name, count, *sizes))
    return pd.DataFrame(rows, columns=["axis", "dataset", "count", *FIGURES])


def plot_growth(names: list[str], path: Path) -> None:
    means = measure_growth(names).groupby(["axis", "dataset", "count"]).mean()
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    for axis, panels in zip(("Trees", "Features"), figure.subplots(2, 3), strict=True):
        for (column, title), panel in zip(FIGURES.items(), panels, strict=True):
            for name, colour in zip(names, class_colours(len(names)), strict=True):
                panel.plot(means.loc[axis, name][column], ".-", color=colour, label=name)
            panel.set(xlabel=axis, title=title, yscale="linear" if column == "depth" else "log")
            panel.xaxis.set_major_locator(MaxNLocator(integer=True))
            panel.spines[["top", "right"]].set_visible(False)
    figure.legend(*panel.get_legend_handles_labels(), loc="outside lower center", ncols=6)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
