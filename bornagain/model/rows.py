"""Users' rows to encoded rows (float64, one column per feature), and back."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from bornagain.model.dummies import gathered, learn_dummies, with_text_dummies
from bornagain.model.features import BY_POSITION, Domain, Feature, Label, list_some
from bornagain.model.hashed_categories import with_names
from bornagain.model.input_types import InputTypes
from bornagain.model.matching import has_names, match_columns
from bornagain.runtime.budget import checkpoint
from bornagain.runtime.errors import BornAgainError

_ROWS_AT_ONCE = 20_000
_ROUNDINGS = 8  # epsilons, a generous bound on what a few scalers lose


def encode(
    domain: Domain,
    data: Any,
    allow_missing: np.ndarray | None = None,
    only: Iterable[int] | None = None,
) -> np.ndarray:
    """Encode a DataFrame, a 2D array, a list of rows, or one row as a mapping or Series.

    Columns are matched by name where both sides have names, and by position otherwise.
    `allow_missing` says per feature whether NaN may occur; by default the domain does.

    With `only`, just the features at those positions are read, and the others are encoded as 0.
    A table with names then need not have the others.
    """
    wanted = list(range(len(domain))) if only is None else sorted(set(map(int, only)))
    frame = feature_columns(domain, data, wanted)
    _refuse_other_category_columns([domain.features[index] for index in wanted], frame)
    if domain.input_types.integers == "unknown":
        _refuse_large_integers(frame.iloc[:, [not domain.features[i].categories for i in wanted]])
    rows = np.zeros((len(frame), len(domain)))
    for position, index in enumerate(wanted):
        feature = domain.features[index]
        if rows.size > 10**6:  # smaller tables take no time to speak of
            checkpoint()
        convert = _codes if feature.kind == "categorical" else _numbers
        rows[:, index] = convert(feature, frame.iloc[:, position])
    allowed = domain.missing if allow_missing is None else allow_missing
    for index in np.flatnonzero(np.isnan(rows.max(axis=0, initial=0.0)) & ~allowed).tolist():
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
            blank = feature.blank if feature.missing_as else np.nan
            categories = np.array([*map(feature.decode, range(feature.n_codes)), blank], object)
            values = categories[np.nan_to_num(values, nan=-1).astype(int)]
            if feature.missing_as:  # pandas would take it for text, and make NaN of None
                values = pd.Series(values, dtype=object)
        columns[feature.name] = values
    return as_held(domain, pd.DataFrame(columns))


def with_empty_cells(domain: Domain, frame: pd.DataFrame) -> pd.DataFrame:
    """A file's table, with empty cells as None or NaN, whichever the model takes for missing."""
    wanted = [index for index, feature in enumerate(domain.features) if feature.missing_as]
    frame = frame.copy(deep=False)
    for index in wanted:
        try:
            (position,) = match_columns(domain, frame.columns, [index]).positions
        except BornAgainError:  # whatever needs that column will say so
            continue
        column = frame.iloc[:, position]
        if column.hasnans and (column.dtype == object or domain.features[index].blank is None):
            frame.isetitem(position, _with_blanks(column, domain.features[index].blank))
    return frame


def _with_blanks(column: pd.Series, blank: float | None) -> pd.Series:
    values = column.to_numpy(object, copy=True)
    values[column.isna().to_numpy()] = blank
    return pd.Series(values, column.index, dtype=object)


def as_held(domain: Domain, columns: pd.DataFrame) -> pd.DataFrame:
    """The features' columns, with pandas' category type wherever the model needs that."""
    columns = columns.copy(deep=False)
    for index, feature in enumerate(domain.features):
        column = columns.iloc[:, index]
        if feature.held_as == BY_POSITION:
            columns.isetitem(index, column.infer_objects().array)
        elif feature.held_as and not isinstance(column.dtype, pd.CategoricalDtype):
            dtype = None if feature.held_as == "category" else feature.held_as
            codes = np.nan_to_num(_codes(feature, column), nan=-1).astype(int)
            names = pd.Index(feature.values if feature.other_code in codes else feature.categories)
            names = names if dtype is None else names.astype(dtype)
            columns.isetitem(index, pd.Categorical.from_codes(codes, names))
    return columns


def learn_domain(
    domain: Domain, data: Any, routes_missing: np.ndarray
) -> tuple[Domain, np.ndarray]:
    """What reference rows add to a domain (names, missing values, integers), and those rows."""
    frame = feature_columns(domain, data)
    domain = with_text_dummies(domain, frame)
    rows = encode(domain, frame, routes_missing)
    if not len(rows):
        raise BornAgainError("The data has no rows.")
    if has_names(frame.columns):
        domain = domain.renamed(map(str, frame.columns))
    elif isinstance(data, pd.DataFrame) and not domain.named:
        labels = tuple(map(str, frame.columns))
        domain = replace(domain, input_types=replace(domain.input_types, labels=labels))
    if domain.input_types.dummies:
        domain = learn_dummies(domain, as_frame(data), frame, rows)
    for index, feature in enumerate(domain.features):
        if feature.has_unnamed or feature.hashed:
            values = frame.iloc[:, index].dropna().unique().tolist()
            domain = domain.changed([index], categories=with_names(feature.categories, values))
            rows[:, index] = _codes(domain.features[index], frame.iloc[:, index])
    gaps, fractions = np.zeros((2, len(domain)), bool)
    for start in range(0, len(rows), _ROWS_AT_ONCE):  # a copy of all rows may be too large
        part = rows[start : start + _ROWS_AT_ONCE]
        gaps |= np.isnan(part).any(axis=0)
        fractions |= (part > np.floor(part)).any(axis=0)
    numeric = np.array([feature.kind == "numeric" for feature in domain.features])
    whole = ~fractions & ~np.isnan(np.fmax.reduce(rows))
    domain = domain.changed(np.flatnonzero(gaps), missing=True)
    truths = [pd.api.types.infer_dtype(column) == "boolean" for _, column in frame.items()]
    domain = domain.changed(np.flatnonzero(numeric & truths), boolean=True)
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
        return _from_arrow(data)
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
    # Unless told, pandas takes objects for text, and makes NaN of None.
    return pd.DataFrame(array, dtype=object if array.dtype == object else None, copy=False)


def _from_arrow(data: Any) -> pd.DataFrame:
    """A table of polars or Arrow. Outside numbers, a model gets their null as None."""
    frame = pd.DataFrame(data.to_pandas())
    for position, (_, column) in enumerate(list(frame.items())):
        if column.dtype.kind == "O" and column.hasnans:
            frame.isetitem(position, _with_blanks(column, None))
    return frame


def _table(data: Any) -> pd.DataFrame:
    try:
        return pd.DataFrame(data)
    except (ValueError, TypeError) as error:
        raise BornAgainError(f"The rows do not form a table: {error}") from None


def require_columns(frame: pd.DataFrame, names: list[str]) -> None:
    if absent := [name for name in names if name not in frame.columns]:
        raise BornAgainError(
            f"The table has no column {list_some(absent)}. "
            f"Its columns are {list_some(frame.columns, 30)}."
        )


def feature_columns(domain: Domain, data: Any, only: list[int] | None = None) -> pd.DataFrame:
    """The columns of the features, or of `only` some, as the model's library would take them in."""
    _refuse_untyped(domain, data, only)
    frame = as_frame(_taken_in(domain.input_types, data))
    frame = gathered(domain, frame, only) if domain.input_types.dummies else frame
    positions = list(match_columns(domain, frame.columns, only).positions)
    return frame if positions == list(range(frame.shape[1])) else frame.iloc[:, positions]


def _refuse_untyped(domain: Domain, data: Any, only: list[int] | None) -> None:
    """A polars column of the type Null reaches a model as NaN, but beside text as None."""
    if isinstance(data, pd.DataFrame) or not hasattr(data, "collect_schema"):
        return
    for name, dtype in data.collect_schema().items():
        index = domain.find(name) if str(dtype) == "Null" else None
        is_read = index is not None and (only is None or index in only)
        if index is not None and is_read and domain.features[index].missing_as:
            raise BornAgainError(
                f"The column {name!r} is empty and has no type, so it may reach the model as None "
                "or as NaN, which the model tells apart. Cast it to the type that it was fitted on."
            )


def _taken_in(input_types: InputTypes, data: Any) -> Any:
    if sparse.issparse(data) and input_types.absent == "unknown":
        raise BornAgainError(
            "XGBoost and QuantileTransformer do not take what a sparse matrix leaves out for zero, "
            "and a sparse matrix cannot be followed through this Pipeline. Fit it on dense rows, "
            "and give those."
        )
    if sparse.issparse(data) and input_types.absent == "missing":
        stored = sparse.coo_array(data.tocsr())
        dense = np.full(stored.shape, np.nan)
        dense[stored.row, stored.col] = stored.data
        return dense
    if input_types.integers == "float32" and _is_integer_array(data):
        return data.astype(np.float32) if sparse.issparse(data) else np.array(data, np.float32)
    return data


def _is_integer_array(data: Any) -> bool:
    if isinstance(data, list):
        return all(isinstance(row, list | tuple) for row in data) and _is_integer_array(
            as_frame(data).infer_objects().to_numpy()
        )
    return (isinstance(data, np.ndarray) or sparse.issparse(data)) and data.dtype.kind in "iu"


def _refuse_other_category_columns(features: list[Feature], frame: pd.DataFrame) -> None:
    """LightGBM applies its lists of names to whichever columns have the category type."""
    extra, lacking = [], []
    for feature, dtype in zip(features, frame.dtypes, strict=True):
        if not isinstance(dtype, pd.CategoricalDtype):
            lacking += [feature.name] * (feature.held_as == "category")
        elif dtype.categories.dtype.kind in "iuf" and not feature.held_as:
            extra.append(feature.name)
    if extra and lacking:
        raise BornAgainError(
            f"{list_some(extra)} has pandas' category type, but the model was read as if "
            f"{list_some(lacking)} had it. Load the model with these rows: "
            "load_forest(model, data=rows)."
        )


def _refuse_large_integers(numbers: pd.DataFrame) -> None:
    if all(dtype.kind in "biu" for dtype in numbers.dtypes):
        values = numbers.to_numpy(np.float64, na_value=0)
        if (values != values.astype(np.float32)).any():
            raise BornAgainError(
                "LightGBM rounds an array of integers to float32, which changes some of these, "
                "and that cannot be followed through this Pipeline. Give the numbers as floats."
            )


def refuse_near_thresholds(
    domain: Domain, data: Any, feature: np.ndarray, threshold: np.ndarray
) -> None:
    """Refuse float32 rows so near one of some tests that a scaler could round them past it."""
    doubtful = set(feature.tolist()) - set(domain.input_types.narrow)
    offsets = {index: offset for index, offset in domain.input_types.scaled if index in doubtful}
    frame = feature_columns(domain, data, list(offsets)) if offsets else pd.DataFrame()
    for position, (index, offset) in enumerate(offsets.items()):
        values = frame.iloc[:, position].to_numpy()
        if values.dtype.kind != "f" or values.dtype.itemsize >= 8:
            continue
        if index in dict(domain.input_types.floors):
            raise BornAgainError(
                f"{domain.names[index]!r} is {values.dtype}, in which the model's Pipeline rounds "
                "its curve differently. Convert with such rows as data, or give float64 rows to "
                "both model and tree."
            )
        cuts, exact = np.sort(threshold[feature == index]), values.astype(np.float64)
        slack = _ROUNDINGS * float(np.finfo(values.dtype).eps) * (np.abs(exact) + offset)
        if (near := cuts.searchsorted(exact - slack) < cuts.searchsorted(exact + slack)).any():
            raise BornAgainError(
                f"{domain.names[index]!r} is {values.dtype}, and in row {near.argmax() + 1} it is "
                "so near a threshold that the model's scaler may round it to the other side. "
                "Convert with such rows as data, or give float64 rows to both model and tree."
            )


def _numbers(feature: Feature, column: pd.Series) -> np.ndarray:
    try:
        if column.dtype.kind in "cmM":
            raise TypeError(f"its type is {column.dtype}")
        # Not pd.to_numeric, which can be one float off when it parses text.
        values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (ValueError, TypeError, OverflowError) as error:
        raise BornAgainError(f"{feature.name!r} must hold numbers, but {error}.") from None
    if (opposite := _opposite_blanks(feature, column)).any():
        raise _other_blank(feature, opposite)
    if np.isinf(values).any():
        row = np.isinf(values).argmax() + 1
        raise BornAgainError(f"{feature.name!r} is infinite in row {row}. Give a finite number.")
    return values


def unseen_in(feature: Feature, column: pd.Series) -> np.ndarray:
    """Which values are categories that the model does not decide."""
    positions, seen = _distinct(feature, column)
    unseen = np.array([*(feature.find(each) is None for each in seen), False])[positions]
    return unseen | (_opposite_blanks(feature, column) & (feature.other_blank is None))


def _codes(feature: Feature, column: pd.Series) -> np.ndarray:
    positions, seen = _distinct(feature, column)
    codes = np.array([*map(feature.code, seen), np.nan])[positions]
    if (opposite := _opposite_blanks(feature, column)).any():
        if feature.other_blank is None:
            raise _other_blank(feature, opposite)
        codes[opposite] = feature.other_blank
    return codes


def _opposite_blanks(feature: Feature, column: pd.Series) -> np.ndarray:
    """Which cells are empty in the way that the model does not take for missing."""
    if feature.missing_as is None:
        return np.zeros(len(column), bool)
    empty = column.isna().to_numpy(bool, copy=True)
    is_none = np.array([value is None for value in column.array[empty]], bool)
    empty[empty] = is_none != (feature.missing_as == "none")
    return empty


def _other_blank(feature: Feature, opposite: np.ndarray) -> BornAgainError:
    found, wanted = ("NaN", "None") if feature.missing_as == "none" else ("None", "NaN")
    return BornAgainError(
        f"{feature.name!r} is {found} in row {opposite.argmax() + 1}, but the model's Pipeline "
        f"takes only {wanted} for a missing value there. Write {wanted}, or fill the value in."
    )


def _distinct(feature: Feature, column: pd.Series) -> tuple[np.ndarray, Any]:
    if feature.held_as == BY_POSITION and isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.codes.to_numpy(), range(len(column.cat.categories))
    try:
        return pd.factorize(column)
    except TypeError as error:
        raise BornAgainError(f"{feature.name!r} must hold categories, but {error}.") from None
