"""Ask a fitted object in memory for its own predictions. Nothing from a file ever comes here."""

import sys
import warnings
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.features import Domain
from bornagain.model.rows import as_held


def own_predictions(model: Any, rows: Any) -> np.ndarray | None:
    """The model's class for each row, or None if it does not take these rows."""
    import joblib  # not above, as reading a file imports none of a model's libraries

    try:
        # On one thread, as more would add the trees up in an order that varies.
        with warnings.catch_warnings(action="ignore"), joblib.parallel_config("sequential"):
            predicted = _predict(model, rows)
    except Exception:  # each library has its own errors for rows that it refuses
        return None
    predicted = np.asarray(predicted)
    # XGBClassifier gives a 0/1 column per class if it has multi:softprob and two classes.
    return predicted.argmax(axis=1) if predicted.shape[1:] == (2,) else predicted.reshape(-1)


def as_fitted(model: Any, domain: Domain, columns: pd.DataFrame) -> pd.DataFrame:
    """The features' columns, in order, in the form that the model was fitted on."""
    columns = as_held(domain, columns)
    if not domain.named:
        return columns.set_axis(range(len(domain)), axis=1)
    columns = columns.set_axis(list(domain.names), axis=1)
    names = getattr(model, "feature_names_in_", None)
    # A Pipeline may drop some of its columns, which are then no features.
    return columns if names is None else columns.reindex(columns=list(names), fill_value=0)


def _predict(model: Any, rows: Any) -> Any:
    xgboost, lightgbm = sys.modules.get("xgboost"), sys.modules.get("lightgbm")
    if xgboost and isinstance(model, xgboost.Booster):
        return _classes(model.predict(xgboost.DMatrix(rows, enable_categorical=True)))
    if lightgbm and isinstance(model, lightgbm.Booster):
        return _classes(model.predict(rows))
    return model.predict(rows)


def _classes(output: np.ndarray) -> np.ndarray:
    """A Booster gives a probability for each class, one for the second, or the class itself."""
    if output.ndim == 2:
        return output.argmax(axis=1)
    is_class = (output == np.round(output)).all() and (output >= 0).all()
    return output.astype(int) if is_class else (output > 0.5).astype(int)
