"""Where a region lies on a slice."""

from itertools import groupby, product

from bornagain.model.region import Region, Span
from bornagain.questions.slices.plane import NO_FEATURE, Axis, Plane


def outline(plane: Plane, region: Region) -> list[list[float]]:
    """Rectangles (left, right, bottom, top) on the plot. Empty if a pinned value lies outside."""
    if not all(region.spans[i].contains(plane.case[i : i + 1])[0] for i in plane.pinned):
        return []
    across, up = (
        [(axis.low, axis.high)]
        if axis.index == NO_FEATURE
        else _stretches(axis, region.spans[axis.index])
        for axis in (plane.x, plane.y)
    )
    return [[*x, *y] for x, y in product(across, up)]


def _stretches(axis: Axis, span: Span) -> list[tuple[float, float]]:
    parts = [(float(axis.edges[0]), axis.low)] if axis.first and span.missing else []
    if span.codes is None:
        low, high = max(span.low, axis.low), min(span.high, axis.high)
        parts += [(low, high)] * (low <= high)
    else:
        seen = sorted(code for code in span.codes if axis.low < code < axis.high)
        for _, pairs in groupby(enumerate(seen), lambda pair: pair[1] - pair[0]):
            run = [code for _, code in pairs]
            parts.append((run[0] - 0.5, run[-1] + 0.5))
    if len(parts) > 1 and parts[0][1] == parts[1][0]:  # the missing value's band adjoins
        parts[:2] = [(parts[0][0], parts[1][1])]
    return parts
