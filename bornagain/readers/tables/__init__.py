"""Tables as people save them: CSV, TSV, xlsx and Parquet."""

from bornagain.readers.tables.advice import feature_advice, spelling_advice, target_advice
from bornagain.readers.tables.table import (
    ENDINGS,
    Table,
    preview,
    read_table,
    read_table_file,
    sheet_names,
)

__all__ = [
    "ENDINGS",
    "Table",
    "feature_advice",
    "preview",
    "read_table",
    "read_table_file",
    "sheet_names",
    "spelling_advice",
    "target_advice",
]
