"""The names that the worked examples in the kernels' docstrings use.

An example writes a tree as a Python expression, such as "A if x <= 1 else B". Capitals are classes.
A feature that is tested with == is one-hot, with the categories 0, 1 and 2.
"""

import ast
import re

import numpy as np

from bornagain.model.features import Feature
from bornagain.model.region import Region
from bornagain.runtime.budget import Budget
from bornagain.search.compiler import compile_diagram
from bornagain.search.grid import make_grid
from tests.strategies import build_forest

CLASSES = "ABCD"


def grid_of(*trees):
    """The grid of a forest whose trees each cast one vote."""
    tests = dict(sorted(re.findall(r"([a-z]+) ([<=]=)", " ".join(trees))))
    features = [
        Feature(name, "categorical", (0, 1, 2)) if sign == "==" else Feature(name)
        for name, sign in tests.items()
    ]
    n_classes = CLASSES.index(max(re.findall("[A-Z]", " ".join(trees)))) + 1

    def shape(node):
        if isinstance(node, ast.Name):
            return list(np.eye(n_classes)[CLASSES.index(node.id)])
        feature, threshold = list(tests).index(node.test.left.id), node.test.comparators[0].value
        return feature, threshold, False, shape(node.body), shape(node.orelse)

    shapes = [shape(ast.parse(tree, mode="eval").body) for tree in trees]
    forest = build_forest(features, shapes, "hard")
    return make_grid(forest, Region.whole(forest.domain), Budget())


def diagram_of(*trees, for_depth=False):
    """The forest's diagram, its root, and a function that writes a node as an expression."""
    grid = grid_of(*trees)
    diagram, root = compile_diagram(grid, Budget(memory_limit=10**6), for_depth=for_depth)
    names = re.findall(r"([a-z]+) ([<=]=)", " ".join(trees))

    def show(node, nested=False):
        if node < len(grid.forest.classes):
            return CLASSES[node]
        record = diagram.nodes[node]
        cut = diagram.labels[record["cut"]]["cut"]
        name = grid.forest.feature_names[grid.feature[cut]]
        test = f"{name} {dict(names)[name]} {grid.threshold[cut]:g}"
        text = f"{show(record['low'], True)} if {test} else {show(record['high'])}"
        return f"({text})" if nested else text

    return diagram, root, show


def bounds_of(diagram, node):
    """What is known of a node, in words."""
    record = diagram.nodes[node]
    print(
        f"depth {record['depth_lower']} to {record['depth_upper']}, "
        f"leaves {record['leaves_lower']} to {record['leaves_upper']}"
    )
