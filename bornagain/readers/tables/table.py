"""`read_table`: from the bytes of a file to a DataFrame, with notes on how it was read."""

import gzip
import io
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from numbers import Integral

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, Feature
from bornagain.readers.tables.cells import Cells
from bornagain.readers.tables.column import TextColumn, folded
from bornagain.readers.tables.delimited import Delimited
from bornagain.readers.tables.header import column_names, find_start, refuse_repeated
from bornagain.readers.tables.limits import check_shape
from bornagain.readers.tables.parquet import read_parquet
from bornagain.readers.tables.values import Typist
from bornagain.readers.tables.workbook import Workbook
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import MAX_FILE_BYTES, check_size

ENDINGS = ("csv", "tsv", "txt", "gz", "xlsx", "parquet")

_TOTALS = ("total", "totals", "grand total", "sum")
_PARQUET, _ZIP, _GZIP, _OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, eq=False)
class Table:
    """`notes` says what was skipped or interpreted. `header_row` is None for Parquet."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    header_row: int | None = None


def read_table(
    content: bytes,
    name: str,
    *,
    header_row: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    domain: Domain | None = None,
    verbatim: Collection[str] = (),
) -> Table:
    """Read a CSV, TSV, xlsx or Parquet file, whatever its ending. `name` is for messages.

    `header_row` counts from 1 as `preview` does, and 0 says that there is none. `decimal` is "."
    or ",". With a model's `domain`, its features are read as that model knows them.
    The `verbatim` columns stay text as written, unless they are such features.
    """
    if decimal not in (None, ".", ","):
        raise BornAgainError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    check_size(len(content), name)
    if content.startswith(_PARQUET):
        frame = read_parquet(content, name)
        refuse_repeated(list(frame.columns), name)
        if frame.empty:
            raise BornAgainError(f"{name} has no rows.")
        return Table(frame)
    source = _open(content, name, sheet, encoding)
    cells = Cells.collect(source.rows(), name)
    start, named = _start(cells, header_row, name)
    rows, notes = _data_rows(cells, start, named, name)
    if source.separator is not None:
        cells.refuse_ragged(rows, start, name)
    columns = _columns(cells, cells.row(start) if named else None, rows, name, domain)
    typed = Typist(columns, name, decimal, source.separator).typed(verbatim)
    frame = pd.DataFrame(dict(zip((c.name for c in columns), typed, strict=True)), copy=False)
    if not named and header_row is None:
        notes.append(f"Row {start + 1} holds values, so the table was read without a header.")
    notes += [note for column in columns for note in column.notes]
    return Table(frame, (*source.notes, *notes), start + 1 if named else 0)


def preview(
    content: bytes,
    name: str,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    n_rows: int = 12,
) -> pd.DataFrame:
    """A file's first rows as text, numbered from 1, to choose the header row from."""
    if content.startswith(_PARQUET):
        return read_parquet(content, name).head(n_rows).astype(str).rename(lambda row: row + 1)
    rows = list(islice(_open(content, name, sheet, encoding).rows(), n_rows))
    width = max(map(len, rows), default=0)
    check_shape(len(rows), width, name)
    padded = [row + [""] * (width - len(row)) for row in rows]
    return pd.DataFrame(padded, range(1, len(rows) + 1), [str(i + 1) for i in range(width)])


def sheet_names(content: bytes, name: str) -> list[str]:
    """A workbook's sheets, the one that is read by default first. Other formats have none."""
    return Workbook(content, name).sheet_names if content.startswith(_ZIP) else []


def _open(
    content: bytes, name: str, sheet: str | None, encoding: str | None
) -> Delimited | Workbook:
    if content.startswith(_OLD_EXCEL):
        raise BornAgainError(
            f"{name} is an old or password-protected Excel file. Save it as plain xlsx or CSV."
        )
    if content.startswith(_ZIP):
        return Workbook(content, name, sheet)
    if name.lower().endswith((".xlsx", ".parquet")) and b"\n" not in content[:100_000]:
        raise BornAgainError(f"{name} is damaged, or is not what its ending says. Save it again.")
    if sheet is not None:
        raise BornAgainError(f"{name} is not a workbook, so it has no sheet {sheet!r}.")
    return Delimited(
        _gunzip(content, name) if content.startswith(_GZIP) else content, name, encoding
    )


def _gunzip(content: bytes, name: str) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise BornAgainError(f"{name} cannot be unpacked: it is damaged or cut short.") from None
    check_size(len(content), f"{name}, unpacked,")
    return content


def _start(cells: Cells, header_row: int | None, name: str) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    if not cells.extents.any():
        raise BornAgainError(f"{name} is empty.")
    check_shape(1, int(cells.extents.max()), name)
    if header_row is None:
        return find_start(cells)
    if header_row == 0:
        return int(np.flatnonzero(cells.extents)[0]), False
    inside = isinstance(header_row, Integral) and 0 < header_row <= len(cells.extents)
    if not (inside and cells.extents[header_row - 1]):
        raise BornAgainError(f"{name} has nothing in row {header_row!r}, so that is no header.")
    return header_row - 1, True


def _data_rows(cells: Cells, start: int, named: bool, name: str) -> tuple[np.ndarray, list[str]]:
    filled, notes = np.flatnonzero(cells.extents), []
    rows = filled[filled >= start + named]
    if above := int((filled < start).sum()):
        first = cells.opening(filled[0])
        notes.append(f"Skipped {_rows(above)} above the table, starting {first!r}.")
    if len(rows) and (empty := int(rows[-1] + 1 - start - named - len(rows))):
        notes.append(f"Skipped {_rows(empty)} with nothing in any cell.")
    if named and cells.extents[start] > 1 and len(copies := cells.copies_of(start, rows)):
        notes.append(
            f"Skipped {_rows(len(copies))} repeating the header, from row {copies[0] + 1}."
        )
        rows = np.setdiff1d(rows, copies)
    if len(rows) > 2 and _is_total(cells, rows):
        notes.append(f"Skipped row {rows[-1] + 1}, which looks like a total.")
        rows = rows[:-1]
    if not len(rows):
        raise BornAgainError(f"{name} has no rows below its header.")
    return rows, notes


def _is_total(cells: Cells, rows: np.ndarray) -> bool:
    """Whether the last row starts with a word such as "Total", and no other does."""
    if cells.row(rows[-1])[0].lower().removesuffix(":") not in _TOTALS:
        return False
    firsts = cells.text.take(cells.starts[rows])
    return bool(firsts.index(firsts[-1]).as_py() == len(rows) - 1)


def _columns(
    cells: Cells, header: list[str] | None, rows: np.ndarray, name: str, domain: Domain | None
) -> list[TextColumn]:
    """The columns that have a name or a value."""
    width = max(int(cells.extents[rows].max()), len(header or ()))
    if header is None:
        header, names = [], [f"column {index + 1}" for index in range(width)]
    else:
        names = column_names(header, width, name)
    features, columns = _features_by_title(names, domain), []
    for title, values in zip(names, cells.columns(rows, width, name), strict=True):
        if feature := features.get(title):
            columns.append(TextColumn(feature.name, values, rows + 1, feature))
            if folded(title) != folded(feature.name):
                columns[-1].notes.append(f"{title!r} was taken for the model's {feature.name!r}.")
        elif values.null_count < len(values) or title in header:
            columns.append(TextColumn(title, values, rows + 1))
    return columns


def _features_by_title(titles: list[str], domain: Domain | None) -> dict[str, Feature]:
    """A feature takes the column of its name, or else the only one that is spelled much like it."""
    found: dict[str, Feature] = {}
    free = list(domain.features if domain else ())
    for key in (str, folded, lambda text: folded(text).casefold()):
        alike = defaultdict(list)
        for title in titles:
            if title not in found:
                alike[key(title)].append(title)
        wanted = Counter(key(feature.name) for feature in free)
        for feature in free:
            if len(alike[key(feature.name)]) == wanted[key(feature.name)] == 1:
                found[alike[key(feature.name)][0]] = feature
        taken = {feature.name for feature in found.values()}
        free = [feature for feature in free if feature.name not in taken]
    return found


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
