"""Changes that pass the decision boundary by a margin, so that a small slip does not undo them.

The search only knows how to reach a class. So each margin is turned into a forest with the same
trees and other classes, of which some mean "decided by enough".

**One score.** A model of two classes, or one with bands, cuts one number. With a cut-off of 0.3 and
a margin of 0.05, the new forest has the bands "up to 0.25", "too close" and "0.35 or more".

**Several classes.** The target's probability must lead every other by the margin. In a vote, that
is the same as adding the margin to each rival's score. Under a softmax the condition is not linear
in the scores, but it is convex. Each of its tangents is a weighted mean of the rivals' scores plus
a constant, and becomes one more rival. The cheapest row that beats all those rivals costs no more
than the true answer. If it has the margin, it is the answer. If not, the tangent that rules it out
is added, and the search runs again.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from bornagain.model.arithmetic import Arithmetic, Cutoff
from bornagain.model.curves import through
from bornagain.model.forest import Forest, Member
from bornagain.model.outputs import is_lone_tree, output_of, path_to
from bornagain.questions.changes.cheapest import BestChange, ChangeFinder, Finder
from bornagain.questions.changes.terms import Terms
from bornagain.readers.cutoffs import with_cutoff
from bornagain.runtime.budget import Budget
from bornagain.runtime.errors import BornAgainError

_ROUNDING = 1e-9  # a lead over several classes may fall this far short of the margin
_PROOF_SHARE = 0.8  # of the time; the rest finds some change with the margin if there is no proof


def finder_for(forest: Forest, terms: Terms) -> Finder:
    if not terms.margin:
        return ChangeFinder(forest, terms)
    return (_LeadFinder if output_of(forest) is None else _BandFinder)(forest, terms)


def check_margin(forest: Forest, terms: Terms) -> None:
    """Refuse a margin that this model cannot have, before any search starts."""
    if terms.margin and output_of(forest) is None:
        _softmax_scale(forest)
    elif terms.margin:
        _with_margins(forest, terms.margin)


class _BandFinder(Finder):
    """For a model that cuts one number."""

    def __init__(self, forest: Forest, terms: Terms) -> None:
        self.forest, self.terms = forest, terms
        banded, self._class_of_band = _with_margins(forest, terms.margin)
        self._finder = ChangeFinder(banded, terms)

    def cheapest(
        self, case: np.ndarray, locked: np.ndarray, wanted: np.ndarray, budget: Budget
    ) -> BestChange:
        bands = np.isin(self._class_of_band, np.flatnonzero(wanted))
        return self._finder.cheapest(case, locked, bands, budget)


def _with_margins(forest: Forest, margin: float) -> tuple[Forest, np.ndarray]:
    """A forest of narrower bands, and each band's class, or -1 where it is too near a cut."""
    cuts, classes, of_first = _cuts(forest)
    cutoff = forest.cutoff
    lowest, highest = (-np.inf, np.inf) if cutoff and cutoff.regression else (0.0, 1.0)
    starts = np.append(lowest, cuts + margin)
    ends = np.append(np.nextafter(cuts - margin, np.inf), np.inf)
    edges = np.unique([edge for edge in (*starts, *ends) if lowest < edge <= highest])
    edges = edges[np.isfinite(edges)] if np.isfinite(edges).any() else np.ones(1)
    class_of_band = np.full(len(edges) + 1, -1)
    firsts = np.append(lowest, edges)
    for label, start, end in zip(classes, starts, ends, strict=True):
        class_of_band[(start <= firsts) & (firsts < end)] = label
    try:
        banded = with_cutoff(forest, Cutoff(bands=tuple(edges.tolist()), of_first=of_first))
    except BornAgainError:
        raise BornAgainError(
            f"The model's output is rounded back and forth at a margin of {margin!r}. "
            "Move the margin by 0.000001."
        ) from None
    return banded, class_of_band


def _cuts(forest: Forest) -> tuple[np.ndarray, list[int], bool]:
    """Where the number is cut, the classes from low to high, and if it is the first class's."""
    steps, output = forest.arithmetic.steps, output_of(forest)
    cutoff = forest.cutoff or Cutoff()
    if cutoff.bands:
        return np.array(cutoff.bands), list(range(len(forest.classes))), cutoff.of_first
    cut = 0.5 if cutoff.threshold is None else cutoff.threshold
    if cutoff.margin and steps is not None and output is not None:
        # The model cuts its decision_function, so this finds the probability at that point.
        curves = path_to(output, Cutoff(of_first=cutoff.of_first))[1]
        cut = float(through(curves, steps.sign * np.array(steps.edges))[0])
    return np.array([cut]), [1, 0] if cutoff.of_first else [0, 1], cutoff.of_first


class _VirtualClass(NamedTuple):
    """A made-up class, whose score is `weights` (one for each class) times theirs plus `bonus`."""

    weights: np.ndarray
    bonus: float


class _LeadFinder(Finder):
    """For a model with a score for each class. Scores here are divided as by the library."""

    def __init__(self, forest: Forest, terms: Terms) -> None:
        self.forest, self.terms = forest, terms
        self._n_classes, self._scale = len(forest.classes), _softmax_scale(forest)
        # Of two classes, one passes one half by the margin when it leads by twice that.
        self._lead = terms.margin * (2 if self._n_classes == 2 else 1)
        self._first_finders: dict[int, ChangeFinder] = {}

    def cheapest(
        self, case: np.ndarray, locked: np.ndarray, wanted: np.ndarray, budget: Budget
    ) -> BestChange:
        targets = np.flatnonzero(wanted).tolist() if self._lead <= 1 else []
        found = [
            self._toward(target, case, locked, budget.part(1 / (len(targets) - done)))
            for done, target in enumerate(targets)
        ]
        rows = [each.row for each in found if each.row is not None]
        best = min(rows, key=lambda row: self.terms.prices(case, row).sum(), default=None)
        return BestChange(best, next((each.stopped for each in found if each.stopped), None))

    def _toward(
        self, target: int, case: np.ndarray, locked: np.ndarray, budget: Budget
    ) -> BestChange:
        def search(finder: ChangeFinder, limits: Budget) -> BestChange:
            n_classes = len(finder.forest.classes)
            return finder.cheapest(case, locked, np.arange(n_classes) == n_classes - 1, limits)

        rivals = self._pairwise(target, 1)
        if target not in self._first_finders:
            self._first_finders[target] = self._finder(target, rivals)
        proving = budget.part(_PROOF_SHARE) if self._scale else budget
        found = search(self._first_finders[target], proving)
        while found.row is not None and (rival := self._tangent(target, found.row)) is not None:
            if found.stopped or proving.spent():
                found = BestChange(None, found.stopped or proving.stopped_by)
                break
            rivals.append(rival)
            found = search(self._finder(target, rivals), proving)
        if found.row is None and found.stopped and self._scale and not budget.spent():
            enough = self._finder(target, self._pairwise(target, self._n_classes - 1))
            return BestChange(search(enough, budget).row, found.stopped)
        return found

    def _pairwise(self, target: int, n_strong: int) -> list[_VirtualClass]:
        """Each other class, with the gap in scores that gives the lead if so many are that strong.

        The gap for one is necessary, and that for all the other classes is sufficient.
        """
        lead = self._lead - _ROUNDING / 2
        gap = np.log((1 + n_strong * lead) / (1 - lead)) / self._scale if self._scale else lead
        if self.forest.vote == "hard":  # its totals count votes
            gap *= self._totals(np.zeros(len(self.forest.domain))).sum()
        others = np.delete(np.eye(self._n_classes), target, axis=0)
        return [_VirtualClass(weights, float(gap)) for weights in others]

    def _tangent(self, target: int, row: np.ndarray) -> _VirtualClass | None:
        """A rival that beats the target on this row and on none with the margin, if it lacks it.

        The lead over the class r is m or more where the sum over the other classes j of
        a[j] * exp(score[j] - score[target]) is at most 1 - m, with a[j] = m, and a[r] = 1 + m.
        """
        if not self._scale:
            return None
        scores, others = self._totals(row) * self._scale, np.arange(self._n_classes) != target
        shares = special.softmax(scores)
        if shares[target] - shares[others].max() >= self._lead - _ROUNDING:
            return None
        lead = self._lead - _ROUNDING / 2
        factors = lead + (np.arange(others.sum()) == shares[others].argmax())
        weights = np.zeros(self._n_classes)
        weights[others] = special.softmax(scores[others] + np.log(factors))
        bonus = -special.rel_entr(weights[others], factors).sum() - np.log1p(-lead)
        return _VirtualClass(weights, float(bonus / self._scale))

    def _totals(self, row: np.ndarray) -> np.ndarray:
        scoring = self.forest.scoring
        sums = scoring.base + scoring.scores[self.forest.leaves(row[None])[0]].sum(axis=0)
        return np.asarray(sums / scoring.divisor)

    def _finder(self, target: int, rivals: list[_VirtualClass]) -> ChangeFinder:
        """On a forest whose classes are the rivals, and then the target, which wins ties."""
        forest, scoring = self.forest, self.forest.scoring
        weights = np.array([*(rival.weights for rival in rivals), np.eye(self._n_classes)[target]])
        bonuses = np.array([*(rival.bonus for rival in rivals), 0.0])
        base = weights @ scoring.base + bonuses * scoring.divisor
        parts = np.split(scoring.scores @ weights.T, forest.flat.roots[1:])
        pairs = zip(forest.members, parts, strict=True)
        contest = replace(
            forest,
            classes=tuple(range(len(weights))),
            members=tuple(Member(member.nodes, scores) for member, scores in pairs),
            vote="boosted",
            arithmetic=Arithmetic(tuple(base.tolist()), last_wins=True),
            link=None,
        )
        return ChangeFinder(contest, self.terms)


def _softmax_scale(forest: Forest) -> float:
    """What the scores are multiplied by before the softmax, or 0 if they are shares of a vote."""
    arithmetic = forest.arithmetic
    if arithmetic.softmax or arithmetic.link == "softmax":
        return 1.0
    if arithmetic.link == "adaboost":
        return 1 / max(1, len(forest.classes) - 1)
    if forest.vote != "boosted" and not is_lone_tree(forest):
        return 0.0
    raise BornAgainError(
        "A margin needs probabilities that add up to one, and this model gives none that can be "
        "reproduced. Leave the margin out."
    )
