"""A proven reason for one decision: ranges around the row, inside which it cannot change.

To widen one feature, its range is opened fully, and then shrunk to exclude each counterexample. Say
that the row is at level 2, and that a point's lead along the feature is (4, -1, 3, 2, -5, 6). The
levels 1 and 4 fail, and a range has no gaps, so 2 and 3 are left to prove.
"""

from typing import NamedTuple

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim
from bornagain.model.nodes import LEAF
from bornagain.model.region import Region, Span
from bornagain.model.rules import Reason
from bornagain.model.splits import has_code
from bornagain.model.verdict import StopReason, Verdict
from bornagain.proof.adversary import Adversary, any_level, descend, find_ends, settle
from bornagain.proof.levels import LevelForest, Levels
from bornagain.proof.prover import Outcome, Prover
from bornagain.questions.rules.bounds import with_short_bounds
from bornagain.questions.scales import Scale
from bornagain.runtime.budget import Budget, checkpoint
from bornagain.runtime.jit import i64, inner, kernel
from bornagain.runtime.reference import ref

_DROP_STEPS = 40_000_000  # shared among the attempts to drop a feature
_WIDEN_STEPS = 8_000_000  # shared among the features that are left, for each round
_ROUNDS = 6  # of widening one feature, each after a counterexample or a proof too hard
_TRIES = 3  # of the adversary, per rival

_DEPTH_DECAY = 0.7  # a test weighs this much of the one above it


class RawReason(NamedTuple):
    """A reason as a worker sends it: the class index, and the ranked features' spans."""

    label: int
    spans: dict[int, Span]
    stopped: StopReason | None = None

    def reason(
        self, forest: Forest, row: np.ndarray, scales: tuple[Scale, ...], about: Claim
    ) -> Reason:
        """`about` is the forest's claim after the final check."""
        region = whole = _whole_for(forest, row)
        for index, span in self.spans.items():
            region = region.with_span(index, span)
        rounded = with_short_bounds(region, whole, row[None], scales)
        narrowed = set(region.narrowed)  # every value meets the other conditions
        ranking = tuple(index for index in self.spans if index in narrowed)
        return Reason(forest.classes[self.label], region, ranking, rounded, self.stopped, about)


class ReasonFinder:
    """A forest that is prepared once to find the reasons of many rows, one at a time."""

    def __init__(self, forest: Forest) -> None:
        self.forest, self.prover = forest, Prover(forest)
        checkpoint()
        self.levels = Levels(forest, Region.whole(forest.domain))

    def __call__(self, row: np.ndarray, budget: Budget) -> RawReason:
        """Start where no tree changes its leaf, and grow that region while the proof holds."""
        growing = _GrowingRegion(self, row, budget)
        order = sorted(growing.features, key=lambda index: growing.weight[index])
        dropping = budget.part(0.6)
        for index in order:
            growing.drop(index, _DROP_STEPS // len(order), dropping)
        left = sorted(growing.features, key=lambda index: -growing.weight[index])
        widening = budget.part(0.9)
        for index in left:
            if not np.isnan(row[index]):
                growing.widen(index, _WIDEN_STEPS // len(left), widening)
        ranking = sorted(growing.features, key=lambda index: growing.rank(index, budget))
        spans = {index: growing.region.spans[index] for index in ranking}
        if not growing.cut_short:
            return RawReason(growing.label, spans)
        return RawReason(growing.label, spans, budget.stopped_by or "time")


def _whole_for(forest: Forest, row: np.ndarray) -> Region:
    missing = np.flatnonzero(np.isnan(row) & ~forest.domain.missing).tolist()
    return Region.whole(forest.domain.changed(missing, missing=True) if missing else forest.domain)


class _GrowingRegion:
    """A proven region around a row. It is kept both as a `mask` of levels and as a `region`."""

    def __init__(self, finder: ReasonFinder, row: np.ndarray, budget: Budget) -> None:
        forest, levels = finder.forest, finder.levels
        self._prover, self._levels = finder.prover, levels
        self._row = levels.of_rows(row[None])[0]
        self.label, self.weight = int(forest.decide(row[None])[0]), np.zeros(len(row))
        self.cut_short = False  # whether a limit ended an attempt to drop or widen a condition
        whole = _whole_for(forest, row)
        self._whole, self._adversary = levels.mask(whole), Adversary.of(levels.trees, 1, 0)
        self._adversary.mask[:], self._adversary.at[0] = self._whole, self._row
        self._adversary.points["label"] = self.label
        budget.run(enclose, self._adversary, levels.trees, self.weight)
        self.mask = self._adversary.mask.copy()
        self.region = Region(whole.domain, levels.region(self.mask).spans)
        # The adversary reports only sure losses. The prover settles what is near a tie.
        scoring, self._noise = forest.scoring, 1e-10 * forest.magnitude
        loses_tie = (self.label > np.arange(len(scoring.base))) != scoring.last_wins
        sure = -scoring.tolerance - self._noise
        self._min_lead = np.where(loses_tie & (scoring.tolerance == 0), self._noise, sure)

    @property
    def features(self) -> list[int]:
        narrower = np.logical_or.reduceat(self.mask != self._whole, self._levels.start[:-1])
        return np.flatnonzero(narrower).tolist()

    def drop(self, index: int, steps: int, budget: Budget) -> None:
        if not self._out_of_time(budget):
            self._open(index)
            if self._run_adversary(index, self._min_lead, budget) >= 0:
                self._adopt(index, steps, budget)

    def widen(self, index: int, steps: int, budget: Budget) -> None:
        part = self._levels.parts[index]
        trial, proven = self._open(index), self.mask[part].copy()
        trial[-1] = False
        for _ in range(_ROUNDS):
            self._run_adversary(index, self._min_lead, budget, shrinks=True)
            trial |= proven
            if self._out_of_time(budget) or (trial == proven).all():
                return
            outcome = self._adopt(index, steps, budget)
            if outcome.verdict is Verdict.PROVEN:
                return
            if outcome.cell is None:
                self._halve(index, trial, proven)
            else:
                self._leave_out(index, trial, self._levels.mask(outcome.cell)[part])

    def rank(self, index: int, budget: Budget) -> tuple[float, float]:
        """A sort key that puts the most important condition first.

        If no time is left for the adversary, the features' weights on the row's paths decide.
        """
        self._open(index)
        far_below = np.full(len(self._min_lead), -4 * self._prover.forest.magnitude)
        return self._run_adversary(index, far_below, budget), -self.weight[index]

    def _out_of_time(self, budget: Budget) -> bool:
        spent = budget.spent()
        self.cut_short |= spent
        return spent

    def _open(self, index: int) -> np.ndarray:
        """Start a trial region in which one feature is free. Returns that feature's levels."""
        part, trial = self._levels.parts[index], self._adversary.mask
        trial[:] = self.mask
        trial[part] = self._whole[part]
        return trial[part]

    def _run_adversary(
        self, index: int, min_lead: np.ndarray, budget: Budget, shrinks: bool = False
    ) -> float:
        state = SearchState(self._row, index, min_lead, shrinks, _TRIES, self._noise, budget.stop)
        return budget.run(find_counterexamples, state, self._adversary, self._levels.trees)

    def _adopt(self, index: int, steps: int, budget: Budget) -> Outcome:
        """Adopt the trial region if the decision is proven on it."""
        wider = self.region.with_span(index, self._levels.span(index, self._adversary.mask))
        outcome = self._prover.check_region(wider, self.label, budget, steps)
        if outcome.verdict is Verdict.PROVEN:
            self.region, self.mask = wider, self._adversary.mask.copy()
        elif outcome.verdict is Verdict.UNDECIDED:
            self._out_of_time(budget)
        return outcome

    def _leave_out(self, index: int, trial: np.ndarray, failing: np.ndarray) -> None:
        at, own = np.flatnonzero(failing), self._row[index] - self._levels.start[index]
        if self._levels.trees.is_category[index]:
            trial[at] = False
        else:
            trial[slice(at[0], None) if at[0] > own else slice(at[-1] + 1)] = False

    def _halve(self, index: int, trial: np.ndarray, proven: np.ndarray) -> None:
        """Give up the outer half of the unproven levels on each side of the row."""
        added, own = np.flatnonzero(trial & ~proven), self._row[index] - self._levels.start[index]
        for side in (added[added < own][::-1], added[added > own]):
            trial[side[len(side) // 2 :]] = False


class SearchState(NamedTuple):
    """The adversary's settings. A counterexample is a point whose lead is below `min_lead`."""

    row: np.ndarray  # the case, as levels
    feature: int  # the one that has been opened
    min_lead: np.ndarray  # per rival
    shrinks: bool  # whether to exclude each counterexample, or else to stop at the first
    n_tries: int  # per rival
    noise: float
    stop: np.ndarray


@kernel
def enclose(adversary: Adversary, trees: LevelForest, weight: np.ndarray) -> None:
    """Narrow the mask to where no tree leaves the first point's leaf, and weigh each feature.

    A tested feature keeps either its missing value or others, so that it reads as one condition.
    """
    settle(ref(adversary), ref(trees), i64(0), i64(-1))
    for feature in range(len(weight)):
        find_ends(ref(adversary), ref(trees), feature)
    for tree in range(len(trees.roots)):
        node, share = i64(trees.roots[tree]), 1.0
        while trees.nodes[node].feature != LEAF:
            fork = trees.nodes[node]
            left, first = adversary.leaves[0, tree] < fork.right, trees.start[fork.feature]
            if fork.cut < 0:
                for code in range(trees.start[fork.feature + 1] - 1 - first):
                    adversary.mask[first + code] &= (
                        has_code(trees.sets, i64(~fork.cut), code) == left
                    )
            elif left:
                adversary.ends[fork.feature, 1] = min(adversary.ends[fork.feature, 1], fork.cut)
            else:
                adversary.ends[fork.feature, 0] = max(adversary.ends[fork.feature, 0], fork.cut)
            weight[fork.feature] += share
            node, share = node + 1 if left else i64(fork.right), _DEPTH_DECAY * share
    for feature in range(len(weight)):
        missing = trees.start[feature + 1] - 1
        if weight[feature]:
            adversary.mask[missing] = adversary.at[0, feature] == missing
            for level in range(trees.start[feature], missing):
                inside = adversary.ends[feature, 0] <= level < adversary.ends[feature, 1]
                adversary.mask[level] &= inside and not adversary.mask[missing]


@inner
def _exclude_failing(
    state: SearchState, adversary: Adversary, trees: LevelForest, min_lead: float
) -> None:
    feature = state.feature
    for step in (-1, 1):
        level, closed = state.row[feature] + step, False
        while adversary.ends[feature, 0] <= level < adversary.ends[feature, 1]:
            fails = adversary.profile[0, level] < min_lead
            closed = fails or (closed and not trees.is_category[feature])
            adversary.mask[level] &= not closed
            level += step
    find_ends(adversary, trees, feature)


@kernel
def find_counterexamples(state: SearchState, adversary: Adversary, trees: LevelForest) -> float:
    """The smallest margin of a lead over its minimum. It is negative after a counterexample.

    The first try against each rival starts at the row, and the others anywhere in the region.
    """
    points, forest, claim = ref(adversary), ref(trees), adversary.points[0]
    for feature in range(len(state.row)):
        find_ends(points, forest, feature)
    least = np.inf
    for attempt in range(state.n_tries * len(state.min_lead)):
        claim.rival = attempt % len(state.min_lead)
        if claim.rival == claim.label:
            continue
        for feature in range(len(state.row)):
            fresh = attempt >= len(state.min_lead)
            level = any_level(points, forest, feature) if fresh else i64(state.row[feature])
            adversary.at[0, feature] = level
        while not state.stop[0]:
            descend(points, forest, i64(0), state.feature, state.noise)
            least = min(least, claim.lead - state.min_lead[claim.rival])
            if claim.lead >= state.min_lead[claim.rival]:
                break
            if not state.shrinks:
                return least
            _exclude_failing(ref(state), points, forest, state.min_lead[claim.rival])
            if adversary.mask[adversary.at[0, state.feature]]:
                break
    return least
