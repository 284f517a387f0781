"""skops files: a zip of one JSON document that describes the object, and its arrays."""

import io
import json
import zipfile
from typing import Any

import numpy as np

from bornagain.readers.limits import parse_json
from bornagain.readers.stored.records import Record, checked_shape, make_array
from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import check_size


def read_skops(content: bytes, name: str) -> Any:
    files = _unzip(content, name)
    return _Archive(files).value(parse_json(files["schema.json"].decode()))


def _unzip(content: bytes, name: str) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "schema.json" not in archive.namelist():
            raise BornAgainError(
                f"{name} is a zip archive, but not a skops file. If it holds a model, unpack it."
            )
        entries = archive.infolist()
        check_size(sum(entry.file_size for entry in entries), f"{name}, once unpacked,")
        files = {}
        for entry in entries:
            # zipfile puts no bound on how much the other methods unpack at once.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise BornAgainError(
                    f"{name} uses a kind of compression that is not read. "
                    "Save it with no compression, or with compression=zipfile.ZIP_DEFLATED."
                )
            with archive.open(entry) as file:
                files[entry.filename] = file.read(entry.file_size + 1)
        return files


class _Archive:
    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files

    def value(self, node: dict[str, Any]) -> Any:
        content: Any = node.get("content")
        match node["__loader__"]:
            case "JsonNode":
                return json.loads(content)
            case "ListNode" | "TupleNode" | "SetNode":
                return [self.value(item) for item in content]
            case "DictNode":
                return {key: self.value(item) for key, item in content.items()}
            case "BytesNode" | "BytearrayNode":
                return self.files[node["file"]]
            case "NdArrayNode":
                return self._array(node) if node["type"] == "numpy" else self._objects(node)
            case "DTypeNode":
                return self.value(content).dtype
        has_state = node["__loader__"] in ("ObjectNode", "TreeNode") and content is not None
        state = self.value(content) if has_state else {}
        return Record(str(node["__module__"]), str(node["__class__"]), None, state)

    def _array(self, node: dict[str, Any]) -> Any:
        # We avoid np.load, which allocates whatever shape the header claims.
        content = self.files[node["file"]]
        file = io.BytesIO(content)
        formats = np.lib.format
        first = formats.read_magic(file) == (1, 0)
        read_header = formats.read_array_header_1_0 if first else formats.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
        if dtype.hasobject:
            raise ValueError("an array holds a pickle")
        array = make_array(memoryview(content)[file.tell() :], dtype, shape, "CF"[fortran])
        return array if shape else array[()]

    def _objects(self, node: dict[str, Any]) -> np.ndarray:
        shape = checked_shape(self.value(node["shape"]))
        items = [self.value(item) for item in node["content"]]
        for _ in shape[1:]:
            items = [item for row in items for item in row]
        return make_array(items, np.dtype(object), shape, "C")
