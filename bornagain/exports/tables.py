"""Tables and text for files that a spreadsheet will open."""

import csv
import io
import math
import re
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from bornagain.runtime.errors import BornAgainError

_FORMULA = re.compile(r"^(?!-[0-9.,]+$)(?=\s*[=+\-@]|[\t\r])")  # but not a negative number
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # which XML cannot hold
_UNKNOWN = "\N{REPLACEMENT CHARACTER}"
_DATE_FORMAT = "yyyy-mm-dd hh:mm:ss"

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


def _workbook(table: pd.DataFrame) -> bytes:
    from xlsxwriter import Workbook  # slow to import

    if len(table) > _MOST_ROWS or table.shape[1] > _MOST_COLUMNS:
        raise BornAgainError("The table is too large for Excel. Save it as CSV.")
    # By default the rows would go to a temporary file, on a disk that may be full or shared.
    options = {"in_memory": True, "remove_timezone": True, "default_date_format": _DATE_FORMAT}
    with Workbook(file := io.BytesIO(), options) as book:
        sheet = book.add_worksheet("Answers")
        for row, values in enumerate((table.columns, *table.astype(object).to_numpy())):
            for column, value in enumerate(values):
                if pd.isna(value):
                    continue
                if isinstance(value, str) or value in (-math.inf, math.inf):
                    # `write` would turn some text into a formula or a link.
                    sheet.write_string(row, column, _CONTROL.sub(_UNKNOWN, str(value)))
                else:
                    sheet.write(row, column, value.item() if hasattr(value, "item") else value)
    return file.getvalue()


TABLE_FORMATS = {
    ".csv": TableFormat("CSV", "text/csv", _csv),
    ".xlsx": TableFormat(
        "Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _workbook
    ),
}
