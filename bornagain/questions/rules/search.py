"""The search for a list of rules: fill it greedily, then try repeatedly to improve one rule.

An attempt starts from the whole region, or from a rule with some features set free. It peels with
random weights on the features, and the result is proven only if it covers enough rows. As in
simulated annealing, a slightly worse list is sometimes accepted, which lets neighbouring rules
exchange rows. The best list so far is kept separately.

Most attempts fail and change nothing, so several are planned ahead and made on threads. Each has
its own seed, and they are recorded in the order in which they were planned. How far ahead they are
planned does not depend on the number of threads, and so neither does the result.
"""

from collections import Counter, deque
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from bornagain.model.forest import Forest
from bornagain.questions.rules.regions import PreparedForest, RegionBuilder, RuleTarget
from bornagain.runtime.budget import Budget
from bornagain.runtime.threads import Job, Threads

# Attempts that are planned ahead. There are few while the list grows, since they soon get outdated.
_LEAST_AHEAD, _MOST_AHEAD = 3, 12
_FILLING_PEELS = 3
_FAILURES_TO_FILL = 4  # after so many in a row, attempts to add a rule become rarer
_TRIES_PER_CLASS = 60  # to give a class its first rule
_POOL = 400  # proven regions that are kept, to be tried again with later lists
_PATIENCE = 1000  # attempts without a notably better list
_NOTABLE = 0.0005  # of the rows
_ALMOST_NOTHING = 0.03  # of the rows
_EARLY_ATTEMPTS = 100  # during these, a list that covers a tenth of that may still grow severalfold
_SLOW_GAIN = 0.01  # of the rows, over the later half of the attempts
_FRESH = 0.35  # the share of attempts that start from the whole region
_MOST_ROWS = 20_000  # that steer one peeling
_WEIGHT_SPREAD = 0.6  # the standard deviation of the log of a feature's weight
_FEATURE_COSTS = (0.005, 0.8)
_ALLOWED_LOSS = 0.0015  # the mean share of the covered rows that an exchange may lose
_PROMISING = 0.85  # of the rows needed; widening may bring the rest


class AnsweredRows(NamedTuple):
    """Encoded rows, each with the forest's class and that class's lead over the next best."""

    rows: np.ndarray
    labels: np.ndarray
    leads: np.ndarray

    @classmethod
    def of(cls, forest: Forest, rows: np.ndarray) -> "AnsweredRows":
        labels, totals = forest.evaluate(rows)
        return cls(rows, labels, np.ptp(np.sort(totals, axis=1)[:, -2:], axis=1))

    def only(self, which: np.ndarray) -> "AnsweredRows":
        return AnsweredRows(*(each[which] for each in self))


@dataclass(frozen=True, eq=False)
class Candidate:
    """A proven region, as a mask of levels, with a bit for each row that it covers."""

    label: int
    mask: np.ndarray
    bits: np.ndarray

    @classmethod
    def of(cls, label: int, mask: np.ndarray, covers: np.ndarray) -> "Candidate":
        return cls(label, mask, _packed(covers))


@dataclass(frozen=True, eq=False)
class Cover:
    """Some regions, each of which covers a row that no other does."""

    n_rows: int
    chosen: tuple[Candidate, ...] = ()

    @cached_property
    def labels(self) -> set[int]:
        return {candidate.label for candidate in self.chosen}

    @cached_property
    def n_covered(self) -> int:
        return int(_count(self._tally[0]))

    @property
    def score(self) -> tuple[int, int, int]:
        """Greater is better: classes come first, then rows, then a shorter list."""
        return len(self.labels), self.n_covered, -len(self.chosen)

    @cached_property
    def own_rows(self) -> np.ndarray:
        """For each region, how many rows it alone covers."""
        return _count(self._bits & ~self._tally[1])

    def open_rows(self, without: Candidate | None = None) -> np.ndarray:
        """Which rows are left uncovered, if one region is taken away."""
        covered, twice = self._tally
        bits = ~covered if without is None else ~covered | without.bits & ~twice
        return np.unpackbits(bits.view(np.uint8), count=self.n_rows).view(bool)

    def taking(self, candidate: Candidate, size: int) -> "Cover":
        """Add a region, and drop those that then add nothing, or the weakest beyond `size`."""
        cover = Cover(self.n_rows, (*self.chosen, candidate))
        while len(cover.chosen) > 1:
            labels = [each.label for each in cover.chosen]
            is_only = np.bincount(labels)[labels] == 1
            loss = (cover.own_rows + is_only * self.n_rows)[:-1]
            if loss.min() and len(cover.chosen) <= size:
                break
            leaving = int(loss.argmin())
            cover = Cover(self.n_rows, cover.chosen[:leaving] + cover.chosen[leaving + 1 :])
        return cover if cover.own_rows[-1] else self

    def improved_from(self, pool: list[Candidate]) -> "Cover":
        """Replace each region in turn by the pool's best for its place, where that is better."""
        cover, bits = self, np.array([each.bits for each in pool])
        for leaving in self.chosen:
            if leaving in cover.chosen:
                others = Cover(self.n_rows, tuple(c for c in cover.chosen if c is not leaving))
                entering = pool[_count(bits & ~others._tally[0]).argmax()]
                exchanged = others.taking(entering, len(self.chosen))
                cover = max(cover, exchanged, key=lambda each: each.score)
        return cover

    @cached_property
    def _bits(self) -> np.ndarray:
        words = -(-self.n_rows // 64)
        return np.array([each.bits for each in self.chosen], np.uint64).reshape(-1, words)

    @cached_property
    def _tally(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows covered at least once, and at least twice."""
        so_far = np.bitwise_or.accumulate(self._bits)
        return np.bitwise_or.reduce(self._bits), np.bitwise_or.reduce(so_far[:-1] & self._bits[1:])


def _packed(rows: np.ndarray) -> np.ndarray:
    return np.packbits(np.append(rows, np.zeros(-len(rows) % 64, bool))).view(np.uint64)


def _count(bits: np.ndarray) -> np.ndarray:
    counts: np.ndarray = np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
    return counts


@dataclass(frozen=True, eq=False)
class _Idea:
    """Where an attempt starts."""

    label: int
    start: np.ndarray
    replaces: Candidate | None = None  # the rule that it would replace
    kept_row: int | None = None  # a row that must stay inside
    avoided: int | None = None  # a feature that gets less weight
    peels: int = 1


@dataclass(frozen=True, eq=False)
class _Attempt:
    """An idea for the list `cover`. Its rule has to add `needed` rows to the others."""

    idea: _Idea
    cover: Cover
    needed: float
    allowed_loss: float
    random: np.random.Generator


class _Outcome(NamedTuple):
    candidate: Candidate | None = None
    rows_undecided: float = 0.0  # the most open rows in a region whose proof was too hard


class RuleSearch:
    """The first `n_real` rows of `table` are the user's. Every rule must cover one of those."""

    def __init__(
        self, prepared: PreparedForest, table: AnsweredRows, n_real: int, max_rules: int, seed: int
    ) -> None:
        rows, self._labels, self._leads = table
        self.best = self._cover = Cover(len(rows))
        self._prepared, self._n_real, self._size = prepared, n_real, max_rules
        self._random = np.random.default_rng(seed)
        self._by_row = prepared.levels.of_rows(rows)  # whole rows are taken faster from this copy
        self._rows = np.asfortranarray(self._by_row)
        self._classes = [
            label for label, _ in Counter(self._labels[:n_real].tolist()).most_common()
        ]
        self._tried: Counter[int] = Counter()
        self._pool: list[Candidate] = []
        self._planned: deque[tuple[_Attempt, Job[_Outcome]]] = deque()
        self._n_failed = self._n_idle = self._longest = self._n_since_growth = 0
        self._milestone = (0, 0)
        self._shares = [0.0]  # that the best list covered after each attempt
        self._share_undecided = 0.0

    @property
    def finished(self) -> bool:
        """Whether the list has stopped improving. With few rows left, that is decided sooner."""
        left = 1 - self.best.n_covered / len(self._rows)
        if self._has_room and self._n_failed < _FAILURES_TO_FILL:
            return False
        return self._n_idle >= _PATIENCE * min(1, 0.03 + 15 * left)

    @property
    def covers_almost_nothing(self) -> bool:
        """Whether the best list covers very few rows, and nothing suggests that this will change.

        A large region that was neither proven nor refuted does suggest it. A part of it is often
        proven later, and for some forests the first rule takes many such slow attempts.
        """
        now, halfway = self._shares[-1], self._shares[len(self._shares) // 2]
        least = _ALMOST_NOTHING / (10 if len(self._shares) <= _EARLY_ATTEMPTS else 1)
        return now + self._share_undecided < least and now - halfway < _SLOW_GAIN

    @property
    def _has_room(self) -> bool:
        return len(self._cover.chosen) < self._size and self._cover.n_covered < self._cover.n_rows

    def step(self, threads: Threads, budget: Budget) -> None:
        """Plan further attempts, and record the oldest one."""
        while len(self._planned) < min(_MOST_AHEAD, _LEAST_AHEAD + self._n_since_growth):
            attempt = self._next_attempt()
            self._planned.append((attempt, threads.submit(partial(self._make, attempt), budget)))
        attempt, job = self._planned.popleft()
        self._record(attempt, job.result())

    def end(self, keep_finished: bool) -> None:
        """Drop the attempts that were planned ahead. Which of them are finished is up to chance."""
        finished = [each for each in self._planned if keep_finished and each[1].is_done]
        while self._planned:
            self._planned.pop()[1].cancel()
        for attempt, job in finished:
            self._record(attempt, job.result())

    def _record(self, attempt: _Attempt, outcome: _Outcome) -> None:
        before = self._cover.n_covered
        if outcome.candidate is not None:
            self._offer(outcome.candidate, attempt.allowed_loss)
        self._share_undecided = max(self._share_undecided, outcome.rows_undecided / len(self._rows))
        if attempt.idea.replaces is None:
            self._n_failed = 0 if self._cover.n_covered > before else self._n_failed + 1
        self._n_since_growth += 1
        if len(self._cover.chosen) > self._longest:
            self._longest, self._n_since_growth = len(self._cover.chosen), 0
        self._n_idle += 1
        if self._cover.score > self.best.score:
            self.best = self._cover
        self._shares.append(self.best.n_covered / len(self._rows))
        if self.best.score[:2] > self._milestone:
            notably_more = self.best.n_covered + int(_NOTABLE * len(self._rows))
            self._milestone = len(self.best.labels), notably_more
            self._n_idle = -len(self._planned)  # those were planned for an earlier list

    def _offer(self, candidate: Candidate, allowed_loss: float) -> None:
        cover = self._cover
        taken = cover.taking(candidate, self._size)
        if taken.score[:2] >= (len(cover.labels), cover.n_covered - allowed_loss):
            self._cover = taken
        self._pool = [*self._pool[-_POOL:], candidate]
        if (mixed := taken.improved_from(self._pool)).score > self.best.score:
            self._cover = max(mixed, self._cover, key=lambda each: each.score)

    def _next_attempt(self) -> _Attempt:
        idea, cover, needed = self._next_idea(), self._cover, 1.0
        allowed_loss = self._random.exponential(_ALLOWED_LOSS * cover.n_covered)
        if idea.replaces is not None:
            own = cover.own_rows[cover.chosen.index(idea.replaces)]
            allowed_loss = min(allowed_loss, own / 2)
            needed = max(needed, own - allowed_loss)
        return _Attempt(idea, cover, needed, allowed_loss, self._random.spawn(1)[0])

    def _next_idea(self) -> _Idea:
        cover, random, whole = self._cover, self._random, self._prepared.whole
        absent = [
            c for c in self._classes if c not in cover.labels and self._tried[c] < _TRIES_PER_CLASS
        ]
        if absent and len(cover.labels) < self._size:
            label = min(absent, key=self._tried.__getitem__)
            if not self._tried[label] or random.random() < 0.4:
                self._tried[label] += 1
                return _Idea(label, whole, peels=_FILLING_PEELS)
        if not cover.chosen or (
            self._has_room and random.random() * self._n_failed < _FAILURES_TO_FILL
        ):
            label = self._label_of(cover.open_rows())
            # Two attempts to add a rule for one class would often find the same one.
            ideas = (attempt.idea for attempt, _ in self._planned)
            n_alike = sum(idea.replaces is None and idea.label == label for idea in ideas)
            if not cover.chosen or n_alike <= self._n_failed:
                return _Idea(label, whole, peels=_FILLING_PEELS)
        if random.random() < _FRESH:
            weakest = random.random() < 0.5
            old = cover.chosen[
                cover.own_rows.argmin() if weakest else random.integers(len(cover.chosen))
            ]
            label = old.label if random.random() < 0.7 else self._label_of(cover.open_rows(old))
            return _Idea(label, whole, old)
        weights = np.sqrt(cover.own_rows)
        return self._variation(cover.chosen[random.choice(len(weights), p=weights / weights.sum())])

    def _label_of(self, rows: np.ndarray) -> int:
        return int(self._random.choice(self._labels[rows]))

    def _variation(self, rule: Candidate) -> _Idea:
        """Set some features of a rule free: any, or those that keep out a row nearby."""
        random, features = self._random, self._prepared.features(rule.mask)
        left_out = np.flatnonzero(self._cover.open_rows() & (self._labels == rule.label))
        freed, kept_row, avoided = random.permutation(features), None, None
        if len(left_out) and random.random() < 0.5:
            some = random.choice(left_out, 20)
            outside = ~rule.mask[self._rows[some][:, features]]
            nearest = np.lexsort((-self._leads[some], outside.sum(axis=1)))[0]
            freed = np.append(features[outside[nearest]], freed[: random.integers(2)])
            kept_row = int(some[nearest])
        elif len(freed):
            freed = freed[: random.integers(max(2, len(features) // 2)) + 1]
            avoided = int(freed[0]) if random.random() < 0.5 else None
        start = self._prepared.freed(rule.mask, *(self._prepared.levels.parts[i] for i in freed))
        return _Idea(rule.label, start, rule, kept_row, avoided)

    def _make(self, attempt: _Attempt, budget: Budget) -> _Outcome:
        """Make an attempt. This runs on any thread, so it reads nothing that the search changes."""
        idea, random = attempt.idea, attempt.random
        is_open = attempt.cover.open_rows(idea.replaces)
        wanted = np.flatnonzero(is_open & (self._labels == idea.label))
        if len(wanted) < attempt.needed or budget.spent():
            return _Outcome()
        some = wanted
        if len(wanted) > _MOST_ROWS:
            some = np.sort(random.choice(wanted, _MOST_ROWS, replace=False))
        builder = RegionBuilder(self._prepared, random, budget)
        mask = self._proven_region(attempt, builder, wanted, some)
        outcome = _Outcome(None, builder.rows_undecided * len(wanted) / len(some))
        if mask is None:
            return outcome
        covers = self._prepared.covers(mask, self._rows)
        if not covers[: self._n_real].any():
            return outcome
        return outcome._replace(candidate=Candidate.of(idea.label, mask, covers))

    def _proven_region(
        self, attempt: _Attempt, builder: RegionBuilder, wanted: np.ndarray, some: np.ndarray
    ) -> np.ndarray | None:
        """A proven region that is likely to add enough `wanted` rows. `some` of those steer it."""
        idea, needed, covers = attempt.idea, attempt.needed, self._prepared.covers
        rows, scale = self._by_row.take(some, axis=0), len(some) / len(wanted)
        target = RuleTarget(idea.label, rows, max(1, int(0.6 * needed * scale)))

        def size(mask: np.ndarray | None) -> float:
            return 0 if mask is None else covers(mask, target.rows).sum() / scale

        def is_known(mask: np.ndarray) -> bool:
            return any(not (mask & ~rule.mask).any() for rule in attempt.cover.chosen)

        peeled = (
            builder.peeled(idea.start, self._varied(target, attempt, some))
            for _ in range(idea.peels)
        )
        mask = max(peeled, key=size)
        if mask is None or size(mask) < _PROMISING * needed or is_known(mask):
            return None
        mask = builder.widened(mask, target)
        if covers(mask, self._rows)[wanted].sum() < needed or is_known(mask):
            return None
        least_rows = max(1, int(_PROMISING * needed * scale))
        proven = builder.proven(mask, replace(target, least_rows=least_rows))
        if proven is None or np.array_equal(proven, mask):
            return proven
        return builder.widened(proven, target, prove=True)

    def _varied(self, target: RuleTarget, attempt: _Attempt, wanted: np.ndarray) -> RuleTarget:
        idea, random = attempt.idea, attempt.random
        kept_row, core = idea.kept_row, np.zeros(len(idea.start), bool)
        if idea.start is self._prepared.whole and random.random() < 0.5:
            some = random.choice(wanted, 2 ** random.integers(6))
            kept_row = some[self._leads[some].argmax()]
        if kept_row is not None:
            core[self._rows[kept_row]] = True
        feature_weight = np.exp(_WEIGHT_SPREAD * random.standard_normal(len(self._rows.T)))
        if idea.avoided is not None:
            feature_weight[idea.avoided] /= 5
        return replace(
            target,
            core=core,
            feature_cost=np.exp(random.uniform(*np.log(_FEATURE_COSTS))),
            feature_weight=feature_weight,
        )
