"""Unfold the best tree known for a diagram node."""

from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref
from bornagain.search.bounds import UNLIMITED
from bornagain.search.diagram import Diagram
from bornagain.search.entries import leaf_bounds, one_less
from bornagain.search.expansion import cut_of, sides_of, splits_of
from bornagain.search.grid import Splits
from bornagain.search.runs import run_goes_on

TOO_LARGE = -1
_IN_HALVES = -1


@inner
def _best_split(diagram: Diagram, node: int, depth: int) -> tuple[int, int, int]:
    """The cut and sides that are known to fit `depth`, with the fewest leaves, then levels.

    The cut is _IN_HALVES if the node owes its bound on depth to `halve_runs`.
    """
    nodes, below = diagram.nodes, one_less(depth)
    record = nodes[node]
    best = (i64(_IN_HALVES), node, node)
    if not record.block:
        low, high = i64(record.low), i64(record.high)
        levels = min(1 + max(nodes[low].depth_upper, nodes[high].depth_upper), UNLIMITED)
        own = (i64(diagram.labels[record.cut].cut), low, high)
        return own if levels <= record.depth_upper else best
    least = (2**62, 0, 0)
    first, end = splits_of(diagram, node)
    for split in range(first, end):
        left, right = sides_of(diagram, split)
        levels = i64(max(nodes[left].depth_upper, nodes[right].depth_upper))
        if depth != UNLIMITED and levels > below:
            continue
        known = leaf_bounds(diagram, left, below)[1] + leaf_bounds(diagram, right, below)[1]
        cost = (known, nodes[left].leaves_upper + nodes[right].leaves_upper, levels)
        if cost < least:
            best, least = (cut_of(diagram, split), left, right), cost
    return best


@inner
def _unfold(
    diagram: Diagram, node: int, depth: int, tree: Splits, at: int, run: int, n_tests: int
) -> int:
    """Write the first `n_tests` tests of a `run`, in halves, with `node` as their last piece."""
    if at == TOO_LARGE or at == len(tree.cut):
        return TOO_LARGE
    if node < diagram.state[0].n_classes and not n_tests:
        tree.cut[at] = ~node
        return at + 1
    nodes, cut, left, rest = diagram.nodes, i64(_IN_HALVES), node, run
    if not n_tests:
        run = node
        cut, left, node = _best_split(diagram, node, depth)
        n_tests = 1
        if cut == _IN_HALVES:
            while run_goes_on(diagram, node):
                node, n_tests = i64(nodes[node].high), n_tests + 1
            node = i64(nodes[node].high)
    before = n_tests // 2
    if cut == _IN_HALVES:
        middle = nodes[run]
        for _ in range(before):
            middle = nodes[middle.high]
        cut, left, rest = i64(diagram.labels[middle.cut].cut), i64(middle.low), i64(middle.high)
    tree.cut[at], depth = cut, one_less(depth)
    after_left = tree.right[at] = _unfold(diagram, left, depth, tree, at + 1, run, before)
    return _unfold(diagram, node, depth, tree, after_left, rest, n_tests - 1 - before)


@kernel
def unfold(diagram: Diagram, node: int, depth: int, tree: Splits) -> int:
    """Fill `tree` and return its number of nodes, or TOO_LARGE. The node must fit `depth`.

    The tree is in preorder, with `~class` at a leaf, so -1 is A:

    >>> diagram, root, _ = diagram_of("A if x <= 1 else B if x <= 3 else C")
    >>> tree = Splits(*np.zeros((2, 5), np.int32))
    >>> unfold(diagram, root, UNLIMITED, tree), tree.cut.tolist(), tree.right.tolist()
    (5, [0, -1, 1, -2, -3], [2, 0, 4, 0, 0])
    """
    return _unfold(ref(diagram), node, depth, ref(tree), i64(0), node, i64(0))
