"""The exact search for fewest leaves, with or without a depth limit."""

from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref
from bornagain.search.bounds import MANY, UNLIMITED, cuts_lost, inherit
from bornagain.search.depth import fits_depth
from bornagain.search.diagram import Diagram, halted
from bornagain.search.entries import leaf_bounds, note_bounds, one_less
from bornagain.search.expansion import (
    children_of,
    cut_of,
    expand,
    fetch_sides,
    pass_along_axes,
    peels_a_leaf,
    sides_of,
    splits_of,
    spread_bounds,
)
from bornagain.search.fooling import ALL_CUTS, NO_SET, FoolingSets, fooling_set, sides_corners
from bornagain.search.machine import select


@inner
def settle(
    diagram: Diagram, sets: FoolingSets, node: int, first: int, last: int, depth: int, leaves: int
) -> None:
    """Search until the bounds say whether `leaves` leaves in `depth` levels are enough.

    To rule a split out, its sides' lower bounds must add up to more than `leaves`. The last few
    leaves of a bound cost the most to prove, so each side is asked for its share only, not solved.
    `first` and `last` are the corners of a region that has the node's function: see `fooling`.

    The majority of three votes needs 6 leaves. The root's children show only that it needs 4, and
    asking for 5 proves the rest:

    >>> votes = "A if x <= 0 else B", "A if y <= 0 else B", "A if z <= 0 else B"
    >>> diagram, root, _ = diagram_of(*votes)
    >>> bounds_of(diagram, root)
    depth 2 to 3, leaves 4 to 6
    >>> from bornagain.search.fooling import no_fooling_sets
    >>> settle(diagram, no_fooling_sets(), root, 0, ALL_CUTS, UNLIMITED, 5)
    >>> bounds_of(diagram, root)
    depth 2 to 3, leaves 6 to 6
    """
    lower, upper = leaf_bounds(diagram, node, depth)
    if lower > leaves or upper <= leaves:
        return
    record, has_sets = diagram.nodes[node], len(sets.cuts) > 0
    if has_sets:
        fooling_set(diagram, sets, node, first, last)
        if record.leaves_lower > leaves:
            return
    if depth != UNLIMITED and not fits_depth(diagram, node, depth):
        return
    if not has_sets:
        # The node's children cost nothing to make, and often need too many leaves by themselves.
        for child in children_of(diagram, node):
            most = leaves - cuts_lost(record, diagram.nodes[child])
            settle(diagram, sets, child, first, last, i64(UNLIMITED), most)
            inherit(record, diagram.nodes[child])
            if record.leaves_lower > leaves:
                return
    if record.block:
        fetch_sides(diagram, node)
    elif expand(diagram, node):
        pass_along_axes(diagram, node)
    else:
        return
    below, sides_need_sets = one_less(depth), has_sets
    while not halted(diagram):
        split = _most_promising_split(diagram, node, depth, leaves)
        lower, upper = leaf_bounds(diagram, node, depth)
        if lower > leaves or upper <= leaves or split < 0:
            return
        one, other = left, right = sides_of(diagram, split)
        is_best = depth == UNLIMITED and peels_a_leaf(diagram, node, left, right)
        if sides_need_sets and not is_best:
            _bound_sides(diagram, sets, node, first, last, below, leaves)
            sides_need_sets = False
            continue
        left_last, right_first = sides_corners(sets, cut_of(diagram, split), first, last)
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
            corners = (first, left_last) if one == left else (right_first, last)
            settle(diagram, sets, one, *corners, below, min(one_lower + share, one_upper - 1))
        spread_bounds(diagram, node, split)


@inner
def _bound_sides(
    diagram: Diagram, sets: FoolingSets, node: int, first: int, last: int, below: int, leaves: int
) -> None:
    """Find fooling sets for the sides of the splits that the known bounds do not rule out."""
    nodes = diagram.nodes
    start, end = splits_of(diagram, node)
    for split in range(start, end):
        left, right = sides_of(diagram, split)
        left_last, right_first = sides_corners(sets, cut_of(diagram, split), first, last)
        for side, corners in ((left, (first, left_last)), (right, (right_first, last))):
            least = leaf_bounds(diagram, left, below)[0] + leaf_bounds(diagram, right, below)[0]
            if least <= leaves and nodes[side].leaves_lower < nodes[side].leaves_upper:
                fooling_set(diagram, sets, side, *corners)
                inherit(nodes[node], nodes[side])
        if nodes[node].leaves_lower > leaves or halted(diagram):
            return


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
def settle_leaves(diagram: Diagram, root: int, sets: FoolingSets, depth: int, leaves: int) -> int:
    """`settle` for the root. Returns where its fooling set started beforehand, or NO_SET."""
    nodes, cache, first, last = ref(diagram), ref(sets), i64(0), i64(ALL_CUTS)
    start = fooling_set(nodes, cache, root, first, last) if len(sets.cuts) else NO_SET
    settle(nodes, cache, root, first, last, depth, leaves)
    return start


@kernel
def known_leaves(diagram: Diagram, node: int, depth: int) -> tuple[int, int]:
    return leaf_bounds(ref(diagram), node, depth)
