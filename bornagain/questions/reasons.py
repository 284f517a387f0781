"""A proven reason for one decision: ranges round the row inside which it cannot change."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.region import Region, Span
from bornagain.model.rules import Rule
from bornagain.proof.adversary import Swarm
from bornagain.proof.levels import Levels
from bornagain.proof.prover import Outcome, Prover
from bornagain.questions.answers import Answers
from bornagain.questions.objections import Hearing, enclose, oppose
from bornagain.questions.rules.bounds import with_short_bounds
from bornagain.questions.scales import Scale
from bornagain.runtime.attached import Attached
from bornagain.runtime.budget import Budget, Progress

_DROP_STEPS = 40_000_000  # shared among the attempts to drop a feature
_WIDEN_STEPS = 8_000_000  # shared among the features that are left, for each round
_ROUNDS = 6  # of widening one feature, each after a counterexample or a proof too hard
_TRIES = 3  # of the adversary, per rival


@dataclass(frozen=True, repr=False)
class Reason(Rule):
    """A rule round one row: the forest is proven to give `prediction` on all of `region`.

    It is short, but not proven shortest. `ranking` lists its features, first the one without whose
    condition the adversary turned the vote furthest. `rounded` is the part of `region` that is
    printed: it holds the row, and its bounds have few digits. `stopped` names the limit that cut
    the search short, and so may have left the reason longer. `about` says which forest is meant.
    """

    ranking: tuple[int, ...] = field(default=(), compare=False)
    rounded: Region | None = field(default=None, compare=False)
    stopped: Literal["time", "cancelled"] | None = field(default=None, compare=False)
    about: Claim | None = field(default=None, compare=False)

    @property
    def ranges(self) -> dict[str, Any]:
        """The features that matter, the most first, as `within` takes them."""
        ranges, names = super().ranges, self.region.domain.names
        return {names[index]: ranges[names[index]] for index in self.ranking} or ranges


class Reasons(Answers[Reason | None]):
    """A `Reason` for each row, or None for one that a stopped run did not reach."""

    to_frame = Attached[Callable[[], pd.DataFrame]]()
    __repr__ = Attached[Callable[[], str]]()
    __str__ = Attached[Callable[[], str]]()
    _repr_html_ = Attached[Callable[[], str]]()


class Grounds(NamedTuple):
    """A reason as a worker sends it: the class index, and the ranked features' spans."""

    label: int
    spans: dict[int, Span]
    stopped: Literal["time", "cancelled"] | None = None

    def reason(
        self, forest: Forest, row: np.ndarray, scales: tuple[Scale, ...], about: Claim | None = None
    ) -> Reason:
        """`about` is the forest's claim, for a caller with many rows that has it already."""
        region = whole = _whole_for(forest, row)
        for index, span in self.spans.items():
            region = region.with_span(index, span)
        rounded = with_short_bounds(region, whole, row[None], scales)
        narrowed = set(region.narrowed)  # every value meets the other conditions
        ranking = tuple(index for index in self.spans if index in narrowed)
        about = about or Claim.about(forest)
        return Reason(forest.classes[self.label], region, ranking, rounded, self.stopped, about)


class Reasoner:
    """A forest made ready for the reasons of many rows, one at a time."""

    def __init__(self, forest: Forest) -> None:
        self.forest, self.prover = forest, Prover(forest)
        self.levels = Levels(forest, Region.whole(forest.domain))

    def __call__(self, row: np.ndarray, budget: Budget) -> Grounds:
        """Start where no tree changes its leaf, and grow that region while the proof holds."""
        growth = _Growth(self, row, budget)
        order = sorted(growth.features, key=lambda index: growth.weight[index])
        dropping = budget.part(0.6)
        for index in order:
            growth.drop(index, _DROP_STEPS // len(order), dropping)
        left = sorted(growth.features, key=lambda index: -growth.weight[index])
        widening = budget.part(0.9)
        for index in left:
            if not np.isnan(row[index]):
                growth.widen(index, _WIDEN_STEPS // len(left), widening)
        ranking = sorted(growth.features, key=lambda index: growth.rank(index, budget))
        spans = {index: growth.region.spans[index] for index in ranking}
        if not growth.cut_short:
            return Grounds(growth.label, spans)
        return Grounds(growth.label, spans, "cancelled" if budget.cancelled else "time")


def find_reason(
    forest: Forest,
    row: np.ndarray,
    scales: tuple[Scale, ...],
    time_limit: float,
    progress: Callable[[Progress], object] | None = None,
) -> Reason:
    """The reason for one encoded row."""
    budget = Budget(time_limit, progress=progress)
    return Reasoner(forest)(row, budget).reason(forest, row, scales)


def _whole_for(forest: Forest, row: np.ndarray) -> Region:
    missing = np.flatnonzero(np.isnan(row) & ~forest.domain.missing).tolist()
    return Region.whole(forest.domain.changed(missing, missing=True) if missing else forest.domain)


class _Growth:
    """A proven region round a row. It is kept both as a `mask` of levels and as a `region`."""

    def __init__(self, reasoner: Reasoner, row: np.ndarray, budget: Budget) -> None:
        forest, levels = reasoner.forest, reasoner.levels
        self._prover, self._levels = reasoner.prover, levels
        self._row = levels.of_rows(row[None])[0]
        self.label, self.weight = int(forest.decide(row[None])[0]), np.zeros(len(row))
        self.cut_short = False  # whether a limit ended an attempt to drop or widen a condition
        whole = _whole_for(forest, row)
        self._whole, self._swarm = levels.mask(whole), Swarm.of(levels.trees, 1, 0)
        self._swarm.mask[:], self._swarm.at[0] = self._whole, self._row
        self._swarm.points["label"] = self.label
        budget.run(enclose, self._swarm, levels.trees, self.weight)
        self.mask = self._swarm.mask.copy()
        self.region = Region(whole.domain, levels.region(self.mask).spans)
        # Only a sure loss is an objection. The prover settles what is near a tie.
        scoring, self._noise = forest.scoring, 1e-10 * forest.magnitude
        loses_tie = (self.label > np.arange(len(scoring.base))) != scoring.last_wins
        sure = -scoring.tolerance - self._noise
        self._bar = np.where(loses_tie & (scoring.tolerance == 0), self._noise, sure)

    @property
    def features(self) -> list[int]:
        narrower = np.logical_or.reduceat(self.mask != self._whole, self._levels.start[:-1])
        return np.flatnonzero(narrower).tolist()

    def drop(self, index: int, steps: int, budget: Budget) -> None:
        if not self._out_of_time(budget):
            self._open(index)
            if self._oppose(index, self._bar, budget) >= 0:
                self._adopt(index, steps, budget)

    def widen(self, index: int, steps: int, budget: Budget) -> None:
        part = self._levels.parts[index]
        trial, proven = self._open(index), self.mask[part].copy()
        trial[-1] = False
        for _ in range(_ROUNDS):
            self._oppose(index, self._bar, budget, gives_way=True)
            trial |= proven
            if self._out_of_time(budget) or (trial == proven).all():
                return
            outcome = self._adopt(index, steps, budget)
            if outcome.holds:
                return
            if outcome.cell is None:
                self._halve(index, trial, proven)
            else:
                self._leave_out(index, trial, self._levels.mask(outcome.cell)[part])

    def rank(self, index: int, budget: Budget) -> tuple[float, float]:
        """Least for the condition that matters most. Out of time, the paths' weights decide."""
        self._open(index)
        far_below = np.full(len(self._bar), -4 * self._prover.forest.magnitude)
        return self._oppose(index, far_below, budget), -self.weight[index]

    def _out_of_time(self, budget: Budget) -> bool:
        spent = budget.spent()
        self.cut_short |= spent
        return spent

    def _open(self, index: int) -> np.ndarray:
        """Put the region on trial with one feature free. Returns that feature's levels."""
        part, trial = self._levels.parts[index], self._swarm.mask
        trial[:] = self.mask
        trial[part] = self._whole[part]
        return trial[part]

    def _oppose(
        self, index: int, bar: np.ndarray, budget: Budget, gives_way: bool = False
    ) -> float:
        hearing = Hearing(self._row, index, bar, gives_way, _TRIES, self._noise, budget.stop)
        return budget.run(oppose, hearing, self._swarm, self._levels.trees)

    def _adopt(self, index: int, steps: int, budget: Budget) -> Outcome:
        """Take over the region on trial, if the decision is proven on it."""
        wider = self.region.with_span(index, self._levels.span(index, self._swarm.mask))
        outcome = self._prover.check_region(wider, self.label, budget, steps)
        if outcome.holds:
            self.region, self.mask = wider, self._swarm.mask.copy()
        elif outcome.holds is None:
            self._out_of_time(budget)
        return outcome

    def _leave_out(self, index: int, trial: np.ndarray, failing: np.ndarray) -> None:
        at, own = np.flatnonzero(failing), self._row[index] - self._levels.start[index]
        if self._levels.trees.is_category[index]:
            trial[at] = False
        else:
            trial[slice(at[0], None) if at[0] > own else slice(at[-1] + 1)] = False

    def _halve(self, index: int, trial: np.ndarray, proven: np.ndarray) -> None:
        """Give up the outer half of what is on trial on each side of the row."""
        added, own = np.flatnonzero(trial & ~proven), self._row[index] - self._levels.start[index]
        for side in (added[added < own][::-1], added[added > own]):
            trial[side[len(side) // 2 :]] = False
