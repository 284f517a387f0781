"""Compressed model files, unpacked no further than the size limit."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from typing import Any

from bornagain.runtime import files
from bornagain.runtime.errors import BornAgainError

_OPENERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x5d\x00\x00": lzma.open,
}
_ZLIB = (b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda")
_UNREAD = {b"\x04\x22\x4d\x18": "LZ4", b"\x28\xb5\x2f\xfd": "Zstandard"}


def unpacked(content: bytes, name: str) -> bytes:
    """The content of a compressed file. Any other is returned as it is."""
    if content[:4] in _UNREAD:
        raise BornAgainError(
            f"{name} is compressed with {_UNREAD[content[:4]]}, which is not read. "
            "Save it with joblib.dump(model, path, compress=3)."
        )
    content, whole = _unpack(content, files.MAX_FILE_BYTES + 1)
    files.check_size(len(content), f"{name}, once unpacked,")
    if not whole:
        raise ValueError("the compressed data ends too soon")
    return content


def _unpack(content: bytes, most: int) -> tuple[bytes, bool]:
    if content.startswith(_ZLIB):
        stream = zlib.decompressobj()
        return stream.decompress(content, most), stream.eof
    for magic, opener in _OPENERS.items():
        if content.startswith(magic):
            with opener(io.BytesIO(content)) as file:
                return file.read(most), True
    return content, True
