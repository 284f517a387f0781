"""`bornagain`: start the app, perhaps on a saved study."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from bornagain.runtime.files import APP_SCRIPT, read_bytes


def run(options: Namespace) -> int:
    # Streamlit takes the address and turns telemetry off from .streamlit/ beside the script.
    # -P keeps the user's own files in the current folder from being imported in place of ours.
    command = [sys.executable, "-P", "-m", "bornagain.ui.server", "run", str(APP_SCRIPT)]
    if options.open is not None:
        from bornagain.study.saved.file import open_study  # slow to import

        open_study(read_bytes(options.open), options.open)  # a bad file is refused here
        os.environ["BORNAGAIN_STUDY"] = str(Path(options.open).resolve())
    if options.port is not None:
        command.append(f"--server.port={options.port}")
    if options.no_browser:
        command.append("--server.headless=true")
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that signals reach the server itself
    return subprocess.call(command)
