"""From a forest and its rows to a list of proven rules, ready to be read."""

import math
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from bornagain.approximate.synthesis import rows_nearby
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.region import Region
from bornagain.model.rules import Reach, Rule, Rules
from bornagain.questions.rules.bounds import with_short_bounds
from bornagain.questions.rules.coverage import sampling_order
from bornagain.questions.rules.search import AnsweredRows, Candidate, Cover, RuleSearch
from bornagain.questions.rules.shaping import Shaper
from bornagain.questions.scales import measure
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

_LEAST_ROWS = 8000  # with fewer, rows nearby are made up, so that the rules fit new rows too
_REAL = 0.3  # the least share of real rows among those; a small table is repeated to reach it
_MOST_VALUES = 5_000_000  # rows times features, for the search
_DESCENTS_AT_ONCE = 1_000_000  # of a row through a tree, between two looks at the clock
_ANSWERING = 0.2  # of the time, at most, for the forest's answers on the rows
_SEARCHING = 0.94  # of the time; the rest is for finishing the last rules
# A search that covers almost nothing is given up after so many attempts for each minute of its time
# limit. Where attempts are slow, it is given up after a share of the time, if it has made a few.
_ATTEMPTS_PER_MINUTE = 200
_TRIAL_SHARE, _LEAST_ATTEMPTS = 0.24, 30
_FINISHING_SHARE = 0.06  # of the time, for the last rules of a search that is given up


@dataclass(frozen=True)
class SearchLimits:
    """How long a list, and each of its rules, may be. None is no limit."""

    max_rules: int | None = 10
    max_features: int | None = 6


def prove_rules(
    forest: Forest,
    rows: np.ndarray,
    region: Region,
    limits: SearchLimits,
    budget: Budget,
    seed: int = 0,
) -> Rules:
    """Rules for the encoded rows in a region. Each better list is reported as `interim`."""
    rows = rows[region.contains(rows)]
    if not len(rows):
        raise BornAgainError("No row of the data lies in the region, so a rule would cover none.")
    budget.report(phase="proving rules")
    table = _answered(forest, rows, budget.part(_ANSWERING))
    searching = budget.part(_SEARCHING)
    shaper = Shaper(forest, region, limits.max_features or len(forest.domain), seed, searching)
    builder = _ListBuilder(shaper, table, len(rows), region, limits)
    steering = _steering_rows(forest, table, region, np.random.default_rng(seed))
    search = RuleSearch(
        shaper, steering, len(table.rows), limits.max_rules or len(steering.rows), seed
    )
    attempts_allowed, due = _ATTEMPTS_PER_MINUTE * max(1.0, budget.time_limit / 60), 0
    complete = given_up = False
    for step in count():
        trial_over = step >= _LEAST_ATTEMPTS and budget.elapsed > _TRIAL_SHARE * budget.time_limit
        given_up = search.covers_almost_nothing and (trial_over or step >= attempts_allowed)
        complete = search.finished or (given_up and step >= attempts_allowed)
        if complete or given_up or searching.spent():
            break
        search.step()
        grown = len(search.best.chosen) > len(builder.cover.chosen)
        if (grown or step >= due) and builder.take(search.best):
            budget.report(interim=builder.rules)
            due = step + 10 + step // 4
    seconds = _FINISHING_SHARE * budget.time_limit if given_up else math.inf
    shaper.budget = budget.part(0.7, most=seconds)
    builder.take(search.best)
    if complete and builder.cover is search.best and len(table.rows) == len(rows):
        return builder.rules
    return replace(builder.rules, stopped=budget.stopped_by or "time")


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


def _steering_rows(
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


class _ListBuilder:
    """Turns the search's regions into `rules` that have short bounds, and no needless ones.

    They are counted on `table`, which holds all `n_rows` rows of the region or a sample of them.
    """

    def __init__(
        self, shaper: Shaper, table: AnsweredRows, n_rows: int, region: Region, limits: SearchLimits
    ) -> None:
        self._shaper, self._rows, self._region = shaper, np.asfortranarray(table.rows), region
        forest = shaper.forest
        self._scales = measure(forest, self._rows)
        self._finished: dict[Candidate, tuple[Rule, np.ndarray]] = {}
        by_class = tuple(np.bincount(table.labels, minlength=len(forest.classes)).tolist())
        reach = Reach(by_class, (), (), n_rows if len(table.rows) < n_rows else None)
        claim = Claim.about(forest).only(Status.IDENTICAL)
        self.cover = Cover(0)
        self.rules = Rules((), forest.classes, region, claim, reach, limits.max_features)

    def take(self, cover: Cover) -> bool:
        """Make `rules` those of a new cover, if the time allows."""
        if cover is self.cover:
            return False
        finished = {each: self._finished.get(each) or self._finish(each) for each in cover.chosen}
        if self._shaper.budget.spent() and finished.keys() - self._finished.keys():
            return False
        self._finished, self.cover = finished, cover
        waiting, uncovered = list(finished.values()), np.ones(len(self._rows), bool)
        rules, inside, added = [], [], []
        while waiting:
            gains = [np.count_nonzero(covers & uncovered) for _, covers in waiting]
            rule, covers = waiting.pop(int(np.argmax(gains)))
            if max(gains):
                rules.append(rule)
                inside.append(int(covers.sum()))
                added.append(int(max(gains)))
                uncovered &= ~covers
        reach = replace(self.rules.reach, inside=tuple(inside), added=tuple(added))
        self.rules = replace(self.rules, rules=tuple(rules), reach=reach)
        return True

    def _finish(self, candidate: Candidate) -> tuple[Rule, np.ndarray]:
        # Rounding can leave a level out, and that can make another bound needless.
        mask = self._shaper.levels.mask(self._short(candidate.mask))
        region = self._short(self._shaper.tidied(mask, candidate.label))
        return Rule(self.rules.classes[candidate.label], region), region.contains(self._rows)

    def _short(self, mask: np.ndarray) -> Region:
        region = self._shaper.levels.region(mask)
        return with_short_bounds(region, self._region, self._rows, self._scales)
