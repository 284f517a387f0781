"""Convert other libraries' split tests to the form `x <= u` on float64."""

from collections.abc import Callable

import numpy as np


def from_float32_test(threshold: np.ndarray) -> np.ndarray:
    """The `u` for which `x <= u` exactly when `float32(x) <= threshold`.

    Let `below` be the largest float32 not above the threshold. The test passes for all that rounds
    to `below` or less: up to the midpoint with the next float32, itself included if it rounds down.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        nearest = threshold.astype(np.float32)
        below = np.where(nearest > threshold, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        above = np.nextafter(below, np.float32(np.inf))
        middle = (below.astype(np.float64) + above.astype(np.float64)) / 2
        return np.where(middle.astype(np.float32) == below, middle, np.nextafter(middle, -np.inf))


def from_strict_float32_test(threshold: np.ndarray) -> np.ndarray:
    """The `u` for which `x <= u` exactly when `float32(x) < threshold`, a float32."""
    return from_float32_test(np.nextafter(threshold, np.float32(-np.inf)).astype(np.float64))


def last_passing(
    passes: Callable[[np.ndarray], np.ndarray], low: float, high: float, n_tests: int = 1
) -> np.ndarray:
    """For each of some tests, the largest float64 from `low` to `high` that passes it.

    `passes` takes one value per test. A test that passes a value must pass all smaller ones.
    Where it passes none, the answer is the float below `low`. Bisecting through a library's real
    arithmetic is exact where inverting it by algebra is not.
    """
    good = np.repeat(_mirror(np.array([low], np.float64).view(np.int64)) - 1, n_tests)
    bad = np.repeat(_mirror(np.array([high], np.float64).view(np.int64)) + 1, n_tests)
    while (is_open := good + 1 < bad).any():
        middle = (good >> 1) + (bad >> 1) + (good & bad & 1)
        passed = passes(_mirror(middle).view(np.float64))
        good = np.where(is_open & passed, middle, good)
        bad = np.where(is_open & ~passed, middle, bad)
    return _mirror(good).view(np.float64)


def _mirror(bits: np.ndarray) -> np.ndarray:
    """Map the bits of floats to integers in the same order. The map is its own inverse."""
    return np.where(bits < 0, np.iinfo(np.int64).min - bits, bits)
