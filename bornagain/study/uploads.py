"""Files that the app or a command was given, and how they are read."""

import uuid
from dataclasses import dataclass, field

import pandas as pd

from bornagain.model.features import Domain
from bornagain.readers.tables import Table, preview, read_table, sheet_names
from bornagain.training.advice import feature_advice, target_advice

# The fields of a `Reading` that the user chooses.
CHOICES = ("sheet", "header_row", "decimal", "encoding")


@dataclass(frozen=True)
class Upload:
    """Two uploads are never equal, even of one file."""

    name: str
    content: bytes = field(compare=False, repr=False)
    key: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Reading:
    """How to read a table. `domain` is that of the model whose rows it holds."""

    upload: Upload
    sheet: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    encoding: str | None = None
    domain: Domain | None = None
    verbatim: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sheet:
    """A table as it was read, with warnings by column on its use as a feature or as the target."""

    reading: Reading
    table: Table = field(compare=False)
    poor_features: dict[str, str] = field(compare=False)
    poor_targets: dict[str, str] = field(compare=False)


def read_sheet(reading: Reading) -> Sheet:
    table = read_table(
        reading.upload.content,
        reading.upload.name,
        header_row=reading.header_row,
        sheet=reading.sheet,
        decimal=reading.decimal,
        encoding=reading.encoding,
        domain=reading.domain,
        verbatim=reading.verbatim,
    )
    if reading.domain is not None:  # the features are chosen already
        return Sheet(reading, table, {}, {})
    advice = {str(name): target_advice(column) for name, column in table.frame.items()}
    poor_targets = {name: warning for name, warning in advice.items() if warning}
    return Sheet(reading, table, feature_advice(table.frame), poor_targets)


def peek(upload: Upload, sheet: str | None, encoding: str | None) -> tuple[list[str], pd.DataFrame]:
    """The file's sheets, and the first rows of one as they were saved."""
    content, name = upload.content, upload.name
    return sheet_names(content, name), preview(content, name, sheet=sheet, encoding=encoding)
