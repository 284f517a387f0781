"""CatBoost's binary form, in a .cbm file or a pickle, as the document that its JSON file holds.

It is a FlatBuffer: tables whose fields are found by number, through a list of their offsets.
"""

import struct
from typing import Any

import numpy as np

from bornagain.readers.known import refuse_unknown
from bornagain.readers.limits import SizeCounter, within_limit

MAGIC = b"CBM1"
_FIELDS = """
    dimension splits sizes starts categorical floats one_hot ctrs values weights steps value_index
    text_features estimated_features scale bias biases repacked embedding_features""".split()  # noqa: SIM905
_AT = {name: number for number, name in enumerate(_FIELDS)}
_TREATMENTS = ("AsIs", "AsFalse", "AsTrue")
_LONGEST_NAME = 1000

Document = dict[str, Any]


class _FlatTable:
    def __init__(self, data: bytes, start: int) -> None:
        self.data, self.start = data, start
        layout = start - self._read("i", start)
        count = min(self._read("H", layout) // 2 - 2, 64)
        self.offsets = [self._read("H", layout + 4 + 2 * field) for field in range(count)]

    def _read(self, code: str, at: int) -> Any:
        if at < 0:
            raise ValueError("a table lies outside the file")
        return struct.unpack_from(f"<{code}", self.data, at)[0]

    def _place(self, field: int) -> int | None:
        present = field < len(self.offsets) and self.offsets[field]
        return self.start + self.offsets[field] if present else None

    def _follow(self, at: int) -> int:
        return at + self._read("I", at)

    def number(self, field: int, code: str, default: Any) -> Any:
        return default if (at := self._place(field)) is None else self._read(code, at)

    def array(self, field: int, dtype: str) -> np.ndarray:
        if (at := self._place(field)) is None:
            return np.empty(0, dtype)
        at = self._follow(at)
        return np.frombuffer(self.data, dtype, self._read("I", at), at + 4)

    def text(self, field: int, longest: int | None = _LONGEST_NAME) -> str:
        if len(letters := self.array(field, "u1")) > (longest or len(letters)):
            raise ValueError("a name is too long")
        return letters.tobytes().decode()

    def table(self, field: int) -> "_FlatTable":
        return _FlatTable(self.data, self._follow(self._place(field) or -1))

    def tables(self, field: int) -> list["_FlatTable"]:
        count = within_limit(len(self.array(field, "<u4")), "features")
        first = self._follow(self._place(field) or 0) + 4
        return [_FlatTable(self.data, self._follow(first + 4 * each)) for each in range(count)]


def binary_document(content: bytes) -> Document:
    (size,) = struct.unpack_from("<I", content, 4)
    core = content[8 : 8 + size]
    if not content.startswith(MAGIC) or len(core) < size:
        raise ValueError("its end is missing")
    root = _FlatTable(core, struct.unpack_from("<I", core)[0])
    model, notes = root.table(1), {pair.text(0): pair for pair in root.tables(2)}
    new = [f"field {field}" for field, at in enumerate(model.offsets) if at and field >= len(_AT)]
    refuse_unknown(new, "CatBoost's model")
    features = _features(model)
    biases = model.array(_AT["biases"], "<f8").tolist() or [model.number(_AT["bias"], "d", 0.0)]
    read = ("params", "class_params", "multiclass_params", "binclass_probability_threshold")
    document = {
        "features_info": features,
        "model_info": {key: notes[key].text(1, None) for key in read if key in notes},
        "scale_and_bias": [model.number(_AT["scale"], "d", 1.0), biases],
    }
    if any(features[key] for key in features if not key.startswith(("float", "categorical"))):
        return document  # which is refused for those
    if len(model.array(_AT["steps"], "<u4")):
        return document | {"trees": _asymmetric_trees(model, _splits(model))}
    return document | {"oblivious_trees": _symmetric_trees(model, _splits(model))}


def _features(model: _FlatTable) -> Document:
    def described(table: _FlatTable, first: int, name: int) -> Document:
        return {
            "feature_index": table.number(first, "i", -1),
            "flat_feature_index": table.number(first + 1, "i", -1),
            "feature_id": table.text(name),
        }

    floats = [
        described(table, 1, 4)
        | {
            "has_nans": table.number(0, "?", False),
            "nan_value_treatment": _TREATMENTS[table.number(5, "B", 0)],
        }
        for table in model.tables(_AT["floats"])
    ]
    ctrs = [table.table(0).table(0) for table in model.tables(_AT["ctrs"])[:100]]
    elements = [ctr.table(0).array(0, "<i4")[:100].tolist() for ctr in ctrs]
    others = ("text_features", "estimated_features", "embedding_features")
    return {
        "float_features": floats,
        "categorical_features": [described(t, 0, 2) for t in model.tables(_AT["categorical"])],
        "ctrs": [{"elements": [{"cat_feature_index": at} for at in each]} for each in elements],
    } | {key: len(model.array(_AT[key], "<u4")) for key in others}


def _splits(model: _FlatTable) -> list[Document]:
    """All the tests, in the order that the trees number them."""
    splits: list[Document] = []
    for field, index, listed, dtype, kind, keys in (
        ("floats", 1, 3, "<f4", "FloatFeature", ("float_feature_index", "border")),
        ("one_hot", 0, 1, "<i4", "OneHotFeature", ("cat_feature_index", "value")),
    ):
        for table in model.tables(_AT[field]):
            values, feature = table.array(listed, dtype), table.number(index, "i", -1)
            within_limit(len(splits) + len(values), "nodes")
            splits += [{"split_type": kind, keys[0]: feature, keys[1]: v} for v in values.tolist()]
    return splits


def _tree_spans(model: _FlatTable) -> list[tuple[int, int]]:
    starts, sizes = (model.array(_AT[key], "<u4") for key in ("starts", "sizes"))
    SizeCounter(model.number(_AT["dimension"], "I", 0)).add(int(sizes.sum()), len(sizes))
    return list(zip(starts.tolist(), sizes.tolist(), strict=True))


def _symmetric_trees(model: _FlatTable, splits: list[Document]) -> list[Document]:
    numbers, values = model.array(_AT["splits"], "<u4"), model.array(_AT["values"], "<f8")
    trees, end = [], 0
    for start, depth in _tree_spans(model):
        first, end = end, end + (model.number(_AT["dimension"], "I", 0) << min(depth, 40))
        tests = [splits[number] for number in numbers[start : start + depth]]
        trees.append({"splits": tests, "leaf_values": values[first:end]})
    return trees


def _asymmetric_trees(model: _FlatTable, splits: list[Document]) -> list[Document]:
    """A node says how far on each child is. At a distance of 0, it is that leaf itself."""
    numbers, values = model.array(_AT["splits"], "<u4"), model.array(_AT["values"], "<f8")
    steps = model.array(_AT["steps"], "<u4").view("<u2").reshape(-1, 2)
    places, width = model.array(_AT["value_index"], "<u4"), model.number(_AT["dimension"], "I", 0)
    trees = []
    for start, size in _tree_spans(model):
        built: dict[int, Document] = {}
        for at in reversed(range(start, start + size)):
            leaf = {"value": values[int(places[at]) :][:width]}
            left, right = (built[at + step] if step else leaf for step in steps[at].tolist())
            is_split = left is not leaf or right is not leaf
            built[at] = (
                {"split": splits[numbers[at]], "left": left, "right": right} if is_split else leaf
            )
        trees.append(built[start])
    return trees
