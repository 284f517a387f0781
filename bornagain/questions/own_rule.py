"""A rule that someone wrote: a proof of it, or a counterexample as near the data as is easy."""

from dataclasses import dataclass

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.region import Region
from bornagain.proof.prover import Prover
from bornagain.questions.changes.moves import Moves, shortest_in
from bornagain.questions.scales import measure, typical_case
from bornagain.runtime.budget import Budget


@dataclass(frozen=True, eq=False)
class RuleCheck:
    """`holds` is None if undecided. If False, the forest gives `answer` to the encoded `row`.

    `position` is that row's place in the data, if it is from there.
    """

    holds: bool | None
    row: np.ndarray | None = None
    answer: int | None = None
    position: int | None = None


def check_own_rule(
    forest: Forest, region: Region, label: int, rows: np.ndarray | None, budget: Budget
) -> RuleCheck:
    budget.report(phase="checking the rule")
    known = np.empty((0, len(forest.domain))) if rows is None else rows
    inside = np.flatnonzero(region.contains(known))
    answers = forest.decide(known[inside])
    if len(against := np.flatnonzero(answers != label)):
        position = int(inside[against[0]])
        return RuleCheck(False, known[position], int(answers[against[0]]), position)
    outcome = Prover(forest).check_region(region, label, budget)
    if outcome.cell is None:
        return RuleCheck(outcome.holds)
    scales = measure(forest, rows)
    row = Moves(forest.domain, scales, typical_case(scales)).into(outcome.cell)
    for index in np.flatnonzero(~np.isnan(row)).tolist():
        if scales[index].decimals is None:  # no data says how many digits are usual
            row[index] = shortest_in(outcome.cell.spans[index], row[index], 0)
    return RuleCheck(False, row, int(forest.decide(row[None])[0]))
