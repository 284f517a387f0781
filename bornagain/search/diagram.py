"""A reduced, ordered decision diagram, in which every function has exactly one node.

Nodes below `n_classes` are the terminals. Any other node tests its `cut`; its `low` child no
longer depends on that axis, and its `high` child may test a later cut of it. So with
f = (x <= 1 ? A : x <= 3 ? B : C), f's children are A and (x <= 3 ? B : C).

The search's subproblems are these nodes: regions that hold the same function share one. Each keeps
bounds on its depth and leaves. They are valid at every moment, so work can halt anywhere, and each
upper bound is met by a tree that `readout` can find without making a node.

The first numbers are the grid's cuts. After them, each one-hot feature has a number for every set
of its values: see `grid.Choice`. Values that the forest never tests are interchangeable, so a set
only counts them, and the search takes them in one order.

Take each test to be 0 or 1. Then a function is a polynomial in the tests, and in one way only if no
term has two tests of one axis. A leaf on level d adds terms of at most d tests, so a term of more
shows that no such tree exists.

A node keeps no terms, only a checksum of those of each degree up to 14, in four bits. A checksum
that is not zero proves a term. One that is zero by chance merely weakens the bound. The arithmetic
is that of the field of 16 elements, where both adding and subtracting are exclusive or.
"""

from typing import NamedTuple

import numpy as np

from bornagain.runtime.jit import i64, inner
from bornagain.runtime.memory import reserve
from bornagain.search.bounds import MANY, ON_A_CHOICE, UNLIMITED, cuts_lost, learn_from_split, peel
from bornagain.search.grid import Grid
from bornagain.search.machine import bit_length, hash_node, prefetch, select

RUNNING, STOPPED, OUT_OF_MEMORY, OUT_OF_EFFORT = range(4)

NODE = np.dtype(
    [
        ("support", np.int64),  # the cuts it depends on; cut c sets bit c % 63
        ("low", np.uint32),
        ("high", np.uint32),
        ("block", np.uint32),  # where its splits are, or 0 until it is expanded
        ("leaves_lower", np.int32),
        ("leaves_upper", np.int32),
        ("cut", np.uint16),  # a label, which for most nodes is the cut itself
        ("depth_lower", np.uint8),
        ("depth_upper", np.uint8),
    ]
)
# Bounds on a node's leaves when only `depth` levels are allowed. See `entries`.
ENTRY = np.dtype(
    [
        ("next", np.uint32),
        ("lower", np.int32),
        ("upper", np.int32),
        ("depth", np.uint16),
        ("width", np.uint16),  # how many splits the heuristic has tried here
    ]
)
# A side that `expand` is about to make: its children, their hash, and the node. Once the hashes
# are no longer needed, `code` is reused as a list of indices.
_PENDING = np.dtype([(name, np.uint32) for name in ("low", "high", "code", "node")])
_STATE_FIELDS = "n_classes n_nodes n_words n_entries table_size id_bits memory effort effort_limit"
STATE = np.dtype([(name, np.int64) for name in [*_STATE_FIELDS.split(), "halt"]])

_NODE_BYTES, _ENTRY_BYTES = NODE.itemsize, ENTRY.itemsize
_FIRST_TABLE, _LARGE_TABLE = 2**10, 2**21  # between them, it grows fourfold at a time
PROBED_SLOTS = 4  # the slots that `likely_node` looks at
HEADER = 1  # a block's word before its splits: their number, and above it the node's first entry

LABEL = np.dtype(
    [
        ("support", np.int64),  # the bits that it sets in a node's support
        ("cut", np.int32),  # the cut that is asked
        # Of a one-hot feature's sets and tested cuts. Otherwise 0.
        ("first", np.int32),  # the first of its tested cuts
        ("n_tested", np.int32),
        ("n_untested", np.int32),  # in the set; for a cut, in all
        ("tested", np.int32),  # of a set: a bit for each tested value in it
        ("untested_set", np.int32),  # of a cut: the set of all untested values
        ("any_set", np.int32),  # of a set: whether a split may take any part of it
    ],
    align=True,
)

N_VALUES = 16
_EACH_DEGREE = 0x111111111111111


class Diagram(NamedTuple):
    """`blocks` holds, for each expanded node, a word per cut of its support, in order: the cut and
    the nodes for its two sides. `table` finds a node by its cut and children; its first
    `table_size` slots are in use, each a node in the low bits and spare hash bits above them.
    """

    nodes: np.ndarray
    checksums: np.ndarray  # per node, or none at all: see `degrees`
    blocks: np.ndarray
    entries: np.ndarray
    table: np.ndarray
    labels: np.ndarray
    axis: np.ndarray  # per label, and last of all -1
    pending: np.ndarray  # scratch for `expand`
    state: np.ndarray  # one STATE
    stop: np.ndarray


def new_diagram(grid: Grid, memory: int, stop: np.ndarray, for_depth: bool) -> Diagram:
    """An empty diagram. Each array could fill `memory`; `make_room` keeps their sum within it.

    One `for_depth` spends more memory on better bounds, unless some tests exclude each other.
    """
    n_classes = len(grid.forest.classes)
    id_bits = min(30, (64 - max(1, grid.n_cuts - 1).bit_length()) // 2)
    n_nodes = max(min(memory // _NODE_BYTES, 2**id_bits), n_classes)
    diagram = Diagram(
        reserve(n_nodes, NODE),
        reserve(n_nodes if for_depth and not grid.choices else 0, np.int64),
        reserve(min(memory // 8, 2**32 - 1), np.int64),
        reserve(min(memory // _ENTRY_BYTES, 2**31 - 1), ENTRY),
        reserve(max(_FIRST_TABLE, 2 ** (2 * n_nodes).bit_length()) + PROBED_SLOTS, np.uint32),
        *make_labels(grid),
        np.zeros(2 * grid.n_cuts + 2, _PENDING),
        np.zeros(1, STATE),
        stop,
    )
    terminals = diagram.nodes[:n_classes]
    terminals["leaves_lower"] = terminals["leaves_upper"] = 1
    terminals["block"] = 1  # an empty block that they share
    of_classes = diagram.checksums[:n_classes]
    of_classes[:] = np.arange(len(of_classes)) % N_VALUES
    state = diagram.state[0]
    state["n_classes"] = state["n_nodes"] = n_classes
    state["n_words"], state["n_entries"] = 1 + HEADER, 1
    state["table_size"], state["id_bits"], state["memory"] = _FIRST_TABLE, id_bits, memory
    state["effort_limit"] = 2**62
    return diagram


@inner
def halted(diagram: Diagram) -> bool:
    """Whether the search must return. Counts one unit of effort, the same on every machine."""
    state = diagram.state[0]
    state.effort += 1
    if state.halt == RUNNING:
        if diagram.stop[0]:
            state.halt = STOPPED
        elif state.effort > state.effort_limit:
            state.halt = OUT_OF_EFFORT
    return state.halt != RUNNING


@inner
def make_room(diagram: Diagram, n_nodes: int) -> bool:
    """Ensure space for `n_nodes` more nodes, a block for as many and an entry, or halt."""
    state = diagram.state[0]
    n_nodes_after, table_size = state.n_nodes + n_nodes, state.table_size
    while 3 * n_nodes_after > 2 * table_size:
        table_size *= 2
    n_words = state.n_words + n_nodes + HEADER
    node_bytes = _NODE_BYTES + 8 * (len(diagram.checksums) > 0)
    needed = n_nodes_after * node_bytes + n_words * 8 + (state.n_entries + 1) * _ENTRY_BYTES
    if (
        needed + 4 * table_size > state.memory
        or n_nodes_after > len(diagram.nodes)
        or n_words > len(diagram.blocks)
    ):
        state.halt = OUT_OF_MEMORY
        return False
    if table_size > state.table_size:
        is_small = table_size < min(_LARGE_TABLE, (state.memory - needed) // 256)
        _rehash(diagram, 2 * table_size if is_small else table_size)
    return True


@inner
def _rehash(diagram: Diagram, table_size: int) -> None:
    state, table, mask = diagram.state[0], diagram.table, table_size - 1
    for slot in range(state.table_size):
        table[slot] = 0
    state.table_size = table_size
    for node in range(state.n_classes, state.n_nodes):
        ahead = diagram.nodes[min(node + 16, state.n_nodes - 1)]
        prefetch(table, hash_node(ahead.cut, ahead.low, ahead.high) & mask)
        record = diagram.nodes[node]
        code = hash_node(record.cut, record.low, record.high)
        slot = code & mask
        while table[slot]:
            slot = (slot + 1) & mask
        table[slot] = (code & ~mask) | node


@inner
def likely_node(diagram: Diagram, code: int) -> int:
    """Guess the node for a hash by its spare bits, without a branch and without reading nodes."""
    table, mask = diagram.table, diagram.state[0].table_size - 1
    slot, tag = code & mask, code & ~mask
    found = table[slot] ^ tag
    for later in range(1, PROBED_SLOTS):
        found = min(found, table[slot + later] ^ tag)
    return found * (found <= mask)


@inner
def make_node(diagram: Diagram, cut: int, low: int, high: int) -> int:
    """The node for `cut ? low : high`. The caller has made room.

    Asking for a function again gives the same node, and a test that changes nothing is left out.
    Here cut 0 is `x <= 1`, cut 1 is `x <= 3`, and the classes A, B and C are nodes 0, 1 and 2.

    >>> diagram, root, show = diagram_of("A if x <= 1 else B if x <= 3 else C")
    >>> rest = make_node(diagram, 1, 1, 2)
    >>> print(make_node(diagram, 0, 0, rest) == root)
    True
    >>> show(make_node(diagram, 0, 1, rest))  # B if x <= 1 else B if x <= 3 else C
    'B if x <= 3 else C'
    """
    if low == high:
        return low
    state, nodes = diagram.state[0], diagram.nodes
    above = nodes[high]
    run_goes_on = (high >= state.n_classes) & (diagram.axis[above.cut] == diagram.axis[cut])
    if run_goes_on & (above.low == low):
        return high
    code, mask = hash_node(cut, low, high), state.table_size - 1
    slot, tag = code & mask, code & ~mask & 0xFFFFFFFF
    while diagram.table[slot]:
        found = diagram.table[slot] ^ tag
        if found <= mask:
            record = nodes[found]
            if record.low == low and record.high == high and record.cut == cut:
                return found
        slot = (slot + 1) & mask
    node = state.n_nodes
    state.n_nodes += 1
    diagram.table[slot] = tag | node
    record, below = nodes[node], nodes[low]
    record.cut, record.low, record.high = cut, low, high
    record.support = below.support | above.support | diagram.labels[cut].support
    record.leaves_upper, record.depth_upper = MANY, UNLIMITED
    learn_from_split(record, below, above)
    rest = nodes[max(low, high)]
    if min(low, high) < state.n_classes and not run_goes_on and cuts_lost(record, rest):
        peel(record, rest)
    record.depth_lower = max(record.depth_lower, bit_length(record.leaves_lower - 1))
    sums = diagram.checksums
    if len(sums):
        first_piece = select(run_goes_on, i64(above.low), high)
        sums[node] = with_test(cut, sums[high], sums[low] ^ sums[first_piece])
        record.depth_lower = max(record.depth_lower, least_degree(sums[node]))
    return node


def make_labels(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and the axis of each. Every set has an axis to itself, and -1 ends them."""
    labels = np.zeros(grid.n_labels, LABEL)
    labels["cut"] = np.arange(len(labels))
    labels["support"] = 1 << labels["cut"].astype(np.int64) % 63
    start = grid.n_cuts
    for choice in grid.choices:
        first, n_tested, n_untested, any_set = choice
        cuts, sets = labels[first : first + n_tested], labels[start : start + choice.n_sets]
        for part in (cuts, sets):
            part["first"], part["n_tested"] = first, n_tested
        cuts["n_untested"], cuts["untested_set"] = n_untested, start + (n_untested << n_tested)
        sets["n_untested"], sets["tested"] = np.divmod(np.arange(len(sets)), 2**n_tested)
        sets["cut"] = first + np.frexp(sets["tested"])[1] - 1
        sets["any_set"] = any_set
        sets["support"] = ON_A_CHOICE | 1 << first % 63
        start += len(sets)
    axes = grid.trees.axis, np.arange(grid.n_cuts, start), [-1]
    return labels, np.concatenate(axes, dtype=np.int32)


@inner
def with_test(cut: int, otherwise: int, change: int) -> int:
    """The checksums of `otherwise + test * change`, in which `change` lacks the test's axis."""
    weight, product = (7 * cut + (cut >> 2)) % (N_VALUES - 1) + 1, 0
    for bit in range(4):
        product ^= change & -((weight >> bit) & 1)
        change = ((change & 7 * _EACH_DEGREE) << 1) ^ 3 * ((change >> 3) & _EACH_DEGREE)
    return (otherwise ^ (product << 4)) & 15 * _EACH_DEGREE


@inner
def least_degree(checksums: int) -> int:
    """With "and" as a product, "w and x, or y and z" is wx + yz - wxyz. It needs four levels:

    >>> votes = [f"(A if {a} <= 0 else B) if {b} <= 0 else B" for a, b in ("wx", "yz")]
    >>> diagram, root, _ = diagram_of(*votes, "A", for_depth=True)
    >>> print(least_degree(diagram.checksums[root]))
    4
    """
    return (bit_length(checksums | 1) - 1) >> 2
