"""A search of the forest itself for a cheap change of decision. It proves nothing."""

import math

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.region import LARGEST, Span
from bornagain.questions.changes.moves import Moves

_MOST_TRIALS = 2000  # one-feature changes tried in a round, by a forest of up to 100 trees
_MOST_ROUNDS = 40
_MOST_ROWS = 2000
_STARTS = 4


class Descent:
    """Finds some rows of a wanted class, and draws each back towards the case while it stays so.

    Every step sets one feature to the cheapest value in one of the forest's cells on that feature.
    """

    def __init__(self, forest: Forest, moves: Moves, wanted: np.ndarray) -> None:
        self.forest, self.moves, self.wanted = forest, moves, wanted
        hyperplanes = forest.hyperplanes()
        trials = _MOST_TRIALS * 100 // max(100, forest.n_trees)
        share = min(1.0, trials / max(1, sum(len(hyperplanes[index]) for index in moves.free)))
        steps = [
            (index, value, moves.cost(index, value))
            for index in moves.free
            for value in self._values(index, _thinned(hyperplanes[index], share))
        ]
        features, self.values, self.step_costs = np.array(steps).T
        self.features = features.astype(int)

    def search(self, hints: list[np.ndarray], rows: np.ndarray | None) -> np.ndarray | None:
        """The cheapest row of a wanted class that was found, starting also from hints and rows."""
        starts = [*self._climb(), *self._cheapest_wanted(np.array(hints))]
        if rows is not None:
            starts += self._cheapest_wanted(
                self.moves.allowed(rows[:: len(rows) // _MOST_ROWS + 1])
            )
        found = self._cheapest_wanted(np.array([self._draw_back(row) for row in starts]))
        return found[0] if found else None

    def _values(self, index: int, cuts: np.ndarray) -> list[float]:
        feature, own = self.forest.domain.features[index], float(self.moves.case[index])
        if feature.categories:
            spans = [Span(codes=frozenset([code])) for code in range(feature.n_codes)]
        else:
            lows = [-LARGEST, *np.nextafter(cuts, math.inf).tolist()]
            spans = list(map(Span, lows, [*cuts.tolist(), LARGEST]))
        values = {self.moves.nearest(index, span) for span in spans}
        return [own, *sorted(value for value in values if value is not None and value != own)]

    def _neighbours(self, row: np.ndarray, steps: np.ndarray) -> np.ndarray:
        rows = np.tile(row, (len(steps), 1))
        rows[np.arange(len(steps)), self.features[steps]] = self.values[steps]
        return rows

    def _extra_costs(self, row: np.ndarray) -> np.ndarray:
        """What each step would add to a row's cost."""
        paid = np.array([self.moves.cost(index, value) for index, value in enumerate(row.tolist())])
        return self.step_costs - paid[self.features]

    def _lead(self, totals: np.ndarray) -> np.ndarray:
        return totals[:, self.wanted].max(axis=1) - totals[:, ~self.wanted].max(axis=1)

    def _cheapest_wanted(self, rows: np.ndarray) -> list[np.ndarray]:
        if not len(rows):
            return []
        rows = rows[self.wanted[self.forest.decide(rows)]]
        return list(rows[np.argsort(self.moves.costs(rows), kind="stable")[:_STARTS]])

    def _climb(self) -> list[np.ndarray]:
        """Take the step that gains the most votes for its cost, noting the flips on the way."""
        row, flips = self.moves.case, []
        for _ in range(_MOST_ROUNDS):
            rows, extra = self._neighbours(row, np.arange(len(self.values))), self._extra_costs(row)
            labels, totals = self.forest.evaluate(rows)
            flipped = self.wanted[labels]
            if flipped.any():
                flips.append(rows[np.where(flipped, extra, np.inf).argmin()].copy())
            gain = self._lead(totals) - self._lead(self.forest.evaluate(row[None])[1])
            # A step must gain a fair part of the most there is, or the climb would crawl.
            rate = np.where(gain >= gain.max() / 4, gain / np.maximum(extra, 1e-9), 0.0)
            best = rate.argmax()
            if flipped[best] or rate[best] <= 0:
                break
            row = rows[best]
        return self._cheapest_wanted(np.array(flips))

    def _draw_back(self, row: np.ndarray) -> np.ndarray:
        """Take the step that saves the most and keeps a wanted class, until there is none."""
        for _ in range(_MOST_ROUNDS + len(row)):
            extra = self._extra_costs(row)
            steps = np.flatnonzero(extra < 0)
            rows = self._neighbours(row, steps)
            kept = self.wanted[self.forest.decide(rows)]
            if not kept.any():
                break
            row = rows[np.where(kept, extra[steps], np.inf).argmin()]
        return row


def _thinned(cuts: np.ndarray, share: float) -> np.ndarray:
    picks = np.linspace(0, len(cuts) - 1, math.ceil(len(cuts) * share))
    return cuts[np.unique(picks.round().astype(int))]
