"""Trees for the tests of figures and exports, and rows that probe them."""

import math
from functools import cache

import numpy as np
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

import bornagain
from bornagain.model.features import Domain, Feature
from bornagain.model.guarantee import Claim
from bornagain.model.nodes import Nodes
from bornagain.model.region import LARGEST, Region
from bornagain.model.tree import Tree

HOSTILE = (
    "a<b & \"c\" 'd' &lt;",
    "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1>",
    "one\nraise SystemExit\r\u2028two",
    "'; DROP TABLE cases; -- \"",
    "=1+1",
    '\\N """ ends in \\',
    "年龄 ![x](y) {{ 7*7 }} <!--",
    "<b>",
)

MIXED = Domain(
    (
        Feature("length"),
        Feature("weight", missing=True),
        Feature("visits", "integer"),
        Feature("island", "categorical", ("Biscoe", "Dream", "Torgersen"), missing=True),
        Feature("size", "categorical", ("S", "M", "L", "XL", "XXL"), ordered=True),
        Feature("smoker", "categorical", (False, True)),
    )
)


def build(domain, shape, classes=("no", "yes"), within=None):
    """`shape` is a class index, or (feature, threshold, missing_left, yes shape, no shape)."""
    columns, waiting = [], [(shape, None)]
    while waiting:
        shape, parent = waiting.pop()
        if parent is not None:
            columns[parent][3] = len(columns)
        if isinstance(shape, tuple):
            waiting += [(shape[4], len(columns)), (shape[3], None)]
            threshold, codes = (
                (-math.inf, shape[1]) if isinstance(shape[1], frozenset) else (shape[1], None)
            )
            columns.append([shape[0], threshold, shape[2], -1, codes, -1])
        else:
            columns.append([-1, 0.0, False, -1, None, shape])
    types = (np.int32, float, bool, np.int32, object, np.int32)
    *tests, codes, labels = map(np.array, zip(*columns, strict=True), types)
    return Tree(
        Nodes(*tests, codes if any(codes) else None),
        labels,
        tuple(classes),
        Region.parse(domain, within),
        Claim(),
    )


def staircase(depth, zigzag=False):
    """One long path on one feature. With `zigzag` it turns left and right by turns."""
    shape = 0
    for step in range(1, depth + 1):
        if zigzag and step % 2:
            shape = (0, step + 0.5, False, shape, 1)
        else:
            shape = (0, -step - 0.5, False, 0 if zigzag else step % 2, shape)
    return build(Domain((Feature("x"),)), shape)


def balanced(levels):
    """A full tree that gives the parity of a whole number below 2**levels."""
    half, right, leaf = np.zeros(1), np.array([-1]), np.array([0])
    for level in range(levels):
        size, offset = len(right), 2**level
        half = np.concatenate([[offset - 0.5], half, half + offset])
        right = np.concatenate([[size + 1], *((right + by) * (right > 0) for by in (1, size + 1))])
        leaf = np.concatenate([[-1], leaf, np.where(leaf < 0, -1, leaf + offset)])
    split = leaf < 0
    nodes = Nodes(
        np.where(split, 0, -1).astype(np.int32),
        half * split,
        np.zeros(len(leaf), bool),
        np.where(split, right, -1).astype(np.int32),
    )
    labels = np.where(split, -1, leaf % 2).astype(np.int32)
    return Tree(nodes, labels, ("even", "odd"), Region.whole(Domain((Feature("x"),))), Claim())


def hostile():
    """Awkward text in every feature, category and class, and in the region."""
    features = (Feature(HOSTILE[0], "categorical", HOSTILE), *map(Feature, HOSTILE[1:]))
    shape = 0
    for index in range(1, len(HOSTILE)):
        shape = (0, index, False, (index, 0.5, False, index, index - 1), shape)
    return build(Domain(features), shape, HOSTILE, dict.fromkeys(HOSTILE[1:], (-9, 9)))


def random_tree(seed, within=None):
    """Any tests on MIXED, including ones that no row can fail."""
    generator = np.random.default_rng(seed)

    def grow(depth):
        if depth == 0 or (depth < 5 and generator.random() < 0.15):
            return int(generator.integers(3))
        index = int(generator.integers(len(MIXED)))
        feature = MIXED.features[index]
        if feature.categories:
            threshold = generator.integers(len(feature.categories)) + 0.5 * feature.ordered
        else:
            threshold = generator.choice([generator.normal() * 3, generator.integers(-8, 8) / 10])
        missing_left = bool(generator.integers(2))
        if feature.missing and generator.random() < 0.3:
            threshold = -math.inf if missing_left or feature.categories else LARGEST
        threshold = float(threshold)
        if len(feature.categories) > 2 and generator.random() < 0.4:
            threshold = frozenset(generator.permutation(len(feature.categories))[:2].tolist())
        return (index, threshold, missing_left, grow(depth - 1), grow(depth - 1))

    return build(MIXED, grow(6), ("a", "b", "c"), within)


def probes(tree, forest=None, n_rows=600):
    """Encoded rows on and beside every threshold and bound, of each category, and missing."""
    generator, source = np.random.default_rng(0), tree.nodes if forest is None else forest.flat
    columns = []
    for index, feature in enumerate(tree.domain.features):
        span = tree.region.spans[index]
        cuts = np.append(source.threshold[source.feature == index], [0, span.low, span.high])
        cuts = cuts[np.abs(cuts) < 1e30]
        beside = [np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf), cuts.round(2)]
        values = range(len(feature.categories)) or np.unique([cuts, *beside])
        values = np.append(values, [np.nan] * feature.missing * (1 + len(values) // 10))
        columns.append(generator.permutation(np.resize(values, n_rows)))
        assert len(values) <= n_rows
    return np.column_stack(columns)


def as_values(domain, rows):
    """Encoded rows as plain Python values, with None for a missing one."""
    return [
        [None if math.isnan(v) else f.decode(v) for f, v in zip(domain.features, row, strict=True)]
        for row in rows.tolist()
    ]


@cache
def iris(gaps=False):
    """A scikit-learn model, its rows and labels, and its identical tree."""
    data = load_iris(as_frame=True)
    X, y = data.data, data.target_names[data.target]
    if gaps:
        X = X.mask(np.random.default_rng(0).random(X.shape) < [0, 0, 0.15, 0.15])
    model = RandomForestClassifier(5, max_depth=3, random_state=0).fit(X, y)
    return model, X, y, bornagain.convert(model, "heuristic", data=X, time_limit=None).tree
