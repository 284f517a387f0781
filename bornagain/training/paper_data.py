"""The paper's own forests and folds, from the folder that BA_TREES_DATA names."""

import os
from pathlib import Path

import pandas as pd

from bornagain.readers.models import load_forest
from bornagain.readers.tables import read_table_file
from bornagain.runtime.errors import BornAgainError
from bornagain.training.forests import Trained

FOLDS = range(1, 11)
CREDIT = (
    "Forests and folds from github.com/vidalt/BA-Trees (MIT licence), by Thibaut Vidal, "
    "Toni Pacheco and Maximilian Schiffer."
)


def paper_datasets() -> list[str]:
    """The names of the data sets, or none where BA_TREES_DATA is not set."""
    folder = _folder()
    return sorted(path.parent.name for path in folder.glob("forests/*/*.RF1.txt")) if folder else []


def load_paper_fold(name: str, fold: int) -> Trained:
    """One fold's forest, with the feature names that its rows give."""
    folder = _folder()
    if folder is None or name not in paper_datasets():
        raise BornAgainError(f"BA_TREES_DATA does not name a folder with the forests of {name!r}.")
    forest = load_forest(folder / "forests" / name / f"{name}.RF{fold}.txt")
    X_train, y_train = _rows(folder / "datasets" / name / f"{name}.train{fold}.csv")
    X_test, y_test = _rows(folder / "datasets" / name / f"{name}.test{fold}.csv")
    X_test.index = y_test.index = X_test.index + len(X_train)
    return Trained(forest.with_data(X_train)[0], X_train, y_train, X_test, y_test)


def _folder() -> Path | None:
    folder = os.environ.get("BA_TREES_DATA")
    return Path(folder) if folder else None


def _rows(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    frame = read_table_file(path).frame
    return frame.iloc[:, :-1], frame.iloc[:, -1]
