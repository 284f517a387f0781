"""Bringing the parsed JSON of an earlier tree file up to date.

Version 2 needs no step, since everything that version 3 added has a default. The same holds for
version 1 of the rules file.
"""

from typing import Any

import msgspec
import numpy as np


def upgraded(raw: dict[str, Any]) -> dict[str, Any]:
    """In version 1, the agreement was two numbers, counted on held-back training rows."""
    if raw["version"] != 1:
        return raw
    claim = msgspec.convert(raw.get("claim"), dict[str, Any])
    value, n_rows = claim.pop("agreement", None), claim.pop("held_out", None)
    if (value, n_rows) != (None, None):
        claim["agreement"] = {"value": value, "n_rows": n_rows, "rows": "held back"}
    return raw | {"claim": claim}


def counts_true_labels(labels: np.ndarray, counts: np.ndarray) -> bool:
    """The first release did not say what it counted. Only true labels can differ from a leaf's."""
    leaves = np.flatnonzero(labels >= 0)
    return bool(counts[leaves, labels[leaves]].sum() < counts[leaves].sum())
