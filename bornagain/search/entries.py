"""Bounds on a node's leaves under a depth limit.

Without a limit the bounds are the node's own. Under one they are in an entry, in a list that
hangs from the node's block. The paper keeps a single (depth, leaves) pair per region, which misses
the trees in which the shallower side spends its spare depth on fewer leaves.
"""

from bornagain.runtime.jit import inner
from bornagain.search.bounds import MANY, UNLIMITED
from bornagain.search.diagram import Diagram, make_room


@inner
def one_less(depth: int) -> int:
    return depth if depth == UNLIMITED else depth - 1


@inner
def _first_entry(diagram: Diagram, node: int) -> int:
    return diagram.blocks[diagram.nodes[node].block] >> 32  # word 0 is zero


@inner
def _find(diagram: Diagram, node: int, depth: int) -> int:
    entry = _first_entry(diagram, node)
    while entry and diagram.entries[entry].depth != depth:
        entry = diagram.entries[entry].next
    return entry


@inner
def open_entry(diagram: Diagram, node: int, depth: int) -> int:
    """The entry of an expanded node, made if need be. 0 if memory ran out."""
    entry = _find(diagram, node, depth)
    if entry or not make_room(diagram, entry):
        return entry
    state, block = diagram.state[0], diagram.nodes[node].block
    entry = state.n_entries
    state.n_entries += 1
    record = diagram.entries[entry]
    record.next, record.depth, record.upper = _first_entry(diagram, node), depth, MANY
    diagram.blocks[block] = entry << 32 | diagram.blocks[block] & 0xFFFFFFFF
    return entry


@inner
def leaf_bounds(diagram: Diagram, node: int, depth: int) -> tuple[int, int]:
    """Lower and upper bounds on the leaves of a tree with at most `depth` levels. MANY if none.

    The tree that is known here has 4 leaves on 3 levels. It says nothing about 2 levels, and
    1 level is too few:

    >>> diagram, root, _ = diagram_of("A if x <= 1 else B if x <= 2 else C if x <= 3 else D")
    >>> leaf_bounds(diagram, root, 3) == (4, 4), leaf_bounds(diagram, root, 2) == (4, MANY)
    (True, True)
    >>> leaf_bounds(diagram, root, 1) == (MANY, MANY)
    True
    """
    record = diagram.nodes[node]
    lower, upper = record.leaves_lower + 0, record.leaves_upper + 0
    if depth == UNLIMITED:
        return lower, upper
    if record.depth_lower > depth:
        return MANY, MANY
    if upper > depth + 1 or record.depth_upper > depth:  # so few leaves cannot lie too deep
        upper = MANY
    entry = _first_entry(diagram, node)
    while entry:
        known = diagram.entries[entry]
        if known.depth >= depth:
            lower = max(lower, known.lower)
        if known.depth <= depth:
            upper = min(upper, known.upper)
        entry = known.next
    return lower, upper


@inner
def note_bounds(diagram: Diagram, node: int, depth: int, lower: int, upper: int) -> None:
    """Record bounds for an expanded node. A tree that fits a limit is also a tree without one."""
    record = diagram.nodes[node]
    if depth == UNLIMITED:
        record.leaves_lower = max(record.leaves_lower, min(lower, MANY))
    else:
        entry = open_entry(diagram, node, depth)
        if not entry:
            return
        known = diagram.entries[entry]
        known.lower, known.upper = max(known.lower, min(lower, MANY)), min(known.upper, upper)
        if upper < MANY:
            record.depth_upper = min(record.depth_upper, depth)
    record.leaves_upper = min(record.leaves_upper, upper)
