"""A study from a model and the tables that come with it."""

from dataclasses import replace

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.matching import prediction_column
from bornagain.model.misfits import scale_warning
from bornagain.model.refusals import Refusals
from bornagain.model.rows import decode
from bornagain.model.shares import RowKind
from bornagain.runtime.errors import BornAgainError
from bornagain.study.model_rows import ModelRows
from bornagain.study.rows import Rows
from bornagain.study.study import Study
from bornagain.wording.columns import checked_text


def model_study(
    name: str, forest: Forest, train: ModelRows | None, test: ModelRows | None
) -> Study:
    """The forest on the domain that the tables show together, with their rows.

    A model without names learns them from the first table with a header.
    """
    given = ((RowKind.TRAINING, train), (RowKind.TEST, test))
    tables = {kind: table for kind, table in given if table is not None}
    named, rows, matchings, notes = forest, {}, {}, []
    for kind, table in sorted(tables.items(), key=lambda item: item[1].headless):
        try:
            matchings[kind] = table.matching(named.domain)
            named, rows[kind], said = _take_in(named, kind, table)
        except BornAgainError as error:
            raise BornAgainError(f"{table.name}: {error}") from None
        notes += [f"{table.name}: {note}" for note in said]
    if len(tables) > 1:  # a feature is whole only if it is so in both
        numbers = [at for at, each in enumerate(forest.domain.features) if each.kind == "numeric"]
        domain = named.domain.changed(numbers, kind="numeric")
        both = decode(domain, np.vstack([each.X for each in rows.values()]))
        named = replace(named, domain=domain).with_data(both)[0]
    return Study(
        name,
        named,
        rows.get(RowKind.TRAINING),
        rows.get(RowKind.TEST),
        tuple(notes),
        tuple(f"{t.name}: {note}" for t in tables.values() for note in t.sheet.table.notes),
        matchings,
    )


def _take_in(forest: Forest, kind: RowKind, table: ModelRows) -> tuple[Forest, Rows, list[str]]:
    """The forest on the domain that a table shows, the table's rows, and notes on them."""
    domain, features = forest.domain, table.features(forest.domain)
    y, notes = table.labels(forest.classes, forest.cutoff)
    if (refusals := Refusals.by(forest, features)).some:
        features, y = refusals.kept(features), None if y is None else y[refusals.takes]
        notes.append(refusals.note)
    forest.refuse_misfits(features, y)
    forest, X = replace(forest, checked_rows=0).with_data(features)
    notes += filter(None, [scale_warning(forest.domain, X, forest.hyperplanes())])
    if (column := prediction_column(domain, features.columns)) is not None:
        notes.append(checked_text(column, forest.checked_rows))
    rows = Rows.of(kind, forest, X, y, features.index)
    assert rows is not None
    return forest, rows, notes


def with_test_rows(study: Study, table: ModelRows) -> Study:
    """A study of a forest that was trained here, with a table of test rows in place of its own."""
    tested = model_study(study.name, study.forest, None, table)
    # Test rows may add missing values to the domain, but cannot make a feature a whole number.
    forest = study.forest.with_missing(np.flatnonzero(tested.forest.domain.missing).tolist())
    return replace(
        tested,
        forest=forest,
        train=study.train,
        notes=study.notes + tested.notes,
        table_notes=study.table_notes + tested.table_notes,
    )
