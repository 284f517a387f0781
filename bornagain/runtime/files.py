"""Reading users' files within the stated size limit, writing them, and finding the app's own."""

import errno
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bornagain.runtime.errors import BornAgainError

MAX_FILE_BYTES = 200_000_000

_PACKAGE = Path(__file__).resolve().parents[1]
_IN_WHEEL = _PACKAGE / "_app"  # pyproject.toml copies them here

APP_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent
APP_SCRIPT = APP_FOLDER / "app.py"
SAMPLE_DATA = APP_FOLDER / "sample_data"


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


def write_bytes(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace a file once the new one is whole. After a failure the folder is as it was.

    A symbolic link is followed, and the file keeps its permissions. A pipe, a device or this
    program's own output cannot be replaced, so those are written to.
    """
    with _writing(path):
        if _is_stream(Path(path)):
            with Path(path).open("ab") as stream:
                stream.write(content)
            return
        target = Path(os.path.realpath(path))
        with _draft(target) as draft:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # a full disk may only show now
            draft.replace(target)


def check_can_write(path: str | os.PathLike[str]) -> None:
    """Raise now what `write_bytes` would, as far as that is known without the content."""
    with _writing(path):
        if not _is_stream(Path(path)):
            with _draft(Path(os.path.realpath(path))):
                pass
        elif not os.access(path, os.W_OK):  # opening a pipe to try it would end its reader
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


@contextmanager
def _writing(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BornAgainError(f"Cannot write {path}: {error.strerror}.") from None


def _is_stream(path: Path) -> bool:
    try:
        status = path.stat()
    except FileNotFoundError:
        return False
    if not stat.S_ISREG(status.st_mode):
        return not stat.S_ISDIR(status.st_mode)
    for descriptor in (1, 2):  # /dev/stdout leads to a plain file when the shell redirects it
        with suppress(OSError):
            if os.path.samestat(status, os.fstat(descriptor)):
                return True
    return False


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """An empty file beside `target` that can take its place. It is gone afterwards."""
    old = target.stat() if target.exists() else None
    if old:
        target.open("ab").close()  # renaming would get round a read-only file
    draft = target.with_name(f".bornagain-{secrets.token_hex(8)}.part")
    try:
        draft.touch(0o600 if old else 0o666, exist_ok=False)
    except PermissionError as error:
        raise PermissionError(error.errno, "no file may be made in its folder") from None
    try:
        if old:
            _inherit(draft, old)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _inherit(draft: Path, old: os.stat_result) -> None:
    """Give a file another's group, owner and permissions, where the system allows it."""
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(draft, owner, group)
    with suppress(OSError):
        draft.chmod(stat.S_IMODE(old.st_mode))
