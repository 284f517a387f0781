"""The container of a study file: a zip archive of JSON documents and flat arrays."""

import io
import zipfile
from collections.abc import Mapping

import numpy as np

from bornagain.runtime.errors import BornAgainError

MOST_BYTES = 1_000_000_000  # unpacked
MOST_TEXT_BYTES = 100_000_000  # of the JSON among them

Parts = dict[str, bytes]


def pack(parts: Parts) -> bytes:
    _check_sizes({name: len(content) for name, content in parts.items()})
    with zipfile.ZipFile(
        file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as zipped:
        for name, content in parts.items():
            zipped.writestr(name, content)
    return file.getvalue()


def as_part(array: np.ndarray, dtype: str) -> bytes:
    return np.ascontiguousarray(array, dtype).tobytes()


class StudyArchive:
    """Unpacks a part only when it is asked for, and never to disk."""

    def __init__(self, content: bytes) -> None:
        if not content.startswith(b"PK"):
            raise BornAgainError("it is not a zip archive, as a saved study is")
        self._zipped = zipfile.ZipFile(io.BytesIO(content))
        _check_sizes({part.filename: part.file_size for part in self._zipped.infolist()})

    def read(self, name: str) -> bytes:
        if name not in self._zipped.NameToInfo:
            raise BornAgainError(f"it lacks {name}")
        part = self._zipped.getinfo(name)
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BornAgainError(f"{name} is not compressed by deflate")
        with self._zipped.open(part) as file:
            return file.read(part.file_size)  # the size that was checked, even if it is a lie

    def array(self, name: str, dtype: str, *shape: int) -> np.ndarray:
        content = self.read(name)
        if len(content) != np.dtype(dtype).itemsize * int(np.prod(shape, dtype=object)):
            raise BornAgainError(f"{name} does not hold {' by '.join(map(str, shape))} values")
        return np.frombuffer(content, dtype).reshape(shape).astype(dtype.lstrip("<"))


def _check_sizes(sizes: Mapping[str, int]) -> None:
    text = sum(size for name, size in sizes.items() if name.endswith(".json"))
    limits = (sum(sizes.values()), MOST_BYTES, "in all"), (text, MOST_TEXT_BYTES, "of results")
    for size, most, what in limits:
        if size > most:
            raise BornAgainError(
                f"Unpacked, the study holds {size / 10**6:,.0f} MB {what}, and the limit is "
                f"{most // 10**6:,} MB."
            )
