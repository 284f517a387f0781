"""What a program can return besides the class, as named columns."""

import numpy as np

from bornagain.model.tree import Tree
from bornagain.text.conditions import one_line
from bornagain.text.leaves import NO_OUTPUTS, grade_lines, grade_names

PREDICTION = "prediction"


def leaf_details(tree: Tree) -> dict[str, np.ndarray]:
    """By column, a value for each node: any probabilities or a mean, and lastly the grade."""
    columns = {}
    if tree.outputs is not None:
        labels = tree.output_classes or tree.classes
        names = ["mean"] if tree.is_regression else [f"probability_{label}" for label in labels]
        if len({name.lower() for name in names}) < len(names):  # SQL would take them for one
            names = [f"probability_{position}" for position in range(len(names))]
        columns = dict(zip(names, tree.outputs.T, strict=True))
    return columns | {"grade": np.array(grade_names(tree), object)}


def detail_notes(tree: Tree) -> list[str]:
    """What those values mean, for a program's comments."""
    what = "mean prediction" if tree.is_regression else "mean probabilities"
    first = NO_OUTPUTS if tree.outputs is None else f"Each leaf holds the model's {what} in it."
    return [*map(one_line, [first, *grade_lines(tree)])]
