"""The small tree: ask the forest about real and made-up rows, fit it, grade it and measure it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from bornagain.approximate.bins import Binning
from bornagain.approximate.surrogate import Labelled, Shape, search_surrogates
from bornagain.approximate.synthesis import project, rows_by_feature, rows_nearby
from bornagain.model.guarantee import Status
from bornagain.model.region import Region
from bornagain.model.shares import RowKind, Share
from bornagain.model.tree import Tree
from bornagain.questions.conversion.leaves import labelled, with_grades, with_outputs, with_proofs
from bornagain.questions.conversion.result import Result
from bornagain.questions.conversion.task import Task
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError, CancelledError
from bornagain.runtime.threads import Job, Threads, run_tasks

GROWING = "growing an approximate tree"

_HELD_BACK_SHARE = 0.2  # to count the agreement on, if there are no test rows
_MOST_HELD_BACK = 5_000
_CHOOSING_SHARE = 0.15  # of the other real rows, to choose among the candidates
_LEAST_CHOOSING, _MOST_CHOOSING = 30, 3_000
_ENOUGH_INSIDE = 50
_BYTES_PER_VALUE = 100  # at the peak, while rows are made up
_BYTES_PER_ROW, _BYTES_PER_CLASS = 300, 150
_CHUNK = 5_000
_MOST_FEATURES_ONE_BY_ONE = 100
_MOST_THREADS = 4  # each holds a prover, and copies of some of the rows
_PROOF_STEPS = 100_000_000  # for all leaves together
_MOST_SUGGESTED = 32  # leaves: more do not fit a screen
_CLOSE_TO_BEST = 1.2, 0.0025  # a suggested size's disagreement: times the least, plus this
_RANKING_LOST = 0.05  # and the share of the outputs' variance that it may explain less


class Effort(NamedTuple):
    """The most real rows, the made-up rows to fit and to grade with, and the steps of a search."""

    real: int
    made_up: int
    grading: int
    work: float


FULL = Effort(40_000, 30_000, 10_000, 6e8)
DRAFT = Effort(8_000, 5_000, 0, 1e7)


class SmallTrees(NamedTuple):
    """A result for each size, and the position of the smallest that is about as good as any.

    `measured_on` are the rows on which their agreement was counted.
    """

    results: list[Result]
    suggested: int
    measured_on: Labelled


def by_approximation(task: Task, budget: Budget, draft: bool = False) -> Result:
    """A `draft` comes from a sample of the rows and a brief search, with no other candidate."""
    return small_trees(task, [task.max_leaves], budget, draft).results[0]


def small_trees(
    task: Task,
    sizes: Sequence[int],
    budget: Budget,
    draft: bool = False,
    meanwhile: Callable[[], object] | None = None,
) -> SmallTrees:
    """A tree of at most each of the rising `sizes`. The test rows only measure them.

    `meanwhile` is called on this thread during the search, if that runs on several others.
    """
    if task.rows is None:
        raise BornAgainError("An approximate tree is grown on reference rows, so it needs data.")
    report_phase(GROWING, budget)
    forest, random = task.forest, np.random.default_rng(task.seed)
    effort = _fitting_memory(DRAFT if draft else FULL, task, budget)
    apart, kind, reference = _split_rows(task, task.rows, effort.real)
    measuring, asking = labelled(forest, apart, budget.part(0.3)), budget.part(0.4)
    real = labelled(forest, reference, asking.part(0.5))
    n_choosing = min(_MOST_CHOOSING, int(_CHOOSING_SHARE * len(real.rows)))
    n_choosing *= not draft and n_choosing >= _LEAST_CHOOSING
    choosing, growing = real.only(slice(n_choosing)), real.only(slice(n_choosing, None))
    made_up = made_up_rows(task, growing, effort.made_up, random, asking.part(0.75))
    fresh = made_up_rows(task, real, effort.grading, random, asking)
    if budget.cancelled:
        raise CancelledError()
    late, fitting = asking.remaining == 0 or len(measuring.rows) < len(apart), budget.part(0.7)
    work, binning = effort.work / len(sizes) ** 0.5, Binning(forest, real.rows)
    last_steps = search_surrogates(
        binning, growing, choosing, made_up, sizes, task.max_depth, work, random, fitting, meanwhile
    )

    report_phase("checking each leaf", budget)
    late |= budget.spent()
    known, training = real.joined(made_up, fresh), task.rows
    steps = _PROOF_STEPS // (10 if draft else len(sizes))

    def finished(last_step: Callable[[Budget], Shape], budget: Budget) -> tuple[Tree, bool]:
        """The tree with all that its leaves say, and whether a limit cut that short."""
        shape = last_step(budget.part(most=fitting.remaining))
        is_late = fitting.remaining == 0
        tree = Tree(*shape, forest.classes, task.region, task.claim).counted(training)
        agrees = tree.decide(measuring.rows) == measuring.labels
        agreement = Share.of(agrees, kind)
        claim = replace(tree.claim, status=Status.APPROXIMATE, agreement=agreement)
        leaves = tree.apply(known.rows)
        tree = with_outputs(replace(tree, claim=claim), forest, known, leaves)
        tree = with_grades(tree, known, leaves)
        tree = with_proofs(tree, task, known, leaves, steps, budget, not draft)
        _check_proven_leaves(tree, measuring.rows[~agrees])
        return tree, is_late or budget.spent()

    # The largest trees take longest, so they go first.
    tasks = [partial(finished, step) for step in reversed(last_steps)]
    done = run_tasks(tasks, budget, _MOST_THREADS)
    trees = [tree for tree, _ in reversed(done)]
    results = [Result(tree, "approximate", task.objective) for tree in trees]
    if late or any(cut_short for _, cut_short in done):
        stop = budget.stopped_by or "time"
        results = [replace(result, stopped=stop, unfinished=True) for result in results]
    suggested = _suggested(trees, fresh.joined(choosing)) if len(trees) > 1 else 0
    return SmallTrees(results, suggested, measuring)


def _check_proven_leaves(tree: Tree, differing: np.ndarray) -> None:
    """No valid row on which the tree differs from the forest may reach a proven leaf."""
    proofs = tree.leaf_proofs or {}
    refused = np.isnan(differing[:, ~tree.domain.missing]).any(axis=1)
    valid = differing[tree.region.contains(differing) & ~refused]
    for leaf in np.unique(tree.apply(valid)).tolist():
        if proofs[leaf].verdict == "proven":
            raise RuntimeError(
                "Internal error: a proven leaf differs from the forest on a row of the data. "
                "Please report this, with the model."
            )


def report_phase(phase: str, budget: Budget) -> None:
    """A tree that is made in the background leaves the progress to the search in front of it."""
    if not budget.is_for_task:
        budget.report(phase=phase, lower_bound=None, upper_bound=None)


def made_up_rows(
    task: Task, real: Labelled, count: int, random: np.random.Generator, budget: Budget
) -> Labelled:
    """About so many rows like the real ones, with the forest's answers, as far as time allows."""
    size, parts = max(1, min(count, _CHUNK)), [real.only(slice(0))]
    nearby = rows_nearby(real.rows, task.region, size, random)
    outputs = real.outputs[:, -3:] if real.outputs.shape[1] > 2 else real.outputs[:, -1:]
    outputs = outputs if outputs.shape[1] else real.labels[:, None]
    one_by_one = len(task.forest.domain) <= _MOST_FEATURES_ONE_BY_ONE
    jobs: list[Job[Labelled]] = []
    with Threads(budget, 2) as threads:  # one batch is labelled while the next is made
        for number in range(count // size):
            if number and budget.spent():
                break
            if number % 2 and one_by_one:
                rows = rows_by_feature(real.rows, outputs, task.forest.domain, size, random)
                rows = project(rows, task.region)
            else:
                rows = next(nearby)
            jobs.append(threads.submit(partial(labelled, task.forest, rows)))
            if len(jobs) > 2 * (threads.count - 1):
                parts.append(jobs.pop(0).result())
        return Labelled.joined(*parts, *(job.result() for job in jobs))


def _suggested(trees: list[Tree], unseen: Labelled) -> int:
    """Judged on rows that the search did not use, by classes and by probabilities."""
    trees = list(takewhile(lambda tree: tree.n_leaves <= _MOST_SUGGESTED, trees)) or trees[:1]
    wrong, unexplained = np.zeros((2, len(trees)))
    for at, tree in enumerate(trees):
        leaves = tree.apply(unseen.rows)
        wrong[at] = np.mean(tree.labels[leaves] != unseen.labels)
        if tree.outputs is not None and (variance := unseen.outputs.var(axis=0).sum()):
            errors = np.square(tree.outputs[leaves] - unseen.outputs).sum(axis=1)
            unexplained[at] = errors.mean() / variance
    close = wrong <= _CLOSE_TO_BEST[0] * wrong.min() + _CLOSE_TO_BEST[1]
    return int(np.argmax(close & (unexplained <= unexplained[close].min() + _RANKING_LOST)))


def bytes_needed(task: Task) -> int:
    """About the most memory that a full approximate tree takes."""
    n_real = 0 if task.rows is None else min(len(task.rows), FULL.real)
    return (n_real + FULL.made_up + FULL.grading) * _bytes_per_row(task)


def _bytes_per_row(task: Task) -> int:
    for_values = _BYTES_PER_VALUE * len(task.forest.domain)
    return for_values + _BYTES_PER_CLASS * len(task.forest.classes) + _BYTES_PER_ROW


def _fitting_memory(effort: Effort, task: Task, budget: Budget) -> Effort:
    room = budget.memory // _bytes_per_row(task)
    share = min(1.0, max(room, 200) / sum(effort[:3]))
    real, made_up, grading = (int(share * count) for count in effort[:3])
    return Effort(real, made_up, grading, effort.work)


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
