"""Small random forests over every kind of feature, and trees to go with them."""

import numpy as np

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.guarantee import Claim
from bornagain.model.nodes import Nodes
from bornagain.model.region import Region
from bornagain.model.tree import Tree

DOMAIN = Domain(
    (
        Feature("length"),
        Feature("rooms", "integer"),
        Feature("income", missing=True),
        Feature("island", "categorical", ("Biscoe", "Dream", "Torgersen"), missing=True),
        Feature("grade", "categorical", ("low", "middle", "high"), ordered=True),
    )
)
THRESHOLDS = [(0.25, 0.5, 0.52, 0.8), (0.5, 1.0, 1.5, 3.5), (-np.inf, 0.3, 0.6), (0, 1, 2), (0, 1)]
CLASSES = ("a", "b", "c")


def random_nodes(rng, depth, thresholds=THRESHOLDS):
    rows = []

    def grow(depth):
        node = len(rows)
        rows.append([-1, 0.0, False, -1])
        if depth and (node == 0 or rng.random() < 0.9):
            feature = rng.integers(len(thresholds))
            rows[node][:3] = feature, rng.choice(thresholds[feature]), rng.random() < 0.5
            grow(depth - 1)
            rows[node][3] = grow(depth - 1)
        return node

    grow(depth)
    types = (np.int32, np.float64, bool, np.int32)
    return Nodes(*map(np.array, zip(*rows, strict=True), types))


def random_forest(seed, n_trees=4, depth=3):
    """By seed: a soft vote in tenths (near ties), a hard vote (exact ties) or a boosted model."""
    rng, members = np.random.default_rng(seed), []
    vote = ("soft", "hard", "boosted")[seed % 3]
    for _ in range(n_trees):
        nodes = random_nodes(rng, depth)
        parts = 1 if vote == "hard" else 10
        scores = rng.multinomial(parts, rng.dirichlet([0.5] * 3, len(nodes))) / parts
        members.append(Member(nodes, scores - 0.4 * (vote == "boosted")))
    boosted = Arithmetic(base=(0.1, 0.0, -0.1), float32=True, last_wins=True)
    arithmetic = boosted if vote == "boosted" else Arithmetic(divisor=n_trees)
    return Forest(DOMAIN, CLASSES, tuple(members), vote, (True,) * len(DOMAIN), arithmetic)


def random_tree(seed, within=None):
    """A tree that has nothing to do with any forest, and thresholds of its own."""
    rng = np.random.default_rng(seed)
    nodes = random_nodes(rng, 4, [(0.1, 0.5, 0.7), (1.5, 2.5), *THRESHOLDS[2:]])
    labels = np.where(nodes.is_leaf, rng.integers(3, size=len(nodes)), -1)
    return Tree(nodes, labels, CLASSES, Region.parse(DOMAIN, within), Claim())


def random_rows(seed, n_rows=60):
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, (11, 5, 11, 3, 3), (n_rows, 5)) / (10, 1, 10, 1, 1)
    rows[:, 2:4][rng.random((n_rows, 2)) < 0.2] = np.nan
    return rows
