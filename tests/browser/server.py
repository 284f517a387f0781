"""The app as a real server on a free port of this machine, and the browser that visits it."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

APP = Path(__file__).parents[2] / "app.py"
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def find_chromium():
    """The path of a Chromium on PATH, or None."""
    return next(filter(None, map(shutil.which, CHROMIUMS)), None)


@contextlib.contextmanager
def serve(runner="bornagain.ui.server", port=None, **environment):
    """Yields the address of a new server. BORNAGAIN_TEST_PORT picks the first port to try.

    The runner is the `bornagain` command's, or else "streamlit".
    """
    port = port or _free_port()
    command = [sys.executable, "-m", runner, "run", str(APP)]
    command += ["--server.headless=true", f"--server.port={port}"]
    process = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 120
        while not _listening(port):
            assert process.poll() is None, "The server ended"
            assert time.monotonic() < deadline, "The server did not start"
            time.sleep(0.05)
        yield f"http://localhost:{port}"
    finally:
        process.kill()  # its workers end with it
        process.wait()


def _free_port():
    if first := os.environ.get("BORNAGAIN_TEST_PORT"):
        return next(port for port in range(int(first), int(first) + 10) if _bind(port))
    return _bind(0)


def _bind(port):
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)) as probe:
        return probe.getsockname()[1]


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
