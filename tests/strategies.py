"""Small random forests whose thresholds are 0.5, 1.5, ..., so that whole numbers name the cells."""

import numpy as np
from hypothesis import strategies as st

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import Nodes

LEVELS = 4
# Tenths do not add up exactly, so rounding decides many of the soft vote's ties.
SHARES = (0.0, 0.1, 0.2, 0.3, 0.6, 1.0)


def member(shape, n_features):
    """From nested (feature, threshold or set, missing_left, left, right). Lists are leaves."""
    rows = []

    def add(node):
        index = len(rows)
        rows.append(None)
        if isinstance(node, list):
            rows[index] = (-1, -1, 0, 0.0, False, None, node)
        else:
            left, right = add(node[3]), add(node[4])
            threshold, codes = (0, node[1]) if isinstance(node[1], frozenset) else (node[1], None)
            rows[index] = (left, right, node[0], threshold, node[2], codes, rows[left][6])
        return index

    add(shape)
    *columns, scores = zip(*rows, strict=True)
    names = ("left", "right", "feature", "threshold", "missing_left", "codes")
    arrays = dict(zip(names, columns, strict=True))
    nodes, order = Nodes.checked(**arrays, n_features=n_features, place="test")
    return Member(nodes, np.array(scores, float)[order])


def build_forest(features, shapes, vote="soft", last_wins=False):
    members = tuple(member(shape, len(features)) for shape in shapes)
    classes = tuple(range(members[0].scores.shape[1]))
    arithmetic = Arithmetic(divisor=len(members), last_wins=last_wins)
    return Forest(
        Domain(tuple(features)), classes, members, vote, (True,) * len(features), arithmetic
    )


def random_forest(
    seed, features, n_trees, depth, n_classes=2, soft=False, levels=LEVELS, last_wins=False
):
    random = np.random.default_rng(seed)

    def shape(depth_left):
        if depth_left == 0 or random.random() < 0.1:
            scores = (
                random.choice(SHARES, n_classes) if soft else random.permutation(n_classes) == 0
            )
            return list(scores)
        index = random.integers(len(features))
        feature = features[index]
        threshold = random.integers(len(feature.categories) or levels - 1) + 0.5 * (
            not feature.unordered
        )
        if random.random() < 0.1:
            threshold = random.choice([-np.inf, np.inf])
        if feature.categories and random.random() < 0.4:
            threshold = frozenset(
                np.flatnonzero(random.random(len(feature.categories)) < 0.5).tolist()
            )
        return (
            index,
            threshold,
            random.random() < 0.5,
            shape(depth_left - 1),
            shape(depth_left - 1),
        )

    shapes = [shape(depth) for _ in range(n_trees)]
    return build_forest(features, shapes, "soft" if soft else "hard", last_wins)


def numbers(count):
    return [Feature(f"f{index}") for index in range(count)]


@st.composite
def forests(draw, categories=False):
    features = []
    for index in range(draw(st.sampled_from([3, 2, 3, 1] + [4] * categories))):
        kind = draw(st.sampled_from(["numeric", "one-hot", "ordinal"])) if categories else "numeric"
        names = () if kind == "numeric" else tuple("abcd"[: draw(st.integers(2, 4))])
        missing = draw(st.sampled_from([False, False, True]))
        features.append(
            Feature(
                f"f{index}",
                "categorical" if names else "numeric",
                names,
                kind == "ordinal",
                missing,
            )
        )
    return random_forest(
        draw(st.integers(0, 2**32)),
        features,
        n_trees=draw(st.sampled_from([5, 6, 4, 2, 1])),
        depth=draw(st.sampled_from([3, 4, 2])),
        n_classes=draw(st.integers(2, 4)),
        soft=draw(st.booleans()),
        last_wins=draw(st.booleans()),
    )


@st.composite
def withins(draw, forest):
    within = {}
    for feature in forest.domain.features:
        if draw(st.booleans()):
            continue
        if feature.categories:
            choices = st.sampled_from([*feature.categories, None])
            within[feature.name] = draw(st.lists(choices, min_size=1, unique=True))
        else:
            within[feature.name] = draw(st.sampled_from([1, (1, 2), (None, 2), (1, None), np.nan]))
    return within
