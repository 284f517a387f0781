"""The approximate tree: grow it, measure it on other rows, and try to prove each leaf."""

from dataclasses import replace
from functools import cache
from itertools import chain, islice

import numpy as np

from bornagain.approximate.histograms import BinnedRows
from bornagain.approximate.neighbours import project, rows_nearby
from bornagain.approximate.surrogate import fit_surrogate
from bornagain.conversion.counterexamples import ExampleMaker
from bornagain.conversion.result import Result
from bornagain.conversion.task import Task
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Status
from bornagain.model.region import Region
from bornagain.model.shares import RowKind, Share
from bornagain.model.tree import LeafProof, Tree
from bornagain.proof.prover import Prover
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError, CancelledError

_HELD_BACK_SHARE = 0.2
_MOST_HELD_BACK = 5_000
_MOST_SYNTHETIC = 100_000  # with the reference rows
_DRAFT_EFFORT = 0.1
_ENOUGH_INSIDE = 50
_BYTES_PER_VALUE = 100  # at the peak, while synthetic rows are made
_BYTES_PER_ROW = 200  # in the sets of rows that reshaping holds
_CHUNK = 5_000
_DESCENTS_AT_ONCE = 100_000  # of a row through a tree, between two looks at the clock
_PROOF_STEPS = 100_000_000  # for all leaves together


def by_approximation(task: Task, budget: Budget, draft: bool = False) -> Result:
    """A `draft` gets a tenth of the rows, of the search, and of the steps for its proofs."""
    if task.rows is None:
        raise BornAgainError("An approximate tree is grown on reference rows, so it needs data.")
    budget.report(phase="growing an approximate tree", lower_bound=None, upper_bound=None)
    forest, random = task.forest, np.random.default_rng(task.seed)
    effort = _DRAFT_EFFORT if draft else 1.0
    most_rows = min(int(effort * _MOST_SYNTHETIC), _rows_in_memory(task, budget))
    apart, kind, reference = _split_rows(task, task.rows, most_rows)
    answers = _answers(forest, apart, budget.part(0.4))
    asking = budget.part(0.35)
    rows, labels = _labelled_rows(task, reference, most_rows, random, asking)
    if budget.cancelled:
        raise CancelledError()
    late, fitting = asking.remaining == 0 or len(answers) < len(apart), budget.part(0.7)
    grown = fit_surrogate(
        BinnedRows(forest, rows), labels, task.max_leaves, task.max_depth, fitting, effort, random
    )
    late |= fitting.remaining == 0
    tree = _tidied(Tree(*grown, forest.classes, task.region, task.claim), rows).counted(task.rows)

    agreement = Share.of(tree.decide(apart[: len(answers)]) == answers, kind)
    claim = replace(tree.claim, status=Status.APPROXIMATE, agreement=agreement)
    budget.report(phase="checking each leaf")
    proofs = _proofs(task, tree, rows, labels, int(effort * _PROOF_STEPS), budget)
    tree = replace(tree, claim=claim, leaf_proofs=proofs)
    result = Result(tree, "approximate", task.objective)
    if late or budget.spent():
        return replace(result, stopped="cancelled" if budget.cancelled else "time", unfinished=True)
    return result


def held_back_rows(
    rows: np.ndarray, region: Region, most: int
) -> tuple[np.ndarray, RowKind, np.ndarray]:
    """Training rows to count agreement on, what they are, and at most `most` others to grow on.

    The choice does not depend on the seed, so that a report can count on the same rows again.
    """
    chosen, moved = _shuffled(rows, region)
    n_held_back = min(_MOST_HELD_BACK, int(_HELD_BACK_SHARE * len(chosen)))
    rows = project(rows[chosen[: n_held_back + most]], region)
    return rows[:n_held_back], RowKind.MOVED if moved else RowKind.HELD_BACK, rows[n_held_back:]


def _split_rows(task: Task, rows: np.ndarray, most: int) -> tuple[np.ndarray, RowKind, np.ndarray]:
    """As `held_back_rows`, but none are held back if a test row lies in the region."""
    if task.test_rows is not None and (tested := task.region.contains(task.test_rows)).any():
        chosen = _shuffled(rows, task.region)[0][:most]
        return task.test_rows[tested], RowKind.TEST, project(rows[chosen], task.region)
    return held_back_rows(rows, task.region, most)


def _shuffled(rows: np.ndarray, region: Region) -> tuple[np.ndarray, bool]:
    """The indices of the rows in a region or, if those are few, of all; and whether that is so."""
    inside = np.flatnonzero(region.contains(rows))
    moved = len(inside) < min(_ENOUGH_INSIDE, len(rows))
    return np.random.default_rng(0).permutation(len(rows) if moved else inside), moved


def _answers(forest: Forest, rows: np.ndarray, budget: Budget) -> np.ndarray:
    """The forest's classes for as many of the first rows as time allows, and always for some."""
    step = max(200, _DESCENTS_AT_ONCE // forest.n_trees)
    answers = [forest.decide(rows[:step])]
    for start in range(step, len(rows), step):
        if budget.spent():
            break
        answers.append(forest.decide(rows[start : start + step]))
    return np.concatenate(answers)


def _rows_in_memory(task: Task, budget: Budget) -> int:
    return max(100, budget.memory // (_BYTES_PER_VALUE * len(task.forest.domain) + _BYTES_PER_ROW))


def _labelled_rows(
    task: Task, reference: np.ndarray, most: int, random: np.random.Generator, budget: Budget
) -> tuple[np.ndarray, np.ndarray]:
    """Reference rows, then synthetic ones, with the forest's answers: as many as time allows."""
    wanted = most - len(reference)
    nearby = rows_nearby(reference, task.region, _CHUNK, random)
    rows, labels = [], []
    for part in chain([reference], islice(nearby, max(1, wanted // _CHUNK))):
        labels.append(_answers(task.forest, part, budget))
        rows.append(part[: len(labels[-1])])
        if budget.spent():
            break
    return np.concatenate(rows), np.concatenate(labels)


def _tidied(tree: Tree, rows: np.ndarray) -> Tree:
    """Without the branches that no row reaches, so that every leaf is a region with rows in it."""
    reached = tree.nodes.subtree_sums(np.bincount(tree.apply(rows), minlength=len(tree.nodes))) > 0
    return tree.bypassed(reached[tree.nodes.left], reached[tree.nodes.right])[0]


def _proofs(
    task: Task, tree: Tree, rows: np.ndarray, labels: np.ndarray, steps: int, budget: Budget
) -> dict[int, LeafProof]:
    """A verdict for each leaf. The tree was grown on `rows`, with the forest's `labels`."""
    tables = [table for table in (task.rows, task.test_rows) if table is not None]
    maker, leaves = ExampleMaker(task.forest, tree, tables), tree.apply(rows)
    wrong = np.flatnonzero(tree.labels[leaves] != labels)
    wrong = wrong[np.argsort(~maker.in_range(rows[wrong]), kind="stable")]
    refuted, first = np.unique(leaves[wrong], return_index=True)
    starts = dict(zip(refuted.tolist(), rows[wrong[first]], strict=True))
    proofs = {}
    prover = cache(lambda: Prover(task.forest))  # it takes time and memory, and may not be needed

    def check(node: int, region: Region) -> bool | None:
        if region.empty or budget.spent():
            return None
        label = int(tree.labels[node])
        outcome = prover().check_region(region, label, budget, steps // tree.n_leaves)
        if outcome.cell is not None:
            starts[node] = maker.example_in(outcome.cell)
        return outcome.holds

    for node, region in tree.nodes.walk(tree.region):
        if not tree.nodes.is_leaf[node]:
            continue
        if node not in starts:
            proofs[node] = LeafProof("proven" if check(node, region) else "undecided")
        if node in starts and not maker.in_range(starts[node][None])[0]:
            check(node, maker.within_ranges(region))
    proofs |= dict.fromkeys(starts, LeafProof("disproven"))
    for node, row in maker.made_up(starts, budget.with_grace()).items():
        proofs[node] = LeafProof("disproven", tuple(row.tolist()), made_up=True)
    return proofs
