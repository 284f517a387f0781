"""Where the table is among a file's rows: its header, its names and its rows of values."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, filterfalse, islice, pairwise
from numbers import Integral

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bornagain.readers.tables.limits import check_shape
from bornagain.readers.tables.numbers import MISSING
from bornagain.readers.tables.values import SPACES
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.phrases import counted

_HEAD_ROWS = 200
_ROWS_AT_ONCE = 500  # few enough to be gone before the garbage collector looks at them
_TOTALS = ("total", "totals", "grand total", "sum")

# How strongly a cell says that it is a name (above 0) or a value (below 0).
WORD_OVER_NUMBERS, UNUSUAL_TEXT, UNUSUAL_NUMBER, SIMILAR, REPEATED = 4, 3, 2, -1, -3

_NUMBER = re.compile(r"[-+\u2212]?[.,]?[0-9][0-9., ]*([eE][-+]?[0-9]+)?")
_NO_VALUE = re.compile(f"$|{MISSING}")
_FEWEST_CELLS = 5  # cells, to tell what is usual in a column


def collect(rows: Iterator[list[str]], name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Rows as a table of text, numbered from 1 and padded with "", and each row's own length."""
    parts, n_rows, width = [pa.array([], pa.list_(pa.large_string()))], 0, 0
    while chunk := list(islice(rows, _ROWS_AT_ONCE)):
        n_rows, width = n_rows + len(chunk), max(1, width, *map(len, chunk))
        check_shape(n_rows, width, name)
        parts.append(pa.array(chunk, parts[0].type))
    lists, numbers = pa.chunked_array(parts), pd.RangeIndex(1, n_rows + 1)
    padded = pc.list_slice(lists, 0, width or 1, return_fixed_size_list=True).combine_chunks()
    columns = (pc.list_element(padded, index).fill_null("") for index in range(width))
    grid = pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowExtensionArray, columns))), numbers)
    return grid, pd.Series(pc.list_value_length(lists).to_numpy(), numbers)


class Layout:
    """`names` is None without a header. `body` holds the rows of values as they were written."""

    def __init__(
        self, rows: Iterator[list[str]], name: str, separator: str | None, header_row: int | None
    ) -> None:
        raw, self._lengths = collect(rows, name)
        grid = pd.DataFrame({index: column.str.strip(SPACES) for index, column in raw.items()})
        self._filled = (grid != "").astype(bool)
        self._grid, self._name = grid[self._filled.any(axis=1)], name
        if self._grid.empty:
            raise BornAgainError(f"{name} is empty.")
        self.notes: list[str] = []
        self.names: list[str] | None = None
        self.start, first = self._find_header(header_row)
        if above := self._grid.index[self._grid.index < self.start].tolist():
            opening = self._opening(above[0])
            self.notes.insert(0, f"Skipped {_rows(above)} above the table, starting {opening!r}.")
        kept = self._value_rows(first)
        if separator is not None:
            self._check_lengths(kept, separator)
        self.body = raw.loc[kept]

    def _head(self, start: int) -> dict[int, list[str]]:
        head = self._grid.loc[start:].head(_HEAD_ROWS)
        return dict(zip(head.index, head.to_numpy(object).tolist(), strict=True))

    def _opening(self, number: int) -> str:
        return next(filter(None, self._grid.loc[number]))[:40]

    def _find_header(self, chosen: int | None) -> tuple[int, int]:
        """The table's first row and its first row of values. Sets `names`."""
        if chosen == 0:
            return self._grid.index[0], self._grid.index[0]
        if not (chosen is None or (isinstance(chosen, Integral) and chosen in self._grid.index)):
            raise BornAgainError(f"{self._name} has nothing in row {chosen!r}: it is no header.")
        start = chosen or self._below_titles()
        top, *below = (head := self._head(start)).values()
        said = votes(top, below)
        if chosen is None and WORD_OVER_NUMBERS not in said and sum(said) < UNUSUAL_TEXT:
            if sum(said) < 0:
                self.notes.append(
                    f"Row {start} holds values, so the table was read without a header. "
                    f"If it holds names, choose header row {start}."
                )
                return start, start
            self.notes.append(
                f"Row {start} was taken for the header, but it may hold values. "
                "If so, choose header row 0."
            )
        self.names, last = top, start
        complete = _has_unnamed_index(top) and len(set(top) - {""}) == _count(top)
        if len(below) > 3 and self._is_second_header(second := list(head)[1], below):
            self.names, last = one_name_each(top, below[0]), second
        elif chosen is None and start - 1 in self._grid.index and not complete:
            groups = self._grid.loc[start - 1].tolist()
            if _count(groups) > 1 and (joined := one_name_each(groups, top)) not in (top, groups):
                self.names, start = joined, start - 1
        if last > start:
            self.notes.append(f"Rows {start} and {last} were read as one header of two rows.")
        return start, last + 1

    def _below_titles(self) -> int:
        head = self._head(1)
        usual = np.median(list(map(_count, head.values())))
        wide = [
            n for n, row in head.items() if _count(row) > usual / 2 or _has_unnamed_index(row, 2)
        ]
        for number, following in pairwise(wide):
            row, (under, *rest) = head[number], (head[n] for n in head if n >= following)
            remark = row[0].startswith("#") and self._lengths[number] != self._lengths[wide[-1]]
            # A title or a row of group names has a fuller row of names under it.
            title = _count(row) < _count(under) and sum(votes(under, rest)) >= 0
            if not (remark or title) or _has_unnamed_index(row, usual):
                return number
        return wide[-1]

    def _is_second_header(self, number: int, rows: list[list[str]]) -> bool:
        said = votes(rows[0], rows[1:]) or [0]
        if min(said) >= 0 and WORD_OVER_NUMBERS not in said and sum(said) > UNUSUAL_TEXT:
            self.notes.append(
                f"Row {number} was read as values, but it is unlike the others. "
                "If it belongs to the header, remove it."
            )
        return min(said) >= 0 and WORD_OVER_NUMBERS in said

    def _value_rows(self, first: int) -> pd.Index:
        body = self._grid.loc[first:]
        if (
            len(body)
            and (empty := pd.RangeIndex(first, body.index[-1]).difference(body.index)).size
        ):
            self.notes.append(f"Skipped {_rows(empty)} with nothing in any cell.")
        header = self._grid.loc[self.start]
        if self.names and _count(header) > 1:  # as in files that were joined together
            alike = body[body[0] == header[0]]
            if len(copies := alike.index[(alike.to_numpy(object) == header.tolist()).all(axis=1)]):
                self.notes.append(
                    f"Skipped {_rows(copies)} repeating the header, from row {copies[0]}."
                )
                body = body.drop(copies)
        if body.empty:
            raise BornAgainError(f"{self._name} has no rows below its header.")
        word = body[0].iloc[-1]
        if len(body) > 2 and word.lower().rstrip(":") in _TOTALS and (body[0] == word).sum() == 1:
            self.notes.append(f"Skipped row {body.index[-1]}, which looks like a total.")
            return body.index[:-1]
        return body.index

    def _check_lengths(self, rows: pd.Index, separator: str) -> None:
        """In a text file, a row of another length than the header may have shifted its cells."""
        lengths, width = self._lengths[rows], self._lengths[self.start]
        named = np.flatnonzero(self._filled.loc[self.start])[-1] + 1
        wrong = (lengths < named) | self._filled.loc[rows].iloc[:, width:].any(axis=1)
        if not wrong.any():
            return
        if self.names and (lengths == width + 1).all() and self._has_row_names(rows, separator):
            self.names = ["", *self.names[:-1]]
            self.notes.append(
                "Every row has one cell more than the header, so the first was taken for the "
                "row's name, as R writes it."
            )
            return
        row = wrong.idxmax()
        cause = (
            "The file may have been cut short, or this row is not data: fix or remove it."
            if lengths[row] < width
            else "Put values that hold the separator in quotes, or choose the header row."
        )
        raise BornAgainError(
            f"{self._name}, row {row} (starting {self._opening(row)!r}) has "
            f"{counted(lengths[row], 'cell')}, but row {self.start} has {width}. {cause}"
        )

    def _has_row_names(self, rows: pd.Index, separator: str) -> bool:
        firsts = self._grid.loc[rows, 0]
        if separator == "," and firsts.str.isdigit().all():  # or these are halves of 1,5
            return firsts.is_unique and firsts.astype(float).is_monotonic_increasing
        return firsts.is_unique


def _count(row: list[str]) -> int:
    return sum(map(bool, row))


def _has_unnamed_index(row: list[str], width: float | None = None) -> bool:
    """Whether a row names all of `width` columns but the first, as pandas and R write it."""
    n_names = _count(row)
    return not row[0] and all(row[1 : n_names + 1]) and width in (None, n_names + 1)


def _rows(numbers: list[int]) -> str:
    return counted(len(numbers), "row")


def votes(row: list[str], below: list[list[str]]) -> list[float]:
    """Score each cell of a row against the column under it. Above 0, it looks like a name."""
    body = [each for each in below if each != row]
    usual = _numbering([cell for cell in row if _NUMBER.fullmatch(cell)])
    return [
        _vote(top, list(filterfalse(_NO_VALUE.match, cells)), usual)
        for top, *cells in zip(row, *body, strict=True)
        if not _NO_VALUE.match(top)
    ]


def one_name_each(upper: list[str], lower: list[str]) -> list[str]:
    """The names from a header of two rows: one row's if it names every column, or else both."""
    wanted = sum(map(any, zip(upper, lower, strict=True)))
    for row in (upper, lower):
        if len(set(row) - {""}) == wanted:
            return row
    groups: Iterable[str] = accumulate(upper, lambda left, cell: cell or left)  # merged cells
    return [
        f"{group} {cell}".strip() if cell else own
        for group, own, cell in zip(groups, upper, lower, strict=True)
    ]


def _vote(top: str, cells: list[str], usual: float) -> float:
    if not cells:
        return 0
    if all(map(_NUMBER.fullmatch, set(cells[2:] or cells))):  # the first may be the header's too
        if not _NUMBER.fullmatch(top):
            return WORD_OVER_NUMBERS
        odd = all(abs(_whole_digits(top) - _whole_digits(cell)) > 1 for cell in cells)
        return UNUSUAL_NUMBER if odd and len(cells) >= _FEWEST_CELLS else usual
    counts = Counter(cells)
    if top in counts:
        return REPEATED
    if re.search("[0-9]", top) and _shape(top) in map(_shape, cells):
        return SIMILAR
    # The share of values that occur once estimates the chance of yet another new one.
    once = sum(counts[cell] == 1 for cell in cells[1:])
    chance = once / len(cells) if len(cells) >= _FEWEST_CELLS else 1
    numeric = sum(map(bool, map(_NUMBER.fullmatch, cells))) > len(cells) / 2
    return UNUSUAL_TEXT if numeric or chance < 0.03 else (1 - chance) * 0.75


def _numbering(numbers: list[str]) -> float:
    """The vote of a number that fits its column. Columns are often named 0, 1, 2 or by years."""
    if len(numbers) < 2 or not all(re.fullmatch("[0-9]{1,9}", each) for each in numbers):
        return SIMILAR
    steps = {int(right) - int(left) for left, right in pairwise(numbers)}
    years = all(re.fullmatch("(19|20)[0-9]{2}", each) for each in numbers)
    if (numbers[0] == "0" and steps == {1}) or (years and min(steps) > 0 and len(numbers) > 2):
        return -SIMILAR
    return SIMILAR / len(numbers) if len(steps) == 1 and 0 not in steps else SIMILAR


def _whole_digits(number: str) -> int:
    return len(re.split("[., eE]", number.lstrip("-+\u2212"))[0])


def _shape(cell: str) -> str:
    return re.sub("[0-9]+", "0", cell)
