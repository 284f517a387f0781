"""Recipes for a study. Equal recipes give the same forest, so a recipe is its own job's key."""

from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd

from bornagain.model.features import Label
from bornagain.model.forest import Forest
from bornagain.readers.models import load_forest, read_model_file
from bornagain.study.assembly import ModelRows, model_study
from bornagain.study.data import StudyData
from bornagain.study.uploads import Reading, Sheet, Upload, read_sheet
from bornagain.training.forests import TrainSettings, train
from bornagain.training.paper_data import load_paper_fold
from bornagain.training.samples import SAMPLES, Sample


@dataclass(frozen=True)
class SampleSource:
    sample: Sample = SAMPLES[0]
    settings: TrainSettings = SAMPLES[0].preset

    doing = "Training the forest"

    def build(self) -> StudyData:
        return _trained_study(self.sample.name, self.sample.load(), self.settings)


@dataclass(frozen=True)
class TableSource:
    sheet: Sheet
    settings: TrainSettings

    doing = "Training the forest"

    def build(self) -> StudyData:
        name, table = self.sheet.reading.upload.name, self.sheet.table
        return _trained_study(name, table.frame, self.settings, table.notes)


def _trained_study(
    name: str, table: pd.DataFrame, settings: TrainSettings, notes: tuple[str, ...] = ()
) -> StudyData:
    trained = train(table, settings)
    return StudyData.of(name, trained, notes, table.drop(columns=settings.target, errors="ignore"))


@dataclass(frozen=True)
class PaperSource:
    dataset: str
    fold: int

    doing = "Reading the paper's forest"

    def build(self) -> StudyData:
        name = f"{self.dataset}, fold {self.fold}"
        return StudyData.of(name, load_paper_fold(self.dataset, self.fold))


@dataclass(frozen=True)
class ModelSource:
    """A model file and its rows. None for the vote or the trees leaves the model's own.

    `positive` is the class whose probability the `threshold` or the `bands` apply to.
    `read_with` are training rows without which the file is refused, as some of LightGBM's are.
    """

    upload: Upload
    vote: str | None = None
    n_trees: int | None = None
    train: ModelRows | None = None
    test: ModelRows | None = None
    threshold: float | None = None
    bands: tuple[float, ...] | None = None
    dummies: tuple[str, ...] = ()
    positive: Label | None = None
    read_with: Reading | None = None

    doing = "Preparing the model"

    def build(self) -> StudyData:
        # Read here, since a forest that was sent to a worker cannot be checked against its rows.
        whole = read_uploaded_model(self.upload, self.read_with, self.n_trees)
        forest = load_forest(
            whole,
            self.vote,
            self.n_trees,
            threshold=self.threshold,
            bands=self.bands,
            dummies=self.dummies,
            positive=self.positive,
        )
        return model_study(self.upload.name, forest, self.train, self.test)


def read_uploaded_model(upload: Upload, rows: Reading | None, n_trees: int | None) -> Forest:
    """The rows and the number of trees only settle what the file leaves open."""
    data = None if rows is None else lambda: read_sheet(rows).table.frame
    return read_model_file(upload.content, upload.name, data, n_trees)


Source = SampleSource | TableSource | PaperSource | ModelSource


def subject_of(source: object) -> Hashable:
    """What a recipe's classes are of. Names for the classes hold wherever this is the same."""
    if isinstance(source, SampleSource | TableSource):
        table = source.sample if isinstance(source, SampleSource) else source.sheet.reading.upload
        settings = source.settings
        return table.name, settings.target, settings.positive if settings.bands else None
    if isinstance(source, ModelSource):
        # The band "below 0.2" means the opposite for the other class.
        return source.upload.name, source.positive if source.bands else None
    if isinstance(source, PaperSource):
        return source.dataset
    return hash(source)  # not the recipe itself, which would keep its file in memory
