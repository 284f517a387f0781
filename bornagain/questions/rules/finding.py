"""From a forest and its rows to a list of proven rules, ready to be read."""

from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from bornagain.approximate.synthesis import rows_nearby
from bornagain.model.forest import Forest
from bornagain.model.guarantee import Claim, Status
from bornagain.model.region import Region
from bornagain.model.rules import Reach, Rule, Rules
from bornagain.questions.rules.bounds import with_short_bounds
from bornagain.questions.rules.search import Candidate, Cover, RuleSearch
from bornagain.questions.rules.shaping import Shaper
from bornagain.questions.scales import measure
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

_LEAST_ROWS = 8000  # with fewer, rows nearby are made up, so that the rules fit new rows too
_REAL = 0.3  # of those; few real rows count several times, so as not to be drowned
_MOST_VALUES = 5_000_000  # rows times features, for the search
_SEARCHING = 0.94  # of the time; the rest is for finishing the last rules


@dataclass(frozen=True)
class SearchLimits:
    """How long a list, and each of its rules, may be. None is no limit."""

    max_rules: int | None = 10
    max_features: int | None = 6


def prove_rules(
    forest: Forest,
    rows: np.ndarray,
    region: Region,
    brevity: SearchLimits,
    budget: Budget,
    seed: int = 0,
) -> Rules:
    """Rules for the encoded rows in a region. Each better list is reported as `interim`."""
    rows = rows[region.contains(rows)]
    if not len(rows):
        raise BornAgainError("No row of the data lies in the region, so a rule would cover none.")
    budget.report(phase="proving rules")
    searching = budget.part(_SEARCHING)
    shaper = Shaper(forest, region, brevity.max_features or len(forest.domain), seed, searching)
    editor = _Editor(shaper, rows, region, brevity)
    steering = _steering_rows(rows, region, np.random.default_rng(seed))
    search = RuleSearch(shaper, steering, len(rows), brevity.max_rules or len(steering), seed)
    due = 0
    for step in count():
        if search.finished or searching.spent():
            break
        search.step()
        grown = len(search.best.chosen) > len(editor.cover.chosen)
        if (grown or step >= due) and editor.take(search.best):
            budget.report(interim=editor.rules)
            due = step + 10 + step // 4
    shaper.budget = budget.part(0.7)
    editor.take(search.best)
    if search.finished and editor.cover is search.best:
        return editor.rules
    return replace(editor.rules, stopped="cancelled" if budget.cancelled else "time")


def _steering_rows(rows: np.ndarray, region: Region, random: np.random.Generator) -> np.ndarray:
    most = max(1000, _MOST_VALUES // rows.shape[1])
    if len(rows) >= min(most, _LEAST_ROWS):
        return rows if len(rows) <= most else rows[random.choice(len(rows), most, replace=False)]
    wanted = min(most, _LEAST_ROWS)
    real = np.tile(rows, (max(1, int(_REAL * wanted) // len(rows)), 1))
    return np.vstack([real, next(rows_nearby(rows, region, wanted - len(real), random))])


class _Editor:
    """Turns the search's regions into `rules` with short bounds, none of them needless."""

    def __init__(
        self, shaper: Shaper, rows: np.ndarray, region: Region, brevity: SearchLimits
    ) -> None:
        self._shaper, self._rows, self._region = shaper, np.asfortranarray(rows), region
        forest = shaper.forest
        self._scales = measure(forest, rows)
        self._finished: dict[Candidate, tuple[Rule, np.ndarray]] = {}
        by_class = np.bincount(forest.decide(rows), minlength=len(forest.classes))
        claim, reach = (
            Claim.about(forest).only(Status.IDENTICAL),
            Reach(tuple(by_class.tolist()), (), ()),
        )
        self.cover = Cover(0)
        self.rules = Rules((), forest.classes, region, claim, reach, brevity.max_features)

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
