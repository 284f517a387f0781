from itertools import product

import numpy as np
import pytest

from bornagain.approximate import fitting
from bornagain.approximate.bins import Binning
from bornagain.approximate.splitting import N_BINS
from bornagain.model.features import Feature
from bornagain.model.region import Span
from bornagain.model.splits import Split
from tests.strategies import build_forest

STUMP = ([1.0, 0.0], [0.0, 1.0])
FEATURES = {
    "unordered": Feature("town", "categorical", categories=tuple("abcde"), missing=True),
    "ordered": Feature("size", "categorical", tuple("abcde"), ordered=True, missing=True),
    "number": Feature("age", missing=True),
}


def fitter_for(feature, seed, monkeypatch):
    """Rows with four of five values, or a missing one, and a random class each."""
    monkeypatch.setattr(fitting, "_CATEGORY_COST", 0.0)
    random = np.random.default_rng(seed)
    forest = build_forest([feature], [(0, float(cut), False, *STUMP) for cut in range(4)])
    values, labels = random.choice([0, 1, 3, 4, np.nan], 60), random.integers(2, size=60)
    binning = Binning(forest, values[:, None])
    targets = np.column_stack([np.ones(60), labels, np.eye(2)[labels]])
    fitter = fitting.Fitter(binning, binning.bins(values[:, None]), targets, 1, 9)
    return binning, fitter, values, labels


def every_test(feature, values):
    missing = np.isnan(values)
    if feature.categories:
        codes = np.where(missing, 5, values).astype(int)
        return [np.array(sides)[codes] for sides in product((False, True), repeat=6)]
    low = [(values <= cut) | (missing & goes) for cut in range(-1, 4) for goes in (False, True)]
    return [*low, *(~passes for passes in low)]


def squared_error(labels, passes):
    return sum(part.var() * len(part) for part in (labels[passes], labels[~passes]) if len(part))


def passing(node, n_rows):
    return np.isin(np.arange(n_rows), node.children[0].all_rows())


@pytest.mark.parametrize(("seed", "kind"), list(product(range(8), FEATURES)))
def test_a_split_is_the_best_of_all_and_is_stored_as_it_parts_the_rows(seed, kind, monkeypatch):
    feature = FEATURES[kind]
    binning, fitter, values, labels = fitter_for(feature, seed, monkeypatch)
    split = fitter.split(fitter.root(), fitter.features)
    least = min(squared_error(labels, passes) for passes in every_test(feature, values))
    assert squared_error(labels, passing(split, 60)) == pytest.approx(least)

    counts = np.bincount(fitter.table.bins[:, 0], minlength=N_BINS)
    test, swapped = binning.as_stored(split.test, counts)
    left = Split.of(feature, *test).sides(Span.whole(feature))[0]
    assert (left.contains(values) == passing(split, 60) ^ swapped).all()
    assert kind != "unordered" or (len(left.codes) <= 2 and 2 not in left.codes)


@pytest.mark.parametrize(("seed", "kind"), list(product(range(8), FEATURES)))
def test_refitting_sends_the_most_rows_to_the_leaf_of_their_class(seed, kind, monkeypatch):
    feature = FEATURES[kind]
    _, fitter, values, labels = fitter_for(feature, seed, monkeypatch)
    rows, targets = fitter.root().all_rows(), fitter.table.targets
    leaves = [fitter.leaf(rows[labels == k], targets[labels == k].sum(axis=0)) for k in (1, 0)]
    start = fitter.joined(fitter.split(fitter.root(), fitter.features).test, *leaves)
    tree = fitter.refitted(start, rows, 0.0)
    most = max((passes == labels).sum() for passes in every_test(feature, values))
    right = (passing(tree, 60) == labels).sum() if tree.children else np.bincount(labels).max()
    assert right == most


def test_the_rarest_of_very_many_categories_share_a_bin():
    feature = Feature("street", "categorical", categories=tuple(map(str, range(400))))
    codes = np.repeat(np.arange(400.0), np.where(np.arange(400) >= 200, 3, 1))[:, None]
    bins = Binning(build_forest([feature], [(0, 1.0, False, *STUMP)]), codes).bins(codes)
    assert len(np.unique(bins[codes >= 200])) == 200
    assert len(np.unique(bins)) == N_BINS - 1
