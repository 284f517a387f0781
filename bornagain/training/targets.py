"""A numeric target, which is predicted by a regressor and cut into bands."""

import numpy as np
import pandas as pd

from bornagain.runtime.errors import BornAgainError


def is_amount(column: pd.Series) -> bool:
    """Whether bands are of the target itself. With two classes, they are of a probability."""
    return column.dtype.kind in "iuf" and column.nunique() > 2


def amounts(column: pd.Series) -> np.ndarray:
    values = column.to_numpy(float)
    if not (np.abs(values) < 1e20).all():
        raise BornAgainError(
            f"The target {column.name!r} holds an infinite or huge number. Remove such rows."
        )
    return values


def likely_edges(column: pd.Series) -> tuple[float, ...]:
    """Round numbers that cut a numeric target into three bands of about as many rows."""
    values = column.dropna().to_numpy(float)
    thirds = np.quantile(values, [1 / 3, 2 / 3], method="higher")
    return tuple(sorted({float(f"{edge:.3g}") for edge in thirds}))
