"""The decisions that change on the data from one model to another, and where those rows are."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bornagain.approximate.bins import Binning
from bornagain.approximate.surrogate import fit_classes
from bornagain.figures.tree import Drawing, draw
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.region import Region
from bornagain.model.shares import RowKind
from bornagain.model.tree import Tree
from bornagain.proof.alignment import Alignment
from bornagain.questions.versions.shared_rows import SharedRows
from bornagain.runtime.budget import Budget
from bornagain.runtime.phrases import percent

SAME, CHANGED = "same", "changed"
_LEAVES, _DEPTH = 5, 3
_MOST_GROWN_ON = 10_000  # of each kind


@dataclass(frozen=True, eq=False)
class Shifts:
    """`table` has a line for each change of class, the commonest first: `old`, `new` and `rows`.

    `tree` splits the rows into groups where a change is more common than overall (CHANGED) and less
    (SAME), and counts both kinds in each. It describes these rows, and proves nothing.
    `n_left_out` more rows have a value that one of the models does not take.
    """

    n_changed: int
    n_rows: int
    rows: RowKind
    table: pd.DataFrame
    tree: Tree | None
    n_left_out: int = 0


def count_shifts(
    both: Alignment, shared: SharedRows, kind: RowKind, n_left_out: int, budget: Budget
) -> Shifts:
    rows, changed = shared.rows, shared.changed
    moves = pd.DataFrame({"old": shared.before, "new": shared.after}, dtype=object)[changed]
    table = moves.value_counts().rename("rows").reset_index()
    tree = _describing(both.old, both.new, rows, changed, kind, budget) if changed.any() else None
    return Shifts(int(changed.sum()), len(rows), kind, table, tree, n_left_out)


def _describing(
    old: Forest, new: Forest, rows: np.ndarray, changed: np.ndarray, kind: RowKind, budget: Budget
) -> Tree:
    """Changes are rare, so the tree is grown on equally many rows of both kinds."""
    random = np.random.default_rng(0)
    kinds = [at for at in (np.flatnonzero(changed), np.flatnonzero(~changed)) if len(at)]
    size = min(_MOST_GROWN_ON, max(map(len, kinds)))
    sample = np.concatenate([np.resize(random.permutation(at), size) for at in kinds])
    # Either model's thresholds may be where the two differ.
    tests = [replace(m, scores=m.scores[:, :1]) for m in (*old.members, *new.members)]
    cuts = Forest(old.domain, (0,), tuple(tests), "boosted", old.routes_missing)
    labels = changed.astype(int)
    binning = Binning(cuts, rows[sample])
    nodes, said = fit_classes(binning, rows[sample], labels[sample], _LEAVES, _DEPTH, budget)
    claim = Claim(Status.APPROXIMATE)
    return Tree(nodes, said, (SAME, CHANGED), Region.whole(old.domain), claim).counted(
        rows, labels, kind
    )


def draw_shifts(tree: Tree) -> Drawing:
    """A leaf is titled with its share of changed rows, which is seldom most of them."""
    drawing = draw(tree, graded=False)
    assert tree.counts is not None
    for card in drawing.cards:
        if card.leaves == 1:
            same, changed = tree.counts[card.node].tolist()
            card.title = f"{percent(changed / max(1, same + changed), 1)} change"
    return drawing
