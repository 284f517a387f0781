"""Ask a fitted object in memory for its own predictions. Nothing from a file ever comes here."""

import sys
import textwrap
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from bornagain.model.arithmetic import Cutoff
from bornagain.model.dummies import spread
from bornagain.model.features import Domain, Label, label_array
from bornagain.model.rows import as_frame, as_held
from bornagain.readers.cutoffs import cut_classes

_QUOTED = 160  # characters of a library's message


class PredictError(Exception):
    """The model's own `predict` failed. The message says how, as a clause."""


@dataclass(frozen=True, eq=False)
class CutModel:
    """A model whose own probability or prediction is cut into `classes`."""

    model: Any
    cutoff: Cutoff
    classes: tuple[Label, ...]

    @property
    def feature_names_in_(self) -> Any:
        return getattr(self.model, "feature_names_in_", None)

    def predict(self, rows: Any) -> np.ndarray:
        if (values := _booster_output(self.model, rows)) is None:
            ask = self.model.predict if self.cutoff.regression else self.model.predict_proba
            values = ask(rows)
        return label_array(self.classes)[cut_classes(values, self.cutoff)]


def own_predictions(model: Any, rows: Any) -> np.ndarray:
    """The model's class for each row."""
    import joblib  # imported here, so that reading a file imports none of a model's libraries

    try:
        # On one thread, as more would add the trees up in an order that varies.
        with warnings.catch_warnings(action="ignore"), joblib.parallel_config("sequential"):
            predicted = _predict(model, rows)
    except Exception as error:  # each library has its own errors for rows that it refuses
        message = textwrap.shorten(str(error), _QUOTED, placeholder=" …").rstrip(".")
        cause = f"{type(error).__name__}: {message}" if message else type(error).__name__
        raise PredictError(f"the model's predict failed with {cause}") from error
    predicted = np.asarray(predicted)
    # XGBClassifier gives a 0/1 column per class if it has multi:softprob and two classes.
    return predicted.argmax(axis=1) if predicted.shape[1:] == (2,) else predicted.reshape(-1)


def made_up_predictions(model: Any, domain: Domain, table: pd.DataFrame) -> np.ndarray:
    """As `own_predictions`, for a table of ours whose types the model may never have met.

    An encoder that was fitted on numbered categories beside text takes them only as objects.
    """
    try:
        return own_predictions(model, table)
    except PredictError:
        titles = domain.names if domain.named else range(len(domain))
        numbered = [
            title
            for title, feature in zip(titles, domain.features, strict=True)
            if feature.categories and feature.holds_numbers and not feature.held_as
        ]
        if numbered := [title for title in numbered if title in table]:
            with suppress(PredictError):
                return own_predictions(model, table.astype(dict.fromkeys(numbered, object)))
        if not domain.named and table.dtypes.nunique() == 1:  # it was fitted on an array
            with suppress(PredictError):
                return own_predictions(model, table.to_numpy(copy=True))
        raise


def asking(
    model: Any, domain: Domain, data: Any, columns: pd.DataFrame
) -> Callable[[slice], np.ndarray]:
    """A function that gives the model's classes for some rows of `data`.

    `domain` is the model's own, and `columns` are the features' columns of `data`. The model gets
    the rows as they were given. Only if it refuses those, as LightGBM does text where it was fitted
    on pandas' category type, does it get them in the form that it was fitted on.
    """
    given = _as_given(model, domain, data)

    def ask(part: slice) -> np.ndarray:
        some = columns.iloc[part]
        try:
            if given is None:
                return own_predictions(model, as_fitted(model, domain, some))
            is_frame = isinstance(given, pd.DataFrame)
            return own_predictions(model, given.iloc[part] if is_frame else given[part])
        except PredictError as error:
            try:
                return own_predictions(model, as_fitted(model, domain, with_types(domain, some)))
            except PredictError:
                raise error from None

    return ask


def _as_given(model: Any, domain: Domain, data: Any) -> Any:
    """The rows untouched, but for a table's spare columns and their order.

    None if they lack the model's columns, as when they have categories where it takes dummies.
    """
    names = getattr(model, "feature_names_in_", None)
    names = list(domain.input_types.spread_names or domain.names) if names is None else list(names)
    is_list = isinstance(data, list) and all(isinstance(row, list | tuple) for row in data)
    if is_list or sparse.issparse(data) or isinstance(data, np.ndarray):
        width = len(data[0]) if is_list else data.shape[1]
        return None if width != len(names) else data.tocsr() if sparse.issparse(data) else data
    table = data if type(data).__module__.startswith("polars") else as_frame(data)
    titles = {str(title).replace(" ", "_"): title for title in table.columns}  # as LightGBM does
    titles |= {str(title): title for title in table.columns}
    if not domain.named or not all(str(name) in titles for name in names):
        return None
    return table[[titles[str(name)] for name in names]]


def with_types(domain: Domain, columns: pd.DataFrame) -> pd.DataFrame:
    """As `infer_objects`, but a category's None stays None, which a model may tell from NaN."""
    typed = columns.infer_objects()
    for index, feature in enumerate(domain.features):
        column = columns.iloc[:, index] if feature.categories else None
        if column is not None and column.dtype == object and any(v is None for v in column):
            typed.isetitem(index, column)
    return typed


def as_fitted(model: Any, domain: Domain, columns: pd.DataFrame) -> pd.DataFrame:
    """The features' columns, in order, in the form that the model was fitted on."""
    columns = as_held(domain, columns)
    if not domain.named:
        return columns.set_axis(range(len(domain)), axis=1)
    columns = columns.set_axis(list(domain.names), axis=1)
    columns = spread(domain, columns) if domain.input_types.dummies else columns
    names = getattr(model, "feature_names_in_", None)
    # A Pipeline may drop some of its columns, which are then no features.
    return columns if names is None else columns.reindex(columns=list(names), fill_value=0)


def _predict(model: Any, rows: Any) -> Any:
    output = _booster_output(model, rows)
    return model.predict(rows) if output is None else _classes(output)


def _booster_output(model: Any, rows: Any) -> np.ndarray | None:
    xgboost, lightgbm = sys.modules.get("xgboost"), sys.modules.get("lightgbm")
    if xgboost and isinstance(model, xgboost.Booster):
        return model.predict(xgboost.DMatrix(rows, enable_categorical=True))
    if lightgbm and isinstance(model, lightgbm.Booster):
        return np.asarray(model.predict(rows))
    return None


def _classes(output: np.ndarray) -> np.ndarray:
    """A Booster gives a probability for each class, one for the second, or the class itself."""
    if output.ndim == 2:
        return output.argmax(axis=1)
    is_class = (output == np.round(output)).all() and (output >= 0).all()
    return output.astype(int) if is_class else (output > 0.5).astype(int)
