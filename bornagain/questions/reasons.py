"""A proven reason for one decision: ranges round the row inside which it cannot change."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.rules import Rule
from bornagain.proof.prover import Prover
from bornagain.runtime.budget import Budget

_DROP_STEPS = 20_000_000  # shared among the attempts to drop a feature
_WIDEN_STEPS = 60_000  # for each attempt to widen a range


@dataclass(frozen=True, repr=False)
class Reason(Rule):
    """A rule round one row: the forest is proven to give `prediction` on all of `region`.

    It is short, but not proven shortest.
    """


def find_reason(forest: Forest, row: np.ndarray, budget: Budget) -> Reason:
    """Start where no tree changes its leaf, and grow that region while the proof holds."""
    forest = forest.with_missing(np.flatnonzero(np.isnan(row)))
    label = int(forest.decide(row[None])[0])
    region, weight = _own_region(forest, row)
    growth = _Growth(forest, Prover(forest), label, region, budget)
    order = sorted(region.narrowed, key=lambda index: weight[index])
    for index in order:
        whole = Span.whole(forest.domain.features[index])
        growth.attempt(index, whole, _DROP_STEPS // len(order))
    for index in reversed(order):
        if index in growth.region.narrowed and not np.isnan(row[index]):
            growth.widen(index)
    return Reason(forest.classes[label], growth.region)


def _own_region(forest: Forest, row: np.ndarray) -> tuple[Region, np.ndarray]:
    """The region that the row's paths leave, and how much those paths lean on each feature."""
    flat, features = forest.flat, forest.domain.features
    spans, weight = list(Region.whole(forest.domain).spans), np.zeros(len(features))
    for node, leaf in zip(flat.roots.tolist(), forest.leaves(row[None])[0].tolist(), strict=True):
        share = 1.0
        while (index := int(flat.feature[node])) != LEAF:
            goes_right = bool(leaf >= flat.right[node])
            spans[index] = flat.split(node).sides(spans[index])[goes_right]
            weight[index] += share
            node, share = int(flat.right[node]) if goes_right else node + 1, 0.7 * share
    # A range is either numbers or "missing", so that it reads as one condition.
    for index in np.flatnonzero(weight).tolist():
        codes = None if spans[index].codes is None else frozenset[int]()
        only_missing = (
            Span(LARGEST, -LARGEST, True) if codes is None else Span(missing=True, codes=codes)
        )
        spans[index] = (
            only_missing if np.isnan(row[index]) else replace(spans[index], missing=False)
        )
    return Region(forest.domain, tuple(spans)), weight


@dataclass
class _Growth:
    forest: Forest
    prover: Prover
    label: int
    region: Region
    budget: Budget

    def attempt(self, index: int, span: Span, steps: int = _WIDEN_STEPS) -> bool:
        """Adopt a wider span if the decision is proven on it."""
        wider = self.region.with_span(index, span)
        if self.budget.spent():
            return False
        if holds := self.prover.check_region(wider, self.label, self.budget, steps).holds:
            self.region = wider
        return bool(holds)

    def widen(self, index: int) -> None:
        span, flat = self.region.spans[index], self.forest.flat
        if span.codes is not None:
            for code in range(self.forest.domain.features[index].n_codes):
                codes = self.region.spans[index].codes or frozenset()
                if code not in codes:
                    self.attempt(index, replace(span, codes=codes | {code}))
            return
        cuts = np.unique(flat.threshold[flat.feature == index])
        cuts = cuts[np.abs(cuts) < LARGEST]
        lows = np.nextafter(cuts, np.inf)
        self._bisect(index, "low", [*lows[lows < span.low][::-1].tolist(), -LARGEST])
        self._bisect(index, "high", [*cuts[cuts > span.high].tolist(), LARGEST])

    def _bisect(self, index: int, end: str, values: list[float]) -> None:
        """Move one end of a range as far along `values` as can be proven, the far end first."""
        proven, refused, trial = -1, len(values), len(values) - 1
        while refused - proven > 1:
            changes: dict[str, Any] = {end: values[trial]}
            if self.attempt(index, replace(self.region.spans[index], **changes)):
                proven = trial
            else:
                refused = trial
            trial = (proven + refused) // 2
