"""Lower bounds on leaves from fooling sets: cells of which no two can lie in the same leaf.

A leaf is a box of one class. Call a cell on one side of a cut *blocked* if the cell just across the
cut, with the same other coordinates, has another class. Its leaf cannot cross the cut. So a node
needs the leaves of one child, and one more for each blocked cell in a fooling set of the other. For
each class, one child's set and the other's blocked cells are also a fooling set of the node itself.

A member of a set is free to lie anywhere on the axes that its node does not test. It keeps a few
such cells as candidates, and is blocked if one of them is, in which case it drops the others. The
candidates start in corners of the grid, which `choose_corners` chooses for each class.

A cell is an integer with a bit for each cut that it lies above. A node is the forest's function on
some region, which is given by its corner cells `first` and `last`. The node's class at any cell is
that of the region's nearest cell, `(cell | first) & last`, and is read from a table of all cells.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bornagain.runtime.jit import i64, inner
from bornagain.runtime.memory import reserve
from bornagain.search.diagram import Diagram
from bornagain.search.machine import bit_length, select

N_CANDIDATES = 3
ALL_CUTS = 2**40 - 1  # as a cell, the grid's last corner
NO_SET = -1  # the cache was full, and has been emptied

_MOST_CLASSES = 16
_MOST_NODES = 5_000  # of the compiled diagram. A larger one is out of the exact search's reach.
_CACHE_BYTES = 2**26
_NOT_NEGATIVE = 2**31 - 1  # as a mask on an index, it spares numba's test for a negative one

_CUT = np.dtype([("axis", np.int64), ("up_to", np.int64)])  # bits: its axis's cuts, and those to it


class FoolingSets(NamedTuple):
    """A cache of the nodes' sets, which is emptied when it is full.

    In `words`, a set is `~node`, then where each class's members start and where the last end, and
    then each member's candidates. The terminals' sets come first, and stay.
    """

    words: np.ndarray
    n_words: np.ndarray  # one number
    latest: np.ndarray  # by a node's low bits, where a set starts that may be the node's
    classes: np.ndarray  # per cell
    places: np.ndarray  # (2, 2**bits): what each half of a cell's bits adds to its place in these
    bits: int
    cuts: np.ndarray

    @property
    def n_bytes(self) -> int:
        return sum(table.nbytes for table in (self.words, self.latest, self.classes, self.places))


def no_fooling_sets() -> FoolingSets:
    """What the search takes where it does without them."""
    words, n_words, latest = np.zeros((3, 1), np.int64)
    classes, places = np.zeros(0, np.uint8), np.zeros((2, 1), np.uint32)
    return FoolingSets(words, n_words, latest, classes, places, 0, np.zeros(0, _CUT))


def new_fooling_sets(diagram: Diagram, root: int, memory: int) -> FoolingSets | None:
    """None if the grid has one-hot features, or is too large to list its cells within `memory`."""
    axis, n_classes = diagram.axis[:-1], int(diagram.state[0]["n_classes"])
    if root < n_classes or diagram.labels["n_tested"].any() or len(axis) > ALL_CUTS.bit_length():
        return None
    n_cuts = np.bincount(axis).tolist()
    sizes = [math.prod(n + 1 for n in n_cuts[start:]) for start in range(len(n_cuts) + 1)]
    bits, each_cut = -(-len(axis) // 2), 1 << np.arange(len(axis))
    table_bytes = sizes[0] * len(axis) + 16 * 2**bits  # at most, while the tables are being made
    if root > _MOST_NODES or n_classes > _MOST_CLASSES or table_bytes > memory:
        return None
    strides = np.zeros(2 * bits, np.uint32)
    strides[: len(axis)] = np.array(sizes)[axis + 1]
    places = np.zeros((2, 1), np.uint32)
    for stride in strides.reshape(2, bits).T:
        places = np.hstack([places, places + stride[:, None]])
    cuts = np.zeros(len(axis), _CUT)
    cuts["axis"] = (axis[:, None] == axis) @ each_cut
    cuts["up_to"] = cuts["axis"] & (2 * each_cut - 1)
    n_words = 2 ** (min(_CACHE_BYTES, memory // 2) // 8).bit_length() // 2
    latest, words = np.split(reserve(n_words, np.int64), [n_words // 16])
    classes = _class_of_each_cell(diagram, root, sizes)
    sets = FoolingSets(words, np.zeros(1, np.int64), latest, classes, places, bits, cuts)
    for label, of_terminal in enumerate(_terminals(sets, n_classes)):
        start = (label + 1) * len(of_terminal) - N_CANDIDATES
        of_terminal[1 : n_classes + 2] = start + N_CANDIDATES * (np.arange(n_classes + 1) > label)
    sets.n_words[0] = _terminals(sets, n_classes).size
    return sets


def _terminals(sets: FoolingSets, n_classes: int) -> np.ndarray:
    return sets.words[: n_classes * (2 + n_classes + N_CANDIDATES)].reshape(n_classes, -1)


def _class_of_each_cell(diagram: Diagram, root: int, sizes: list[int]) -> np.ndarray:
    """`sizes` counts the cells of the axes from each one on. A node's table starts at its own."""
    axes, n_classes = diagram.axis.tolist(), int(diagram.state[0]["n_classes"])
    tables = [bytes([label]) for label in range(n_classes)]
    for cut, low, high in diagram.nodes[n_classes : root + 1][["cut", "low", "high"]].tolist():
        axis, low, high = axes[cut], tables[low], tables[high]
        below = sizes[axis + 1] * (cut + 1 - axes.index(axis))
        tables.append(low * (below // len(low)) + (high * (sizes[axis] // len(high)))[below:])
    return np.frombuffer(bytearray(tables[root] * (sizes[0] // len(tables[root]))), np.uint8)


def choose_corners(
    sets: FoolingSets, n_classes: int, root: int, root_set: Callable[[], int]
) -> None:
    """Move the terminals' candidates to the other end of an axis wherever that makes sets larger.

    The measure is the sum of the squared sizes, over the root and the nodes below it. All
    candidates move together at first, and each round then leaves one more behind. The classes do
    not affect each other, so one trial serves them all. `root_set` calls `fooling_set`.
    """
    terminals = _terminals(sets, n_classes)
    corners, axes = terminals[:, -N_CANDIDATES:], dict.fromkeys(sets.cuts["axis"].tolist())
    slots, header = np.arange(n_classes, root + 1) % len(sets.latest), np.arange(1, n_classes + 2)

    def sizes() -> np.ndarray:
        fits = root_set() != NO_SET
        sets.n_words[0] = terminals.size
        ends = sets.words[sets.latest[slots] + header[:, None]]
        return fits * np.square(ends[1:] - ends[:-1], dtype=float).sum(axis=1)

    most = sizes()
    for first_moved in range(N_CANDIDATES):
        for axis in axes:
            corners[:, first_moved:] ^= axis
            found = sizes()
            corners[found <= most, first_moved:] ^= axis
            most = np.maximum(most, found)


@inner
def sides_corners(sets: FoolingSets, cut: int, first: int, last: int) -> tuple[int, int]:
    """The last cell of a region's left side, and the first of its right side."""
    if not len(sets.cuts):
        return last, first
    masks = sets.cuts[cut]
    return last & ~(masks.axis & -(1 << cut)), first | masks.up_to


@inner
def _mark_blocked(
    sets: FoolingSets, start: int, end: int, marks: int, label: int, first: int, last: int
) -> int:
    """Count the members that have a candidate whose nearest cell in a region has another class.

    From `marks` on, each member gets a word with a bit for each such candidate.
    """
    words, classes, places, bits = sets.words, sets.classes, sets.places, sets.bits & 31
    n_blocked = 0
    while start < end:
        blocked = 0
        for candidate in range(N_CANDIDATES):
            cell = (words[(start & _NOT_NEGATIVE) + candidate] | first) & last & ALL_CUTS
            place = places[0, cell & (1 << bits) - 1] + places[1, cell >> bits]
            blocked |= (classes[place] != label) << candidate
        words[marks & _NOT_NEGATIVE] = blocked
        n_blocked, start, marks = n_blocked + (blocked != 0), start + N_CANDIDATES, marks + 1
    return n_blocked


@inner
def _copy_blocked(
    words: np.ndarray, start: int, end: int, marks: int, to: int, first: int, last: int
) -> int:
    """As `_copy_all`, for the marked members. A blocked candidate replaces those that are not."""
    while start < end:
        blocked, member = words[marks & _NOT_NEGATIVE], start & _NOT_NEGATIVE
        substitute = words[member + (bit_length(blocked >> 1) & _NOT_NEGATIVE)]
        for candidate in range(N_CANDIDATES):
            cell = select(blocked >> candidate & 1 != 0, words[member + candidate], substitute)
            words[(to & _NOT_NEGATIVE) + candidate] = (cell | first) & last
        start, marks, to = start + N_CANDIDATES, marks + 1, to + N_CANDIDATES * (blocked != 0)
    return to


@inner
def _copy_all(words: np.ndarray, start: int, end: int, to: int, first: int, last: int) -> int:
    """Copy members, with each cell moved to the nearest in a region. Returns where they end."""
    while start < end:
        for candidate in range(N_CANDIDATES):
            cell = words[(start & _NOT_NEGATIVE) + candidate]
            words[(to & _NOT_NEGATIVE) + candidate] = (cell | first) & last
        start, to = start + N_CANDIDATES, to + N_CANDIDATES
    return to


@inner
def fooling_set(diagram: Diagram, sets: FoolingSets, node: int, first: int, last: int) -> int:
    """Find a node's set and raise its bound on leaves. Returns where the set starts, or NO_SET.

    The majority of three votes needs 6 leaves, but its children show only that it needs 4. The
    three cells in which A wins by one vote cannot share a leaf, and neither can those of B:

    >>> votes = "A if x <= 0 else B", "A if y <= 0 else B", "A if z <= 0 else B"
    >>> diagram, root, _ = diagram_of(*votes)
    >>> sets = new_fooling_sets(diagram, root, 10**6)
    >>> choose_corners(sets, 2, root, lambda: fooling_set(diagram, sets, root, 0, ALL_CUTS))
    >>> bounds_of(diagram, root)
    depth 2 to 3, leaves 6 to 6
    """
    words, n_classes = sets.words, diagram.state[0].n_classes
    terminal_words = 2 + n_classes + N_CANDIDATES
    if node < n_classes:
        return node * terminal_words
    slot = node & len(sets.latest) - 1
    if sets.latest[slot] < sets.n_words[0] and words[sets.latest[slot]] == ~node:
        return sets.latest[slot]
    record = diagram.nodes[node]
    cut = i64(record.cut)
    left_last, right_first = sides_corners(sets, cut, first, last)
    low = fooling_set(diagram, sets, i64(record.low), first, left_last)
    if low == NO_SET:
        return NO_SET
    high = fooling_set(diagram, sets, i64(record.high), right_first, last)
    if high == NO_SET:
        return NO_SET
    start = sets.n_words[0]
    n_read = words[low + n_classes + 1] - low + words[high + n_classes + 1] - high
    if start + 2 * n_read > len(words):  # for the set, and after it the marks
        sets.n_words[0] = n_classes * terminal_words
        return NO_SET
    diagram.state[0].effort += n_read // 4

    # Clamping to `just_left` or `just_right` takes a cell across the cut, and no further.
    axis, above = sets.cuts[cut].axis, sets.cuts[cut].up_to
    below, first, last = above ^ 1 << cut, first & ~axis, last & ~axis
    just_left, just_right = (first | below, last | below), (first | above, last | above)
    left, right = (i64(0), ALL_CUTS & ~axis | below), (above, i64(ALL_CUTS))
    end = words[start + 1] = start + n_classes + 2
    blocked_low = blocked_high = 0
    for label in range(n_classes):
        low_start, low_end = words[low + label + 1], words[low + label + 2]
        high_start, high_end = words[high + label + 1], words[high + label + 2]
        low_marks, high_marks = start + n_read, start + n_read + low_end - low_start
        n_low = _mark_blocked(sets, low_start, low_end, low_marks, label, *just_right)
        n_high = _mark_blocked(sets, high_start, high_end, high_marks, label, *just_left)
        blocked_low, blocked_high = blocked_low + n_low, blocked_high + n_high
        lead = low_end - low_start - (high_end - high_start) + N_CANDIDATES * (n_high - n_low)
        # In a tie, the side that is nearer to the class's first corner keeps all its members.
        corner = words[(label + 1) * terminal_words - N_CANDIDATES]
        if lead >= corner >> cut & 1:
            end = _copy_blocked(words, high_start, high_end, high_marks, end, *right)
            end = _copy_all(words, low_start, low_end, end, *left)
        else:
            end = _copy_blocked(words, low_start, low_end, low_marks, end, *left)
            end = _copy_all(words, high_start, high_end, end, *right)
        words[start + label + 2] = end
    words[start], sets.latest[slot], sets.n_words[0] = ~node, start, end
    record.leaves_lower = max(
        record.leaves_lower,
        (end - words[start + 1]) // N_CANDIDATES,
        diagram.nodes[record.low].leaves_lower + blocked_high,
        diagram.nodes[record.high].leaves_lower + blocked_low,
    )
    return start
