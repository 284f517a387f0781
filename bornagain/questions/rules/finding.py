"""From a forest and its rows to a list of proven rules, ready to be read."""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from bornagain.approximate.synthesis import rows_nearby
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.region import Region
from bornagain.model.rules import Reach, Rule, Rules
from bornagain.proof.levels import Levels
from bornagain.proof.prover import Prover
from bornagain.questions.rules.bounds import with_short_bounds
from bornagain.questions.rules.coverage import sampling_order
from bornagain.questions.rules.regions import PreparedForest, RegionBuilder
from bornagain.questions.rules.search import AnsweredRows, Candidate, Cover, RuleSearch
from bornagain.questions.scales import measure
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.threads import Job, Threads

_LEAST_ROWS = 8000  # with fewer, rows nearby are made up, so that the rules fit new rows too
_REAL = 0.3  # the least share of real rows among those; a small table is repeated to reach it
_MOST_VALUES = 5_000_000  # rows times features, for the search
_DESCENTS_AT_ONCE = 300_000  # of a row through a tree, between two looks at the clock
_ROWS_FOR_DIGITS = 50_000  # at most, to tell how many digits a bound should have
_MOST_THREADS = 6  # with more, they would mostly wait for the GIL
_ANSWERING = 0.2  # of the time, at most, for the forest's answers on the rows
_SEARCHING = 0.94  # of the time; the rest is for finishing the last rules
# A search that covers almost nothing is given up after so many attempts for each minute of its time
# limit. Where attempts are slow, it is given up after a share of the time, if it has made a few.
_ATTEMPTS_PER_MINUTE = 200
_TRIAL_SHARE, _LEAST_ATTEMPTS = 0.24, 10
_FINISHING_SHARE = 0.06  # of the time, for the last rules of a search that is given up


@dataclass(frozen=True)
class SearchLimits:
    """How long a list, and each of its rules, may be. None is no limit.

    With `give_up`, a search that covers almost no rows ends early.
    """

    max_rules: int | None = 10
    max_features: int | None = 6
    give_up: bool = True


def prove_rules(
    forest: Forest,
    rows: np.ndarray,
    region: Region,
    limits: SearchLimits,
    budget: Budget,
    seed: int = 0,
) -> Rules:
    """Rules for the encoded rows in a region. Each better list is reported as `interim`."""
    if not (inside := region.contains(rows)).any():
        raise BornAgainError("No row of the data lies in the region, so a rule would cover none.")
    rows = rows if inside.all() else rows[inside]
    budget.report(phase="proving rules")
    searching = budget.part(_SEARCHING)
    table, prover, levels = _prepare(forest, rows, region, searching)
    by_class = tuple(np.bincount(table.labels, minlength=len(forest.classes)).tolist())
    reach = Reach(by_class, (), (), len(rows) if len(table.rows) < len(rows) else None)
    claim = Claim.about(forest).only(Status.IDENTICAL)
    no_rules = Rules((), forest.classes, region, claim, reach, limits.max_features)
    if prover is None or levels is None or searching.spent():
        return replace(no_rules, stopped=searching.stopped_by)

    prepared = PreparedForest(prover, levels, region, limits.max_features or len(forest.domain))
    wanted = _search_rows(forest, table, region, np.random.default_rng(seed))
    search = RuleSearch(
        prepared, wanted, len(table.rows), limits.max_rules or len(wanted.rows), seed
    )
    fitting = max(1, budget.memory // (2 * prover.stack_bytes))
    with Threads(budget, min(_MOST_THREADS, fitting)) as threads:
        builder = _ListBuilder(prepared, table.rows, no_rules, threads, seed)
        try:
            rules = _search(search, builder, threads, limits.give_up, budget, searching)
        except MemoryError:
            return replace(builder.rules, stopped="memory")
    return replace(rules, stopped=rules.stopped or "time") if reach.sampled_from else rules


def _prepare(
    forest: Forest, rows: np.ndarray, region: Region, budget: Budget
) -> tuple[AnsweredRows, Prover | None, Levels | None]:
    """Each part takes about a second for millions of nodes, so none is begun after the limit."""
    forest.magnitude  # noqa: B018 (builds the arrays that the threads share)
    with Threads(budget, 3) as threads:
        table = threads.submit(lambda own: _answered(forest, rows, own.part(_ANSWERING)))
        levels = threads.submit(lambda own: None if own.spent() else Levels(forest, region))
        prover = threads.submit(lambda own: None if own.spent() else Prover(forest))
        return table.result(), prover.result(), levels.result()


def _search(
    search: RuleSearch,
    builder: "_ListBuilder",
    threads: Threads,
    may_give_up: bool,
    budget: Budget,
    searching: Budget,
) -> Rules:
    """Search until `searching` ends at the latest, and finish the best list within `budget`."""
    attempts_allowed, due = _ATTEMPTS_PER_MINUTE * max(1.0, budget.time_limit / 60), 0
    complete = gave_up = False
    for step in count():
        trial_over = step >= _LEAST_ATTEMPTS and budget.elapsed > _TRIAL_SHARE * budget.time_limit
        hopeless = may_give_up and search.covers_almost_nothing and not search.finished
        gave_up = hopeless and (trial_over or step >= attempts_allowed)
        complete = search.finished or (gave_up and step >= attempts_allowed)
        if complete or gave_up or searching.spent():
            break
        search.step(threads, _for_proofs(searching))
        grown = len(search.best.chosen) > len(builder.cover.chosen)
        if (grown or step >= due) and not builder.is_begun and search.best is not builder.cover:
            builder.begin(search.best, _for_proofs(searching))
            due = step + 10 + step // 4
        if builder.is_begun and (builder.is_ready or not builder.rules) and builder.collect(budget):
            budget.report(interim=builder.rules)
    search.end(keep_finished=not complete)
    if not budget.cancelled:
        seconds = _FINISHING_SHARE * budget.time_limit if gave_up else math.inf
        builder.begin(search.best, _for_proofs(budget.part(0.7, most=seconds)))
        complete &= builder.collect(budget) and builder.is_tidy
    elif builder.is_begun or builder.cover is not search.best:
        complete = False
    stopped = None if complete else budget.stopped_by or "time"
    return replace(builder.rules, stopped=stopped, gave_up=gave_up)


def _for_proofs(budget: Budget) -> Budget:
    """A proof gets the same memory with any number of threads, so that it ends in the same way."""
    part = budget.part()
    part.memory //= _MOST_THREADS
    return part


def _answered(forest: Forest, rows: np.ndarray, budget: Budget) -> AnsweredRows:
    """The rows with the forest's answers or, if time runs out, a random sample of them."""
    order, step = sampling_order(len(rows)), max(1000, _DESCENTS_AT_ONCE // forest.n_trees)
    labels, leads = np.full(len(rows), -1, np.int32), np.empty(len(rows))
    for start in range(0, len(rows), step):
        some = np.sort(order[start : start + step])
        _, labels[some], leads[some] = AnsweredRows.of(forest, rows[some])
        if start + step < len(rows) and budget.spent():
            return AnsweredRows(rows, labels, leads).only(labels >= 0)
    return AnsweredRows(rows, labels, leads)


def _search_rows(
    forest: Forest, table: AnsweredRows, region: Region, random: np.random.Generator
) -> AnsweredRows:
    """The rows that the search tries to cover: the real ones first, and then any made-up ones."""
    n_rows, most = len(table.rows), max(1000, _MOST_VALUES // table.rows.shape[1])
    wanted = min(most, _LEAST_ROWS)
    if n_rows >= wanted:
        return table if n_rows <= most else table.only(random.choice(n_rows, most, replace=False))
    real = table.only(np.tile(np.arange(n_rows), max(1, int(_REAL * wanted) // n_rows)))
    nearby = next(rows_nearby(table.rows, region, wanted - len(real.rows), random))
    pairs = zip(real, AnsweredRows.of(forest, nearby), strict=True)
    return AnsweredRows(*map(np.concatenate, pairs))


class _FinishedRule(NamedTuple):
    rule: Rule
    covers: np.ndarray
    is_tidy: bool  # false if time ran out before each bound was tried


class _ListBuilder:
    """Turns the search's regions into `rules` that have short bounds, and no needless ones.

    That is done on the threads while the search goes on, from `begin` to `collect`. The rules are
    counted on `rows`, which are all rows of the region or a sample of them.
    """

    def __init__(
        self,
        prepared: PreparedForest,
        rows: np.ndarray,
        no_rules: Rules,
        threads: Threads,
        seed: int,
    ) -> None:
        self._prepared, self._threads, self._seed = prepared, threads, seed
        self._rows = np.asfortranarray(rows)
        self._scales = measure(prepared.forest, self._rows[:: len(rows) // _ROWS_FOR_DIGITS + 1])
        self._finished: dict[Candidate, _FinishedRule] = {}
        self._jobs: dict[Candidate, Job[_FinishedRule]] = {}
        self.cover, self.rules, self.is_begun = Cover(0), no_rules, False

    @property
    def is_ready(self) -> bool:
        """Whether `collect` would not have to wait for another thread."""
        return self._threads.count == 1 or all(job.is_done for job in self._jobs.values())

    @property
    def is_tidy(self) -> bool:
        return all(each.is_tidy for each in self._finished.values())

    def begin(self, cover: Cover, budget: Budget) -> None:
        """Start on the rules of a cover, in place of any that were begun before."""
        known = self._finished | {c: job.result() for c, job in self._jobs.items() if job.is_done}
        for job in self._jobs.values():
            job.cancel()
        self._finished = {c: known[c] for c in cover.chosen if c in known and known[c].is_tidy}
        self._jobs = {
            candidate: self._threads.submit(partial(self._finish, candidate), budget)
            for candidate in cover.chosen
            if candidate not in self._finished
        }
        self.cover, self.is_begun = cover, True

    def collect(self, budget: Budget) -> bool:
        """Wait for the rules that were begun, and make them `rules` unless the user cancels."""
        self._finished |= {candidate: job.result() for candidate, job in self._jobs.items()}
        if self._jobs and budget.was_cancelled:
            return False
        self._jobs, self.is_begun = {}, False
        finished = [self._finished[candidate] for candidate in self.cover.chosen]
        order = list(_greedy_order([each.covers for each in finished]))
        rules = tuple(finished[place].rule for place, _ in order)
        inside = tuple(int(np.count_nonzero(finished[place].covers)) for place, _ in order)
        reach = replace(self.rules.reach, inside=inside, added=tuple(gain for _, gain in order))
        self.rules = replace(self.rules, rules=rules, reach=reach)
        return True

    def _finish(self, candidate: Candidate, budget: Budget) -> _FinishedRule:
        # Rounding can leave a level out, and that can make another bound needless.
        mask = self._prepared.levels.mask(self._short(candidate.mask))
        builder = RegionBuilder(self._prepared, np.random.default_rng(self._seed), budget)
        tidied = builder.tidied(mask, candidate.label)
        is_tidy, region = not budget.spent(), self._short(tidied)
        rule = Rule(self.rules.classes[candidate.label], region)
        return _FinishedRule(rule, region.contains(self._rows), is_tidy)

    def _short(self, mask: np.ndarray) -> Region:
        region = self._prepared.levels.region(mask)
        return with_short_bounds(region, self.rules.region, self._rows, self._scales)


def _greedy_order(covers: list[np.ndarray]) -> Iterator[tuple[int, int]]:
    """The place of the rule that adds most rows to those before it, and their number, in turn.

    Rules that add none are left out. A rule's gain can only fall, so few are counted again.
    """
    heap = [(-int(np.count_nonzero(each)), place) for place, each in enumerate(covers)]
    heapq.heapify(heap)
    uncovered = np.ones(len(covers[0]) if covers else 0, bool)
    while heap:
        earlier, place = heapq.heappop(heap)
        gain = int(np.count_nonzero(covers[place] & uncovered))
        if gain and gain == -earlier:
            uncovered &= ~covers[place]
            yield place, gain
        elif gain:
            heapq.heappush(heap, (-gain, place))
