"""scikit-learn's native categories, which a model numbers with an OrdinalEncoder of its own."""

import math

import numpy as np

from bornagain.readers.codings import Coding, as_key, set_bits
from bornagain.readers.known import refuse_unknown
from bornagain.readers.limits import within_limit
from bornagain.readers.stored.records import Record, as_record, plain, scalars
from bornagain.runtime.errors import BornAgainError

_NUMBER, _BITSET, _HASH = range(3)  # split_kind


def marked_columns(model: Record) -> list[int]:
    return np.flatnonzero(model["is_categorical_"]).tolist() if model.has("is_categorical_") else []


def read_codings(model: Record) -> dict[int, Coding]:
    """A category that the model never saw counts as missing."""
    if not (columns := marked_columns(model)):
        return {}
    if not model.has("_preprocessor"):
        raise BornAgainError(
            f"This {model.title} has categorical features but not their categories, as in "
            "scikit-learn before 1.4 or in one tree out of a forest. Give the whole model, fitted "
            "with a later version."
        )
    encoder, codings = as_record(model.part("_preprocessor")["transformers_"][0][1]), {}
    for column, names in zip(columns, encoder["categories_"], strict=True):
        within_limit(len(plain(names)), "categories in one feature")
        codes = {as_key(name): float(code) for code, name in enumerate(scalars(names))}
        if math.nan in codes:
            codes[math.nan] = math.nan
        codings[column] = Coding(codes, math.nan, native=True)
    return codings


def refuse_own_categories(model: Record, member: Record) -> None:
    if member is not model and marked_columns(member) and not marked_columns(model):
        raise BornAgainError(
            f"Each tree of this {model.title} numbers its categories in its own way, which cannot "
            "be converted. Train it behind an OrdinalEncoder without categorical_features, or "
            "train a RandomForestClassifier."
        )


def category_sets(estimator: Record, table: np.ndarray) -> np.ndarray | None:
    """For each node of a tree, None or the codes that go left."""
    if "split_kind" not in (table.dtype.names or ()):
        return None
    nodes = np.flatnonzero((table["split_kind"] != _NUMBER) & (table["left_child"] >= 0))
    if not len(nodes):
        return None
    # A file's record of the nodes has these as plain bytes.
    words = np.frombuffer(table["left_cat_bitset"].tobytes(), "<u4").reshape(len(table), -1)
    sets = np.full(len(table), None)
    for node in nodes:
        if table["split_kind"][node] == _BITSET:
            sets[node] = set_bits(words[node])
        elif table["split_kind"][node] == _HASH:
            n_codes = int(estimator["_categorical_counts"][table["feature"][node]])
            sets[node] = _drawn(words[node, 0], within_limit(n_codes, "categories in one feature"))
        else:
            refuse_unknown(["this split_kind"], "a scikit-learn tree's nodes")
    return sets


def _drawn(seed: np.uint32, n_codes: int) -> frozenset[int]:
    """A random split sends a code left if this hash of it, "lowbias32", is odd."""
    mixed = np.arange(n_codes, dtype=np.uint32) ^ seed
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        mixed = (mixed ^ mixed >> shift) * np.uint32(factor)
    return frozenset(np.flatnonzero(mixed & 1).tolist())


def histogram_sets(predictor: Record, table: np.ndarray) -> np.ndarray | None:
    """As `category_sets`, for a tree of HistGradientBoosting."""
    nodes = np.flatnonzero((table["is_categorical"] != 0) & (table["is_leaf"] == 0))
    sets = np.full(len(table), None)
    for node in nodes:
        sets[node] = set_bits(predictor["raw_left_cat_bitsets"][table["bitset_idx"][node]])
    return sets if len(nodes) else None
