"""The exact search for least depth."""

from bornagain.runtime.jit import i64, inner
from bornagain.search.bounds import difficulty, peel
from bornagain.search.diagram import Diagram, halted
from bornagain.search.expansion import (
    axis_of,
    children_of,
    expand,
    pass_along_axes,
    peels_a_leaf,
    share_bounds,
    sides_of,
    splits_of,
    spread_bounds,
)
from bornagain.search.machine import select


@inner
def fits_depth(diagram: Diagram, node: int, depth: int) -> bool:
    """Whether a tree of at most `depth` levels exists. False also if the search halted.

    Failures pass along an axis as lower bounds, so that always trying the most even split that is
    left amounts to the paper's binary search.

    The diagram asks these three cuts in a row. Starting with the middle one saves a level:

    >>> diagram, root, _ = diagram_of("A if x <= 1 else B if x <= 2 else C if x <= 3 else D")
    >>> bounds_of(diagram, root)
    depth 2 to 3, leaves 4 to 4
    >>> print(fits_depth(diagram, root, 2))
    True
    >>> bounds_of(diagram, root)
    depth 2 to 2, leaves 4 to 4
    """
    nodes = diagram.nodes
    record = nodes[node]
    if record.depth_upper <= depth or record.depth_lower > depth or halted(diagram):
        return record.depth_upper <= depth
    # The node's own children cost nothing to make, and are often what is too deep.
    for child in children_of(diagram, node):
        if not fits_depth(diagram, child, depth):
            record.depth_lower = max(record.depth_lower, nodes[child].depth_lower)
            return False
    if record.block:
        share_bounds(diagram, node)
    elif expand(diagram, node):
        pass_along_axes(diagram, node)
    else:
        return False
    if not record.depth_lower <= depth < record.depth_upper:
        return record.depth_upper <= depth
    split = _peeling_split(diagram, node)
    if split >= 0:
        rest = max(sides_of(diagram, split))
        fits_depth(diagram, rest, depth - 1)
        spread_bounds(diagram, node, split)
        peel(record, nodes[rest])
        return record.depth_upper <= depth
    while record.depth_lower <= depth < record.depth_upper and not halted(diagram):
        split, harder, easier = _most_even_split(diagram, node, depth)
        if split < 0:
            record.depth_lower = depth + 1
            break
        if fits_depth(diagram, harder, depth - 1):
            fits_depth(diagram, easier, depth - 1)
        spread_bounds(diagram, node, split)
    return record.depth_upper <= depth


@inner
def _peeling_split(diagram: Diagram, node: int) -> int:
    """A split to which `peel` applies, and which is therefore best. Or -1."""
    first, end = splits_of(diagram, node)
    for split in range(first, end):
        left, right = sides_of(diagram, split)
        if peels_a_leaf(diagram, node, left, right):
            axis = axis_of(diagram, split)
            before = split > first and axis_of(diagram, split - 1) == axis
            if not (before or (split + 1 < end and axis_of(diagram, split + 1) == axis)):
                return split
    return -1


@inner
def _most_even_split(diagram: Diagram, node: int, depth: int) -> tuple[int, int, int]:
    """The best split not yet ruled out, or -1, with its larger and its smaller side."""
    nodes = diagram.nodes
    best, least = i64(-1), i64(2**62)
    first, end = splits_of(diagram, node)
    diagram.state[0].effort += (end - first) // 2
    for split in range(first, end):
        one, other = sides_of(diagram, split)
        difficulties = difficulty(nodes[one]), difficulty(nodes[other])
        size = 64 * max(difficulties) + min(difficulties)
        better = (max(nodes[one].depth_lower, nodes[other].depth_lower) < depth) & (size < least)
        best, least = select(better, split, best), select(better, size, least)
    one, other = sides_of(diagram, max(best, first))
    return (
        (best, other, one)
        if difficulty(nodes[one]) < difficulty(nodes[other])
        else (best, one, other)
    )
