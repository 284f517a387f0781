"""`bornagain`: start the app."""

import os
import subprocess
import sys
from argparse import Namespace

from bornagain.runtime.locations import APP_SCRIPT


def run(options: Namespace) -> int:
    # Streamlit takes the address and turns telemetry off from .streamlit/ beside the script.
    # -P keeps the user's own files in the current folder from being imported in place of ours.
    command = [sys.executable, "-P", "-m", "bornagain.ui.server", "run", str(APP_SCRIPT)]
    if options.port is not None:
        command.append(f"--server.port={options.port}")
    if options.no_browser:
        command.append("--server.headless=true")
    if os.name == "posix":
        os.execv(sys.executable, command)  # so that signals reach the server itself
    return subprocess.call(command)
