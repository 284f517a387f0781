"""The report's slice: what the forest and the tree decide as two features vary."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from bornagain.exports.report_axes import MOST_NAMES, SliceFrame, share_of
from bornagain.exports.subject import Subject, as_forest
from bornagain.model.features import Feature
from bornagain.model.forest import Forest
from bornagain.model.influence import by_influence
from bornagain.model.tree import Tree
from bornagain.questions.scales import Scale, measure, typical_case
from bornagain.questions.slices.bulk import bulk_scales
from bornagain.questions.slices.decisions import Drawing, ForestSlice, Raster, tree_slice
from bornagain.questions.slices.plane import Plane
from bornagain.questions.slices.rectangles import merged
from bornagain.wording.conditions import Wording
from bornagain.wording.direction import isolated

_MOST_POINTS = 400
_FEWEST_ROWS = 10  # with fewer, the medians and the ends of the axes give the rows away
_CANDIDATES = 5  # the features among which the most telling pair is looked for


@dataclass(frozen=True)
class SlicePaths:
    """SVG paths: one per class index, and one for where the tree differs from the forest."""

    title: str
    areas: dict[int, str]
    differs: str
    raster: bool


@dataclass(frozen=True)
class SlicePictures:
    """Points are in the pictures' own units, from the top left."""

    panels: list[SlicePaths]
    names: list[str]
    frame: SliceFrame
    points: list[tuple[float, float, int]]
    pins: list[str]


def slice_pictures(subject: Subject) -> SlicePictures:
    tree = subject.tree
    # Without a forest, the rows may lack the features that the tree does not require.
    shown = (subject.forest is None and tree.required) or list(range(len(tree.domain)))
    plane = _telling_plane(subject, shown)
    frame = SliceFrame(plane)
    ours, panels, differs = tree_slice(tree, plane), [], ""
    raster = isinstance(ours, Raster)
    if subject.forest is not None:
        theirs = ForestSlice(subject.forest, plane)
        cells, differences = theirs.drawing(shaded=False), theirs.differences(tree)
        panels.append(SlicePaths("The forest", _areas(cells, frame), "", isinstance(cells, Raster)))
        differs = "".join(_areas(differences, frame).values())
        raster |= isinstance(differences, Raster)
    names, wording = tree.feature_names, Wording(tree.domain)
    return SlicePictures(
        [*panels, SlicePaths("The tree", _areas(ours, frame), differs, raster)],
        [names[axis.index] for axis in plane.axes],
        frame,
        _points(subject, frame),
        [
            f"{isolated(names[index])} is {wording.value(index, plane.case[index])}"
            for index in plane.pinned
            if index in shown
        ],
    )


def _telling_plane(subject: Subject, shown: list[int]) -> Plane:
    """Through a typical case of the tree's region, the plane whose classes are most balanced."""
    tree = subject.tree
    forest = subject.forest or as_forest(tree)
    scales = bulk_scales(forest, measure(forest, subject.rows), subject.rows)
    if subject.rows is not None and not subject.with_rows:
        scales = tuple(map(_rounded, scales, tree.domain.features))
    leading = [index for index in by_influence(as_forest(tree)) if index in shown][:_CANDIDATES]
    plane = _best_plane(tree, forest, scales, leading)
    pinned = [index for index in plane.pinned if index in shown]
    if subject.rows is None or subject.with_rows or not _pins_a_row(plane, pinned, subject.rows):
        return plane
    return _best_plane(tree, forest, bulk_scales(forest, measure(forest), None), leading)


def _best_plane(tree: Tree, forest: Forest, scales: tuple[Scale, ...], leading: list[int]) -> Plane:
    case = typical_case(scales)
    for index, span in enumerate(tree.region.spans):
        if not span.contains(case[index : index + 1])[0]:
            case[index] = span.example()
    # The feature with more categories stands upright, where their names have room.
    leading = sorted(leading, key=lambda index: len(tree.domain.features[index].categories))
    pairs = combinations(leading, min(2, len(leading)))
    planes = [Plane.through(forest, *pair, case=case, scales=scales) for pair in pairs]
    return max(planes, key=lambda plane: _variety(tree_slice(tree, plane)) * _appeal(plane))


def _rounded(scale: Scale, feature: Feature) -> Scale:
    """In round numbers, since a median, a least and a greatest value are each some row's own."""
    if feature.categories:
        return scale
    usual = scale.spread if scale.high > scale.low else abs(scale.typical) or 1.0
    digits = min(scale.digits, -math.floor(math.log10(usual)))
    step = 10.0**-digits
    low, high = math.floor(scale.low / step) * step, math.ceil(scale.high / step) * step
    return replace(scale, low=low, high=high, typical=round(scale.typical, digits))


def _pins_a_row(plane: Plane, pinned: list[int], rows: np.ndarray) -> bool:
    """Whether the values that pin a slice are all of one row, as a small table can make them."""
    alike = np.isclose(rows[:, pinned], plane.case[pinned], rtol=1e-6, atol=0).all(axis=1)
    # One round number is often some row's value, and tells nothing about that row.
    return len(rows) < _FEWEST_ROWS or (len(pinned) > 1 and bool(alike.any()))


def _appeal(plane: Plane) -> float:
    """Categories make only stripes, so an axis of them has to show more to be chosen."""
    counts = [len(axis.feature.categories) for axis in plane.axes]
    return math.prod(0.01 if n > MOST_NAMES else 0.85 if n else 1 for n in counts)


def _variety(drawing: Drawing) -> float:
    corners, labels = _rectangles(drawing)
    widths, _, heights = np.diff(corners).T
    return float(np.sqrt(np.bincount(labels, np.abs(widths * heights))).sum())


def _rectangles(drawing: Drawing) -> tuple[np.ndarray, np.ndarray]:
    """Left, right, bottom and top as shares of the picture, and the class of each."""
    if isinstance(drawing, Raster):
        boxes = merged(drawing.label, drawing.label.size)
        assert boxes is not None
        shares, labels = boxes / len(drawing.label), drawing.label[boxes[:, 2], boxes[:, 0]]
    else:
        x, y = np.hsplit(drawing.corners, 2)
        shares = np.hstack([share_of(drawing.plane.x, x), share_of(drawing.plane.y, y)])
        labels = drawing.label
    return shares, labels


def _areas(drawing: Drawing, frame: SliceFrame) -> dict[int, str]:
    shares, labels = _rectangles(drawing)
    corners = np.hstack([frame.place(shares[:, :2], 0), frame.place(shares[:, 2:], 1)])
    box = "M{0:.2f} {2:.2f}H{1:.2f}V{3:.2f}H{0:.2f}z"
    return {
        label: "".join(box.format(*corner) for corner in corners[labels == label].tolist())
        for label in np.unique(labels).tolist()
    }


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
