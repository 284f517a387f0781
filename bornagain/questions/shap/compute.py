"""SHAP values of encoded rows. Batches of rows go to the kernel, on a thread for each core."""

import warnings
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
import numpy as np

from bornagain.model.features import Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.nodes import Nodes
from bornagain.model.outputs import is_regressor
from bornagain.model.rows import class_indices
from bornagain.questions.arguments import class_index
from bornagain.questions.shap.kernel import Batch, add_values, make_scratch
from bornagain.questions.shap.result import ShapValues
from bornagain.questions.shap.units import Quantity, additive_quantity
from bornagain.runtime.batches import COLLECTING, Interruption
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError, CancelledError, LimitError

BACKGROUND_ROWS = 100
OVERVIEW_ROWS = 1000
# Larger batches share more patterns. Smaller ones stay in the CPU's cache and lose less at a stop.
_LEAST_BATCH, _MOST_BATCH = 32, 1024
_NODES_TIMES_ROWS = 5e8  # in a batch, which then takes a few seconds at most
_CELLS_IN_BATCH = 2**21  # rows times features and levels
_MOST_THREADS_MEMORY = 400_000_000
_LEAVES_AT_ONCE = 2**20


def sample_of(rows: np.ndarray, size: int, seed: int = 0) -> np.ndarray:
    """All rows, or `size` of them at random, in their order."""
    if len(rows) <= size:
        return rows
    return rows[np.sort(np.random.default_rng(seed).choice(len(rows), size, replace=False))]


def values_of(
    forest: Forest,
    rows: np.ndarray,
    data: np.ndarray,
    toward: Label | None = None,
    budget: Budget | None = None,
    *,
    seed: int = 0,
    n_jobs: int = -1,
) -> ShapValues:
    """As `shap_values`, for encoded rows and data."""
    column, quantity = explained_column(forest, toward), additive_quantity(forest)
    background, decisions = sample_of(data, BACKGROUND_ROWS, seed), forest.decide(rows)
    bases = _totals(forest, quantity, background).mean(axis=0)
    totals = _totals(forest, quantity, rows)

    # With two classes, one's values are minus the other's. With more, a row that is decided for
    # another class is explained a second time.
    is_binary = len(forest.scored) == 2
    twice = np.zeros(len(rows), bool) if is_binary else decisions != column
    places = np.repeat(np.arange(len(rows)), 1 + twice)
    first = np.flatnonzero(np.diff(places, prepend=-1))
    columns = np.full(len(places), column)
    columns[first[twice] + 1] = decisions[twice]
    scores = quantity.scores * np.isin(np.arange(len(bases)), columns)
    found = _run(forest, scores, background, rows, places, columns, budget or Budget(), n_jobs)
    _check_sums(found, totals[places, columns] - bases[columns], quantity, forest)

    values, own_values = (found, None) if is_binary else (found[first], found[first + twice])
    if own_values is not None:
        unfinished = np.isnan(values[:, 0] + own_values[:, 0])
        values[unfinished] = own_values[unfinished] = np.nan
    output = forest.arithmetic.output
    return ShapValues(
        about=Claim.about(forest),
        domain=forest.domain,
        classes=forest.classes,
        scored=() if is_regressor(forest) else forest.scored,
        column=column,
        scale=quantity.scale,
        calibrated=bool(output and output.calibrated),
        base=float(bases[column]),
        n_background=len(background),
        rows=rows,
        labels=tuple(range(len(rows))),
        decisions=decisions,
        values=values,
        own_values=own_values,
        signs=_signs(forest, column, decisions, totals[:, column] - bases[column]),
    ).summarised()


def explained_column(forest: Forest, toward: Label | None) -> int:
    """The position in `forest.scored` of the class that the values push toward."""
    cutoff = forest.cutoff
    if cutoff is None or not cutoff.bands:
        return class_index(forest, toward)
    upward = 0 if cutoff.of_first else 1
    if toward is None or toward == forest.classes[-1]:
        return upward
    if cutoff.regression:
        raise BornAgainError(
            f"A regressor's SHAP values explain its prediction, not {toward!r}. Leave `toward` out."
        )
    if toward == forest.classes[0]:
        return 1 - upward
    if (index := int(class_indices([str(toward)], forest.scored)[0])) < 0:
        raise BornAgainError(
            f"SHAP values cannot push toward {toward!r}. Give the lowest band, the highest band "
            f"or one of the model's classes: {list_some(forest.scored)}."
        )
    return index


def _signs(forest: Forest, column: int, decisions: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """For each row, 1 if positive values push toward its decision, and -1 if negative ones do.

    A row in a middle band was pushed there from the side on which the background's mean lies.
    """
    if len(forest.scored) != 2:
        return np.ones(len(decisions), np.int8)
    steps = forest.arithmetic.steps
    rising_column, sign = (steps.column, steps.sign) if steps else (1, 1)
    rises = sign if rising_column == column else -sign
    ends = [decisions == 0, decisions == len(forest.classes) - 1]
    return np.select(ends, [-rises, rises], np.where(moves < 0, -1, 1)).astype(np.int8)


def _totals(forest: Forest, quantity: Quantity, rows: np.ndarray) -> np.ndarray:
    """The quantity itself, as (rows, classes)."""
    step = max(1, _LEAVES_AT_ONCE // (forest.n_trees * len(quantity.start)))
    parts = (forest.leaves(rows[start : start + step]) for start in range(0, len(rows), step))
    return quantity.start + np.concatenate([quantity.scores[each].sum(axis=1) for each in parts])


def _check_sums(values: np.ndarray, moves: np.ndarray, quantity: Quantity, forest: Forest) -> None:
    """Each row's values must add up to how far it is from the base, which is found without them."""
    size = np.abs(quantity.scores).max() * forest.n_trees + np.abs(quantity.start).max()
    if (wrong := np.abs(values.sum(axis=1) - moves) > 1e-9 * size).any():
        raise BornAgainError(
            f"The SHAP values of {wrong.sum():,} rows do not add up to the model's output, so none "
            "are given. This is a fault in bornagain. Please report it."
        )


def _run(
    forest: Forest,
    scores: np.ndarray,
    background: np.ndarray,
    rows: np.ndarray,
    places: np.ndarray,
    columns: np.ndarray,
    budget: Budget,
    n_jobs: int,
) -> np.ndarray:
    """The values of `rows[places]`, each for its column of `scores`. Unfinished ones are NaN."""
    flat, n_features = forest.flat, len(forest.domain)
    depth = int(Nodes(flat.feature, flat.threshold, flat.missing_left, flat.right).depths.max())
    parts, n_threads = _batches(len(places), len(scores), n_features + depth, n_jobs)
    size, by_feature = parts[0].stop, np.ascontiguousarray(background.T)
    values = np.full((len(places), n_features), np.nan)
    finished: list[int] = []

    def arguments(part: slice, scratch: Any) -> tuple[Any, ...]:
        some = rows[places[part]]
        batch = Batch(np.ascontiguousarray(some.T), columns[part], np.zeros(some.shape))
        return flat, scores, by_feature, batch, scratch, budget.stop

    def work(_thread: int) -> None:
        scratch = make_scratch(size, n_features, depth)
        while True:
            try:
                part = parts.popleft()
            except IndexError:
                return
            given = arguments(part, scratch)
            if not add_values(*given):
                return
            values[part] = given[3].values / len(background)
            finished.append(len(places[part]))

    def on_threads() -> None:
        with ThreadPoolExecutor(n_threads) as pool:
            list(pool.map(work, range(n_threads)))

    def report(phase: str | None = None) -> None:
        done = sum(finished) * len(rows) // len(places)
        budget.report(phase=phase or f"{done:,} of {len(rows):,} rows", done=done, total=len(rows))

    budget.prepare(add_values, *arguments(slice(2), make_scratch(2, n_features, 1)))
    try:
        report()
        budget.run(on_threads, watch=report)
    except KeyboardInterrupt:
        if not finished:
            raise
        warnings.warn("Interrupted. The finished rows are kept.", Interruption, stacklevel=4)
    if not finished:
        if budget.was_cancelled:
            raise CancelledError()
        raise LimitError("The time limit was reached before any row was finished. Allow more time.")
    report(COLLECTING)
    return values


def _batches(n_rows: int, n_nodes: int, row_cells: int, n_jobs: int) -> tuple[deque[slice], int]:
    """Batches of one size, as many for each thread, and the number of threads."""
    most = min(_MOST_BATCH, _NODES_TIMES_ROWS / n_nodes, _CELLS_IN_BATCH / row_cells)
    most = max(_LEAST_BATCH, int(most))
    n_threads = n_jobs if n_jobs > 0 else numba.config.NUMBA_NUM_THREADS + 1 + n_jobs
    fitting = _MOST_THREADS_MEMORY // (33 * most * row_cells)  # 33 bytes for a row on one level
    n_threads = max(1, min(n_threads, fitting, n_rows // _LEAST_BATCH))
    size = -(-n_rows // (n_threads * -(-n_rows // (n_threads * most))))
    return deque(slice(start, start + size) for start in range(0, n_rows, size)), n_threads
