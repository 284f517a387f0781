"""Text for CSV files that a spreadsheet will open."""

import re

import pandas as pd

_FORMULA = re.compile(r"^(?!-[0-9.,]+$)(?=\s*[=+\-@]|[\t\r])")  # but not a negative number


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
