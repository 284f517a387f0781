"""How well the model's features reveal a row's group.

A small tree learns to predict the group from one feature, on half of a sample of the rows. It is
judged on the other half, by its AUC for each group against the rest. A feature's strength is
2 x AUC - 1: it is 0 for a guess, and 1 if the feature gives the group away.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from bornagain.runtime.budget import checkpoint

_SAMPLE_ROWS = 6000
_MOST_GROUPS = 12  # the largest ones are predicted
_LEAST_ROWS = 20  # of a group that is predicted
_LEAVES_ALONE, _LEAVES_TOGETHER = 16, 32
_LEAF_SHARE = 0.02  # of an average group, at least, is in each leaf
_FALSE_ALARMS = 0.01  # the chance that any of a model's unrelated features gets a strength


class Proxies(NamedTuple):
    """The strength of each feature alone, and of all together, on `n_rows` held-back rows."""

    alone: np.ndarray
    together: float
    n_rows: int


def find_proxies(
    rows: np.ndarray, groups: np.ndarray, features: list[int], unordered: np.ndarray
) -> Proxies | None:
    """For `features` of the encoded rows. None unless two groups are large enough to learn.

    A strength that chance could explain is given as 0.
    """
    sizes = np.bincount(groups)
    largest = [
        g for g in np.argsort(-sizes, kind="stable")[:_MOST_GROUPS] if sizes[g] >= _LEAST_ROWS
    ]
    if len(largest) < 2 or not features:
        return None
    random, most = np.random.default_rng(0), _SAMPLE_ROWS // len(largest)
    drawn = [
        random.choice(np.flatnonzero(groups == g), min(sizes[g], most), False) for g in largest
    ]
    sample = rows[np.concatenate(drawn)]
    target = np.repeat(np.arange(len(drawn)), [len(each) for each in drawn])
    held_back = np.arange(len(target)) % 2 == 1
    z = -special.ndtri(_FALSE_ALARMS / (len(features) + 1))
    inputs = [_inputs(sample[:, at], unordered[at], target, ~held_back) for at in features]
    alone = np.array([_strength(each, target, held_back, _LEAVES_ALONE, z) for each in inputs])
    together = _strength(np.hstack(inputs), target, held_back, _LEAVES_TOGETHER, z)
    return Proxies(alone, max(together, float(alone.max())), int(held_back.sum()))


def _inputs(
    column: np.ndarray, unordered: bool, target: np.ndarray, training: np.ndarray
) -> np.ndarray:
    """A feature as columns that a tree can split: ranks, or each group's share of the category."""
    values, ranks = np.unique(column, return_inverse=True)  # the missing value comes last
    if not unordered:
        return ranks[:, None]
    counts = np.tile(np.bincount(target) / len(target), (len(values), 1))
    np.add.at(counts, (ranks[training], target[training]), 1)
    return np.asarray((counts / counts.sum(axis=1, keepdims=True))[ranks])


def _strength(
    inputs: np.ndarray, target: np.ndarray, held_back: np.ndarray, n_leaves: int, z: float
) -> float:
    # Imported here because that is slow, and the app loads this module as it starts.
    from scipy import stats
    from sklearn.tree import DecisionTreeClassifier

    checkpoint()
    least = max(3, int(_LEAF_SHARE * (~held_back).sum() / (target.max() + 1)))
    tree = DecisionTreeClassifier(max_leaf_nodes=n_leaves, min_samples_leaf=least, random_state=0)
    tree.fit(inputs[~held_back], target[~held_back])
    ranks = stats.rankdata(tree.predict_proba(inputs[held_back]), axis=0)
    member = target[held_back, None] == tree.classes_
    n_in, n_out = member.sum(axis=0), (~member).sum(axis=0)
    auc = ((ranks * member).sum(axis=0) - n_in * (n_in + 1) / 2) / (n_in * n_out)
    # The standard error of the Mann-Whitney statistic, with ties, if the tree only guesses.
    error = ranks.std(axis=0, ddof=1) / np.sqrt(n_in * n_out * len(ranks))
    return float(2 * auc.mean() - 1) if auc.mean() - 0.5 > z * error.mean() else 0.0
