"""Rows of text, and where in them the table is: its header, its columns and its rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bornagain.readers.tables.limits import check_cells, check_shape
from bornagain.runtime.errors import BornAgainError

_SPACES = " \t\r\n\xa0\u202f\u2009\u3000\u200b\ufeff\x1a"  # the last ends a DOS file
_ROWS_AT_ONCE = 500  # few enough to be gone before the garbage collector looks at them


@dataclass(frozen=True, eq=False)
class Cells:
    """Every row's trimmed cells, end to end. Row `r` is `text[starts[r] : starts[r] + lengths[r]]`.

    `extents` is each row's length without its trailing empty cells.
    """

    text: pa.Array
    starts: np.ndarray
    lengths: np.ndarray
    extents: np.ndarray

    @classmethod
    def collect(cls, rows: Iterator[list[str]], name: str) -> "Cells":
        parts, n_cells = [pa.array([], pa.list_(pa.large_string()))], 0
        while chunk := list(islice(rows, _ROWS_AT_ONCE)):
            n_cells += sum(len(row) or 1 for row in chunk)
            check_cells(n_cells, name)
            parts.append(pa.array(chunk, parts[0].type))
        joined = pa.concat_arrays(parts)
        parts.clear()
        text = pc.utf8_trim(joined.values, _SPACES)
        offsets = joined.offsets.to_numpy()
        filled = pc.not_equal(text, "").to_numpy(zero_copy_only=False)
        ends = np.arange(len(text) + 1, dtype=np.int32)
        ends[1:] *= filled
        extents = np.maximum(np.maximum.accumulate(ends)[offsets[1:]] - offsets[:-1], 0)
        return cls(text, offsets[:-1], np.diff(offsets), extents)

    def row(self, index: int) -> list[str]:
        """A row's cells, without the trailing empty ones."""
        return self.text.slice(self.starts[index], self.extents[index]).to_pylist()

    def opening(self, index: int) -> str:
        """The start of a row's first value, for a message."""
        return next(filter(None, self.row(index)))[:40]

    def columns(self, rows: np.ndarray, width: int, name: str) -> list[pa.Array]:
        """The columns of some rows, with null for an empty cell."""
        check_shape(len(rows), width, name)
        starts, extents = self.starts[rows], self.extents[rows]
        columns = (self.text.take(pa.array(starts + i, mask=extents <= i)) for i in range(width))
        return [pc.if_else(pc.equal(column, ""), None, column) for column in columns]

    def refuse_ragged(self, rows: np.ndarray, header: int, name: str) -> None:
        """In a text file, a row of another length than the header may have shifted its cells."""
        wrong = (self.lengths[rows] < self.extents[header]) | (
            self.extents[rows] > self.lengths[header]
        )
        if wrong.any():
            row = rows[wrong.argmax()]
            cause = (
                "The file may have been cut short, or this row is not data: mend or remove it."
                if self.lengths[row] < self.lengths[header]
                else "Put values that hold the separator in quotes, or choose the header row."
            )
            count = "1 cell" if self.lengths[row] == 1 else f"{self.lengths[row]} cells"
            raise BornAgainError(
                f"{name}, row {row + 1} (starting {self.opening(row)!r}) has {count}, "
                f"but row {header + 1} has {self.lengths[header]}. {cause}"
            )

    def copies_of(self, header: int, rows: np.ndarray) -> np.ndarray:
        """Which rows repeat the header, as they do in files that were joined together."""
        same = rows[self.extents[rows] == self.extents[header]]
        for index, cell in reversed(list(enumerate(self.row(header)))):
            if len(same):
                matches = pc.equal(self.text.take(self.starts[same] + index), cell)
                same = same[matches.to_numpy(zero_copy_only=False)]
        return same
