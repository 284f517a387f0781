"""The smallest change to a case that flips the forest's decision."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.guarantee import Status
from bornagain.model.region import Region
from bornagain.model.tree import Tree
from bornagain.questions.changes.descent import Descent
from bornagain.questions.changes.moves import Moves
from bornagain.questions.scales import Scale
from bornagain.runtime.errors import BornAgainError

_LEAVES_TRIED = 50  # of a tree that is not identical


@dataclass(frozen=True, eq=False)
class Flip:
    """The changed case as an encoded `row`, to which the forest itself gives the class `label`.

    If `proven`, no allowed change is cheaper or, without a row, none flips the decision at all.
    (If a scale has no `decimals`, one may be cheaper by at most the share `OVERSHOOT`.)
    Otherwise this is only the best that a search found.
    """

    proven: bool
    row: np.ndarray | None = None
    label: int | None = None
    cost: float | None = None
    changed: tuple[int, ...] = ()


def smallest_change(
    forest: Forest,
    case: np.ndarray,
    scales: tuple[Scale, ...],
    *,
    tree: Tree | None = None,
    rows: np.ndarray | None = None,
    locked: Iterable[int] = (),
    target: int | None = None,
) -> Flip:
    """The cheapest of the `Moves` that gives an encoded case another class, or the class `target`.

    The answer is exact if `tree` is identical wherever the case may move. Otherwise the tree and
    the encoded `rows` only suggest where to look.
    """
    moves = Moves(forest.domain, scales, case, frozenset(locked))
    wanted = np.arange(len(forest.classes)) != forest.decide(case[None])[0]
    if target is not None:
        if not wanted[target]:
            raise BornAgainError(f"The decision is {forest.classes[target]!r} already.")
        wanted = np.arange(len(forest.classes)) == target
    if not (moves.free and wanted.any()):
        return Flip(proven=True)
    hints: list[np.ndarray] = []
    if tree is not None and covers(tree.region, case):
        leaves = _nearest_leaves(tree, moves, wanted)
        hints = list(islice(leaves, 1))
        if _is_exact(tree, moves):
            flip = _flip(forest, moves, hints[0] if hints else None, proven=True)
            if flip.label is None or wanted[flip.label]:
                return flip
        hints += islice(leaves, _LEAVES_TRIED)
    return _flip(forest, moves, Descent(forest, moves, wanted).search(hints, rows), proven=False)


def covers(region: Region, case: np.ndarray) -> bool:
    """Whether an encoded case lies in a region, even one whose domain lacks its missing values."""
    return all(span.contains(case[i : i + 1])[0] for i, span in enumerate(region.spans))


def _is_exact(tree: Tree, moves: Moves) -> bool:
    return tree.claim.status is Status.IDENTICAL and moves.locked >= set(tree.region.narrowed)


def _flip(forest: Forest, moves: Moves, row: np.ndarray | None, proven: bool) -> Flip:
    if row is None:
        return Flip(proven)
    label, cost = forest.decide(row[None])[0], moves.costs(row[None])[0]
    changed = np.flatnonzero(moves.changed(row))
    return Flip(proven, row, int(label), float(cost), tuple(changed.tolist()))


def _nearest_leaves(tree: Tree, moves: Moves, wanted: np.ndarray) -> Iterator[np.ndarray]:
    """The cheapest row in each leaf of a wanted class, cheapest first.

    A test only narrows a region, so a node's cheapest row bounds those of all leaves below it.
    """
    nodes = tree.nodes
    worthwhile = nodes.subtree_sums(nodes.is_leaf & wanted[tree.labels]) > 0
    queue = [(0.0, 0, tree.region, moves.case)] if worthwhile[0] else []
    while queue:
        cost, node, region, row = heapq.heappop(queue)
        if nodes.is_leaf[node]:
            yield row
            continue
        index, children = int(nodes.feature[node]), (node + 1, int(nodes.right[node]))
        for child, part in zip(children, nodes.split(node, region), strict=True):
            value = moves.nearest(index, part.spans[index]) if worthwhile[child] else None
            if value is not None:
                moved = row.copy()
                moved[index] = value
                extra = moves.cost(index, value) - moves.cost(index, row[index])
                heapq.heappush(queue, (cost + extra, child, part, moved))
