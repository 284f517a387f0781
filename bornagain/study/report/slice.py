"""The slices in the report: what the model and its trees decide as two features vary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from bornagain.exports.subject import Subject, as_forest
from bornagain.figures.labels import shortened
from bornagain.figures.tree_svg import text_width
from bornagain.model.features import Feature
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Status
from bornagain.model.outputs import by_influence, tested_features
from bornagain.model.tree import Tree
from bornagain.questions.scales import Scale, bulk_scales, measure, typical_case
from bornagain.questions.slices.decisions import Drawing, ForestSlice, Raster, tree_slice
from bornagain.questions.slices.plane import Axis, Plane
from bornagain.questions.slices.rectangles import merged
from bornagain.text.conditions import Wording, label_text, one_line
from bornagain.text.decimals import number_text

MOST_NAMES = 50  # of categories on an axis: more would not fit on a page

_LEAST_SIZE = (300, 240)
_LINE = 15  # the room for a label, across its text
_TITLE = 22
_LONGEST = 48  # characters

_MOST_POINTS = 400
_FEWEST_ROWS = 10  # with fewer, the medians and the ends of the axes give the rows away
_MAIN_FEATURES = 4
_MOST_RECTANGLES = 2000
_SKIP = 4  # one pixel in so many is kept of a raster, along each side
_COARSE = 40  # cells along each side, to judge a picture by
_MOST_BYTES = 500_000


@dataclass(frozen=True)
class SliceFrame:
    """In pixels from the top left of the plot. Pairs are for the x axis, then the y axis."""

    plane: Plane

    @cached_property
    def size(self) -> tuple[int, int]:
        width, height = (
            max(least, _LINE * min(len(axis), MOST_NAMES)) if axis.feature.categories else least
            for axis, least in zip((self.plane.x, self.plane.y), _LEAST_SIZE, strict=True)
        )
        return width, height

    @cached_property
    def ticks(self) -> list[list[tuple[float, str]]]:
        """Each label with its place. One that would touch the one before it is left out."""
        ticks: list[list[tuple[float, str]]] = [[], []]
        for side, axis in enumerate(self.plane.axes):
            values, texts = _labels(axis)
            places = self.place(share_of(axis, axis.positions(values)), side).round(1)
            for place, text in zip(places.tolist(), texts, strict=True):
                last = ticks[side][-1][0] if ticks[side] else np.inf
                if abs(place - last) >= _LINE - 1:  # false for NaN, which is out of sight
                    ticks[side].append((place, text))
        return ticks

    @cached_property
    def upright(self) -> bool:
        """Whether the labels of the x axis are turned, as they do not fit beside each other."""
        places = [-_TITLE, *(place for place, _ in self.ticks[0]), self.size[0] + 8]
        widths = np.array([0, *(_width(text) for _, text in self.ticks[0]), 0])
        return bool((np.diff(places) < (widths[1:] + widths[:-1]) / 2 + 2).any())

    @cached_property
    def margins(self) -> tuple[int, int]:
        """The room below the plot, and to its left."""
        x, y = (max((_width(text) for _, text in ticks), default=0) for ticks in self.ticks)
        return (x if self.upright else _LINE) + _TITLE + 8, y + _TITLE

    @property
    def view(self) -> tuple[int, int, int, int]:
        """The SVG `viewBox`."""
        (width, height), (below, left) = self.size, self.margins
        return -left, -8, left + width + 8, height + below + 8

    def place(self, shares: np.ndarray, side: int) -> np.ndarray:
        return (1 - shares if side else shares) * self.size[side]


def share_of(axis: Axis, positions: np.ndarray) -> np.ndarray:
    return (positions - axis.edges[0]) / np.ptp(axis.edges)


def _labels(axis: Axis) -> tuple[np.ndarray, list[str]]:
    if axis.feature.categories:
        texts = shortened([one_line(label_text(name)) for name in axis.feature.shown], _LONGEST)
        values = np.arange(float(len(texts)))
    else:
        rough = max((axis.high - axis.low) / 6, axis.feature.kind == "integer")
        steps = 10.0 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
        step = steps[steps >= rough][0]
        values = np.arange(np.ceil(axis.low / step), np.floor(axis.high / step) + 1) * step
        texts = [number_text(float(f"{value:.12g}")) for value in values]
    if axis.feature.missing:
        return np.append(np.nan, values), ["n/a", *texts]
    return values, texts


def _width(text: str) -> int:
    return round(text_width(text) * 13 / 14)


@dataclass(frozen=True)
class Areas:
    """An SVG path for each class index. Unless `exact`, they are pixels."""

    paths: dict[int, str]
    exact: bool


@dataclass(frozen=True)
class Slice:
    """The pictures of one pair of features: the model's, if there is a model, and each tree's.

    Unless the first tree `may_differ`, it is known to match the model in the whole picture.
    Points are in the pictures' own units, from the top left.
    """

    frame: SliceFrame
    names: list[str]
    pins: list[str]
    model: Areas | None
    trees: list[Areas]
    may_differ: bool
    points: list[tuple[float, float, int]]


@dataclass(frozen=True, eq=False)
class Planes:
    """Planes through one made-up typical `case`, the most telling first, and the axes' `scales`."""

    planes: list[Plane]
    scales: tuple[Scale, ...]

    @property
    def case(self) -> np.ndarray:
        return self.planes[0].case


def main_planes(subject: Subject) -> Planes:
    """A plane for each pair of the features that matter most in the tree."""
    tree, shown = subject.tree, _shown(subject)
    forest = subject.forest or as_forest(tree)
    scales = bulk_scales(forest, measure(forest, subject.rows), subject.rows)
    if subject.rows is not None and not subject.with_rows:
        scales = tuple(map(_rounded, scales, tree.domain.features))
    ranked = dict.fromkeys([*tested_features(as_forest(tree)), *by_influence(forest)])
    leading = [index for index in ranked if index in shown][:_MAIN_FEATURES]
    found = _planes(tree, forest, scales, leading)
    if subject.rows is None or subject.with_rows:
        return found
    if not any(_pins_a_row(plane, shown, subject.rows) for plane in found.planes):
        return found
    return _planes(tree, forest, bulk_scales(forest, measure(forest), None), leading)


def slices(subject: Subject, planes: Planes, trees: Sequence[Tree]) -> list[Slice]:
    """The slices of as many of the planes as the file has room for."""
    found, size = [], 0
    for plane in planes.planes:
        found.append(each := _slice(subject, plane, trees))
        pictures = filter(None, [each.model, *each.trees])
        size += sum(len(path) for areas in pictures for path in areas.paths.values())
        if size > _MOST_BYTES:
            break
    return found


def _slice(subject: Subject, plane: Plane, trees: Sequence[Tree]) -> Slice:
    frame, wording, shown = SliceFrame(plane), Wording(subject.tree.domain), _shown(subject)
    model, differs = None, True
    if subject.forest is not None:
        theirs = ForestSlice(subject.forest, plane)
        model = _areas(theirs.drawing(shaded=False, most=_MOST_RECTANGLES), frame)
        differs = _may_differ(theirs, trees[0])
    pins = [
        f"{wording.names[index]} is {wording.value(index, plane.case[index])}"
        for index in plane.pinned
        if index in shown
    ]
    ours = [_areas(tree_slice(tree, plane, _MOST_RECTANGLES), frame) for tree in trees]
    names = [subject.tree.feature_names[axis.index] for axis in plane.axes]
    return Slice(frame, names, pins, model, ours, differs, _points(subject, frame))


def _may_differ(theirs: ForestSlice, tree: Tree) -> bool:
    if tree.claim.status is Status.IDENTICAL:
        return False
    differences = theirs.differences(tree)
    return isinstance(differences, Raster) or len(differences) > 0  # pixels can miss a thin area


def _shown(subject: Subject) -> list[int]:
    """Without a forest, the rows may lack the features that the tree does not require."""
    return (subject.forest is None and subject.tree.required) or [*range(len(subject.tree.domain))]


def _planes(tree: Tree, forest: Forest, scales: tuple[Scale, ...], leading: list[int]) -> Planes:
    case = typical_case(scales)
    for index, span in enumerate(tree.region.spans):
        if not span.contains(case[index : index + 1])[0]:
            case[index] = span.example()
    # The feature with more categories stands upright, where their names have room.
    leading = sorted(leading, key=lambda index: len(tree.domain.features[index].categories))
    pairs = combinations(leading, min(2, len(leading)))
    planes = [Plane.through(forest, *pair, case=case, scales=scales) for pair in pairs]
    planes.sort(key=lambda plane: -_class_mix(tree_slice(tree, plane)) * _axis_weight(plane))
    return Planes(planes, scales)


def _rounded(scale: Scale, feature: Feature) -> Scale:
    """In round numbers, since a median, a least and a greatest value are each some row's own."""
    if feature.categories:
        return scale
    usual = scale.spread if scale.high > scale.low else abs(scale.typical) or 1.0
    digits = min(scale.digits, -math.floor(math.log10(usual)))
    step = 10.0**-digits
    low, high = math.floor(scale.low / step) * step, math.ceil(scale.high / step) * step
    return replace(scale, low=low, high=high, typical=round(scale.typical, digits))


def _pins_a_row(plane: Plane, shown: list[int], rows: np.ndarray) -> bool:
    """Whether the values that pin a slice are all of one row, as a small table can make them."""
    pinned = [index for index in plane.pinned if index in shown]
    alike = np.isclose(rows[:, pinned], plane.case[pinned], rtol=1e-6, atol=0).all(axis=1)
    # One round number is often some row's value, and tells nothing about that row.
    return len(rows) < _FEWEST_ROWS or (len(pinned) > 1 and bool(alike.any()))


def _axis_weight(plane: Plane) -> float:
    """Categories make only stripes, so an axis of them has to show more to be chosen."""
    counts = [len(axis.feature.categories) for axis in plane.axes]
    return math.prod(0.01 if n > MOST_NAMES else 0.85 if n else 1 for n in counts)


def _class_mix(drawing: Drawing) -> float:
    """High if the classes share the picture evenly, and change along both of its axes."""
    corners, labels = _rectangles(drawing)
    widths, _, heights = np.diff(corners).T
    grid = np.full((_COARSE, _COARSE), -1)
    cells = np.rint(corners * _COARSE).astype(int)
    for (left, right, low, high), label in zip(cells, labels, strict=True):
        grid[low:high, left:right] = label
    n_axes = sum(bool(np.diff(grid, axis=axis).any()) for axis in (0, 1))
    return float(np.sqrt(np.bincount(labels, np.abs(widths * heights))).sum()) * (1 + n_axes / 4)


def _rectangles(drawing: Drawing) -> tuple[np.ndarray, np.ndarray]:
    """Left, right, bottom and top as shares of the picture, and the class of each."""
    if isinstance(drawing, Raster):
        pixels = np.ascontiguousarray(drawing.label[_SKIP // 2 :: _SKIP, _SKIP // 2 :: _SKIP])
        boxes = merged(pixels, pixels.size)
        assert boxes is not None
        shares, labels = boxes / len(pixels), pixels[boxes[:, 2], boxes[:, 0]]
    else:
        x, y = np.hsplit(drawing.corners, 2)
        shares = np.hstack([share_of(drawing.plane.x, x), share_of(drawing.plane.y, y)])
        labels = drawing.label
    return shares, labels


def _areas(drawing: Drawing, frame: SliceFrame) -> Areas:
    shares, labels = _rectangles(drawing)
    corners = np.hstack([frame.place(shares[:, :2], 0), frame.place(shares[:, 2:], 1)])
    box = "M{0:.1f} {2:.1f}H{1:.1f}V{3:.1f}H{0:.1f}z"
    paths = {
        label: "".join(box.format(*corner) for corner in corners[labels == label].tolist())
        for label in np.unique(labels).tolist()
    }
    return Areas(paths, not isinstance(drawing, Raster))


def _points(subject: Subject, frame: SliceFrame) -> list[tuple[float, float, int]]:
    """Some rows with their true class or, if that is unknown, the tree's."""
    if subject.rows is None or not subject.with_rows:
        return []
    rows = subject.rows
    labels = subject.tree.decide(rows) if subject.labels is None else subject.labels
    kept = np.flatnonzero(subject.tree.region.contains(rows) & (labels >= 0))
    kept = kept[:: len(kept) // _MOST_POINTS + 1]
    places = np.full((2, len(kept)), frame.size[1] / 2)
    scatter = np.random.default_rng(0).uniform(-0.3, 0.3, places.shape)  # within a category's band
    for side, axis in enumerate(frame.plane.axes):
        positions = axis.positions(rows[kept, axis.index])
        positions += scatter[side] * bool(axis.feature.categories)
        places[side] = frame.place(share_of(axis, positions), side)
    seen = ~np.isnan(places).any(axis=0)
    return list(zip(*places[:, seen].round(1).tolist(), labels[kept][seen].tolist(), strict=True))
