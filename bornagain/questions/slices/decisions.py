"""What a forest and its trees decide on a plane, as exact rectangles where they are few enough."""

import math
from dataclasses import dataclass

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import flatten
from bornagain.model.region import Region
from bornagain.model.tree import Tree
from bornagain.questions.slices.plane import Plane
from bornagain.questions.slices.rectangles import leaf_boxes, merged, reached_cuts, summed

MOST_RECTANGLES = 5000
PIXELS = 480  # along each side of a raster
NOTHING = -1

_MOST_SCORES = 12_000_000  # cells times classes; past this only a raster's pixels are worked out
_REPLAYED_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class Rectangles:
    """An exact drawing: boxes of `plane`'s steps that do not overlap, each with a class index.

    A forest's have `support` (see `ForestSlice`), and a tree's have `leaf`, a node of the tree.
    """

    plane: Plane
    boxes: np.ndarray
    label: np.ndarray
    support: np.ndarray | None = None
    leaf: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.boxes)

    @property
    def corners(self) -> np.ndarray:
        """(n, 4): left, right, bottom and top on the plot."""
        return self.plane.corners(self.boxes)

    @property
    def area(self) -> float:
        """The share of the plot that is covered."""
        left, right, bottom, top = self.plane.extent
        widths, _, heights = np.diff(self.corners).T
        return float((widths / (right - left)) @ (heights / (top - bottom)))


@dataclass(frozen=True, eq=False)
class Raster:
    """Stands in for too many rectangles, and must be labelled so: it can miss thin cells.

    `label` is a class index or NOTHING for each pixel of `plane.extent`, bottom row first.
    """

    plane: Plane
    label: np.ndarray
    support: np.ndarray | None = None

    @property
    def area(self) -> float:
        return float((self.label != NOTHING).mean())


Drawing = Rectangles | Raster


class ForestSlice:
    """A forest's class and support in each cell of `grid`: the plane, less the cuts never reached.

    Support is the winning class's share of the vote or, for a boosted model, its lead in score
    over the next class, in both cases to two decimals. Unless `exact`, the plane has too many cells
    and `grid` has pixels instead, each decided at one corner.
    """

    def __init__(self, forest: Forest, plane: Plane) -> None:
        self.forest, self.plane = forest, plane
        self.grid = plane.cut_at(*reached_cuts(forest.flat, plane))
        self.exact = self.grid.n_cells * len(forest.classes) <= _MOST_SCORES
        if not self.exact:
            self.grid = _pixel_grid(plane)
        self.label, self._hundredths = _decide_cells(forest, self.grid)

    def drawing(self, shaded: bool = True, most: int = MOST_RECTANGLES) -> Drawing:
        """The cells, with neighbours merged where class and, if `shaded`, support are equal."""
        keys = self._hundredths * len(self.forest.classes) + self.label if shaded else self.label
        boxes = merged(keys, most) if self.exact else None
        cells = _pixels(self.grid) if boxes is None else (boxes[:, 2], boxes[:, 0])
        support = self._hundredths[cells] / 100 if shaded else None
        if boxes is None:
            return Raster(self.grid, self.label[cells], support)
        return Rectangles(self.grid, boxes, self.label[cells], support)

    def differences(self, tree: Tree, most: int = MOST_RECTANGLES) -> Drawing:
        """Where a tree gives another class than the forest, labelled with the forest's class."""
        x_cuts, y_cuts = _tree_cuts(tree, self.plane)
        x, y = self.grid.x, self.grid.y
        both = self.plane.cut_at(np.append(x.cuts, x_cuts), np.append(y.cuts, y_cuts))
        exact = self.exact and both.n_cells <= _MOST_SCORES
        grid = both if exact else self.grid
        theirs = self.label
        if grid.n_cells > self.grid.n_cells:
            theirs = theirs[y.steps_of(grid.y.values)][:, x.steps_of(grid.x.values)]
        ours = _tree_labels(tree, grid)
        differing = np.where((ours != theirs) & (ours != NOTHING), theirs, NOTHING)
        boxes = merged(differing, most) if exact else None
        if boxes is None:
            return Raster(grid, differing[_pixels(grid)])
        return Rectangles(grid, boxes, differing[boxes[:, 2], boxes[:, 0]])


def tree_slice(tree: Tree, plane: Plane, most: int = MOST_RECTANGLES) -> Drawing:
    """A tree's leaves on a plane. Nothing is drawn outside the tree's region."""
    grid = plane.cut_at(*_tree_cuts(tree, plane))
    boxes, leaves = leaf_boxes(flatten([tree.nodes], plane.domain), grid, tree.region)
    if len(boxes) <= most:
        return Rectangles(grid, boxes, tree.labels[leaves], leaf=leaves)
    grid = _pixel_grid(plane)
    return Raster(grid, _tree_labels(tree, grid)[_pixels(grid)])


def _decide_cells(forest: Forest, grid: Plane) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's class, and its support in hundredths.

    Scores are added in fixed point, one box per leaf, so the cost hardly grows with the number of
    trees. Cells too close to call that way are put to the forest itself.
    """
    scoring = forest.scoring
    unit = 2.0 ** (52 - math.frexp(max(forest.magnitude, scoring.tolerance, 1e-200))[1])
    boxes, leaves = leaf_boxes(forest.flat, grid, Region.whole(grid.domain))
    scores = np.rint(scoring.scores[leaves] * unit).astype(np.int64)
    label = np.zeros((len(grid.y), len(grid.x)), np.int32)
    best, second = np.full((2, *label.shape), -(2**60))
    for index, base in enumerate(scoring.base):
        total = summed(boxes, scores[:, index], grid)
        total += round(base * unit)
        np.putmask(label, total >= best if scoring.last_wins else total > best, index)
        np.maximum(second, np.minimum(best, total), out=second)
        np.maximum(best, total, out=best)
    lead = best - second
    if scoring.tolerance:
        y, x = np.nonzero(lead <= scoring.tolerance * unit + 2 * (forest.n_trees + 1))
        for start in range(0, len(x), _REPLAYED_AT_ONCE):
            part = slice(start, start + _REPLAYED_AT_ONCE)
            label[y[part], x[part]] = forest.decide(grid.rows(x[part], y[part]))
    support = lead if not forest.shares_votes and len(forest.classes) > 1 else best
    hundredths = np.clip(support * (100 / unit / scoring.divisor), 0, 1e12)
    return label, np.rint(hundredths, out=hundredths).astype(np.int64)


def _tree_cuts(tree: Tree, plane: Plane) -> list[np.ndarray]:
    """The tree's thresholds on each axis, and the borders of its region."""
    cuts = list(reached_cuts(flatten([tree.nodes], plane.domain), plane))
    for side, axis in enumerate(plane.axes):
        span = tree.region.spans[axis.index]
        cuts[side] = np.append(cuts[side], [math.nextafter(span.low, -math.inf), span.high])
    return cuts


def _tree_labels(tree: Tree, grid: Plane) -> np.ndarray:
    boxes, leaves = leaf_boxes(flatten([tree.nodes], grid.domain), grid, tree.region)
    labels = np.full((len(grid.y), len(grid.x)), NOTHING, np.int32)
    for (left, right, bottom, top), label in zip(boxes.tolist(), tree.labels[leaves], strict=True):
        labels[bottom:top, left:right] = label
    return labels


def _pixel_grid(plane: Plane) -> Plane:
    return plane.cut_at(*(np.linspace(a.low, a.high, PIXELS + 1)[1:-1] for a in (plane.x, plane.y)))


def _pixels(grid: Plane) -> tuple[np.ndarray, ...]:
    """An index that picks from a grid the cell at each pixel's centre."""
    centres = (np.arange(PIXELS) + 0.5) / PIXELS
    return np.ix_(*(a.steps_at(a.edges[0] + centres * np.ptp(a.edges)) for a in (grid.y, grid.x)))
