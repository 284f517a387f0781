"""Which features matter most to a forest, as a quick estimate for choosing among them."""

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.outputs import by_influence

_ROWS_SHUFFLED, _FEATURES_SHUFFLED = 200, 60


def features_by_importance(forest: Forest, rows: np.ndarray | None) -> list[int]:
    """All features by their permutation importance on the encoded rows, the highest first.

    Without rows, and among the many features of a wide table, the trees' tests give the order.
    """
    ranked = by_influence(forest)
    if rows is None:
        return ranked
    random = np.random.default_rng(0)
    some = rows[random.permutation(len(rows))[:_ROWS_SHUFFLED]]
    before, moves = forest.evaluate(some)[1], {}
    for index in ranked[:_FEATURES_SHUFFLED]:
        shuffled = some.copy()
        shuffled[:, index] = np.roll(some[:, index], 1)
        moves[index] = np.abs(forest.evaluate(shuffled)[1] - before).sum()
    return sorted(ranked, key=lambda index: -moves.get(index, 0.0))
