"""Recipes for a study. Equal recipes give the same forest, so a recipe is its own job's key."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bornagain.model.features import list_some
from bornagain.model.forest import Forest
from bornagain.model.rows import class_indices, decode
from bornagain.readers.models import load_forest
from bornagain.runtime.errors import BornAgainError
from bornagain.study.study import Rows, Study
from bornagain.study.uploads import Sheet, Upload
from bornagain.training.forests import TrainSettings, train
from bornagain.training.paper_data import load_paper_fold
from bornagain.training.samples import SAMPLES, Sample


@dataclass(frozen=True)
class SampleSource:
    sample: Sample = SAMPLES[0]
    settings: TrainSettings = SAMPLES[0].preset

    doing = "Training the forest"

    def build(self) -> Study:
        return Study.of(self.sample.name, train(self.sample.load(), self.settings))


@dataclass(frozen=True)
class TableSource:
    sheet: Sheet
    settings: TrainSettings

    doing = "Training the forest"

    def build(self) -> Study:
        trained = train(self.sheet.table.frame, self.settings)
        return Study.of(self.sheet.reading.upload.name, trained)


@dataclass(frozen=True)
class PaperSource:
    dataset: str
    fold: int

    doing = "Reading the paper's forest"

    def build(self) -> Study:
        name = f"{self.dataset}, fold {self.fold}"
        return Study.of(name, load_paper_fold(self.dataset, self.fold))


@dataclass(frozen=True)
class ModelRows:
    """A table for an uploaded model. `target` names the column of true classes, if it has one."""

    sheet: Sheet
    target: str | None

    def features(self) -> pd.DataFrame:
        frame = self.sheet.table.frame
        frame = frame if self.target is None else frame.drop(columns=self.target)
        # Without a header the columns have made-up names, and are matched by position.
        nameless = self.sheet.table.header_row == 0
        return frame.set_axis(range(frame.shape[1]), axis=1) if nameless else frame


@dataclass(frozen=True)
class ModelSource:
    """`forest` is what `upload` holds. None for the vote or the trees leaves the model's own."""

    upload: Upload
    forest: Forest = field(compare=False)
    vote: str | None = None
    n_trees: int | None = None
    train: ModelRows | None = None
    test: ModelRows | None = None

    doing = "Preparing the model"

    def build(self) -> Study:
        forest = load_forest(self.forest, self.vote, self.n_trees)
        if tables := [table for table in (self.train, self.test) if table is not None]:
            forest = _on_domain_of(forest, tables)
        notes: list[str] = []
        train, test = (_rows(forest, table, notes) for table in (self.train, self.test))
        return Study(self.upload.name, forest, train, test, tuple(notes))


Source = SampleSource | TableSource | PaperSource | ModelSource


def _on_domain_of(forest: Forest, tables: list[ModelRows]) -> Forest:
    """The forest with the names, missing values and integers that the tables show together."""
    named, encoded = forest, []
    for table in tables:
        try:
            named, rows = named.with_data(table.features())
        except BornAgainError as error:
            raise BornAgainError(f"{table.sheet.reading.upload.name}: {error}") from None
        encoded.append(rows)
    return forest.with_data(decode(named.domain, np.vstack(encoded)))[0]


def _rows(forest: Forest, table: ModelRows | None, notes: list[str]) -> Rows | None:
    if table is None:
        return None
    y = None
    if table.target is not None:
        column = table.sheet.table.frame[table.target]
        y = class_indices(column, forest.classes)
        if (y < 0).any():
            notes.append(
                f"{table.sheet.reading.upload.name}: {table.target!r} holds "
                f"{list_some(column[y < 0].unique().tolist(), 3)}, but the model's classes are "
                f"{list_some(forest.classes)}. Accuracy is left out for these rows."
            )
            y = None
    return Rows.of(forest, table.features(), y)
