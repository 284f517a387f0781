"""The rows of a CSV or TSV file, as text."""

import csv
import io
from collections.abc import Iterator
from itertools import chain

import chardet
import clevercsv

from bornagain.readers.tables.limits import check_cells
from bornagain.runtime.errors import BornAgainError

# Given every code page to choose from, the detector misreads the odd accent in a Western file.
_ENCODINGS = [
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "gb18030",
]
_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_CHARACTERS = 20_000


class Delimited:
    def __init__(self, content: bytes, name: str, encoding: str | None) -> None:
        self._content, self._name = content, name
        self._encoding = encoding or _detect_encoding(content, name)
        self.separator = _detect_separator(self._lines())
        self.notes = []
        if not (encoding or self._encoding.lower().startswith(("utf", "ascii"))):
            self.notes.append(
                f"The text is not UTF-8 and was read as {self._encoding}. "
                "If letters look wrong, name its encoding or save it as UTF-8."
            )
        if b'"' not in content:  # then every separator opens a cell, and counting them is quick
            check_cells(content.count(self.separator.encode()) + content.count(b"\n"), name)

    def rows(self) -> Iterator[list[str]]:
        # The added line becomes an empty last row, unless an open quote swallows it.
        lines = chain(self._lines(), ["\n"])
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        number = 1
        try:
            row = next(reader)
            for following in reader:
                yield row
                number, row = number + 1, following
        except csv.Error:
            raise BornAgainError(
                f"{self._name}, row {number + 1}: a cell holds over {csv.field_size_limit():,} "
                'characters. It may open a quote (") that is never closed.'
            ) from None
        if row:
            raise BornAgainError(
                f'{self._name}, row {number}: a cell opens a quote (") that is never closed. '
                "The file may have been cut short."
            )

    def _lines(self) -> Iterator[str]:
        try:
            stream = io.TextIOWrapper(io.BytesIO(self._content), self._encoding, newline="")
            for line in chain([stream.readline().removeprefix("\ufeff")], stream):
                if "\0" in line:
                    raise UnicodeError("it holds a NUL character, so it may be damaged")
                yield line
        except (UnicodeError, LookupError) as error:
            raise BornAgainError(
                f"{self._name} cannot be read as {self._encoding} text: {error}."
            ) from None


def _detect_encoding(content: bytes, name: str) -> str:
    found = chardet.detect(content, max_bytes=len(content) or 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise BornAgainError(
            f"{name} holds bytes that are not text. Give a CSV, TSV, xlsx or Parquet file."
        )
    return found["encoding"]


def _detect_separator(lines: Iterator[str]) -> str:
    sample = ""
    for line in lines:
        sample += line[:_SAMPLE_CHARACTERS]
        if len(sample) >= _SAMPLE_CHARACTERS:
            break
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=_SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","
