"""A node's splits: making both sides of each cut, and passing bounds between them."""

from bornagain.runtime.jit import i64, inner
from bornagain.search.bounds import cuts_lost, inherit, learn_from_split
from bornagain.search.diagram import HEADER, Diagram, halted, likely_node, make_node, make_room
from bornagain.search.machine import hash_node, popcount, prefetch


@inner
def splits_of(diagram: Diagram, node: int) -> tuple[int, int]:
    """The first of an expanded node's splits, and one past its last."""
    block = diagram.nodes[node].block
    return block + HEADER, block + HEADER + (diagram.blocks[block] & 0xFFFFFFFF)


@inner
def cut_of(diagram: Diagram, split: int) -> int:
    bits = 2 * diagram.state[0].id_bits
    return (diagram.blocks[split] >> bits) & ((1 << (64 - bits)) - 1)


@inner
def sides_of(diagram: Diagram, split: int) -> tuple[int, int]:
    word, bits = diagram.blocks[split], diagram.state[0].id_bits
    return word & ((1 << bits) - 1), (word >> bits) & ((1 << bits) - 1)


@inner
def axis_of(diagram: Diagram, split: int) -> int:
    return diagram.axis[cut_of(diagram, split)]


@inner
def children_of(diagram: Diagram, node: int) -> tuple[int, int]:
    """The larger child first: it is the likelier to show that the node is too large."""
    nodes = diagram.nodes
    low, high = i64(nodes[node].low), i64(nodes[node].high)
    return (high, low) if nodes[low].leaves_upper < nodes[high].leaves_upper else (low, high)


@inner
def peels_a_leaf(diagram: Diagram, node: int, left: int, right: int) -> bool:
    """Whether one side has one class, and the other is rid of the split's cut or feature."""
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
    while at_low < low_end or at_high < high_end:
        low_cut = cut_of(diagram, at_low) if at_low < low_end else no_cut
        high_cut = cut_of(diagram, at_high) if at_high < high_end else no_cut
        low_sides, high_sides = sides_of(diagram, at_low), sides_of(diagram, at_high)
        cut = min(low_cut, high_cut)
        if axes[cut] != axis:
            axis, low_right, high_right = axes[cut], low, high
        low_right = low_sides[1] if low_cut == cut else low_right
        high_right = high_sides[1] if high_cut == cut else high_right
        left, right = pending[2 * count], pending[2 * count + 1]
        left.low = low_sides[0] if axes[low_cut] == axis else low
        left.high = high_sides[0] if axes[high_cut] == axis else high
        # Right of a later cut on its own axis, the top test is gone.
        right.low, right.high = high_right if axis == axes[top] else low_right, high_right
        diagram.blocks[first + count] = cut
        at_low += low_cut == cut
        at_high += high_cut == cut
        count += 1
    return count


@inner
def _make_sides(diagram: Diagram, node: int, first: int, n_splits: int) -> None:
    """Cache misses take most of the time, so ask for everything before waiting for anything."""
    nodes, pending, table = diagram.nodes, diagram.pending, diagram.table
    top, mask = i64(nodes[node].cut), diagram.state[0].table_size - 1
    for index in range(2 * n_splits):
        side = pending[index]
        side.code = hash_node(top, i64(side.low), i64(side.high))
        prefetch(table, side.code & mask)
    for index in range(2 * n_splits):
        side = pending[index]
        side.node = side.low if side.low == side.high else likely_node(diagram, i64(side.code))
        prefetch(nodes, i64(side.node if side.node else side.low))
        prefetch(nodes, i64(side.node if side.node else side.high))
    for index in range(2 * n_splits):
        side = pending[index]
        found = nodes[side.node]
        differs = (found.low ^ side.low) | (found.high ^ side.high) | (found.cut ^ nodes[node].cut)
        if differs and side.low != side.high:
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
    diagram.state[0].effort += end - first
    fetch_sides(diagram, node)
    axis = part = -1
    for split in range(first, end):
        left, own_axis = sides_of(diagram, split)[0], axis_of(diagram, split)
        if own_axis == axis:
            inherit(nodes[left], nodes[part])
        axis, part = own_axis, left
    axis = -1
    for split in range(end - 1, first - 1, -1):
        (left, right), own_axis = sides_of(diagram, split), axis_of(diagram, split)
        if own_axis == axis:
            inherit(nodes[right], nodes[part])
        axis, part = own_axis, right
        learn_from_split(nodes[node], nodes[left], nodes[right])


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
