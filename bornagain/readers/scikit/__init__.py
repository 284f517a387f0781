"""Fitted objects with scikit-learn's interface, in memory or as the records of a file.

Nothing here imports scikit-learn, XGBoost, LightGBM or CatBoost, or asks them to predict.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.model.forest import Forest
from bornagain.readers import catboost, lightgbm, xgboost
from bornagain.readers.ensemble import Ensemble
from bornagain.readers.limits import within_limit
from bornagain.readers.scikit import boosting, forests, regressors
from bornagain.readers.scikit.categories import read_codings
from bornagain.readers.scikit.gaps import with_trained_gaps
from bornagain.readers.scikit.preprocessing import PIPELINES, pipeline_steps, read_preprocessing
from bornagain.readers.scikit.voting import read_voting
from bornagain.readers.scikit.wrappers import (
    WRAPPERS,
    with_decision,
    with_probabilities,
    wrapped_model,
)
from bornagain.readers.stored.records import Record, as_record, plain
from bornagain.runtime.errors import BornAgainError

_READERS: dict[str, Callable[[Record], Ensemble]] = {
    "sklearn.RandomForestClassifier": forests.read_forest,
    "sklearn.ExtraTreesClassifier": forests.read_forest,
    "sklearn.DecisionTreeClassifier": forests.read_single_tree,
    "sklearn.ExtraTreeClassifier": forests.read_single_tree,
    "sklearn.BaggingClassifier": forests.read_bagging,
    "sklearn.AdaBoostClassifier": boosting.read_adaboost,
    "sklearn.GradientBoostingClassifier": boosting.read_gradient_boosting,
    "sklearn.HistGradientBoostingClassifier": boosting.read_histogram_boosting,
    "sklearn.RandomForestRegressor": regressors.read_averaging,
    "sklearn.ExtraTreesRegressor": regressors.read_averaging,
    "sklearn.DecisionTreeRegressor": regressors.read_averaging,
    "sklearn.ExtraTreeRegressor": regressors.read_averaging,
    "sklearn.BaggingRegressor": regressors.read_averaging,
    "sklearn.GradientBoostingRegressor": boosting.read_gradient_boosting,
    "sklearn.HistGradientBoostingRegressor": boosting.read_histogram_boosting,
    "imblearn.BalancedRandomForestClassifier": forests.read_forest,
    "imblearn.BalancedBaggingClassifier": forests.read_bagging,
    "imblearn.RUSBoostClassifier": boosting.read_adaboost,
    "xgboost.XGBRegressor": xgboost.read_xgboost_regressor,
    "xgboost.XGBRFRegressor": xgboost.read_xgboost_regressor,
    "lightgbm.LGBMRegressor": lightgbm.read_lightgbm_regressor,
    "xgboost.XGBClassifier": xgboost.read_xgboost_classifier,
    "xgboost.XGBRFClassifier": xgboost.read_xgboost_classifier,
    "xgboost.Booster": xgboost.read_xgboost_booster,
    "lightgbm.LGBMClassifier": lightgbm.read_lightgbm_classifier,
    "lightgbm.Booster": lightgbm.read_lightgbm_booster,
    "catboost.CatBoostClassifier": catboost.read_catboost_model,
    "catboost.CatBoostRegressor": catboost.read_catboost_model,
}
_SEARCHES = {
    f"sklearn.{halving}{name}SearchCV"
    for halving, name in (
        ("", "Grid"),
        ("", "Randomized"),
        ("Halving", "Grid"),
        ("Halving", "Random"),
    )
}
_SUPPORTED = (
    "Give a RandomForest, ExtraTrees, DecisionTree, Bagging, AdaBoost, GradientBoosting, "
    "HistGradientBoosting, XGBoost, LightGBM or CatBoost classifier, alone or in a Pipeline."
)


def read_estimator(model: Any, types: Mapping[str, np.dtype] | None = None) -> Forest:
    """The forest of a fitted model in memory."""
    try:
        with np.errstate(all="ignore"):
            return read_object(model, types)
    except (KeyError, TypeError, AttributeError) as error:
        raise BornAgainError(
            f"This {type(model).__name__} is not as its fit method left it "
            f"({type(error).__name__}: {error}). Fit it again."
        ) from error


def read_object(value: Any, types: Mapping[str, np.dtype] | None = None) -> Forest:
    """`types` are the number types of the features that do not come as float64."""
    return with_decision(*_read_wrapped(as_record(plain(value)), [], types or {}))


def _read_wrapped(
    model: Record, before: list[Any], types: Mapping[str, np.dtype], may_vote: bool = True
) -> tuple[Forest, list[Record]]:
    """A model's probabilities behind the steps `before`, and the wrappers that decide by them."""
    steps, wrappers, model = _unwrap(model)
    steps = before + steps
    if model.kind != "sklearn.VotingClassifier":
        forest = _read_plain(model, steps, types)
    elif may_vote:
        forest = read_voting(model, lambda part: _read_wrapped(part, steps, types, False)[0])
    else:
        raise BornAgainError("A VotingClassifier is inside another. List its models in the outer.")
    return with_probabilities(forest, wrappers), wrappers


def _read_plain(model: Record, steps: list[Any], types: Mapping[str, np.dtype]) -> Forest:
    model = forests.as_unbalanced(model) if model.kind in forests.BALANCED else model
    if model.kind not in _READERS:
        raise _unsupported(model)
    if model.module.startswith(("sklearn", "imblearn")) and model.version < (1, 2):
        raise BornAgainError(
            f"This model is from scikit-learn {model.text('_sklearn_version')[:20]}. "
            "Train it again with version 1.2 or later."
        )
    ensemble = _READERS[model.kind](model)
    if model.module.startswith(("sklearn", "imblearn")):
        ensemble = replace(ensemble, forest=with_trained_gaps(ensemble.forest, model))
    if codings := read_codings(model):
        ensemble = replace(ensemble, codings=codings)
    preprocessing = read_preprocessing(steps, types)
    return ensemble.alone() if preprocessing is None else ensemble.behind(*preprocessing)


def _unwrap(model: Record) -> tuple[list[Any], list[Record], Record]:
    """The steps in front of the model that predicts, its wrappers, and that model."""
    steps: list[Any] = []
    wrappers: list[Record] = []
    for _ in range(100):
        if model.kind in _SEARCHES:
            if not model["refit"]:
                raise BornAgainError(
                    f"This {model.title} has refit=False, so it kept no model. Use refit=True."
                )
            model.require_fitted("best_estimator_")
            model = model.part("best_estimator_")
        elif model.kind in WRAPPERS:
            wrappers.append(model)
            model = wrapped_model(model)
        elif model.kind == "sklearn.FrozenEstimator":
            model = model.part("estimator")
        elif model.kind in ("sklearn.RFE", "sklearn.RFECV"):  # it selects, and then predicts
            model.require_fitted("estimator_")
            steps.append(model)
            model = model.part("estimator_")
        elif model.kind in PIPELINES:
            steps += pipeline_steps(model)
            within_limit(len(steps), "preprocessing steps over all columns")
            model = as_record(steps.pop())
        else:
            return steps, wrappers, model
    raise BornAgainError("The model is wrapped in itself. Save it again.")


def _unsupported(model: Record) -> BornAgainError:
    if model.kind == "bornagain._unpickle":
        return BornAgainError(
            "This is a pickle of a bornagain object, which only Python's own pickle can open. "
            "Give the model that it was made from, or a tree saved as .json."
        )
    if model.name.startswith("Stacking"):
        return BornAgainError(
            f"{model.title} puts a learner on top of its models, so its decision is not a step of "
            "one score. Convert each of its estimators_ on its own, or let them vote softly."
        )
    if model.name.endswith("Regressor") and not model.name.startswith("MultiOutput"):
        return BornAgainError(
            f"The regressor {model.title} cannot be converted. Give a RandomForest, ExtraTrees, "
            "DecisionTree, Bagging, GradientBoosting, HistGradientBoosting, XGBoost, LightGBM or "
            "CatBoost regressor."
        )
    if model.name.startswith(("MultiOutput", "ClassifierChain")):
        return BornAgainError(
            f"{model.title} is multi-output. Convert each of its estimators_ on its own."
        )
    if model.kind in ("builtins.dict", "builtins.list", "builtins.tuple"):
        return BornAgainError(
            f"This is a {model.name}, not a model. Give the model alone, or a Pipeline that "
            "holds it and its preprocessing."
        )
    return BornAgainError(f"{model.title} cannot be converted. {_SUPPORTED}")
