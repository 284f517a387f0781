"""Ask a fitted object in memory for its own predictions. Nothing from a file ever comes here."""

import sys
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.arithmetic import Cutoff
from bornagain.model.dummies import spread
from bornagain.model.features import Domain, Label, label_array
from bornagain.model.rows import as_held
from bornagain.readers.cutoffs import reached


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
        values = np.asarray(values)
        return label_array(self.classes)[
            reached(values.reshape(len(values), -1)[:, -1], self.cutoff)
        ]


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
    columns = spread(domain, columns) if domain.intake.dummies else columns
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
