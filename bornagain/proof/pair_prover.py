"""The prover for two forests on one domain: is there a row on which they give two classes?"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from typing import Self

import numpy as np

from bornagain.model.arithmetic import EXACT_SCALE, Arithmetic
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import ONE_LEAF
from bornagain.model.region import Region, Span
from bornagain.model.verdict import Verdict
from bornagain.proof.adversary import Adversary
from bornagain.proof.box import Box
from bornagain.proof.branch_and_bound import FULL, PROVEN, REFUTED, SearchState
from bornagain.proof.differences import Gains
from bornagain.proof.levels import Levels
from bornagain.proof.pair_adversary import descend_pair
from bornagain.proof.pair_search import TOO_DEEP, Bounds, check_pair
from bornagain.proof.prover import Outcome, Prover
from bornagain.proof.restricted_forest import WORK, RestrictedForest
from bornagain.runtime.budget import Budget
from bornagain.runtime.threads import Job, Threads

_FIRST_STEPS = 300_000
_GROWTH = 4  # of the steps, per round
_MOST_DESCENTS = 256  # per round and disagreement; they double from 2
_DIFFERENCE_NODES = 2**20
_QUEUED_PER_THREAD = 4
_STACK_GROWTH = 8  # a thread is used only if there is memory for its stacks to grow so much
_BEYOND_ANY_LEAD = 2**60
_NOISE = 1e-9  # of the forests' magnitude


@dataclass(frozen=True, eq=False)
class Disagreement:
    """The first forest gives `classes[0]` and the second `classes[1]`, on a row of `region`.

    Each class is an index among its own forest's. `differs` is false for the pairs of trees that
    are known to give the same scores to the same classes on every row of the region.
    """

    region: Region
    classes: tuple[int, int]
    differs: np.ndarray


def add_alike(first: Forest, second: Forest) -> bool:
    """Whether two forests decide alike wherever their trees give the same scores."""
    return (first.classes, first.arithmetic) == (second.classes, second.arithmetic)


class PairProver(Prover):
    """Two forests whose trees are paired by position, searched inside `within`."""

    def __init__(self, first: Forest, second: Forest, within: Region) -> None:
        self.sides, self.within = (first, second), within
        self._size = max(first.n_trees, second.n_trees)
        super().__init__(_joined(first, second, self._size))
        self._terms, width = self.forest.scoring.terms, len(self.forest.classes)
        if first.arithmetic.voters or second.arithmetic.voters:  # weights may round two alike
            self._terms = np.vstack(
                [_widened(f.scoring.terms, width, self._size - f.n_trees) for f in self.sides]
            )
        n_bounds = 1 + len(first.classes) + len(second.classes)
        self._roots = np.empty((2**6, n_bounds * self._size), np.int32)
        self._levels = cache(partial(Levels, self.forest, within))
        self._most_nodes = _DIFFERENCE_NODES

    def find(self, disagreements: Iterable[Disagreement], budget: Budget) -> Outcome:
        """Prove that none of the disagreements happens, or find a cell in which one does.

        Each round allows more steps, so that a hard proof cannot delay an easy counterexample.
        Threads share a round's disagreements, and the first in their order to happen is returned.
        """
        self._most_nodes = min(_DIFFERENCE_NODES, budget.memory // 2**10)
        most_threads = max(1, budget.memory // (_STACK_GROWTH * self.stack_bytes))
        idle = [self]
        for turn in count():
            still_open, can_go_on = [], False
            with Threads(budget, most_threads) as threads:
                idle = [*idle, *(self.copy() for _ in range(len(idle), threads.count))]
                for disagreement, outcome in self._round(disagreements, turn, idle, threads):
                    if outcome.verdict is Verdict.REFUTED:
                        return outcome
                    if outcome.verdict is Verdict.UNDECIDED:
                        if budget.spent():
                            return Outcome(Verdict.UNDECIDED)
                        still_open.append(disagreement)
                        can_go_on |= outcome.steps >= _steps(turn)  # else it ran out of memory
            if not still_open or not (can_go_on or threads.count > 1):
                break
            if not can_go_on:
                most_threads, idle = 1, [self]  # which has all of the memory
            disagreements = still_open
        return Outcome(Verdict.UNDECIDED if still_open else Verdict.PROVEN)

    def _round(
        self, disagreements: Iterable[Disagreement], turn: int, idle: list[Self], threads: Threads
    ) -> Iterator[tuple[Disagreement, Outcome]]:
        """Each disagreement with its outcome, in their order. `idle` has a prover per thread."""

        def settle(place: int, disagreement: Disagreement, budget: Budget) -> Outcome:
            if budget.spent():
                return Outcome(Verdict.UNDECIDED)
            prover = idle.pop()
            try:
                outcome = prover.check_disagreement(disagreement, budget, _steps(turn))
            finally:
                idle.append(prover)
            if outcome.verdict is not Verdict.UNDECIDED:
                return outcome
            random = np.random.default_rng([turn, place])
            cells = self._descents(disagreement, min(2 << turn, _MOST_DESCENTS), random, budget)
            return next((Outcome(Verdict.REFUTED, cell) for cell in cells), outcome)

        queued: deque[tuple[Disagreement, Job[Outcome]]] = deque()
        for place, disagreement in enumerate(disagreements):
            queued.append((disagreement, threads.submit(partial(settle, place, disagreement))))
            if len(queued) >= _QUEUED_PER_THREAD * threads.count:
                first, job = queued.popleft()
                yield first, job.result()
        yield from ((each, job.result()) for each, job in queued)

    def check_disagreement(self, disagreement: Disagreement, budget: Budget, steps: int) -> Outcome:
        """PROVEN if the disagreement never happens."""
        joint, (first, second) = self.forest, self.sides
        leaves, totals = np.empty(self._size, np.int32), np.empty(len(joint.classes))
        while True:
            work = np.zeros(1, WORK)
            work["steps_left"] = steps
            box = Box.of(disagreement.region, joint.flat.sets.shape[1])
            outcome = budget.run(
                check_pair,
                *self._bounds(disagreement, budget),
                SearchState(
                    self._roots, self._first_split, self._base, 0, leaves, totals, budget.stop
                ),
                RestrictedForest(
                    self._nodes,
                    work,
                    self._split_of,
                    self._mark,
                    self._points,
                    self._terms,
                ),
                self._branching,
                box,
                self._splits,
                joint.flat,
                first.scoring,
                second.scoring,
            )
            in_use = len(self._nodes) if outcome == FULL else 0
            if outcome not in (FULL, TOO_DEEP) or not self._grow(in_use, budget):
                break
        used = steps - int(work["steps_left"][0])
        if outcome == REFUTED:
            return Outcome(Verdict.REFUTED, box.region(disagreement.region), used)
        return Outcome(Verdict.PROVEN if outcome == PROVEN else Verdict.UNDECIDED, None, used)

    def _bounds(self, disagreement: Disagreement, budget: Budget) -> tuple[Bounds, Gains]:
        (first, second), wanted = self.sides, disagreement.classes
        rivals = [(side, rival) for side in (0, 1) for rival in self._rivals(side, wanted[side])]
        slack = np.zeros((len(self._roots), 1 + len(rivals)), np.int64)
        slack[0, 1:] = [self._slack(side, rival, wanted[side]) for side, rival in rivals]
        # The gain is the sum of two leads: in each forest, that of the other one's class.
        a, b = first.classes[wanted[0]], second.classes[wanted[1]]
        classes, differs, penalty = np.zeros((2, 2), np.int64), np.zeros(self._size, bool), 0
        if b in first.classes and a in second.classes:
            classes[:] = [[side.classes.index(label) for label in (a, b)] for side in self.sides]
            both = self._slack(0, classes[0, 1], wanted[0])
            both += self._slack(1, classes[1, 0], wanted[1])
            differs, slack[0, 0] = disagreement.differs.copy(), both
            if add_alike(first, second) and 0 <= both * self._size < _BEYOND_ANY_LEAD:
                slack[0, 0], penalty = -1, both + 1
        sides, rival = np.array([(0, 0), *rivals], np.int64).T.copy()
        n_trees = np.array([first.n_trees, second.n_trees])
        return (
            Bounds(sides, rival, slack, np.array(wanted, np.int64), n_trees, differs),
            Gains(classes, penalty, self._most_nodes, budget.stop),
        )

    def _rivals(self, side: int, label: int) -> list[int]:
        """A forest with one class is its own rival, so that its leaves are still followed."""
        return [other for other in range(len(self.sides[side].classes)) if other != label] or [0]

    def _slack(self, side: int, rival: int, label: int) -> int:
        """A rival whose trees lead `label` by more than this rules that class out."""
        forest = self.sides[side]
        scoring = forest.scoring
        if rival == label:
            return 0
        ahead = round(scoring.base[rival] * self._scale) - round(scoring.base[label] * self._scale)
        if scoring.tolerance == 0 and self._scale >= EXACT_SCALE:
            return -int((rival > label) == scoring.last_wins) - ahead
        # The unit may be coarse for the smaller forest, so its own rounding is added.
        tolerance = math.ceil(min(scoring.tolerance * self._scale, _BEYOND_ANY_LEAD))
        return int(tolerance + forest.n_trees + 2 - ahead)

    def _descents(
        self,
        disagreement: Disagreement,
        n_descents: int,
        random: np.random.Generator,
        budget: Budget,
    ) -> Iterator[Region]:
        """The cells with this disagreement that the adversary reaches from random rows."""
        levels = self._levels()
        mask, arguments = levels.mask(disagreement.region), []
        for side, label in enumerate(disagreement.classes):
            roots = levels.trees.roots[side * self._size : (side + 1) * self._size]
            trees = levels.trees._replace(roots=roots, base=self.sides[side].scoring.base)
            adversary = Adversary.of(trees, len(rivals := self._rivals(side, label)), 0)
            adversary.points["label"], adversary.points["rival"], adversary.mask[:] = (
                rivals,
                label,
                mask,
            )
            arguments += [adversary, trees]
        choices = [part.start + np.flatnonzero(mask[part]) for part in levels.parts]
        sizes, noise = np.array(list(map(len, choices))), _NOISE * self.forest.magnitude
        for _ in range(n_descents):
            places = random.integers(sizes)
            row = np.array([each[at] for each, at in zip(choices, places, strict=True)])
            order = random.permutation(np.flatnonzero(sizes > 1))
            budget.run(descend_pair, *arguments, row, order, noise, budget.stop)
            cell = _meet(
                levels.region(np.bincount(row, minlength=len(mask)) > 0), disagreement.region
            )
            example = cell.example()[None]
            if tuple(side.decide(example)[0] for side in self.sides) == disagreement.classes:
                yield cell
            if budget.spent():
                return


def _steps(turn: int) -> int:
    return int(min(_FIRST_STEPS * _GROWTH**turn, 2**60))


def _meet(cell: Region, region: Region) -> Region:
    """The part of a cell that lies in a region which touches it."""
    for index, (span, limit) in enumerate(zip(cell.spans, region.spans, strict=True)):
        if span.codes is None and span.has_values:
            low, high = max(span.low, limit.low), min(span.high, limit.high)
            cell = cell.with_span(index, Span(low, high))
    return cell


def _widened(scores: np.ndarray, width: int, n_more: int = 0) -> np.ndarray:
    return np.pad(scores, ((0, n_more), (0, width - scores.shape[1])))


def _joined(first: Forest, second: Forest, size: int) -> Forest:
    """The trees of both, each side padded to `size` with trees that add nothing."""
    width = max(len(first.classes), len(second.classes))
    members: list[Member] = []
    for forest in (first, second):
        scores = np.split(_widened(forest.scoring.scores, width), forest.flat.roots[1:])
        members += map(Member, (member.nodes for member in forest.members), scores)
        members += [Member(ONE_LEAF, np.zeros((1, width)))] * (size - forest.n_trees)
    # Its starting score only makes the fixed point coarse enough for either forest's.
    base = max(float(np.abs(forest.scoring.base).max()) for forest in (first, second))
    classes, routes = tuple(range(width)), first.routes_missing
    return Forest(
        first.domain, classes, tuple(members), "boosted", routes, Arithmetic((base,) * width)
    )
