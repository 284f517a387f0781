"""Made-up rows on which a leaf of an approximate tree differs from its forest.

Trees are passed on, so a counterexample must not give a row of the data away. Each starts as any
row on which the two differ. Its values are then replaced by random ones within the data's ranges,
as far as the two still differ, and those that are left become the shortest numbers that no test
of the forest tells from them. It is kept only if it is then unlike every real row.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.region import Region, Span
from bornagain.model.tree import Tree
from bornagain.runtime.budget import Budget

_ROUNDS = 8
_SHARES = np.repeat([1, 1 / 2, 1 / 4, 1 / 8], 4)  # of the values left, that each try replaces
_SAMPLE = 2000  # rows from which values are drawn
_ALIKE = 0.01  # of a feature's spread: numbers that differ by less count as the same


class ExampleMaker:
    """For any tree of a forest. `tables` are the encoded real rows. The first gives the ranges."""

    def __init__(self, forest: Forest, tables: Sequence[np.ndarray]) -> None:
        self.forest, self.tables = forest, tables
        rows = tables[0]
        self.low, self.high = np.fmin.reduce(rows), np.fmax.reduce(rows)
        self.values = [np.unique(c[~np.isnan(c)]) for c in rows[:: 1 + len(rows) // _SAMPLE].T]
        self.numeric = np.array([not feature.categories for feature in forest.domain.features])
        spreads = [np.ptp(np.quantile(v, [0.1, 0.9])) if len(v) else 0.0 for v in self.values]
        self.tolerance = _ALIKE * np.array(spreads) * self.numeric
        self._most_varied_first = np.argsort([-len(values) for values in self.values])

    def in_range(self, rows: np.ndarray) -> np.ndarray:
        """Which rows have all their numbers within the data's ranges."""
        return ~(((rows < self.low) | (rows > self.high)) & self.numeric).any(axis=1)

    def within_ranges(self, region: Region) -> Region:
        """The part of a region that lies within the data's ranges. It may be empty."""
        spans = list(region.spans)
        for index in np.flatnonzero(self.numeric & ~np.isnan(self.low)).tolist():
            span, low, high = spans[index], float(self.low[index]), float(self.high[index])
            spans[index] = replace(span, low=max(span.low, low), high=min(span.high, high))
        return Region(region.domain, tuple(spans))

    def example_in(self, cell: Region) -> np.ndarray:
        """A row of a region, within the data's range for each feature that allows it."""
        pairs = zip(self.within_ranges(cell).spans, cell.spans, strict=True)
        return np.array([(span if near.empty else near).example() for near, span in pairs])

    def made_up(
        self, tree: Tree, starts: Mapping[int, np.ndarray], budget: Budget
    ) -> dict[int, np.ndarray]:
        """By leaf, from rows on which it differs. A leaf is left out if all tries seem real."""
        found: dict[int, np.ndarray] = {}
        random = np.random.default_rng(0)
        for whole in (True, False):  # if the data has every whole number, fractions may do
            if not (leaves := [leaf for leaf in starts if leaf not in found]):
                break
            rows = np.array([starts[leaf] for leaf in leaves])
            rows = self._replaced(tree, rows, np.array(leaves), whole, random, budget)
            differs = self._differs(tree, rows, np.array(leaves))
            for leaf, row, is_example in zip(leaves, rows, differs, strict=True):
                if is_example and not self._seems_real(row):
                    found[leaf] = row
        return found

    def _replaced(
        self,
        tree: Tree,
        rows: np.ndarray,
        leaves: np.ndarray,
        whole: bool,
        random: np.random.Generator,
        budget: Budget,
    ) -> np.ndarray:
        regions = [tree.nodes.region_of(leaf, tree.region) for leaf in leaves.tolist()]
        left, each = np.ones(rows.shape, bool), np.arange(len(rows))
        low = np.array([[span.low for span in region.spans] for region in regions])[:, None]
        high = np.array([[span.high for span in region.spans] for region in regions])[:, None]
        for _ in range(_ROUNDS):
            drawn = self._drawn((len(rows), len(_SHARES)), whole, random)
            allowed = (low <= drawn) & (drawn <= high)
            for at, region in enumerate(regions):
                for index in region.narrowed:
                    allowed[at, :, index] &= region.spans[index].contains(drawn[at, :, index])
            chosen = allowed & left[:, None] & (random.random(drawn.shape) < _SHARES[:, None])
            tries = np.where(chosen, drawn, rows[:, None])
            differs = self._differs(
                tree, tries.reshape(-1, rows.shape[1]), leaves.repeat(len(_SHARES))
            )
            gains = chosen.sum(axis=2) * differs.reshape(len(rows), -1)
            best, improved = gains.argmax(axis=1), gains.any(axis=1)[:, None]
            rows = np.where(improved, tries[each, best], rows)
            left &= ~(improved & chosen[each, best])
            if not left.any() or budget.spent():
                break
        for at, index in np.argwhere(left & self.numeric & ~np.isnan(rows)).tolist():
            rows[at, index] = self._shortest(index, rows[at, index], regions[at].spans[index])
        return rows

    def _drawn(
        self, shape: tuple[int, int], whole: bool, random: np.random.Generator
    ) -> np.ndarray:
        """Random rows. Each distinct value is as likely, so that they are unlike the usual ones."""
        drawn = np.full((*shape, len(self.values)), np.nan)
        for index, feature in enumerate(self.forest.domain.features):
            if not len(values := self.values[index]):
                continue
            if feature.categories or feature.boolean or (whole and feature.kind == "integer"):
                drawn[..., index] = random.choice(values, shape)
                if feature.categories or len(values) <= 100:
                    continue
            places = random.random(shape) * (len(values) - 1)
            numbers = np.interp(places, np.arange(len(values)), values)
            digits = -math.floor(math.log10(self.tolerance[index] or 1))
            digits = min(digits, 0) if whole and feature.kind == "integer" else digits
            numbers = np.round(numbers, min(digits, 300))
            inside = (values[0] <= numbers) & (numbers <= values[-1])
            drawn[..., index] = np.where(inside, numbers, np.nan)
        return drawn

    def _shortest(self, index: int, value: float, span: Span) -> float:
        """A number of few digits in `span`, which every test of the forest treats like `value`."""
        cuts = self._hyperplanes[index]
        above = int(np.searchsorted(cuts, value))
        low = max(span.low, math.nextafter(cuts[above - 1], math.inf)) if above else span.low
        high = min(span.high, float(cuts[above])) if above < len(cuts) else span.high
        near = Span(max(low, float(self.low[index])), min(high, float(self.high[index])))
        return (near if near.has_values else Span(low, high)).example()

    @cached_property
    def _hyperplanes(self) -> list[np.ndarray]:
        return self.forest.hyperplanes()

    def _differs(self, tree: Tree, rows: np.ndarray, leaves: np.ndarray) -> np.ndarray:
        in_leaf = tree.apply(rows) == leaves
        return in_leaf & (self.forest.decide(rows) != tree.labels[leaves])

    def _seems_real(self, row: np.ndarray) -> bool:
        """Whether some real row is like it in over three quarters of the features that vary."""
        order = self._most_varied_first  # these rule out the most rows
        varied = order[(~(self.low == self.high) | np.isnan(row))[order]]
        needed = 1 if len(varied) < 4 else max(2, math.ceil(len(varied) / 4))
        for table in self.tables:
            close, differences = np.arange(len(table)), np.zeros(len(table), np.int32)
            for n_compared, index in enumerate(varied.tolist(), 1):
                values = table[close, index] if n_compared > needed else table[:, index]
                if np.isnan(row[index]):
                    differences += ~np.isnan(values)
                else:
                    differences += ~(np.abs(values - row[index]) <= self.tolerance[index])
                if n_compared >= needed:
                    kept = np.flatnonzero(differences < needed)
                    close, differences = close[kept], differences[kept]
            if len(close):
                return True
        return False
