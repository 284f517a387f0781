"""The table that a command was given, and which of its columns a model takes."""

from argparse import Namespace
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from bornagain.cli.terminal import tell_notes
from bornagain.model.features import Domain, Label, list_some
from bornagain.model.rows import class_indices, require_columns
from bornagain.readers.tables import read_table
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import read_bytes


def load_table(
    path: str, options: Namespace, domain: Domain | None = None, verbatim: Collection[str] = ()
) -> pd.DataFrame:
    table = read_table(
        read_bytes(path),
        Path(path).name,
        header_row=options.header_row,
        sheet=options.sheet,
        decimal=options.decimal,
        encoding=options.encoding,
        domain=domain,
        verbatim=verbatim,
    )
    tell_notes(table.notes)
    return table.frame


def split_table(
    frame: pd.DataFrame, domain: Domain, classes: tuple[Label, ...], target: str | None
) -> tuple[pd.DataFrame, np.ndarray | None]:
    """The table without its class column, and that column as class indices if there is one.

    A model with feature names picks its columns by itself. One without needs just its features.
    """
    spare = 0 if domain.named or set(domain.names) <= set(frame) else frame.shape[1] - len(domain)
    if spare > (target is not None) and frame.columns[0] == "Unnamed: 0":
        tell_notes(["The first column has no name, and was taken to number the rows."])
        frame, spare = frame.iloc[:, 1:], spare - 1
    if target is None and spare == 1:
        target = frame.columns[-1]
        if (class_indices(frame[target].dropna(), classes) < 0).sum() > len(frame) / 2:
            raise BornAgainError(
                f"The model has {len(domain)} features without names, and the table has one column "
                f"more. The last, {target!r}, does not hold the model's classes "
                f"({list_some(classes)}), so name the column to leave out with --target."
            )
        tell_notes([f"The last column, {target!r}, was taken to be the class."])
    if target is None:
        return frame, None
    require_columns(frame, [target])
    labels = class_indices(frame[target], classes)
    return frame.drop(columns=target), labels if (labels >= 0).any() else None
