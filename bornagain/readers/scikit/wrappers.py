"""scikit-learn's wrappers that change a model's decision: thresholds and calibration."""

import inspect
import math
from dataclasses import replace
from typing import Any

import numpy as np

from bornagain.model.arithmetic import Cutoff
from bornagain.model.curves import FLOAT32, FLOAT64, LOGISTIC, Curve, Curves, Output
from bornagain.model.forest import Forest
from bornagain.readers.cutoffs import one_output, with_cutoff
from bornagain.readers.stored.records import Record, as_record, plain, scalars
from bornagain.runtime.errors import BornAgainError

_FIXED, _CALIBRATED = "sklearn.FixedThresholdClassifier", "sklearn.CalibratedClassifierCV"
_MOST_KNOTS = 20_000
# A file holds only a metric's name. In these modules, `pos_label` is None or absent, or else 1.
_METRICS = ("sklearn.metrics.", "imblearn.metrics._classification")
_POSITIVE_IS_ONE = {
    *("f1_score", "fbeta_score", "precision_score", "recall_score", "jaccard_score"),
    *("average_precision_score", "precision_recall_fscore_support"),
    *("geometric_mean_score", "sensitivity_score", "specificity_score"),
    "sensitivity_specificity_support",
}
WRAPPERS = (_FIXED, "sklearn.TunedThresholdClassifierCV", _CALIBRATED)


def wrapped_model(wrapper: Record) -> Record:
    if wrapper.kind == _CALIBRATED:
        return _calibrated_part(wrapper).part("estimator")
    if wrapper.kind == _FIXED and not wrapper.has("estimator_"):  # it was given a fitted model
        return wrapper.part("estimator")
    wrapper.require_fitted("estimator_")
    return wrapper.part("estimator_")


def with_probabilities(forest: Forest, wrappers: list[Record]) -> Forest:
    """The forest with the probabilities of its wrappers, which come outermost first."""
    for wrapper in reversed(wrappers):
        if wrapper.kind == _CALIBRATED:
            output = _calibration(forest, wrapper)
            forest = replace(forest, arithmetic=replace(forest.arithmetic, output=output))
    return forest


def with_decision(forest: Forest, wrappers: list[Record]) -> Forest:
    """Only the outermost wrapper decides. It asks the others for probabilities alone."""
    if not wrappers:
        return forest
    if wrappers[0].kind == _CALIBRATED:  # a tie goes to the first class
        return with_cutoff(forest, Cutoff(own=True), math.nextafter(0.5, 1))
    return _thresholded(forest, wrappers[0])


def _thresholded(forest: Forest, wrapper: Record) -> Forest:
    one_output(forest, wrapper.title)
    margin = wrapper.text("response_method") == "decision_function"
    if margin and _margin(forest, wrapper) is None:
        raise BornAgainError(
            f"This {wrapper.title} asks for a decision_function, which is missing."
        )
    if wrapper.kind == _FIXED:
        key, positive = "threshold", wrapper.get("pos_label")
    else:
        key, positive = "best_threshold_", _tuned_positive(wrapper)
    of_first = positive is not None and scalars([positive])[0] == forest.scored[0]
    threshold = (0.0 if margin else 0.5) if wrapper[key] == "auto" else wrapper.number(key)
    if not math.isfinite(threshold):
        raise BornAgainError(f"This {wrapper.title} has the threshold {threshold}. Fit it again.")
    cutoff = Cutoff(threshold, own=True, of_first=of_first, margin=margin)
    # NumPy rounds a Python number to the probabilities' type, but not a number of its own.
    return with_cutoff(forest, cutoff, None if type(wrapper.state[key]) is float else threshold)


def _tuned_positive(wrapper: Record) -> Any:
    """The scorer's `pos_label`, even if that is None, or else the default of its metric."""
    scorer = wrapper.part("_curve_scorer")
    if "pos_label" in scorer["_kwargs"]:
        return plain(scorer["_kwargs"]["pos_label"])
    metric = scorer.state["_score_func"]
    if not isinstance(metric, Record):
        parameter = inspect.signature(metric).parameters.get("pos_label")
        return None if parameter is None else parameter.default
    if metric.kind == "functools.partial" and isinstance(metric.state, tuple):
        metric, _, keywords, _ = metric.state
        if "pos_label" in (keywords or {}):
            return plain(keywords["pos_label"])
    if metric.module.startswith(_METRICS) and metric.args is None:
        return 1 if metric.name in _POSITIVE_IS_ONE else None
    raise BornAgainError(
        f"This {wrapper.title} has a scorer of its own, {metric.title}, and the file does not say "
        "which class that takes for positive. Give the fitted object, or give make_scorer a "
        "pos_label. Or save model.estimator_, and load it with "
        f"threshold={wrapper.number('best_threshold_')!r} and that class as positive."
    )


def _margin(forest: Forest, wrapper: Record) -> Curves | None:
    margin = one_output(forest, wrapper.title).margin
    if margin == () and forest.arithmetic.divisor != 1:
        raise BornAgainError(
            f"This {wrapper.title} takes the raw score of LightGBM's boosting_type='rf', which "
            "cannot be reproduced. Train with 'gbdt', or use a RandomForestClassifier."
        )
    return margin


def _calibrated_part(wrapper: Record) -> Record:
    wrapper.require_fitted("calibrated_classifiers_")
    if len(parts := wrapper["calibrated_classifiers_"]) != 1:
        raise BornAgainError(
            f"This {wrapper.title} averages {len(parts)} models, each with its own calibrator, so "
            "its decision is not a step of one score. Fit it with ensemble=False, or calibrate a "
            "FrozenEstimator."
        )
    return as_record(parts[0])


def _calibration(forest: Forest, wrapper: Record) -> Output:
    part, before = _calibrated_part(wrapper), one_output(forest, wrapper.title).curves
    # Before version 1.10, a calibrator took the model's `decision_function` if it had one.
    if wrapper.version < (1, 10):
        before = before if (margin := _margin(forest, wrapper)) is None else margin
    elif part.text("method") == "sigmoid":
        before = (*before, Curve("logit"))
    if tuple(scalars(wrapper["classes_"])) != forest.scored:
        raise BornAgainError(
            f"This {wrapper.title} has other classes than its model. Fit both on the same labels."
        )
    calibrator = as_record(part["calibrators"][0])
    if calibrator.kind == "sklearn._SigmoidCalibration":
        line = Curve("linear", (-calibrator.number("a_"), -calibrator.number("b_")))
        after: Curves = (FLOAT64, line, LOGISTIC)
    elif calibrator.kind == "sklearn.IsotonicRegression":
        after = _isotonic(calibrator)
    else:
        raise BornAgainError(
            f"This {wrapper.title} has the method {part.text('method')[:40]!r}, which cannot be "
            "converted. Fit it with method='sigmoid' or 'isotonic'."
        )
    if not all(math.isfinite(x) for curve in after for x in (*curve.numbers, *curve.heights)):
        raise BornAgainError(f"This {wrapper.title} has a calibrator of NaN. Fit it again.")
    return Output((*before, *after), calibrated=True)


def _isotonic(calibrator: Record) -> Curves:
    knots, heights = calibrator.numbers("X_thresholds_"), calibrator.numbers("y_thresholds_")
    rises = (np.diff(knots) > 0).all() and (np.diff(heights) >= 0).all()
    if not (rises and knots.ndim == 1 and 0 < len(knots) == len(heights) <= _MOST_KNOTS):
        raise ValueError("the calibrator's knots do not rise, or are too many")
    curve = Curve("isotonic", tuple(knots.tolist()), tuple(heights.tolist()))
    return (FLOAT32 if calibrator["X_thresholds_"].dtype == np.float32 else FLOAT64, curve, FLOAT64)
