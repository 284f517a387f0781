"""Features, and the domain that they span."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from numbers import Integral
from typing import Any, Literal

import numpy as np

from bornagain.model.hashed_categories import codes_by_hash, find_by_hash, is_unnamed, with_names
from bornagain.model.input_types import InputTypes
from bornagain.runtime.errors import BornAgainError

Label = str | int | float | bool
Kind = Literal["numeric", "integer", "categorical"]

BY_POSITION = "positions"
ANY_OTHER = "any other"
_SHOWN_OTHER = f"{ANY_OTHER} (unseen)"
# The category that NaN is where None is the missing value, and the reverse, if no other fits.
EMPTY_CATEGORIES = {"none": "empty (NaN)", "nan": "empty (None)"}
_INTEGERS = [f"{u}int{bits}" for bits in (8, 16, 32, 64) for u in ("", "u")]
_NO_NAMES = " It kept no names, so give their codes, or the category type that it was trained on."
_HELD_AS = (None, BY_POSITION, "category", *_INTEGERS)


def as_labels(values: Iterable[Any], what: str) -> tuple[Label, ...]:
    """Distinct class labels or category names as plain Python values."""
    labels = tuple(value.item() if isinstance(value, np.generic) else value for value in values)
    for label in labels:
        if not isinstance(label, Label) or (isinstance(label, float) and not np.isfinite(label)):
            raise BornAgainError(f"The {what} must be text or finite numbers, not {label!r}.")
    if not labels:
        raise BornAgainError(f"The list of {what} is empty.")
    _refuse_repeats(labels, what)
    return labels


def label_array(labels: tuple[Label, ...]) -> np.ndarray:
    """Labels as an array that changes none of them, whatever their types."""
    array = np.array(labels)
    plain = array.dtype.kind != "U" and tuple(array.tolist()) == labels
    return array if plain else np.array(labels, dtype=object)


def _refuse_repeats(values: Iterable[Label], what: str) -> None:
    for value, times in Counter(values).items():
        if times > 1:
            raise BornAgainError(f"{value!r} appears {times} times among the {what}. Rename one.")


@dataclass(frozen=True)
class Feature:
    """One input of a model, as the user knows it.

    In an encoded row a feature is one float64: its number, its code, or NaN. A code is a position
    in `categories`. If the model decides categories that it never saw, then `other` is set, and
    they all have the one code after those.

    `integer` only affects how values are shown and suggested: proofs cover every real number.
    `ordered` categories were ordinal-encoded, in the order given. The model tests any set of
    `native` ones. The others were one-hot encoded.
    `missing` says that a missing value is part of the domain.
    `boolean` says that the data holds this number as true and false, which only SQL needs to know.
    `held_as` is set if the model needs pandas' category type, to "category" or to the integer type
    of the names. It is BY_POSITION if the model reads only the codes of such a column.

    `missing_as` is set if the model tells None from NaN, to the one that is the missing value. The
    opposite one then has the code `other_blank`, or is refused if that is None.

    `left_out` is set if "any other" may include a category of the training data, as the one that
    `drop_first` gives no column. It is that category, or ANY_OTHER until rows show its name.
    `spaces_lost` says that the model stores an underscore for each space in a category.
    `hashed` says that it finds a category by the hash of its text, as CatBoost does.
    """

    name: str
    kind: Kind = "numeric"
    categories: tuple[Label, ...] = ()
    ordered: bool = False
    missing: bool = False
    boolean: bool = False
    other: bool = False
    native: bool = False
    held_as: str | None = None
    missing_as: Literal["nan", "none"] | None = None
    other_blank: int | None = None
    left_out: Label | None = None
    spaces_lost: bool = False
    hashed: bool = False

    def __post_init__(self) -> None:
        if self.kind == "categorical":
            categories = as_labels(self.categories, f"categories of {self.name!r}")
            object.__setattr__(self, "categories", categories)
            if all(isinstance(category, bool) for category in categories):
                object.__setattr__(self, "other", False)  # there is no third truth value
            if self.held_as not in _HELD_AS:
                raise BornAgainError(f"{self.name!r} cannot be held as {self.held_as!r}.")
        elif self.categories or self.other or self.native or self.held_as or self.hashed:
            raise BornAgainError(f"The {self.kind} feature {self.name!r} cannot have categories.")
        if self.other_blank is not None and not 0 <= self.other_blank < self.n_codes:
            raise BornAgainError(f"{self.name!r} has no category number {self.other_blank}.")

    @property
    def unordered(self) -> bool:
        """Whether it is a category whose values have no order."""
        return self.kind == "categorical" and not self.ordered

    @cached_property
    def values(self) -> tuple[Label, ...]:
        """A value for each code: the categories, then one that is none of them, if `other`."""
        if not self.other:
            return self.categories
        if self.left_out is not None and self.left_out != ANY_OTHER:
            return (*self.categories, self.left_out)
        examples: Iterable[Label]
        if self.holds_numbers:
            above = max(0, 1 + math.floor(min(max(map(float, self.categories)), 2**20)))
            examples = map(int if self.holds_whole_numbers else float, count(above))
        else:
            examples = (ANY_OTHER + "*" * stars for stars in count())
        return (*self.categories, next(each for each in examples if each not in self._codes))

    @cached_property
    def shown(self) -> tuple[Label, ...]:
        """What people read for each code."""
        other = _SHOWN_OTHER if self.left_out is None else ANY_OTHER
        if self.left_out not in (None, ANY_OTHER):
            other = f"{self.left_out} or {ANY_OTHER}"
        return self.categories + (other,) * self.other

    @property
    def blank(self) -> float | None:
        """The missing value, as the model takes it."""
        if self.missing_as is None:
            return None if self.categories else math.nan
        return None if self.missing_as == "none" else math.nan

    @property
    def empty_code(self) -> int | None:
        """The code that stands for nothing but the opposite of `blank`, if there is one."""
        return self._codes.get(EMPTY_CATEGORIES[self.missing_as]) if self.missing_as else None

    @property
    def n_codes(self) -> int:
        return len(self.categories) + self.other

    @property
    def other_code(self) -> int | None:
        return len(self.categories) if self.other else None

    @cached_property
    def has_unnamed(self) -> bool:
        """Whether the model knows some category only by a hash."""
        return self.other and any(map(is_unnamed, self.categories))

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether no category is text. Then any other value must be a number too."""
        return not any(isinstance(category, str) for category in self.categories)

    @cached_property
    def holds_whole_numbers(self) -> bool:
        """Then any other value must be whole too, as some libraries would take 1.5 for 1."""
        return all(isinstance(category, int) for category in self.categories)

    @cached_property
    def _codes(self) -> dict[Any, int]:
        # A table file or a command line may spell the category 3 as "3", or the reverse.
        spelled = {str(category): code for code, category in enumerate(self.categories)}
        if self.spaces_lost:
            spelled |= {text.replace(" ", "_"): code for text, code in spelled.items()}
        return spelled | {category: code for code, category in enumerate(self.categories)}

    @cached_property
    def _by_hash(self) -> dict[str, int]:
        return codes_by_hash(self.categories)

    def find(self, value: Any) -> int | None:
        """The code of a row's value, or None if the model does not decide it."""
        if self.hashed or self.has_unnamed:
            return find_by_hash(self._by_hash, value, self.other_code)
        text = str(value)
        for key in (value, text.replace(" ", "_") if self.spaces_lost else text):
            if key in self._codes:
                return self._codes[key]
        if not (self.other and self.holds_numbers) or text in (ANY_OTHER, self.shown[-1]):
            return self.other_code
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            return None
        fits = number.is_integer() if self.holds_whole_numbers else math.isfinite(number)
        if isinstance(value, str) and number in self._codes:
            return self._codes[number]
        return self.other_code if fits else None

    def code(self, category: Any) -> int:
        """As `find`, with an error for a value that the model does not decide."""
        if (code := self.find(category)) is None:
            by_position = self.held_as == BY_POSITION and isinstance(category, str)
            raise self._lacks(category, _NO_NAMES if by_position else "")
        return code

    def listed_code(self, category: Any) -> int:
        """As `code` for a value in a condition, where an unseen one is more likely misspelt."""
        if self.hashed and category in self._codes:
            return self._codes[category]
        code = self.code(category)
        spellings = (ANY_OTHER, self.shown[-1], str(self.values[-1]))
        if code == self.other_code and str(category) not in spellings:
            raise self._lacks(category, f" Write {ANY_OTHER!r} for all that it never saw.")
        return code

    def _lacks(self, category: Any, remedy: str) -> BornAgainError:
        return BornAgainError(
            f"{self.name!r} has no category {category!r}. "
            f"The model knows {list_some(self.categories)}.{remedy}"
        )

    def decode(self, value: float) -> Label | None:
        """An encoded value as the user would write it for the model."""
        if np.isnan(value):
            return self.blank
        if value == self.empty_code:
            return math.nan if self.blank is None else None
        if self.kind == "categorical":
            return self.values[int(value)]
        whole = self.kind == "integer" and float(value).is_integer()
        return int(value) if whole else float(value)


@dataclass(frozen=True)
class Domain:
    """A model's features, in order. Unless `named`, the names are made up and never matched."""

    features: tuple[Feature, ...]
    named: bool = True
    input_types: InputTypes = InputTypes()  # noqa: RUF009

    def __post_init__(self) -> None:
        if not self.features:
            raise BornAgainError("The model has no features.")
        _refuse_repeats(self.names, "feature names")

    @classmethod
    def unnamed(cls, n_features: int) -> "Domain":
        return cls(tuple(Feature(f"feature {index}") for index in range(n_features)), named=False)

    def __len__(self) -> int:
        return len(self.features)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def unordered(self) -> np.ndarray:
        return np.array([feature.unordered for feature in self.features])

    @cached_property
    def missing(self) -> np.ndarray:
        return np.array([feature.missing for feature in self.features])

    @cached_property
    def _positions(self) -> dict[str, int]:
        alike = {name.replace(" ", "_"): index for index, name in enumerate(self.names)}
        return alike | {name: index for index, name in enumerate(self.names)}

    def find(self, name: str) -> int | None:
        """A feature's position. A space matches an underscore, which LightGBM stores for it."""
        name = str(name)
        return self._positions.get(name, self._positions.get(name.replace(" ", "_")))

    def index(self, key: str | int) -> int:
        """The position of a feature given by name or by position."""
        if isinstance(key, str) and (position := self.find(key)) is not None:
            return position
        if isinstance(key, Integral) and 0 <= int(key) < len(self):
            return int(key)
        raise BornAgainError(
            f"The model has no feature {key!r}. Give one of {list_some(self.names)}, "
            f"or a position from 0 to {len(self) - 1}."
        )

    def chosen(self, key: str | int) -> int:
        """As `index` for a key that a user gave, which may be a column's label that is a number."""
        if self.named or str(key) not in self.input_types.labels:
            return self.index(key)
        position = self.input_types.labels.index(str(key))
        if isinstance(key, Integral) and 0 <= int(key) < len(self) and key != position:
            raise BornAgainError(
                f"{key} is the label of one column and the position of another. Write "
                f"{str(key)!r} or {self.names[position]!r} for the column with that label, or "
                f"{self.names[int(key)]!r} for the one at that position."
            )
        return position

    def renamed(self, names: Iterable[str]) -> "Domain":
        features = (replace(f, name=name) for f, name in zip(self.features, names, strict=True))
        return replace(self, features=tuple(features), named=True)

    def named_like(self, other: "Domain") -> "Domain":
        """This domain, with the names that another has for its hashed categories and dummies."""
        domain = self
        for index, feature in enumerate(self.features):
            at = other.find(feature.name) if self.named and other.named else index
            if at is None or at >= len(other):
                continue
            theirs = other.features[at]
            if feature.has_unnamed or feature.hashed:
                names = with_names(feature.categories, theirs.categories)
                domain = domain.changed([index], categories=names)
            elif any(group.feature == index for group in self.input_types.dummies):
                codes = list(map(feature.find, theirs.categories))
                if codes == list(range(len(feature.categories))):
                    spelling = {"categories": theirs.categories, "left_out": theirs.left_out}
                    domain = domain.changed([index], **spelling)
        return domain

    def changed(self, indices: Iterable[int], **changes: Any) -> "Domain":
        """This domain with the same fields changed on some features."""
        features = list(self.features)
        for index in indices:
            features[index] = replace(features[index], **changes)
        return replace(self, features=tuple(features))


def list_some(values: Iterable[Any], most: int = 8) -> str:
    """The first few values, for a message."""
    values = list(values)
    rest = f" and {len(values) - most} more" if len(values) > most else ""
    return ", ".join(map(repr, values[:most])) + rest
