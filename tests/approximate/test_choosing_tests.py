from itertools import product

import numpy as np
import pytest
from scipy.stats import entropy

from bornagain.approximate.histograms import BinnedRows
from bornagain.model.features import Feature
from bornagain.model.region import Span
from bornagain.model.splits import Split
from tests.strategies import build_forest


def binned_towns(seed, ordered):
    """Rows of one feature with five categories, of which one never occurs, and missing values."""
    random = np.random.default_rng(seed)
    town = Feature("town", "categorical", categories=tuple("abcde"), ordered=ordered, missing=True)
    forest = build_forest([town], [(0, 1.0, False, [1.0, 0.0], [0.0, 1.0])])
    values = random.choice([0, 1, 3, 4, np.nan], 60)
    return BinnedRows(forest, values[:, None]), values, random.integers(2, size=60)


def every_parting(values):
    codes = np.nan_to_num(values, nan=5).astype(int)
    return [np.array(sides)[codes] for sides in product((False, True), repeat=6)]


def gain(labels, passes):
    def cost(part):
        return len(part) * entropy(np.bincount(part)) if len(part) else 0

    return cost(labels) - cost(labels[passes]) - cost(labels[~passes])


@pytest.mark.parametrize(("seed", "ordered"), list(product(range(8), (False, True))))
def test_the_chosen_set_is_the_best_of_all_and_is_stored_as_it_parts_the_rows(seed, ordered):
    (binned, values, labels), rows = binned_towns(seed, ordered), np.arange(60)
    purest, most = binned.purest(rows, labels)
    assert most == pytest.approx(max(gain(labels, passes) for passes in every_parting(values)))
    assert most == pytest.approx(gain(labels, binned.passes(purest, rows)))
    obliging, count = binned.most_obliging(rows, labels == 1)
    assert count == max((passes == labels).sum() for passes in every_parting(values))
    assert count == (binned.passes(obliging, rows) == labels).sum()
    for test in (purest, obliging):
        short, swapped = binned.shortest_set(test, rows)
        town = binned.features[0]
        left = Split.of(town, *binned.as_stored(short)).sides(Span.whole(town))[0]
        assert (left.contains(values) == binned.passes(test, rows) ^ swapped).all()
        assert ordered or (len(left.codes) <= 2 and 2 not in left.codes)
