"""What a result was made from, with what, and when, so that someone can sign it."""

import datetime
import hashlib
import platform
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from functools import cache
from importlib import metadata
from typing import Any

import msgspec
import numpy as np

from bornagain.model.forest import Forest

Pairs = tuple[tuple[str, str], ...]

_VALUES_AT_ONCE = 500_000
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
            model_fingerprint(forest),
            rows_fingerprint(rows),
            rows_fingerprint(test_rows),
            _versions(),
            tuple((name, str(value)) for name, value in settings.items() if value is not None),
            datetime.datetime.now(datetime.UTC).date(),
        )


def model_fingerprint(forest: Forest) -> str:
    """The SHA-256 of all that decides: tests, leaves' scores, categories and arithmetic.

    The names of features and classes are left out, since data and users may give others.
    """
    categories = [feature.categories for feature in forest.domain.features]
    sums = forest.arithmetic
    steps = sums.steps and ([*map(float, sums.steps.edges)], sums.steps.column, sums.steps.sign)
    flags = [bool(flag) for flag in (sums.float32, sums.softmax, sums.last_wins)]
    voters = [[float(n) for n in astuple(voter)] for voter in sums.voters]
    facts = [categories, [*map(float, sums.base)], float(sums.divisor), flags, steps, voters]
    digest = hashlib.sha256(msgspec.json.encode(facts, enc_hook=np.generic.item))
    for member in forest.members:
        nodes, tests = member.nodes, ~member.nodes.is_leaf
        parts = nodes.threshold[tests], nodes.missing_left[tests], member.scores[nodes.is_leaf]
        _add(digest, (nodes.feature, *parts))
        if nodes.codes is not None:
            digest.update(msgspec.json.encode([[*map(int, sorted(c or ()))] for c in nodes.codes]))
    return digest.hexdigest()


def rows_fingerprint(rows: np.ndarray | None) -> str | None:
    """The SHA-256 of encoded rows in their order, whatever file they came in."""
    if rows is None:
        return None
    digest = hashlib.sha256()
    _add(digest, [np.array(rows.shape)])
    parts = np.array_split(rows, 1 + rows.size // _VALUES_AT_ONCE)
    # Infinity is never a value, and unlike NaN has only one pattern of bits.
    _add(digest, (np.where(np.isnan(part), np.inf, part + 0.0) for part in parts))
    return digest.hexdigest()


def _add(digest: Any, arrays: Iterable[np.ndarray]) -> None:
    for array in arrays:
        digest.update(np.ascontiguousarray(array, "<f8").ravel().data)


@cache
def _versions() -> Pairs:
    return (*((name, _version(name)) for name in _LIBRARIES), ("Python", platform.python_version()))


def _version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:  # run from a folder of source
        return "unknown"
