"""The small pandas tables in which category_encoders keeps its lookups, in memory or from a file.

A file's records are decoded here by hand: pandas and Arrow would trust the sizes that they state.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bornagain.readers.codings import as_key
from bornagain.readers.limits import within_limit
from bornagain.readers.stored.records import Record, plain, scalars
from bornagain.runtime.errors import BornAgainError

_OFFSETS = {"string": "<i4", "large_string": "<i8"}  # Arrow's types of text


class Lookup(NamedTuple):
    """A Series or DataFrame of numbers, as (rows, columns). A Series has one column, named None.

    Among the `labels` of its rows, an empty one is NaN.
    """

    labels: list[Any]
    names: list[Any]
    values: np.ndarray

    def column(self, name: Any = None) -> dict[Any, float]:
        return dict(zip(self.labels, self.values[:, self.names.index(name)].tolist(), strict=True))


def read_lookup(table: Any) -> Lookup:
    if isinstance(table, pd.Series | pd.DataFrame):
        names = [None] if isinstance(table, pd.Series) else scalars(list(table.columns))
        values = table.to_numpy(np.float64, na_value=np.nan).reshape(len(table), len(names))
        return Lookup(_keys(list(table.index)), names, values)
    manager = table["_mgr"]
    if table.name == "Series":
        (index,), (array,), *_ = manager.state
        names, blocks = [None], [(np.array([_items(array)], np.float64), [0])]
    else:
        stored, (columns, index) = manager.args[:2]
        names = _labels(columns)
        blocks = [(plain(b.args[0]), _positions(b.args[1], len(names))) for b in stored]
    labels = _labels(index)
    if sum(block.size for block, _ in blocks) != len(labels) * len(names):
        raise ValueError("an encoder's table lacks one value per row and column")
    values = np.full((len(labels), len(names)), np.nan)
    for block, positions in blocks:
        values[:, positions] = block.T
    return Lookup(labels, names, values)


def _keys(labels: list[Any]) -> list[Any]:
    within_limit(len(labels), "categories in one feature")
    return [math.nan if label is None else as_key(label) for label in scalars(labels)]


def _labels(index: Record) -> list[Any]:
    kind, fields = index.args or ()
    if kind.name == "RangeIndex":
        numbers = range(fields["start"], fields["stop"], fields["step"])
        within_limit(len(numbers), "categories in one feature")
        return list(numbers)
    if kind.name not in ("Index", "CategoricalIndex", "Int64Index", "Float64Index"):
        raise _unread(kind.name)
    return _keys(_items(fields["data"]))


def _positions(place: Any, size: int) -> Any:
    """Where a block's columns stand: a slice or an array."""
    place = plain(place)
    return np.arange(size)[slice(*place.args or ()) if isinstance(place, Record) else place]


def _class_of(array: Record) -> str:
    return (array.args or ())[0].name if array.name.startswith("__pyx_unpickle") else array.name


def _items(stored: Any) -> list[Any]:
    """The values of a NumPy array, or of one of pandas' own."""
    array = plain(stored)
    if isinstance(array, np.ndarray):
        return scalars(array)
    match _class_of(array):
        case "StringArray" | "StringArrayNumpySemantics":
            return scalars(array.state[1])
        case "Categorical":
            categories = [*_labels(array.state[0]["categories"]), math.nan]
            return [categories[code] for code in scalars(array.state[1])]
        case "IntegerArray" | "FloatingArray" | "BooleanArray":
            pairs = zip(scalars(array["_data"]), scalars(array["_mask"]), strict=True)
            return [math.nan if masked else value for value, masked in pairs]
        case "ArrowStringArray" | "ArrowStringArrayNumpySemantics":
            return _arrow_texts(array["_pa_array"])
    raise _unread(_class_of(array))


def _arrow_texts(array: Any) -> list[Any]:
    """Arrow keeps a bit for each value that is present, each one's offset, and all their bytes."""
    ((kind, length, _, start, buffers, *_),) = array.args
    if (name := kind.args[0]) not in _OFFSETS:
        raise _unread(f"Arrow's {name}")
    present, ends, texts = (b"" if each is None else b"" + plain(each.args[0]) for each in buffers)
    within_limit(length, "categories in one feature")
    offsets = np.frombuffer(ends, _OFFSETS[name])[start : start + length + 1].tolist()
    if len(offsets) != length + 1 or offsets != sorted(offsets) or offsets[0] < 0:
        raise ValueError("an array of text has impossible offsets")
    bits = np.unpackbits(np.frombuffer(present, np.uint8), bitorder="little")
    return [
        texts[offsets[at] : offsets[at + 1]].decode() if not present or bits[start + at] else None
        for at in range(length)
    ]


def _unread(kind: str) -> BornAgainError:
    return BornAgainError(
        f"An encoder keeps its categories as {kind[:40]}, which cannot be read. "
        "Categories must be text or numbers."
    )
