"""Find where a curve, as the machine computes it, steps back across a threshold.

A logarithm or a normal score rises, but its rounded values need not. Bisection finds one place
where a test flips. The floats round that place are tried one by one for any other.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from bornagain.readers.columns import Column
from bornagain.readers.thresholds import last_passing

REACH = 16  # floats on each side, of the curve's own input


def with_rounding_steps(column: Column, thresholds: np.ndarray) -> Column:
    """The column with an edge wherever a curve's step back changes one of these tests on it."""
    if all(step.suspects is None for step in column.steps):
        return column
    steps, thresholds = list(column.steps), np.unique(thresholds)
    for index in reversed(range(len(steps))):
        if (suspects := steps[index].suspects) is not None:
            edges = _steps_back(Column(0, tuple(steps[index:])), thresholds, suspects)
            steps[index] = steps[index]._replace(edges=(*steps[index].edges, *edges))
    return replace(column, steps=tuple(steps))


def _passes(column: Column, thresholds: np.ndarray, raw: np.ndarray) -> np.ndarray:
    return column.values(raw) <= thresholds


def _steps_back(rest: Column, thresholds: np.ndarray, suspects: np.ndarray) -> list[float]:
    """The floats at which `rest` fails a test that it passes at the next float."""
    crossings = [suspects]
    for low, high in rest.pieces:
        ends = rest.values(np.array([low, high]))
        crossed = thresholds[(ends[0] <= thresholds) & (thresholds < ends[1])]
        last = last_passing(partial(_passes, rest, crossed), low, high, len(crossed))
        crossings.append(last.astype(suspects.dtype))
    near = [np.concatenate(crossings)]
    for _ in range(REACH):
        near = [np.nextafter(near[0], -np.inf), *near, np.nextafter(near[-1], np.inf)]
    values = rest.values(np.concatenate(near).astype(np.float64)).reshape(len(near), -1)
    failed = thresholds.searchsorted(values)
    back = (failed[:-1] > failed[1:]) & ~np.isnan(values[:-1])
    return np.unique(np.array(near)[:-1][back]).tolist()
