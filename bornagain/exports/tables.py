"""Tables and text for files that a spreadsheet will open."""

import csv
import io
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd

from bornagain.runtime.errors import BornAgainError

_FORMULA = re.compile(r"^(?!-[0-9.,]+$)(?=\s*[=+\-@]|[\t\r])")  # but not a negative number

_MOST_ROWS, _MOST_COLUMNS = 1_048_575, 16_384  # Excel's, under a header


def inert(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would run it as a formula."""
    return _FORMULA.sub("'", text)


def inert_table(frame: pd.DataFrame) -> pd.DataFrame:
    def guard(value: object) -> object:
        return inert(value) if isinstance(value, str) else value

    def guarded(column: pd.Series) -> pd.Series:
        if column.dtype.kind != "O":
            return column
        # Not `map`, which would turn whole classes into floats beside a row without one.
        return pd.Series([guard(value) for value in column.tolist()], column.index, object)

    return pd.DataFrame(
        {guard(name): guarded(column) for name, column in frame.items()}, frame.index
    )


class TableFormat(NamedTuple):
    name: str
    mime: str
    content: Callable[[pd.DataFrame], bytes]


def _csv(table: pd.DataFrame) -> bytes:
    return inert_table(table).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


class _Archive(ZipFile):
    def write(self, sheet: Any, name: Any, *_: Any) -> None:  # type: ignore[override]
        """openpyxl passes what it takes to be the sheet's temporary file."""
        self.writestr(name, sheet.getbuffer())


def _workbook(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.worksheet._writer import WorksheetWriter
    from openpyxl.writer.excel import ExcelWriter

    if len(table) > _MOST_ROWS or table.shape[1] > _MOST_COLUMNS:
        raise BornAgainError("The table is too large for Excel. Save it as CSV.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Answers")
    # By itself openpyxl writes the rows to a temporary file: on a disk that may be full or shared.
    writer = sheet._writer = WorksheetWriter(sheet, io.BytesIO())
    writer.cleanup = lambda: None
    writer.write_top()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", value))
        text.data_type = "s"  # or else "=..." would be a formula
        return text

    for row in (table.columns, *table.astype(object).itertuples(index=False)):
        sheet.append([cell(value) for value in row])
    ExcelWriter(book, _Archive(file := io.BytesIO(), "w", ZIP_DEFLATED)).save()
    return file.getvalue()


TABLE_FORMATS = {
    ".csv": TableFormat("CSV", "text/csv", _csv),
    ".xlsx": TableFormat(
        "Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _workbook
    ),
}
