"""How categories become numbers, in an encoder or inside a model with native categories."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import is_
from typing import Any

import numpy as np

from bornagain.model.features import Domain, Feature
from bornagain.model.forest import Forest, Member
from bornagain.model.nodes import Nodes
from bornagain.model.splits import Split, stored
from bornagain.readers.columns import Column, NoRuleError, Step
from bornagain.readers.limits import within_limit
from bornagain.runtime.errors import BornAgainError

IN_NO_SET = 2.0**40  # a code beyond those that any library takes


@dataclass(frozen=True)
class Coding:
    """The number for each category of one column, and `unknown` for any other value.

    `unknown` is None if such a value is refused. If `whole`, the values are themselves the numbers.
    `none_is_nan` is set for the boosters, which take the two alike, as no encoder does.
    The other fields are those of the `Feature` that the column makes.
    """

    codes: dict[Any, float]
    unknown: float | None
    whole: bool = False
    ordered: bool = False
    native: bool = False
    held_as: str | None = None
    hashed: bool = False
    none_is_nan: bool = False

    @classmethod
    def of_numbers(cls, known: Iterable[int], held_as: str | None = None) -> "Coding":
        """A model's own reading of whole numbers as categories."""
        codes: dict[Any, float] = {number: float(number) for number in sorted(set(known)) or [0]}
        within_limit(len(codes), "categories in one feature")
        codes[math.nan] = math.nan
        return cls(codes, IN_NO_SET, True, native=True, held_as=held_as, none_is_nan=True)

    @classmethod
    def of_names(cls, names: Sequence[Any], unknown: float | None, held_as: str) -> "Coding":
        """A model's own numbering of the categories of a pandas column."""
        within_limit(len(names), "categories in one feature")
        codes = {name: float(code) for code, name in enumerate(names)}
        if len(codes) < len(names):
            raise ValueError("a category is listed twice")
        codes[math.nan] = math.nan
        return cls(codes, unknown, native=True, held_as=held_as, none_is_nan=True)


@dataclass
class _Lookup:
    name: str
    coding: Coding
    # The last call on many values, as every column of a one-hot feature makes the same one.
    last: tuple[list[Any], np.ndarray] | None = None

    def __call__(self, values: np.ndarray) -> np.ndarray:
        listed = values.tolist()
        if len(listed) == 1:
            return np.array([self._code(listed[0])])
        if self.last is None or self.last[0] != listed:
            self.last = listed, np.array([self._code(value) for value in listed], np.float64)
        return self.last[1]

    def _code(self, value: Any) -> float:
        value = math.nan if value is None and self.coding.none_is_nan else value
        code = self.coding.codes.get(as_key(value), self.coding.unknown)
        if code is None:
            raise NoRuleError(
                f"The Pipeline's steps disagree on whether {value!r} is a category of "
                f"{self.name!r}. Give them the same categories."
            )
        if self.coding.whole and (isinstance(value, str) or value % 1 > 0):
            raise NoRuleError(
                f"The model takes {self.name!r} for numbered categories, but the Pipeline gives "
                f"it {value!r}. Encode it with an OrdinalEncoder and no other step."
            )
        return code


def as_key(value: Any) -> Any:
    """A dictionary finds NaN only by identity."""
    return value if value == value else math.nan


def coded(column: Column, feature: Feature, coding: Coding, title: str) -> tuple[Column, Feature]:
    """A column after one more step, and its feature, which takes the first categories it meets."""
    if column.binned and not column.encoded:  # a number, however its bins are numbered
        return column.then(Step(_Lookup(feature.name, coding))), feature
    if not column.encoded:
        if column.scaled:
            raise BornAgainError(
                f"The Pipeline scales {feature.name!r} before its {title}, which cannot be "
                "reproduced exactly. Leave out one of the two."
            )
        known = _categories(feature.name, coding, column.stand_ins)
        if not feature.categories:
            fresh = Feature(feature.name, "categorical", known, ordered=True, other=True)
            feature = replace(fresh, missing=feature.missing, hashed=coding.hashed)
        alike = coding.unknown is not None and set(known) <= set(feature.categories)
        held_as = feature.held_as or coding.held_as
        feature = replace(feature, other=feature.other and alike, held_as=held_as)
        if None in coding.codes:
            column = replace(column, blank=None)
    ordered, native = feature.ordered and coding.ordered, feature.native or coding.native
    column = column.then(Step(_Lookup(feature.name, coding)), encoded=True)
    return column, replace(feature, ordered=ordered, native=native)


def closed_where_needed(
    domain: Domain, columns: Sequence[Column], takes_nan: Sequence[bool]
) -> Domain:
    """The domain, less "any other" wherever the model does not treat all such values alike."""

    def decides(column: Column, routed: bool) -> bool:
        example = np.array(domain.features[column.feature].values[-1:], object)
        try:
            return column.encoded and (routed or not np.isnan(column.values(example)[0]))
        except NoRuleError:
            return False

    pairs = zip(columns, takes_nan, strict=True)
    closed = {
        c.feature for c, nan in pairs if domain.features[c.feature].other and not decides(c, nan)
    }
    return domain.changed(closed, other=False)


def _categories(name: str, coding: Coding, stand_ins: tuple[Any, ...]) -> tuple[Any, ...]:
    """In the order of their codes, which puts the infrequent ones side by side."""
    known = sorted(filter(_is_category, coding.codes), key=coding.codes.__getitem__)
    if not known:
        raise BornAgainError(
            f"{name!r} was empty in training, so it has no categories. Train without it."
        )
    return tuple(dict.fromkeys([*known, *filter(_is_category, stand_ins)]))


def _is_category(value: Any) -> bool:
    return value is not None and value == value


def tested_codes(members: Iterable[Member]) -> dict[int, set[int]]:
    """For each column that is tested with sets, all their members."""
    tested: dict[int, set[int]] = {}
    for nodes in (member.nodes for member in members):
        if nodes.codes is not None:
            for node in np.flatnonzero(nodes.codes):
                tested.setdefault(int(nodes.feature[node]), set()).update(nodes.codes[node])
    return tested


def open_to_more_names(forest: Forest) -> Forest:
    """The same decisions, with "any other" in no set of a feature that rows may add categories to.

    A category that is added is in no set either. So it goes where "any other" went before it had a
    name, although the code of "any other" moves up.
    """
    features = forest.domain.features
    open_ones = [at for at, feature in enumerate(features) if feature.has_unnamed or feature.hashed]
    if not open_ones:
        return forest
    members = tuple(_without_other(member, features, open_ones) for member in forest.members)
    return forest if all(map(is_, members, forest.members)) else replace(forest, members=members)


def _without_other(member: Member, features: Sequence[Feature], among: list[int]) -> Member:
    nodes, turned = member.nodes, np.zeros(len(member.nodes), bool)
    threshold = nodes.threshold.copy()
    codes = np.full(len(nodes), None) if nodes.codes is None else nodes.codes.copy()
    for node in np.flatnonzero(np.isin(nodes.feature, among)).tolist():
        feature = features[nodes.feature[node]]
        held = Split.of(feature, threshold[node], False, codes[node]).codes or frozenset()
        if feature.other_code in held:
            turned[node] = True
            threshold[node], codes[node] = stored(feature, frozenset(range(feature.n_codes)) - held)
    if not turned.any():
        return member
    nodes, order = Nodes.checked(
        left=np.where(turned, nodes.right, nodes.left),
        right=np.where(turned, nodes.left, nodes.right),
        feature=nodes.feature,
        threshold=threshold,
        missing_left=nodes.missing_left != turned,
        codes=codes if codes.any() else None,
        n_features=len(features),
        place="A tree",
    )
    return Member(nodes, member.scores[order])


def set_bits(words: np.ndarray) -> frozenset[int]:
    """The members of a set that a library stores in 32-bit words, lowest bit first."""
    used = np.flatnonzero(words)
    within_limit(len(used), "categories in one feature")
    word, bit = np.nonzero(words[used, None] >> np.arange(32, dtype=np.uint32) & 1)
    return frozenset((32 * used[word] + bit).tolist())
