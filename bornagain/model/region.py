"""Regions: a range or a set of real values for each feature."""

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, Feature
from bornagain.runtime.errors import BornAgainError

LARGEST = sys.float_info.max

Within = Mapping[Any, Any]


@dataclass(frozen=True)
class Span:
    """The values that one feature may take.

    A number lies in the closed interval from `low` to `high`, which is empty if `low > high`.
    Floats being discrete, "above u" is `low == nextafter(u)`. A category is one of `codes`.
    """

    low: float = -LARGEST
    high: float = LARGEST
    missing: bool = False
    codes: frozenset[int] | None = None

    @classmethod
    def whole(cls, feature: Feature) -> "Span":
        codes = frozenset(range(feature.n_codes)) if feature.categories else None
        return cls(missing=feature.missing, codes=codes)

    @property
    def has_values(self) -> bool:
        """Whether it holds anything besides the missing value."""
        return self.low <= self.high if self.codes is None else bool(self.codes)

    @property
    def empty(self) -> bool:
        return not (self.has_values or self.missing)

    def contains(self, values: np.ndarray) -> np.ndarray:
        if self.codes is None:
            inside = (self.low <= values) & (values <= self.high)
        else:
            inside = np.isin(values, list(self.codes))
        return inside | (np.isnan(values) & self.missing)

    def lies_in(self, other: "Span") -> bool:
        if self.codes is not None:
            values = self.codes <= (other.codes or frozenset())
        else:
            values = not self.has_values or other.low <= self.low <= self.high <= other.high
        return values and self.missing <= other.missing

    def example(self) -> float:
        """A value inside, of few digits where there is room. NaN only as a last resort."""
        if not self.has_values:
            return math.nan
        if self.codes is not None:
            return float(min(self.codes))
        nearest = min(max(0.0, self.low), self.high)
        for digits in range(18):
            rounded = round(nearest, digits)
            for value in (rounded, rounded + 10.0**-digits, rounded - 10.0**-digits):
                if self.low <= round(value, digits) <= self.high:
                    return round(value, digits)
        return nearest


@dataclass(frozen=True)
class Region:
    """One span per feature of a domain."""

    domain: Domain
    spans: tuple[Span, ...]

    @classmethod
    def whole(cls, domain: Domain) -> "Region":
        return cls(domain, tuple(map(Span.whole, domain.features)))

    @classmethod
    def parse(cls, domain: Domain, within: Within | None) -> "Region":
        """Read `{feature: value | (low, high) | [categories]}`.

        Bounds are inclusive, and None leaves a side open. NaN or None as a value means missing.
        """
        if not isinstance(within, Mapping | None):
            raise BornAgainError("`within` must map features to a value or to (low, high).")
        region, seen = cls.whole(domain), set()
        for key, value in (within or {}).items():
            index = domain.index(key) if isinstance(value, Span) else domain.chosen(key)
            if index in seen:
                raise BornAgainError(f"`within` names {domain.names[index]!r} twice.")
            seen.add(index)
            region = region.with_span(index, _parse_span(domain.features[index], value))
        return region

    @property
    def narrowed(self) -> list[int]:
        """The features on which this region is less than the whole domain."""
        pairs = zip(self.spans, self.domain.features, strict=True)
        return [index for index, (span, f) in enumerate(pairs) if span != Span.whole(f)]

    @property
    def empty(self) -> bool:
        return any(span.empty for span in self.spans)

    def with_span(self, index: int, span: Span) -> "Region":
        return replace(self, spans=(*self.spans[:index], span, *self.spans[index + 1 :]))

    def contains(self, rows: np.ndarray) -> np.ndarray:
        """Which encoded rows of the domain lie inside."""
        inside = np.ones(len(rows), bool)
        for index in self.narrowed:
            inside &= self.spans[index].contains(rows[:, index])
        return inside

    def lies_in(self, other: "Region") -> bool:
        return all(map(Span.lies_in, self.spans, other.spans))

    def example(self) -> np.ndarray:
        """An encoded row inside."""
        return np.array([span.example() for span in self.spans])


def _parse_span(feature: Feature, value: Any) -> Span:
    if isinstance(value, Span):
        return value
    several = isinstance(value, list | tuple | set | frozenset | np.ndarray)
    if feature.kind == "categorical":
        values = list(value) if several else [value]
        if not values:
            raise BornAgainError(f"`within` lists no category of {feature.name!r}.")
        if feature.empty_code is not None:
            empty, opposite = feature.categories[feature.empty_code], feature.blank is not None
            values = [empty if _is_missing(v) and (v is None) == opposite else v for v in values]
        codes = frozenset(feature.listed_code(one) for one in values if not _is_missing(one))
        return Span(missing=any(map(_is_missing, values)), codes=codes)
    if _is_missing(value):
        return Span(LARGEST, -LARGEST, missing=True)
    try:
        low, high = value if several else (value, value)
        low = -LARGEST if low is None else max(float(low), -LARGEST)
        high = LARGEST if high is None else min(float(high), LARGEST)
    except (TypeError, ValueError):
        raise BornAgainError(
            f"`within` needs a number or (low, high) for {feature.name!r}, not {value!r}."
        ) from None
    if not low <= high:
        raise BornAgainError(f"No value of {feature.name!r} lies within {value!r}.")
    return Span(low, high)


def _is_missing(value: Any) -> bool:
    return pd.isna(value) is True
