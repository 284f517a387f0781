"""A cut-off or bands as steps of a forest's one summed score.

Each step is found by bisection through the library's own arithmetic. That arithmetic rounds, so it
may waver in the last bit: the result is checked where it could, and refused if it does.
"""

import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from bornagain.model.arithmetic import Cutoff, Steps
from bornagain.model.curves import Curves, Output, through
from bornagain.model.features import Label, list_some
from bornagain.model.forest import Forest
from bornagain.model.outputs import band_names, output_of, path_to
from bornagain.model.rows import class_indices
from bornagain.readers.thresholds import last_passing
from bornagain.runtime.errors import BornAgainError

MOST_EDGES = 99
_NEIGHBOURS = np.arange(-64, 65)  # floats round a step or a knot that are checked


def chosen_cutoff(threshold: Any, bands: Any, positive: Any = None) -> Cutoff | None:
    """The cut-off that a user asked for. `with_cutoff` looks `positive` up among the classes."""
    positive = positive.item() if isinstance(positive, np.generic) else positive
    if not isinstance(positive, str | int | float | None):
        raise BornAgainError(f"positive must be the label of one class, not {str(positive)[:80]}.")
    if positive is not None and threshold is None and bands is None:
        raise BornAgainError(
            f"positive={positive!r} names the class that a cut-off is for. Give the threshold too."
        )
    if threshold is not None and bands is not None:
        raise BornAgainError("Give either a threshold or bands, not both.")
    if threshold is not None:
        if not (_is_number(threshold) and 0 <= threshold <= 1):
            raise BornAgainError(
                f"The threshold must be a probability from 0 to 1, not {threshold!r}. "
                "For a regressor, give bands."
            )
        return Cutoff(float(threshold), positive=positive)
    if bands is None:
        return None
    edges = list(bands) if isinstance(bands, Iterable) and np.iterable(bands) else [bands]
    if not (edges and all(map(_is_number, edges)) and (np.diff(np.array(edges, float)) > 0).all()):
        raise BornAgainError(
            "The bands must be the edges between them: finite numbers in rising order, such as "
            f"0.2 and 0.6, not {str(bands)[:80]}."
        )
    if len(edges) > MOST_EDGES:
        raise BornAgainError(f"The bands have {len(edges):,} edges. The limit is {MOST_EDGES}.")
    return Cutoff(bands=tuple(float(edge) + 0.0 for edge in edges), positive=positive)


def _is_number(value: Any) -> bool:
    is_real: bool = isinstance(value, Real) and not isinstance(value, bool)
    return is_real and bool(abs(value) <= sys.float_info.max)


def reached(values: np.ndarray, cutoff: Cutoff) -> np.ndarray:
    """As NumPy has it: `>=` rounds a threshold to the values' type, and `digitize` does not."""
    if cutoff.threshold is None:
        return np.digitize(values, cutoff.bands)
    return (values >= cutoff.threshold).astype(np.int64)


def cut_classes(output: Any, cutoff: Cutoff) -> np.ndarray:
    """The index of each row's class under a user's cut-off, from the model's own output.

    That is a probability for each class, the second class's alone, or a regressor's prediction.
    """
    values = np.asarray(output).reshape(len(output), -1)
    if not cutoff.of_first:
        return reached(values[:, -1], cutoff)
    ranks = reached(values[:, 0] if values.shape[1] == 2 else 1 - values[:, 0], cutoff)
    return ranks if cutoff.bands else 1 - ranks


def one_output(forest: Forest, what: str) -> Output:
    """`what` names the thing that needs it, such as "A threshold"."""
    if (output := output_of(forest)) is not None:
        return output
    if len(forest.scored) != 2:
        raise BornAgainError(
            f"{what} needs a model of two classes, and this one has {len(forest.scored)}. "
            "Convert the model's own decision, or train it on one class against the rest."
        )
    raise BornAgainError(
        f"{what} needs a probability, and this model gives none that can be reproduced. "
        "Convert the model's own decision, or train it with its default objective."
    )


def with_cutoff(forest: Forest, cutoff: Cutoff, bar: float | None = None) -> Forest:
    """The forest as it decides by `cutoff`. A `bar` is a threshold to compare in float64."""
    output = one_output(forest, "A threshold or bands")
    if output.regression and not cutoff.bands:
        raise BornAgainError("A regressor has no probability for a threshold. Give bands.")
    if not output.regression and not all(0 <= edge <= 1 for edge in cutoff.bands):
        raise BornAgainError("A classifier's bands are of a probability, so lie from 0 to 1.")
    if not output.regression:
        cutoff = _for_class(cutoff, forest.scored)
    elif cutoff.positive is not None:
        raise BornAgainError("A regressor has no classes, so leave positive out.")
    cutoff = replace(cutoff, regression=output.regression)
    column, curves = path_to(output, cutoff)
    classes = band_names(cutoff.bands) if cutoff.bands else forest.scored

    def rank(values: np.ndarray) -> np.ndarray:
        ranks = reached(values, cutoff if bar is None else Cutoff(bands=(bar,)))
        return 1 - ranks if cutoff.of_first and not cutoff.bands else ranks

    arithmetic = forest.arithmetic
    if forest.vote == "hard":  # the paper's format only counts its votes
        arithmetic = replace(arithmetic, divisor=float(forest.n_trees))
    sign, edges = _steps(curves, rank, len(classes))
    steps = Steps(edges, column, sign, forest.scored, cutoff)
    return replace(forest, classes=classes, arithmetic=replace(arithmetic, steps=steps))


def _for_class(cutoff: Cutoff, classes: tuple[Label, ...]) -> Cutoff:
    """The cut-off with both the position and the model's own label of its class."""
    index = 0 if cutoff.of_first else 1
    if cutoff.positive is not None:
        # A command line gives every label as text.
        texts = [str(label) for label in classes]
        if cutoff.positive in texts:
            index = texts.index(cutoff.positive)
        elif (index := int(class_indices([cutoff.positive], classes)[0])) < 0:
            raise BornAgainError(
                f"The model has no class {cutoff.positive!r} for the cut-off. "
                f"Give one of its classes as positive: {list_some(classes)}."
            )
    return replace(cutoff, of_first=index == 0, positive=classes[index])


def _steps(
    curves: Curves, rank: Callable[[np.ndarray], np.ndarray], n_classes: int
) -> tuple[int, tuple[float, ...]]:
    """Whether the class rises or falls with the score, and the signed scores at which it does."""
    far = 1e37  # beyond any sum, and within float32
    lowest, highest = rank(through(curves, np.array([-far, far])))
    sign, wanted = 1 if highest >= lowest else -1, np.arange(1, n_classes)
    below = last_passing(lambda x: rank(through(curves, sign * x)) < wanted, -far, far, len(wanted))
    edges = np.nextafter(below, np.inf)
    near = np.concatenate([_around(edges), _around(edges.astype(np.float32))], dtype=np.float64)
    near = near.clip(-far, far)  # a class that is never reached has its step beyond
    steady = np.array_equal(rank(through(curves, sign * near)), np.digitize(near, edges))
    for at, curve in enumerate(curves):
        if curve.shape == "isotonic":
            knots = np.array(curve.numbers, through(curves[:at], np.zeros(1)).dtype)
            between = np.linspace(knots[:-1], knots[1:], 101, dtype=knots.dtype)
            moves = np.diff(rank(through(curves[at:], np.union1d(_around(knots), between))))
            steady &= bool((moves >= 0).all() or (moves <= 0).all())
    if not steady:
        raise BornAgainError(
            "The model's probability is rounded back and forth across this cut-off, so its "
            "decision is not one step of its score. Move the cut-off by 0.000001; for a model's "
            "own, do that with FixedThresholdClassifier(FrozenEstimator(model), threshold=...)."
        )
    return sign, tuple(edges.tolist())


def _around(values: np.ndarray) -> np.ndarray:
    gaps = np.abs(np.spacing(values))[:, None] * (_NEIGHBOURS / 2).astype(values.dtype)
    return (values[:, None] + gaps).ravel()
