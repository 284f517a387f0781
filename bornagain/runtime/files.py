"""Reading users' files within the stated size limit, and writing them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bornagain.runtime.errors import BornAgainError

MAX_FILE_BYTES = 200_000_000


def check_size(n_bytes: int, name: str) -> None:
    if n_bytes > MAX_FILE_BYTES:
        raise BornAgainError(
            f"{name} holds more than {MAX_FILE_BYTES // 10**6} MB, which is the limit for a file."
        )


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise BornAgainError(f"Expected the path of a file, not a {type(path).__name__}.")
    try:
        check_size(Path(path).stat().st_size, Path(path).name)
        with Path(path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)  # a pipe has no size to check beforehand
    except OSError as error:
        raise BornAgainError(f"Cannot read {path}: {error.strerror}.") from None
    check_size(len(content), Path(path).name)
    return content


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turns the system's refusal to write `path` into a message for the user."""
    try:
        yield
    except OSError as error:
        raise BornAgainError(f"Cannot write {path}: {error.strerror}.") from None
