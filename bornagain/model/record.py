"""A result's provenance: its model, rows, settings, library versions and date."""

import datetime
import platform
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from bornagain.model.fingerprint import fingerprint, rows_fingerprint
from bornagain.model.forest import Forest

Pairs = tuple[tuple[str, str], ...]

_LIBRARIES = ("bornagain", "numpy", "numba", "pandas", "scikit-learn")


@dataclass(frozen=True)
class Provenance:
    """The fingerprints of the `model` and of its rows, and the day in UTC. All else is text."""

    model: str
    data: str | None
    test_data: str | None
    versions: Pairs
    settings: Pairs
    date: datetime.date

    @classmethod
    def of(
        cls,
        forest: Forest,
        rows: np.ndarray | None,
        test_rows: np.ndarray | None,
        settings: Mapping[str, Any],
    ) -> "Provenance":
        """As of today. The rows are encoded."""
        return cls(
            fingerprint(forest),
            rows_fingerprint(rows),
            rows_fingerprint(test_rows),
            _versions(),
            tuple((name, str(value)) for name, value in settings.items() if value is not None),
            datetime.datetime.now(datetime.UTC).date(),
        )


@cache
def _versions() -> Pairs:
    return (*((name, _version(name)) for name in _LIBRARIES), ("Python", platform.python_version()))


def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:  # run from a folder of source
        return "unknown"
