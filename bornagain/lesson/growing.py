"""Made-up data, and tiny random forests that cut it at whole numbers.

A seed has to give the same forest on every install, since links name examples by seed. That is why
the trees are grown here, from NumPy's frozen `RandomState`, and not by scikit-learn.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bornagain.lesson.sketch import Sketch, SketchSplit, forest_of
from bornagain.model.forest import Forest

EXTENT = 10  # every feature of the data runs from 0 to this
CLASSES = "ABC"
_ROWS_PER_CLUSTER = 8


class Recipe(NamedTuple):
    seed: int
    n_trees: int = 3
    depth: int = 2
    n_classes: int = 2
    n_features: int = 2
    n_clusters: int = 6


def grow(recipe: Recipe) -> tuple[Forest, np.ndarray, np.ndarray]:
    """A forest, with the rows and the class indices that it was grown on."""
    random = np.random.RandomState(recipe.seed)
    rows, labels = _clusters(recipe, random)
    sketches = []
    for _ in range(recipe.n_trees):
        drawn = random.randint(len(rows), size=len(rows), dtype=np.int64)
        sketches.append(_grow_tree(rows[drawn], labels[drawn], recipe.depth, random))
    names = "xy" if recipe.n_features == 2 else [f"x{n + 1}" for n in range(recipe.n_features)]
    return forest_of(sketches, names, CLASSES[: recipe.n_classes]), rows, labels


def information_gain(left: Sequence[int], right: Sequence[int]) -> float:
    """The bits per item that knowing its side tells about its class.

    Rounded, so that equal gains tie on every platform.
    """
    gain = _bits([*left, *right]) - _bits(left) - _bits(right)
    return round(max(0.0, gain) / (len(left) + len(right)), 9)


def _bits(labels: Sequence[int]) -> float:
    return sum(count * math.log2(len(labels) / count) for count in Counter(labels).values())


def _clusters(recipe: Recipe, random: np.random.RandomState) -> tuple[np.ndarray, np.ndarray]:
    centres = random.uniform(1.5, EXTENT - 1.5, (recipe.n_clusters, recipe.n_features))
    cluster = np.repeat(np.arange(recipe.n_clusters), _ROWS_PER_CLUSTER)
    rows = centres[cluster] + random.uniform(-1.4, 1.4, (len(cluster), recipe.n_features))
    # Drawn as a dot, a row close to a whole number would seem to lie on both sides of a cut.
    whole = np.floor(rows)
    return whole + 0.15 + 0.7 * (rows - whole), cluster % recipe.n_classes


def _grow_tree(
    rows: np.ndarray, labels: np.ndarray, depth: int, random: np.random.RandomState
) -> Sketch:
    commonest = int(np.bincount(labels).argmax())
    if not depth or (labels == commonest).all():
        return commonest
    feature = int(random.randint(rows.shape[1]))
    values = rows[:, feature]
    gains = {
        at: information_gain(labels[values <= at].tolist(), labels[values > at].tolist())
        for at in range(math.ceil(values.min()), math.ceil(values.max()))
    }
    if not gains:
        return commonest
    threshold = max(gains, key=gains.__getitem__)
    left, right = (
        _grow_tree(rows[side], labels[side], depth - 1, random)
        for side in (values <= threshold, values > threshold)
    )
    same_leaf = isinstance(left, int) and left == right
    return left if same_leaf else SketchSplit(feature, threshold, left, right)
