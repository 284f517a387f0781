"""Opening the app on a study from Python.

The app runs in a process of its own, which gets the study through a pipe, so no file holds the
rows. The pipe stays open. When it closes, the parent has ended, and the app ends too.
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from html import escape
from pathlib import Path
from typing import IO

from bornagain.runtime.errors import BornAgainError
from bornagain.runtime.files import read_bytes
from bornagain.study.saved.file import ENDING, StudyFromPython
from bornagain.study.server_command import server_command
from bornagain.study.uploads import Upload

FROM_PARENT = "-"  # in place of a path in BORNAGAIN_STUDY
_ADDRESS = "127.0.0.1"
_SECONDS_TO_STOP = 10

_running: set["RunningApp"] = set()  # keeps the pipe open if the caller drops the object


class RunningApp:
    """The app at `url`, which answers a few seconds after it was started."""

    def __init__(
        self, content: bytes, unchecked_file: str, port: int | None, browser: bool
    ) -> None:
        self.port = _free_port(port)
        self.url = f"http://{_ADDRESS}:{self.port}"
        flags = [f"--server.address={_ADDRESS}", f"--server.port={self.port}"]
        flags += [f"--browser.serverAddress={_ADDRESS}", "--logger.hideWelcomeMessage=true"]
        flags += ["--logger.level=error"]  # anything less would clutter a notebook
        self._process = subprocess.Popen(
            [*server_command(), *flags, *["--server.headless=true"] * (not browser)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"BORNAGAIN_STUDY": FROM_PARENT},
            bufsize=0,
            start_new_session=True,  # interrupting a notebook's cell must not end the app
        )
        _running.add(self)
        header = json.dumps({"size": len(content), "unchecked_file": unchecked_file}).encode()
        threading.Thread(target=self._send, args=(header + b"\n" + content,), daemon=True).start()

    def wait(self) -> None:
        """Keep a script running until Ctrl+C is pressed, or the app ends."""
        with suppress(KeyboardInterrupt):
            self._process.wait()
        self.stop()

    def stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._pipe.close()
        _running.discard(self)

    @property
    def _pipe(self) -> IO[bytes]:
        assert self._process.stdin is not None
        return self._process.stdin

    def _send(self, content: bytes) -> None:
        rest = memoryview(content)
        with suppress(OSError, ValueError):  # the app was stopped first
            while rest:
                rest = rest[self._pipe.write(rest) :]

    def __repr__(self) -> str:
        return f"<The app {'has ended' if self._process.poll() is not None else f'at {self.url}'}>"

    def _repr_html_(self) -> str:
        url = escape(self.url)
        return f'The study opens at <a href="{url}" target="_blank">{url}</a> in a few seconds.'


def _close_inherited_pipes() -> None:
    """A forked child of the parent must not keep the app alive."""
    for app in _running:
        app._pipe.close()
    _running.clear()


if hasattr(os, "register_at_fork"):  # Windows does not fork
    os.register_at_fork(after_in_child=_close_inherited_pipes)


def _free_port(wanted: int | None) -> int:
    if wanted is not None and not (isinstance(wanted, int) and 0 < wanted < 2**16):
        raise BornAgainError(f"port must be a whole number from 1 to 65535, not {wanted!r}.")
    try:
        with socket.create_server((_ADDRESS, wanted or 0)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise BornAgainError(
            f"The app cannot use port {wanted} ({error.strerror}). Leave `port` out for a free one."
        ) from None


def starting_study(path: str) -> Upload:
    """In the app: the study that BORNAGAIN_STUDY names."""
    if path == FROM_PARENT:
        return _from_parent()
    return Upload(Path(path).name, read_bytes(path))


def follow_parent() -> None:
    """In the app, before it starts: take the study from the pipe, and end when that closes."""

    def end_with_parent() -> None:
        while os.read(sys.stdin.fileno(), 1):
            pass
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.get("BORNAGAIN_STUDY") == FROM_PARENT:
        _from_parent()
        threading.Thread(target=end_with_parent, daemon=True).start()


@cache
def _from_parent() -> StudyFromPython:
    line = sys.stdin.buffer.readline()
    header = json.loads(line) if line.endswith(b"\n") else None
    if header is None or len(content := sys.stdin.buffer.read(header["size"])) < header["size"]:
        raise SystemExit  # the parent has ended already
    return StudyFromPython(f"study{ENDING}", content, unchecked_file=header["unchecked_file"])
