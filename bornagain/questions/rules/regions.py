"""Make one rule: peel a region, prove it, and widen it again. Regions here are masks of levels."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from bornagain.model.region import Region
from bornagain.model.verdict import Verdict
from bornagain.proof.adversary import Adversary
from bornagain.proof.levels import Levels
from bornagain.proof.prover import Prover
from bornagain.questions.rules.peeling import SETTINGS, PeelingState, peel
from bornagain.runtime.budget import Budget

_POINTS = 4
_TRIES = 6  # fresh starts of the adversary that must all find nothing
_CUT_COST = 0.004  # for any cut, as the log of a share of the rows
_PROOF_STEPS = 20_000_000
_TIDYING_STEPS = 150_000_000  # for all bounds of a rule; after that, each gets a few
_REPAIRS = 24  # of one region
_EASIER = 0.92  # after a proof that is too hard, the next region has at most this share of its rows
_WIDENING_PROOFS = 4
_CAUTION = 0.02  # of the largest possible score: the first margin after a proof is too hard


@dataclass(frozen=True, eq=False)
class RuleTarget:
    """The class of a rule, the rows (as levels) that it should cover, and the settings."""

    label: int
    rows: np.ndarray
    least_rows: int = 0  # a region that covers fewer is of no use
    core: np.ndarray | None = None  # levels that must stay inside
    core_holds: bool = False
    feature_cost: float = 0.1  # for a new feature, as the log of a share of the rows
    feature_weight: np.ndarray | None = None  # per feature: a factor on the score of cutting it
    caution: float = 0.0  # a lead up to this counts as a failure


class PreparedForest:
    """What all regions inside `within` share. They test at most `max_features` other features.

    Several threads may use it at once.
    """

    def __init__(self, prover: Prover, levels: Levels, within: Region, max_features: int) -> None:
        self.forest, self.levels = prover.forest, levels
        self.whole = levels.mask(within)
        self.given = np.isin(range(len(within.spans)), within.narrowed)
        self.max_features = max_features + len(within.narrowed)
        self._first_prover, self._idle_provers = prover, [prover]

    @contextmanager
    def prover(self) -> Iterator[Prover]:
        """A prover that no other thread is using."""
        try:
            prover = self._idle_provers.pop()
        except IndexError:
            prover = self._first_prover.copy()
        yield prover
        self._idle_provers.append(prover)

    def features(self, mask: np.ndarray) -> np.ndarray:
        """The features on which a region is narrower than the whole."""
        return np.flatnonzero(np.logical_or.reduceat(mask != self.whole, self.levels.start[:-1]))

    def covers(self, mask: np.ndarray, rows: np.ndarray) -> np.ndarray:
        inside = np.ones(len(rows), bool)
        for index in self.features(mask):
            inside &= mask[rows[:, index]]
        return inside

    def freed(self, mask: np.ndarray, *parts: slice) -> np.ndarray:
        mask = mask.copy()
        for part in parts:
            mask[part] = self.whole[part]
        return mask


class RegionBuilder:
    """Makes regions on one thread. What it returns depends only on its seed and its calls.

    `rows_undecided` is the most rows of a target in a region whose proof was too hard.
    """

    def __init__(
        self, prepared: PreparedForest, random: np.random.Generator, budget: Budget
    ) -> None:
        self.prepared, self.budget = prepared, budget
        self.forest, self.levels = prepared.forest, prepared.levels
        self._adversary = Adversary.of(self.levels.trees, _POINTS, int(random.integers(2**30)))
        first, missing = self.levels.start[:-1], self.levels.start[1:] - 1
        self._adversary.at[:] = random.integers(first, missing, self._adversary.at.shape)
        self._adversary.points["rival"] = random.integers(
            len(self.forest.scoring.base), size=_POINTS
        )
        self._noise = 1e-10 * self.forest.magnitude
        self._n_refuted = self._steps = self.rows_undecided = 0

    def peeled(self, mask: np.ndarray, target: RuleTarget) -> np.ndarray | None:
        """A part of a region in which the adversary finds no other class."""
        if len(self.forest.classes) == 1:
            return mask
        if self.budget.spent():
            return None
        self._adversary.mask[:] = mask
        done = self.budget.run(
            peel, self._peeling(mask, target), self._adversary, self.levels.trees
        )
        return self._adversary.mask.copy() if done else None

    def proven(self, mask: np.ndarray, target: RuleTarget) -> np.ndarray | None:
        """A proven part of a region. A counterexample, or a hard proof, makes it smaller."""
        too_many = math.inf  # rows: as many were too hard to prove
        for _ in range(_REPAIRS):
            if (peeled := self.peeled(mask, target)) is None:
                return None
            mask, n_rows = peeled, self.prepared.covers(peeled, target.rows).sum()
            verdict = Verdict.UNDECIDED
            if n_rows < too_many:
                verdict = self._check(mask, target.label, _PROOF_STEPS)
            if verdict is Verdict.PROVEN:
                return mask
            if verdict is Verdict.UNDECIDED:
                self.rows_undecided = max(self.rows_undecided, int(n_rows))
                too_many = _EASIER * n_rows if n_rows < too_many else too_many
                target = replace(
                    target, caution=1.4 * target.caution or _CAUTION * self.forest.magnitude
                )
        return None

    def widened(self, mask: np.ndarray, target: RuleTarget, prove: bool = False) -> np.ndarray:
        """Open each feature again, first those that alone keep most rows out.

        The adversary says how far. A proof of each step is slow, so with `prove` only steps that
        gain rows are taken.
        """
        features = self.prepared.features(mask)
        outside = ~mask[target.rows[:, features]]
        kept_out = outside[outside.sum(axis=1) == 1].sum(axis=0)
        last_step = self._steps + _PROOF_STEPS
        for place in np.argsort(-kept_out, kind="stable"):
            if self._steps > last_step:
                break
            opened = self.prepared.freed(mask, self.levels.parts[features[place]])
            keeping = RuleTarget(target.label, target.rows[:0], core=mask, core_holds=True)
            wider = self.peeled(opened, keeping)
            if prove:
                wider = self._proven_gain(wider, keeping, target.rows)
            mask = mask if wider is None else wider
        return mask

    def _proven_gain(
        self, wider: np.ndarray | None, keeping: RuleTarget, rows: np.ndarray
    ) -> np.ndarray | None:
        """A region between the core and `wider` that covers more rows, if one is soon proven."""
        assert keeping.core is not None
        before = self.prepared.covers(keeping.core, rows).sum()
        for _ in range(_WIDENING_PROOFS):
            if wider is None or self.prepared.covers(wider, rows).sum() == before:
                break
            verdict = self._check(wider, keeping.label, _PROOF_STEPS // 4)
            if verdict is not Verdict.REFUTED:
                return wider if verdict is Verdict.PROVEN else None
            wider = self.peeled(wider, keeping)
        return None

    def tidied(self, mask: np.ndarray, label: int) -> np.ndarray:
        """A proven region without each bound that the proof can do without."""
        last_step = self._steps + _TIDYING_STEPS
        for index in self.prepared.features(mask):
            for wider in self._without_a_bound(index, mask):
                steps = max((last_step - self._steps) // 3, _PROOF_STEPS // 10)
                if (wider & ~mask).any() and self._holds_whole(wider | mask, label, steps):
                    mask = wider | mask
        return mask

    def _holds_whole(self, mask: np.ndarray, label: int, steps: int) -> bool:
        """Whether a region is proven as it is. The adversary tries first, and ignores ties."""
        no_rows = np.empty((0, len(self.prepared.given)), np.int32)
        lenient = -2 * (self.forest.scoring.tolerance + self._noise)
        unopposed = (
            self.peeled(mask, RuleTarget(label, no_rows, core=mask, caution=lenient)) is not None
        )
        return unopposed and self._check(mask, label, steps) is Verdict.PROVEN

    def _without_a_bound(self, index: int, mask: np.ndarray) -> Iterator[np.ndarray]:
        part = self.levels.parts[index]
        yield self.prepared.freed(mask, part)
        held = part.start + np.flatnonzero(mask[part][:-1])
        if len(held) and not self.levels.trees.is_category[index]:
            yield self.prepared.freed(mask, slice(part.start, held[0]))
            yield self.prepared.freed(mask, slice(held[-1], part.stop - 1))

    def _check(self, mask: np.ndarray, label: int, steps: int) -> Verdict:
        """Ask the prover. A counterexample becomes one of the adversary's points."""
        with self.prepared.prover() as prover:
            outcome = prover.check_region(self.levels.region(mask), label, self.budget, steps)
        self._steps += outcome.steps
        if outcome.cell is not None:
            row, point = outcome.cell.example()[None], self._n_refuted % len(self._adversary.points)
            self._adversary.at[point] = self.levels.of_rows(row)[0]
            self._adversary.points["rival"][point] = self.forest.decide(row)[0]
            self._n_refuted += 1
        return outcome.verdict

    def _peeling(self, mask: np.ndarray, target: RuleTarget) -> PeelingState:
        scoring, noise = self.forest.scoring, self._noise
        wins_tie = (target.label > np.arange(len(scoring.base))) == scoring.last_wins
        min_lead = np.where(wins_tie & (scoring.tolerance == 0), -noise, scoring.tolerance + noise)
        settings = np.zeros(1, SETTINGS)
        settings["label"], settings["max_features"] = target.label, self.prepared.max_features
        settings["least_rows"], settings["n_tries"] = target.least_rows, _TRIES
        settings["core_holds"] = target.core_holds
        settings["feature_cost"], settings["cut_cost"], settings["noise"] = (
            target.feature_cost,
            _CUT_COST,
            noise,
        )
        used = self.prepared.given.copy()
        used[self.prepared.features(mask)] = True
        n_points, widest = len(self._adversary.points), len(self._adversary.listed)
        return PeelingState(
            settings,
            min_lead + target.caution,
            np.zeros(len(mask), bool) if target.core is None else target.core,
            used,
            np.ones(len(used)) if target.feature_weight is None else target.feature_weight,
            np.require(target.rows, requirements="C"),
            inside=np.empty(len(target.rows), np.int64),
            counts=np.empty(len(mask), np.int64),
            order=np.empty(widest, np.int64),
            score=np.empty(widest),
            failing=np.empty(n_points, np.int64),
            least=np.empty(n_points),
            stop=self.budget.stop,
        )
