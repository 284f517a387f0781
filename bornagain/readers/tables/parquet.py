"""Parquet files, whose columns come with their names and types."""

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from bornagain.readers.tables.limits import check_shape
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_size


def read_parquet(content: bytes, name: str) -> pd.DataFrame:
    try:
        return _frame(content, name)
    except BornAgainError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        raise BornAgainError(
            f"{name} cannot be read as Parquet: it is damaged or cut short. Save it again."
        ) from error


def _frame(content: bytes, name: str) -> pd.DataFrame:
    metadata = pq.read_metadata(pa.BufferReader(content))
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    n_rows = max(metadata.num_rows, sum(group.num_rows for group in groups))
    check_shape(n_rows, metadata.num_columns, name)
    check_size(sum(group.total_byte_size for group in groups), f"{name}, unpacked,")
    schema = metadata.schema.to_arrow_schema()
    for field in schema:
        if pa.types.is_nested(field.type) or isinstance(field.type, pa.BaseExtensionType):
            raise BornAgainError(
                f"{name}: the column {field.name!r} holds {field.type}, not plain values. "
                "Save the table without it."
            )
    # As dictionaries, texts take the room that they take in the file, however often they repeat.
    table = pq.ParquetFile(
        pa.BufferReader(content), read_dictionary=schema.names, page_checksum_verification=True
    ).read()
    table.validate(full=True)
    # pandas saves an index that has no name under this one.
    columns = [i for i, title in enumerate(schema.names) if not title.startswith("__index_level_")]
    return table.select(columns).replace_schema_metadata().to_pandas()
