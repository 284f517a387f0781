"""The exact search for fewest leaves, with or without a depth limit."""

from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref
from bornagain.search.bounds import MANY, UNLIMITED, cuts_lost, inherit
from bornagain.search.depth import fits_depth
from bornagain.search.diagram import Diagram, halted
from bornagain.search.entries import leaf_bounds, note_bounds, one_less
from bornagain.search.expansion import (
    children_of,
    expand,
    fetch_sides,
    pass_along_axes,
    peels_a_leaf,
    sides_of,
    splits_of,
    spread_bounds,
)
from bornagain.search.machine import select


@inner
def settle(diagram: Diagram, node: int, depth: int, leaves: int) -> None:
    """Search until the bounds say whether `leaves` leaves in `depth` levels are enough.

    To rule a split out, its sides' lower bounds must add up to more than `leaves`. The last few
    leaves of a bound cost the most to prove, so each side is asked for its share only, not solved.

    The majority of three votes needs 6 leaves. The root's children show only that it needs 4, and
    asking for 5 proves the rest:

    >>> votes = "A if x <= 0 else B", "A if y <= 0 else B", "A if z <= 0 else B"
    >>> diagram, root, _ = diagram_of(*votes)
    >>> bounds_of(diagram, root)
    depth 2 to 3, leaves 4 to 6
    >>> settle(diagram, root, UNLIMITED, 5)
    >>> bounds_of(diagram, root)
    depth 2 to 3, leaves 6 to 6
    """
    lower, upper = leaf_bounds(diagram, node, depth)
    if lower > leaves or upper <= leaves:
        return
    if depth != UNLIMITED and not fits_depth(diagram, node, depth):
        return
    # The node's own children cost nothing to make, and often need too many leaves by themselves.
    record = diagram.nodes[node]
    for child in children_of(diagram, node):
        settle(diagram, child, i64(UNLIMITED), leaves - cuts_lost(record, diagram.nodes[child]))
        inherit(record, diagram.nodes[child])
        if record.leaves_lower > leaves:
            return
    if record.block:
        fetch_sides(diagram, node)
    elif expand(diagram, node):
        pass_along_axes(diagram, node)
    else:
        return
    below = one_less(depth)
    while not halted(diagram):
        split = _most_promising_split(diagram, node, depth, leaves)
        lower, upper = leaf_bounds(diagram, node, depth)
        if lower > leaves or upper <= leaves or split < 0:
            return
        one, other = sides_of(diagram, split)
        while not halted(diagram):
            one_lower, one_upper = leaf_bounds(diagram, one, below)
            other_lower, other_upper = leaf_bounds(diagram, other, below)
            slack = leaves - one_lower - other_lower
            if slack < 0 or one_upper + other_upper <= leaves:
                break
            one_gap = _gap(diagram, one, one_lower, one_upper)
            other_gap = _gap(diagram, other, other_lower, other_upper)
            if one_gap < other_gap:
                one, other = other, one
                continue
            share = int(slack / (1 + (other_gap / one_gap) ** 2))
            settle(diagram, one, below, min(one_lower + share, one_upper - 1))
        spread_bounds(diagram, node, split)


@inner
def _gap(diagram: Diagram, node: int, lower: int, upper: int) -> float:
    """How far apart the bounds are, for the node's size: a leaf more costs less to prove in a
    small node. It is a guess while no tree is known."""
    size = diagram.nodes[node].leaves_upper
    return (upper - lower if upper < MANY else max(size - lower, 0) + 1 + lower // 4) / size


@inner
def _most_promising_split(diagram: Diagram, node: int, depth: int, leaves: int) -> int:
    """Update the node's bounds from its splits, and pick the next to try, or -1."""
    below = one_less(depth)
    best, least = i64(-1), i64(2**62)
    lower = upper = i64(MANY)
    first, end = splits_of(diagram, node)
    diagram.state[0].effort += (end - first) // 2
    for split in range(first, end):
        one, other = sides_of(diagram, split)
        one_lower, one_upper = leaf_bounds(diagram, one, below)
        other_lower, other_upper = leaf_bounds(diagram, other, below)
        upper = min(upper, one_upper + other_upper)
        if depth == UNLIMITED and peels_a_leaf(diagram, node, one, other):
            # Cutting off a homogeneous side costs one leaf, and every split costs that much.
            lower, best = one_lower + other_lower, split
            break
        lower = min(lower, one_lower + other_lower)
        sizes = diagram.nodes[one].leaves_upper, diagram.nodes[other].leaves_upper
        size = 2 * max(sizes) + min(sizes)
        better = (one_lower + other_lower <= leaves) & (size < least)
        best, least = select(better, split, best), select(better, size, least)
    note_bounds(diagram, node, depth, lower, upper)
    return best


@kernel
def settle_leaves(diagram: Diagram, node: int, depth: int, leaves: int) -> None:
    settle(ref(diagram), node, depth, leaves)


@kernel
def known_leaves(diagram: Diagram, node: int, depth: int) -> tuple[int, int]:
    return leaf_bounds(ref(diagram), node, depth)
