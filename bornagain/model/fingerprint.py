"""Hashes that tell one model from another, and one table of rows from another."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from bornagain.model.features import Label
from bornagain.model.forest import Forest

_VALUES_AT_ONCE = 500_000
_known: WeakKeyDictionary[Forest, str] = WeakKeyDictionary()


def fingerprint(forest: Forest) -> str:
    """The SHA-256 of all that decides: each test's feature and threshold, the leaves' scores,
    the categories, the arithmetic and the cut-off.

    Whatever rows or users may name is left out: the features, the classes, and the categories of
    dummies or those that a model knows only by a hash.
    """
    if forest not in _known:
        dummies = {group.feature for group in forest.domain.input_types.dummies}
        categories = [
            () if index in dummies or f.hashed or f.has_unnamed else f.categories
            for index, f in enumerate(forest.domain.features)
        ]
        _known[forest] = hash_with(forest, categories)
    return _known[forest]


def hash_with(forest: Forest, categories: Sequence[tuple[Label, ...]]) -> str:
    """The hash of a forest whose features have these categories."""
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
