"""The quantity that SHAP values add up to: the last one that is still a sum over a model's trees.

What comes after it, such as a logistic curve, a calibrator or a cut-off, is no such sum.
"""

from typing import Literal, NamedTuple

import numpy as np

from bornagain.model.curves import Output
from bornagain.model.forest import Forest

Scale = Literal[
    "probability",
    "votes",
    "log-odds",
    "decision function",
    "softmax",
    "margin",
    "score",
    "prediction",
    "logarithm",
    "square root",
]

_CALIBRATOR_CURVES = 3  # the last ones of a calibrated model's `Output`


class Quantity(NamedTuple):
    """For each class of `Forest.scored`, `start` plus the `scores` of a row's leaves.

    A regressor's is in the second column.
    """

    scale: Scale
    scores: np.ndarray  # (nodes, classes), with zeros except at leaves
    start: np.ndarray  # (classes,)


def additive_quantity(forest: Forest) -> Quantity:
    arithmetic, output = forest.arithmetic, forest.arithmetic.output
    divisor = forest.n_trees if forest.vote == "hard" else arithmetic.divisor
    scores = np.concatenate([member.scores for member in forest.members], dtype=np.float64)
    scores[forest.flat.feature >= 0] = 0.0
    scores /= divisor
    start = np.array(arithmetic.base or [0.0] * len(forest.scored)) / divisor
    if voters := arithmetic.voters:
        weights = np.repeat([v.weight / v.divisor for v in voters], [v.n_trees for v in voters])
        scores *= np.repeat(weights, np.diff(forest.flat.roots, append=len(scores)))[:, None]
    if forest.vote != "boosted":
        return Quantity("votes" if forest.vote == "hard" else "probability", scores, start)
    signs = np.array([-1.0, 1.0])
    if output is not None:
        scale, slope, offset = _linear_part(output)
        return Quantity(
            scale, np.outer(slope * scores[:, 1], signs), (slope * start[1] + offset) * signs
        )
    if arithmetic.link == "logistic":  # each class against the rest
        return Quantity("log-odds", scores, start)
    is_softmax = arithmetic.softmax or arithmetic.link == "softmax"
    if len(forest.scored) != 2:
        return Quantity("softmax" if is_softmax else "score", scores, start)
    scale = "log-odds" if is_softmax or arithmetic.link == "adaboost" else "margin"
    return Quantity(scale, np.outer(scores @ signs, signs), (start @ signs) * signs)


def _linear_part(output: Output) -> tuple[Scale, float, float]:
    """What a boosted model's score is after its linear curves, and their slope and offset."""
    slope, offset = 1.0, 0.0
    for curve in output.curves[:-_CALIBRATOR_CURVES] if output.calibrated else output.curves:
        match curve.shape:
            case "float32" | "float64":
                pass
            case "linear":
                slope, offset = (
                    curve.numbers[0] * slope,
                    curve.numbers[0] * offset + curve.numbers[1],
                )
            case "logistic":
                return "log-odds", slope, offset
            case "softmax":
                return "log-odds", 2 * slope, 2 * offset
            case "exp" | "numpy exp":
                return "logarithm", slope, offset
            case "square":
                return "square root", slope, offset
            case _:
                break
    return "prediction" if output.regression else "decision function", slope, offset
