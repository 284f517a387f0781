"""From a forest's final scores to the probabilities that its library gives."""

import numpy as np
from scipy import special

from bornagain.model.arithmetic import Arithmetic
from bornagain.model.curves import Output, through
from bornagain.runtime.errors import BornAgainError


def probabilities(totals: np.ndarray, arithmetic: Arithmetic, vote: str) -> np.ndarray:
    """`totals` (rows, classes) are from `Forest.evaluate`, without any cut-off or bands."""
    if arithmetic.output is not None:
        return _of_two_classes(totals[:, 1], arithmetic.output)
    if vote == "hard":
        return totals / totals.sum(axis=1, keepdims=True)
    if vote == "soft" or arithmetic.softmax:
        return totals
    match arithmetic.link:
        case "softmax":
            return special.softmax(totals, axis=1)
        case "adaboost":
            return special.softmax(totals / max(1, totals.shape[1] - 1), axis=1)
        case "logistic":
            return special.expit(totals)
    raise BornAgainError(
        "This model's probabilities cannot be reproduced. Either its objective gives only scores, "
        "as binary:hinge and binary:logitraw do, or the forest was saved by an earlier release. "
        "Use predict, or load the forest from the model again."
    )


def _of_two_classes(scores: np.ndarray, output: Output) -> np.ndarray:
    if output.regression:
        raise BornAgainError(
            "A regressor has no probabilities. Use predict for its bands, or the model's own "
            "predict for its values."
        )
    second = through(output.curves, scores)
    mirrored = bool(output.curves) and output.curves[-1].shape == "softmax"
    return np.column_stack([through(output.curves, -scores) if mirrored else 1 - second, second])
