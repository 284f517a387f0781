"""Which columns a feature selector keeps, worked out from what it stores."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.readers.limits import SizeCounter
from bornagain.readers.stored.records import Record, as_record
from bornagain.readers.xgboost import booster_document
from bornagain.runtime.errors import BornAgainError

_UNIVARIATE = {
    "SelectKBest": ("k_best", "k"),
    "SelectPercentile": ("percentile", "percentile"),
    "SelectFpr": ("fpr", "alpha"),
    "SelectFdr": ("fdr", "alpha"),
    "SelectFwe": ("fwe", "alpha"),
}
_MODELS_WITH_MISSING = (
    *("DecisionTree", "ExtraTree", "RandomForest", "Bagging", "HistGradient"),
    *("XGB", "LGBM", "CatBoost"),
)
SELECTORS = (
    *_UNIVARIATE,
    "GenericUnivariateSelect",
    *("VarianceThreshold", "SelectFromModel", "RFE", "RFECV", "SequentialFeatureSelector"),
)


def kept_columns(selector: Record, n_columns: int) -> np.ndarray:
    """For each column, whether it is kept."""
    if selector.has("support_"):
        kept = selector["support_"]
    elif selector.name == "VarianceThreshold":
        kept = selector["variances_"] > selector.number("threshold")
    elif selector.name == "SelectFromModel":
        kept = _important(selector, n_columns)
    elif selector.name == "GenericUnivariateSelect":
        kept = _by_test(selector, selector.text("mode"), selector["param"])
    else:
        mode, option = _UNIVARIATE[selector.name]
        kept = _by_test(selector, mode, selector[option])
    if kept.shape != (n_columns,) or kept.dtype != bool:
        raise ValueError("a selector does not decide on each column")
    return kept


def takes_missing(selector: Record) -> bool:
    """A selector that wraps a model takes missing values if that model does."""
    if selector.has("estimator"):
        name = selector.part("estimator").name
        return name.startswith(_MODELS_WITH_MISSING) or selector.part("estimator").has("steps")
    return selector.name == "VarianceThreshold"


def _by_test(selector: Record, mode: str, limit: Any) -> np.ndarray:
    if mode in ("k_best", "percentile"):
        scores = selector["scores_"]
        scores = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
        scores = np.where(np.isnan(scores), np.finfo(scores.dtype).min, scores)
        return _best(scores, limit) if mode == "k_best" else _top_share(scores, limit)
    p_values = selector["pvalues_"]
    if mode == "fdr":
        ordered, count = np.sort(p_values), len(p_values)
        passing = ordered[ordered <= float(limit) / count * np.arange(1, count + 1)]
        return p_values <= passing.max(initial=-1)
    return p_values < {"fpr": limit, "fwe": limit / len(p_values)}[mode]


def _best(scores: np.ndarray, count: int | str) -> np.ndarray:
    """Among equal scores, the later columns are kept."""
    rank = np.argsort(np.argsort(scores, kind="stable"))
    return rank >= (0 if count == "all" else len(scores) - int(count))


def _top_share(scores: np.ndarray, percent: float) -> np.ndarray:
    """Among scores that equal the threshold, the earlier columns are kept."""
    if percent in (0, 100):
        return np.full(len(scores), percent == 100)
    bar = np.percentile(scores, 100 - percent)
    kept = scores > bar
    kept[np.flatnonzero(scores == bar)[: int(len(scores) * percent / 100) - kept.sum()]] = True
    return kept


def _important(selector: Record, n_columns: int) -> np.ndarray:
    model = selector.part("estimator_")
    scores = importances(selector, model, n_columns)
    most = selector.get("max_features_" if selector.has("max_features_") else "max_features")
    rank = np.argsort(np.argsort(-scores, kind="stable"))
    bar = _bar(selector.get("threshold"), model, scores)
    return (rank < (n_columns if most is None else most)) & ~(scores < bar)


def _bar(threshold: Any, model: Record, scores: np.ndarray) -> Any:
    if threshold is None:
        threshold = 1e-5 if _is_lasso(model) else "mean"
    if not isinstance(threshold, str):
        return float(threshold)
    factor, _, average = threshold.rpartition("*")
    averages = {"mean": np.mean(scores), "median": np.median(scores)}
    return float(factor or 1) * averages[average.strip()]


def _is_lasso(model: Record) -> bool:
    if "Lasso" in model.name or model.get("penalty") == "l1":
        return True
    has_ratio = model.name.startswith("ElasticNet") or (
        model.name.startswith("LogisticRegression") and model.version >= (1, 8)
    )
    ratio = model.get("l1_ratio_" if model.name.endswith("CV") else "l1_ratio")
    return has_ratio and ratio is not None and bool(np.isclose(np.array(ratio, float), 1).all())


def importances(selector: Record, model: Record, n_columns: int) -> np.ndarray:
    getter = selector["importance_getter"]
    found = None
    if getter in ("auto", "coef_") and isinstance(model.get("coef_"), np.ndarray):
        found = model["coef_"]
    elif getter in ("auto", "feature_importances_"):
        found = _of_trees(model, n_columns)
    if found is None:
        raise _not_stored(model)
    return np.abs(found) if found.ndim == 1 else np.linalg.norm(found, selector["norm_order"], 0)


def with_width(selector: Record) -> Record:
    """A SelectFromModel with its number of columns, which it leaves to its model to store."""
    if selector.has("n_features_in_") or not selector.has("estimator_"):
        return selector
    model = selector.part("estimator_")
    width = model.get("n_features_in_") or model.get("_n_features")
    if model.kind.startswith("xgboost.XGB"):
        learner = booster_document(model.part("_Booster"))["learner"]
        width = int(learner["learner_model_param"]["num_feature"])
    if width is None:
        raise _not_stored(model)
    return replace(selector, state=selector.state | {"n_features_in_": width})


def _not_stored(model: Record) -> BornAgainError:
    return BornAgainError(
        f"The Pipeline's SelectFromModel takes importances from {model.title} in a way that "
        "cannot be worked out from a file. Give the fitted object in Python, or select with "
        "RFE, which stores its choice."
    )


def _of_trees(model: Record, n_columns: int) -> np.ndarray | None:
    if model.kind.startswith(("sklearn.RandomForest", "sklearn.ExtraTrees")):
        return _averaged([_shares(each) for each in _gains(model["estimators_"], n_columns)])
    if model.kind.startswith("sklearn.GradientBoosting"):
        return _averaged(_gains(model["estimators_"].ravel(), n_columns))
    if model.kind.startswith(("sklearn.DecisionTree", "sklearn.ExtraTree")):
        return _shares(sum(_gains([model], n_columns), np.zeros(n_columns)))
    if model.kind.startswith("lightgbm.LGBM") and model["importance_type"] == "split":
        return _lightgbm_splits(model.part("_Booster"), n_columns)
    if model.kind.startswith("xgboost.XGB") and model.get("importance_type") in (None, "gain"):
        return _xgboost_gains(model.part("_Booster"), n_columns)
    return None


def _gains(estimators: list[Record], n_columns: int) -> list[np.ndarray]:
    """For each tree that has a split, how much each column lowers the impurity."""
    gains, counter = [], SizeCounter(1)
    for estimator in estimators:
        table = as_record(estimator).part("tree_")["nodes"]
        counter.add(len(table) + n_columns // 16)
        weight = table["weighted_n_node_samples"]
        loss, splits = weight * table["impurity"], table[table["left_child"] >= 0]
        gain = (
            loss[table["left_child"] >= 0]
            - loss[splits["left_child"]]
            - loss[splits["right_child"]]
        )
        if len(splits):
            gains.append(_totals(splits["feature"], gain, n_columns) / weight[0])
    return gains


def _averaged(gains: list[np.ndarray]) -> np.ndarray | None:
    return _shares(np.mean(gains, axis=0)) if gains else None


def _shares(values: np.ndarray) -> np.ndarray:
    return values / values.sum() if values.sum() > 0 else values


def _totals(columns: np.ndarray, amounts: np.ndarray | float, n_columns: int) -> np.ndarray:
    totals = np.zeros(n_columns)
    np.add.at(totals, columns, amounts)
    return totals


def _lightgbm_splits(booster: Record, n_columns: int) -> np.ndarray:
    text = booster.text("_handle" if booster.has("_handle") else "handle")
    columns, gains = (
        np.array(" ".join(re.findall(rf"^{key}=(.*)", text, re.MULTILINE)).split(), float)
        for key in ("split_feature", "split_gain")
    )
    return _totals(columns[gains > 0].astype(int), 1, n_columns)


def _xgboost_gains(booster: Record, n_columns: int) -> np.ndarray | None:
    model = booster_document(booster)["learner"]["gradient_booster"].get("model", {})
    if not model.get("trees"):
        return None
    left, columns, gains = (
        np.concatenate([tree[key] for tree in model["trees"]])
        for key in ("left_children", "split_indices", "loss_changes")
    )
    totals, counts = (_totals(columns[left >= 0], by, n_columns) for by in (gains[left >= 0], 1))
    return _shares((totals / np.maximum(counts, 1)).astype(np.float32))
