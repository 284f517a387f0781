"""A node's splits: making both sides of each cut, and passing bounds between them."""

from bornagain.runtime.jit import i64, inner
from bornagain.search.bounds import cuts_lost, inherit, learn_from_split
from bornagain.search.diagram import (
    HEADER,
    PROBED_SLOTS,
    Diagram,
    halted,
    likely_node,
    make_node,
    make_room,
)
from bornagain.search.machine import hash_node, popcount, prefetch, select


@inner
def splits_of(diagram: Diagram, node: int) -> tuple[int, int]:
    """The first of an expanded node's splits, and one past its last."""
    block = diagram.nodes[node].block
    return block + HEADER, block + HEADER + (diagram.blocks[block] & 0xFFFFFFFF)


@inner
def cut_of(diagram: Diagram, split: int) -> int:
    bits = 2 * diagram.state[0].id_bits
    return (diagram.blocks[split] >> bits) & ((1 << (64 - bits)) - 1) & 0xFFFF


@inner
def sides_of(diagram: Diagram, split: int) -> tuple[int, int]:
    word, bits = diagram.blocks[split], diagram.state[0].id_bits
    mask = ((1 << bits) - 1) & 0xFFFFFFFF  # shows the compiler that no index is negative
    return word & mask, (word >> bits) & mask


@inner
def axis_of(diagram: Diagram, split: int) -> int:
    return diagram.axis[cut_of(diagram, split)]


@inner
def children_of(diagram: Diagram, node: int) -> tuple[int, int]:
    """Both children, the larger first. It is more likely to show that the node is too large."""
    nodes = diagram.nodes
    low, high = i64(nodes[node].low), i64(nodes[node].high)
    return (high, low) if nodes[low].leaves_upper < nodes[high].leaves_upper else (low, high)


@inner
def peels_a_leaf(diagram: Diagram, node: int, left: int, right: int) -> bool:
    """Whether one side has one class, and the other does not need the split's cut or feature."""
    is_leaf = min(left, right) < diagram.state[0].n_classes
    return is_leaf and cuts_lost(diagram.nodes[node], diagram.nodes[max(left, right)]) > 0


@inner
def expand(diagram: Diagram, node: int) -> bool:
    """Make both sides of every cut in a node's support, and tighten its bounds from them.

    Returns false if it halted first. A side is the node's own test over its children's sides.

    The root below tests x only, but it can also be split at y, which its low child tests:

    >>> diagram, root, show = diagram_of("(A if y <= 5 else B) if x <= 1 else C")
    >>> expand(diagram, root)
    True
    >>> for split in range(*splits_of(diagram, root)):
    ...     print(*map(show, sides_of(diagram, split)), sep="  |  ")
    A if y <= 5 else B  |  C
    A if x <= 1 else C  |  B if x <= 1 else C
    """
    record = diagram.nodes[node]
    if record.block:
        return True
    low, high = i64(record.low), i64(record.high)
    if halted(diagram) or not expand(diagram, low) or not expand(diagram, high):
        return False
    n_splits = diagram.blocks[diagram.nodes[low].block] & 0xFFFFFFFF
    n_splits += diagram.blocks[diagram.nodes[high].block] & 0xFFFFFFFF
    label = diagram.labels[record.cut]
    n_values = 1 << popcount(i64(label.tested)) - 1 if label.any_set else i64(label.n_tested)
    if not make_room(diagram, 2 * n_splits + 1 + n_values):
        return False
    state = diagram.state[0]
    block = state.n_words
    if label.any_set:
        n_values = _split_other_sets(diagram, node, block + HEADER)
    else:
        n_values = _split_other_values(diagram, node, block + HEADER) if label.tested else 0
    n_splits = _plan_sides(diagram, i64(label.cut), low, high, block + HEADER + n_values)
    _make_sides(diagram, node, block + HEADER + n_values, n_splits)
    n_splits += n_values
    record.block, diagram.blocks[block] = block, n_splits
    state.n_words += HEADER + n_splits
    state.effort += 2 * n_splits
    return True


@inner
def _enter_split(diagram: Diagram, node: int, split: int, cut: int, left: int, right: int) -> None:
    bits, nodes = diagram.state[0].id_bits, diagram.nodes
    diagram.blocks[split] = (((cut << bits) | right) << bits) | left
    learn_from_split(nodes[node], nodes[left], nodes[right])


@inner
def _split_other_values(diagram: Diagram, node: int, first: int) -> int:
    """Enter a split for each value of a node's set but the one it asks for, and count them."""
    record = diagram.nodes[node]
    label, low, high = diagram.labels[record.cut], i64(record.low), i64(record.high)
    at_high, high_end = splits_of(diagram, high)
    values_differ = at_high < high_end and cut_of(diagram, at_high) < label.cut
    n_values, count = popcount(i64(label.tested)) + label.n_untested, 0
    for place in range(-1 if label.n_untested else 0, label.cut - label.first):
        if place < 0:
            cut = label.first - label.n_untested
            smaller = record.cut - (1 << label.n_tested)
        elif label.tested >> place & 1:
            cut, smaller = label.first + place, record.cut - (1 << place)
        else:
            continue
        left, rest = sides_of(diagram, at_high + count) if values_differ else (high, high)
        right = make_node(diagram, smaller, low, rest) if n_values > 2 else low
        _enter_split(diagram, node, first + count, cut, left, right)
        count += 1
    return count


@inner
def _split_other_sets(diagram: Diagram, node: int, first: int) -> int:
    """As `_split_other_values`, for every way to part a node's set but its own.

    The `high` child has already parted the rest of the set, each way once. With the values a to d,
    its splits are a | bc, b | ac and its own c | ab. They give the node's a | bcd, b | acd and
    ab | cd, and then, backwards and turned round, c | abd, ac | bd and bc | ad.
    """
    record = diagram.nodes[node]
    label, low, high = diagram.labels[record.cut], i64(record.low), i64(record.high)
    at_high, high_end = splits_of(diagram, high)
    values_differ = at_high < high_end and cut_of(diagram, at_high) < label.cut
    others = i64(label.tested) - (1 << label.cut - label.first)
    n_parts, part = (1 << popcount(others)) - 2, i64(0)
    before = label.first - (1 << label.n_tested - 1) + 1
    for count in range(n_parts):
        part = (part - others) & others  # the next larger subset
        left = rest = high
        if values_differ:
            place = min(count, n_parts - 1 - count)
            left, rest = sides_of(diagram, at_high + place)
            if (place == n_parts // 2 - 1) == (place == count):
                left, rest = rest, left
        right = make_node(diagram, record.cut - part, low, rest)
        _enter_split(diagram, node, first + count, before + part, left, right)
    return n_parts


@inner
def _plan_sides(diagram: Diagram, top: int, low: int, high: int, first: int) -> int:
    """Merge the children's splits: write each cut, and put its sides' children in `pending`.

    Where a child does not depend on a cut, its sides reach on to its nearest cuts on that axis.
    """
    pending, axes, no_cut = diagram.pending, diagram.axis, len(diagram.axis) - 1
    at_low, low_end = splits_of(diagram, low)
    at_high, high_end = splits_of(diagram, high)
    while at_high < high_end and cut_of(diagram, at_high) < top:  # of a one-hot feature's values
        at_high += 1
    diagram.blocks[first] = top
    pending[0].low = pending[0].high = low_right = low
    pending[1].low = pending[1].high = high_right = high
    count, axis = 1, axes[top]
    while (at_low < low_end) | (at_high < high_end):
        low_cut = select(at_low < low_end, cut_of(diagram, at_low), no_cut)
        high_cut = select(at_high < high_end, cut_of(diagram, at_high), no_cut)
        low_sides, high_sides = sides_of(diagram, at_low), sides_of(diagram, at_high)
        cut = min(low_cut, high_cut)
        goes_on, axis = axes[cut] == axis, axes[cut]
        low_right = select(low_cut == cut, low_sides[1], select(goes_on, low_right, low))
        high_right = select(high_cut == cut, high_sides[1], select(goes_on, high_right, high))
        left, right = pending[2 * count], pending[2 * count + 1]
        left.low = select(axes[low_cut] == axis, low_sides[0], low)
        left.high = select(axes[high_cut] == axis, high_sides[0], high)
        # Right of a later cut on its own axis, the top test is gone.
        right.low, right.high = select(axis == axes[top], high_right, low_right), high_right
        diagram.blocks[first + count] = cut
        at_low += low_cut == cut
        at_high += high_cut == cut
        count += 1
    return count


@inner
def _make_sides(diagram: Diagram, node: int, first: int, n_splits: int) -> None:
    """Find or make the node for each side in `pending`, and enter the splits.

    Cache misses and mispredicted branches take most of the time. So all lookups are prefetched
    before any is read, and the sides that are not found are listed and made afterwards.
    """
    nodes, pending, table = diagram.nodes, diagram.pending, diagram.table
    top, mask = i64(nodes[node].cut), diagram.state[0].table_size - 1
    for index in range(2, 2 * n_splits):
        side = pending[index]
        side.code = hash_node(top, i64(side.low), i64(side.high))
        slot = select(side.low == side.high, i64(0), side.code & mask)
        prefetch(table, slot)
        prefetch(table, slot + PROBED_SLOTS - 1)
    pending[0].node, pending[1].node = pending[0].low, pending[1].low
    for index in range(2, 2 * n_splits):
        side = pending[index]
        guess = likely_node(diagram, select(side.low == side.high, i64(0), i64(side.code)))
        side.node = guess = select(side.low == side.high, i64(side.low), guess)
        prefetch(nodes, select(guess != 0, guess, i64(side.low)))
        prefetch(nodes, select(guess != 0, guess, i64(side.high)))
    n_missed = 0
    for index in range(2, 2 * n_splits):
        side = pending[index]
        found = nodes[side.node]
        differs = (found.low ^ side.low) | (found.high ^ side.high) | (found.cut ^ top)
        pending[n_missed].code = index
        n_missed += (differs != 0) & (side.low != side.high)
    for index in range(n_missed if len(diagram.checksums) else 0):
        side = pending[pending[index].code]
        prefetch(diagram.checksums, i64(side.low))
        prefetch(diagram.checksums, i64(side.high))
    for index in range(n_missed):
        side = pending[pending[index].code]
        side.node = make_node(diagram, top, i64(side.low), i64(side.high))
    for split in range(n_splits):
        left, right = i64(pending[2 * split].node), i64(pending[2 * split + 1].node)
        _enter_split(diagram, node, first + split, diagram.blocks[first + split], left, right)


@inner
def fetch_sides(diagram: Diagram, node: int) -> None:
    """Start loading the sides of all of a node's splits into the CPU's cache."""
    first, end = splits_of(diagram, node)
    for split in range(first, end):
        left, right = sides_of(diagram, split)
        prefetch(diagram.nodes, left)
        prefetch(diagram.nodes, right)


@inner
def share_bounds(diagram: Diagram, node: int) -> None:
    """Pass lower bounds along each axis, where sides are nested, and all bounds up to the node."""
    nodes = diagram.nodes
    first, end = splits_of(diagram, node)
    fetch_sides(diagram, node)
    for split in range(first, end):
        left, right = sides_of(diagram, split)
        learn_from_split(nodes[node], nodes[left], nodes[right])
    pass_along_axes(diagram, node)


@inner
def pass_along_axes(diagram: Diagram, node: int) -> None:
    """The part of `share_bounds` that is left to do for a node that has just been expanded."""
    nodes, pending = diagram.nodes, diagram.pending
    first, end = splits_of(diagram, node)
    diagram.state[0].effort += end - first
    n_pairs, axis = 0, i64(-1)
    for split in range(first, end):
        pending[n_pairs].code, own_axis = split, axis_of(diagram, split)
        n_pairs, axis = n_pairs + (own_axis == axis), i64(own_axis)
    for pair in range(n_pairs):
        split = i64(pending[pair].code)
        left = sides_of(diagram, split)[0]
        inherit(nodes[left], nodes[sides_of(diagram, split - 1)[0]])
        split = i64(pending[n_pairs - 1 - pair].code)
        right = sides_of(diagram, split - 1)[1]
        inherit(nodes[right], nodes[sides_of(diagram, split)[1]])
        inherit(nodes[node], nodes[left])
        inherit(nodes[node], nodes[right])


@inner
def spread_bounds(diagram: Diagram, node: int, split: int) -> None:
    """As `share_bounds`, when only the two sides of one split have changed."""
    nodes, axis = diagram.nodes, axis_of(diagram, split)
    first, end = splits_of(diagram, node)
    left, right = sides_of(diagram, split)
    learn_from_split(nodes[node], nodes[left], nodes[right])
    for later in range(split + 1, end):
        if axis_of(diagram, later) != axis:
            break
        part, left = left, sides_of(diagram, later)[0]
        inherit(nodes[left], nodes[part])
    for earlier in range(split - 1, first - 1, -1):
        if axis_of(diagram, earlier) != axis:
            break
        part, right = right, sides_of(diagram, earlier)[1]
        inherit(nodes[right], nodes[part])
    inherit(nodes[node], nodes[left])
    inherit(nodes[node], nodes[right])
