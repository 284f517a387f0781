"""Unfold the best tree known for a diagram node."""

from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref
from bornagain.search.bounds import UNLIMITED
from bornagain.search.diagram import Diagram
from bornagain.search.entries import leaf_bounds, one_less
from bornagain.search.expansion import cut_of, sides_of, splits_of
from bornagain.search.grid import Splits

TOO_LARGE = -1


@inner
def _best_split(diagram: Diagram, node: int, depth: int) -> tuple[int, int, int]:
    """The cut and sides that are known to fit `depth`, with the fewest leaves, then levels."""
    nodes, below = diagram.nodes, one_less(depth)
    record = nodes[node]
    best = (i64(diagram.labels[record.cut].cut), i64(record.low), i64(record.high))
    if not record.block:
        return best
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
def _unfold(diagram: Diagram, node: int, depth: int, tree: Splits, at: int) -> int:
    if at == TOO_LARGE or at == len(tree.cut):
        return TOO_LARGE
    if node < diagram.state[0].n_classes:
        tree.cut[at] = ~node
        return at + 1
    tree.cut[at], left, right = _best_split(diagram, node, depth)
    after_left = tree.right[at] = _unfold(diagram, left, one_less(depth), tree, at + 1)
    return _unfold(diagram, right, one_less(depth), tree, after_left)


@kernel
def unfold(diagram: Diagram, node: int, depth: int, tree: Splits) -> int:
    """Fill `tree` and return its number of nodes, or TOO_LARGE. The node must fit `depth`.

    The tree is in preorder, with `~class` at a leaf, so -1 is A:

    >>> diagram, root, _ = diagram_of("A if x <= 1 else B if x <= 3 else C")
    >>> tree = Splits(*np.zeros((2, 5), np.int32))
    >>> unfold(diagram, root, UNLIMITED, tree), tree.cut.tolist(), tree.right.tolist()
    (5, [0, -1, 1, -2, -3], [2, 0, 4, 0, 0])
    """
    return _unfold(ref(diagram), node, depth, ref(tree), i64(0))
