"""Training a random forest on a table as it is: text, booleans, empty cells and any labels."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Domain, Feature, Label, as_labels, label_array, list_some
from bornagain.model.forest import Forest
from bornagain.model.outputs import band_names
from bornagain.model.rows import as_frame, learn_domain, require_columns
from bornagain.readers.cutoffs import chosen_cutoff, reached, with_cutoff
from bornagain.readers.models import load_forest
from bornagain.readers.tables import read_table_file
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.pickling import Pickled
from bornagain.training.advice import (
    MAX_CATEGORIES,
    NUMBERS,
    feature_advice,
    spelling_advice,
    target_advice,
)
from bornagain.training.design_matrix import DesignMatrix

MAX_CLASSES = 100
MAX_TREES = 10_000

# The paper's experiments. Apply them with `dataclasses.replace(settings, **PAPER_SETTINGS)`.
PAPER_SETTINGS: dict[str, Any] = {"bins": 10, "n_trees": 10, "max_depth": 3, "vote": "hard"}


@dataclass(frozen=True)
class TrainSettings:
    """Without `features`, every other column is one unless `feature_advice` warns of it."""

    target: str
    features: tuple[str, ...] | None = None
    n_trees: int = 10
    max_depth: int | None = 3
    vote: str = "soft"
    seed: int = 0
    test_share: float = 0.2
    bins: int | None = None
    threshold: float | None = None
    bands: tuple[float, ...] | None = None
    positive: Label | None = None


@dataclass(frozen=True, eq=False)
class Trained(Pickled):
    """A forest with its raw rows, which keep the table's index. `notes` says what was left out."""

    forest: Forest
    X_train: pd.DataFrame
    y_train: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series
    notes: tuple[str, ...] = ()


def train_forest(
    table: Any,
    target: str,
    features: Sequence[str] | None = None,
    *,
    n_trees: int = 10,
    max_depth: int | None = 3,
    vote: str = "soft",
    bins: int | None = None,
    threshold: float | None = None,
    bands: Sequence[float] | None = None,
    positive: Label | None = None,
    test_share: float = 0.2,
    seed: int = 0,
    header_row: int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Trained:
    """Train a random forest as the app and `bornagain fit` do, on a DataFrame or a table file.

    `bins` cuts each number into that many bins of equal counts first; thresholds stay in the
    data's units. `header_row`, `sheet`, `decimal` and `encoding` say how to read a file. The
    result has `forest`, `X_train`, `y_train`, `X_test`, `y_test` and `notes`.

    `threshold`, `bands` and `positive` are as in `load_forest`. With `bands`, a numeric target of
    more than two values trains a regressor, and `y_train` and `y_test` hold the true values' bands.
    """
    notes: tuple[str, ...] = ()
    if isinstance(table, str | os.PathLike):
        read = read_table_file(
            table, header_row=header_row, sheet=sheet, decimal=decimal, encoding=encoding
        )
        table, notes = read.frame, read.notes
    if features is not None:
        features = (features,) if isinstance(features, str) else tuple(features)
    settings = TrainSettings(target, features, n_trees, max_depth, vote, seed, test_share, bins)
    if cutoff := chosen_cutoff(threshold, bands, positive):
        settings = replace(
            settings, threshold=cutoff.threshold, bands=cutoff.bands or None, positive=positive
        )
    trained = train(as_frame(table), settings)
    return replace(trained, notes=notes + trained.notes)


def train(frame: pd.DataFrame, settings: TrainSettings) -> Trained:
    """Split off the test rows, and fit scikit-learn's random forest to the others."""
    # Imported here because it takes a second, and the app reads the settings long before.
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    _check(settings)
    X, y, notes = _choose(frame.rename(columns=str), settings)
    cutoff = chosen_cutoff(settings.threshold, settings.bands, settings.positive)
    regression = cutoff is not None and bool(cutoff.bands) and is_amount(y)
    classes: tuple[Label, ...]
    if cutoff is not None and regression:
        classes, taught = band_names(cutoff.bands), amounts(y)
        labels = reached(taught, cutoff)
    else:
        classes = target_classes(y)
        labels = taught = y.map({label: at for at, label in enumerate(classes)}).to_numpy(int)
    y = pd.Series(label_array(classes)[labels], y.index, name=y.name)
    kinds = Domain(tuple(_feature(X[name]) for name in X.columns))
    notes += tuple(filter(None, map(spelling_advice, [y, *(X[name] for name in X.columns)])))
    domain, rows = learn_domain(kinds, X, np.ones(len(kinds), bool))
    test = _test_rows(labels, settings.test_share, settings.seed)
    matrix = DesignMatrix.fit(domain, rows[~test], settings.bins)
    model = (RandomForestRegressor if regression else RandomForestClassifier)(
        settings.n_trees, max_depth=settings.max_depth, random_state=settings.seed
    ).fit(matrix.of(rows[~test]), taught[~test])
    if regression:  # which has no vote to choose
        forest = load_forest(model, bands=settings.bands, positive=settings.positive)
    else:
        forest = replace(load_forest(model, settings.vote), classes=classes)
        forest = forest if cutoff is None else with_cutoff(forest, cutoff)
    return Trained(matrix.raw_forest(forest), X[~test], y[~test], X[test], y[test], notes)


def _check(settings: TrainSettings) -> None:
    for what, value, least, most in (
        ("number of trees", settings.n_trees, 1, MAX_TREES),
        ("depth", 1 if settings.max_depth is None else settings.max_depth, 1, 10_000),
        ("number of bins", 2 if settings.bins is None else settings.bins, 2, 10_000),
        ("seed", settings.seed, 0, 2**32 - 1),
    ):
        if not (isinstance(value, Integral) and least <= value <= most):
            raise BornAgainError(
                f"The {what} must be a whole number from {least} to {most:,}, not {value!r}."
            )
    if not (isinstance(settings.test_share, Real) and 0 <= settings.test_share < 1):
        raise BornAgainError(
            f"The test share must be at least 0 and below 1, not {settings.test_share!r}."
        )


def _choose(
    frame: pd.DataFrame, settings: TrainSettings
) -> tuple[pd.DataFrame, pd.Series, tuple[str, ...]]:
    """The features and the target of the rows that have one, and notes on what is left out."""
    target, features, notes = str(settings.target), settings.features, []
    _check_columns(frame, [target, *map(str, frame.columns if features is None else features)])
    if features is None:
        advice = feature_advice(frame.drop(columns=target))
        features = tuple(name for name in frame.columns if name not in (target, *advice))
        notes += [f"{warning} It was left out of the features." for warning in advice.values()]
    if target in features:
        raise BornAgainError(f"{target!r} is the target, so it cannot be a feature as well.")
    if not features:
        raise BornAgainError(" ".join(["There is no feature to train on. Choose one.", *notes]))
    labelled = frame[target].notna().to_numpy()
    if unlabelled := int((~labelled).sum()):
        count = "1 row has" if unlabelled == 1 else f"{unlabelled:,} rows have"
        notes.append(f"{count} no {target!r} and could not be used.")
    return frame.loc[labelled, list(map(str, features))], frame.loc[labelled, target], tuple(notes)


def _check_columns(frame: pd.DataFrame, wanted: list[str]) -> None:
    require_columns(frame, wanted)
    if repeated := sorted(set(frame.columns[frame.columns.duplicated()]) & set(wanted)):
        raise BornAgainError(
            f"The table has more than one column named {list_some(repeated)}. Rename one."
        )
    if len(set(wanted[1:])) < len(wanted[1:]):
        raise BornAgainError("A feature is named twice. Name each one once.")


def target_classes(y: pd.Series) -> tuple[Label, ...]:
    values = _distinct(y)
    if len(values) < 2:
        found = f"only {values[0]!r}" if values else "no values"
        raise BornAgainError(f"The target {y.name!r} holds {found}. It needs two classes or more.")
    fractions = y.dtype.kind == "f" and not all(float(value).is_integer() for value in values)
    warning = target_advice(y)
    if len(values) > MAX_CLASSES or (fractions and warning):
        raise BornAgainError(
            warning or f"{y.name!r} has {len(values):,} classes, and the limit is {MAX_CLASSES}."
        )
    # Empty cells turn the labels 1, 2, 3 into floats.
    whole = y.dtype.kind == "f" and not fractions
    return as_labels(map(int, values) if whole else values, f"classes of {y.name!r}")


def _feature(column: pd.Series) -> Feature:
    name, holds = str(column.name), pd.api.types.infer_dtype(column)
    if holds in NUMBERS or column.isna().all():
        return Feature(name)
    if holds.startswith(("date", "time", "period")):
        raise BornAgainError(
            f"{name!r} holds dates or times. Leave it out, or turn it into a number such as a year."
        )
    categories = _distinct(column)
    if len(categories) > MAX_CATEGORIES:
        raise BornAgainError(
            f"{name!r} has {len(categories):,} different values, and the limit for a feature "
            f"with categories is {MAX_CATEGORIES:,}. Leave it out, or group its values."
        )
    return Feature(name, "categorical", tuple(categories))


def _distinct(column: pd.Series) -> list[Any]:
    """A column's values in order, numbers before text."""
    try:
        return sorted(column.dropna().unique().tolist(), key=lambda v: (isinstance(v, str), v))
    except TypeError:
        raise BornAgainError(f"{column.name!r} must hold numbers, text or booleans.") from None


def _test_rows(labels: np.ndarray, share: float, seed: int) -> np.ndarray:
    """A share of each class, which never takes a class's last training row."""
    generator = np.random.RandomState(seed)  # unlike default_rng, the same in every NumPy release
    test = np.zeros(len(labels), bool)
    for label in range(labels.max() + 1):
        rows = generator.permutation(np.flatnonzero(labels == label))
        test[rows[: min(round(share * len(rows)), max(0, len(rows) - 1))]] = True
    return test


def is_amount(column: pd.Series) -> bool:
    """Whether bands are of the target itself. With two classes, they are of a probability."""
    return column.dtype.kind in "iuf" and column.nunique() > 2


def amounts(column: pd.Series) -> np.ndarray:
    values = column.to_numpy(float)
    if not (np.abs(values) < 1e20).all():
        raise BornAgainError(
            f"The target {column.name!r} holds an infinite or huge number. Remove such rows."
        )
    return values


def likely_edges(column: pd.Series) -> tuple[float, ...]:
    """Round numbers that cut a numeric target into three bands of about as many rows."""
    values = column.dropna().to_numpy(float)
    thirds = np.quantile(values, [1 / 3, 2 / 3], method="higher")
    return tuple(sorted({float(f"{edge:.3g}") for edge in thirds}))
