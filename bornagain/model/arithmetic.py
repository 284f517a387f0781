"""How a model adds up its trees, and the arrays from which kernels bound and replay that.

Bounds handle only one kind of decision, the class with the top sum, so a cut-off or bands are
put into that form. With `s` the one summed score, class j scores `j * s` less the first j steps,
so it overtakes class j - 1 exactly where `s` reaches step j:

    class 0: 0        class 1: s - step₁        class 2: 2s - step₁ - step₂
"""

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from bornagain.model.curves import Output
from bornagain.model.features import Label
from bornagain.model.scoring import Scoring

EXACT_SCALE = 1024  # scores that are whole multiples of 1/EXACT_SCALE add up without rounding


@dataclass(frozen=True)
class Cutoff:
    """Where a model's output is cut: at one `threshold`, or else at the edges of `bands`.

    A classifier's cut-off is on the probability of the second class, unless it is `of_first`.
    `positive` is the model's label for that class. It is None for a regressor, and in files that
    did not record it.

    It is the model's `own` if it came with the model. That kind may be on the `decision_function`,
    which is the `margin`. With neither threshold nor bands, a calibrated model takes its likelier
    class.
    """

    threshold: float | None = None
    bands: tuple[float, ...] = ()
    own: bool = False
    of_first: bool = False
    margin: bool = False
    regression: bool = False
    positive: Label | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Steps:
    """The class is the number of `edges` that `sign` times the score in `column` has reached.

    `scored` are the labels of the trees' own columns of scores.
    """

    edges: tuple[float, ...]
    column: int
    sign: int
    scored: tuple[Label, ...]
    cutoff: Cutoff


@dataclass(frozen=True)
class Voter:
    """A run of trees whose sum is divided by `divisor`, and then counts with `weight`."""

    n_trees: int
    divisor: float
    weight: float


@dataclass(frozen=True)
class Arithmetic:
    """How summed scores become a class: see `Scoring`. An empty `base` is all zeros.

    `link` says how the scores of a boosted model without an `output` become probabilities. It has
    no part in the decision.
    """

    base: tuple[float, ...] = ()
    divisor: float = 1.0
    float32: bool = False
    softmax: bool = False
    last_wins: bool = False
    output: Output | None = None
    steps: Steps | None = None
    voters: tuple[Voter, ...] = ()
    link: Literal["softmax", "adaboost", "logistic"] | None = field(default=None, compare=False)


def make_scoring(arithmetic: Arithmetic, terms: np.ndarray, roots: np.ndarray) -> Scoring:
    """`terms` are the trees' own scores for all their nodes, with zeros except at leaves."""
    start = np.array(arithmetic.base or [0.0] * terms.shape[1], np.float64)
    if steps := arithmetic.steps:
        ranks = steps.sign * np.arange(len(steps.edges) + 1.0)
        terms, start = np.outer(terms[:, steps.column], ranks), start[steps.column] * ranks
    voters = np.array([(v.n_trees, v.divisor, v.weight) for v in arithmetic.voters], np.float64)
    voters, scores, base = voters.reshape(-1, 3), terms, start
    if len(voters):
        weights = np.repeat(voters[:, 2] / voters[:, 1], voters[:, 0].astype(int))
        scores = terms * np.repeat(weights, np.diff(roots, append=len(terms)))[:, None]
    size = magnitude(scores, base, roots)
    epsilon = float(np.finfo(np.float32 if arithmetic.float32 else np.float64).eps)
    whole = all(_is_whole(part * EXACT_SCALE) for part in (base, scores[:4096], scores))
    exact = whole and size * EXACT_SCALE * epsilon < 0.25
    exact = exact and not arithmetic.softmax and not len(voters)
    if steps:
        beyond = math.floor(2 * size) + 1
        sums = [_least_sum(edge, arithmetic, beyond, exact) for edge in steps.edges]
        base = start - np.cumsum([0.0, *sums])
        size = magnitude(scores, base, roots) + size
    # Each addition errs by at most half an epsilon of the largest sum. A comparison involves
    # two classes, each summed once by the source library and once by whoever bounds it.
    n_operations = len(roots) + 4 + 3 * len(voters) + (len(steps.edges) if steps else 0)
    tolerance = 4 * n_operations * epsilon * (size + arithmetic.softmax * arithmetic.divisor)
    return Scoring(
        scores,
        base,
        float(arithmetic.divisor),
        bool(arithmetic.float32),
        bool(arithmetic.softmax),
        bool(arithmetic.last_wins or steps),
        0.0 if exact else tolerance,
        terms,
        start,
        voters,
        np.array(steps.edges if steps else (), np.float64),
    )


def _least_sum(edge: float, arithmetic: Arithmetic, beyond: float, exact: bool) -> float:
    """An edge before the division, and within `beyond`, which no sum reaches.

    Of exact sums it is the very first that reaches the edge, so that bounds can settle a tie.
    """
    near = float(np.clip(edge * arithmetic.divisor, -beyond, beyond))
    if not exact:
        return near
    sums = (round(near * EXACT_SCALE) + np.arange(-2, 3)) / EXACT_SCALE
    means = (sums / arithmetic.divisor).astype(np.float32 if arithmetic.float32 else np.float64)
    return float(sums[min(4, int((means.astype(np.float64) < edge).sum()))])


def _is_whole(values: np.ndarray) -> bool:
    return bool((np.rint(values) == values).all())


def magnitude(scores: np.ndarray, base: np.ndarray, roots: np.ndarray) -> float:
    """A bound on the size of any partial sum of scores."""
    largest = np.maximum(np.maximum.reduceat(scores, roots), -np.minimum.reduceat(scores, roots))
    return float((np.abs(base) + largest.sum(axis=0)).max())
