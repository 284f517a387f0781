"""How long the Slices and Explain pages compute. Run: python -m benchmarks.slices

A redraw is all that the server does for a new slice: the forest's cells, three trees' leaves, their
differences, the hover texts and the figure as JSON. The browser's own drawing is not included.
"""

import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain import Forest, Tree
from bornagain.model.outputs import by_influence
from bornagain.model.rows import decode
from bornagain.questions.scales import measure
from bornagain.questions.slices.cells import typical_close_call
from bornagain.questions.slices.decisions import ForestSlice
from bornagain.questions.slices.figure import Points, slice_figure
from bornagain.questions.slices.panels import forest_panel, tree_panel
from bornagain.questions.slices.plane import Plane
from bornagain.questions.slices.tree import slice_tree
from bornagain.runtime.phrases import counted
from bornagain.text.conditions import Wording
from bornagain.training.forests import train
from bornagain.training.samples import SAMPLES
from bornagain.ui.slices.trees import FIRST_SECONDS

REPEATS = 5
COLUMNS = (
    "Forest",
    "Cells in the slice",
    "Redraw (target 0.5 s)",
    "Unshaded",
    "Tree of the slice (target 2 s)",
    "Change of decision",
    "Proven reason (target 2 s)",
)


def forests() -> dict[str, tuple[Forest, np.ndarray]]:
    """Each with its encoded training rows."""
    found = {}
    for sample in SAMPLES[:2]:
        trained = train(sample.load(), sample.preset)
        found[f"{sample.name}, preset"] = trained.forest.with_data(trained.X_train)
        default = bornagain.train_forest(
            sample.load(), sample.preset.target, n_trees=100, max_depth=None
        )
        found[f"{sample.name}, default forest"] = default.forest.with_data(default.X_train)
    data = {
        "Breast cancer": load_breast_cancer(return_X_y=True),
        "Two moons": make_moons(1000, noise=0.3, random_state=0),
    }
    for name, (X, y) in data.items():
        forest = bornagain.load_forest(RandomForestClassifier(random_state=0).fit(X, y))
        found[f"{name}, default forest"] = forest.with_data(X)
    return found


def redraw(forest: Forest, rows: np.ndarray, plane: Plane, trees: list[Tree], shaded: bool) -> str:
    wording, sliced = Wording(forest.domain, rows), ForestSlice(forest, plane)
    panels = [forest_panel(sliced, wording, shaded)]
    panels += [tree_panel("Tree", tree, sliced, wording) for tree in trees]
    points = Points.of(plane, rows, None)
    return slice_figure(plane, panels, forest.classes, points=points).to_json()


def seconds(call: Callable[[], object]) -> str:
    """The median, after one call to warm up."""
    times = []
    for _ in range(REPEATS + 1):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return f"{statistics.median(times[1:]):.2f} s"


def tree_of_slice(forest: Forest, plane: Plane) -> str:
    search = partial(slice_tree, forest, plane, time_limit=FIRST_SECONDS)
    try:
        took, result = seconds(search), search()
    except bornagain.BornAgainError:
        return f"none in {FIRST_SECONDS:g} s"
    proof = "smallest" if result.optimal else "identical" if result.faithful else "not verified"
    return f"{took}, {counted(result.tree.n_leaves, 'leaf', 'leaves')}, {proof}"


def figures(forest: Forest, rows: np.ndarray) -> list[str]:
    frame, scales = decode(forest.domain, rows), measure(forest, rows)
    position = typical_close_call(forest, rows, scales)
    case, one_row = rows[position], frame.iloc[[position]]
    tree = bornagain.convert(forest, data=frame, time_limit=10).tree
    trees = [tree, bornagain.prune(tree, frame), tree]
    plane = Plane.through(forest, *by_influence(forest)[:2], case=case, scales=scales)
    return [
        f"{plane.n_cells:,}",
        *(seconds(partial(redraw, forest, rows, plane, trees, shaded)) for shaded in (True, False)),
        tree_of_slice(forest, plane),
        seconds(partial(bornagain.find_changes, forest, one_row, data=frame, alternatives=2)),
        seconds(partial(bornagain.explain, forest, one_row, frame)),
    ]


if __name__ == "__main__":
    print("| " + " | ".join(COLUMNS) + " |\n" + "| --- " * len(COLUMNS) + "|")
    for name, (forest, rows) in forests().items():
        print("| " + " | ".join([name, *figures(forest, rows)]) + " |", flush=True)
