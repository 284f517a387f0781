"""What a diagram node's number for its test stands for.

The first numbers are the grid's cuts. After them, each one-hot feature has a number for every set
of its values: see `choices`. Values that the forest never tests are interchangeable, so a set only
counts them, and the search takes them in one order.
"""

import numpy as np

from bornagain.search.bounds import ON_A_CHOICE
from bornagain.search.grid import Grid

LABEL = np.dtype(
    [
        ("support", np.int64),  # the bits that it sets in a node's support
        ("cut", np.int32),  # the cut that is asked
        # Of a one-hot feature's sets and tested cuts. Otherwise 0.
        ("first", np.int32),  # the first of its tested cuts
        ("n_tested", np.int32),
        ("n_untested", np.int32),  # in the set; for a cut, in all
        ("tested", np.int32),  # of a set: a bit for each tested value in it
        ("untested_set", np.int32),  # of a cut: the set of all untested values
        ("any_set", np.int32),  # of a set: whether a split may take any part of it
    ],
    align=True,
)


def make_labels(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and the axis of each. Every set has an axis to itself, and -1 ends them."""
    labels = np.zeros(grid.n_labels, LABEL)
    labels["cut"] = np.arange(len(labels))
    labels["support"] = 1 << labels["cut"].astype(np.int64) % 63
    start = grid.n_cuts
    for choice in grid.choices:
        first, n_tested, n_untested, any_set = choice
        cuts, sets = labels[first : first + n_tested], labels[start : start + choice.n_sets]
        for part in (cuts, sets):
            part["first"], part["n_tested"] = first, n_tested
        cuts["n_untested"], cuts["untested_set"] = n_untested, start + (n_untested << n_tested)
        sets["n_untested"], sets["tested"] = np.divmod(np.arange(len(sets)), 2**n_tested)
        sets["cut"] = first + np.frexp(sets["tested"])[1] - 1
        sets["any_set"] = any_set
        sets["support"] = ON_A_CHOICE | 1 << first % 63
        start += len(sets)
    axes = grid.trees.axis, np.arange(grid.n_cuts, start), [-1]
    return labels, np.concatenate(axes, dtype=np.int32)
