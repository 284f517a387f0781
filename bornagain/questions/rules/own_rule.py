"""Check a rule that the user wrote: prove it, or find a counterexample close to the data."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.region import Region
from bornagain.proof.prover import Prover
from bornagain.proof.verifier import Verdict
from bornagain.questions.examples import data_ranges, dummy_groups, set_together
from bornagain.questions.scales import Moves, measure, shortest_in, typical_case
from bornagain.runtime.budget import Budget

_DESCENTS_AT_ONCE = 1_000_000  # of a row through a tree, between two looks at the clock
_FOR_REAL_ROWS = 0.3  # of the time, at most, to look for a counterexample in the data


@dataclass(frozen=True, eq=False)
class RuleCheck:
    """`holds` is None if undecided. If False, the forest gives `answer` to the encoded `row`.

    `position` is that row's place in the data, if it is from there. A made-up row may lie
    `outside` the data's ranges, or have undeclared dummies `set_together`.
    """

    holds: bool | None
    row: np.ndarray | None = None
    answer: int | None = None
    position: int | None = None
    outside: bool = False
    set_together: tuple[str, ...] = ()


@dataclass(frozen=True)
class RuleVerdict(Verdict):
    """What `check_rule` found. `row` is the counterexample as a table, ready for `predict`.

    It is `confirmed` if the model itself was asked. `reading` is empty, or says why the verdict is
    only about the model "as read". `position` is the counterexample's place among the rows of the
    data, if it is one of them, and `notes` say why a made-up one may be no real case.
    """

    row: pd.DataFrame | None = field(default=None, compare=False)
    confirmed: bool = False
    reading: str = ""
    position: int | None = None
    notes: tuple[str, ...] = ()


def check_own_rule(
    forest: Forest, region: Region, label: int, rows: np.ndarray | None, budget: Budget
) -> RuleCheck:
    budget.report(phase="checking the rule")
    known = np.empty((0, len(forest.domain))) if rows is None else rows
    inside = np.flatnonzero(region.contains(known))
    step, trying_rows = max(1000, _DESCENTS_AT_ONCE // forest.n_trees), budget.part(_FOR_REAL_ROWS)
    for start in range(0, len(inside), step):
        answers = forest.decide(known[inside[start : start + step]])
        if len(against := np.flatnonzero(answers != label)):
            position = int(inside[start + against[0]])
            return RuleCheck(False, known[position], int(answers[against[0]]), position)
        if trying_rows.spent():
            break
    prover, ranges = Prover(forest), data_ranges(region, rows)
    outcome = prover.check_region(region, label, budget)
    if outcome.cell is None:
        return RuleCheck(outcome.holds)
    row = _row_in(forest, outcome.cell, rows)
    if not ranges.contains(row[None])[0]:
        cell = prover.check_region(ranges, label, budget).cell
        row = row if cell is None else _row_in(forest, cell, rows)
    return RuleCheck(
        False,
        row,
        int(forest.decide(row[None])[0]),
        outside=not ranges.contains(row[None])[0],
        set_together=set_together(forest.feature_names, dummy_groups(forest, rows), row),
    )


def _row_in(forest: Forest, cell: Region, rows: np.ndarray | None) -> np.ndarray:
    """The encoded row of a cell that is nearest to a typical one."""
    scales, cell = measure(forest, rows), data_ranges(cell, rows)
    row = Moves(forest.domain, scales, typical_case(scales)).into(cell)
    for index in np.flatnonzero(~np.isnan(row)).tolist():
        if scales[index].decimals is None:  # no data says how many digits are usual
            row[index] = shortest_in(cell.spans[index], row[index], 0)
    return row
