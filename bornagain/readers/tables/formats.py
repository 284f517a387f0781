"""A file's bytes as rows of text or, for Parquet, as typed columns. Libraries do the parsing."""

import csv
import datetime
import gzip
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import chardet
import clevercsv
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from bornagain.model.features import list_some
from bornagain.readers.tables.limits import check_shape, refuse_repeated, refusing_damage
from bornagain.readers.tables.shape import check_sheet_shape, check_text_shape
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import MAX_FILE_BYTES, check_size

PARQUET, ZIP, _GZIP, _OLD_EXCEL = b"PAR1", b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"

_SHORT_SHEET = 100  # rows that are read before a sheet is measured, so that previews stay quick

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
# Given every code page to choose from, chardet misreads the odd accent in a Western file.
_guess = partial(chardet.detect, include_encodings=[*_UNICODE, "cp1252", "gb18030"])


class TextRows(NamedTuple):
    """`separator` is None for a workbook."""

    rows: Iterator[list[str]]
    separator: str | None
    notes: list[str]


def text_rows(content: bytes, name: str, sheet: str | None, encoding: str | None) -> TextRows:
    if content.startswith(_OLD_EXCEL):
        raise BornAgainError(
            f"{name} is an old or password-protected Excel file. Save it as plain xlsx or CSV."
        )
    if content.startswith(ZIP):
        return _workbook(content, name, sheet)
    if name.lower().endswith((".xlsx", ".parquet")) and b"\n" not in content[:100_000]:
        raise BornAgainError(f"{name} is damaged, or is not what its ending says. Save it again.")
    if sheet is not None:
        raise BornAgainError(f"{name} is not a workbook, so it has no sheet {sheet!r}.")
    if content.startswith(_GZIP):
        with refusing_damage(name, "gzip"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_FILE_BYTES + 1)
        check_size(len(content), f"{name}, unpacked,")
    return _delimited(content, name, encoding)


def _delimited(content: bytes, name: str, encoding: str | None) -> TextRows:
    codec = encoding or _guess(content, max_bytes=len(content) or 1)["encoding"]
    if codec is None:
        raise BornAgainError(f"{name} is not text. Give a CSV, TSV, xlsx or Parquet file.")
    try:
        separator = _separator(content[:160_000].decode(codec, "replace"))
        _check_text_shape(content, codec, separator, name)
        text = content.decode(codec).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise BornAgainError(f"{name} cannot be read as {codec} text: {error}.") from None
    if "\0" in text:
        raise BornAgainError(f"{name} holds a NUL character: it is damaged, or is not {codec}.")
    note = f"The text was read as {codec}. If letters look wrong, name its encoding."
    notes = [] if encoding or codec.lower() in _UNICODE else [note]
    return TextRows(_csv_rows(text, separator, name), separator, notes)


def _separator(head: str) -> str:
    head = head.removeprefix("\ufeff").replace("\0", "")[:40_000]
    sample = "".join(io.StringIO(head, newline="").readlines(20_000))
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(",;\t|"))
    return (dialect and dialect.delimiter) or ","


def _check_text_shape(content: bytes, codec: str, separator: str, name: str) -> None:
    # What cannot be decoded in blocks is left to the reader, which checks the limits as well.
    with suppress(UnicodeError):
        check_text_shape(io.TextIOWrapper(io.BytesIO(content), codec, "replace"), separator, name)


def _csv_rows(text: str, separator: str, name: str) -> Iterator[list[str]]:
    """We use `csv`, as pandas pads a row that was cut short and pyarrow misses open quotes."""
    # A StringIO would hold the whole text again, in four bytes for each character.
    stored = io.BytesIO(text.encode(errors="replace"))
    # The added line becomes an empty last row, unless an open quote swallows it.
    lines = chain(io.TextIOWrapper(stored, "utf-8", newline=""), ["\n"])
    # Spaces may be part of a category, so they are skipped only where they stand before a quote.
    padded = ' "' in text and re.search(f'(^|[\r\n{separator}]) +"', text) is not None
    reader, n_rows = csv.reader(lines, delimiter=separator, skipinitialspace=padded), 0
    try:
        row = next(reader)
        for following in reader:
            yield row
            n_rows, row = n_rows + 1, following
        fault = row and 'opens a quote (") that is never closed. The file may have been cut short'
    except csv.Error:
        n_rows += 1
        fault = f'holds over {csv.field_size_limit():,} characters. Its quote (") may never close'
    if fault:
        raise BornAgainError(f"{name}, row {n_rows + 1}: a cell {fault}.")


def worksheets(content: bytes, name: str) -> dict[str, Any]:
    """A workbook's sheets by title. The visible ones that start with a table come first."""
    import openpyxl  # slow to import, and most tables are not workbooks

    def is_unlikely(sheet: Any) -> bool:
        sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows
        counts = [len(row) - row.count(None) for row in sheet.iter_rows(1, 50, values_only=True)]
        return sheet.sheet_state != "visible" or sum(count > 1 for count in counts) < 2

    with refusing_damage(name, "an xlsx workbook"), warnings.catch_warnings(action="ignore"):
        # zipfile never unpacks more than the size that an entry declares.
        parts = zipfile.ZipFile(file := io.BytesIO(content)).infolist()
        check_size(sum(part.file_size for part in parts), f"{name}, unpacked,")
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        return {sheet.title: sheet for sheet in sorted(book.worksheets, key=is_unlikely)}


def _workbook(content: bytes, name: str, title: str | None) -> TextRows:
    sheets = worksheets(content, name)
    if (chosen := title or next(iter(sheets), None)) not in sheets:
        raise BornAgainError(f"{name} has no sheet {title!r}. It has {list_some(sheets)}.")
    rows = _sheet_rows(sheets.pop(chosen), name)
    note = f"The sheet {chosen!r} was read. The file also has {list_some(sheets)}."
    return TextRows(rows, None, [note] if sheets and not title else [])


def _sheet_rows(sheet: Any, name: str) -> Iterator[list[str]]:
    """We avoid pandas, which fills in the whole rectangle before its size can be checked."""
    with refusing_damage(name, "an xlsx workbook"), warnings.catch_warnings(action="ignore"):
        for number, row in enumerate(map(list, sheet.iter_rows(values_only=True))):
            if number == _SHORT_SHEET:
                with sheet._get_source() as xml:  # openpyxl has no public way to a sheet's XML
                    check_sheet_shape(xml, name)
            while row and row[-1] is None:  # formatting alone may reach far to the right
                row.pop()
            yield list(map(_cell_text, row))


def _cell_text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, float) and str(value)[-4:-3] == ".":
        return f"{value}0"  # unlike 1.234, 1.2340 cannot be read as thousands
    return "" if value is None else str(value)


def read_parquet(content: bytes, name: str) -> pd.DataFrame:
    with refusing_damage(name, "Parquet"):
        metadata = pq.read_metadata(file := pa.BufferReader(content))
        groups = list(map(metadata.row_group, range(metadata.num_row_groups)))
        n_rows = max(metadata.num_rows, sum(group.num_rows for group in groups))
        check_shape(n_rows, metadata.num_columns, name)
        check_size(sum(group.total_byte_size for group in groups), f"{name}, unpacked,")
        schema = metadata.schema.to_arrow_schema()
        refuse_repeated(schema.names, name)
        for field in schema:
            if pa.types.is_nested(field.type) or isinstance(field.type, pa.BaseExtensionType):
                raise BornAgainError(
                    f"{name}: the column {field.name!r} holds {field.type}, not plain values. "
                    "Save the table without it."
                )
        # As dictionaries, texts take no more room than in the file, however often they repeat.
        reader = pq.ParquetFile(file, read_dictionary=schema.names, page_checksum_verification=True)
        (table := reader.read()).validate(full=True)
        # pandas saves an index that has no name under this one.
        frame = table.replace_schema_metadata().to_pandas().filter(regex="^(?!__index_level_)")
    if frame.empty:
        raise BornAgainError(f"{name} has no rows.")
    return frame
