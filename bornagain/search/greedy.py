"""The diagram heuristic: follow only the few splits that look best."""

from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref
from bornagain.search.bounds import UNLIMITED
from bornagain.search.depth import fits_depth
from bornagain.search.diagram import OUT_OF_EFFORT, RUNNING, Diagram, halted
from bornagain.search.entries import leaf_bounds, note_bounds, one_less, open_entry
from bornagain.search.expansion import expand, share_bounds, sides_of, splits_of

DEPTH_ONLY = 0  # as a width
_TRIAL_EFFORT = 20_000  # for asking whether a good-looking split fits the depth limit


@inner
def _improve(diagram: Diagram, node: int, depth: int, width: int) -> None:
    lower, upper = leaf_bounds(diagram, node, depth)
    if lower == upper or halted(diagram) or not expand(diagram, node):
        return
    entry = open_entry(diagram, node, depth)
    if not entry or diagram.entries[entry].width >= width:
        return
    share_bounds(diagram, node)
    below, tried, rank = one_less(depth), 0, i64(-1)
    first = splits_of(diagram, node)[0]
    while tried < width and not halted(diagram):
        rank = _next_rank(diagram, node, rank)
        if rank < 0:
            break
        left, right = sides_of(diagram, first + (rank & 0xFFFF))
        lower, upper = leaf_bounds(diagram, node, depth)
        if leaf_bounds(diagram, left, below)[0] + leaf_bounds(diagram, right, below)[0] >= upper:
            continue
        if depth != UNLIMITED:
            limit = _begin_trial(diagram)
            fits = fits_depth(diagram, left, below) and fits_depth(diagram, right, below)
            _end_trial(diagram, limit)
            if not fits:
                continue
        tried += 1
        _improve(diagram, left, below, width)
        _improve(diagram, right, below, width)
        upper = leaf_bounds(diagram, left, below)[1] + leaf_bounds(diagram, right, below)[1]
        note_bounds(diagram, node, depth, i64(0), upper)
    share_bounds(diagram, node)
    if not halted(diagram):
        diagram.entries[entry].width = width


@inner
def _next_rank(diagram: Diagram, node: int, after: int) -> int:
    first, end = splits_of(diagram, node)
    best = 2**62
    for split in range(first, end):
        left, right = sides_of(diagram, split)
        size = diagram.nodes[left].leaves_upper + diagram.nodes[right].leaves_upper
        rank = (size << 16) | (split - first)
        if after < rank < best:
            best = rank
    return best if best < 2**62 else -1


@inner
def _begin_trial(diagram: Diagram) -> int:
    """Allow only a short search. Returns the limit on effort that held before."""
    state = diagram.state[0]
    limit = state.effort_limit
    state.effort_limit = min(limit, state.effort + _TRIAL_EFFORT)
    return limit


@inner
def _end_trial(diagram: Diagram, limit: int) -> None:
    state = diagram.state[0]
    state.effort_limit = limit
    if state.halt == OUT_OF_EFFORT:
        state.halt = RUNNING


@kernel
def improve(diagram: Diagram, node: int, depth: int, width: int) -> None:
    """Lower the node's upper bound on leaves within `depth`, trying `width` splits per node.

    With DEPTH_ONLY it instead searches until the bounds say whether `depth` levels are enough. One
    kernel does both, since they share most of their code, which each kernel would compile again.

    The diagram asks x first here, and so has to ask y twice. Asking y first saves a leaf:

    >>> diagram, root, _ = diagram_of("(A if x <= 0 else B if x <= 1 else C) if y <= 0 else A")
    >>> bounds_of(diagram, root)
    depth 2 to 3, leaves 4 to 5
    >>> improve(diagram, root, UNLIMITED, 1)
    >>> bounds_of(diagram, root)
    depth 2 to 3, leaves 4 to 4
    """
    if width == DEPTH_ONLY:
        fits_depth(ref(diagram), node, depth)
    else:
        _improve(ref(diagram), node, depth, width)
