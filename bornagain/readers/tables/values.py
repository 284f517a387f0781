"""Columns of text as numbers, booleans or categories. Whatever is not plain gets a note."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bornagain.model.features import Feature, list_some
from bornagain.readers.tables import numbers
from bornagain.readers.tables.numbers import ERROR, MISSING, all_match, may_hold
from bornagain.runtime.errors import BornAgainError

SPACES = " \t\r\n\xa0\u202f\u2009\u3000\u200b\ufeff\x1a"  # the last ends a DOS file
_TRUTHS = {"true": True, "false": False}


class TextColumn:
    """`written` is indexed by row number, and `feature` is the model's of this name.

    `cells` are trimmed, and null if empty. In `present`, the `markers` such as NA are null too.
    `plain` is that without units, and `marks` are the decimal marks under which it is all numbers.
    """

    def __init__(self, name: str, written: pd.Series, feature: Feature | None) -> None:
        self.name, self.written, self.feature = name, written, feature
        self.notes: list[str] = []
        self.is_number = feature is not None and not feature.categories
        trimmed = pc.utf8_trim(pa.chunked_array(pa.array(written)).combine_chunks(), SPACES)
        self.cells = pc.if_else(pc.equal(trimmed, ""), None, trimmed)
        self.plain = self.present = self.cells
        self.markers, self.marks = set[str](), ".,"
        if not all_match(self.cells, "^-?(0|[1-9][0-9]*)$"):  # spares wide tables much time
            marked = pc.match_substring_regex(self.cells, MISSING)
            self.markers = set(self.cells.filter(marked).unique().to_pylist())
            self.present = pc.if_else(marked, None, self.cells)
            self.plain, self.marks = numbers.amounts(self.present, self.is_number)
        if self.present.null_count == len(written) and self.markers and not self.is_number:
            self.marks = ""

    def first(self, pattern: str, matches: bool = True) -> str | None:
        """The row and the value of the first cell that matches a pattern, or does not."""
        index = pc.index(pc.match_substring_regex(self.present, pattern), matches).as_py()
        if index < 0:
            return None
        return f"row {self.written.index[index]} holds {self.cells[index].as_py()[:40]!r}"

    def note_missing(self, markers: set[str]) -> None:
        if markers:
            words = list_some(sorted(markers))
            self.notes.append(f"In {self.name!r}, {words} was read as missing.")


class TypeInference:
    """Infers the types of a file's columns. The clear columns settle the ambiguous ones."""

    def __init__(self, columns: list[TextColumn], name: str, decimal: str | None, sep: str | None):
        self._name, self._separator = name, sep
        shown = {column.marks for column in columns if len(column.marks) == 1}
        self._usual_mark = decimal or (shown.pop() if len(shown) == 1 else None)
        # NA is a country as well. It is missing in text only if it is so among the numbers.
        self._markers = set().union(*(column.markers for column in columns if column.marks))

    def typed(self, column: TextColumn, verbatim: Collection[str]) -> pd.Series:
        if column.feature is None and column.name in verbatim:
            return column.cells.to_pandas()
        if column.feature is not None and column.feature.categories:
            if column.feature.has_unnamed or column.feature.hashed:
                return _hashed_categories(column, column.feature)
            return _categories(column, column.feature, self._usual_mark, self._name)
        values = self._numbers(column) if column.marks else _booleans(column.present)
        if values is None:
            return self._text(column)
        column.note_missing(column.markers)
        return values

    def _numbers(self, column: TextColumn) -> pd.Series | None:
        mark = column.marks if len(column.marks) == 1 else self._usual_mark
        if mark is None and (doubtful := column.first("[.,]" if self._separator == ";" else ",")):
            raise BornAgainError(
                f"{self._name}: in {column.name!r}, {doubtful}, which may have decimals or "
                "thousands. Say which decimal mark the file uses, '.' or ','."
            )
        expected = mark == self._usual_mark == "," and self._separator != ","
        if not expected and may_hold(column.present, ",") and (comma := column.first(",")):
            role = "the decimal mark" if mark == "," else "separating thousands"
            column.notes.append(f"In {column.name!r} the comma was read as {role}: {comma}.")
        if column.plain is not column.present:
            example = column.first(numbers.number_pattern(mark or ".", True), False)
            column.notes.append(
                f"{column.name!r} was read as plain numbers, such as 0.05 for 5%, 5 for $5 "
                f"and -5 for (5): {example}."
            )
        return numbers.parse(column.plain, mark or ".", keep_digits=not column.is_number)

    def _text(self, column: TextColumn) -> pd.Series:
        name, note = column.name, column.notes.append
        number = numbers.number_pattern(self._usual_mark or ".", column.is_number)
        word = column.first(number, matches=False)
        if column.is_number:
            raise BornAgainError(
                f"{self._name}: the model takes a number for {name!r}, but {word}."
            )
        numberlike = pc.match_substring_regex(column.present, r"^\W*[0-9][^a-zA-Z]*$")
        if column.marks:
            note(f"{name!r} is kept as text, to keep all its digits.")
        elif (pc.mean(numberlike).as_py() or 0) > 0.5:
            note(f"{name!r} is text, not numbers: {word}.")
        if broken := column.first("[\r\n]"):  # two stray quotes swallow the rows between them
            note(f"{name!r} has cells of several lines: {broken}.")
        spellings = pd.Series(column.written.unique())
        trimmed = spellings.str.strip(SPACES)
        if len(twice := trimmed[trimmed.duplicated() & (trimmed != "")]):
            alike = list_some(spellings[trimmed == twice.iloc[0]].tolist())
            note(f"In {name!r}, {alike} differ only in spaces, and were read as one value.")
        missing = {
            each for each in column.markers if each in self._markers or re.match(ERROR, each)
        }
        column.note_missing(missing)
        if kept := sorted(column.markers - missing - {"none", "None"}):  # these are often meant
            note(f"In {name!r}, {list_some(kept)} is kept as text. Only empty cells are missing.")
        return column.cells.to_pandas().mask(lambda cells: cells.isin(missing) | cells.isna())


def folded(text: str) -> str:
    """A key that ignores the spaces around a text, and how its accents are encoded."""
    return unicodedata.normalize("NFC", text.strip())


def _categories(column: TextColumn, feature: Feature, mark: str | None, name: str) -> pd.Series:
    """The model's own categories. Any other value stays as it is, or is a number as they are."""
    spelled: dict[str, list[Any]] = {}
    for each in feature.categories:
        spelled.setdefault(folded(str(each)), []).append(each)
    plain = {category: category for category in feature.categories}
    column.note_missing(missing := column.markers - set(spelled))

    def category(written: str) -> Any:
        text = written.strip(SPACES)
        if written in plain or text in plain:
            return written if written in plain else text
        if not text or text in missing:
            return np.nan
        values = _plain_values(text, mark)
        fitting = spelled.get(folded(text)) or [plain[each] for each in values if each in plain]
        if len(fitting) > 1:
            remedy = "Say which decimal mark the file uses" if values[1:] else "Spell it as one"
            raise BornAgainError(
                f"{name}: {written[:40]!r} in {column.name!r} may be any of the model's categories "
                f"{list_some(fitting)}. {remedy}."
            )
        if fitting:
            return fitting[0]
        is_number = feature.other and feature.holds_numbers and feature.find(text) is not None
        if not (is_number and values and isinstance(values[0], float)):
            return text
        return int(values[0]) if feature.holds_whole_numbers else values[0]

    positions, texts = pd.factorize(column.written)
    return _spread(list(map(category, texts)), positions)


def _hashed_categories(column: TextColumn, feature: Feature) -> pd.Series:
    """The cells in the one form, for the whole column, in which the model knows their hashes.

    CatBoost tells " a" from "a", "007" from 7 and "True" from True. Cells stay as they are written,
    unless the model knows more of them as numbers or booleans, or only with other spaces.
    """

    def known(value: Any) -> int | None:
        return None if (code := feature.find(value)) == feature.other_code else code

    positions, distinct = pd.factorize(column.written)
    written = list(distinct)
    trimmed = [text.strip(SPACES) for text in written]
    forms = (written, trimmed, [f" {text}" for text in trimmed])
    texts = next((form for form in forms if any(known(t) is not None for t in form)), written)
    if texts != written:
        column.notes.append(
            f"In {column.name!r}, spaces round values were read as the model has them."
        )
    elif len(set(trimmed) - {""}) < len([text for text in trimmed if text]):
        column.notes.append(
            f"In {column.name!r}, some values differ only in spaces. CatBoost tells them apart."
        )
    # The model has no missing category, so a mark such as "?" can only be a category.
    blanks = {"", *(marker for marker in column.markers if re.search(r"\w", marker))}
    filled = [
        at for at, text in enumerate(texts) if trimmed[at] not in blanks or known(text) is not None
    ]
    column.note_missing(blanks - {"", *(trimmed[at] for at in filled)})
    values: dict[int, Any] = {at: texts[at] for at in filled}
    typed = {at: _whole_or_truth(trimmed[at]) for at in filled}
    if len(kinds := set(map(type, typed.values()))) == 1 and kinds <= {int, bool}:
        pairs = [(known(values[at]), known(typed[at])) for at in filled]
        loses = any(as_text is not None and as_text != as_value for as_text, as_value in pairs)
        gains = any(as_text is None and as_value is not None for as_text, as_value in pairs)
        has_zeros = any(re.match(r"0[0-9]", trimmed[at]) for at in filled)
        merges = len(set(typed.values())) < len(typed)  # as "1" and "01", which no integers give
        if not loses and (not has_zeros or (gains and not merges)):
            values = typed
    return _spread([values.get(at, np.nan) for at in range(len(written))], positions)


def _spread(values: list[Any], positions: np.ndarray) -> pd.Series:
    return pd.Series(np.array([*values, np.nan], object)[positions]).infer_objects()


def _whole_or_truth(text: str) -> int | bool | None:
    if digits := re.fullmatch(r"([+-]?[0-9]{1,18})([.,]0)?", text):
        return int(digits[1])
    return _TRUTHS.get(text.lower())


def _booleans(cells: pa.Array) -> pd.Series | None:
    if cells.null_count == len(cells) or not all_match(cells, "^(?i:true|false)$"):
        return None
    return cells.cast(pa.bool_()).to_pandas().astype("boolean" if cells.null_count else bool)


def _plain_values(text: str, mark: str | None) -> list[Any]:
    """The numbers or the boolean that a category may be in the model, such as 3 for "3.0"."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return [_TRUTHS[text.lower()]] if text.lower() in _TRUTHS else []
    if not re.fullmatch(r"-?[1-9][0-9]{0,2},[0-9]{3}", text) or mark == ",":
        return [number]
    return [float(text.replace(",", ""))] + [number] * (mark is None)
