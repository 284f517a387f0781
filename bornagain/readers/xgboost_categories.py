"""XGBoost's categories: the sets that its trees test, and from version 3.1 on their names."""

from itertools import pairwise
from typing import Any

import numpy as np

from bornagain.model.features import BY_POSITION
from bornagain.readers.codings import Coding
from bornagain.readers.known import refuse_unknown
from bornagain.readers.limits import within_limit
from bornagain.runtime.errors import BornAgainError

_INTEGERS = dict(enumerate((f"{u}int{bits}" for bits in (8, 16, 32, 64) for u in ("", "u")), 9))


def category_sets(tree: dict[str, Any]) -> np.ndarray | None:
    """For each node, None or the codes that go right. Any other code goes left."""
    kinds = np.asarray(tree.get("split_type", 0), np.int64)
    if not kinds.any():
        return None
    if not np.isin(kinds, (0, 1)).all():
        refuse_unknown(["this split_type"], "an XGBoost tree")
    codes, nodes, starts, sizes = (
        np.asarray(tree[f"categories{part}"], np.int64)
        for part in ("", "_nodes", "_segments", "_sizes")
    )
    in_order = (sizes >= 0).all() and np.array_equal(starts, np.cumsum(sizes) - sizes)
    if not (in_order and sizes.sum() == len(codes) and (codes >= 0).all()):
        raise ValueError("categories_segments does not fit the categories")
    if not np.array_equal(nodes, np.flatnonzero(kinds)):
        raise ValueError("categories_nodes does not fit split_type")
    sets = np.full(len(kinds), None)
    for node, start, size in zip(nodes, starts, sizes, strict=True):
        sets[node] = frozenset(codes[start : start + size].tolist())
    return sets


def read_codings(
    document: dict[str, Any], model: dict[str, Any], tested: dict[int, set[int]]
) -> dict[int, Coding]:
    types = document["learner"].get("feature_types") or ()
    columns = sorted({*tested, *(column for column, kind in enumerate(types) if kind == "c")})
    stored, codings = model.get("cats", {}).get("enc") or (), {}
    for column in columns:
        codes = tested.get(column, set())
        if stored and len(stored[column]["values"]):
            names, held_as = _names(stored[column], tuple(map(int, document["version"][:2])))
            codings[column] = Coding.of_names(names, None, held_as)
        else:
            # Codes from 0 up are the rule, and then one that no set holds was seen all the same.
            dense = range(max(codes, default=0) + 1) if max(codes, default=0) < 256 else codes
            codings[column] = Coding.of_numbers(dense, BY_POSITION)
    return codings


def _names(stored: dict[str, Any], version: tuple[int, ...]) -> tuple[list[Any], str]:
    """The names, and the type that they must come in."""
    refuse_unknown(stored, "XGBoost's categories")
    values = np.asarray(stored["values"], np.int64)
    if "offsets" not in stored:
        dtype = _INTEGERS[int(stored["type"])]
        return values.astype(dtype).tolist(), dtype
    within_limit(len(stored["offsets"]) - 1, "categories in one feature")
    text, offsets = values.astype(np.uint8).tobytes(), list(map(int, stored["offsets"]))
    if offsets != sorted(offsets) or (offsets[0], offsets[-1]) != (0, len(text)):
        raise ValueError("the offsets do not fit the names of the categories")
    if version < (3, 4) and not text.isascii():
        raise BornAgainError(
            "XGBoost before version 3.4 may cut the names of categories in the wrong places unless "
            "they are ASCII, and some of this model's are not. Train it with a later version, or "
            "behind an OrdinalEncoder."
        )
    return [text[start:end].decode() for start, end in pairwise(offsets)], "category"
