"""The values that a case may change to: in each level of a feature, the cheapest allowed one.

With thresholds at 2.2, 2.7 and 4.5, whole numbers and a case at 1, the candidates are 1, 3 and 5.
The level from 2.2 to 2.7 has none. With a step of 4 they are 1 and 5.
"""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.splits import NO_SET, FlatForest
from bornagain.proof.levels import Levels
from bornagain.questions.changes.terms import Terms, changed
from bornagain.questions.scales import OVERSHOOT, shortest_in

_MOST_DECIMALS = 15


@dataclass(frozen=True, eq=False)
class CaseOptions:
    """One case's candidates. `values` and `prices` are per level; inf is the price of none.

    Per feature, `start` is the cheapest level, and `anchor` the level of the value to prefer among
    those that are not missing.
    """

    case: np.ndarray
    values: np.ndarray
    prices: np.ndarray
    start: np.ndarray
    anchor: np.ndarray


class Candidates:
    """What all cases share: each level's least and greatest value at the data's precision."""

    def __init__(self, levels: Levels, terms: Terms) -> None:
        self.levels, self.terms = levels, terms
        self.feature = np.repeat(np.arange(len(levels.cuts)), np.diff(levels.start))
        self._inside = levels.mask(terms.within)
        # A missing value may stay so, unless its feature has bounds.
        self._inside[np.delete(levels.start[1:] - 1, terms.within.narrowed)] = True
        self._typical = np.array([scale.typical for scale in terms.scales])
        self._least, self._most = np.full((2, len(self.feature)), np.nan)
        self._open = np.ones(len(self.feature), bool)  # whether a value may be changed to it
        for index, (cuts, part) in enumerate(zip(levels.cuts, levels.parts, strict=True)):
            if levels.domain.features[index].categories:
                least = most = np.arange(len(cuts) + 1.0)
                feature = levels.domain.features[index]
                is_real = feature.left_out is not None  # the category without a dummy column
                self._open[part][:-1] = (least != feature.other_code) | is_real
            else:
                lows = np.append(-LARGEST, np.nextafter(cuts, np.inf))
                highs, scale = np.append(cuts, LARGEST), terms.scales[index]
                if scale.float32:  # the user's own bounds stay as they were written
                    span = terms.within.spans[index]
                    lows = np.where(lows == span.low, lows, _safe_in_float32(lows))
                    highs = np.where(highs == span.high, highs, -_safe_in_float32(-highs))
                decimals = None if terms.step[index] else scale.decimals
                least, most = _rounded_up(lows, decimals), 0.0 - _rounded_up(-highs, decimals)
            held = least <= most
            self._least[part][:-1][held], self._most[part][:-1][held] = least[held], most[held]

    def options_for(self, case: np.ndarray, locked: np.ndarray) -> CaseOptions | None:
        """None if some feature has no allowed value. `locked` adds to the terms' own locks."""
        terms, at, own = self.terms, self.feature, self.levels.of_rows(case[None])[0]
        origin = np.where(np.isnan(case), self._typical, case)
        # Inside the case's own level this is the case's value, which needs no rounding.
        values = np.minimum(np.maximum(origin[at], self._least), self._most)
        for index in np.flatnonzero(terms.step).tolist():
            start = origin[index]
            if terms.scales[index].float32:  # steps start from the number as it was written
                start = float(str(np.float32(start))) if np.float32(start) == start else start
            part, step = self.levels.parts[index], float(terms.step[index])
            values[part] = _in_steps(float(start), step, self._least[part], self._most[part])
        rise, fall = (terms.may_rise & ~locked)[at], (terms.may_fall & ~locked)[at]
        # From a missing value or an unseen category, no way is up or down.
        known = np.where(self._open[own], case, np.nan)[at]
        allowed = np.where(values > known, rise, np.where(values < known, fall, rise & fall))
        allowed &= ~np.isnan(values) & self._open
        values[own], allowed[own] = case, True
        allowed &= self._inside
        with np.errstate(over="ignore", invalid="ignore"):
            distances = np.abs(values - origin[at])
            prices = np.where(
                terms.flat(case)[at], terms.fixed_cost[at], terms.rate[at] * distances
            )
        prices[own] = 0.0
        prices = np.where(allowed, np.fmin(prices, LARGEST / (2 * len(case))), np.inf)
        distances = np.where(allowed, np.fmin(distances, LARGEST), np.inf)
        anchor = np.array([part.start + distances[part].argmin() for part in self.levels.parts])
        start = np.where(allowed[own], own, anchor)
        return CaseOptions(case, values, prices, start, anchor) if allowed[start].all() else None

    def region(self, options: CaseOptions, remaining: float) -> Region:
        """The region round the candidates that add less than `remaining` to the least cost."""
        held, spans = options.prices < options.prices[options.start][self.feature] + remaining, []
        held[options.start] = True
        for feature, part in zip(self.levels.domain.features, self.levels.parts, strict=True):
            values, missing = options.values[part][:-1][held[part][:-1]], bool(held[part][-1])
            if feature.categories:
                spans.append(Span(missing=missing, codes=frozenset(map(int, values))))
            else:
                ends = (values[0], values[-1]) if len(values) else (LARGEST, -LARGEST)
                spans.append(Span(float(ends[0]), float(ends[1]), missing))
        return Region(self.levels.domain, tuple(spans))

    def beside(
        self, options: CaseOptions, splits: FlatForest, first_right: np.ndarray
    ) -> tuple[FlatForest, np.ndarray]:
        """The splits, each moved up to the first candidate beyond it, and that candidate's price.

        They part the allowed values as before, but now a region's nearest corner is always allowed.
        `first_right` is, for each split on a number, the first level that goes right.
        """
        held = np.flatnonzero((options.prices < np.inf) & ~np.isnan(options.values))
        rising = options.anchor[splits.feature] < first_right
        place = np.searchsorted(held, first_right) - ~rising
        beyond = np.append(held, -1)[place]
        exists = (beyond != -1) & (self.feature[beyond] == splits.feature)
        values = np.where(exists, options.values[beyond], np.where(rising, np.inf, -np.inf))
        moved = np.where(rising, np.nextafter(values, -np.inf), values)
        threshold = np.where(splits.set == NO_SET, moved, splits.threshold)
        return splits._replace(threshold=threshold), np.where(
            exists, options.prices[beyond], np.inf
        )

    def shortened(self, case: np.ndarray, row: np.ndarray) -> np.ndarray:
        """A row of the same cell. Numbers without a precision overshoot a little, to be short."""
        row, levels = row.copy(), self.levels.of_rows(row[None])[0]
        for index in np.flatnonzero(changed(case, row)).tolist():
            if self.terms.scales[index].decimals is None and not self.terms.step[index]:
                edge, level = float(row[index]), levels[index]
                origin = self._typical[index] if np.isnan(case[index]) else case[index]
                slack = OVERSHOOT * abs(edge - origin)
                low, high = self._least[level], self._most[level]
                near = Span(float(max(low, edge - slack)), float(min(high, edge + slack)))
                row[index] = shortest_in(near, edge, 0)
        return row


def _in_steps(origin: float, step: float, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """In each interval, the nearest number that is whole steps from `origin`, or NaN if none is."""
    decimals = max(-int(Decimal(repr(number)).as_tuple().exponent) for number in (origin, step))
    values = np.full(len(lows), np.nan)
    with np.errstate(over="ignore", invalid="ignore"):
        counts = np.rint((np.minimum(np.maximum(origin, lows), highs) - origin) / step)
        outward = np.where(origin < lows, 1, -1)
        for count in (counts + outward, counts):  # the nearer one comes last, and so is kept
            near = origin + count * step
            if 0 < decimals <= _MOST_DECIMALS:  # so that 0.1 and two steps of 0.1 are 0.3
                near = np.where(np.abs(near) < 2**50 / 10**decimals, np.round(near, decimals), near)
            values = np.where((lows <= near) & (near <= highs), near + 0.0, values)
    return values


def _safe_in_float32(lows: np.ndarray) -> np.ndarray:
    """The least number at or above each bound that still is so once it is stored as float32."""
    with np.errstate(over="ignore", invalid="ignore"):
        above = lows.astype(np.float32)
        above = np.where(above < lows, np.nextafter(above, np.float32(np.inf)), above)
        middle = (above.astype(np.float64) + np.nextafter(above, np.float32(-np.inf))) / 2
        edge = np.where(middle.astype(np.float32) == above, middle, np.nextafter(middle, np.inf))
    return np.asarray(np.clip(edge, lows, LARGEST))


def _rounded_up(values: np.ndarray, decimals: int | None) -> np.ndarray:
    """The least number with so many decimals at or above each value."""
    if decimals is None:
        return values
    unit, rounded = 10.0**decimals, values.copy()
    with np.errstate(over="ignore"):
        steps = np.rint(values * unit)
    for offset in (1, 0):
        near = (steps + offset) / unit
        rounded = np.where((near >= values) & (np.abs(steps) < 2**53), near, rounded)
    return rounded
