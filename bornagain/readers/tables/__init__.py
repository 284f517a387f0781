"""Tables as people save them: CSV, TSV, xlsx and Parquet."""

from bornagain.readers.tables.table import (
    ENDINGS,
    Table,
    preview,
    read_table,
    read_table_file,
    sheet_names,
)

__all__ = ["ENDINGS", "Table", "preview", "read_table", "read_table_file", "sheet_names"]
