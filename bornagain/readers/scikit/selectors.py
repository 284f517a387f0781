"""Which columns a feature selector keeps, worked out from what it stores."""

from typing import Any

import numpy as np

from bornagain.readers.scikit.importances import importances
from bornagain.readers.stored.records import Record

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
    """One that wraps a model takes what that takes."""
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
    """Of equal scores, the later are kept."""
    rank = np.argsort(np.argsort(scores, kind="stable"))
    return rank >= (0 if count == "all" else len(scores) - int(count))


def _top_share(scores: np.ndarray, percent: float) -> np.ndarray:
    """Of scores on the bar, the earlier are kept."""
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
