"""The approximate tree: grow it, measure it on rows it never saw, and try to prove each leaf."""

from dataclasses import replace

import numpy as np

from bornagain.approximate.histograms import BinnedRows
from bornagain.approximate.neighbours import project, rows_nearby
from bornagain.approximate.surrogate import fit_surrogate
from bornagain.conversion.result import Result
from bornagain.conversion.task import Task
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Status
from bornagain.model.tree import LeafProof, Tree
from bornagain.proof.verifier import check_region
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError, CancelledError

_HELD_OUT_SHARE = 0.2
_MOST_HELD_OUT = 5_000
_MOST_REFERENCE = 100_000
_MOST_SYNTHETIC = 100_000
_ENOUGH_INSIDE = 50
_BYTES_PER_VALUE = 100  # at the peak, while synthetic rows are made
_CHUNK = 5_000
_PROOF_STEPS = 100_000_000  # for all leaves together


def by_approximation(task: Task, budget: Budget) -> Result:
    if task.rows is None:
        raise BornAgainError("An approximate tree is grown on reference rows, so it needs data.")
    budget.report(phase="growing an approximate tree", lower_bound=None, upper_bound=None)
    forest, random = task.forest, np.random.default_rng(task.seed)
    held_out, reference = _split_rows(task, task.rows, random, budget)
    answers = forest.decide(held_out)
    asking = budget.part(0.4)
    rows, labels = _labelled_rows(task, reference, random, asking)
    if budget.cancelled:
        raise CancelledError("The conversion was cancelled before there was a tree.")
    late, fitting = asking.remaining == 0, budget.part(0.8)
    grown = fit_surrogate(
        BinnedRows(forest, rows), labels, task.max_leaves, task.max_depth, fitting
    )
    late |= fitting.remaining == 0
    tree = _tidied(Tree(*grown, forest.classes, task.region, task.claim), rows)

    claim = replace(tree.claim, status=Status.APPROXIMATE)
    if len(held_out):
        agreement = float(np.mean(tree.decide(held_out) == answers))
        claim = replace(claim, agreement=agreement, held_out=len(held_out))
    budget.report(phase="checking each leaf")
    tree = replace(tree, claim=claim, leaf_proofs=_proofs(forest, tree, rows, labels, budget))
    if budget.cancelled:
        return Result(tree, "approximate", task.objective, stopped="cancelled")
    return Result(
        tree, "approximate", task.objective, stopped="time" if late or budget.spent() else None
    )


def _split_rows(
    task: Task, rows: np.ndarray, random: np.random.Generator, budget: Budget
) -> tuple[np.ndarray, np.ndarray]:
    """Held-out rows and rows to grow on. If the region holds few, all are moved into it."""
    inside = np.flatnonzero(task.region.contains(rows))
    chosen = random.permutation(inside if len(inside) >= _ENOUGH_INSIDE else len(rows))
    n_held_out = min(_MOST_HELD_OUT, int(_HELD_OUT_SHARE * len(chosen)))
    most = n_held_out + min(_MOST_REFERENCE, _rows_in_memory(task, budget))
    rows = project(rows[chosen[:most]], task.region)
    return rows[:n_held_out], rows[n_held_out:]


def _rows_in_memory(task: Task, budget: Budget) -> int:
    return max(100, budget.memory // (_BYTES_PER_VALUE * len(task.forest.domain)))


def _labelled_rows(
    task: Task, reference: np.ndarray, random: np.random.Generator, budget: Budget
) -> tuple[np.ndarray, np.ndarray]:
    """Reference rows, then synthetic ones, with the forest's answers: as many as time allows."""
    wanted = min(_MOST_SYNTHETIC, _rows_in_memory(task, budget)) - len(reference)
    parts = np.split(reference, range(_CHUNK, len(reference), _CHUNK))
    rows, labels = [], []
    nearby = rows_nearby(reference, task.region, _CHUNK, random)
    for index in range(len(parts) + max(1, wanted // _CHUNK)):
        rows.append(parts[index] if index < len(parts) else next(nearby))
        labels.append(task.forest.decide(rows[-1]))
        if budget.spent():
            break
    return np.concatenate(rows), np.concatenate(labels)


def _tidied(tree: Tree, rows: np.ndarray) -> Tree:
    """Without the branches that no row reaches, so that every leaf is a region with rows in it."""
    reached = tree.nodes.subtree_sums(np.bincount(tree.apply(rows), minlength=len(tree.nodes))) > 0
    return tree.bypassed(reached[tree.nodes.left], reached[tree.nodes.right])[0]


def _proofs(
    forest: Forest, tree: Tree, rows: np.ndarray, labels: np.ndarray, budget: Budget
) -> dict[int, LeafProof]:
    leaves = tree.apply(rows)
    wrong = np.flatnonzero(tree.labels[leaves] != labels)
    refuted, first = np.unique(leaves[wrong], return_index=True)
    proofs = {
        int(leaf): LeafProof("disproven", tuple(row.tolist()))
        for leaf, row in zip(refuted, rows[wrong[first]], strict=True)
    }
    for node, region in tree.nodes.walk(tree.region):
        if not tree.nodes.is_leaf[node] or node in proofs:
            continue
        proofs[node] = LeafProof("undecided")
        if not budget.spent():
            steps = _PROOF_STEPS // tree.n_leaves
            finding = check_region(forest, region, int(tree.labels[node]), budget, steps)
            if finding.cell is not None:
                proofs[node] = LeafProof("disproven", tuple(finding.cell.example().tolist()))
            elif finding.holds:
                proofs[node] = LeafProof("proven")
    return proofs
