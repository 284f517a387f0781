"""The range that holds the bulk of a feature's values, so that a few outliers flatten no plot."""

from dataclasses import replace

import numpy as np

from bornagain.model.forest import Forest
from bornagain.model.region import LARGEST
from bornagain.questions.scales import Scale

_TAILS = (0.1, 0.05, 0.01)  # left off each end to find the core, which must not be one value
_FAR = 3  # an outlier lies so many widths of the core beyond it
_FEW = 0.05  # the largest share of the values that may be left out, if that is over three
_WORTH = 0.5  # the bulk must take no more of the whole range than this


def bulk_scales(
    forest: Forest, scales: tuple[Scale, ...], rows: np.ndarray | None
) -> tuple[Scale, ...]:
    """Scales without the far outliers of the encoded rows or, with no rows, of the thresholds."""
    columns = forest.hyperplanes() if rows is None else rows.T
    return tuple(
        scale if feature.categories else _bulk(scale, values[np.abs(values) < LARGEST])
        for feature, scale, values in zip(forest.domain.features, scales, columns, strict=True)
    )


def _bulk(scale: Scale, values: np.ndarray) -> Scale:
    for tail in _TAILS if len(values) else ():
        low = np.quantile(values, tail, method="higher")
        high = np.quantile(values, 1 - tail, method="lower")
        reach = _FAR * (high - low)
        kept = values[(low - reach <= values) & (values <= high + reach)]
        if reach > 0 and len(values) - len(kept) <= max(3, _FEW * len(values)):
            bulk = replace(scale, low=float(kept.min()), high=float(kept.max()))
            return bulk if bulk.width <= _WORTH * scale.width else scale
    return scale
