"""What a library does to a forest's summed score, to make it a probability or a prediction.

Each curve repeats the library's own operations, in its number type and with its exponential, since
a cut-off is only as exact as the last bit of what it is compared with.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from bornagain.runtime.jit import kernel

Shape = Literal[
    "linear",
    "float32",
    "float64",
    "exp",
    "numpy exp",
    "logistic",
    "logit",
    "softmax",
    "square",
    "isotonic",
]


@dataclass(frozen=True)
class Curve:
    """One monotone function. "linear" has a slope and an offset, and "isotonic" has knots."""

    shape: Shape
    numbers: tuple[float, ...] = ()
    heights: tuple[float, ...] = ()

    def __call__(self, x: np.ndarray) -> np.ndarray:
        match self.shape:
            case "linear":
                return self.numbers[0] * x + self.numbers[1]
            case "float32" | "float64":
                return x.astype(self.shape)
            case "exp":
                return _exp(x)
            case "numpy exp":
                return np.exp(x)
            case "logistic":
                return 1 / (1 + _exp(-x))
            case "logit":  # of a probability that is first kept away from 0 and 1
                least = np.finfo(x.dtype).eps
                return special.logit(np.clip(x, least, 1 - least))
            case "softmax":  # of -x and x
                first, second = np.exp(-x - np.abs(x)), np.exp(x - np.abs(x))
                return second / (first + second)
            case "square":
                return np.sign(x) * x * x
        return self._between_knots(x)

    def _between_knots(self, x: np.ndarray) -> np.ndarray:
        from scipy.interpolate import interp1d  # slow to import, and rarely needed

        knots, heights = np.array(self.numbers, x.dtype), np.array(self.heights, x.dtype)
        if len(knots) == 1:
            return heights.repeat(len(x))
        return interp1d(knots, heights)(np.clip(x, knots[0], knots[-1])).astype(x.dtype)


Curves = tuple[Curve, ...]
FLOAT32, FLOAT64 = Curve("float32"), Curve("float64")
LOGISTIC, EXP = Curve("logistic"), Curve("exp")
COMPLEMENT = Curve("linear", (-1.0, 1.0))


def scaled(slope: float) -> Curve:
    return Curve("linear", (slope, 0.0))


@dataclass(frozen=True)
class Output:
    """How a model's last score becomes its prediction, or the probability of its second class.

    `margin` leads to scikit-learn's `decision_function`, if the model has one.
    """

    curves: Curves = ()
    margin: Curves | None = None
    regression: bool = False
    calibrated: bool = False


def through(curves: Curves, scores: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        for curve in curves:
            scores = curve(scores)
    return scores


def _exp(x: np.ndarray) -> np.ndarray:
    """The C library's exponential. NumPy's own differs in the last bit."""
    values = np.array(x, order="C")
    exponentiate(values)
    return values


@kernel
def exponentiate(values: np.ndarray) -> None:
    """
    >>> values = np.array([0.0, -np.inf])
    >>> exponentiate(values)
    >>> values.tolist()
    [1.0, 0.0]
    """
    for index in range(len(values)):
        values[index] = np.exp(values[index])
