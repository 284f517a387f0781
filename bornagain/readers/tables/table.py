"""`read_table`: from the bytes of a file to a DataFrame, with notes on how it was read."""

import os
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from bornagain.model.features import Domain, Feature
from bornagain.model.rows import with_empty_cells
from bornagain.readers.tables.formats import PARQUET, ZIP, read_parquet, text_rows, worksheets
from bornagain.readers.tables.layout import Layout, collect
from bornagain.readers.tables.limits import refuse_repeated
from bornagain.readers.tables.values import TextColumn, TypeInference, folded
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_size, read_bytes

ENDINGS = ("csv", "tsv", "txt", "gz", "xlsx", "parquet")


@dataclass(frozen=True, eq=False)
class Table:
    """`notes` says what was skipped or interpreted. `header_row` is None for Parquet.

    `options` are those that were given. With them, the same file is read the same way again.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    header_row: int | None = None
    options: dict[str, Any] = field(default_factory=dict)


def read_table_file(path: str | os.PathLike[str], **options: Any) -> Table:
    return read_table(read_bytes(path), Path(path).name, **options)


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
    if content.startswith(PARQUET):
        frame = read_parquet(content, name)
        return Table(frame if domain is None else with_empty_cells(domain, frame))
    source = text_rows(content, name, sheet, encoding)
    layout = Layout(source.rows, name, source.separator, header_row)
    columns = _columns(layout, name, domain)
    inference = TypeInference(columns, name, decimal, source.separator)
    frame = pd.DataFrame(
        {each.name: inference.typed(each, verbatim) for each in columns}, copy=False
    )
    frame = frame if domain is None else with_empty_cells(domain, frame)
    notes = (*source.notes, *layout.notes, *(note for each in columns for note in each.notes))
    given = {"header_row": header_row, "sheet": sheet, "decimal": decimal, "encoding": encoding}
    options = {key: value for key, value in given.items() if value is not None}
    return Table(frame, notes, int(layout.start) if layout.names else 0, options)


def preview(
    content: bytes,
    name: str,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    n_rows: int = 12,
) -> pd.DataFrame:
    """A file's first rows as text, numbered from 1, to choose the header row from."""
    if content.startswith(PARQUET):
        return read_parquet(content, name).head(n_rows).astype(str).rename(lambda row: row + 1)
    grid, _ = collect(islice(text_rows(content, name, sheet, encoding).rows, n_rows), name)
    return grid.astype(str).rename(columns=lambda index: str(index + 1))


def sheet_names(content: bytes, name: str) -> list[str]:
    """A workbook's sheets, the one that is read by default first. Other formats have none."""
    return list(worksheets(content, name)) if content.startswith(ZIP) else []


def _columns(layout: Layout, name: str, domain: Domain | None) -> list[TextColumn]:
    """The columns that have a name or a value. One without a name gets what pandas would give."""
    header = layout.names or [""] * layout.body.shape[1]
    titles = [
        cell or (f"Unnamed: {index}" if layout.names else f"column {index + 1}")
        for index, cell in enumerate(header)
    ]
    refuse_repeated(titles, name)
    features, columns = _features_by_title(titles, domain), []
    for index, title in enumerate(titles):
        column = TextColumn(title, layout.body[index], feature := features.get(title))
        if domain and feature and domain.find(title) is None:  # else exports use the file's name
            column.name = feature.name
            if folded(title) != folded(feature.name):
                column.notes.append(f"{title!r} was taken for the model's {feature.name!r}.")
        if feature or header[index] or column.cells.null_count < len(column.cells):
            columns.append(column)
    return columns


def _features_by_title(titles: list[str], domain: Domain | None) -> dict[str, Feature]:
    """A feature takes the column of its name, or else the only one that is spelled much like it."""
    found: dict[str, Feature] = {}
    free = {feature.name: feature for feature in (domain.features if domain else ())}
    for key in (str, folded, lambda text: folded(text).casefold().replace(" ", "_")):
        names, left = _unambiguous(free, key), _unambiguous(set(titles) - set(found), key)
        found |= {left[each]: free.pop(names[each]) for each in names.keys() & left.keys()}
    return found


def _unambiguous(texts: Collection[str], key: Callable[[str], str]) -> dict[str, str]:
    counts = Counter(map(key, texts))
    return {key(text): text for text in texts if counts[key(text)] == 1}
