"""The kernel that counts rows by feature, bin and label."""

import numpy as np

from bornagain.runtime.jit import kernel


@kernel
def tally(bins: np.ndarray, rows: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> None:
    """Add some `rows` of `bins`, each with its label, to `counts` (labels, features, bins).

    >>> counts = np.zeros((2, 1, 3), np.int64)
    >>> tally(np.array([[2], [0], [2]]), np.array([0, 2]), np.array([1, 0]), counts)
    >>> counts[:, 0].tolist()
    [[0, 0, 1], [0, 0, 1]]
    """
    for at in range(len(rows)):
        row, table = bins[rows[at]], counts[labels[at]]
        for feature in range(len(row)):
            table[feature, row[feature]] += 1
