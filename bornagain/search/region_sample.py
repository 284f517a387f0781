"""One region of the sampling heuristic: bound it, draw cells from it, and choose its split."""

from typing import NamedTuple

import numpy as np

from bornagain.model.scoring import Scoring, decide
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref
from bornagain.search.grid import FixedScores, Grid, GridForest, sure_winner
from bornagain.search.machine import scramble

N_SAMPLES = 1000
# Listing so many cells per node in reach costs about as much as one call of the solver.
_CELLS_PER_NODE = 100
_MOST_DESCENTS = 50_000_000  # through a tree, in one listing
_DESCENTS_AT_ONCE = 500_000  # in one call, which bounds the wait for a cancel

HOMOGENEOUS, MIXED, LOOKS_HOMOGENEOUS, UNFINISHED = range(4)

# `listing` is the class of all the cells that an unfinished listing has passed, or -1.
_COUNTS = np.dtype(
    [(name, np.int64) for name in ["visit", "n_reached", "n_axes", "random", "listing"]]
)


class RegionSample(NamedTuple):
    """A region's corner cells `first` and `last`, and what the latest sample of it found.

    A cut is live if some tree tests it inside the region. Others cannot matter there.
    """

    first: np.ndarray
    last: np.ndarray
    seen: np.ndarray  # per node: the latest visit that reached it
    live: np.ndarray  # per cut: the latest visit that found it live
    reached: np.ndarray  # the nodes that the region reaches, tree by tree
    tops: np.ndarray  # per tree: the first node that the region does not decide
    axes: np.ndarray  # those with a live cut
    least: np.ndarray  # (2, classes): bounds on the totals, and on one tree's scores
    most: np.ndarray
    cell: np.ndarray
    leaves: np.ndarray
    totals: np.ndarray
    tally: np.ndarray  # (cuts + axes, classes): cells drawn, by coordinate + axis
    in_all: np.ndarray  # (2, classes): cells drawn in all, and left of one cut
    entropy: np.ndarray  # n log n
    data_cells: np.ndarray  # (any number, axes): each sample starts with the cells nearest to these
    counts: np.ndarray


def new_sample(grid: Grid, seed: int, data_cells: np.ndarray | None = None) -> RegionSample:
    starts, trees, n_classes = grid.axis_starts, grid.trees, len(grid.forest.classes)
    n_axes, n_trees = len(starts) - 1, len(trees.roots)
    least, most, in_all = np.zeros((3, 2, n_classes), np.int64)
    sizes = np.arange(N_SAMPLES + 2)
    return RegionSample(
        first=starts[:-1].copy(),
        last=starts[1:].copy(),
        seen=np.zeros(len(trees.cut), np.int64),
        live=np.zeros(grid.n_cuts, np.int64),
        reached=np.zeros(len(trees.cut), np.int64),
        tops=np.zeros(n_trees, np.int64),
        axes=np.zeros(n_axes, np.int64),
        least=least,
        most=most,
        cell=np.zeros(n_axes, np.int64),
        leaves=np.zeros(n_trees, np.int32),
        totals=np.zeros(n_classes),
        tally=np.zeros((grid.n_cuts + n_axes, n_classes), np.int64),
        in_all=in_all,
        entropy=sizes * np.log(np.maximum(sizes, 1)),
        data_cells=np.zeros((0, n_axes), np.int64) if data_cells is None else data_cells,
        counts=np.array([(0, 0, 0, seed, -1)], _COUNTS),
    )


@inner
def _skip_decided(sample: RegionSample, trees: GridForest, node: int) -> int:
    while trees.cut[node] >= 0:
        cut = trees.cut[node]
        if sample.last[trees.axis[cut]] <= cut:
            node = trees.low[node]
        elif sample.first[trees.axis[cut]] > cut:
            node = trees.high[node]
        else:
            break
    return node


@inner
def _bound(sample: RegionSample, trees: GridForest, fixed: FixedScores) -> None:
    """Find the nodes in reach, the live cuts, and bounds on each class's total."""
    counts, n_classes = sample.counts[0], len(fixed.base)
    counts.visit += 1
    counts.n_reached = done = 0
    for label in range(n_classes):
        sample.least[0, label] = sample.most[0, label] = fixed.base[label]
    for tree in range(len(trees.roots)):
        for label in range(n_classes):
            sample.least[1, label], sample.most[1, label] = 2**62, -(2**62)
        sample.tops[tree] = _skip_decided(sample, trees, i64(trees.roots[tree]))
        sample.reached[done] = sample.tops[tree]
        counts.n_reached += 1
        while done < counts.n_reached:
            node = sample.reached[done]
            done += 1
            if trees.cut[node] < 0:
                for label in range(n_classes):
                    sample.least[1, label] = min(sample.least[1, label], fixed.scores[node, label])
                    sample.most[1, label] = max(sample.most[1, label], fixed.scores[node, label])
                continue
            sample.live[trees.cut[node]] = counts.visit
            for child in (trees.low[node], trees.high[node]):
                below = _skip_decided(sample, trees, i64(child))
                if sample.seen[below] != counts.visit:
                    sample.seen[below], sample.reached[counts.n_reached] = counts.visit, below
                    counts.n_reached += 1
        for label in range(n_classes):
            sample.least[0, label] += sample.least[1, label]
            sample.most[0, label] += sample.most[1, label]


@inner
def _start_tally(sample: RegionSample) -> int:
    """List the live axes and clear their tallies. Returns the number of cells, up to a ceiling."""
    counts, n_cells = sample.counts[0], 1
    counts.n_axes = 0
    for axis in range(len(sample.first)):
        n_live = 0
        for cut in range(sample.first[axis], sample.last[axis]):
            n_live += sample.live[cut] == counts.visit
        sample.cell[axis] = sample.first[axis]
        if n_live:
            sample.axes[counts.n_axes] = axis
            counts.n_axes += 1
            n_cells = min(n_cells * (n_live + 1), _MOST_DESCENTS + 1)
            for place in range(sample.first[axis] + axis, sample.last[axis] + axis + 1):
                for label in range(len(sample.totals)):
                    sample.tally[place, label] = 0
    for label in range(len(sample.totals)):
        sample.in_all[0, label] = 0
    return n_cells


@inner
def _draw_cell(sample: RegionSample) -> None:
    counts = sample.counts[0]
    for axis in sample.axes[: counts.n_axes]:
        counts.random += 0x3C6EF372FE94F82B
        size = sample.last[axis] - sample.first[axis] + 1
        sample.cell[axis] = sample.first[axis] + (
            (scramble(counts.random) & 0xFFFFFFFF) * size >> 32
        )


@inner
def _nearest_to_data_cell(sample: RegionSample, row: int) -> None:
    """Take the region's nearest cell to that of a row."""
    for axis in sample.axes[: sample.counts[0].n_axes]:
        place = sample.data_cells[row, axis]
        sample.cell[axis] = min(max(place, sample.first[axis]), sample.last[axis])


@inner
def _next_cell(sample: RegionSample) -> bool:
    """Step like an odometer over the cells that live cuts make. False after the last."""
    counts = sample.counts[0]
    for axis in sample.axes[: counts.n_axes]:
        for cut in range(sample.cell[axis], sample.last[axis]):
            if sample.live[cut] == counts.visit:
                sample.cell[axis] = cut + 1
                return True
        sample.cell[axis] = sample.first[axis]
    return False


@inner
def _class_of_cell(sample: RegionSample, trees: GridForest, scoring: Scoring) -> int:
    for tree in range(len(sample.tops)):
        node = sample.tops[tree]
        while trees.cut[node] >= 0:
            cut = trees.cut[node]
            node = trees.low[node] if sample.cell[trees.axis[cut]] <= cut else trees.high[node]
        sample.leaves[tree] = node
    return decide(scoring, sample.leaves, sample.totals)


@inner
def _count_cell(sample: RegionSample, trees: GridForest, scoring: Scoring) -> int:
    label = _class_of_cell(sample, trees, scoring)
    sample.in_all[0, label] += 1
    for axis in sample.axes[: sample.counts[0].n_axes]:
        sample.tally[sample.cell[axis] + axis, label] += 1
    return label


@inner
def _most_informative_cut(sample: RegionSample) -> int:
    """The live cut that leaves the least entropy, which is the most information gain."""
    counts, entropy, in_all = sample.counts[0], sample.entropy, sample.in_all
    best, least = -1, np.inf
    for axis in sample.axes[: counts.n_axes]:
        for label in range(len(sample.totals)):
            in_all[1, label] = 0
        for cut in range(sample.first[axis], sample.last[axis]):
            n_left = n_right = 0
            remaining = 0.0
            for label in range(len(sample.totals)):
                in_all[1, label] += sample.tally[cut + axis, label]
                left, right = in_all[1, label], in_all[0, label] - in_all[1, label]
                n_left, n_right = n_left + left, n_right + right
                remaining -= entropy[left] + entropy[right]
            remaining += entropy[n_left] + entropy[n_right]
            if sample.live[cut] == counts.visit and remaining < least:
                best, least = cut, remaining
    return best


@inner
def _list_cells(sample: RegionSample, trees: GridForest, scoring: Scoring) -> tuple[int, int, int]:
    """Go on with a listing from the present cell, up to the first that is of another class."""
    counts = sample.counts[0]
    label, counts.listing = counts.listing, -1
    for _ in range(1 + _DESCENTS_AT_ONCE // len(sample.tops)):
        if _class_of_cell(sample, trees, scoring) != label:
            _count_cell(sample, trees, scoring)
            return MIXED, label, _most_informative_cut(sample)
        if not _next_cell(sample):
            return HOMOGENEOUS, label, -1
    counts.listing = label
    return UNFINISHED, label, -1


@kernel
def sample_region(
    sample: RegionSample,
    trees: GridForest,
    scoring: Scoring,
    fixed: FixedScores,
    known_cell: np.ndarray,
) -> tuple[int, int, int]:
    """What the region is, a class that occurs in it, and the cut to split it at.

    `known_cell`, unless empty, is counted with the sample. A region is listed in full where that
    is cheaper than the sample or the solver, which settles whether it is homogeneous. After
    UNFINISHED, the next call goes on with that listing.

    Left of `x <= 1` all is A, and right of it y decides. Cut 0, on x, tells the most:

    >>> grid = grid_of("A if x <= 1 else B if y <= 5 else C")
    >>> forest = grid.trees, grid.forest.scoring, grid.fixed_scores()
    >>> sample, no_cell = new_sample(grid, 0), np.zeros(0, int)
    >>> kind, _, cut = sample_region(sample, *forest, no_cell)
    >>> kind == MIXED, cut
    (True, 0)
    >>> sample.last[0] = 0  # the side x <= 1
    >>> sample_region(sample, *forest, no_cell) == (HOMOGENEOUS, 0, -1)
    True
    """
    return _sample(ref(sample), ref(trees), ref(scoring), ref(fixed), known_cell)


@inner
def _sample(
    sample: RegionSample,
    trees: GridForest,
    scoring: Scoring,
    fixed: FixedScores,
    known_cell: np.ndarray,
) -> tuple[int, int, int]:
    if sample.counts[0].listing >= 0:
        return _list_cells(sample, trees, scoring)
    _bound(sample, trees, fixed)
    label = sure_winner(fixed, sample.least[0], sample.most[0])
    if label >= 0:
        return HOMOGENEOUS, label, -1
    n_cells, n_counted = _start_tally(sample), 0
    few_cells = n_cells <= N_SAMPLES
    more = True
    while more:
        if few_cells:
            pass
        elif n_counted == 0 and len(known_cell):
            for axis in sample.axes[: sample.counts[0].n_axes]:
                sample.cell[axis] = known_cell[axis]
        elif n_counted < len(sample.data_cells):
            _nearest_to_data_cell(sample, i64(n_counted))
        else:
            _draw_cell(sample)
        label = _count_cell(sample, trees, scoring)
        n_counted += 1
        more = _next_cell(sample) if few_cells else n_counted < N_SAMPLES
    if sample.in_all[0, label] < n_counted:
        return MIXED, label, _most_informative_cut(sample)
    if few_cells:
        return HOMOGENEOUS, label, -1
    if n_cells > min(
        _CELLS_PER_NODE * sample.counts[0].n_reached, _MOST_DESCENTS // len(sample.tops)
    ):
        return LOOKS_HOMOGENEOUS, label, _most_informative_cut(sample)
    for axis in sample.axes[: sample.counts[0].n_axes]:
        sample.cell[axis] = sample.first[axis]
    sample.counts[0].listing = label
    return _list_cells(sample, trees, scoring)
