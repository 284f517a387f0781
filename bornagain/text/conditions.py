"""Tests, regions and values in plain words. The results are raw text: each view escapes them.

Names that run from right to left come isolated. `direction.plain` undoes that for programs.
"""

import copy
import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from bornagain.model.arithmetic import Cutoff
from bornagain.model.features import Domain, Feature, Label
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.region import LARGEST, Region, Span
from bornagain.model.splits import Split
from bornagain.text.decimals import PrintedCut, number_text, short_cuts, typed_cut
from bornagain.text.direction import in_reading_order, isolated, plain

_LISTED = 3  # up to this many categories are named one by one, even if fewer are left out
_BRIEFLY_LISTED = 4
_READS_AS_A_LIST = re.compile(r", | or | nor | and ")
# Line breaks, other control characters, and what XML forbids.
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class Wording:
    """Words for one domain, with thresholds as short as the known values allow.

    No printed condition contradicts the exact one on any of the encoded `rows`, nor on the encoded
    `case`. Without rows, none does on a value of up to six significant digits.
    """

    def __init__(
        self, domain: Domain, rows: np.ndarray | None = None, case: np.ndarray | None = None
    ) -> None:
        self.domain = domain
        self._rows = rows if rows is not None and len(rows) else None
        self._case = None if case is None else np.reshape(case, (-1, len(domain)))
        self._columns: dict[int, _Column] = {}
        self._cuts: dict[tuple[int, float], PrintedCut] = {}
        self._given: set[tuple[int, float]] = set()  # bounds that are printed exactly
        self._thresholds = False
        self._category_names: dict[int, list[str]] = {}

    @cached_property
    def names(self) -> list[str]:
        """The features' names as they are shown."""
        return [isolated(name) for name in _distinguishable(self.domain.names)]

    def categories(self, feature: int) -> list[str]:
        """A feature's categories as they are shown, by their codes."""
        if feature not in self._category_names:
            shown = self.domain.features[feature].shown
            self._category_names[feature] = _distinguishable([label_text(each) for each in shown])
        return self._category_names[feature]

    def with_case(self, row: np.ndarray) -> "Wording":
        """A wording for the same rows, which does not contradict this encoded row either."""
        return Wording(self.domain, self._rows, row)

    def for_nodes(self, nodes: Nodes, among: np.ndarray | slice = slice(None)) -> "Wording":
        """This wording with more digits wherever two of these nodes' tests would read alike."""
        features, all_thresholds = nodes.feature[among], nodes.threshold[among]
        wording = copy.copy(self)
        wording._cuts = dict(self._cuts)
        for index in np.unique(features[features != LEAF]).tolist():
            if self.domain.features[index].kind != "categorical":
                used = np.unique(all_thresholds[features == index])
                thresholds = used[np.abs(used) < LARGEST].tolist()
                cuts = self._apart(index, thresholds)
                wording._cuts |= {(index, t): cut for t, cut in zip(thresholds, cuts, strict=True)}
        return wording

    def exact_at(self, region: Region) -> "Wording":
        """This wording, but with a region's bounds exactly as they were given."""
        if self._thresholds:
            return self
        given = {}
        for index, span in enumerate(region.spans):
            given[index, math.nextafter(span.low, -math.inf)] = PrintedCut(span.low, False)
            given[index, span.high] = PrintedCut(span.high, True)
        wording = copy.copy(self)
        wording._cuts, wording._given = self._cuts | given, self._given | given.keys()
        return wording

    def for_cells(self) -> "Wording":
        """This wording for regions of whole cells: nobody gave their bounds, so they stay short."""
        wording = copy.copy(self)
        wording._thresholds = True
        return wording

    def test(self, feature: int, threshold: float, missing_left: bool) -> str:
        """What is true of the rows that go left, such as "island is Dream"."""
        split = Split.of(self.domain.features[feature], threshold, missing_left)
        return " ".join(self.test_parts(feature, split))

    def test_parts(self, feature: int, split: Split) -> tuple[str, str]:
        """A test as the feature's name and what is said of it."""
        described = self.domain.features[feature]
        left, _ = split.sides(Span.whole(described))
        return self.names[feature], self._phrase(int(feature), left, alone=True)[1]

    def brief_test(self, feature: int, split: Split, names: Sequence[str]) -> str:
        """What a test says of a feature, with these `names` for its categories and a short list."""
        described = self.domain.features[feature]
        left, _ = split.sides(Span.whole(described))
        if not left.codes or left.codes == Span.whole(described).codes:
            return self.test_parts(feature, split)[1]
        return _categories(described, names, left, alone=True, brief=True)

    def conditions(self, region: Region, given: Region | None = None) -> list[str]:
        """One condition per feature on which a region is narrower than `given`, or the domain."""
        return [
            self.condition(index, region.spans[index])
            for index in region.narrowed
            if given is None or region.spans[index] != given.spans[index]
        ]

    def condition(self, feature: int, span: Span) -> str:
        """A span in words, such as "2.45 < petal length ≤ 4.75"."""
        before, after = self._phrase(feature, span, alone=False)
        return f"{before}{self.names[feature]} {after}"

    def value(self, feature: int, encoded: float) -> str:
        """An encoded value as the user would write it, with all its digits."""
        described = self.domain.features[feature]
        if math.isnan(encoded):
            return "missing"
        if described.kind == "categorical":
            return self.categories(feature)[int(encoded)]
        return label_text(described.decode(encoded) or 0)

    def _phrase(self, index: int, span: Span, *, alone: bool) -> tuple[str, str]:
        """What stands before the feature's name, and what after it.

        Unless it stands `alone`, an "and" may follow, so its alternatives are bracketed.
        """
        feature = self.domain.features[index]
        if not span.has_values:
            return "", "is missing" if span.missing else "has no possible value"
        whole = Span.whole(feature)
        if (span.low, span.high, span.codes) == (whole.low, whole.high, whole.codes):
            return "", "is anything" if span.missing else "is not missing"
        if span.codes is not None:
            return "", _categories(feature, self.categories(index), span, alone=alone)
        before, after = self._range(index, span.low, span.high, alone)
        return before, after + (" or missing" if alone else " (or missing)") * span.missing

    def _range(self, index: int, low: float, high: float, is_test: bool) -> tuple[str, str]:
        if low == high:
            return "", f"is {number_text(low)}"
        ends = [math.nextafter(low, -math.inf)] * (low > -LARGEST) + [high] * (high < LARGEST)
        cuts, column = self._apart(index, ends), self._column(index)
        # Two tests of a tree must not read alike, so only they keep a fraction of a whole number.
        if column.whole and not is_test and self._given.isdisjoint((index, end) for end in ends):
            cuts = [column.shortest(end) for end in ends]
        lower, upper = cuts[0] if low > -LARGEST else None, cuts[-1] if high < LARGEST else None
        if column.whole and all(cut.inclusive and cut.number.is_integer() for cut in cuts):
            return "", _whole_range(lower, upper, column.binary)
        return _real_range(lower, upper)

    def _apart(self, index: int, thresholds: Sequence[float]) -> list[PrintedCut]:
        """Cuts for ascending thresholds, made more precise until they ascend too."""
        column = self._column(index)
        for threshold in thresholds:
            if (index, threshold) not in self._cuts:
                self._cuts[index, threshold] = column.shortest(threshold)
        cuts = [self._cuts[index, threshold] for threshold in thresholds]
        refined = [0] * len(cuts)
        while clashes := [at for at, (a, b) in enumerate(pairwise(cuts)) if a >= b]:
            for at in {*clashes, *(at + 1 for at in clashes)}:
                exact = PrintedCut(thresholds[at], True)
                cuts[at] = exact if refined[at] else column.typed(thresholds[at])
                refined[at] += 1
        return cuts

    def _column(self, index: int) -> "_Column":
        if index not in self._columns:
            rows, case = (
                np.empty(0) if part is None else part[:, index] for part in (self._rows, self._case)
            )
            self._columns[index] = _Column(self.domain.features[index], rows, case)
        return self._columns[index]


class _Column:
    """The known values of one numeric feature."""

    def __init__(self, feature: Feature, rows: np.ndarray, case: np.ndarray) -> None:
        rows = rows[~np.isnan(rows)]
        self.values = np.union1d(rows, case[~np.isnan(case)])
        self.spread = float(rows.max()) - float(rows.min()) if len(rows) else 0.0
        self.whole = feature.kind == "integer" and bool((self.values % 1 == 0).all())
        self.binary = self.whole and self.spread == 1 and self.values.tolist() == [0, 1]

    def shortest(self, threshold: float) -> PrintedCut:
        if self.whole:
            return PrintedCut(float(math.floor(threshold)), True)
        if not self.spread:
            return self.typed(threshold)
        return next(c for c in short_cuts(threshold, self.spread) if self._agrees(c, threshold))

    def typed(self, threshold: float) -> PrintedCut:
        cut = typed_cut(threshold)
        if self._agrees(cut, threshold):
            return cut
        closer = short_cuts(threshold, abs(threshold) * 1e-5)
        return next(cut for cut in closer if self._agrees(cut, threshold))

    def _agrees(self, cut: PrintedCut, threshold: float) -> bool:
        at = int(self.values.searchsorted(threshold, side="right"))
        neighbours = self.values[max(at - 1, 0) : at + 1].tolist()
        return all(cut.passes(value) == (value <= threshold) for value in neighbours)


def label_text(label: Label) -> str:
    """A class or a category as it is shown."""
    if isinstance(label, bool):
        return str(label).lower()
    return number_text(label) if isinstance(label, float) else isolated(str(label)) or '""'


def class_word(cutoff: Cutoff | None, plural: bool = False) -> str:
    """What an answer is called: a class, or with bands a band."""
    return ("band", "bands")[plural] if cutoff and cutoff.bands else ("class", "classes")[plural]


def one_line(text: str) -> str:
    """Text that can neither end a line, hide, nor turn round. Such characters become escapes."""
    return in_reading_order(_UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text))


def region_text(region: Region, wording: Wording | None = None) -> str:
    """A tree's own region, with its bounds exactly as they were given. Empty for the domain.

    It has no isolates, since files keep it too. Each view adds them, as it does to any sentence.
    """
    conditions = (wording or Wording(region.domain)).exact_at(region).conditions(region)
    return plain(" and ".join(conditions))


def _whole_range(lower: PrintedCut | None, upper: PrintedCut | None, binary: bool) -> str:
    first = -math.inf if lower is None else lower.number + 1
    last = math.inf if upper is None else upper.number
    if binary and len(held := [value for value in (0, 1) if first <= value <= last]) == 1:
        return f"is {held[0]}"
    if lower is None or upper is None:
        return f"≤ {number_text(last)}" if lower is None else f"≥ {number_text(first)}"
    if first > last:
        return f"lies between {number_text(last)} and {number_text(first)} (no whole number)"
    return f"is {number_text(first)}" + (f" to {number_text(last)}" if last > first else "")


def _real_range(lower: PrintedCut | None, upper: PrintedCut | None) -> tuple[str, str]:
    if upper is None:
        assert lower is not None
        return "", f"{'>' if lower.inclusive else '≥'} {number_text(lower.number)}"
    after = f"{'≤' if upper.inclusive else '<'} {number_text(upper.number)}"
    if lower is None:
        return "", after
    return f"{number_text(lower.number)} {'<' if lower.inclusive else '≤'} ", after


def _distinguishable(names: Sequence[str]) -> list[str]:
    """Pages close up spaces, so names that differ only in those get theirs drawn."""
    closed_up = [" ".join(plain(name).split()) for name in names]
    times = Counter(closed_up)
    return [
        name if times[closed] == 1 or plain(name) == closed else re.sub(r"\s", _drawn_space, name)
        for name, closed in zip(names, closed_up, strict=True)
    ]


def _drawn_space(found: re.Match[str]) -> str:
    return "\N{OPEN BOX}" if found[0] == " " else ascii(found[0])[1:-1]


def _categories(
    feature: Feature, texts: Sequence[str], span: Span, *, alone: bool, brief: bool = False
) -> str:
    def either(items: list[str]) -> str:
        if brief and len(items) > _BRIEFLY_LISTED:
            items = [*items[:2], f"{len(items) - 3} more", items[-1]]
        return _either(items, alone)

    codes, missing = span.codes or frozenset(), span.missing
    names = [_category(feature, text) for text in texts]
    held = [names[code] for code in sorted(codes)]
    others = [name for code, name in enumerate(names) if code not in codes]
    known = codes - {feature.other_code}
    if len(known) > _LISTED and feature.ordered and max(known) - min(known) + 1 == len(known):
        held[: len(known)] = [f"{held[0]} to {held[len(known) - 1]}"]
    if _is_one_of_two(feature, names, codes):
        also = "or unseen or missing" if missing else "or unseen"
        return f"is {held[0]} {also}" if alone else f"is {held[0]} ({also})"
    # "Is not A" says "any other" without the words.
    listed = _LISTED if known == codes else 1
    if len(others) == 1 and others[0].lower() in ("no", "none"):  # "is not no" is hard to read
        listed = max(listed, 2)
    if len(held) <= max(listed, len(others) - (known != codes)):
        return f"is {either(held + ['missing'] * missing)}"
    if feature.other and known == codes:
        but = f" but {either(others[:-1])}" if others[:-1] else ""
        return f"is any known category{but}" + " (or is missing)" * missing
    others += ["missing"] * (feature.missing and not missing)
    if len(others) == 2:
        text = f"is neither {others[0]} nor {others[1]}"
    else:
        text = f"is {'not' if len(others) == 1 else 'none of'} {either(others)}"
    return text + " (or is missing)" * missing


def _is_one_of_two(feature: Feature, names: Sequence[str], codes: frozenset[int]) -> bool:
    """Whether these are one of a feature's two categories, and the ones that it never saw."""
    if len(feature.categories) != 2 or feature.left_out is not None or "unseen" in names:
        return False
    return len(codes) == 2 and feature.other_code in codes


def _category(feature: Feature, text: str) -> str:
    """In quotes, if it could be read as several, or as the missing value."""
    misleads = _READS_AS_A_LIST.search(plain(text)) or (feature.missing and text == "missing")
    return f"“{text}”" if misleads else text


def _either(items: list[str], alone: bool) -> str:
    if len(items) == 1:
        return items[0]
    text = f"{', '.join(items[:-1])} or {items[-1]}"
    return text if alone else f"({text})"
