"""Which features matter most to a forest."""

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF, Nodes


def tested_features(forest: Forest) -> list[int]:
    """The features that some tree tests, those that move the scores most first.

    A test counts by how far apart its sides' mean scores are, halved for each level above it.
    """
    flat, means = forest.flat, forest.scoring.scores.copy()
    depths = Nodes(flat.feature, flat.threshold, flat.missing_left, flat.right).depths
    splits = np.flatnonzero(flat.feature != LEAF)
    splits = splits[np.argsort(-depths[splits], kind="stable")]
    influence = np.zeros(len(forest.domain))
    for level in np.split(splits, np.flatnonzero(np.diff(depths[splits])) + 1):
        left, right = means[level + 1], means[flat.right[level]]
        means[level] = (left + right) / 2
        swing = np.abs(left - right).sum(axis=1) * 0.5 ** depths[level]
        influence += np.bincount(flat.feature[level], swing, len(influence))
    tested = np.unique(flat.feature[splits])
    return tested[np.argsort(-influence[tested], kind="stable")].tolist()


def by_influence(forest: Forest) -> list[int]:
    """All features in that order, the untested ones last."""
    return list(dict.fromkeys([*tested_features(forest), *range(len(forest.domain))]))
