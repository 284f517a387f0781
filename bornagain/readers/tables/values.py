"""Columns of text as numbers, booleans or categories. Whatever is not plain gets a note."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bornagain.model.features import Feature, list_some
from bornagain.readers.tables.column import TextColumn, all_match, folded
from bornagain.runtime.errors import BornAgainError

_NUMBER_LIKE = r"^\W*[0-9][^a-zA-Z]*$"


class Typist:
    """Types the columns of one file, whose plain columns settle the doubtful ones."""

    def __init__(self, columns: list[TextColumn], name: str, decimal: str | None, sep: str | None):
        self._columns, self._name, self._separator = columns, name, sep
        shown = {column.marks for column in columns if len(column.marks) == 1}
        self._usual_mark = decimal or (shown.pop()[0] if len(shown) == 1 else None)
        # NA is a country as well. It is missing in text only if it is so among the numbers.
        self._markers = set().union(*(column.markers for column in columns if column.marks))

    def typed(self, verbatim: Collection[str]) -> Iterator[pd.Series]:
        for column in self._columns:
            if column.feature is None and column.name in verbatim:
                yield column.cells.to_pandas()
            elif column.feature is not None and column.feature.categories:
                yield self._categories(column, column.feature)
            elif (numbers := self._numbers(column)) is not None:
                _note_missing(column, column.markers)
                yield numbers
            elif (booleans := _booleans(column.present)) is not None:
                _note_missing(column, column.markers)
                yield booleans
            else:
                yield self._text(column)

    def _numbers(self, column: TextColumn) -> pd.Series | None:
        if not column.marks:
            return None
        mark = self._mark(column)
        expected = mark == self._usual_mark == "," and self._separator != ","
        if not (expected or "." in column.plain) and (comma := column.holding(",")):
            role = "the decimal mark" if mark == "," else "separating thousands"
            column.notes.append(f"In {column.name!r} the comma was read as {role}: {comma}.")
        return column.numbers(mark)

    def _mark(self, column: TextColumn) -> str:
        if len(column.marks) == 1:
            return column.marks[0]
        if self._usual_mark:
            return self._usual_mark
        if doubtful := column.holding("[.,]" if self._separator == ";" else ","):
            raise BornAgainError(
                f"{self._name}: in {column.name!r}, {doubtful}, which may have decimals or "
                "thousands. Say which decimal mark the file uses, '.' or ','."
            )
        return "."

    def _text(self, column: TextColumn) -> pd.Series:
        mark = self._usual_mark or "."
        if column.is_number:
            raise BornAgainError(
                f"{self._name}: the model takes a number for {column.name!r}, "
                f"but {column.first_non_number(mark)}."
            )
        if column.marks:
            column.notes.append(f"{column.name!r} is kept as text, to keep all its digits.")
        elif (pc.mean(pc.match_substring_regex(column.present, _NUMBER_LIKE)).as_py() or 0) > 0.5:
            column.notes.append(
                f"{column.name!r} is text, not numbers: {column.first_non_number(mark)}."
            )
        if broken := column.holding("[\r\n]"):  # two stray quotes swallow the rows between them
            column.notes.append(f"{column.name!r} has cells of several lines: {broken}.")
        missing = column.markers & self._markers
        _note_missing(column, missing)
        if kept := sorted(column.markers - missing - {"none", "None"}):  # these are often meant
            column.notes.append(
                f"In {column.name!r}, {list_some(kept)} is kept as text. "
                "Only empty cells are missing."
            )
        return column.cells.to_pandas().mask(lambda cells: cells.isin(missing))

    def _categories(self, column: TextColumn, feature: Feature) -> pd.Series:
        """The model's own categories. Any other value stays as it is, to be refused by name."""
        spelled = {folded(str(category)): category for category in feature.categories}
        plain = {category: category for category in feature.categories}
        encoded = column.cells.dictionary_encode()
        missing = column.markers - set(spelled)
        _note_missing(column, missing)

        def category(text: str) -> Any:
            if text in plain:
                return text
            return spelled.get(folded(text), plain.get(_plain_value(text), text))

        texts = encoded.dictionary.to_pylist()
        values = [np.nan if text in missing else category(text) for text in texts]
        positions = encoded.indices.fill_null(-1).to_numpy()
        return pd.Series(np.array([*values, np.nan], object)[positions]).infer_objects()


def _booleans(cells: pa.Array) -> pd.Series | None:
    if cells.null_count == len(cells) or not all_match(cells, "^(?i:true|false)$"):
        return None
    booleans = pc.equal(pc.utf8_lower(cells), "true").to_pandas()
    return booleans.astype("boolean") if cells.null_count else booleans


def _plain_value(text: str) -> Any:
    """The number or boolean that a category may be in the model, such as 3 for "3.0"."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return {"true": True, "false": False}.get(text.lower())


def _note_missing(column: TextColumn, markers: set[str]) -> None:
    if markers:
        column.notes.append(
            f"In {column.name!r}, {list_some(sorted(markers))} was read as missing."
        )
