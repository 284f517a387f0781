"""Users' rows to encoded rows (float64, one column per feature), and back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from bornagain.model.features import Domain, Feature, Label, list_some
from bornagain.runtime.errors import BornAgainError


def encode(domain: Domain, data: Any, allow_missing: np.ndarray | None = None) -> np.ndarray:
    """Encode a DataFrame, a 2D array, a list of rows, or one row as a mapping or Series.

    Columns are matched by name where both sides have names, and by position otherwise.
    `allow_missing` says per feature whether NaN may occur; by default the domain does.
    """
    frame = _columns_in_order(domain, as_frame(data))
    rows = np.empty(frame.shape)
    for index, feature in enumerate(domain.features):
        convert = _codes if feature.kind == "categorical" else _numbers
        rows[:, index] = convert(feature, frame.iloc[:, index])
    allowed = domain.missing if allow_missing is None else allow_missing
    for index in np.flatnonzero(np.isnan(rows).any(axis=0) & ~allowed).tolist():
        name, row = domain.names[index], np.isnan(rows[:, index]).argmax() + 1
        remedy = (
            f"Fill it in, or convert again with missing=[{name!r}] or with data that has such rows."
            if allow_missing is None
            else "The model has no rule for that: fill it in, or leave the row out."
        )
        raise BornAgainError(f"{name!r} is missing in row {row}. {remedy}")
    return rows


def decode(domain: Domain, rows: np.ndarray) -> pd.DataFrame:
    """Encoded rows as a table in the user's names and categories."""
    columns = {}
    for feature, values in zip(domain.features, rows.T, strict=True):
        if feature.kind == "categorical":
            categories = np.array([*feature.categories, np.nan], dtype=object)
            values = categories[np.nan_to_num(values, nan=-1).astype(int)]
        columns[feature.name] = values
    return pd.DataFrame(columns)


def learn_domain(
    domain: Domain, data: Any, routes_missing: np.ndarray
) -> tuple[Domain, np.ndarray]:
    """What reference rows add to a domain (names, missing values, integers), and those rows."""
    frame = as_frame(data)
    rows = encode(domain, frame, routes_missing)
    if not len(rows):
        raise BornAgainError("The data has no rows.")
    if not domain.named and _has_names(frame):
        names = map(str, frame.columns)
        renamed = (replace(f, name=name) for f, name in zip(domain.features, names, strict=True))
        domain = Domain(tuple(renamed))
    gaps = np.isnan(rows)
    numeric = np.array([feature.kind == "numeric" for feature in domain.features])
    whole = ((rows == np.floor(rows)) | gaps).all(axis=0) & ~gaps.all(axis=0)
    domain = domain.changed(np.flatnonzero(gaps.any(axis=0)), missing=True)
    return domain.changed(np.flatnonzero(numeric & whole), kind="integer"), rows


def class_indices(labels: Any, classes: tuple[Label, ...]) -> np.ndarray:
    """Each label's position among the classes, however a file spells it, or -1."""

    def spelling(label: Any) -> str:
        text = str(label).strip().lower()
        return text.removesuffix(".0") if isinstance(label, float) else text

    exact = {label: index for index, label in enumerate(classes)}
    spelled = {spelling(label): index for index, label in enumerate(classes)}
    positions, seen = pd.factorize(pd.Series(labels))
    found = [exact.get(label, spelled.get(spelling(label), -1)) for label in seen.tolist()]
    return np.array([*found, -1])[positions]


def as_frame(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "to_pandas"):
        return pd.DataFrame(data.to_pandas())
    if isinstance(data, Mapping | pd.Series):
        one_row = all(np.ndim(value) == 0 for _, value in data.items())
        return _table([dict(data)] if one_row else data)
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        return _table(data)
    if sparse.issparse(data):
        data = data.toarray()
    array = np.asarray(data, dtype=None if hasattr(data, "__array__") else object)
    if array.ndim != 2:
        raise BornAgainError(
            "The rows must be a DataFrame or a 2D array, with every row of one length. "
            "Write a single row as [row]."
        )
    return pd.DataFrame(array, copy=False)


def _table(data: Any) -> pd.DataFrame:
    try:
        return pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise BornAgainError(f"The rows do not form a table: {error}") from None


def _has_names(frame: pd.DataFrame) -> bool:
    return any(isinstance(column, str) for column in frame.columns)


def _as_model_spells(domain: Domain, names: list[str]) -> list[str]:
    """LightGBM stores each space in a column's name as an underscore."""
    known = set(domain.names)
    absent = known - set(names)
    return [
        name.replace(" ", "_") if name not in known and name.replace(" ", "_") in absent else name
        for name in names
    ]


def require_columns(frame: pd.DataFrame, names: list[str]) -> None:
    if absent := [name for name in names if name not in frame.columns]:
        raise BornAgainError(
            f"The table has no column {list_some(absent)}. "
            f"Its columns are {list_some(frame.columns, 30)}."
        )


def _columns_in_order(domain: Domain, frame: pd.DataFrame) -> pd.DataFrame:
    names = pd.Index(_as_model_spells(domain, list(map(str, frame.columns))))
    if set(domain.names) <= set(names) or (domain.named and _has_names(frame)):
        if absent := [name for name in domain.names if name not in names]:
            raise BornAgainError(
                f"The data has no column {list_some(absent)}. Its columns are {list_some(names)}."
            )
        if repeated := sorted(set(names[names.duplicated()]) & set(domain.names)):
            raise BornAgainError(
                f"The data has more than one column named {list_some(repeated)}. Rename one."
            )
        return frame.iloc[:, names.get_indexer_for(pd.Index(domain.names))]
    if frame.shape[1] != len(domain):
        raise BornAgainError(
            f"The model has {len(domain)} features, but the data has {frame.shape[1]} columns. "
            "Without names to match, give just the features, in the model's order."
        )
    return frame


def _numbers(feature: Feature, column: pd.Series) -> np.ndarray:
    try:
        if column.dtype.kind in "cmM":
            raise TypeError(f"its type is {column.dtype}")
        # Not pd.to_numeric, which can be one float off when it parses text.
        values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (ValueError, TypeError, OverflowError) as error:
        raise BornAgainError(f"{feature.name!r} must hold numbers, but {error}.") from None
    if np.isinf(values).any():
        row = np.isinf(values).argmax() + 1
        raise BornAgainError(f"{feature.name!r} is infinite in row {row}. Give a finite number.")
    return values


def _codes(feature: Feature, column: pd.Series) -> np.ndarray:
    try:
        positions, seen = pd.factorize(column)
    except TypeError as error:
        raise BornAgainError(f"{feature.name!r} must hold categories, but {error}.") from None
    return np.array([*map(feature.code, seen), np.nan])[positions]
