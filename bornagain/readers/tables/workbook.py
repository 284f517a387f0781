"""The rows of an xlsx sheet, as text."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from bornagain.model.features import list_some
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_size


class Workbook:
    separator = None

    def __init__(self, content: bytes, name: str, sheet: str | None = None) -> None:
        import openpyxl  # slow to import, and most tables are not workbooks

        self._name = name
        with self._reading():
            # zipfile never unpacks more than the size that an entry declares.
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            check_size(sum(part.file_size for part in parts), f"{name}, unpacked,")
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
            sheets = {each.title: each for each in book.worksheets}
            for each in sheets.values():
                each.reset_dimensions()  # some programs write a wrong size, which would cut rows
            self.sheet_names = sorted(sheets, key=lambda title: _is_unlikely(sheets[title]))
            chosen = self.sheet_names[0] if sheet is None else sheet
        if chosen not in sheets:
            raise BornAgainError(f"{name} has no sheet {sheet!r}. It has {list_some(sheets)}.")
        self._sheet = sheets[chosen]
        self.notes = []
        if sheet is None and len(sheets) > 1:
            others = list_some(self.sheet_names[1:])
            self.notes.append(f"The sheet {chosen!r} was read. The file also has {others}.")

    def rows(self) -> Iterator[list[str]]:
        with self._reading():
            for row in self._sheet.iter_rows(values_only=True):
                yield list(map(_text, row))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", module="openpyxl")  # on styles and extensions
                yield
        except BornAgainError:
            raise
        except Exception as error:  # openpyxl meets damage with errors of every type
            raise BornAgainError(
                f"{self._name} cannot be read as an xlsx workbook: it is damaged, cut short or of "
                "another format. Save it again as xlsx or CSV."
            ) from error


def _is_unlikely(sheet: Any) -> bool:
    """Whether a sheet is hidden, or starts without a table."""
    widths = [
        sum(cell is not None for cell in row) for row in sheet.iter_rows(1, 50, values_only=True)
    ]
    return sheet.sheet_state != "visible" or sum(width > 1 for width in widths) < 2


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float) and str(value)[-4:-3] == ".":
        return f"{value}0"  # unlike 1.234, 1.2340 cannot be read as thousands
    return "" if value is None else str(value)
