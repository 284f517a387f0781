"""A study from a model and the tables that come with it, and which column holds what."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bornagain.model.arithmetic import Cutoff
from bornagain.model.column_order import scale_warning
from bornagain.model.dummies import is_dummy
from bornagain.model.features import Domain, Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.matching import Matching, match_columns, prediction_column
from bornagain.model.outputs import in_bands
from bornagain.model.refusals import Refusals
from bornagain.model.rows import class_indices, decode, require_columns, with_empty_cells
from bornagain.model.shares import RowKind
from bornagain.questions.assessment.comparison import Rows
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.phrases import counted
from bornagain.study.data import StudyData
from bornagain.study.uploads import Sheet
from bornagain.text.columns import checked_text

_ROW_NUMBERS = "Unnamed: 0"  # the index that pandas writes
_CELLS_LOOKED_AT = 1000


def _is_feature(domain: Domain, title: str) -> bool:
    return domain.find(title) is not None or is_dummy(domain, title)


@dataclass(frozen=True)
class ModelRows:
    """A table for a model. `target` names the column of true classes, if it has one."""

    sheet: Sheet
    target: str | None = None

    @property
    def name(self) -> str:
        return self.sheet.reading.upload.name

    @property
    def headless(self) -> bool:
        """Whether the columns' names are made up."""
        return self.sheet.table.header_row == 0

    def n_spare(self, domain: Domain) -> int:
        """How many columns have to be left out before the rest can be matched by position."""
        titles = self._titles(domain)
        if set(domain.names) <= set(titles) or (domain.named and not self.headless):
            return 0
        return len(titles) - len(domain) - (prediction_column(domain, titles) is not None)

    def features(self, domain: Domain) -> pd.DataFrame:
        """The columns that may be features, and the model's predictions if they are there."""
        frame = self.sheet.table.frame[self._titles(domain)]
        by_position = self.headless and domain.named and not set(domain.names) <= set(frame)
        frame = frame.set_axis(range(frame.shape[1]), axis=1) if by_position else frame
        return with_empty_cells(domain, frame)

    def matching(self, domain: Domain) -> Matching:
        found, titles = match_columns(domain, self.features(domain).columns), self._titles(domain)
        return replace(found, columns=tuple(titles[position] for position in found.positions))

    def other_columns(self, domain: Domain) -> list[str]:
        """Those that may hold the true classes. The model's predictions come first."""
        titles = [title for title in self.sheet.table.frame if not _is_feature(domain, title)]
        predictions = prediction_column(domain, self.sheet.table.frame.columns)
        return sorted(titles, key=lambda title: title != predictions)

    def unused(self, domain: Domain, matching: Matching) -> pd.DataFrame:
        """The columns that hold neither a feature, the true classes nor the model's predictions."""
        titles = self._titles(domain)
        used = {*matching.columns, prediction_column(domain, titles)}
        spare = [title for title in titles if title not in used and not is_dummy(domain, title)]
        return self.sheet.table.frame[spare]

    def holds_classes(self, column: str, classes: tuple[Label, ...]) -> bool:
        """Whether most of the cells that are filled in are classes of the model."""
        values = self.sheet.table.frame[column].dropna().head(_CELLS_LOOKED_AT)
        return 2 * int((class_indices(values, classes) >= 0).sum()) > len(values)

    def likely_target(self, domain: Domain, classes: tuple[Label, ...]) -> str | None:
        """The last spare column that holds the model's classes or, failing that, the only one."""
        titles = self._titles(domain)
        predictions = prediction_column(domain, titles)
        others = [t for t in titles if not _is_feature(domain, t) and t != predictions]
        n_spare = len(titles) - len(domain) - (predictions is not None)
        n_spare = len(others) if domain.input_types.dummies and not self.headless else n_spare
        fitting = [title for title in others if self.holds_classes(title, classes)]
        return (fitting or others)[-1] if n_spare == 1 or (n_spare > 1 and fitting) else None

    def labels(
        self, classes: tuple[Label, ...], cutoff: Cutoff | None = None
    ) -> tuple[np.ndarray | None, list[str]]:
        """Each row's class index or -1, and notes on the rows that have none."""
        if self.target is None:
            return None, []
        if cutoff is not None and cutoff.bands and not cutoff.regression:
            return None, ["Bands of a probability have no true class, so there is no accuracy."]
        column, notes = in_bands(self.sheet.table.frame[self.target], cutoff), []
        y, blank = class_indices(column, classes), column.isna().to_numpy()
        if blank.any():
            notes.append(f"{self.target!r} is empty in {counted(int(blank.sum()), 'row')}.")
        if (odd := (y < 0) & ~blank).any():
            notes.append(
                f"{self.target!r} holds {list_some(column[odd].unique().tolist(), 3)} in "
                f"{counted(int(odd.sum()), 'row')}, but the model's classes are "
                f"{list_some(classes)}."
            )
        return y, [f"{note} Accuracy leaves out such rows." for note in notes]

    def numbers_rows(self, domain: Domain) -> bool:
        """Whether there is a column too many, and the first has no name."""
        titles = [title for title in self.sheet.table.frame if title != self.target]
        unnamed = titles[:1] == [_ROW_NUMBERS] and domain.find(_ROW_NUMBERS) is None
        return unnamed and len(titles) > len(domain)

    def _titles(self, domain: Domain) -> list[str]:
        frame = self.sheet.table.frame
        require_columns(frame, [] if self.target is None else [self.target])
        titles = [title for title in frame if title != self.target]
        return titles[1:] if self.numbers_rows(domain) else titles


def model_study(
    name: str, forest: Forest, train: ModelRows | None, test: ModelRows | None
) -> StudyData:
    """The forest on the domain that the tables show together, with their rows.

    A model without names learns them from the first table with a header.
    """
    given = ((RowKind.TRAINING, train), (RowKind.TEST, test))
    tables = {kind: table for kind, table in given if table is not None}
    named, rows, matchings, others, notes = forest, {}, {}, {}, []
    for kind, table in sorted(tables.items(), key=lambda item: item[1].headless):
        try:
            matchings[kind] = table.matching(named.domain)
            unused = table.unused(named.domain, matchings[kind])
            named, rows[kind], said = _read_rows(named, kind, table)
            if table.target is not None and rows[kind].y is None:  # it holds none of the classes
                unused = unused.join(table.sheet.table.frame[table.target])
            others[kind] = unused.loc[rows[kind].numbers - 1].set_axis(rows[kind].numbers)
        except BornAgainError as error:
            raise BornAgainError(f"{table.name}: {error}") from None
        notes += [f"{table.name}: {note}" for note in said]
    if len(tables) > 1:  # a feature is whole only if it is so in both
        numbers = [at for at, each in enumerate(forest.domain.features) if each.kind == "numeric"]
        domain = named.domain.changed(numbers, kind="numeric")
        both = decode(domain, np.vstack([each.X for each in rows.values()]))
        named = replace(named, domain=domain).with_data(both)[0]
    return StudyData(
        name,
        named,
        rows.get(RowKind.TRAINING),
        rows.get(RowKind.TEST),
        tuple(notes),
        tuple(f"{t.name}: {note}" for t in tables.values() for note in t.sheet.table.notes),
        matchings,
        others=others,
    )


def _read_rows(forest: Forest, kind: RowKind, table: ModelRows) -> tuple[Forest, Rows, list[str]]:
    """The forest on the domain that a table shows, the table's rows, and notes on them."""
    domain, features = forest.domain, table.features(forest.domain)
    y, notes = table.labels(forest.classes, forest.cutoff)
    if (refusals := Refusals.by(forest, features)).some:
        features, y = refusals.kept(features), None if y is None else y[refusals.takes]
        notes.append(refusals.note)
    forest.check_column_order(features, y)
    forest, X = replace(forest, checked_rows=0).with_data(features)
    notes += filter(None, [scale_warning(forest.domain, X, forest.hyperplanes())])
    if (column := prediction_column(domain, features.columns)) is not None:
        notes.append(checked_text(column, forest.checked_rows))
    rows = Rows.of(kind, forest, X, y, features.index)
    assert rows is not None
    return forest, rows, notes


def with_test_rows(study: StudyData, table: ModelRows) -> StudyData:
    """A study of a forest that was trained here, with a table of test rows in place of its own."""
    tested = model_study(study.name, study.forest, None, table)
    # Test rows may add missing values to the domain, but cannot make a feature a whole number.
    forest = study.forest.with_missing(np.flatnonzero(tested.forest.domain.missing).tolist())
    return replace(
        tested,
        forest=forest,
        train=study.train,
        others={**study.others, **tested.others},
        notes=study.notes + tested.notes,
        table_notes=study.table_notes + tested.table_notes,
    )
