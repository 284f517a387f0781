"""What a forest outputs besides its class, and which features that depends on most."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from bornagain.model.arithmetic import Cutoff
from bornagain.model.curves import COMPLEMENT, Curves, Output, scaled, through
from bornagain.model.forest import Forest
from bornagain.model.nodes import LEAF, Nodes
from bornagain.model.probabilities import probabilities
from bornagain.model.scoring import decide_rows
from bornagain.runtime.errors import BornAgainError

VALUE = ("nothing", "value")  # a regressor's columns of scores: as if boosted, it uses the second


def output_of(forest: Forest) -> Output | None:
    """None unless the model's output is a function of one summed score."""
    if forest.arithmetic.output is not None:
        return forest.arithmetic.output
    averages = forest.vote != "boosted" and len(forest.scored) == 2
    return Output() if averages and not is_lone_tree(forest) else None


def is_lone_tree(forest: Forest) -> bool:
    """Whether it holds nothing but one tree's classes, as a saved born-again tree does."""
    return forest.vote == "hard" and forest.own_vote and forest.n_trees == 1


def is_regressor(forest: Forest) -> bool:
    return forest.arithmetic.output is not None and forest.arithmetic.output.regression


def path_to(output: Output, cutoff: Cutoff) -> tuple[int, Curves]:
    """The column of scores, and the curves from it to the number that is cut."""
    if cutoff.margin:
        return 1, (*(output.margin or ()), scaled(-1.0 if cutoff.of_first else 1.0))
    if not cutoff.of_first:
        return 1, output.curves
    if not output.curves:
        return 0, ()
    if output.curves[-1].shape == "softmax":
        return 1, (scaled(-1.0), *output.curves)
    return 1, (*output.curves, COMPLEMENT)


def mean_scores(forest: Forest, leaves: np.ndarray) -> np.ndarray:
    """Each row's scores (rows, columns), added and divided as by the library."""
    totals = np.empty((len(leaves), len(forest.classes)))
    scoring = forest.scoring._replace(steps=np.empty(0))
    decide_rows(scoring, leaves, totals, np.empty(len(leaves), np.int32))
    return totals


def cut_values(forest: Forest, rows: np.ndarray) -> np.ndarray:
    """For a forest with steps, the number that is cut for each encoded row."""
    steps, output = forest.arithmetic.steps, output_of(forest)
    assert steps is not None and output is not None
    scores = steps.sign * mean_scores(forest, forest.leaves(rows))[:, 1]
    return through(path_to(output, steps.cutoff)[1], scores)


def classes_and_outputs(forest: Forest, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each encoded row's class index, and its probabilities or a regressor's prediction.

    The second has one column for a regressor, and none for a model that gives only classes.
    """
    labels, totals = forest.evaluate(rows)
    if is_regressor(forest):
        return labels, cut_values(forest, rows)[:, None]
    try:
        if forest.cutoff or is_lone_tree(forest):
            return labels, forest.probabilities(rows)
        return labels, probabilities(totals, forest.arithmetic, forest.vote)
    except BornAgainError:
        return labels, np.empty((len(rows), 0))


def only_class(forest: Forest) -> int | None:
    """For a forest with steps, the class of every input, if its extreme leaves show that."""
    scoring, flat = forest.scoring, forest.flat
    scores = np.where(flat.feature == LEAF, scoring.scores[:, 1], np.nan)
    ends = [each.reduceat(scores, flat.roots).sum() for each in (np.fmin, np.fmax)]
    # Class j scores j times the sum of these scores, plus its base.
    sums = np.array(ends) + np.array([-1, 1]) * scoring.tolerance
    lowest, highest = (sums[:, None] >= -np.diff(scoring.base)).sum(axis=1)
    return int(lowest) if lowest == highest else None


def band_names(edges: tuple[float, ...]) -> tuple[str, ...]:
    names = [repr(edge).removesuffix(".0") for edge in edges]
    between = (f"{low} to below {high}" for low, high in pairwise(names))
    return (f"below {names[0]}", *between, f"{names[-1]} or more")


def in_bands(values: Any, cutoff: Cutoff | None) -> Any:
    """A regressor's true values as their bands. Anything else is left as it is."""
    if cutoff is None or not cutoff.regression:
        return values
    given = pd.Series(values, dtype=object)
    numbers = pd.to_numeric(given, errors="coerce").to_numpy(float)
    names = np.array(band_names(cutoff.bands), object)[np.digitize(numbers, cutoff.bands)]
    return given.where(np.isnan(numbers), names)


def tested_features(forest: Forest) -> list[int]:
    """The features that some tree tests, those that move the scores most first.

    A test counts by how far apart its sides' mean scores are, halved for each level above it.
    """
    flat, means = forest.flat, forest.scoring.scores.copy()
    depths = Nodes(flat.feature, flat.threshold, flat.missing_left, flat.right).depths
    splits = np.flatnonzero(flat.feature != LEAF)
    splits = splits[np.argsort(-depths[splits], kind="stable")]
    influence = np.zeros(len(forest.domain))
    for level in np.split(splits, np.flatnonzero(np.diff(depths[splits])) + 1):
        left, right = means[level + 1], means[flat.right[level]]
        means[level] = (left + right) / 2
        swing = np.abs(left - right).sum(axis=1) * 0.5 ** depths[level]
        influence += np.bincount(flat.feature[level], swing, len(influence))
    tested = np.unique(flat.feature[splits])
    return tested[np.argsort(-influence[tested], kind="stable")].tolist()


def by_influence(forest: Forest) -> list[int]:
    """All features in that order, the untested ones last."""
    return list(dict.fromkeys([*tested_features(forest), *range(len(forest.domain))]))
