"""`load_table`: a table file, read as the app and the command line read it."""

import os
from functools import partial
from typing import Any

import pandas as pd

from bornagain.readers.models import read_model
from bornagain.readers.tables import read_table_file


def load_table(
    path: str | os.PathLike[str],
    forest: Any = None,
    *,
    header_row: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx or Parquet file. `attrs["notes"]` says what was skipped or interpreted.

    With `forest`, the cells of its features are read as that model knows them, so that "007" can
    be a category. `header_row` counts from 1, and 0 says that there is none.
    """
    read = partial(
        read_table_file,
        path,
        header_row=header_row,
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
    )
    table = read(domain=None if forest is None else read_model(forest, lambda: read().frame).domain)
    table.frame.attrs["notes"] = table.notes
    return table.frame
